"""A run survives a signal at any moment."""

import importlib
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import time

import pytest

from bg.train import Run, resume
from tests.helpers import GAMMON
from tests.train.run.tiny import QUIET, assert_same

WARM_TRAINER = "tests.train.run.warm_trainer"


def resume_by_command(folder, log):
    importlib.import_module(WARM_TRAINER).resume(folder, log)


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_kills_at_random_moments_change_nothing(tmp_path, unbroken, config_file):
    run = Run(tmp_path / "run")
    with subprocess.Popen([*GAMMON, "train", config_file, "--out", run.folder]) as starting:
        while starting.poll() is None and not run.config_path.exists():
            time.sleep(0.005)
        starting.kill()

    def in_a_save():
        return any(run.folder.glob(".checkpoint*.tmp"))

    def after_a_round():
        return len(run.metrics()) > rows_before

    rng = random.Random(1)
    log = tmp_path / "log"
    forks = multiprocessing.get_context("forkserver")
    forks.set_forkserver_preload([WARM_TRAINER])
    for number, is_time in [
        (signal.SIGKILL, after_a_round),
        (signal.SIGINT, after_a_round),
        (signal.SIGTERM, after_a_round),
        (signal.SIGKILL, in_a_save),
    ]:
        rows_before = len(run.metrics())
        trainer = forks.Process(target=resume_by_command, args=(run.folder, log))
        trainer.start()
        while trainer.is_alive() and not is_time():
            time.sleep(0.0002 if is_time is in_a_save else rng.uniform(0, 0.04))
        if trainer.is_alive():
            os.kill(trainer.pid, number)
        trainer.join()

        messages = log.read_text("utf-8")
        assert "Traceback" not in messages
        if number != signal.SIGKILL and len(run.metrics()) < len(unbroken.metrics()):
            assert trainer.exitcode == 130 and "--resume" in messages
    assert_same(resume(run, **QUIET), unbroken)
    assert not any(run.folder.rglob("*.tmp"))
