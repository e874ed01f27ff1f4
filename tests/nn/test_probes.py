"""A stored network refuses a module or features other than those that it was trained with."""

import dataclasses
import functools
import os
import pickle
import subprocess
import sys

import cloudpickle
import numpy as np
import pytest
import torch
from torch import nn

import bg
from bg.errors import InputError
from bg.nn.encodings import RAW
from bg.nn.model import Model
from bg.nn.own_inputs import OwnEncoding
from bg.nn.tensor_file import write_tensors
from bg.nn.torch_net import new_net
from bg.players.loading import load_object

pytestmark = pytest.mark.usefixtures("one_torch_thread")

SCRIPT = """
from torch import nn

def net(inputs, activation=nn.GELU):
    return nn.Sequential(
        nn.Linear(inputs, 256), nn.LayerNorm(256), activation(), nn.Linear(256, 6)
    )

def other(inputs):
    return net(inputs, nn.Tanh)
"""


def deep(first):
    """Untrained, so that little of its first layer reaches the answers."""

    def module(inputs):
        later = [layer for _ in range(4) for layer in (nn.Linear(32, 32), nn.ReLU())]
        return nn.Sequential(nn.Linear(inputs, 32), first(), *later, nn.Linear(32, 6))

    return module


def with_pips(boards, scale=167):
    return np.hstack([bg.encode(boards, "raw"), boards @ np.arange(26) / scale])


def stored(path, module=None, features=None):
    encoding = OwnEncoding.of(features) if features else RAW
    Model.from_net(new_net(encoding, [8], "relu", False, 1, module)).probed().save(path)
    return path


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(SCRIPT, encoding="utf-8")
    scope = {}
    exec(SCRIPT, scope)
    stored(tmp_path / "m.safetensors", scope["net"])


@pytest.mark.parametrize("other", [nn.Tanh, nn.GELU, lambda: nn.LeakyReLU(0.1)])
def test_another_activation_is_refused(tmp_path, other):
    path = stored(tmp_path / "m", deep(nn.ReLU))
    assert bg.load_network(path, deep(lambda: nn.ReLU(inplace=True))).model.probes
    with pytest.raises(InputError, match="m was trained with another module"):
        bg.load_network(path, deep(other))


@pytest.mark.parametrize("module", [None, deep(nn.ReLU)])
@pytest.mark.parametrize(
    "other",
    [
        lambda boards: with_pips(boards, 166),
        lambda boards: with_pips(boards)[:, [*range(198), 199, 198]],
        lambda boards: with_pips(boards) * (1 + (boards[:, 0, 25] > 1))[:, None],
    ],
)
def test_a_changed_feature_is_refused(tmp_path, module, other):
    path = stored(tmp_path / "m", module, with_pips)
    bg.load_network(path, module, lambda boards: with_pips(boards, 1 / np.float32(1 / 167)))
    with pytest.raises(InputError, match="other features"):
        bg.load_network(path, module, other)


class Coarse(nn.Sequential):
    def __init__(self, inputs):
        super().__init__(nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 6))

    def forward(self, inputs):
        with torch.autocast("cpu", torch.bfloat16):
            return super().forward(inputs).float()


class Fine(Coarse):
    forward = nn.Sequential.forward


class Noisy(Coarse):
    def forward(self, inputs):
        return super().forward(nn.functional.dropout(inputs, 0.1))


@pytest.mark.parametrize(("then", "now"), [(Coarse, Fine), (Fine, Coarse), (Noisy, Noisy)])
def test_coarse_arithmetic_and_chance_lock_nobody_out(tmp_path, then, now):
    torch.manual_seed(1)
    assert bg.load_network(stored(tmp_path / "m", then), now).model.module is now


def test_another_instruction_set_and_more_threads_are_allowed(script):
    plainest = {"ATEN_CPU_CAPABILITY": "default", "MKL_CBWR": "COMPATIBLE"}
    plainest["ONEDNN_MAX_CPU_ISA"] = "SSE41"
    code = (
        "import bg, torch; torch.set_num_threads(3);"
        " bg.load_network('m.safetensors', 'mine.py:net')"
    )
    subprocess.run([sys.executable, "-c", code], env=os.environ | plainest, check=True)


@pytest.mark.parametrize(
    "command",
    [
        "match m.safetensors easy --games 2",
        "hint start 31 --network m.safetensors",
        "export m.safetensors m.onnx",
        "train --init m.safetensors --games 1",
    ],
)
def test_a_command_refuses_it_in_one_line(script, gammon, command):
    done = gammon(*command.split(), "--module", "mine.py:other")
    assert (done.status, done.out, len(done.err.splitlines())) == (1, "", 1)
    assert "trained with another module" in done.err


def narrow(inputs):
    return nn.Linear(inputs, 6)


def with_thirds(boards):
    return with_pips(boards, 3)


