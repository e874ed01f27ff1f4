"""A tiny network that picks the few plays of a roll worth showing to the main one.

It has raw inputs, 64 squared-ReLU units and one output: how good a result is for the side that
played it. Only differences between the results of one roll mean anything.
"""

import functools
from typing import NamedTuple

import numpy as np

from bg.compiled.bits import lowest_bit
from bg.compiled.jit import inline, kernel
from bg.compiled.vectors import Vector, aligned_zeros, bits, load, total, where
from bg.engine.board import (
    BOARD_SIZE,
    CHECKERS,
    OFF,
    SIDE_SIZE,
    WAITING,
    Boards,
    Indices,
    empty_boards,
    load_sides,
)
from bg.engine.dice import Rolls
from bg.engine.moves import MAX_PLAYS, Plays, write_plays, write_result
from bg.engine.rules import Rules
from bg.evaluation.features import RAW
from bg.evaluation.network import Floats, Layer

UNITS = 64
TEMPERATURE = 0.03  # the equity that one unit of its output stands for
_STACKS = CHECKERS + 1  # the heights that a slot can have


class Filter(NamedTuple):
    """Keep at most this many plays, and only those within this much equity of the first."""

    plays: int
    within: float


class Pruner:
    def __init__(self, hidden: Layer, output: Floats) -> None:
        # Each raw input depends on one slot, so a slot and its height give a row to add.
        empty, stacks = _inputs_by_stack()
        self._table = aligned_zeros((len(stacks) + 2) * UNITS, np.float32).reshape(-1, UNITS)
        self._table[:-2] = stacks @ hidden.weight.T
        self._table[-2:] = hidden.bias + hidden.weight @ empty, output * TEMPERATURE

    def shortlist(self, boards: Boards, rolls: Rolls, rules: Rules, keep: Filter) -> Plays:
        """Like `expand`, with only the most promising results of each turn, the best first."""
        after = empty_boards(len(boards) * keep.plays)
        offsets = np.zeros(len(boards) + 1, np.int64)
        _shortlist(
            boards, rolls, rules.forced_dice, self._table, keep.plays, float(keep.within),
            empty_boards(MAX_PLAYS), np.empty(MAX_PLAYS, np.float32), after, offsets,
        )  # fmt: skip
        return Plays(after[: offsets[-1]], offsets)


@functools.cache
def _inputs_by_stack() -> tuple[Floats, Floats]:
    """The inputs of an empty board, and what each height of each slot adds to them."""
    boards = np.zeros((BOARD_SIZE, _STACKS, BOARD_SIZE), np.int8)
    boards[np.arange(BOARD_SIZE), :, np.arange(BOARD_SIZE)] = np.arange(_STACKS)
    inputs = RAW.counts(boards.reshape(-1, 2, SIDE_SIZE)) * RAW.scales
    return inputs[0], inputs - inputs[0]


@inline
def _stack(table: Floats, boards: Boards, row: int, side: int, point: int, seat: int) -> Vector:
    """The table's row for one slot of a board, if that side sat in `seat`."""
    slot = seat * SIDE_SIZE + point
    return load(table, (slot * _STACKS + boards[row, side, point]) * UNITS, UNITS)


@inline
def _sums_after_pass(table: Floats, boards: Boards, row: int) -> Vector:
    mine, theirs = load_sides(boards, row)
    sums = load(table, (len(table) - 2) * UNITS, UNITS)
    slots = bits(mine > 0) | bits(theirs > 0) << SIDE_SIZE
    while slots:
        side, point = divmod(lowest_bit(slots), SIDE_SIZE)
        slots &= slots - 1
        sums += _stack(table, boards, row, side, point, 1 - side)
    return sums


@inline
def _score(
    table: Floats, sums: Vector, boards: Boards, row: int, plays: Boards, play: int
) -> float:
    """Start from the sums of a pass, and mend them for the few slots that the play changed."""
    mine, theirs = load_sides(boards, row)
    new_theirs, new_mine = load_sides(plays, play)
    changed = bits(new_theirs != theirs) | bits(new_mine != mine) << SIDE_SIZE
    while changed:
        seat, point = divmod(lowest_bit(changed), SIDE_SIZE)
        changed &= changed - 1
        sums += _stack(table, plays, play, seat, point, seat)
        sums -= _stack(table, boards, row, 1 - seat, point, seat)
    if plays[play, WAITING, OFF] == CHECKERS:
        return 1e9  # never overlook a win
    fired = where(sums > 0.0, sums, 0.0)
    return float(total(fired * fired * load(table, (len(table) - 1) * UNITS, UNITS)))


@kernel
def _shortlist(
    boards: Boards, rolls: Rolls, forced_dice: bool, table: Floats, keep: int, within: float,
    plays: Boards, scores: Floats, after: Boards, offsets: Indices,
) -> None:  # fmt: skip
    sums = load(table, 0, UNITS)
    for row in range(len(boards)):
        mine, theirs = load_sides(boards, row)
        last_mine, last_theirs = load_sides(boards, max(row - 1, 0))
        if row == 0 or bits(mine != last_mine) | bits(theirs != last_theirs):
            sums = _sums_after_pass(table, boards, row)
        count = write_plays(mine, theirs, rolls[row, 0], rolls[row, 1], forced_dice, plays, 0)
        for play in range(count):
            scores[play] = _score(table, sums, boards, row, plays, play)
        end, floor = offsets[row], -np.inf
        for _ in range(min(keep, count)):
            best, best_score = 0, scores[0]
            for play in range(1, count):
                if scores[play] > best_score:
                    best, best_score = play, scores[play]
            if best_score < floor:
                break
            floor, scores[best] = max(floor, best_score - within), -np.inf
            best_theirs, best_mine = load_sides(plays, best)
            end = write_result(after, end, best_mine, best_theirs)
        offsets[row + 1] = end
