import dataclasses
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import bg
from bg.nn.limits import MAX_MODEL_BYTES
from bg.nn.model import FORMAT_VERSION, Model
from bg.nn.tensor_file import read_tensors, write_tensors
from tests.fixtures import own_parts
from tests.helpers import DEEP_PRUNER_NET, FROZEN_NET, ROOT, SHIPPED_NET, frozen_model

VERSION_1 = ROOT / "tests" / "fixtures" / "run-v1" / "model.safetensors"
VERSION_2 = ROOT / "tests" / "fixtures" / "own-v3" / "model.safetensors"


def contents(path):
    about, tensors = read_tensors(path, "model", FORMAT_VERSION, MAX_MODEL_BYTES)
    return about, {name: tensor.tobytes() for name, tensor in tensors.items()}


def test_a_version_1_model_still_gives_its_answers():
    assert contents(VERSION_1)[0]["version"] == 1
    model = Model.load(VERSION_1)
    outcomes = model.evaluator.evaluate(bg.Position.from_id("27Y5AADg8+ADQA").board[None])
    assert outcomes[0] == pytest.approx(
        [0.13346, 0.16119, 0.18804, 0.2079, 0.19133, 0.11808], abs=1e-4
    )
    assert model.recipe["config"]["network"]["hidden"] == [8]


def test_a_version_2_model_still_gives_the_answers_that_were_stored_with_it():
    assert contents(VERSION_2)[0]["version"] == 2
    model = Model.load(VERSION_2, own_parts.module, own_parts.features)  # which checks them
    assert list(model.probes.answers) == ["features", "module"]


def test_a_version_3_model_still_gives_its_answers():
    assert contents(DEEP_PRUNER_NET)[0]["version"] == 3
    model = Model.load(DEEP_PRUNER_NET)
    outcomes = model.evaluator.evaluate(bg.Position.from_id("27Y5AADg8+ADQA").board[None])
    assert outcomes[0] == pytest.approx(
        [0.20143, 0.12457, 0.07402, 0.32657, 0.19982, 0.07358], abs=1e-4
    )
    assert model.has_deep_pruner


def test_saving_writes_the_present_version_and_changes_nothing_else(tmp_path):
    frozen_model().save(tmp_path / "copy")
    about, tensors = contents(FROZEN_NET)
    assert contents(tmp_path / "copy") == (about | {"version": FORMAT_VERSION}, tensors)

    Model.load(tmp_path / "copy").save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == (tmp_path / "copy").read_bytes()


def test_the_shipped_file_is_under_5_mb():
    assert SHIPPED_NET.stat().st_size < 5_000_000


def test_playing_needs_no_torch():
    code = "import bg, sys; bg.play_match('net', 'easy', 2); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def changed(**tensors):
    model = Model.load(VERSION_1)
    return dataclasses.replace(model, tensors=model.tensors | tensors).save


def huge(path):
    path.touch()
    os.truncate(path, 10**9)


GOOD = VERSION_1.read_bytes()
BAD_FILES = {
    "not a Gammon model": lambda path: path.write_bytes(pickle.dumps({"weights": 1})),
    "is not a Gammon": lambda path: safetensors.numpy.save_file({"w": np.zeros(3)}, path),
    "or is cut short": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(GOOD[:-100]),
    "checksum": lambda path: path.write_bytes(GOOD[:-4] + b"\0\0\0\1"),
    "newer Gammon": lambda path: write_tensors(path, "model", 99, {}, {}),
    "not a model": lambda path: write_tensors(path, "checkpoint", 1, {}, {}),
    "uses the inputs": lambda path: write_tensors(path, "model", 1, {"inputs": ["other"]}, {}),
    "do not fit": changed(**{"layers.0.weight": np.zeros((8, 3), np.float32)}),
    "not fit together": changed(**{"pruner.middle.weight": np.zeros((16, 64), np.float32)}),
    "not all float32 numbers": changed(**{"layers.0.bias": np.full(8, np.nan, np.float32)}),
    "larger than the limit": huge,
    "cannot read": lambda path: None,
    "not a run folder": Path.mkdir,
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_refused_in_one_line(tmp_path, cause):
    BAD_FILES[cause](tmp_path / "bad")
    with pytest.raises(ValueError, match=cause) as refusal:
        Model.load(tmp_path / "bad")
    assert "\n" not in str(refusal.value)
