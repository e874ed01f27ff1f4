"""A run on several threads."""

import signal
import socket
import sys
import threading
from unittest import mock

import pytest

from bg.errors import InputError
from bg.train import resume, train
from bg.train.run.checkpoint import Checkpoint
from tests.train.run.tiny import QUIET, SHARDED, assert_same, in_round, press_ctrl_c


def test_a_run_has_the_same_bits_on_any_workers_stopped_or_not(tmp_path):
    alone = train(SHARDED, tmp_path / "alone", **QUIET)
    assert_same(train(SHARDED, tmp_path / "two", workers=2, progress=False), alone)
    with in_round(5, press_ctrl_c), pytest.raises(KeyboardInterrupt):
        train(SHARDED, tmp_path / "many", workers=16, progress=False)
    assert "surprises" in Checkpoint.latest(tmp_path / "many").learner
    assert_same(resume(tmp_path / "many", workers=3, progress=False), alone)


def test_large_rounds_are_played_in_several_jobs_with_the_same_bits(tmp_path):
    settings = {"stages.0.games": 600, "stages.1.games": 0, "reuse": 0.1}
    with mock.patch("bg.train.state.ROWS_A_STAGE", 3):
        alone, shared = (
            train(SHARDED, tmp_path / str(n), settings=settings, workers=n, progress=False)
            for n in (1, 8)
        )
    assert len(alone.metrics()) == 3
    assert_same(shared, alone)


def test_a_local_run_opens_no_socket(tmp_path):
    with mock.patch.object(socket.socket, "__init__", side_effect=AssertionError):
        assert train(SHARDED, tmp_path, games=6, workers=2, progress=False).model_path.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_in_the_middle_of_a_round_stops_its_jobs_and_saves_the_round_before(tmp_path):
    pressed = threading.Lock()

    def targets(games):
        while games.progress > 0.6:  # the fourth round of the second stage would never end
            if pressed.acquire(blocking=False):
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            games.backups(games.boards)
        return games.estimates

    with pytest.raises(KeyboardInterrupt):
        train(SHARDED, tmp_path / "run", workers=3, progress=False, targets=targets)
    assert Checkpoint.latest(tmp_path / "run").progress.games == 32 + 3 * 16
    assert "gammon" not in [thread.name for thread in threading.enumerate()]


def test_a_fault_on_another_thread_comes_back_as_one_line(tmp_path):
    failed = threading.Event()

    def targets(games):
        if threading.current_thread() is not threading.main_thread():
            failed.set()
            raise KeyError("here")
        failed.wait(0.1)
        return games.estimates

    with pytest.raises(InputError, match=r"^your target function failed at .* KeyError: 'here'$"):
        train(SHARDED, tmp_path / "run", workers=2, progress=False, targets=targets)
    assert Checkpoint.latest(tmp_path / "run")
