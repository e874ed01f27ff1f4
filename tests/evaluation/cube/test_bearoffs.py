import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bg
from bg.engine.stake import Stake, stack_stakes
from bg.evaluation.cube import bearoffs
from bg.evaluation.cube.model import CubeModel, shipped_cube
from bg.evaluation.search import Search
from tests.evaluation.endgame.reference import counts, normalised, on_roll, rolling, side
from tests.helpers import frozen_model, position

STAKES = [
    Stake(),
    Stake(2, 0),
    Stake(4, 1),
    Stake(jacoby=True, beavers=True),
    Stake(limit=2),
    Stake(2, 0, limit=8),
    Stake(limit=1),
    Stake.at(1, (2, 2)),
    Stake.at(1, (2, 4)),
    Stake.at(1, (5, 3)),
    Stake.at(2, (7, 5)),
    Stake.at(1, (25, 19)),
    Stake.at(1, (2, 1), crawford=True),
    Stake.at(1, (2, 1)),
    Stake.at(1, (1, 3)),
]
SMALL = [((2, 3, 6), (1, 4, 5)), ((1, 1, 2, 2, 2), (3, 3, 4)), ((1,) * 9, (1,) * 8)]


def search(plies=0, cube=None):
    model = frozen_model()
    return Search(model.evaluator, bg.STANDARD, plies, model.pruner, cube=cube)


def place(mine, theirs):
    return position(counts(mine), counts(theirs))


def decision(start, stake, plies=0):
    return search(plies).cube_decisions(start.board[None], stake.repeated(1)).row(0)


@pytest.mark.parametrize("stake", STAKES)
@pytest.mark.parametrize(("mine", "theirs"), SMALL)
def test_a_small_bearoff_is_solved_at_any_stake(mine, theirs, stake):
    found = decision(place(mine, theirs), stake)
    held = normalised(rolling(mine, theirs, stake), stake)
    assert found.no_double == pytest.approx(held, abs=1e-4)
    if stake.may_double:
        taken = normalised(rolling(mine, theirs, stake.taken()), stake)
        assert found.double_take == pytest.approx(taken, abs=2e-4)
    assert decision(place(mine, theirs), stake, plies=2) == found


@pytest.mark.parametrize("plies", [0, 2])
@pytest.mark.parametrize("stake", STAKES)
def test_so_is_each_play(stake, plies):
    mine, theirs = SMALL[0]
    ranked = bg.load_network("net").at_depth(plies).rank(place(mine, theirs), (2, 1), stake=stake)
    for each in ranked:
        after = side(dict(enumerate(each.play.after.waiting[1:], 1)))
        worth = -on_roll(theirs, after, stake.turned())
        assert each.equity == pytest.approx(normalised(worth, stake), abs=1e-4)
    assert ranked[0].equity == pytest.approx(max(each.equity for each in ranked), abs=1e-4)


def test_jacobys_paradox():
    """A redouble against the better position, and none against the worse."""
    assert decision(place((2, 5), (4,)), Stake(2, 0)).doubles
    assert not decision(place((2, 5), (6,)), Stake(2, 0)).doubles
    assert decision(place((2, 5), (6,)), Stake()).doubles


def test_ten_on_the_ace_point_is_no_redouble():
    found = decision(position({1: 10}, {1: 10}), Stake(2, 0))
    assert (found.no_double, found.double_take) == pytest.approx((0.753, 0.727), abs=5e-4)


@pytest.mark.parametrize(("plies", "error"), [(0, 0.03), (2, 0.003)])
@pytest.mark.parametrize("stake", [Stake(), Stake.at(2, (5, 4))])
def test_a_large_bearoff_is_close(stake, plies, error):
    mine, theirs = (1, 1, 2, 2, 3, 3, 3), (1, 2, 2, 2, 2, 3, 3)
    found = decision(place(mine, theirs), stake, plies)
    held = normalised(rolling(mine, theirs, stake), stake)
    assert found.no_double == pytest.approx(held, abs=error)


def test_a_gammon_still_counts():
    found = decision(position({1: 3}, {6: 15}), Stake(2, 0))
    assert found.no_double == pytest.approx(1 + 1 / 6 + 5 / 6 * 19 / 36)
    assert not found.doubles


def test_no_answer_depends_on_the_batch_on_earlier_questions_or_on_threads(monkeypatch):
    random = np.random.default_rng(0)
    sides = [tuple(random.integers(1, 5, random.integers(3, 9)).tolist()) for _ in range(41)]
    boards = np.array([place(*pair).board for pair in itertools.pairwise(sides)])
    stakes = stack_stakes(STAKES[each] for each in random.choice([0, 4, 8, 9, 10], len(boards)))

    def fresh():
        return search(cube=CubeModel(shipped_cube().match_table, shipped_cube().weights))

    def answers(by, rows):
        return np.array(by.cube_decisions(boards[rows], stakes[rows])[:2]).T

    together = answers(fresh(), slice(None))
    for kept in (bearoffs._BYTES_KEPT, 0):
        monkeypatch.setattr(bearoffs, "_BYTES_KEPT", kept)
        shared = fresh()
        with ThreadPoolExecutor(3) as threads:
            alone = threads.map(answers, [shared] * len(boards), np.arange(len(boards))[:, None])
        assert (np.concatenate(list(alone)) == together).all()
