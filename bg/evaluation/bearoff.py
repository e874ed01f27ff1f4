"""Exact bear-offs, one side at a time.

For each of the 54,264 ways to place up to 15 checkers in the home board, the table has the chance
of needing exactly n rolls to bear off the last checker, and the same for the first. A side plays
for the fewest rolls on average, whatever the other side has.
"""

import contextlib
import functools
import itertools
import math
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bg.compiled.bits import up_to
from bg.compiled.jit import brief_kernel, fingerprint, inline, kernel
from bg.compiled.vectors import load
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
    load_sides,
    occupied,
    pips,
    weighted,
)
from bg.engine.dice import ALL_ROLLS, ROLL_CHANCES
from bg.engine.moves import expand
from bg.engine.rules import STANDARD
from bg.evaluation.outcomes import LOSE, LOSE_GAMMON, WIN, WIN_GAMMON, Evaluator, Outcomes
from bg.files import cache_folder, write_atomically

POSITIONS = math.comb(CHECKERS + HOME, HOME)
MAX_ROLLS = 32  # needing more has a chance below 1e-30
_FIRST_ROLLS = 12  # even with everyone home, roll after roll can miss
# A row of the table: chances for the last checker, chances for the first, and the mean of each.
_LAST, _FIRST, _MEAN_LAST = 0, MAX_ROLLS, MAX_ROLLS + _FIRST_ROLLS
_MEAN_FIRST = _MEAN_LAST + 1
_ROW_SIZE = _MEAN_FIRST + 1
# Sixteenths of a roll to bring a checker to the 6-point: two a pip, and one a crossover.
_TO_HOME = 2 * np.maximum(SLOTS - HOME, 0) + np.maximum(SLOTS - 1, 0) // 6
_CHOOSE = np.array([[math.comb(n, k) for k in range(HOME + 1)] for n in range(CHECKERS + HOME)])


class WithBearoff(Evaluator):
    """The table once both sides have everyone home, and another evaluator until then."""

    def __init__(self, before: Evaluator) -> None:
        self.before = before

    def estimate(self, boards: Boards) -> Outcomes:
        outcomes = self.before.estimate(boards)
        _score_bearoffs(boards, table(), outcomes)
        return outcomes


def in_table(boards: Boards) -> NDArray[np.bool_]:
    """Whether both sides have everyone home."""
    return np.asarray(~boards[..., HOME + 1 :].any(axis=(-2, -1)))


def mean_rolls(boards: Boards, side: int) -> NDArray[np.float32]:
    """The rolls that a side needs on average to bear off. It must have everyone home."""
    return np.asarray(table()[_indices(boards, side), _MEAN_LAST])


@functools.cache
def table() -> NDArray[np.float32]:
    """Computed on first use, and kept in the cache folder if that can be written."""
    path = cache_folder() / f"bearoff-{fingerprint(Path(__file__))}.bin"
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        if len(stored) > 4 and stored[-4:] == _checksum(stored[:-4]):
            return np.frombuffer(stored[:-4], np.float32).reshape(POSITIONS, _ROW_SIZE).copy()
    rows = compute_table()
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, rows.tobytes() + _checksum(rows.tobytes()))
    return rows


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "little")


def compute_table() -> NDArray[np.float32]:
    """Every play lowers the pips, so positions are solved in order of pips."""
    dividers = np.array(list(itertools.combinations(range(CHECKERS + HOME), HOME)))
    boards = np.zeros((POSITIONS, 2, SIDE_SIZE), np.int8)
    boards[:, ON_ROLL, 1 : HOME + 1] = np.diff(dividers, prepend=-1) - 1
    boards[:, ON_ROLL, OFF] = CHECKERS - boards[:, ON_ROLL].sum(axis=1)
    rows = np.zeros((POSITIONS, _ROW_SIZE), np.float32)
    rows[0, _LAST] = 1
    rows[_indices(boards[boards[:, ON_ROLL, OFF] > 0], ON_ROLL), _FIRST] = 1
    distance = pips(boards)[:, ON_ROLL]
    for level in range(1, CHECKERS * HOME + 1):
        batch = boards[distance == level]
        rolls = np.tile(ALL_ROLLS, (len(batch), 1))
        after, offsets = expand(np.repeat(batch, len(ALL_ROLLS), axis=0), rolls, STANDARD)
        _solve(_indices(batch, ON_ROLL), _indices(after, WAITING), offsets, rows)
    return rows


