"""A setting that does nothing is named, and a run records only what it trained."""

import pytest

from bg.nn.model import Model
from bg.train import resume, train
from bg.train.run.config_file import load_config, presets
from bg.train.run.folder import RunWriter
from bg.train.run.ineffective import ineffective_settings
from bg.train.run.plugins import load_parts
from tests.train.run.tiny import QUIET, TINY, assert_same


def warnings_for(source, settings, **own):
    return ineffective_settings(source, settings, load_config(source, settings), load_parts(**own))


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"kind": "exact", "lambda": 0.6}, "lambda"),
        ({"kind": "sampled", "replies": 5}, "replies"),
        ({"stages.1.lambda": 0.2}, "stages.1.lambda"),
        ({"stages.0.games": 0, "lambda": 0.2}, "lambda"),
        ({"stages.0.games": 0, "stages.0.rate": 0.2}, "stages.0.rate"),
        ({"stages.1.rate": 0.2, "stages": [{"games": 2}]}, "stages.1.rate"),
        ({"stages.0.runners_up": 2}, "stages.0.runners_up"),
        ({"stages.1.comparison_loss": 30}, "stages.1.comparison_loss"),
        ({"stages.2.grow_to": [256, 8, 8]}, "stages.2.grow_to"),
        ({"pruner": False, "plays": 9}, "plays"),
        ({"pruner": False, "deep_pruner": True}, "deep_pruner"),
        ({"monitor.games": 0, "rival": "easy"}, "rival"),
    ],
    ids=str,
)
def test_a_setting_that_does_nothing_is_named(settings, named):
    [warning] = warnings_for("quick", settings)
    assert f"setting {named} does nothing" in warning


@pytest.mark.parametrize(
    ("preset", "key", "games", "minutes", "warned"),
    [
        ("quick", "minutes", 100, None, True),
        ("quick", "stages.1.minutes", None, 1, True),
        ("sampled", "games", 100, None, True),
        ("quick", "stages.1.games", 100, None, False),
        ("quick", "minutes", None, None, False),
    ],
)
def test_a_length_that_a_flag_replaces_is_named(preset, key, games, minutes, warned):
    config = load_config(preset, {key: 7}).scaled(games, minutes)
    option = "--games" if games else "--minutes"
    said = f"The setting {key} does nothing here: {option} sets the length."
    assert ineffective_settings(preset, {key: 7}, config, {}) == [said] * warned


def test_a_skipped_stage_still_grows_the_network_and_the_run_says_so(tmp_path, caplog):
    caplog.set_level("INFO")
    settings = {"stages.1.games": 0, "stages.1.grow_to": [40, 16]}
    run = train(TINY, tmp_path / "run", games=1, settings=settings, **QUIET)
    assert Model.load(run.folder).hidden == [40, 16]
    assert "then 40-16" in caplog.text and "does nothing" not in caplog.text


def test_a_users_own_part_displaces_the_settings_for_ours():
    [warning] = warnings_for("quick", {"hidden": [9], "rate": 0.1}, module=len)
    assert "hidden does nothing here: your own module" in warning


@pytest.mark.parametrize("preset", presets())
def test_a_copy_of_a_preset_and_a_runs_own_config_raise_no_warning(preset, tmp_path):
    RunWriter(tmp_path).write_config(load_config(preset))
    for path in (presets()[preset], tmp_path / "config.toml"):
        assert warnings_for(path, {"rate": 0.001, "lambda": 0.5, "seed": 4}) == []


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "has no settings, so this run has the defaults"),
        ("# to do\nversion = 1", "has no settings"),
        ('[[stages]]\nkind = "exact"\nlambda = 0.9', "stages.0.lambda does nothing"),
    ],
)
def test_a_file_is_warned_of_too(tmp_path, text, said):
    (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    [warning] = warnings_for(tmp_path / "mine.toml", {})
    assert said in warning


@pytest.mark.parametrize("has_provenance", [True, False])
def test_edits_that_come_too_late_are_named_and_undone(half_done, unbroken, caplog, has_provenance):
    edits = {
        "network.activation": "relu",
        "network.hidden": [8, 8],
        "stages.0.rate": 0.5,
        "stages.1.grow_to": [20, 16],
    }
    RunWriter(half_done).write_config(load_config(TINY, edits))
    if not has_provenance:
        half_done.provenance_path.unlink()
    assert_same(resume(half_done, **QUIET), unbroken)
    assert half_done.config == TINY
    assert all(f"edit to {name} comes too late" in caplog.text for name in edits)


def test_so_are_edits_to_a_finished_run(finished, caplog):
    RunWriter(finished).write_config(load_config(TINY, {"stages.1.games": 999}))
    assert resume(finished).config == TINY
    assert "stages.1.games" in caplog.text


def test_a_run_records_the_shape_that_its_init_model_gave_it(tmp_path, unbroken, caplog):
    settings = {"hidden": [8, 24], "inputs": "raw"}
    run = train(TINY, tmp_path / "run", games=1, init=unbroken, settings=settings, **QUIET)
    assert run.config.network.hidden == Model.load(run.folder).hidden == [32, 24]
    assert run.config.network.inputs == "extended"
    assert "network.hidden gives way" in caplog.text
