"""Runs are reproducible, and survive whatever stops them."""

import errno
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import bg
from bg.nn.model import Model
from bg.parallel.workers import Workers
from bg.players.external.gnubg import find_gnubg
from bg.train import Run, resume, train
from bg.train.actor import Games
from bg.train.learners.hardware import choose_hardware
from bg.train.run import checkpoint, recorder
from bg.train.run.checkpoint import Checkpoint
from bg.train.run.config_file import load_config
from bg.train.run.folder import MAX_SNAPSHOTS, RunWriter
from bg.train.run.plugins import Plugins
from bg.train.state import TrainState
from tests.train.run.tiny import (
    QUIET,
    TINY,
    assert_same,
    contents,
    fail,
    history,
    in_round,
    needs_cuda,
)

FIXTURES = Path(__file__).parents[2] / "fixtures"


def failing_on_call(number, function, error):
    calls = iter(range(1, 10**6))

    def wrapper(*args):
        if next(calls) == number:
            raise error
        return function(*args)

    return wrapper


def test_the_run_folder_has_everything(unbroken):
    assert unbroken.config == TINY
    assert len(unbroken.snapshots()) == 4
    last = unbroken.metrics()[-1]
    assert last["games"] == 128
    assert {"loss", "games_per_second", "win_rate", "gammon_rate", "ci95"} <= set(last)


def test_another_seed_gives_other_weights(tmp_path, unbroken):
    other = Model.load(train(TINY, tmp_path / "run", seed=2, **QUIET).folder)
    first = Model.load(unbroken.folder).layers[0].weight
    assert not np.allclose(other.layers[0].weight, first, atol=0.01)


@pytest.mark.parametrize("rounds", [1, 4, 5, 7])
def test_a_failure_in_any_round_leaves_a_run_that_resumes(tmp_path, unbroken, rounds):
    with pytest.raises(bg.GammonError, match="--resume"), in_round(rounds, fail):
        train(TINY, tmp_path / "run", **QUIET)
    assert_same(resume(tmp_path / "run", **QUIET), unbroken)


def test_a_full_disk_leaves_a_run_that_resumes(tmp_path, unbroken, monkeypatch):
    full = OSError(errno.ENOSPC, "No space left on device")
    with monkeypatch.context() as patch:
        patch.setattr(recorder, "CHECKPOINT_SECONDS", 0)
        patch.setattr(
            checkpoint, "write_tensors", failing_on_call(5, checkpoint.write_tensors, full)
        )
        with pytest.raises(bg.GammonError, match="No space left"):
            train(TINY, tmp_path / "run", **QUIET)
    assert Checkpoint.latest(tmp_path / "run").progress.games == 3 * 16
    assert_same(resume(tmp_path / "run", **QUIET), unbroken)


def test_a_nan_loss_stops_the_run_with_the_last_checkpoint_good(tmp_path):
    settings = {"stages.1.optimiser": "sgd", "stages.1.rate": 100, "stages.1.equity_loss": 100}
    with pytest.raises(bg.GammonError, match="NaN"):
        train(TINY, tmp_path / "run", settings=settings, **QUIET)
    assert Checkpoint.latest(tmp_path / "run").progress.games == 64
    assert Model.load(tmp_path / "run").recipe["games"] == 64


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-9] + b"scribbled",
        lambda data: data.replace(rb"stage\": 1", rb"stage\": 2"),
    ],
)
def test_a_damaged_checkpoint_falls_back_to_the_one_before(half_done, unbroken, caplog, damage):
    half_done.checkpoint_path.write_bytes(damage(half_done.checkpoint_path.read_bytes()))
    assert_same(resume(half_done, **QUIET), unbroken)
    assert "Using the checkpoint before" in caplog.text


def test_two_damaged_checkpoints_are_refused_and_left_alone(half_done):
    for path in (half_done.checkpoint_path, half_done.previous_checkpoint_path):
        path.write_bytes(b"x")
    before = contents(half_done.folder)
    with pytest.raises(ValueError, match="no good checkpoint"):
        resume(half_done)
    assert contents(half_done.folder) == before


def test_a_second_trainer_is_refused(unbroken):
    with RunWriter(unbroken).reopened(), pytest.raises(ValueError, match="another trainer"):
        resume(unbroken)


