"""Runs and sweeps with a user's code that changes, or that calls `sys.exit`."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from torch import nn

import bg
from bg.errors import InputError
from bg.players.loading import load_object
from bg.train import Run, resume, sweep, train
from bg.train.run.checkpoint import Checkpoint
from bg.train.run.code_digest import code_digest
from bg.train.run.config import Config
from bg.train.sweep.trial import Trial
from tests.train.run.tiny import QUIET, assert_same, contents, in_round, press_ctrl_c

SHORT = Config.model_validate(
    {
        "network": {"hidden": [8], "pruner": False},
        "monitor": {"games": 0, "checks": 1, "final_opponent": "random", "final_games": 2},
        "stages": [{"games": 48, "round": 16, "batch": 512}],
    }
)
ONE_RUN = {"vary": {"lambda": [0.5]}, "seeds": 1, "games": 2, **QUIET}
SCRIPT = '''
import functools, threading
import torch
from torch import nn
import neighbour

WIDTH, NAMES, LOCK, TABLE = 4, {"a", "b", "c"}, threading.Lock(), torch.ones(2)
GRID = [0, 1]

@functools.cache
def block(inputs, bias=True):
    """A docstring."""
    return nn.Linear(inputs, WIDTH, bias), nn.ReLU(), NAMES, LOCK, TABLE, neighbour.SIZE

class Base(nn.Module):
    scale = 2
    @staticmethod
    def helper():
        import late
        return [x + 1 for x in late.ROWS]

class Net(Base):
    def __init__(self, inputs):
        super().__init__()  # a comment
        self.layers = block(inputs)

def closure(rate):
    return lambda: rate

class Steps(torch.optim.Optimizer):
    def step(self): pass

part = functools.partial(Net, closure(0.5), Steps)
'''
FILES = {"mine.py": SCRIPT, "neighbour.py": "SIZE = 7", "late.py": "ROWS = [8]"}


def net(activation=nn.ReLU, dropout=0.0):
    return lambda size: nn.Sequential(
        nn.Linear(size, 4), activation(), nn.Dropout(dropout), nn.Linear(4, 6)
    )


def checkers(boards):
    return boards.reshape(len(boards), 52) / 4


@pytest.fixture
def digest_with(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def digest(old="", new=""):
        assert old in "".join(FILES.values())
        for name, text in FILES.items():
            (tmp_path / name).write_text(text.replace(old, new), encoding="utf-8")
        try:
            return code_digest(load_object(f"{tmp_path / 'mine.py'}:part"))
        finally:
            del sys.modules["neighbour"]

    return digest


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("nn.ReLU", "nn.Tanh"),
        ("= 4,", "= 5,"),
        ("bias=True", "bias=False"),
        ("scale = 2", "scale = 3"),
        ("x + 1", "x - 1"),
        ("(0.5)", "(0.6)"),
        ("ones(2)", "zeros(2)"),
        ("SIZE = 7", "SIZE = 9"),
        ("[8]", "[9]"),
        ("pass", "return 1"),
    ],
)
def test_a_digest_follows_all_that_the_code_uses(digest_with, old, new):
    assert digest_with(old, new) != digest_with()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("GRID = [0, 1]", "\n\nGRID = [0, 1, 2]"),
        ("a comment", "another"),
        ("A docstring", "Another"),
        ("\npart =", "\nSteps([TABLE], {})\npart ="),
    ],
)
def test_and_nothing_else(digest_with, old, new):
    assert digest_with(old, new) == digest_with()


def test_a_digest_is_the_same_in_another_process_and_folder(digest_with, tmp_path):
    here = digest_with()
    code = "import mine, bg.train.run.code_digest as d; print(d.code_digest(mine.part))"
    there = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": "5"}
    )
    assert there.decode().strip() == here


def test_snapshots_and_checkpoints_refuse_other_code_and_nothing_changes(tmp_path, caplog):
    run = Run(tmp_path / "run")
    own = {"module": net(), "features": checkers}
    with in_round(2, press_ctrl_c), pytest.raises(KeyboardInterrupt):
        train(SHORT, run, settings={"checks": 3}, **own, **QUIET)
    before = contents(run.folder)
    caplog.clear()
    for other in ({"module": net(nn.Tanh)}, {"features": lambda boards: checkers(boards) / 2}):
        with pytest.raises(InputError, match="does not give the answers"):
            resume(run, **own | other, **QUIET)
        with pytest.raises(InputError, match="does not give the answers"):
            bg.load_network(run.snapshots()[0], **own | other)
    assert (contents(run.folder), caplog.text) == (before, "")

    resume(run, **own | {"module": net(dropout=0.1)}, **QUIET)
    assert "the code of your module has changed" in caplog.text
    first, second = json.loads(run.provenance_path.read_text("utf-8"))["setups"]
    assert first["code"]["features"] == second["code"]["features"]
    assert first["code"]["module"] != second["code"]["module"]


OWN = {"module": net(), "targets": lambda games: games.estimates}


@pytest.fixture(scope="module")
def _swept(tmp_path_factory):
    return sweep(SHORT, out=tmp_path_factory.mktemp("sweep"), **OWN, **ONE_RUN)


@pytest.fixture
def swept(_swept, tmp_path):
    return shutil.copytree(_swept.folder, tmp_path / "sweep")


@pytest.mark.parametrize(
    "other",
    [
        {"module": net(nn.Tanh)},
        {"module": net(dropout=0.5)},
        {"module": None},
        {"features": checkers},
        {"targets": lambda games: games.backups(games.boards)},
        {"optimiser": "torch.optim:RMSprop"},
    ],
)
def test_a_sweep_never_reports_the_runs_of_other_code(swept, other):
    before = contents(swept)
    with pytest.raises(InputError, match=f"other code for the {next(iter(other))}: choose"):
        sweep(SHORT, out=swept, **OWN | other, **ONE_RUN)
    assert contents(swept) == before


@pytest.mark.parametrize("has_digests", [True, False])
def test_the_same_code_trains_and_plays_nothing_again(swept, _swept, monkeypatch, has_digests):
    path = next(swept.rglob("provenance.json"))
    if not has_digests:
        path.write_text(path.read_text("utf-8").replace('"code"', '"unknown"'), encoding="utf-8")
    monkeypatch.delattr(Trial, "run")
    again = sweep(SHORT, out=swept, **OWN | {"module": net()}, **ONE_RUN)
    assert again.settings[0].points == _swept.settings[0].points


def test_other_code_gets_another_folder_by_default(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders = [sweep(SHORT, module=net(kind), **ONE_RUN).folder for kind in (nn.ReLU, nn.Tanh) * 2]
    assert folders[0] == folders[2] != folders[1] == folders[3]


def test_a_run_that_replaces_a_deleted_one_is_not_given_its_result(swept):
    shutil.rmtree(swept / "lambda=0.5")
    longer = {"out": swept, **ONE_RUN, "games": 48}
    with in_round(3, press_ctrl_c), pytest.raises(KeyboardInterrupt):
        sweep(SHORT, **longer)
    assert sweep(SHORT, **longer).settings[0].runs[0].games == 48


def test_an_opponent_whose_file_has_changed_is_played_again(tmp_path):
    bot = "class Bot:\n    def play(self, position, dice):\n        return {}"
    terms = {"out": tmp_path / "sweep", "opponent": f"{tmp_path / 'bot.py'}:Bot", **ONE_RUN}
    (tmp_path / "bot.py").write_text(bot.format("position.legal_plays(dice)[0]"), encoding="utf-8")
    sweep(SHORT, **terms)
    (tmp_path / "bot.py").write_text(bot.format("None"), encoding="utf-8")
    with pytest.raises(bg.GammonError, match="not a Play"):
        sweep(SHORT, **terms)


EXITING = """
import pathlib, sys, torch

