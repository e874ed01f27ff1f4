import numpy as np
import pytest

import bg
from bg.evaluation.endgame import saving
from bg.evaluation.outcomes import LOSE_BACKGAMMON, LOSE_GAMMON, WIN_BACKGAMMON, WIN_GAMMON
from tests.evaluation.endgame.reference import extra_points, side
from tests.helpers import frozen_model, position


def outcomes(on_roll, waiting):
    return frozen_model().evaluator.evaluate(position(on_roll, waiting).board[None])[0]


def runner(random, outsiders):
    """With the rest of its checkers on a few points at home."""
    home = random.choice(random.choice(range(1, 7), random.integers(2, 6)), 15 - len(outsiders))
    points = [*home.tolist(), *outsiders]
    return {point: points.count(point) for point in points}


@pytest.mark.parametrize("seed", range(40))
def test_the_last_roll_is_counted_for_any_home(seed):
    random = np.random.default_rng(seed)
    checkers = runner(random, random.integers(7, 13, random.integers(0, 3)).tolist())
    found = bg.STANDARD.equity(outcomes({1: 3}, checkers)) - 1
    assert found == pytest.approx(extra_points((1, 1, 1), side(checkers)), abs=1e-6)


@pytest.mark.parametrize(
    ("winner", "checkers"),
    [
        ({1: 5}, {1: 5, 2: 5, 3: 4, 14: 1}),
        ({1: 6}, {1: 7, 6: 6, 8: 1, 10: 1}),
        ({1: 3, 2: 2}, {1: 13, 4: 1, 17: 1}),
        ({1: 5}, {1: 14, 23: 1}),
    ],
)
def test_two_rolls_are_counted(winner, checkers):
    found = bg.STANDARD.equity(outcomes(winner, checkers)) - 1
    assert found == pytest.approx(extra_points(side(winner), side(checkers)), abs=1e-5)


def test_a_tall_stack_is_not_taken_for_one_that_clears():
    found = outcomes({1: 5}, {6: 15})[WIN_GAMMON]
    assert found == pytest.approx(extra_points((1,) * 5, (6,) * 15), abs=0.003)


@pytest.mark.parametrize("stragglers", [{23: 1, 20: 1, 19: 1}, {22: 2, 21: 1}, {19: 5}])
def test_running_from_a_backgammon_is_counted(stragglers):
    checkers = stragglers | {18: 15 - sum(stragglers.values())}
    found = bg.STANDARD.equity(outcomes({1: 3}, checkers)) - 1
    assert found == pytest.approx(extra_points((1, 1, 1), side(checkers)), abs=1e-6)


def test_a_gammon_needs_the_last_checker_off_before_their_first():
    assert outcomes({1: 3}, {1: 15}) == pytest.approx([5 / 6, 1 / 6, 0, 0, 0, 0])
    assert outcomes({6: 15}, {1: 1})[LOSE_GAMMON] == pytest.approx(19 / 36)


def test_a_backgammon_needs_the_last_checker_off_before_the_stragglers_are_out():
    assert outcomes({23: 1, 8: 14}, {1: 2})[LOSE_BACKGAMMON] == pytest.approx(5 / 36)
    assert outcomes({1: 3}, {19: 1, 8: 14})[WIN_BACKGAMMON] == pytest.approx(1 / 6)
    assert outcomes({1: 3}, {19: 1, 8: 13})[WIN_BACKGAMMON] == 0


def test_a_gammon_that_cannot_be_saved_is_certain():
    assert outcomes({3: 4}, {17: 5, 13: 10})[WIN_GAMMON] == 1


def test_a_far_race_is_counted():
    checkers = {1: 11, 10: 3, 11: 1}
    assert saving.BUDGETS[0] < sum(saving.COSTS[point - 6] for point in side(checkers)[11:])
    found = outcomes({1: 5}, checkers)[WIN_GAMMON]
    assert found == pytest.approx(extra_points((1,) * 5, side(checkers)), abs=0.01)


@pytest.mark.parametrize("name", ["net", "net@1", "net@2"])
def test_the_play_that_saves_most_gammons_at_every_depth(name):
    start = position({1: 2, 2: 1, 3: 1, 4: 1, 5: 4, 6: 4, 9: 1, 11: 1}, {1: 3})
    for each in bg.load_network(name).rank(start, (5, 2)):
        after = side(dict(enumerate(each.play.after.waiting[1:], 1)))
        assert each.equity == pytest.approx(-1 - extra_points((1, 1, 1), after), abs=1e-6)
        assert (each.loss == 0) == (str(each.play) == "11/6 9/7")
