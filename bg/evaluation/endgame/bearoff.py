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
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from bg.compiled.bits import up_to
from bg.compiled.fingerprint import fingerprint
from bg.compiled.jit import brief_kernel, inline, kernel
from bg.compiled.simd import load
from bg.engine.board import (
    BAR,
    CHECKERS,
    HOME,
    OFF,
    ON_ROLL,
    SIDE_SIZE,
    SLOTS,
    WAITING,
    Boards,
    Indices,
    has_contact,
    load_sides,
    occupied,
    pips,
    weighted,
)
from bg.engine.dice import ALL_ROLLS, ROLL_CHANCES
from bg.engine.moves import expand
from bg.engine.rules import STANDARD
from bg.evaluation.outcomes import LOSE, WIN, BoardEvaluator, Outcomes
from bg.files import cache_folder, write_atomically

Chances: TypeAlias = NDArray[np.float32]

POSITIONS = math.comb(CHECKERS + HOME, HOME)
MAX_ROLLS = 32  # needing more has a chance below 1e-30
_FIRST_ROLLS = 12  # even with everyone home, roll after roll can miss
# A row of the table: chances for the last checker, chances for the first, and the mean of each.
_LAST = 0
_FIRST = MAX_ROLLS
_MEAN_LAST = MAX_ROLLS + _FIRST_ROLLS
_MEAN_FIRST = _MEAN_LAST + 1
_ESCAPED = BAR - HOME - 1  # the highest point outside the other side's home
_ROW_SIZE = _MEAN_FIRST + 1
# Sixteenths of a roll to bring a checker to the 6-point: two a pip, and one a crossover.
_TO_HOME = 2 * np.maximum(SLOTS - HOME, 0) + np.maximum(SLOTS - 1, 0) // 6
_SIXES = (SLOTS + 5) // 6  # the fewest steps that bear a checker off
_CHOOSE = np.array([[math.comb(n, k) for k in range(HOME + 1)] for n in range(CHECKERS + HOME)])


class WithBearoff(BoardEvaluator):
    """Another evaluator, overruled wherever the table knows better."""

    def __init__(self, before: BoardEvaluator) -> None:
        self.before = before

    def estimate(self, boards: Boards) -> Outcomes:
        outcomes = self.before.estimate(boards)
        _score_bearoffs(boards, table(), outcomes)
        return outcomes


def in_table(boards: Boards) -> NDArray[np.bool_]:
    """Whether both sides have everyone home."""
    return np.asarray(~boards[..., HOME + 1 :].any(axis=(-2, -1)))


def mean_rolls(boards: Boards, side: int) -> Chances:
    """The rolls that a side needs on average to bear off. It must have everyone home."""
    return np.asarray(table()[_indices(boards, side), _MEAN_LAST])


@functools.cache
def table() -> Chances:
    """Computed on first use, and kept in the cache folder if that can be written."""
    path = cache_folder() / f"bearoff-{fingerprint(__name__)}.bin"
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


def compute_table() -> Chances:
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
def _solve(indices: Indices, after: Indices, offsets: Indices, rows: Chances) -> None:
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
def _rank(boards: Boards, row: int, side: int, below: int, checkers: int) -> int:
    """The table's row for this many checkers on the six points above `below`.

    Write them with a divider after each point, and rank the places of the dividers.
    """
    index = 0
    place = -1
    for point in range(1, HOME):
        place += boards[row, side, below + point] + 1
        index += _CHOOSE[place, point]
    return int(index + _CHOOSE[checkers + HOME - 1, HOME])


@inline
def _index(boards: Boards, row: int, side: int) -> int:
    """Checkers that are not home yet count as on the 6-point."""
    return _rank(boards, row, side, OFF, CHECKERS - boards[row, side, OFF])


@inline
def rolls_to_finish(boards: Boards, row: int, side: int, rows: Chances) -> float:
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


@inline
def _sooner(winner: Chances, loser: Chances, winner_on_roll: bool) -> float:
    """The chance that the winner is done first, from each side's chances of needing n rolls."""
    chance = done = 0.0
    for rolls in range(len(loser)):
        chance += loser[rolls] * (done + winner[rolls] * winner_on_roll)
        done += winner[rolls]
    return chance


@inline
def _score_bearoff(boards: Boards, row: int, rows: Chances, outcomes: Outcomes) -> None:
    for side, first in ((ON_ROLL, WIN), (WAITING, LOSE)):
        winner = rows[_index(boards, row, side), _LAST:_FIRST]
        loser = rows[_index(boards, row, 1 - side)]
        win = _sooner(winner, loser[_LAST:_FIRST], side == ON_ROLL)
        gammon = _sooner(winner, loser[_FIRST:_MEAN_LAST], side == ON_ROLL)
        outcomes[row, first] = max(win - gammon, 0)
        outcomes[row, first + 1] = gammon
        outcomes[row, first + 2] = 0
    for first, other in ((WIN, LOSE), (LOSE, WIN)):
        if outcomes[row, other] + outcomes[row, other + 1] == 0:  # rounding must not blur certainty
            outcomes[row, first + 1] /= outcomes[row, first] + outcomes[row, first + 1]
            outcomes[row, first] = 1 - outcomes[row, first + 1]


@inline
def _score_escape(boards: Boards, row: int, side: int, rows: Chances, outcomes: Outcomes) -> None:
    """Running from the home of a side that is bearing off is a bear-off too, over the 18-point.

    Self-play seldom gets here, and a slip costs a whole point. So the table says how many of
    that side's gammons are backgammons.
    """
    stragglers = 0
    for point in range(_ESCAPED + 1, BAR):
        stragglers += boards[row, 1 - side, point]
    if stragglers:
        winner = rows[_index(boards, row, side), _LAST:_FIRST]
        loser = rows[_rank(boards, row, 1 - side, _ESCAPED, stragglers), _LAST:_FIRST]
        first = WIN if side == ON_ROLL else LOSE
        gammons = outcomes[row, first + 1] + outcomes[row, first + 2]
        caught = min(_sooner(winner, loser, side == ON_ROLL), gammons)
        outcomes[row, first + 1] = gammons - caught
        outcomes[row, first + 2] = caught


@inline
def _rule_out_a_loss(
    boards: Boards, row: int, side: int, rows: Chances, outcomes: Outcomes
) -> None:
    """If a side that is bearing off will be done before the other could be, even with all sixes."""
    checkers = load(boards, (2 * row + 1 - side) * SIDE_SIZE, SIDE_SIZE)
    fewest = (weighted(checkers, _SIXES) + 3) // 4
    for chance in rows[_index(boards, row, side), _LAST + fewest + (side == ON_ROLL) : _FIRST]:
        if chance:
            return
    win, loss = (WIN, LOSE) if side == ON_ROLL else (LOSE, WIN)
    outcomes[row, win] = max(1 - outcomes[row, win + 1] - outcomes[row, win + 2], 0)
    outcomes[row, loss : loss + 3] = 0


@kernel
def _score_bearoffs(boards: Boards, rows: Chances, outcomes: Outcomes) -> None:
    for row in range(len(boards)):
        mine, theirs = load_sides(boards, row)
        i_am_home = occupied(mine) <= up_to(HOME)
        they_are_home = occupied(theirs) <= up_to(HOME)
        if i_am_home and they_are_home:
            _score_bearoff(boards, row, rows, outcomes)
        elif (i_am_home or they_are_home) and not has_contact(mine, theirs):
            side = ON_ROLL if i_am_home else WAITING
            _rule_out_a_loss(boards, row, side, rows, outcomes)
            _score_escape(boards, row, side, rows, outcomes)
