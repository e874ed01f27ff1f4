"""Real Ray. test_ray.py runs these in a network namespace, and they run nowhere else."""

import importlib
import os
import signal
import socket
import subprocess
import sys
import threading
import time

import pytest

from benchmarks.training import loopback

if not loopback.is_inside():
    pytest.skip("run these through test_ray.py", allow_module_level=True)

import ray
from ray.cluster_utils import Cluster

import bg
from bg.errors import GammonError, PlayerError
from bg.parallel import cluster, connection
from bg.parallel.backends import open_workers
from bg.train import train
from tests.train.run.tiny import QUIET, SHARDED, assert_same


@pytest.fixture(autouse=True)
def nothing_aims_outside():
    yield
    assert loopback.attempts_to_leave() == 0


def wait_for(path):
    deadline = time.monotonic() + 60
    while not path.exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert path.exists()


def assert_one_line(ended, cause):
    assert ended.status == 1 and not ended.out
    assert cause in ended.err and ended.err.count("\n") == 1


class TestWithoutACluster:
    @pytest.mark.parametrize(
        ("address", "cause"),
        [("auto", "no Ray cluster"), ("head", "HOST:PORT"), ("127.0.0.1:99999", "HOST:PORT")],
    )
    def test_a_bad_address(self, gammon, address, cause):
        assert_one_line(gammon("match", "easy", "random", f"--ray={address}"), cause)

    def test_an_untested_version_is_not_started(self, gammon, monkeypatch):
        monkeypatch.setattr(ray, "__version__", "2.610.0")
        assert_one_line(gammon("match", "easy", "random", "--ray"), "not 2.610.0")

    def test_a_port_where_ray_is_not(self, gammon):
        with socket.socket() as server:
            server.bind(("127.0.0.1", 0))
            args = "match", "easy", "random", "--ray", f"127.0.0.1:{server.getsockname()[1]}"
            assert_one_line(gammon(*args), "cannot reach a Ray cluster")
            server.listen()
            assert_one_line(gammon(*args), "not a node of a Ray cluster")


class TestLocalInstance:
    @pytest.fixture(scope="class")
    @staticmethod
    def workers():
        before = signal.getsignal(signal.SIGTERM)
        with open_workers(1, "local") as workers:
            assert signal.getsignal(signal.SIGTERM) == before
            yield workers
        assert not ray.is_initialized()

    def test_a_match_is_the_same_as_on_threads(self, workers, bad_judge):
        args = "net", "easy", 41, 1, bg.STANDARD
        on_threads = bg.play_match(*args, judge=bad_judge)
        assert bg.play_match(*args, workers, judge=bad_judge) == on_threads
        assert workers.remote_cpu_seconds > 0

    @pytest.mark.usefixtures("same_cube_as_children")
    def test_so_are_matches_to_a_score_and_their_games(self, workers):
        here = []
        there = []
        on_threads = bg.play_match("normal", "easy", 3, 1, to=3, on_game=here.append)
        on_ray = bg.play_match("normal", "easy", 3, 1, workers=workers, to=3, on_game=there.append)
        assert (on_ray, there) == (on_threads, here)

    def test_a_users_bot_is_set_up_once_and_its_fault_comes_back(self, workers, tmp_path):
        (tmp_path / "bot.py").write_text(
            "class First:\n"
            "    def __init__(self): open(__file__ + '.log', 'a').write('.')\n"
            "    def play(self, position, dice): return position.legal_plays(dice)[0]\n"
            "class Broken:\n"
            "    def play(self, position, dice): return 1 / 0\n",
            encoding="utf-8",
        )
        assert bg.play_match(f"{tmp_path}/bot.py:First", "random", 12, workers=workers).games == 12
        assert (tmp_path / "bot.py.log").read_bytes() == b".."  # here, and in the worker
        with pytest.raises(PlayerError, match=r"^\S+Broken failed .* ZeroDivisionError.*$"):
            bg.play_match(f"{tmp_path}/bot.py:Broken", "random", 2, workers=workers)

    def test_work_that_cannot_be_sent(self, workers):
        with pytest.raises(GammonError, match="cannot send this work to Ray"):
            workers.submit(str, threading.Lock())

    def test_a_dead_workers_job_is_redone(self, workers, tmp_path):
        def die_once(mark):
            if not mark.exists():
                mark.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return "second try"

        assert workers.submit(die_once, tmp_path / "died").result() == "second try"

    def test_a_job_that_always_kills_its_worker_is_an_error(self, workers, monkeypatch):
        monkeypatch.setattr(cluster, "RETRIES", 0)
        with open_workers(1, "local") as impatient, pytest.raises(GammonError, match="died"):
            impatient.submit(os._exit, 1).result()


