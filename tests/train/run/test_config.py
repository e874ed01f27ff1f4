import re

import numpy as np
import pytest

from bg.errors import InputError
from bg.train.run.config import Config
from bg.train.run.config_file import flattened, load_config, parse_grid, parse_settings, presets

TEXT = "# caf\u00e9\n[network]\nhidden = [32]\n\n[[stages]]\ngames = 1e3\nlambda = 0.7\n"


def with_settings(*assignments):
    return load_config("quick", parse_settings(assignments))


def test_every_preset_loads():
    assert {"quick", "medium", "strong", "sampled", "classic"} == set(presets())
    assert all(load_config(name).games > 0 for name in presets())


def test_classic_is_td_gammon():
    network = load_config("classic").network
    assert (network.inputs, network.hidden, network.activation) == ("raw", [80], "sigmoid")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    (tmp_path / "mine.toml").write_bytes(TEXT.replace("\n", line_end).encode(encoding))
    config = load_config(tmp_path / "mine.toml")
    assert (config.network.hidden, config.games, config.stages[0].lambda_) == ([32], 1000, 0.7)


def test_set_reaches_one_stage_or_all():
    config = with_settings("rate=.001", "stages.1.rate = 2e-3", "hidden=40,20", "rules=casual")
    assert [stage.rate for stage in config.stages[:2]] == [0.001, 0.002]
    assert (config.network.hidden, config.rules) == ([40, 20], "casual")


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("lamda=0.5", "did you mean stages.lambda?"),
        ("network.hiden=[3]", "did you mean network.hidden?"),
        ("netwrk.hidden=[3]", "did you mean network.hidden?"),
        ("lr=0.1", "did you mean stages.rate?"),
        ("lambda=1.5", "stages.0.lambda must be a number from 0 to 1, not '1.5'"),
        ("rate=nan", "rate must be a number above 0 and at most 100"),
        ("batch=true", "batch must be a whole number from 1 to 32,768"),
        ("hidden=[99999]", "network.hidden.0 must be a whole number from 1 to 2,048"),
        ("hidden=[]", "network.hidden must have at least 1 item, not"),
        ("optimiser=lion", "optimiser must be 'muon', "),
        ("pruner=3", "network.pruner must be true or false"),
        ("hidden=[[1]]", "network.hidden.0 must be a whole number"),
        ("opponent=3", "monitor.opponent must be a string"),
        ("stages.9.rate=1", "the stages are numbered 0 to"),
        ("network=3", "network must be a table"),
        ("games=0", "nothing to train"),
        ("grow_to=[9]", "as many layers as network.hidden"),
        ("workers=2", "use --workers"),
        ("lambda", "KEY=VALUE"),
    ],
)
def test_a_bad_setting_is_named(assignment, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        with_settings(assignment)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2\nnovelty = 1", "newer Gammon"),
        ("[network\n", "not valid TOML"),
        ("[stages]\ngames = 5", r"each under \[\[stages\]\]"),
        ("lambda = 0.5", "did you mean stages.lambda"),
        pytest.param("#" * 2_000_000, "larger than the limit", id="huge"),
    ],
)
def test_a_bad_file_is_named(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=f"mine.toml.*{message}"):
        load_config(tmp_path / "mine.toml")


def test_the_shape_asked_for_is_the_shape_at_the_end():
    config = load_config("quick", {"hidden": np.array([64]), "seed": np.int64(3)})
    assert (config.network.hidden, config.seed) == ([64], 3)
    assert not any(stage.grow_to for stage in config.stages)


@pytest.mark.parametrize("value", [None, "x", -1, 0.5, 10**30, True, [], [[]], {"a": 1}])
def test_any_value_for_any_setting_is_taken_or_refused_in_one_line(value):
    for name in [*flattened(Config()), "stages.0.minutes", "stages", "monitor"]:
        try:
            load_config(Config(), {name: value})
        except InputError as error:
            assert "\n" not in str(error)


def test_a_grid_keeps_lists_whole():
    grid = parse_grid(["hidden=[64, 32],96", "kind = sampled, exact,", "rate=.5,1e-3"])
    assert grid == {"hidden": [[64, 32], [96]], "kind": ["sampled", "exact"], "rate": [0.5, 0.001]}


def test_a_mistyped_preset_suggests_the_nearest():
    with pytest.raises(ValueError, match="did you mean quick"):
        load_config("quik")


@pytest.mark.parametrize("games", [1, 7, 1000, 10**9 + 1])
def test_games_scale_the_stages_in_proportion(games):
    config = load_config("strong")
    scaled = config.scaled(games, None)
    assert scaled.games == games
    for before, after in zip(config.stages, scaled.stages, strict=True):
        assert after.games == pytest.approx(before.games * games / config.games, abs=1)


def test_minutes_are_shared_by_each_stages_cost():
    config = load_config("quick")
    first, second = config.scaled(None, 5).stages[:2]
    assert config.scaled(None, 5).time_limit.minutes == pytest.approx(5)
    assert first.minutes / second.minutes == pytest.approx(first.cost / second.cost)
