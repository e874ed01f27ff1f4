"""Sweeps: a grid of runs, and each setting's strength over its seeds."""

import json
import sys
from pathlib import Path

import pytest

import bg
from bg.errors import InputError
from bg.train import Run, sweep
from bg.train.sweep.result import RunResult, SettingResult, SweepResult, student_95
from tests.train.run.tiny import QUIET, TINY, contents, in_round, press_ctrl_c

GRID = {"lambda": [0, 0.9]}
SMALL = {"seeds": 2, "games": 24, "settings": {"monitor.games": 0}, **QUIET}
VERSION_1 = """{"version": 1, "opponent": "net", "match_games": 8, "settings": [{"runs": [
{"seed": 1, "folder": "a/seed-1", "points_per_game": -1.5, "ci95": [-2, -1], "games": 9}]}]}"""


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    return sweep(TINY, GRID, tmp_path_factory.mktemp("sweep"), **SMALL)


def points(result):
    return [setting.points for setting in result.settings]


def test_every_setting_is_trained_from_every_seed_and_measured(swept):
    for setting, value in zip(swept.settings, GRID["lambda"], strict=True):
        configs = [Run(run.folder).config for run in setting.runs]
        assert [(c.stages[0].lambda_, c.seed, c.games) for c in configs] == [
            (value, 1, 24),
            (value, 2, 24),
        ]
    run = swept.settings[1].runs[1]
    assert run.points_per_game == bg.play_match(run.folder, "easy", 10, 2).points_per_game
    assert json.loads((swept.folder / "sweep.json").read_text("utf-8")) == swept.as_json()


def test_a_stopped_sweep_goes_on_to_the_same_result(tmp_path, swept):
    with pytest.raises(KeyboardInterrupt), in_round(3, press_ctrl_c):
        sweep(TINY, GRID, tmp_path, **SMALL)
    first = contents(tmp_path / "lambda=0")
    assert points(sweep(TINY, GRID, tmp_path, **SMALL)) == points(swept)
    assert first.items() < contents(tmp_path / "lambda=0").items()


def test_several_processes_give_the_same_results_and_an_exit_in_one_is_one_error(tmp_path):
    def targets(games):
        if games.continues[:-1].all():  # a single game
            sys.exit(0)
        return games.estimates

    terms = {"seeds": 1, "settings": {"stages.1.games": 0, "monitor.games": 0}, "targets": targets}
    here = sweep(TINY, {"stages.0.games": [4, 8]}, tmp_path / "here", **terms, **QUIET)
    with pytest.raises(InputError, match=r"^your target function called exit\(0\) .*\d+$"):
        sweep(TINY, {"stages.0.games": [4, 8, 1]}, tmp_path / "there", **terms, workers=2)

    there = SweepResult.stored_runs(tmp_path / "there", "easy", 10)
    for setting, theirs in zip(here.settings, there.values(), strict=True):
        [ours] = setting.runs
        assert (
            Run(ours.folder).model_path.read_bytes() == Run(theirs.folder).model_path.read_bytes()
        )
        assert (setting.points, setting.ci95) == ([theirs.points_per_game], None)


def test_a_folder_is_not_taken_over_by_another_sweep(swept):
    before = contents(swept.folder)
    with pytest.raises(ValueError, match="other settings"):
        sweep(TINY, GRID, swept.folder, **SMALL | {"games": 25})
    assert contents(swept.folder) == before


def test_a_version_1_report_is_not_measured_again(tmp_path):
    (tmp_path / "sweep.json").write_text(VERSION_1, encoding="utf-8")
    assert SweepResult.stored_runs(tmp_path, "net", 8)[tmp_path / "a" / "seed-1"].ci95 == (-2, -1)
    assert SweepResult.stored_runs(tmp_path, "net", 9) == {}


def test_the_interval_is_students_over_the_seeds():
    runs = [RunResult(folder=Path(), seed=0, points_per_game=value) for value in (0.1, 0.2, 0.6)]
    assert SettingResult({}, runs).ci95 == pytest.approx((-0.3572, 0.9572), abs=1e-4)
    widths = [student_95(degrees) for degrees in (9, 10, 30, 120)]
    assert widths == pytest.approx([2.262, 2.228, 2.042, 1.980], abs=1e-3)


def test_the_command_reports_the_rest_when_a_run_fails(gammon, config_file, monkeypatch, caplog):
    monkeypatch.chdir(config_file.parent)
    varied = "--vary rate=0.001,100 --seeds 1 --games 64 --workers 1"
    fixed = "--set optimiser=sgd --set equity_loss=100 --set stages.0.replies=3"
    command = ["sweep", config_file, *varied.split(), *fixed.split()]
    done = gammon(*command)
    assert (done.status, "0 of 1" in done.out) == (1, True)
    assert done.err.splitlines()[-1].startswith("gammon: 1 run failed")
    assert caplog.text.count("stages.0.replies does nothing") == 1
    good, bad = json.loads(gammon(*command, "--json").out)["settings"]
    assert (good["values"], good["seeds"], bad["points_per_game"]) == ({"rate": 0.001}, 1, None)
    [folder] = Path("runs").iterdir()
    assert (folder / "sweep.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("", "needs a setting to vary"),
        ("--vary lambda", "KEY=A,B,C"),
        ("--vary lamda=0,1", "did you mean"),
        ("--vary lambda=0,2", "from 0 to 1"),
        ("--vary lambda=0.5,.50", "the same run"),
        ("--vary seed=1,2", "--seeds"),
        ("--vary lambda=0,1 --seeds 0", "seeds must be"),
        ("--vary lambda=0,1 --seeds 501", "at most 1,000 runs"),
        ("--vary lambda=0,1 --opponent nobody", "unknown player"),
        ("--vary lambda=0,1 --device tpu", "device"),
        ("--vary lambda=0,1 --plot a.gif", ".png"),
    ],
)
def test_a_bad_sweep_gets_one_line_and_leaves_nothing(
    gammon, tmp_path, monkeypatch, arguments, said
):
    monkeypatch.chdir(tmp_path)
    done = gammon("sweep", "quick", *arguments.split())
    assert (done.status, len(done.err.splitlines()), list(tmp_path.iterdir())) == (1, 1, [])
    assert said in done.err
