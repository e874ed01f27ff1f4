"""Real worker processes. They are slow to start, so each test checks several things."""

import logging
import os
import signal
import sys
from pathlib import Path

import pytest

from bg.errors import TrainingError
from bg.train import resume, train
from bg.train.run.config import Config
from tests.train.run.tiny import QUIET, assert_same, in_round, press_ctrl_c

EXACT = {"kind": "exact", "games": 64, "round": 16, "positions": 0.3, "grow_to": [144, 16]}
SHARED = {"chain": 0.8, "optimiser": "soap", "shards": 5, "averaging": 0.5}
SHARED |= {"revisits": 0.3, "runners_up": 2, "comparison_loss": 30}
# Two rounds of sampled targets, and then four of exact ones.
SHARDED = Config.model_validate({
    "network": {"hidden": [16, 16]},
    "monitor": {"games": 0, "checks": 2},
    "stages": [{"games": 32, "batch": 512}, {**EXACT, **SHARED, "batch": 128, "replay": 700}],
})  # fmt: skip
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def workers():
    children = Path(f"/proc/self/task/{os.getpid()}/children").read_text("ascii").split()
    return [
        int(pid)
        for pid in children
        if b"bg.train.launch" in Path(f"/proc/{pid}/cmdline").read_bytes()
    ]


def socket_addresses(pid):
    inodes = {path.resolve().name for path in Path(f"/proc/{pid}/fd").iterdir()}
    tables = [path.read_text("ascii") for path in Path("/proc/net").glob("tcp*")]
    rows = [line.split() for table in tables for line in table.splitlines()[1:]]
    return {row[1].split(":")[0] for row in rows if f"socket:[{row[9]}]" in inodes}


@linux_only
def test_a_run_has_the_same_bits_on_any_workers_stopped_or_losing_one(tmp_path, caplog):
    alone = train(SHARDED, tmp_path / "alone", **QUIET)

    def look_and_stop():
        assert [socket_addresses(pid) for pid in workers()] == [{"0100007F"}] * 2  # loopback
        os.kill(workers()[0], signal.SIGTERM)  # as a job scheduler would, to every process
        press_ctrl_c()

    with in_round(3, look_and_stop), pytest.raises(KeyboardInterrupt):
        train(SHARDED, tmp_path / "shared", workers=3, progress=False)
    assert not workers() and "lost" not in caplog.text
    with in_round(2, lambda: os.kill(*workers(), signal.SIGKILL)), caplog.at_level(logging.WARNING):
        shared = resume(tmp_path / "shared", workers=2, progress=False)
    assert "A worker was lost" in caplog.text and not workers()
    assert_same(shared, alone)


def test_a_workers_own_failure_comes_back_as_one_line(tmp_path):
    leader = os.getpid()

    def targets(games):
        return games.estimates / (1 // (os.getpid() == leader))

    with pytest.raises(TrainingError, match=r"in a worker: your target function failed.*Zero"):
        train(SHARDED, tmp_path / "run", workers=2, progress=False, targets=targets)
