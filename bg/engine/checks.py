"""The way in for boards from outside. Kernels check nothing, so no other array may reach one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bg.compiled.bits import highest_bit, up_to
from bg.compiled.jit import brief_kernel, inline
from bg.compiled.simd import Vector, bits
from bg.engine.board import (
    BAR,
    CHECKERS,
    HOME,
    POINTS_MASK,
    SIDE_SIZE,
    Board,
    Boards,
    load_sides,
    made_points,
    mirrored,
    occupied,
    weighted,
)
from bg.errors import PositionError

PUBLIC_SIDE = BAR + 1  # a user's board has no padding: borne off, points 1 to 24, the bar

_SOUND, _NEGATIVE, _PADDED, _MISCOUNTED, _EMPTY, _CLOSED_OUT = range(0, -6, -1)
_FAULTS = {
    _NEGATIVE: "a number of checkers is negative",
    _PADDED: "there are checkers beyond the bar",
    _MISCOUNTED: f"each side must have {CHECKERS} checkers, with those borne off in slot 0",
    _EMPTY: "the board is empty",
    _CLOSED_OUT: "both sides are closed out on the bar, so neither can ever move",
}
_ONES = np.ones(SIDE_SIZE, np.int16)
_HOME_MASK = (1 << HOME + 1) - 2


def checked_boards(array: Any) -> Boards:
    """The engine's boards from a user's, of shape (n, 2, 26) and any type of whole number.

    An impossible board raises PositionError, which is a ValueError, and names its row.
    """
    try:
        given = np.asarray(array)
    except (TypeError, ValueError, RuntimeError):
        given = np.empty(0, object)
    if given.dtype.kind not in "iuf":
        raise PositionError(f"boards must be an array of numbers of shape (n, 2, {PUBLIC_SIDE})")
    if given.shape[1:] != (2, PUBLIC_SIDE):
        raise PositionError(f"boards must have the shape (n, 2, {PUBLIC_SIDE}), not {given.shape}")
    boards = np.zeros((len(given), 2, SIDE_SIZE), np.int8)
    with np.errstate(invalid="ignore"):
        boards[..., :PUBLIC_SIDE] = given
    if given.dtype != np.int8:
        _check_nothing_was_lost(given, boards)
    row, fault = first_fault(boards)
    if fault != _SOUND:
        raise PositionError(f"row {row} is no position: {_described(fault)}")
    return boards


def public_boards(boards: Boards) -> NDArray[np.int8]:
    """A user's copy of the engine's boards: shape (n, 2, 26), or (2, 26) for one."""
    return boards[..., :PUBLIC_SIDE].copy()


def board_fault(board: Board) -> str | None:
    """Why an int8 array of shape (2, 32) is no position, or None if it is one."""
    _, fault = first_fault(board[None].copy())
    return None if fault == _SOUND else _described(fault)


def _check_nothing_was_lost(given: NDArray[Any], boards: Boards) -> None:
    """A fraction or a large number changes as it becomes an int8."""
    lost = np.argwhere(boards[..., :PUBLIC_SIDE] != given)
    if len(lost):
        number = given[tuple(lost[0])]
        raise PositionError(f"row {lost[0, 0]} is no position: {number} is no number of checkers")


def _described(fault: int) -> str:
    return _FAULTS.get(fault) or f"both sides have checkers on point {fault}"


@inline
def _fault_of(mine: Vector, theirs: Vector) -> int:
    """One of the faults above, or a point that both sides stand on."""
    if bits(mine < 0) | bits(theirs < 0):
        return _NEGATIVE
    if (occupied(mine) | occupied(theirs)) > up_to(BAR):
        return _PADDED
    if weighted(mine, _ONES) != CHECKERS or weighted(theirs, _ONES) != CHECKERS:
        return _MISCOUNTED
    shared = occupied(mine) & mirrored(occupied(theirs)) & POINTS_MASK
    if shared:
        return highest_bit(shared & -shared)
    if not occupied(mine) | occupied(theirs):
        return _EMPTY
    closed = made_points(mine) & made_points(theirs) & _HOME_MASK == _HOME_MASK
    if closed and (occupied(mine) & occupied(theirs)) >> BAR:
        return _CLOSED_OUT
    return _SOUND


@brief_kernel
def first_fault(boards: Boards) -> tuple[int, int]:
    """The first impossible row and its fault, which is 0 if there is none."""
    for row in range(len(boards)):
        mine, theirs = load_sides(boards, row)
        fault = _fault_of(mine, theirs)
        if fault != _SOUND:
            return row, fault
    return 0, _SOUND
