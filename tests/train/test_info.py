import dataclasses
import json
import shutil
import subprocess
import sys

import pytest

from bg.train import Run
from bg.train.info.settings import differences, nearest_preset
from bg.train.run.config import TimeLimit
from bg.train.run.config_file import load_config, presets
from tests.helpers import FROZEN_NET, ROOT, SHIPPED_NET, frozen_model

STORED = ROOT / "tests" / "release" / "stored"
OWN = ROOT / "tests" / "fixtures" / "own-v3"


@pytest.fixture
def info(gammon):
    def only(name):
        (model,) = gammon("info", name, "--json").json["models"]
        return model

    return only


@pytest.fixture
def own_run(tmp_path):
    return Run(shutil.copytree(OWN, tmp_path / "own"))


def with_recipe(path, recipe):
    dataclasses.replace(frozen_model(), recipe=recipe).save(path)
    return path


def test_a_model(gammon, info):
    net = info("net")
    assert net["shape"] == [275, 256, 64, 32, 6]
    assert net["weights"] - net["pruner_weights"] == 276 * 256 + 257 * 64 + 65 * 32 + 33 * 6
    assert (net["inputs"], net["games"], net["cpu_seconds"]) == ("extended", 57_500, None)
    assert (net["needs"], net["init"], net["preset"]["nearest"]) == ([], "random", "quick")
    assert "275-256-64-32-6" in gammon("info", "net").out


def test_the_shipped_networks_games_and_time_are_those_of_all_its_runs(info, monkeypatch):
    monkeypatch.setattr("bg.train.info.description.shipped_model_path", lambda: SHIPPED_NET)
    net = info("net")
    assert net["games"] == pytest.approx(load_config("strong").games, rel=0.01)
    assert net["preset"]["nearest"] == "strong"
    assert net["init"] == "random" and net["cpu_seconds"] > 3600


def test_a_finished_run_and_its_files(info, finished):
    run = info(finished.folder)
    assert (run["kind"], run["finished"], run["games"]) == ("run", True, 128)
    assert run["shape"] == [275, 32, 16, 6]  # as it has grown
    assert run["cpu_seconds"] == pytest.approx(finished.metrics()[-1]["cpu_seconds"])
    assert info(finished.model_path) == run | {"name": str(finished.model_path), "kind": "model"}

    snapshot = info(finished.snapshots()[0])
    assert (snapshot["kind"], snapshot["games"]) == ("snapshot", 32)
    assert snapshot["shape"] == [275, 16, 16, 6]

    finished.checkpoint_path.unlink()
    assert info(finished.folder) == run


def test_a_run_that_was_extended_and_has_not_saved_since_is_unfinished(info, finished):
    with finished.config_path.open("a", encoding="utf-8") as file:
        file.write("[[stages]]\ngames = 16\n")
    assert info(finished.folder)["finished"] is False


def test_a_run_that_has_saved_no_model(gammon, info, own_run):
    own_run.model_path.unlink()
    shutil.copy(FROZEN_NET, own_run.init_path)
    run = info(own_run.folder)
    assert (run["weights"], run["init"], run["needs"]) == (None, "net", ["module", "features"])
    assert "no model saved" in gammon("info", own_run.folder).out


def test_version_1(gammon, info):
    run = info(STORED / "adam")
    assert (run["shape"], run["finished"], run["games"]) == ([198, 4, 6], False, 32)
    assert run["cpu_seconds"] == pytest.approx(0.0589, abs=1e-4)
    assert "32 of 64" in gammon("info", STORED / "adam").out


def test_the_games_of_earlier_runs_are_counted_apart(info, tmp_path):
    first = frozen_model().recipe | {"games": 16, "init": frozen_model().recipe}
    second = first | {"games": 32, "init": first}
    for recipe, expected in [(first, (16, "net", 57_500)), (second, (32, "model", 57_516))]:
        model = info(with_recipe(tmp_path / "a.safetensors", recipe))
        assert (model["games"], model["init"], model["init_games"]) == expected


def test_a_run_names_its_code_and_a_model_alone_says_that_it_needs_some(info, own_run, tmp_path):
    run = info(own_run.folder)
    assert run["needs"] == ["module", "features"]
    assert run["parts"]["optimiser"] == {"name": "Momentum", "digests": ["e720688479bab1ba"]}
    assert (run["input_size"], run["weights"], run["shape"]) == (52, 53 * 4 + 5 * 6, None)

    alone = info(shutil.copy(own_run.model_path, tmp_path / "alone.safetensors"))
    assert alone["needs"] == ["module", "features"]
    assert alone["parts"]["module"]["name"] is None


