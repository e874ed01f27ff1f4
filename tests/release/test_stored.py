"""What users stored with the release opens whole."""

import io
import json
import shutil

import pytest

import bg
from bg.evaluation.endgame.bearoff import in_table
from bg.train import Run, resume, train
from tests.release import surface
from tests.release.surface import RELEASED, RUNS, STORED


@pytest.mark.parametrize("name", RUNS)
def test_a_model_gives_the_same_answers(name, gammon):
    today = surface.answers(gammon, RUNS[name] / "model.safetensors")
    for play, chances in RELEASED["answers"][name].items():
        # A bear-off's answers are the tables', and no part of the model.
        is_bearoff = in_table(bg.Position.from_id(play.split()[0]).board)
        assert today[play] == pytest.approx(chances, abs=0.01 if is_bearoff else 2e-5), play


@pytest.mark.parametrize("name", RUNS)
def test_a_half_finished_run_goes_on_from_where_it_stopped(name, tmp_path):
    run = Run(shutil.copytree(RUNS[name], tmp_path / "run"))
    before = run.metrics()
    snapshots = [path.read_bytes() for path in run.snapshots()]
    resume(run, workers=1, progress=False)
    after = run.metrics()
    assert after[: len(before)] == before  # with their times, so nothing was played again
    assert before[-1]["games"] < after[len(before)]["games"] <= after[-1]["games"]
    assert after[-1]["games"] == run.config.games
    assert [path.read_bytes() for path in run.snapshots()[: len(snapshots)]] == snapshots


def assert_has(table, settings):
    for name, value in settings.items():
        if isinstance(value, dict):
            assert_has(getattr(table, name), value)
        elif name == "stages":
            for stage, values in zip(table.stages, value, strict=True):
                assert_has(stage, values)
        elif name != "version":
            assert getattr(table, name) == value, name


def test_a_runs_config_keeps_every_value():
    assert_has(Run(RUNS["adam"]).config, RELEASED["settings"])


def test_a_persons_config_trains_with_its_values_and_logs_the_same_keys(tmp_path):
    run = train(STORED / "config.toml", tmp_path / "run", workers=1, progress=False)
    stage = {"games": 64, "lambda_": 0.7, "lessons": 0.1, "optimiser": "adam", "rate": 0.01}
    assert_has(
        run.config, {"seed": 3, "network": RELEASED["settings"]["network"], "stages": [stage]}
    )
    assert set(RELEASED["metrics"]) - surface.json_keys(run.metrics()) == set()


def test_a_saved_game_profiles_and_settings(gammon, gammon_home, monkeypatch):
    shutil.copytree(STORED / "home", gammon_home)
    monkeypatch.setattr("sys.stdin", io.StringIO(RELEASED["saved game"]["typed"]))
    ended = gammon("play", "--plain")  # the settings name the profile, whose game it then finds
    shown = [" ".join(turn) for turn in surface.turns_shown(ended.out)]
    assert (ended.status, shown) == (0, RELEASED["saved game"]["shown"])
    assert gammon("leaderboard").out.split("Zoë")[1].split()[0] == "10"
    assert not list(gammon_home.rglob("*.damaged*"))
    settings = json.loads((gammon_home / "settings.json").read_text("utf-8"))
    assert (settings["profile"], settings["tutor"]) == ("Zoë", True)
