"""The race to save a gammon, for the side that runs: its best chance of a checker off in n rolls.

A position is its checkers outside the home board, and its home. The way that the outsiders have to
go is their cost. A home matters only by where it lets a die miss, so many homes are of one kind.
The table has two tiers: a near one that tells 1,109 kinds apart, and a far one that tells 32.

Running from a backgammon is the same race, to the 18-point, with nothing to bear off at its end.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bg.compiled.jit import inline, kernel
from bg.engine.board import BAR, HOME, ON_ROLL, Boards, Indices
from bg.evaluation.endgame.one_sided import Homes, all_homes, boards_with, home_indices
from bg.evaluation.endgame.storage import CERTAIN, Arrays, Counts, stored

ROLLS = 8  # a race in the table is over by then, but for a chance of about 0.001
FARTHEST = BAR - 1 - HOME
# What a checker costs, by its pips from the 6-point. Each wastes a part of its last die.
COSTS = np.array([0, *range(4, FARTHEST + 4)])
BUDGETS = (24, 48)  # the highest cost in each tier
NOT_COUNTED = -1
# The first two kinds of home are none at all.
_NO_MOVE = 0  # where an illegal move leads
SAVED = 1  # there is nothing to bear off
_DICE = range(1, 7)
_ONE_CHECKER = np.eye(HOME + 1, dtype=np.int8)[:, 1:]  # on each point. Row 0 has none


class SavingTable(NamedTuple):
    chances: Counts  # (n, ROLLS): of being done within 1 to ROLLS rolls
    kinds: Counts  # (tiers, HOMES): each home's kind
    tiers: Indices  # each one's first row, and its kinds, which are the rows for a set of outsiders


class _Steps(NamedTuple):
    """Every way to play one die."""

    # (n, 3): the outsiders before it, those after it, and its row in `changes`.
    moves: Indices
    changes: Counts  # what each kind of home becomes. Row 0 leaves it as it is


def _count_sets(budget: int) -> Indices:
    """[distance, cost]: the sets of outsiders that are no farther, and cost no more."""
    sets = np.ones((FARTHEST + 1, budget + 1), np.int64)
    for distance in range(1, FARTHEST + 1):
        sets[distance] = sets[distance - 1]
        for cost in range(COSTS[distance], budget + 1):
            sets[distance, cost] += sets[distance, cost - COSTS[distance]]
    return sets


SETS = _count_sets(max(BUDGETS))


@functools.cache
def table() -> SavingTable:
    return SavingTable(**stored(_compute))


@inline
def saving_row(
    kinds: Counts, tiers: Indices, boards: Boards, row: int, side: int, goal: int, home: int
) -> int:
    """For a side to bring everyone to the point `goal`, or NOT_COUNTED if that is too far.

    If the goal is its own home board, it must then bear a checker off, from `home`.
    """
    for tier in range(len(BUDGETS)):
        left = BUDGETS[tier]
        rank = 0
        for distance in range(BAR - 1 - goal, 0, -1):
            rank += SETS[distance, left]
            left -= boards[row, side, goal + distance] * COSTS[distance]
            if left < 0:
                break
            rank -= SETS[distance, left]
        if left >= 0:
            kind = kinds[tier, home] if goal == HOME else SAVED
            return int(tiers[tier, 0] + rank * tiers[tier, 1] + kind)
    return NOT_COUNTED


def near_kind(homes: Homes) -> Homes:
    """Each home without the checkers that make no difference.

    A second checker on a point can fill a gap below it, and leave none. Just above a gap, the
    highest few count as well: once they are out of the way, its die bears off from a lower point.
    """
    counted = np.zeros_like(homes)
    counted[:, 2:][homes[:, :-2] == 0] = 5  # two points above a gap
    counted[:, 1:][homes[:, :-1] == 0] = 6  # one above
    higher = homes[:, ::-1].cumsum(axis=1)[:, ::-1] - homes
    no_gap_yet = np.minimum.accumulate(homes, axis=1) > 0
    most = np.where(no_gap_yet, 1, np.maximum(counted - higher, 2))
    return np.minimum(homes, most).astype(np.int8)


def far_kind(homes: Homes) -> Homes:
    """Only the gaps. The 6-point is taken to be stacked, as several checkers are still to come."""
    kinds = np.minimum(homes, 1)
    kinds[:, -1] = 4
    return kinds


def _compute() -> Arrays:
    near, near_kinds = count_tier(BUDGETS[0], near_kind)
    far, far_kinds = count_tier(BUDGETS[1], far_kind)
    return SavingTable(
        chances=np.concatenate([near.reshape(-1, ROLLS), far.reshape(-1, ROLLS)]),
        kinds=np.stack([near_kinds, far_kinds]),
        tiers=np.array([[0, near.shape[1]], [near.size // ROLLS, far.shape[1]]]),
    )._asdict()


def count_tier(budget: int, kind_of: Callable[[Homes], Homes]) -> tuple[Counts, Counts]:
    """The chances, of shape (sets of outsiders, kinds, ROLLS), and each home's kind.

    It goes a die at a time, for all positions at once: the move generator would take minutes.
    """
    typical, numbers = np.unique(_indices(kind_of(all_homes())), return_inverse=True)
    kinds = (numbers + SAVED + 1).astype(np.uint16)
    outsiders = outsider_sets(budget)
    steps = [_steps(outsiders, all_homes()[typical], kinds, die) for die in _DICE]

    done = np.zeros((len(outsiders), SAVED + 1 + len(typical)), np.uint16)
    done[0, SAVED] = CERTAIN
    chances = np.empty((*done.shape, ROLLS), np.uint16)
    for rolls in range(ROLLS):
        chances[..., rolls] = done = _before_roll(done, steps)
    return chances, kinds


def _indices(homes: Homes) -> Indices:
    return home_indices(boards_with(homes), ON_ROLL)


def outsider_sets(budget: int) -> Indices:
    """Each set within the budget, as its checkers by distance, in the order of `saving_row`."""
    sets = np.zeros((1, FARTHEST + 1), np.int64)
    for distance in range(FARTHEST, 0, -1):
        room = (budget - sets @ COSTS) // COSTS[distance]
        rows, checkers = np.nonzero(np.arange(room.max() + 1) <= room[:, None])
        sets = sets[rows]
        sets[:, distance] = checkers
    return sets


def _steps(outsiders: Indices, homes: Homes, kinds: Counts, die: int) -> _Steps:
    """`homes` has one of each kind."""
    moves = []
    changes: list[NDArray[np.integer]] = []

    def add(before: Indices, after: Indices, new_kinds: NDArray[np.integer]) -> None:
        moves.append(np.column_stack([before, after, np.full(len(before), len(changes))]))
        changes.append(np.append([_NO_MOVE, SAVED], new_kinds))

    # A set's key has a digit for each distance, so the keys are in order, and a move adds to one.
    digits = np.append([0, 1], np.cumprod(outsiders.max(axis=0)[1:-1] + 1))
    keys = outsiders @ digits

    def moved(distance: int) -> Indices:
        before = np.flatnonzero(outsiders[:, distance])
        change = digits[max(distance - die, 0)] - digits[distance]
        return np.array([before, np.searchsorted(keys, keys[before] + change)])

    # An outsider moves and stays outside, or comes home.
    staying = np.hstack([moved(distance) for distance in range(die + 1, FARTHEST + 1)])
    add(staying[0], staying[1], kinds[_indices(homes)])
    for distance in range(1, die + 1):
        before, after = moved(distance)
        add(before, after, kinds[_indices(homes + _ONE_CHECKER[HOME + distance - die])])

    # A checker moves inside the home. From afar, the outsiders need every die.
    near = np.flatnonzero(outsiders @ COSTS <= BUDGETS[0])
    for point in range(die + 1, HOME + 1):
        is_legal = homes[:, point - 1] > 0
        step = np.outer(is_legal, _ONE_CHECKER[point - die] - _ONE_CHECKER[point])
        add(near, near, np.where(is_legal, kinds[_indices(homes + step)], _NO_MOVE))

    # With no outsiders, which is set 0, one is borne off.
    bears_off = (homes[:, die - 1] > 0) | ~homes[:, die:].any(axis=1)
    add(near[:1], near[:1], np.where(bears_off, SAVED, _NO_MOVE))
    return _Steps(np.concatenate(moves), np.array(changes, np.uint16))


def _before_roll(chances: Counts, steps: list[_Steps]) -> Counts:
    """From the chances after a roll is played, their mean before it is thrown."""
    last = [_before_die(chances, die) for die in steps]
    total = np.full(chances.shape, 36 // 2, np.uint32)  # so that the division rounds
    for high, die in enumerate(steps):
        total += _before_die(_before_die(_before_die(last[high], die), die), die)
        for low in range(high):
            best = np.maximum(_before_die(last[low], die), _before_die(last[high], steps[low]))
            total += best * np.uint32(2)
    return (total // 36).astype(np.uint16)


def _before_die(chances: Counts, steps: _Steps) -> Counts:
    best = np.zeros_like(chances)
    _fill_best(chances, steps.moves, steps.changes, best)
    return best


@kernel
def _fill_best(chances: Counts, moves: Indices, changes: Counts, best: Counts) -> None:
    for move in range(len(moves)):
        before = best[moves[move, 0]]
        after = chances[moves[move, 1]]
        if moves[move, 2]:
            change = changes[moves[move, 2]]
            for kind in range(len(before)):
                before[kind] = max(before[kind], after[change[kind]])
        else:  # the same, but the compiler can use SIMD
            for kind in range(len(before)):
                before[kind] = max(before[kind], after[kind])
