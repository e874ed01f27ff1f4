import numpy as np
import pytest
import torch
from torch import nn

import bg
from bg.errors import InputError
from bg.nn.model import Model
from bg.train import resume, train
from bg.train.run.provenance import Provenance
from tests.helpers import played_turns
from tests.train.run.tiny import QUIET, SHARDED, assert_same, in_round, needs_cuda, press_ctrl_c


class Awkward(nn.Module):
    """Has all that could make a run depend on its workers: dropout and running statistics."""

    def __init__(self, inputs):
        super().__init__()
        self.unused = nn.Parameter(torch.zeros(()))
        self.body = nn.Sequential(
            nn.Linear(inputs, 16), nn.BatchNorm1d(16), nn.ReLU(), nn.Dropout(0.1), nn.Linear(16, 6)
        )

    def forward(self, inputs):
        return self.body(inputs)


def checkers(boards):
    return boards.reshape(len(boards), 52) / 4


def test_a_module_and_features_train_resume_on_workers_and_play(tmp_path):
    own = {"module": Awkward, "features": checkers}
    alone = train(SHARDED, tmp_path / "alone", **own, **QUIET)
    with in_round(3, press_ctrl_c), pytest.raises(KeyboardInterrupt):
        train(SHARDED, tmp_path / "shared", **own, **QUIET)
    assert_same(resume(tmp_path / "shared", **own, workers=2, progress=False), alone)
    assert b"test_plugins" not in alone.model_path.read_bytes()

    net = bg.load_network(alone, **own)
    boards = played_turns()[0][:300, :, :26]
    assert np.array_equal(net.evaluate(boards)[290:], net.evaluate(boards[290:]))
    assert len(net.at_depth(1).rank(bg.Position.start(), (3, 1))) == 16
    for wrong, message in (
        ({"features": checkers}, "give --module"),
        ({"module": Awkward}, "give --features"),
        (own | {"module": lambda size: nn.Linear(size, 6)}, "does not fit the stored weights"),
        (own | {"features": lambda boards: boards[:, 0]}, "takes 52 features, and these are 26"),
    ):
        with pytest.raises(InputError, match=message):
            bg.load_network(alone, **wrong)


def test_an_optimiser_and_targets_take_the_place_of_ours_and_resume(tmp_path):
    def always_a_win(games):
        assert games.backups(games.boards[:2]).shape == games.evaluate(games.boards[:2]).shape
        return np.tile([1, 0, 0, 0, 0, 0], (len(games.boards), 1))

    own = {"optimiser": torch.optim.RMSprop, "targets": always_a_win, **QUIET}
    whole = train(SHARDED, tmp_path / "whole", **own)
    with in_round(4, press_ctrl_c), pytest.raises(KeyboardInterrupt):
        train(SHARDED, tmp_path / "broken", **own)
    assert_same(resume(tmp_path / "broken", **own), whole)
    assert bg.load_network(whole).evaluate([bg.Position.start()])[0, 0] > 0.9


@pytest.mark.parametrize(
    ("part", "code", "message"),
    [
        ("module", lambda size: nn.Linear(size, 5), r"logits of shape \(\d+, 6\), not"),
        ("module", lambda size: "a net", "must be a torch.nn.Module"),
        ("module", lambda: None, "your module failed with TypeError"),
        ("module", lambda size: nn.Linear(size, 6).bfloat16(), "as plain arrays"),
        ("module", lambda size: nn.LazyLinear(6), "as plain arrays"),
        ("features", lambda boards: boards, "a row for each of 2 boards"),
        ("features", lambda boards: np.full((len(boards), 3), np.nan), "NaN"),
        ("optimiser", lambda parameters, rate: None, "must be a torch.optim.Optimizer"),
        ("optimiser", "soap", "built in: choose it with --set optimiser=soap"),
        ("targets", lambda games: games.estimates[:, :5], "must have the shape"),
        ("targets", lambda games: games.estimates * 2, "add up to one"),
        ("targets", lambda games: games.nothing, r"failed at test_plugins.py:\d+ with Attribute"),
    ],
)
def test_a_faulty_part_is_one_clear_error(tmp_path, part, code, message):
    with pytest.raises(InputError, match=message):
        train(SHARDED, tmp_path / "run", **{part: code}, **QUIET)


def test_the_bear_off_table_and_centring_can_be_switched_off(tmp_path):
    def trained(name, **settings):
        return Model.load(
            train(SHARDED, tmp_path / name, games=3, settings=settings, **QUIET).folder
        )

    usual = trained("a")
    bare = trained("b", bearoff=False)
    uncentred = trained("c", centring=False)
    assert bare.evaluator is bare.network and usual.evaluator is not usual.network
    assert not np.allclose(usual.tensors["layers.1.weight"], uncentred.tensors["layers.1.weight"])


@pytest.fixture(scope="module")
def with_a_module(tmp_path_factory):
    folder = tmp_path_factory.mktemp("module")
    return train(SHARDED, folder, games=1, module=Awkward, device="cpu", **QUIET)


def test_a_gpu_is_refused_where_it_cannot_serve(with_a_module, monkeypatch):
    with pytest.raises(InputError, match="only a network with its own module"):
        bg.load_network("net", device="cuda")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match="no CUDA GPU"):
        bg.load_network(with_a_module, Awkward, device="cuda")


@needs_cuda
def test_a_module_plays_on_a_gpu(with_a_module):
    on_cpu = bg.load_network(with_a_module, Awkward, device="cpu")
    on_gpu = bg.load_network(with_a_module, Awkward, device="cuda")
    start = [bg.Position.start()]
    np.testing.assert_allclose(on_gpu.evaluate(start), on_cpu.evaluate(start), atol=1e-3)


@needs_cuda
def test_a_module_learns_on_a_gpu(tmp_path):
    run = train(SHARDED, tmp_path, module=Awkward, device="cuda", workers=2, progress=False)
    assert Provenance.read(run).setups[0].device == "cuda"
    assert run.metrics()[-1]["loss"] < run.metrics()[0]["loss"]