OWN_PARTS = """
from torch import nn

def module(inputs):
    return nn.Sequential(nn.Linear(inputs, 16), nn.ReLU(), nn.Dropout(0.1), nn.Linear(16, 6))
"""


class TestCluster:
    """A head node lives through these tests. Each kills a second node in the middle of a job."""

    @pytest.fixture(scope="class")
    @staticmethod
    def nodes():
        quick_to_notice = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 200}
        nodes = Cluster()
        try:
            with connection.offline():
                nodes.add_node(resources=dict(connection.NO_TPU), _system_config=quick_to_notice)
            yield nodes
        finally:
            nodes.shutdown()

    @pytest.fixture
    def doomed(self, nodes, tmp_path):
        """The ID of a node that is killed once a job makes the file `hanging`."""

        def kill_mid_job():
            while not (tmp_path / "hanging").exists() and not ended.wait(0.02):
                pass
            nodes.remove_node(node, allow_graceful=False)  # SIGKILL, to the processes it started

        with connection.offline():
            node = nodes.add_node(resources=dict(connection.NO_TPU))
        ended = threading.Event()
        killer = threading.Thread(target=kill_mid_job)
        killer.start()
        yield node.node_id
        ended.set()
        killer.join()
        assert (tmp_path / "hanging").exists() and not node.any_processes_alive()

    def test_a_wrong_port_is_told_the_right_one(self, nodes, gammon):
        with socket.create_server(("127.0.0.1", 0)) as not_ray:
            wrong_port = f"127.0.0.1:{not_ray.getsockname()[1]}"
            assert_one_line(gammon("match", "easy", "easy", "--ray", wrong_port), nodes.address)

    def test_two_nodes_share_a_match_and_one_is_killed(self, nodes, doomed, tmp_path):
        class Watched(bg.Player):
            """`easy`, except that on the doomed node it hangs in the middle of a batch."""

            name = "easy"

            def choose(self, turns):
                if ray.get_runtime_context().get_node_id() == doomed:
                    (tmp_path / "hanging").touch()
                    time.sleep(600)
                while not (tmp_path / "hanging").exists():  # so the other node must get a batch
                    time.sleep(0.02)
                return bg.load_player("easy").choose(turns)

        def start_helper():
            """Like gnubg's, it cleans up once its worker has gone, and must be left to do so."""
            script = 'read line; touch "$0"'
            sys.helper = subprocess.Popen(
                ["sh", "-c", script, tmp_path / "tidied"],
                stdin=subprocess.PIPE,
                start_new_session=True,  # as a tether is, since Ray ends a worker's process group
            )

        with open_workers(None, nodes.address) as workers:
            assert workers.count == 2
            result = bg.play_match(Watched(), "random", 100, 1, workers=workers)
            workers.submit(start_helper).result()
        assert result == bg.play_match("easy", "random", 100, 1)
        wait_for(tmp_path / "tidied")

        nodes.wait_for_nodes()  # a fast CPU ends the match before the head misses the dead node
        with open_workers(None, "auto") as workers:  # the cluster outlives those who use it
            assert workers.count == 1

    def test_two_nodes_share_training_and_one_is_killed(self, nodes, doomed, tmp_path, monkeypatch):
        def targets(games):
            """The doomed node hangs in its second job."""
            if ray.is_initialized():
                node = ray.get_runtime_context().get_node_id()
                mark = tmp_path / f"node-{node}"
                if mark.exists() and node == doomed:
                    (tmp_path / "hanging").touch()
                    time.sleep(600)
                mark.touch()
                deadline = time.monotonic() + 5  # so that a second job must go to the other node
                while len(list(tmp_path.glob("node-*"))) < 2 and time.monotonic() < deadline:
                    time.sleep(0.02)
            return games.estimates

        # A module from a file that only the command's own node can import.
        source = tmp_path / "own_parts.py"
        source.write_text(OWN_PARTS, encoding="utf-8")
        monkeypatch.syspath_prepend(tmp_path)
        module = importlib.import_module("own_parts").module
        source.unlink()

        runs = {
            "plain": {},
            "targets": {"targets": targets},
            "module": {"module": module, "games": 6},
        }
        here = {name: train(SHARDED, tmp_path / name, **runs[name], **QUIET) for name in runs}
        on_ray = {"ray": nodes.address, "workers": 4, "progress": False}
        with open_workers(None, nodes.address):  # so that the runs share its worker processes
            for name, own in runs.items():
                assert_same(train(SHARDED, tmp_path / f"{name}-ray", **own, **on_ray), here[name])
        marks = {path.name for path in tmp_path.glob("node-*")}
        assert marks == {f"node-{nodes.head_node.node_id}", f"node-{doomed}"}
