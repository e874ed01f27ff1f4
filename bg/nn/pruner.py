"""A tiny network that picks the few plays of a roll worth showing to the main one.

It has raw inputs, one or two layers of squared-ReLU units, and one output: how good a result is for
the side that played it. Only differences between the results of one roll mean anything.
"""

import functools
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bg.compiled.bits import lowest_bit
from bg.compiled.jit import brief_kernel, inline, kernel
from bg.compiled.simd import Vector, aligned_zeros, bits, convert, load, store, total, where, zeros
from bg.engine.board import (
    BOARD_SIZE,
    CHECKERS,
    OFF,
    ON_ROLL,
    SIDE_SIZE,
    WAITING,
    Boards,
    Indices,
    empty_boards,
    load_sides,
    weighted,
)
from bg.engine.dice import Rolls
from bg.engine.moves import MAX_PLAYS, Plays, expand, write_plays, write_result
from bg.engine.rules import BACKGAMMON, Rules, margin_against
from bg.evaluation.endgame.bounds import STEPS, race_rows
from bg.evaluation.outcomes import Floats
from bg.evaluation.ranking import Filter
from bg.nn.encodings import RAW
from bg.nn.quantise import Layer

SHALLOW = (64,)  # the widths of its layers
DEEP = (128, 16)
TEMPERATURE = 0.03  # the equity that one unit of its output stands for
_STRIP = 64  # units of the first layer that are summed at once
_MIDDLE = DEEP[1]
_STACKS = CHECKERS + 1  # the heights that a slot can have
_ROWS = BOARD_SIZE * _STACKS + 1  # of the table: each height of each slot, then an empty board
_SPARE_SLOT = BOARD_SIZE - 1  # padding, so always empty
# With a backgammon at stake, the plays kept if the other side needs 0, 1, ... sixes to finish.
# One double has four, and two have eight.
_KEPT_AT_THE_END = np.array([MAX_PLAYS] * 5 + [6] * 4 + [0])
_SIXES = STEPS[0]  # that bear off a checker from each slot
Table: TypeAlias = NDArray[np.int16]


class _Layers(NamedTuple):
    table: Table  # (strips, rows, _STRIP): the first layer
    middle: Floats  # (units, _MIDDLE): the second, which has no rows in a shallow pruner
    bias: Floats  # of that
    output: Floats


class PrunerNetwork:
    def __init__(self, hidden: Layer, middle: Layer | None, output: Floats) -> None:
        # Each raw input depends on one slot, so a slot and its height give a row to add.
        # The rows are 16-bit whole numbers, which keeps the busy ones in the first-level cache.
        inputs, values = _inputs_by_stack()
        # No matrix product: it would wake BLAS threads, which then spin and take a core.
        rows = (hidden.weight.T[inputs] * values[:, :, None]).sum(axis=1)
        rows[-1] += hidden.bias

        heights = np.arange(len(rows) - 1) % _STACKS
        per_checker = np.abs(rows[:-1]) / np.maximum(heights, 1)[:, None]
        largest_sum = np.abs(rows[-1]) + 2 * CHECKERS * per_checker.max(axis=0)
        steps = 32_000 / np.maximum(largest_sum, 1e-6)  # for each unit, so that none overflows
        table = aligned_zeros(rows.size, np.int16).reshape(-1, len(rows), _STRIP)
        table[:] = np.hsplit(np.rint(rows * steps), len(table))

        # The layer after it takes those steps out again.
        output = output * TEMPERATURE
        weight = aligned_zeros(len(steps) * _MIDDLE, np.float32).reshape(-1, _MIDDLE)
        if middle:
            weight[:] = (middle.weight / steps**2).T
            self._layers = _Layers(table, weight, middle.bias.copy(), output)
        else:
            output = (output / steps**2).astype(np.float32)
            self._layers = _Layers(table, weight[:0], output[:0], output)

    def shortlist(
        self, boards: Boards, rolls: Rolls, rules: Rules, keep: Filter, prunes_endings: bool
    ) -> Plays:
        """Like `expand`, with only the most promising results of each turn, the best first.

        No turn keeps fewer than `least_kept` says. One that must keep all has them unsorted.
        """
        least = least_kept(boards)
        if not prunes_endings:
            least[race_rows(boards)] = MAX_PLAYS
        whole = least == MAX_PLAYS
        spare = len(expand(boards[whole], rolls[whole], rules).after) if whole.any() else 0
        after = empty_boards(len(boards) * keep.plays + int(least.sum(where=~whole)) + spare)
        offsets = np.zeros(len(boards) + 1, np.int64)
        _shortlist(
            boards,
            rolls,
            rules.forced_dice,
            self._layers,
            keep.plays,
            float(keep.within),
            least,
            empty_boards(MAX_PLAYS),
            np.empty(MAX_PLAYS, np.float32),
            np.empty(DEEP[0], np.int16),
            np.empty(DEEP[0], np.float32),
            after,
            offsets,
        )
        return Plays(after[: offsets[-1]], offsets)


