"""The textbook's backward view and the trainer's forward view are the same update."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import bg.rl
from bg.evaluation.outcomes import LOSE, OUTCOMES, WIN
from bg.train.targets import lambda_returns

td = SimpleNamespace(**runpy.run_path(Path(__file__).parents[2] / "examples" / "td_gammon.py"))
WHITE_ON_ROLL = 194  # the input that says so


@pytest.mark.parametrize(("lambda_", "seed"), [(0, 1), (0.7, 2), (0.7, 3), (1, 4)])
def test_with_the_weights_held_still_the_traces_add_up_to_our_lambda_return(lambda_, seed):
    net = td.TDGammon(seed)
    moves = list(td.self_play(net, bg.rl.BatchEnv(1, seed=seed)))
    backward = sum(td.td_updates(net, moves, lambda_))

    # Ours takes each play's six chances for the side that made it, not one chance for White.
    states = np.array([state for state, _, _ in moves])
    white_moved = states[:, WHITE_ON_ROLL] == 1
    white_wins = np.array([r if after is None else net.value(after) for _, r, after in moves])
    estimates = np.zeros((len(moves), OUTCOMES), np.float32)
    estimates[:, WIN] = np.where(white_moved, white_wins, 1 - white_wins)
    estimates[:, LOSE] = 1 - estimates[:, WIN]
    lambdas = np.array([lambda_] * (len(moves) - 1) + [0], np.float32)
    returns = lambda_returns(estimates, lambdas)
    errors = np.where(white_moved, returns[:, WIN], returns[:, LOSE]) - net.value(states)
    forward = td.ALPHA * errors @ np.array([net.gradient(state) for state in states])

    assert np.abs(forward).max() > 1e-3
    np.testing.assert_allclose(backward, forward, atol=1e-6)


def test_its_gradient_is_the_slope_of_its_value():
    net = td.TDGammon()
    state = bg.encode(bg.to_boards([bg.Position.start()]), "raw")[0]
    nudge = np.random.default_rng(1).normal(0, 1e-7, net.w.shape)
    before = net.value(state)
    expected = net.gradient(state) @ nudge
    net.w += nudge
    assert net.value(state) - before == pytest.approx(expected, rel=1e-3)