def test_each_network_takes_its_own_code_in_any_order(tmp_path):
    modules = [deep(nn.ReLU), deep(nn.Tanh), narrow, Fine, Coarse, lambda size: nn.Linear(size, 8)]
    features = [with_pips, with_thirds, lambda boards: boards[:, 0]]
    trained = [(module, None) for module in modules]
    trained += [(None, with_thirds), (modules[1], with_pips), (None, None)]
    for own in trained:
        path = stored(tmp_path / "m", *own)
        for step in (1, -1):
            model = bg.load_network(path, modules[::step], features[::step]).model
            assert (model.module, getattr(model.encoding, "features", None)) == own


@pytest.mark.parametrize("given", [[narrow], [narrow, deep(nn.Tanh), lambda inputs: 1 / 0]])
def test_a_network_that_finds_none_is_refused_by_name(tmp_path, given):
    path = stored(tmp_path / "lost", deep(nn.ReLU))
    with pytest.raises(InputError, match=r"lost was trained with another module.*narrow: your"):
        bg.play_match(stored(tmp_path / "found", narrow), path, 2, module=given)


def test_code_that_the_probes_cannot_tell_apart_is_not_guessed_at(tmp_path):
    def rarely_other(boards):
        return with_pips(boards) + (boards[:, 0, 1] == 9)[:, None]

    path = stored(tmp_path / "m", None, with_pips)
    assert bg.load_network(path, None, [with_pips, lambda boards: with_pips(boards)])
    with pytest.raises(InputError, match="m fits more than one --features"):
        bg.load_network(path, None, [rarely_other, with_pips])


def test_a_model_with_no_probes_takes_the_only_module_that_fits(tmp_path):
    path = tmp_path / "m"
    Model.from_net(new_net(RAW, [8], "relu", False, 1, deep(nn.ReLU))).save(path)
    assert bg.load_network(path, [narrow, deep(nn.ReLU)]).model.module is not narrow
    with pytest.raises(InputError, match="m fits more than one --module"):
        bg.load_network(path, [deep(nn.Tanh), deep(nn.ReLU)])


@pytest.mark.parametrize("command", ["match", "tournament"])
def test_a_command_takes_two_modules_of_one_name(script, gammon, tmp_path, command):
    (tmp_path / "yours.py").write_text(SCRIPT.replace("GELU", "SiLU"), encoding="utf-8")
    stored(tmp_path / "y.safetensors", load_object("yours.py:net"))
    args = command, "m.safetensors", "y.safetensors", "--judge", "y.safetensors", "--json"
    (tmp_path / "short").write_text("hgAAkAAAAAAAAA", encoding="utf-8")
    args += "--games", 1, "--from", "short", "--workers", 1
    report = gammon(*args, "--module", "yours.py:net", "--module", "mine.py:net").json
    assert report["games"] == 1
    refused = gammon(*args, "--module", "mine.py:other", "--module", "mine.py:net")
    assert refused.status == 1 and refused.err.count("\n") == 1
    assert "y.safetensors was trained with another module" in refused.err


def test_two_experiments_keep_their_own_neighbours(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    modules = []
    for activation in ("ReLU", "Tanh"):
        folder = tmp_path / activation
        folder.mkdir()
        (folder / "own_blocks.py").write_text(f"from torch.nn import {activation} as Act", "utf-8")
        script = "from own_blocks import Act" + SCRIPT.replace("nn.GELU", "Act")
        (folder / "mine.py").write_text(script, "utf-8")
        modules.append(f"{folder / 'mine.py'}:net")

    for activation in (nn.ReLU, nn.Tanh):
        scope = {}
        exec(SCRIPT, scope)
        path = stored(tmp_path / "m", functools.partial(scope["net"], activation=activation))
        assert type(bg.load_network(path, modules).model.module(1)[2]) is activation
    del sys.modules["own_blocks"]


def test_a_worker_checks_the_code_that_it_finds(tmp_path):
    model = Model.load(stored(tmp_path / "m", deep(nn.ReLU)), deep(nn.ReLU))
    assert pickle.loads(cloudpickle.dumps(model)).probes
    with pytest.raises(InputError, match="sent to a worker was trained with another module"):
        pickle.loads(cloudpickle.dumps(dataclasses.replace(model, module=deep(nn.Tanh))))


@pytest.mark.parametrize(
    "probes", [3, {"positions": ["junk"]}, {"positions": ["4HPwATDgc/ABMA"], "module": {}}]
)
def test_probes_that_cannot_be_read_are_damage(tmp_path, probes):
    model = Model.from_net(new_net(RAW, [8], "relu", False, 1))
    write_tensors(tmp_path / "m", "model", 2, model.design | {"probes": probes}, model.tensors)
    with pytest.raises(InputError, match="damaged: its probes"):
        Model.load(tmp_path / "m")
