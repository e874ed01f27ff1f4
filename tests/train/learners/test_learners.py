"""The compiled learner against autograd."""

import numpy as np
import pytest
import torch

import bg
from bg.nn.encodings import EXTENDED, RAW
from bg.nn.torch_net import new_net
from bg.parallel.workers import Workers
from bg.train.distillation import rankings_from
from bg.train.learners.descent import pruner_descent, value_descent
from bg.train.learners.hardware import Hardware
from bg.train.learners.learner import Shard
from bg.train.loss import distillation_loss
from bg.train.run.config import Stage
from bg.train.selfplay import self_play
from bg.train.targets import examples_from
from tests.helpers import frozen_model

COMPARING = Stage(kind="exact", runners_up=2, lessons=0.5)
EVERY_LOSS = {"equity_loss": 2.0, "huber": 0.3, "comparison_loss": 30.0}


@pytest.fixture(scope="module")
def turns():
    return self_play(frozen_model(), COMPARING, bg.STANDARD, 1, range(4))


@pytest.fixture(scope="module")
def examples(turns):
    return examples_from(turns, frozen_model(), COMPARING, bg.STANDARD, 0)


def descent_of(net, stage, compiled, rules=bg.STANDARD):
    hardware = Hardware(torch.device("cpu"), torch.float32, compiled)
    return value_descent(net, stage, rules, hardware, None)


def assert_close(found, expected):
    expected = np.asarray(expected)
    assert np.abs(expected).max() > 0
    np.testing.assert_allclose(found, expected, atol=2e-4 * np.abs(expected).max())


def assert_learners_agree(net, stage, examples, rules=bg.STANDARD):
    compiled, plain = (descent_of(net, stage, kind, rules)._learner for kind in (True, False))
    # The large shard leaves rows behind in the kernels' buffers, which the others must ignore.
    for rows in (np.arange(len(examples.boards)), np.arange(5, 70), np.arange(3, 4)):
        shard = Shard(examples.take(rows), 1, 0.25)
        assert compiled.find_gradient(shard) == pytest.approx(plain.find_gradient(shard), rel=1e-4)
        for found, expected in zip(compiled.gradients, plain.gradients, strict=True):
            assert_close(found, expected)
    means = (learner.mean_inputs(examples.boards) for learner in (compiled, plain))
    for found, expected in zip(*means, strict=True):
        assert_close(found, expected)


@pytest.mark.parametrize(
    ("encoding", "hidden", "activation"),
    [
        (RAW, [80], "sigmoid"),
        (EXTENDED, [256, 128, 64], "relu2"),
        (EXTENDED, [1], "sigmoid"),
        (RAW, [209, 17, 600], "relu"),
        (EXTENDED, [48, 65, 48, 96, 48], "mixed"),
    ],
)
def test_every_shape_has_autograds_gradient(encoding, hidden, activation, examples):
    net = new_net(encoding, hidden, activation, False, seed=1)
    assert_learners_agree(net, Stage(shards=2, **EVERY_LOSS), examples)


@pytest.mark.parametrize("rules", [bg.STANDARD, bg.CASUAL])
@pytest.mark.parametrize("loss", [{}, *({name: value} for name, value in EVERY_LOSS.items())])
def test_every_loss_has_autograds_gradient(loss, rules, examples):
    assert examples.compared.sum() > 20
    net = new_net(EXTENDED, [32, 16], "relu2", False, seed=2)
    assert_learners_agree(net, Stage(shards=2, **loss), examples, rules)


@pytest.mark.parametrize("width", [32, 75])
def test_the_penalty_on_units_that_fire_has_autograds_gradient(width, examples):
    net = new_net(EXTENDED, [width, 16], "relu2", False, seed=2)
    assert_learners_agree(net, Stage(shards=2, sparsity=1.0), examples)


def test_the_penalty_leaves_fewer_units_firing(examples):
    shares = []
    for sparsity in (0.0, 1.0):
        net = new_net(EXTENDED, [32, 16], "relu2", False, seed=2)
        batches = [np.arange(len(examples.boards))] * 30
        descent_of(net, Stage(sparsity=sparsity), True).learn(examples, batches, 0, Workers(1))
        sums = net.first_sums(torch.from_numpy(EXTENDED.counts(examples.boards)))
        shares.append((sums > 0).float().mean())
    assert shares[1] < 0.6 * shares[0]


@pytest.mark.parametrize("deep", [False, True])
def test_the_pruner_has_autograds_gradient(deep, turns):
    rankings = rankings_from(turns, frozen_model(), COMPARING, bg.STANDARD)
    rankings = rankings.take(np.arange(len(rankings.sizes))[::-2])
    pruner = new_net(RAW, [8], "relu", True, seed=1, deep_pruner=deep).pruner
    scores = pruner(torch.from_numpy(RAW.counts(rankings.boards))).split(rankings.sizes.tolist())
    equities = torch.from_numpy(rankings.equities).split(rankings.sizes.tolist())
    loss = torch.stack(list(map(distillation_loss, scores, equities))).mean()

    learner = pruner_descent(pruner, Stage())._learner
    assert learner.find_gradient(Shard(rankings, 0, 1.0)) == pytest.approx([loss.item()], rel=1e-4)
    expected = torch.autograd.grad(loss, list(pruner.parameters()))
    for found, gradient in zip(learner.gradients, expected, strict=True):
        assert_close(found[0], gradient)


def test_a_selection_of_rankings_keeps_each_turns_plays(turns):
    rankings = rankings_from(turns, frozen_model(), COMPARING, bg.STANDARD)
    by_turn = np.split(rankings.equities, np.cumsum(rankings.sizes))
    taken = rankings.take(np.array([7, 0, 3]))
    assert taken.equities.tolist() == [*by_turn[7], *by_turn[0], *by_turn[3]]


@pytest.mark.parametrize("shards", [1, 3])
def test_both_learners_take_the_same_steps_however_a_batch_is_cut(shards, examples):
    batches = [np.arange(0, 100), np.arange(100, 102), np.arange(50, 200)]
    weights = []
    for compiled, count in ((True, shards), (False, 1)):
        net = new_net(EXTENDED, [40, 24], "relu2", False, seed=3)
        stage = Stage(optimiser="sgd", rate=0.05, shards=count)
        with Workers(2) as workers:
            descent_of(net, stage, compiled).learn(examples, batches, 0, workers)
        weights.append(net.tensors())
    before = new_net(EXTENDED, [40, 24], "relu2", False, seed=3).tensors()
    for name, start in before.items():
        assert_close(weights[0][name] - start, weights[1][name] - start)
