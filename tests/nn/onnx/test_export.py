import runpy

import numpy as np
import onnx
import onnxruntime
import pytest

import bg
from bg.engine.board import in_contact, turned
from bg.nn.encodings import EXTENDED, RAW
from bg.nn.model import Model
from bg.nn.onnx.export import to_onnx
from bg.nn.own_inputs import OwnEncoding
from bg.nn.torch_net import new_net
from bg.players.loading import load_object
from tests.helpers import ROOT, frozen_model, played_turns, position

pytestmark = pytest.mark.usefixtures("one_torch_thread")


def scattered(count, seed=0):
    """Positions that play seldom reaches: stacks, crowded bars, stragglers and late bear-offs."""
    random = np.random.default_rng(seed)
    boards = []
    while len(boards) < count:
        sides = []
        for _ in range(2):
            points = random.integers(1, random.choice([7, 7, 13, 26, 26]), random.integers(1, 12))
            checkers = random.choice(points, random.choice([15, 15, random.integers(1, 16)]))
            if random.random() < 0.3:
                checkers[:2] = random.integers(19, 26)
            sides.append(dict(zip(*np.unique(checkers, return_counts=True), strict=True)))
        if not any(25 - point in sides[1] for point in sides[0]):
            boards.append(position(*sides).board)
    return np.array(boards)


@pytest.fixture(scope="module")
def boards():
    finished = [position({point: 15}, {}).board for point in (3, 18, 19, 25)]
    finished.append(position({20: 14}, {}).board)
    made_up = scattered(1500)
    return np.concatenate([played_turns()[0], made_up, turned(made_up), finished])


def session_of(exported):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(exported, options)


def run(exported, encoding, boards):
    session = session_of(exported)
    return session.run(["outcomes"], {"inputs": encoding.counts(boards) * encoding.scales})[0]


def test_the_file_gives_our_answers_in_every_phase(gammon, tmp_path, boards):
    assert gammon("export", "net", tmp_path / "net.onnx").status == 0
    onnx.checker.check_model(tmp_path / "net.onnx", full_check=True)
    theirs = run(tmp_path / "net.onnx", EXTENDED, boards)
    ours = frozen_model().evaluator.evaluate(boards)
    assert np.abs(theirs - ours).max() < 0.002
    assert run(tmp_path / "net.onnx", EXTENDED, boards[:0]).shape == (0, 6)


def test_without_the_table_only_races_change(gammon, tmp_path, boards):
    assert gammon("export", "net", tmp_path / "net.onnx", "--no-bearoff").status == 0
    assert (tmp_path / "net.onnx").stat().st_size < 5e6
    theirs = run(tmp_path / "net.onnx", EXTENDED, boards)
    off = np.abs(theirs - frozen_model().evaluator.evaluate(boards)).max(axis=1) > 0.002
    assert off.any() and not in_contact(boards[off]).any()


@pytest.mark.parametrize("activation", ["relu", "sigmoid"])
def test_other_networks(activation, boards):
    random = np.random.default_rng(1)
    shapes = {"0.weight": (20, 198), "0.bias": (20,), "1.weight": (6, 20), "1.bias": (6,)}
    tensors = {
        f"layers.{k}": random.normal(0, 0.3, v).astype(np.float32) for k, v in shapes.items()
    }
    model = Model(RAW, activation, tensors)
    theirs = run(to_onnx(model).SerializeToString(), RAW, boards)
    assert np.abs(theirs - model.evaluator.evaluate(boards)).max() < 0.002


MINE = """
import torch

class Net(torch.nn.Sequential):
    def __init__(self, size):
        super().__init__(torch.nn.Linear(size, 8), torch.nn.Dropout(), torch.nn.Linear(8, 9))

    def forward(self, x):
        return super().forward(x.view(len(x), -1))  # a trace could take the batch's size as fixed
"""


def test_a_users_module_without_its_auxiliary_outputs(gammon, tmp_path, boards):
    (tmp_path / "mine.py").write_text(MINE, encoding="utf-8")
    module = f"{tmp_path / 'mine.py'}:Net"
    path = tmp_path / "a.safetensors"
    Model.from_net(new_net(RAW, [], "relu", False, 1, load_object(module))).save(path)
    assert "--module" in gammon("export", path, tmp_path / "a.onnx").err

    ended = gammon("export", path, tmp_path / "a.onnx", "--module", module)
    assert (ended.status, ended.err) == (0, "")
    ours = bg.load_network(path, module=module).evaluate(boards[..., :26])
    assert np.abs(run(tmp_path / "a.onnx", RAW, boards) - ours).max() < 0.002


def test_a_users_features_and_a_network_trained_without_the_table(boards):
    def features(boards):
        return boards[:, :, 1:9].reshape(-1, 16) / 4

    model = Model.from_net(
        new_net(OwnEncoding.of(features), [8] * 5, "mixed", False, 1, bearoff=False)
    )
    given = {"inputs": features(boards).astype(np.float32), "boards": boards[..., :26].copy()}
    [theirs] = session_of(to_onnx(model).SerializeToString()).run(None, given)
    assert np.abs(theirs - model.evaluator.evaluate(boards)).max() < 0.002


def test_the_documented_inputs_are_the_networks(boards):
    inputs = runpy.run_path(ROOT / "examples" / "export_onnx.py")["inputs"]
    some = np.concatenate([boards[::20], boards[-5:]])
    plain = [inputs(*board[:, :26].tolist()) for board in some]
    np.testing.assert_allclose(plain, EXTENDED.counts(some) * EXTENDED.scales, atol=1e-5)


@pytest.mark.parametrize(
    ("network", "file", "cause"),
    [
        ("net", "model.safetensors", "must end in .onnx"),
        ("net@1", "a.onnx", "no look-ahead"),
        ("easy", "a.onnx", "not a network"),
        ("net", "missing/a.onnx", "a.onnx"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(gammon, tmp_path, network, file, cause):
    ended = gammon("export", network, tmp_path / file, "--no-bearoff")
    assert ended.status == 1 and cause in ended.err and ended.err.count("\n") == 1
    assert not list(tmp_path.iterdir())
