"""Bear-offs, one side at a time.

A home is a way to place up to 15 checkers in the home board, and there are 54,264. For each, the
table has the best chance of being off within n rolls, and the fewest rolls on average.
"""

import functools
import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bg.compiled.jit import brief_kernel, inline, kernel
from bg.compiled.simd import load, store, where, zeros
from bg.engine.board import (
    CHECKERS,
    HOME,
    OFF,
    ON_ROLL,
    SIDE_SIZE,
    SLOTS,
    WAITING,
    Boards,
    Indices,
    weighted,
)
from bg.engine.dice import ALL_ROLLS, ROLL_WAYS
from bg.engine.moves import expand
from bg.engine.rules import STANDARD
from bg.evaluation.endgame.storage import Arrays, stored

Chances: TypeAlias = NDArray[np.float32]
Homes: TypeAlias = NDArray[np.int8]  # (n, 6): the checkers on each point, from the ace point up

HOMES = math.comb(CHECKERS + HOME, HOME)
MAX_ROLLS = 24  # the chance of needing more is lost in rounding
# A row of the table: the chance of being off within 0 to MAX_ROLLS rolls, and then the mean.
MEAN = MAX_ROLLS + 1
_ROW_SIZE = MEAN + 1
_ROLLS = len(ALL_ROLLS)
# Sixteenths of a roll to bring a checker to the 6-point: two a pip, and one a crossover.
_TO_HOME = 2 * np.maximum(SLOTS - HOME, 0) + np.maximum(SLOTS - 1, 0) // 6
_CHOOSE = np.array([[math.comb(n, k) for k in range(HOME + 1)] for n in range(CHECKERS + HOME)])


class HomePlays(NamedTuple):
    """The plays of each of ALL_ROLLS in some homes, as the homes that they lead to."""

    after: Indices
    offsets: Indices  # as in `Plays`, with 21 turns for each home


def table() -> Chances:
    return _tables()["rolls"]


def quickest_plays() -> NDArray[np.uint16]:
    """For each home and roll, the home to leave for the fewest rolls on average: (HOMES, 21)."""
    return _tables()["quickest"]


def mean_rolls(boards: Boards, side: int) -> Chances:
    """The rolls that a side needs on average to bear off. It must have everyone home."""
    return np.asarray(table()[home_indices(boards, side), MEAN])


@functools.cache
def all_homes() -> Homes:
    """In the table's order, which has the fewest checkers first."""
    # Each home's checkers up to its 6-point, then up to its 5-point, and so on.
    totals = np.arange(CHECKERS + 1, dtype=np.int8)[:, None]
    for _ in range(HOME - 1):
        rows, lower = np.nonzero(np.arange(CHECKERS + 1) <= totals[:, -1:])
        totals = np.column_stack([totals[rows], lower.astype(np.int8)])
    return np.asarray(np.diff(totals[:, ::-1], prepend=np.int8(0)))


def home_pips(homes: Homes) -> Indices:
    return np.asarray(homes @ np.arange(1, HOME + 1))


def boards_with(homes: Homes) -> Boards:
    """With each home on roll, and no other side."""
    boards = np.zeros((len(homes), 2, SIDE_SIZE), np.int8)
    boards[:, ON_ROLL, 1 : HOME + 1] = homes
    boards[:, ON_ROLL, OFF] = CHECKERS - homes.sum(axis=1)
    return boards


def home_plays(homes: Homes) -> HomePlays:
    """Nothing is blocked in a race, so every rule set allows the same plays."""
    boards = boards_with(homes).repeat(_ROLLS, axis=0)
    after, offsets = expand(boards, np.tile(ALL_ROLLS, (len(homes), 1)), STANDARD)
    return HomePlays(home_indices(after, WAITING), offsets)


@functools.cache
def _tables() -> Arrays:
    return stored(_compute)


def _compute() -> Arrays:
    """Every play lowers the pips, so homes are solved in order of pips."""
    rows = np.zeros((HOMES, _ROW_SIZE), np.float32)
    rows[0, :MEAN] = 1
    quickest = np.zeros((HOMES, _ROLLS), np.uint16)
    pips = home_pips(all_homes())
    for level in range(1, CHECKERS * HOME + 1):
        homes = np.flatnonzero(pips == level)
        _solve(homes, *home_plays(all_homes()[homes]), rows, quickest)
    return {"rolls": rows, "quickest": quickest}


@kernel
def _solve(
    homes: Indices, after: Indices, offsets: Indices, rows: Chances, quickest: NDArray[np.uint16]
) -> None:
    for number in range(len(homes)):
        home = homes[number]
        chances = zeros(np.float32, MAX_ROLLS)
        mean = 0.0
        for roll in range(_ROLLS):
            turn = number * _ROLLS + roll
            best = zeros(np.float32, MAX_ROLLS)
            fewest = np.inf
            for play in range(offsets[turn], offsets[turn + 1]):
                within = load(rows, after[play] * _ROW_SIZE, MAX_ROLLS)
                best = where(within > best, within, best)
                if rows[after[play], MEAN] < fewest:
                    fewest = rows[after[play], MEAN]
                    quickest[home, roll] = after[play]
            chances += ROLL_WAYS[roll] * best
            mean += ROLL_WAYS[roll] * (1 + fewest)
        store(rows, home * _ROW_SIZE + 1, chances / 36)
        rows[home, MEAN] = mean / 36


@inline
def index_with(boards: Boards, row: int, side: int, checkers: int) -> int:
    """The home with a side's five lowest points, and the rest of these checkers on the 6-point.

    Write the checkers with a divider after each point, and rank the places of the dividers.
    """
    index = 0
    place = -1
    for point in range(1, HOME):
        place += boards[row, side, point] + 1
        index += _CHOOSE[place, point]
    return int(index + _CHOOSE[checkers + HOME - 1, HOME])


@inline
def home_index(boards: Boards, row: int, side: int) -> int:
    """Checkers that are not home yet count as on the 6-point."""
    return index_with(boards, row, side, CHECKERS - boards[row, side, OFF])


@inline
def rolls_to_finish(boards: Boards, row: int, side: int, rows: Chances) -> float:
    """A side's mean rolls to bear off: exact with everyone home, and else a close guess."""
    checkers = load(boards, (2 * row + side) * SIDE_SIZE, SIDE_SIZE)
    return float(rows[home_index(boards, row, side), MEAN] + weighted(checkers, _TO_HOME) / 16)


@brief_kernel
def _fill_indices(boards: Boards, side: int, result: Indices) -> None:
    for row in range(len(boards)):
        result[row] = home_index(boards, row, side)


def home_indices(boards: Boards, side: int) -> Indices:
    """The table's row for one side of each board."""
    result = np.empty(len(boards), np.int64)
    _fill_indices(boards, side, result)
    return result
