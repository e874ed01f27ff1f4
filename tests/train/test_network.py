import numpy as np
import pytest
import torch

import bg
from bg.engine.moves import expand
from bg.evaluation.outcomes import possible
from bg.evaluation.ranking import Filter
from bg.nn.encodings import EXTENDED, RAW
from bg.nn.model import Model
from bg.nn.pruner import TEMPERATURE, least_kept
from bg.nn.torch_net import _SquaredRelu, new_net
from bg.train.learners.optimisers import orthogonalised
from tests.helpers import (
    DEEP_PRUNER_NET,
    FROZEN_NET,
    SHIPPED_NET,
    frozen_model,
    played_turns,
    position,
)


def torch_outcomes(net, boards):
    counts = torch.from_numpy(net.encoding.counts(boards))
    allowed = torch.from_numpy(possible(boards))
    return net(counts, allowed).softmax(dim=1).detach().numpy()


@pytest.mark.parametrize(
    ("encoding", "hidden", "activation"),
    [
        (RAW, [80], "sigmoid"),
        (EXTENDED, [256, 128, 64], "relu2"),
        (EXTENDED, [1], "relu"),
        (RAW, [209, 7, 600], "relu"),
        (RAW, [48, 96], "relu2"),
        (RAW, [48, 48, 48, 96, 48], "mixed"),
    ],
)
def test_the_engine_gives_torchs_answers(encoding, hidden, activation):
    boards, _ = played_turns()
    net = new_net(encoding, hidden, activation, False, seed=1)
    with torch.no_grad():
        net.layers[-1].weight *= 4  # so that the answers differ much from board to board
    expected = torch_outcomes(net, boards)
    np.testing.assert_allclose(Model.from_net(net).network.estimate(boards), expected, atol=3e-3)
    assert expected.std(axis=0).max() > 0.05


@pytest.mark.parametrize(("path", "tolerance"), [(FROZEN_NET, 1e-3), (SHIPPED_NET, 3e-3)])
def test_the_engine_gives_torchs_answers_for_a_trained_network(path, tolerance):
    boards, _ = played_turns()
    model = Model.load(path)
    expected = torch_outcomes(model.as_net(), boards)
    np.testing.assert_allclose(model.network.estimate(boards), expected, atol=tolerance)


@pytest.mark.parametrize("weight", [0, 1e-20, 1, -1, 50_000])
def test_the_largest_sums_do_not_overflow_and_the_smallest_do_not_divide_by_zero(weight):
    """With all weights and all activations alike, a sum is as large as it can be."""
    stacked = [position({24: 15}, {24: 15}).board, position({25: 15}, {1: 1}).board]
    boards = np.concatenate([played_turns()[0][:50], stacked])
    net = new_net(EXTENDED, [2048, 16], "relu", False, seed=1)
    with torch.no_grad():
        net.layers[0].weight[:] = weight
        net.layers[0].bias[:] = 0
        net.layers[1].weight[:] = 1 / (2048 * 50 * max(weight, 1))
    expected = torch_outcomes(net, boards)
    np.testing.assert_allclose(Model.from_net(net).network.estimate(boards), expected, atol=1e-3)


def test_updating_from_the_board_before_gives_the_same_bits_in_any_order():
    after = expand(*played_turns(), bg.STANDARD).after
    order = np.random.default_rng(1).permutation(len(after))
    network = frozen_model().network
    assert (network.estimate(after)[order] == network.estimate(after[order])).all()


@pytest.mark.parametrize("path", [FROZEN_NET, DEEP_PRUNER_NET], ids=["shallow", "deep"])
def test_the_compiled_pruner_picks_torchs_favourite(path):
    model = Model.load(path)
    boards, rolls = (array[least_kept(played_turns()[0]) == 0] for array in played_turns())
    pruner = model.as_net().pruner

    def scores(after):
        return pruner(torch.from_numpy(RAW.counts(after))).detach().numpy() * TEMPERATURE

    legal = expand(boards, rolls, bg.STANDARD)
    best = np.maximum.reduceat(scores(legal.after), legal.offsets[:-1])
    picked = model.pruner.shortlist(boards, rolls, bg.STANDARD, Filter(1, 0), True).after
    unfinished = picked[:, 1, 0] < 15
    np.testing.assert_allclose(scores(picked)[unfinished], best[unfinished], atol=0.01)

    # A margin is in equity, so the scale of the scores matters too.
    kept = model.pruner.shortlist(boards, rolls, bg.STANDARD, Filter(3000, 0.05), True).after
    close = scores(legal.after) >= best[legal.turns] - 0.05
    assert len(kept) == pytest.approx(close.sum(), rel=0.01)


def test_a_grown_network_starts_with_the_same_answers():
    boards, _ = played_turns()
    small = new_net(RAW, [20, 10], "relu2", True, seed=1)
    large = new_net(EXTENDED, [48, 32], "relu2", True, seed=2)
    large.adopt(small.tensors())
    np.testing.assert_allclose(
        torch_outcomes(large, boards), torch_outcomes(small, boards), atol=1e-5
    )
    assert large.layers[0].weight[20:].abs().min() > 0


def test_the_squared_relu_has_the_right_gradient():
    x = torch.linspace(-2, 2, 12, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(_SquaredRelu.apply, x)


@pytest.mark.parametrize("shape", [(32, 200), (200, 32)])
def test_muon_evens_out_the_singular_values(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(1))
    values = torch.linalg.svdvals(
        orthogonalised(matrix * torch.linspace(0.1, 1, shape[1]), torch.float32)
    )
    assert 0.6 < values.min() < values.max() < 1.4
