"""Sweeps: a grid of runs, and each arm's strength over its seeds."""

import json
import shutil
import sys
from pathlib import Path

import pytest

import bg
from bg.analysis.benchmark.decision_set import shipped_set
from bg.analysis.benchmark.scoring import score
from bg.errors import InputError
from bg.train import Run, sweep
from bg.train.sweep import curve
from bg.train.sweep.result import SweepResult
from bg.train.sweep.trial import Trial
from tests.train.run.tiny import QUIET, TINY, contents, in_round, press_ctrl_c

GRID = {"lambda": [0, 0.9]}
SMALL = {"seeds": 2, "games": 24, "settings": {"monitor.games": 0}, **QUIET}
STORED = Path(__file__).parent / "stored"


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
    assert run.pr == score(bg.load_network(run.folder), shipped_set()).pr
    assert sum(run.pr_slices) / len(run.pr_slices) == pytest.approx(run.pr, abs=1e-3)
    assert json.loads((swept.folder / "sweep.json").read_text("utf-8")) == swept.as_json()


def test_the_json_has_differences_from_the_second_arm_on(swept):
    first, second = swept.as_json()["settings"]
    assert "difference" not in first
    assert second["difference"] == pytest.approx(second["pr"] - first["pr"])
    gap = second["points_per_game"] - first["points_per_game"]
    assert second["points_difference"] == pytest.approx(gap)
    low, high = second["difference_ci95"]
    assert f"[{low:+.2f}, {high:+.2f}] {second['verdict']}" in " ".join(str(swept).split())


def test_a_curve_is_scored_from_snapshots_against_cpu_time(tmp_path, monkeypatch):
    monkeypatch.setattr(curve, "_CLOSEST_SECONDS", 0)
    monkeypatch.setattr(curve, "_MOST_POINTS", 10**9)
    one_stage = {"stages.1.games": 0, "monitor.games": 0}
    result = sweep(TINY, {"lambda": [0]}, tmp_path, seeds=1, settings=one_stage, **QUIET)
    [scored] = result.settings[0].runs
    run = Run(scored.folder)
    seconds = {row["games"]: row["cpu_seconds"] for row in run.metrics()}
    halfway = score(bg.load_network(run.snapshot_path(32)), shipped_set()).pr
    assert scored.curve == [(seconds[32], halfway), (seconds[64], scored.pr)]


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
    with pytest.raises(
        InputError, match=r"^stages.0.games=1: your target function called exit\(0\) .*\d+$"
    ):
        sweep(TINY, {"stages.0.games": [4, 8, 1]}, tmp_path / "there", **terms, workers=2)

    there = SweepResult.stored_runs(tmp_path / "there", "easy", 10, here.benchmark)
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


def stored_sweep(version, tmp_path, monkeypatch):
    """Where the command that wrote the report left it."""
    monkeypatch.chdir(tmp_path)
    report = (STORED / f"version-{version}.json").read_text("utf-8")
    folder = shutil.copytree(STORED / "folder", json.loads(report)["folder"])
    Path(folder, "sweep.json").write_text(report, encoding="utf-8")
    monkeypatch.delattr(Trial, "_train")
    monkeypatch.delattr(Trial, "_with_match")
    return json.loads(report)


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_sweep_keeps_its_runs_and_matches_and_gets_todays_pr(
    version, tmp_path, monkeypatch
):
    old = stored_sweep(version, tmp_path, monkeypatch)
    result = sweep(STORED / "small.toml", {"lambda": [0, 1]}, seeds=1, **QUIET)
    assert points(result) == [[arm["points_per_game"]] for arm in old["settings"]]
    [run] = result.settings[1].runs
    assert run.pr == score(bg.load_network(run.folder), shipped_set()).pr


def test_a_stored_figure_holds_only_for_its_own_match_or_benchmark(tmp_path, monkeypatch):
    old = stored_sweep(2, tmp_path, monkeypatch)
    stored = old["settings"][0]["runs"][0]

    def figures(match_games, benchmark):
        runs = SweepResult.stored_runs(Path(old["folder"]), "random", match_games, benchmark)
        return next((run.points_per_game, run.pr) for run in runs.values())

    assert figures(4, old["benchmark"]) == (stored["points_per_game"], stored["pr"])
    assert figures(6, old["benchmark"]) == (None, stored["pr"])
    assert figures(4, "another") == (stored["points_per_game"], None)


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
        ("quick", "config=quick#1 and config=quick#2 would be the same run"),
        ("--vary config=quick,sampled", "name several"),
        ("--vary optimiser=default,soap", "the same run"),
        ("--vary optimiser=adam,lion", "'lion'"),
        ("--vary loss=default,mine", "each loss is FILE.py:Name"),
        ("--vary loss=default,absent.py:f", "cannot load 'absent.py:f'"),
        ("--vary loss=default,math:sin --loss math:cos", "choose one"),
        ("--vary games=16,32 --cpu-minutes 1", "the same run"),
        ("--vary lambda=0,1 --cpu-minutes 0", "--cpu-minutes must be"),
        ("--vary lambda=0,1 --cpu-minutes 1 --games 9", "not both"),
        ("--vary lambda=0,1 --init absent.safetensors", "no model file"),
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