def test_a_new_run_never_overwrites_anything(tmp_path, unbroken, monkeypatch):
    with pytest.raises(ValueError, match="already holds a run"):
        train(TINY, unbroken)
    with pytest.raises(ValueError, match="not empty"):
        train(TINY, unbroken.folder.parent)
    monkeypatch.chdir(tmp_path)
    names = [train(TINY, games=1, **QUIET).folder.name for _ in range(3)]
    assert names == ["run", "run-2", "run-3"]


def test_a_run_without_its_checkpoints_is_not_started_again(tmp_path, unbroken):
    run = Run(shutil.copytree(unbroken, tmp_path / "run", ignore=shutil.ignore_patterns("checkp*")))
    with pytest.raises(ValueError, match="--init"):
        resume(run, games=1000)
    assert_same(run, unbroken)


def test_a_folder_that_is_not_a_run_is_left_alone(config_file):
    config_file = config_file.rename(config_file.with_name("config.toml"))
    with pytest.raises(ValueError, match="not a run folder"):
        resume(config_file.parent)
    assert list(config_file.parent.iterdir()) == [config_file]


@pytest.mark.parametrize(
    "edit", [{"optimiser": "adam"}, {"replay": 200_000}, {"replay": 50}, {"grow_to": [48, 24]}]
)
def test_a_run_resumes_after_its_config_is_edited(half_done, edit):
    run = RunWriter(half_done)
    run.write_config(load_config(run.config, edit))
    rows = resume(run, **QUIET).metrics()
    assert rows[-1]["games"] == 128
    assert all(0 < row["loss"] < 2 for row in rows)


def test_a_config_cannot_name_code_to_run(tmp_path):
    (tmp_path / "bot.py").write_text("raise SystemExit", encoding="utf-8")
    with pytest.raises(ValueError, match="cannot name code"):
        train(TINY, tmp_path / "run", settings={"opponent": f"{tmp_path / 'bot.py'}:Bot"})


MISTAKES = [{"device": "tpu"}, {"workers": 0}, {"module": 3}]


@pytest.mark.parametrize("mistake", [*MISTAKES, {"settings": {"rival": "nobody"}}, {"init": "net"}])
def test_a_refused_run_leaves_no_folder(tmp_path, mistake):
    with pytest.raises(ValueError):
        train(TINY, tmp_path / "runs" / "run", **{**QUIET, **mistake})
    with pytest.raises(ValueError):
        train(TINY, tmp_path, **{**QUIET, **mistake})
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("mistake", [*MISTAKES, {"games": 5}, {"targets": print}])
def test_a_refused_resume_changes_nothing(half_done, mistake):
    before = contents(half_done.folder)
    with pytest.raises(ValueError):
        resume(half_done, **{**QUIET, "games": 9999, **mistake})
    assert contents(half_done.folder) == before


def test_nor_does_one_that_the_trainer_itself_refuses(half_done, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    for name in [name for name in sys.modules if name.startswith("bg.parallel.c")]:
        monkeypatch.delitem(sys.modules, name)
    before = contents(half_done.folder)
    with pytest.raises(bg.GammonError, match="ray extra"):
        resume(half_done, games=9999, ray="local", **QUIET)
    assert contents(half_done.folder) == before


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"\0" * 99)])
def test_a_finished_runs_model_is_rebuilt(finished, unbroken, caplog, damage):
    damage(finished.model_path)
    resume(finished)
    assert contents(finished.folder) == contents(unbroken.folder)
    assert "rebuilt it from the checkpoint" in caplog.text


def test_a_finished_run_can_be_extended(finished, unbroken):
    run = finished
    assert_same(resume(run, games=128), unbroken)
    resume(run, games=160, **QUIET)
    assert history(run)[:-2] == history(unbroken)
    assert Model.load(run.folder).recipe["games"] == 160
    assert run.config.stages[-1].rate == pytest.approx(TINY.stages[-1].rate * (32 / 64) ** 0.5)


def test_an_extension_by_the_clock_can_be_repeated(finished, unbroken):
    run = finished
    minutes = run.metrics()[-1]["seconds"] / 60 + 0.002
    first = history(resume(run, minutes=minutes, **QUIET))
    assert history(resume(run, minutes=minutes)) == first != history(unbroken)


