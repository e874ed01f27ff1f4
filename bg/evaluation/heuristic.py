"""A hand-written evaluation, for the bots that have no network.

Everything is priced in pips: the race itself, points, primes, anchors and shots. A side's lead in
those pips, set against how much luck is still to come, gives its chance to win.
"""

import math

import numpy as np

from bg.compiled.bits import count_bits, highest_bit, lowest_bit, up_to
from bg.compiled.jit import inline, kernel
from bg.compiled.vectors import Vector, bits, where
from bg.engine.board import (
    BAR,
    HOME,
    OFF,
    ON_ROLL,
    POINTS_MASK,
    SIDE_SIZE,
    SLOTS,
    WAITING,
    Boards,
    load_sides,
    made_points,
    mirrored,
    occupied,
    weighted,
)
from bg.engine.shots import landings, ways
from bg.evaluation.bearoff import rolls_to_finish, table
from bg.evaluation.network import Floats
from bg.evaluation.outcomes import LOSE, LOSE_GAMMON, WIN, WIN_GAMMON, Evaluator, Outcomes


def _by_point(prices: dict[int, int]) -> np.typing.NDArray[np.int16]:
    return np.array([prices.get(point, 0) for point in range(SIDE_SIZE)], np.int16)


_MEAN_ROLL = 49 / 6
_HOME_MASK = up_to.py_func(HOME) - 1  # type: ignore[attr-defined]
_POINT = _by_point({1: 2, 2: 5, 3: 8, 4: 12, 5: 15, 6: 16, 7: 9, 8: 8, 9: 5, 10: 4, 11: 3, 13: 4})
_ANCHOR = _by_point({18: 9, 19: 11, 20: 14, 21: 12, 22: 8, 23: 5, 24: 4})
_OUT_OF_PLAY = _by_point({1: 5, 2: 3, 3: 1})  # a checker that can no longer make a good point
_STACKED = 1  # each checker above the third on a point
_BACK = 3  # each checker that has yet to leave the enemy's home
_PRIME = np.array([0, 0, 2, 6, 14, 28, 50])  # by the points held out of six in a row
_ENTRY = np.array([4, 5, 8, 13, 21, 34, 55])  # a checker on the bar, by the points closed to it
_RACE_LUCK = 0.8  # the variance of a race, in squared pips a pip, on the logistic scale
_CONTACT_LUCK = 0.4  # and what each point of overlap between the sides adds to it
_PIPS_TO_HOME = np.maximum(SLOTS - HOME, 0)
_IN_ENEMY_HOME = (SLOTS >= BAR - HOME).astype(np.int16)


class Heuristic(Evaluator):
    def estimate(self, boards: Boards) -> Outcomes:
        outcomes = np.zeros((len(boards), 6), np.float32)
        _estimate(boards, table(), outcomes)
        return outcomes


@inline
def _entry_cost(theirs: Vector) -> int:
    return int(_ENTRY[count_bits(made_points(theirs) & _HOME_MASK)])


@inline
def _prime(mine: Vector, theirs: Vector) -> float:
    """My best wall in front of the enemy's last checker. More checkers behind it make it better."""
    enemies = mirrored(occupied(theirs))
    last = lowest_bit(enemies)
    best = 0
    for start in range(last + 1, 9):
        best = max(best, count_bits(made_points(mine) >> start & 0b111111))
    return float(_PRIME[best] * (0.75 + 0.25 * weighted(theirs, _IN_ENEMY_HOME)))


@inline
def _structure(boards: Boards, row: int, side: int, mine: Vector, theirs: Vector) -> float:
    """What a side's checkers are worth beyond the race, while there is contact."""
    points = where(mine > 1, mine * 0 + 1, 0)
    anchors = made_points(mine) & ~up_to(17)
    worth = weighted(points, _POINT) + _prime(mine, theirs)
    worth += _ANCHOR[lowest_bit(anchors)] if anchors else 0
    worth -= weighted(mine, _OUT_OF_PLAY) + _BACK * weighted(mine, _IN_ENEMY_HOME)
    worth -= _STACKED * weighted(where(mine > 3, mine - 3, 0), _ON_BOARD)
    return float(worth - boards[row, side, BAR] * _entry_cost(theirs))


_ON_BOARD = ((SLOTS > OFF) & (SLOTS < BAR)).astype(np.int16)


@inline
def _shots(boards: Boards, row: int, mine: Vector, theirs: Vector) -> float:
    """The pips that the side on roll can expect to gain by hitting."""
    blocked = mirrored(made_points(theirs))
    blots = mirrored(occupied(theirs)) & POINTS_MASK & ~blocked
    reach = landings(occupied(mine), boards[row, ON_ROLL, BAR], blocked)
    gain, taken, entry = 0.0, 0, _entry_cost(mine)
    while blots:  # the blot with the most to lose first
        point = highest_bit(blots)
        blots ^= 1 << point
        rolls = bits(reach & 1 << point != 0)
        # A roll that could hit two blots seldom hits both.
        gain += (point + entry) * (ways(rolls & ~taken) + 0.25 * ways(rolls & taken))
        taken |= rolls
    return gain / 36


@inline
def _chance(lead: float, luck: float) -> float:
    return 1 / (1 + math.exp(-lead / luck))


@inline
def _to_save_gammon(boards: Boards, row: int, side: int, checkers: Vector) -> float:
    """The pips until a side has one checker off."""
    if boards[row, side, OFF]:
        return -math.inf
    return weighted(checkers, _PIPS_TO_HOME) + 0.8 * weighted(checkers, _OUTSIDE) + _MEAN_ROLL


_OUTSIDE = (SLOTS > HOME).astype(np.int16)


@kernel
def _estimate(boards: Boards, bearoffs: Floats, outcomes: Outcomes) -> None:
    for row in range(len(boards)):
        mine, theirs = load_sides(boards, row)
        my_race = _MEAN_ROLL * rolls_to_finish(boards, row, ON_ROLL, bearoffs)
        their_race = _MEAN_ROLL * rolls_to_finish(boards, row, WAITING, bearoffs)
        overlap = max(highest_bit(occupied(mine)) + highest_bit(occupied(theirs)) - BAR, 0)
        edge = _MEAN_ROLL / 2  # for being on roll
        if overlap:
            edge += _structure(boards, row, ON_ROLL, mine, theirs)
            edge -= _structure(boards, row, WAITING, theirs, mine)
            edge += _shots(boards, row, mine, theirs)
        luck = math.sqrt((my_race + their_race) * (_RACE_LUCK + _CONTACT_LUCK * overlap))
        win = _chance(their_race - my_race + edge, luck)
        # A gammon is the same race, with a nearer goal for the loser.
        win_gammon = _chance(_to_save_gammon(boards, row, WAITING, theirs) - my_race + edge, luck)
        lose_gammon = _chance(_to_save_gammon(boards, row, ON_ROLL, mine) - their_race - edge, luck)
        outcomes[row, WIN_GAMMON] = win_gammon
        outcomes[row, LOSE_GAMMON] = lose_gammon
        outcomes[row, WIN] = max(win - win_gammon, 0)
        outcomes[row, LOSE] = max(1 - win - lose_gammon, 0)
