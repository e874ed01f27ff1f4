"""Training on real Ray. tests/parallel/test_ray.py runs this in a network namespace."""

import importlib
import threading
import time

import pytest

from benchmarks.training import loopback

if not loopback.is_inside():
    pytest.skip("run these through test_ray.py", allow_module_level=True)

import ray
from ray.cluster_utils import Cluster

from bg.parallel import connection
from bg.train import train
from tests.train.run.tiny import QUIET, assert_same
from tests.train.test_workers import SHARDED

OWN_PARTS = """
from torch import nn

def module(inputs):
    return nn.Sequential(nn.Linear(inputs, 16), nn.ReLU(), nn.Dropout(0.1), nn.Linear(16, 6))
"""


def test_targets_come_from_two_nodes_and_killing_one_costs_only_time(tmp_path, monkeypatch):
    def targets(games):
        """The doomed node hangs in its second job."""
        if ray.is_initialized():
            mark = tmp_path / f"node-{ray.get_runtime_context().get_node_id()}"
            if mark.exists() and mark.name == doomed_mark:
                (tmp_path / "hanging").touch()
                time.sleep(600)
            mark.touch()
            deadline = time.monotonic() + 5  # so that a second job must go to the other node
            while len(list(tmp_path.glob("node-*"))) < 2 and time.monotonic() < deadline:
                time.sleep(0.02)
        return games.backups(games.boards)

    def kill_mid_job():
        while not (tmp_path / "hanging").exists() and not ended.wait(0.02):
            pass
        nodes.remove_node(doomed, allow_graceful=False)

    alone = train(SHARDED, tmp_path / "alone", targets=targets, **QUIET)
    plain = train(SHARDED, tmp_path / "plain", **QUIET)
    quick_to_notice = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 200}
    nodes = Cluster()
    ended = threading.Event()
    try:
        with connection.offline():
            head = nodes.add_node(resources=dict(connection.NO_TPU), _system_config=quick_to_notice)
            doomed = nodes.add_node(resources=dict(connection.NO_TPU))
        doomed_mark = f"node-{doomed.node_id}"
        on_ray = {"ray": nodes.address, "workers": 4, "progress": False}
        assert_same(train(SHARDED, tmp_path / "plain-on-ray", **on_ray), plain)

        killer = threading.Thread(target=kill_mid_job)
        killer.start()
        shared = train(SHARDED, tmp_path / "shared", targets=targets, **on_ray)
        ended.set()
        killer.join()
        assert (tmp_path / "hanging").exists()
        marks = {path.name for path in tmp_path.glob("node-*")}
        assert marks == {f"node-{head.node_id}", doomed_mark}
        assert_same(shared, alone)

        # A module from a file that only the command's own node can import.
        source = tmp_path / "own_parts.py"
        source.write_text(OWN_PARTS, encoding="utf-8")
        monkeypatch.syspath_prepend(tmp_path)
        own = {"module": importlib.import_module("own_parts").module, "games": 32}
        source.unlink()
        nodes.wait_for_nodes()
        here = train(SHARDED, tmp_path / "module", **own, **QUIET)
        assert_same(train(SHARDED, tmp_path / "module-on-ray", **own, **on_ray), here)
    finally:
        ended.set()
        nodes.shutdown()
    assert loopback.attempts_to_leave() == 0