def test_it_needs_no_torch_and_changes_no_file(own_run):
    before = {path: path.read_bytes() for path in own_run.folder.iterdir()}
    code = "import sys; sys.modules['torch'] = None; from bg.cli import main; main()"
    command = [sys.executable, "-c", code, "info", own_run.folder]
    assert b"Momentum" in subprocess.run(command, capture_output=True, check=True).stdout
    assert {path: path.read_bytes() for path in own_run.folder.iterdir()} == before


def test_of_two_it_shows_only_what_differs(gammon):
    runs = STORED / "adam", STORED / "sgd"
    differing = gammon("info", *runs, "--json").json["differences"]
    assert set(differing) == {"activation", "digest", "cpu_seconds", "settings"}
    assert differing["settings"] == {
        "network.activation": ["relu", "sigmoid"],
        "optimiser": ["adam", "sgd"],
    }
    rows = [line.split() for line in gammon("info", *runs).out.splitlines()]
    assert ["optimiser", "adam", "sgd"] in rows
    assert not any("inputs" in row for row in rows)
    assert "do not differ" in gammon("info", "net", FROZEN_NET).out


@pytest.mark.parametrize("recipe", [{}, {"games": "many", "config": 3}, {"games": 1, "init": []}])
def test_a_recipe_may_hold_anything(gammon, info, tmp_path, recipe):
    path = with_recipe(tmp_path / "a.safetensors", recipe)
    assert info(path)["preset"] is None
    differing = gammon("info", "net", path, STORED / "sgd", "--json").json["differences"]
    assert differing["settings"]["seed"] == [1, None, 3]
    assert "not recorded" in gammon("info", path).out


@pytest.mark.parametrize("name", presets())
@pytest.mark.parametrize(
    ("option", "length"),
    [("--games", (77, None)), ("--minutes", (None, 3)), ("--cpu-minutes", (None, None, 0.7))],
)
def test_a_scaled_preset_differs_in_its_length_and_in_what_was_set(name, option, length):
    config = load_config(name, {"reuse": 2.5, "seed": 9}).scaled(*length)
    preset = nearest_preset(config, has_init=True)
    assert (preset.name, preset.first_stage) == (name, 0)
    assert set(preset.differences) == {"--games", option, "reuse", "seed"}
    assert preset.differences[option][0] == max(filter(None, length))


def test_stages_that_are_not_in_proportion_show_their_own_lengths():
    quick = load_config("quick")
    longer = load_config("quick", {"stages.1.games": 9000})
    assert differences([longer, quick]) == {
        "games": [(16_000, 9000, 40_000), (16_000, 1500, 40_000)]
    }
    assert set(differences([quick.extended_by_games(1000), quick])) == {
        "stages",
        "games",
        "stages.3.rate",
    }


def test_text_from_a_file_stays_text(gammon, own_run):
    record = json.loads(own_run.provenance_path.read_text("utf-8"))
    record["plugins"] |= {"module": "Net\x1b[2J\ngames 7", "odd\u202epart": "f"}
    own_run.provenance_path.write_text(json.dumps(record), encoding="utf-8")
    out = gammon("info", own_run.folder).out
    assert r"Net\x1b[2J\ngames 7" in out and r"odd\u202epart" in out


@pytest.mark.parametrize("file", ["provenance.json", "checkpoint.safetensors", "config.toml"])
def test_a_damaged_record_is_named_and_left_out(info, own_run, caplog, file):
    (own_run.folder / file).write_bytes(b"{ damaged")
    run = info(own_run.folder)
    assert (run["games"], run["needs"]) == (32, ["module", "features"])
    assert [file in message for message in caplog.messages] == [True]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing", "no model file or run folder at 'missing'"),
        ("", "no model file or run folder"),
        ("easy", "not a network"),
        ("mine.py:Net", "no model file or run folder"),
        ("mine.py", "not a Gammon model file"),
        (".", "not a run folder"),
        ("own/checkpoint.safetensors", "'checkpoint' file, not a model"),
        ("own", "damaged"),
    ],
)
def test_anything_else_gets_one_line(gammon, own_run, tmp_path, monkeypatch, name, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text("raise SystemExit('it ran')", encoding="utf-8")
    own_run.model_path.write_bytes(own_run.model_path.read_bytes()[:-9])
    ended = gammon("info", "net", name)
    assert (ended.status, ended.out, ended.err.count("\n")) == (1, "", 1)
    assert cause in ended.err


def test_a_length_in_two_units_is_not_shown_as_a_total():
    sampled = load_config("sampled")
    extended = sampled.extended_by_time(TimeLimit("cpu_minutes", 2), 1)
    rows = differences([extended, sampled])
    assert rows["cpu_minutes"] == [(None, 2), None]
    assert "--cpu-minutes" not in rows
