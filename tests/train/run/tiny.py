"""A run that takes a moment, and ways to break it off and to compare it."""

import contextlib
import itertools
import signal
from unittest import mock

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from bg.train.run import recorder
from bg.train.run.config import Config
from bg.train.run.monitor import Monitor

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")

QUIET = {"workers": 1, "progress": False}
EXACT = {"kind": "exact", "games": 64, "positions": 0.3, "explore": 0.1, "varied": 0.2}
# Four rounds of 16 games in each stage.
TINY = Config.model_validate(
    {
        "network": {"hidden": [16, 16]},
        "monitor": {
            "opponent": "random",
            "games": 2,
            "checks": 2,
            "rival_share": 0,
            "pr_share": 0,
            "final_opponent": "easy",
            "final_games": 10,
        },
        "stages": [
            {"games": 64, "round": 16, "batch": 512, "replay": 3000},
            {
                **EXACT,
                "round": 16,
                "grow_to": [32, 16],
                "averaging": 0.5,
                "batch": 128,
                "replay": 700,
            },
        ],
    }
)

SHORT_EXACT = {"kind": "exact", "games": 64, "round": 16, "positions": 0.3, "grow_to": [144, 16]}
SHARED = {"chain": 0.8, "optimiser": "soap", "shards": 5, "averaging": 0.5}
SHARED |= {"revisits": 0.3, "runners_up": 2, "comparison_loss": 30, "huber": 0.1, "strays": 0.5}
# Two rounds of sampled targets, and then four of exact ones.
SHARDED = Config.model_validate(
    {
        "network": {"hidden": [16, 16]},
        "monitor": {"games": 0, "checks": 2},
        "stages": [
            {"games": 32, "batch": 512},
            {**SHORT_EXACT, **SHARED, "batch": 128, "replay": 700},
        ],
    }
)


def fail():
    raise RuntimeError("a fault")


def press_ctrl_c():
    signal.raise_signal(signal.SIGINT)


@contextlib.contextmanager
def in_round(number, action):
    """Do this as that round is logged, in a run that saves after every round."""
    rounds = itertools.count(1)
    record = Monitor.record

    def recording(*args):
        if next(rounds) == number:
            action()
        record(*args)

    with (
        mock.patch.object(Monitor, "record", recording),
        mock.patch.object(recorder, "CHECKPOINT_SECONDS", 0),
    ):
        yield


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def history(run):
    keys = ("games", "positions", "rate", "loss", "points_per_game")
    return [[row.get(key) for key in keys] for row in run.metrics()]


def assert_same(run, unbroken):
    assert run.model_path.read_bytes() == unbroken.model_path.read_bytes()
    assert history(run) == history(unbroken)
    assert [path.name for path in run.snapshots()] == [path.name for path in unbroken.snapshots()]
    events = EventAccumulator(str(run.folder)).Reload().Scalars("speed/games_per_second")
    assert [event.step for event in events] == [row["games"] for row in unbroken.metrics()]
