"""A run records what trained it, and keeps to that."""

import json
from importlib.metadata import version

import pytest
import torch

from bg.train import resume
from bg.train.learners import hardware
from bg.train.learners.hardware import choose_hardware
from bg.train.run.config import Config
from bg.train.run.plugins import Plugins
from bg.train.run.provenance import Provenance, RunSetup
from tests.train.run.tiny import QUIET, assert_same, contents

MODULE = Plugins(module=torch.nn.Linear)
FEATURES = Plugins(features=len)
VERSION_1 = """{"version": 1, "plugins": {"module": "MyNet"}, "config": {}, "setups": [{"games": 0,
"gammon": "0.1.0", "torch": "2.9.0", "cpu": "arm64", "device": "cpu", "precision": "float32"}]}"""


def setups(run):
    return json.loads(run.provenance_path.read_text("utf-8"))["setups"]


def test_a_run_records_its_version_its_cpu_and_what_auto_became(unbroken):
    [setup] = setups(unbroken)
    chosen = choose_hardware("auto", Config(), Plugins())
    assert (setup["gammon"], bool(setup["cpu"])) == (version("gammon-selfplay"), True)
    assert (setup["device"], setup["precision"]) == (chosen.device.type, chosen.precision)


def test_a_run_keeps_its_precision_on_another_cpu(half_done, unbroken, monkeypatch, caplog):
    other = not hardware.cpu_has_bfloat16()
    monkeypatch.setattr(hardware, "cpu_has_bfloat16", lambda: other)
    monkeypatch.setattr("bg.train.run.provenance.cpu_name", lambda: "Z80")
    assert_same(resume(half_done, **QUIET), unbroken)
    first, second = setups(half_done)
    assert second == first | {"games": 96, "cpu": "Z80"}
    assert "is now Z80" in caplog.text


@pytest.mark.parametrize(
    ("device", "settings", "plugins", "before", "chosen"),
    [
        ("auto", {}, Plugins(), None, "compiled, cpu in float32"),
        ("auto", {}, Plugins(targets=len, optimiser=len), None, "compiled, cpu in float32"),
        ("auto", {}, Plugins(), ("cpu", "bfloat16"), "compiled, cpu in float32"),
        ("auto", {}, Plugins(), ("cuda", "float32"), "autograd, cuda in float32"),
        ("auto", {"precision": "bfloat16"}, Plugins(), None, "autograd, cpu in bfloat16"),
        ("auto", {"autograd": True}, Plugins(), None, "autograd, cpu in bfloat16"),
        ("cuda", {}, Plugins(), None, "autograd, cuda in float32"),
        ("auto", {}, FEATURES, None, "autograd, cpu in bfloat16"),
        ("auto", {}, MODULE, None, "autograd, cuda in float32"),
        ("auto", {}, MODULE, ("cpu", "float32"), "autograd, cpu in float32"),
    ],
)
def test_what_auto_takes_where_there_is_a_gpu_and_bfloat16(
    monkeypatch, device, settings, plugins, before, chosen
):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(hardware, "_gpu_fault", lambda: None)
    monkeypatch.setattr(hardware, "cpu_has_bfloat16", lambda: True)
    setup = before and RunSetup.here(0, *before, {})
    assert str(choose_hardware(device, Config(**settings), plugins, setup)) == chosen


def test_a_cpu_held_to_avx2_learns_in_float32(monkeypatch):
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    assert choose_hardware("cpu", Config(), FEATURES).dtype == torch.float32


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a GPU that does not work")
def test_auto_passes_over_a_gpu_that_torch_sees_but_cannot_use(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert choose_hardware("auto", Config(), MODULE).device.type == "cpu"
    assert "cannot use the GPU" in caplog.text
    with pytest.raises(ValueError, match="cannot use the GPU"):
        choose_hardware("cuda", Config(), MODULE)


def test_a_run_needs_its_own_parts_again(half_done):
    half_done.provenance_path.write_text(VERSION_1, encoding="utf-8")
    assert Provenance.read(half_done).setups[0].cpu == "arm64"
    with pytest.raises(ValueError, match="your module, MyNet: give --module"):
        resume(half_done)


def test_a_newer_record_is_refused_and_a_damaged_one_is_not(half_done, caplog):
    half_done.provenance_path.write_text('{"version": 2}', encoding="utf-8")
    before = contents(half_done.folder)
    with pytest.raises(ValueError, match="newer Gammon"):
        resume(half_done)
    assert contents(half_done.folder) == before
    half_done.provenance_path.write_text(VERSION_1[:50], encoding="utf-8")
    assert setups(resume(half_done, **QUIET))[0]["games"] == 96
    assert "is damaged" in caplog.text