@kernel
def _solve(indices: Indices, after: Indices, offsets: Indices, rows: NDArray[np.float32]) -> None:
    for number, index in enumerate(indices):
        for start, length, mean in (
            (_LAST, MAX_ROLLS, _MEAN_LAST),
            (_FIRST, _FIRST_ROLLS, _MEAN_FIRST),
        ):
            if rows[index, start]:  # done before any roll
                continue
            for roll, chance in enumerate(ROLL_CHANCES):
                turn = number * len(ROLL_CHANCES) + roll
                best = after[offsets[turn]]
                for result in after[offsets[turn] : offsets[turn + 1]]:
                    if rows[result, mean] < rows[best, mean]:
                        best = result
                rows[index, mean] += chance * (1 + rows[best, mean])
                for rolls in range(1, length):
                    rows[index, start + rolls] += chance * rows[best, start + rolls - 1]


@inline
def _index(boards: Boards, row: int, side: int) -> int:
    """Write the home board as checkers with a divider after each point, and rank the dividers.

    Checkers that are not home yet count as on the 6-point.
    """
    index, place = 0, -1
    for point in range(1, HOME):
        place += boards[row, side, point] + 1
        index += _CHOOSE[place, point]
    return int(index + _CHOOSE[CHECKERS - boards[row, side, OFF] + HOME - 1, HOME])


@inline
def rolls_to_finish(boards: Boards, row: int, side: int, rows: NDArray[np.float32]) -> float:
    """A side's mean rolls to bear off: exact with everyone home, and else a close guess."""
    checkers = load(boards, (2 * row + side) * SIDE_SIZE, SIDE_SIZE)
    return float(rows[_index(boards, row, side), _MEAN_LAST] + weighted(checkers, _TO_HOME) / 16)


@brief_kernel
def _fill_indices(boards: Boards, side: int, result: Indices) -> None:
    for row in range(len(boards)):
        result[row] = _index(boards, row, side)


def _indices(boards: Boards, side: int) -> Indices:
    result = np.empty(len(boards), np.int64)
    _fill_indices(boards, side, result)
    return result


@brief_kernel
def _score_bearoffs(boards: Boards, rows: NDArray[np.float32], outcomes: Outcomes) -> None:
    for row in range(len(boards)):
        my_side, their_side = load_sides(boards, row)
        if occupied(my_side) | occupied(their_side) > up_to(HOME):
            continue
        mine, theirs = rows[_index(boards, row, ON_ROLL)], rows[_index(boards, row, WAITING)]
        # The side on roll gets there first if it needs no more rolls than the other.
        win = lose = win_gammon = lose_gammon = 0.0
        i_am_done = they_are_done = 0.0
        for rolls in range(MAX_ROLLS):
            lose += mine[_LAST + rolls] * they_are_done
            if rolls < _FIRST_ROLLS:
                lose_gammon += mine[_FIRST + rolls] * they_are_done
            i_am_done += mine[_LAST + rolls]
            they_are_done += theirs[_LAST + rolls]
            win += theirs[_LAST + rolls] * i_am_done
            if rolls < _FIRST_ROLLS:
                win_gammon += theirs[_FIRST + rolls] * i_am_done
        scale = 1 / (win + lose)  # one, but for rounding
        outcomes[row, :] = 0
        outcomes[row, WIN] = max(win - win_gammon, 0) * scale
        outcomes[row, LOSE] = max(lose - lose_gammon, 0) * scale
        outcomes[row, WIN_GAMMON] = win_gammon * scale
        outcomes[row, LOSE_GAMMON] = lose_gammon * scale