def leave(place):
    if (pathlib.Path(__file__).parent / place).exists():
        sys.exit(0)

class Net(torch.nn.Linear):
    def __init__(self, inputs):
        leave("construction")
        super().__init__(inputs, 6)

    def forward(self, inputs):
        leave("forward")
        logits = super().forward(inputs)
        if logits.requires_grad:
            logits.register_hook(lambda gradient: leave("backward"))
        return logits

    def train(self, mode=True):
        leave("mode")
        return super().train(mode)

def features(boards):
    leave("features")
    return boards.reshape(len(boards), 52) / 4

def targets(games):
    leave("targets")
    return games.estimates

class Steps(torch.optim.SGD):
    def step(self):
        leave("step")
        super().step()

    def state_dict(self):
        leave("state")
        return super().state_dict()

leave("import")
"""
ONE_LINE = r"called exit\(0\) at exiting.py:6$"


def exiting_parts(folder):
    (folder / "exiting.py").write_text(EXITING, encoding="utf-8")
    names = {"module": "Net", "features": "features", "targets": "targets", "optimiser": "Steps"}
    return {part: f"{folder / 'exiting.py'}:{name}" for part, name in names.items()}


@pytest.fixture(scope="module")
def never_exited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    return train(SHORT, folder / "run", **exiting_parts(folder), **QUIET)


@pytest.mark.parametrize(
    "place", ["construction", "forward", "backward", "mode", "features", "targets", "step", "state"]
)
def test_an_exit_in_mid_run_is_one_error_and_the_run_goes_on(tmp_path, never_exited, place):
    run = Run(tmp_path / "run")
    own = exiting_parts(tmp_path)
    with in_round(1, (tmp_path / place).touch), pytest.raises(InputError, match=ONE_LINE):
        train(SHORT, run, **own, workers=2, progress=False)
    (tmp_path / place).unlink()
    assert bg.load_network(run, own["module"], own["features"]).model.recipe["games"] == 16
    assert_same(resume(run, **own, **QUIET), never_exited)


@pytest.mark.parametrize("place", ["import", "construction", "forward", "mode", "features"])
def test_an_exit_fails_a_command_in_one_line(tmp_path, never_exited, gammon, monkeypatch, place):
    monkeypatch.chdir(tmp_path)
    own = exiting_parts(tmp_path)
    Path(place).touch()
    for command in (["train", "--games", 1], ["match", never_exited.folder, "easy"]):
        done = gammon(*command, "--module", own["module"], "--features", own["features"])
        assert (done.status, len(done.err.splitlines())) == (1, 1)
        assert "called exit(0)" in done.err
    assert not Path("runs").exists()


@pytest.mark.parametrize("place", ["targets", "backward"])
def test_a_fault_saves_the_round_before_it(tmp_path, monkeypatch, place):
    monkeypatch.setattr("bg.train.run.monitor.Monitor.show", lambda *_: (tmp_path / place).touch())
    with pytest.raises(InputError, match=ONE_LINE):
        train(SHORT, tmp_path / "run", **exiting_parts(tmp_path), **QUIET)
    assert Checkpoint.latest(tmp_path / "run").progress.games == 16


@pytest.mark.parametrize("name", ["sweep.json", "sweep.png"])
def test_a_sweep_replaces_no_file_that_it_did_not_write(tmp_path, name):
    (tmp_path / name).write_text('{"mine": 1}', encoding="utf-8")
    with pytest.raises(InputError, match=f"{name} exists and is not"):
        sweep(SHORT, out=tmp_path, **ONE_RUN)
    assert [path.read_text("utf-8") for path in tmp_path.iterdir()] == ['{"mine": 1}']