def test_a_timed_run_goes_through_every_stage(tmp_path):
    run = train(TINY, tmp_path / "run", minutes=0.01, **QUIET)
    assert {row["stage"] for row in run.metrics()} == {0, 1}
    assert run.metrics()[-1]["seconds"] >= 0.6


def test_snapshots_are_bounded_and_keep_both_ends(tmp_path, unbroken):
    run = RunWriter(tmp_path)
    model = Model.load(unbroken.folder)
    for games in range(10, 610, 10):
        run.add_snapshot(model, games)
    names = [path.stem for path in run.snapshots()]
    assert (len(names), names[0], names[-1]) == (
        MAX_SNAPSHOTS,
        "games-000000010",
        "games-000000600",
    )


def test_a_version_1_run_resumes(tmp_path):
    run = Run(shutil.copytree(FIXTURES / "run-v1", tmp_path / "run"))
    before = history(run)
    assert Checkpoint.latest(run.folder).learner
    resume(run, **QUIET)
    assert history(run)[: len(before)] == before
    assert run.metrics()[-1]["games"] == run.config.games > before[-1][0]


def test_a_version_2_run_comes_back_whole_and_plays_the_check_that_was_cut_short(tmp_path):
    run = Run(shutil.copytree(FIXTURES / "run-v2", tmp_path / "run"))
    stored = Checkpoint.latest(run.folder)
    state = TrainState(stored, run.config, choose_hardware("cpu", run.config, Plugins()), Plugins())
    again = state.checkpoint(Games(state.actor(state.playing), range(0), None, Workers(1)))
    np.testing.assert_equal(again.learner, stored.learner)
    np.testing.assert_equal(again.model.tensors, stored.model.tensors)
    np.testing.assert_equal(again.weights.tensors, stored.weights.tensors)

    assert run.metrics()[1]["stopped"]
    rows = resume(run, **QUIET).metrics()
    assert [row["games"] for row in rows] == [16, 32, 48, 64]
    assert "points_per_game" in rows[1] and "stopped" not in rows[1]


@needs_cuda
def test_a_checkpoint_moves_between_devices(half_done):
    assert resume(half_done, device="cuda", **QUIET).metrics()[-1]["games"] == 128
    assert resume(half_done, games=160, device="cpu", **QUIET).metrics()[-1]["games"] == 160


def test_the_command_ends_with_matches_and_what_to_do_next(gammon, config_file, monkeypatch):
    monkeypatch.chdir(config_file.parent)
    monkeypatch.setattr("bg.train.run.matches.YARDSTICK_SECONDS", 300)  # for a busy machine
    done = gammon("train", config_file, "--games", 32, "--out", "my run", "--workers", 1)
    assert done.status == 0
    assert "games/s" in done.err
    assert " left" not in done.err
    assert "weaker than easy (10 games)" in done.out
    assert "weaker than the shipped network (10 games, luck taken out)" in done.out
    assert ("weaker than GNU Backgammon" in done.out) == bool(find_gnubg())
    assert done.out.splitlines()[-1] == f"Play it:  gammon play '{Path.cwd() / 'my run'}'"
    assert gammon("train", "--resume", "my run")[:2] == (0, "")
    skipped = gammon("train", config_file, "--games", 1, "--set", "final_games=0", "--workers", 1)
    assert (skipped.status, "weaker" in skipped.out) == (0, False)


@pytest.mark.parametrize(
    "arguments",
    [
        ["--games", "0"],
        ["--games", "many"],
        ["--minutes", "nan"],
        ["--games", "5", "--minutes", "1"],
        ["--cpu-minutes", "0"],
        ["--cpu-minutes", "inf"],
        ["--cpu-minutes", "1", "--minutes", "1"],
        ["--cpu-minutes", "1", "--games", "5"],
        ["--set", "minutes=1", "--set", "cpu_minutes=1"],
        ["--loss", "missing.py:loss"],
        ["--seed", "-1"],
        ["--resume", "nowhere"],
        ["--resume", ".", "--seed", "0"],
        ["missing.toml"],
        ["--device", "tpu"],
        ["--module", "missing.py:Net"],
    ],
)
def test_bad_arguments_get_one_line_and_leave_nothing(gammon, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    done = gammon("train", *arguments)
    assert done.status != 0
    assert len(done.err.splitlines()) == 1
    assert not list(tmp_path.iterdir())
