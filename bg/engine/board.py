"""The board as an array: `board[side, point]` is a number of checkers.

Side 0 is on roll. Each side counts points from its own end and moves from 24 down to 1, so my
point p is the other side's 25 - p. Slot 0 holds the checkers borne off and slot 25 the bar. A side
is padded to 32 bytes so that it fills one CPU register. A batch has the shape (n, 2, 32).
Users see (n, 2, 26), without the padding: `checks.py` turns one into the other.
"""

import numbers
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from bg.compiled.bits import highest_bit, reverse_bits, up_to, widen
from bg.compiled.jit import brief_kernel, inline
from bg.compiled.simd import Vector, bits, convert, load, total
from bg.errors import PositionError

Board: TypeAlias = NDArray[np.int8]
Boards: TypeAlias = NDArray[np.int8]
Indices: TypeAlias = NDArray[np.int64]

ON_ROLL = 0
WAITING = 1
OFF = 0
HOME = 6  # the highest point of the home board
BAR = 25
CHECKERS = 15
SIDE_SIZE = 32
BOARD_SIZE = 2 * SIDE_SIZE
POINTS_MASK = (1 << BAR) - 2  # bits 1 to 24
SLOTS = np.arange(SIDE_SIZE, dtype=np.int16)


def empty_boards(count: int) -> Boards:
    return np.empty((count, 2, SIDE_SIZE), np.int8)


def _is_count(count: object) -> bool:
    return isinstance(count, numbers.Real) and float(count) >= 0 and float(count).is_integer()


def make_board(on_roll: Sequence[int], waiting: Sequence[int]) -> Board:
    """A checked board from each side's checkers on its own points 1 to 24 and then its bar."""
    board = np.zeros((2, SIDE_SIZE), np.int8)
    for side, counts in enumerate((on_roll, waiting)):
        if len(counts) != BAR or not all(map(_is_count, counts)):
            raise PositionError("a side needs 25 checker counts: points 1 to 24, then the bar")
        checkers = sum(map(int, counts))
        if checkers > CHECKERS:
            raise PositionError(f"one side has {checkers} checkers, and the limit is {CHECKERS}")
        board[side, : BAR + 1] = [CHECKERS - checkers, *counts]
    for point in range(1, BAR):
        if board[ON_ROLL, point] and board[WAITING, BAR - point]:
            raise PositionError(f"both sides have checkers on point {point}")
    if (board[:, OFF] == CHECKERS).all():
        raise PositionError("the board is empty")
    if board[:, BAR].all() and (board[:, 1 : HOME + 1] >= 2).all():
        raise PositionError("both sides are closed out on the bar, so neither can ever move")
    return board


_START_SIDE = [{24: 2, 13: 5, 8: 3, 6: 5}.get(point, 0) for point in range(1, BAR + 1)]
START = make_board(_START_SIDE, _START_SIDE)
START.flags.writeable = False


def turned(boards: Boards) -> Boards:
    """The same checkers with the other side on roll, for one board or a batch."""
    return boards[..., ::-1, :].copy()


def pips(boards: Boards) -> NDArray[np.int64]:
    """Both sides' pip counts, for one board or a batch."""
    return np.asarray(boards.astype(np.int64) @ SLOTS)


def in_contact(boards: Boards) -> NDArray[np.bool_]:
    """Whether the sides have yet to pass each other, for one board or a batch."""
    result = np.empty(boards.shape[:-2], np.bool_)
    _fill_contact(np.ascontiguousarray(boards).reshape(-1, 2, SIDE_SIZE), result.reshape(-1))
    return result


@inline
def load_sides(boards: Boards, row: int) -> tuple[Vector, Vector]:
    """The side on roll and the waiting side."""
    start = row * BOARD_SIZE
    return load(boards, start, SIDE_SIZE), load(boards, start + SIDE_SIZE, SIDE_SIZE)


@inline
def occupied(side: Vector) -> int:
    """A mask of the points, and the bar, that hold a checker."""
    return int(bits(side > 0) & ~1)


@inline
def made_points(side: Vector) -> int:
    """A mask of the points that hold two checkers or more."""
    return int(bits(side > 1) & POINTS_MASK)


@inline
def mirrored(mask: int) -> int:
    """A mask of points as the other side numbers them. The bar becomes bit 0."""
    return int(reverse_bits(mask) >> (63 - BAR) & up_to(BAR))


@inline
def weighted(side: Vector, weights: NDArray[np.int16]) -> int:
    """The sum, over a side's checkers, of their slots' weights. With `SLOTS` it is the pips."""
    return widen(total(convert(side, np.int16) * load(weights, 0, SIDE_SIZE)))


@inline
def has_contact(mine: Vector, theirs: Vector) -> bool:
    return highest_bit(occupied(mine)) + highest_bit(occupied(theirs)) > BAR


@brief_kernel
def _fill_contact(boards: Boards, result: NDArray[np.bool_]) -> None:
    for row in range(len(boards)):
        mine, theirs = load_sides(boards, row)
        result[row] = has_contact(mine, theirs)