def never_pruned(boards: Boards) -> NDArray[np.bool_]:
    """Where a backgammon is at stake, and the next roll may end the game."""
    return np.asarray(least_kept(boards) == MAX_PLAYS)


def least_kept(boards: Boards) -> Indices:
    """The fewest plays to keep: 0, unless the side on roll may have to run from a backgammon.

    One pip can be worth a point there, and such turns are too rare for the pruner to learn well.
    """
    least = np.empty(len(boards), np.int64)
    _fill_least_kept(boards, least)
    return least


@brief_kernel
def _fill_least_kept(boards: Boards, least: Indices) -> None:
    for row in range(len(boards)):
        _, theirs = load_sides(boards, row)
        least[row] = _KEPT_AT_THE_END[min(weighted(theirs, _SIXES), len(_KEPT_AT_THE_END) - 1)]
        if least[row] and margin_against(boards, row, ON_ROLL) != BACKGAMMON:
            least[row] = 0


@functools.cache
def _inputs_by_stack() -> tuple[Indices, Floats]:
    """Which inputs each height of each slot sets, and to what. The last row is an empty board."""
    boards = np.zeros((BOARD_SIZE, _STACKS, BOARD_SIZE), np.int8)
    boards[np.arange(BOARD_SIZE), :, np.arange(BOARD_SIZE)] = np.arange(_STACKS)
    inputs = RAW.counts(boards.reshape(-1, 2, SIDE_SIZE)) * RAW.scales
    inputs = np.vstack([inputs - inputs[0], inputs[0]])
    largest = np.argsort(-inputs, axis=1)[:, :3]  # a stack sets at most three
    return largest, np.take_along_axis(inputs, largest, axis=1)


@inline
def _row(table: Table, strip: int, boards: Boards, board: int, slot: int, turn: int = 0) -> Vector:
    """The table's row for one slot of a board. With `turn` = SIDE_SIZE, of the board turned."""
    height = boards.flat[board * BOARD_SIZE + (slot ^ turn)]
    return load(table, (strip * _ROWS + slot * _STACKS + height) * _STRIP, _STRIP)


@inline
def _sums_after_pass(table: Table, strip: int, boards: Boards, board: int) -> Vector:
    mine, theirs = load_sides(boards, board)
    sums = load(table, (strip * _ROWS + _ROWS - 1) * _STRIP, _STRIP)
    slots = bits(theirs > 0) | bits(mine > 0) << SIDE_SIZE
    while slots:
        sums += _row(table, strip, boards, board, lowest_bit(slots), SIDE_SIZE)
        slots &= slots - 1
    return sums


@inline
def _sums_after_play(
    table: Table, strip: int, sums: Vector, boards: Boards, board: int, plays: Boards, play: int
) -> Vector:
    """Start from the sums of a pass, and mend them for the few slots that the play changed."""
    mine, theirs = load_sides(boards, board)
    new_theirs, new_mine = load_sides(plays, play)
    changed = bits(new_theirs != theirs) | bits(new_mine != mine) << SIDE_SIZE
    while changed:
        for _ in range(4):  # most plays need just one lap, so the branch is easy to predict
            slot = lowest_bit(changed | 1 << _SPARE_SLOT)
            changed &= changed - 1
            sums += _row(table, strip, plays, play, slot)
            sums -= _row(table, strip, boards, board, slot, SIDE_SIZE)
    return sums


@inline
def _score(layers: _Layers, fired: Floats) -> float:
    """From the first layer's activations to the output."""
    if not len(layers.middle):
        return float(total(load(fired, 0, _STRIP) * load(layers.output, 0, _STRIP)))

    # Four sums, so that no product waits for the one before.
    a = load(layers.bias, 0, _MIDDLE)
    b = c = d = zeros(np.float32, _MIDDLE)
    for unit in range(0, DEEP[0], 4):
        a += load(layers.middle, unit * _MIDDLE, _MIDDLE) * fired[unit]
        b += load(layers.middle, (unit + 1) * _MIDDLE, _MIDDLE) * fired[unit + 1]
        c += load(layers.middle, (unit + 2) * _MIDDLE, _MIDDLE) * fired[unit + 2]
        d += load(layers.middle, (unit + 3) * _MIDDLE, _MIDDLE) * fired[unit + 3]
    sums = a + b + c + d
    return float(total(where(sums > 0.0, sums * sums, 0.0) * load(layers.output, 0, _MIDDLE)))


@inline
def _take_best(scores: Floats, count: int) -> tuple[int, float]:
    best = 0
    best_score = scores[0]
    for play in range(1, count):
        best = play if scores[play] > best_score else best
        best_score = max(best_score, scores[play])
    scores[best] = -np.inf
    return best, best_score


@kernel
def _shortlist(
    boards: Boards,
    rolls: Rolls,
    forced_dice: bool,
    layers: _Layers,
    keep: int,
    within: float,
    least: Indices,
    plays: Boards,
    scores: Floats,
    passed: Table,
    fired: Floats,
    after: Boards,
    offsets: Indices,
) -> None:
    table = layers.table
    for row in range(len(boards)):
        mine, theirs = load_sides(boards, row)
        last_mine, last_theirs = load_sides(boards, max(row - 1, 0))
        if row == 0 or bits(mine != last_mine) | bits(theirs != last_theirs):
            for strip in range(len(table)):
                store(passed, strip * _STRIP, _sums_after_pass(table, strip, boards, row))

        count = write_plays(mine, theirs, rolls[row, 0], rolls[row, 1], forced_dice, plays, 0)
        end = offsets[row]
        if least[row] == MAX_PLAYS:
            for play in range(count):
                new_theirs, new_mine = load_sides(plays, play)
                end = write_result(after, end, new_mine, new_theirs)
            offsets[row + 1] = end
            continue

        scores[0] = 0  # a forced play needs no score
        for play in range(count if count > 1 else 0):
            for strip in range(len(table)):
                sums = load(passed, strip * _STRIP, _STRIP)
                sums = _sums_after_play(table, strip, sums, boards, row, plays, play)
                positive = convert(where(sums > 0, sums, 0), np.float32)
                store(fired, strip * _STRIP, positive * positive)
            scores[play] = _score(layers, fired)
            if plays[play, WAITING, OFF] == CHECKERS:
                scores[play] = 1e9  # never overlook a win

        floor = -np.inf
        for place in range(min(max(keep, least[row]), count)):
            best, score = _take_best(scores, count)
            if score < floor and place >= least[row]:
                break
            floor = max(floor, score - within)
            best_theirs, best_mine = load_sides(plays, best)
            end = write_result(after, end, best_mine, best_theirs)
        offsets[row + 1] = end
