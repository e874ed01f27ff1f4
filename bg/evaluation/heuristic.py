"""A hand-written evaluation, for the bots that have no network.

Everything is priced in pips: the race itself, points, primes, anchors and shots. A side's lead in
those pips, set against how much luck is still to come, gives its chance to win.
"""

import math

import numpy as np
from numpy.typing import NDArray

from bg.compiled.bits import count_bits, highest_bit, lowest_bit, up_to
from bg.compiled.jit import inline, kernel
from bg.compiled.simd import Vector, bits, where
from bg.engine.board import (
    BAR,
    HOME,
    OFF,
    ON_ROLL,
    POINTS_MASK,
    SLOTS,
    WAITING,
    Boards,
    load_sides,
    made_points,
    mirrored,
    occupied,
    weighted,
)
from bg.engine.shots import landings, roll_dice, ways
from bg.evaluation.endgame.one_sided import rolls_to_finish, table
from bg.evaluation.outcomes import LOSE, WIN, BoardEvaluator, Floats, Outcomes, empty_outcomes


def _by_point(prices: dict[int, int]) -> NDArray[np.int16]:
    return np.array([prices.get(point, 0) for point in SLOTS.tolist()], np.int16)


# Prices in pips, with points as their owner numbers them.
_POINT = _by_point({1: 4, 2: 5, 3: 7, 4: 9, 5: 11, 6: 13, 7: 5, 8: 5, 9: 2, 10: 2, 11: 2, 13: 2})
_ANCHOR = _by_point({18: 8, 19: 10, 20: 14, 21: 13, 22: 9, 23: 4, 24: 1})  # only the best counts
_FOOTHOLD = 2  # each point held from the 20 back: split checkers see more of the board
_STRAGGLER = 4  # a checker that has yet to leave the enemy's home
_BURIED = _by_point({1: 4, 2: 2, 3: 1})  # a checker too deep to help make a good point
_STACKED = 1.5  # a checker above the third on its point
_PRIME = np.array([0, 0, 1, 3, 8, 16, 34])  # by the points made out of six in a row
_ON_BAR = np.array([2, 2, 4, 7, 11, 20, 34])  # by the home points closed to the checker
_THREAT = 0.6  # a hit or a point that is only possible: taking it has risks of its own
_SECOND_HIT = 0.25  # a roll that reaches two blots seldom hits both

_MEAN_ROLL = 49 / 6
_RACE_LUCK = 0.8  # a race's variance for each pip of its length, on the logistic scale
_CONTACT_LUCK = 0.4  # what each point by which the sides overlap adds to that

_NEW_POINT = np.maximum(_POINT, _ANCHOR)
_NEW_WORTHS = np.unique(_NEW_POINT[_NEW_POINT >= 5])[::-1].copy()  # lesser points are no threat
_POINTS_OF_WORTH = (_NEW_WORTHS[:, None] == _NEW_POINT) @ (1 << SLOTS.astype(np.int64))  # as masks
_ENEMY_BAR_POINT = BAR - HOME - 1
_ON_BOARD = ((SLOTS > OFF) & (SLOTS < BAR)).astype(np.int16)
_IN_ENEMY_HOME = (SLOTS > _ENEMY_BAR_POINT).astype(np.int16)
# Pips to get home, or out of the enemy's home. A checker overshoots by one on average.
_TO_HOME = np.maximum(SLOTS - HOME, 0) + (SLOTS > HOME)
_TO_ESCAPE = np.maximum(SLOTS - _ENEMY_BAR_POINT, 0) + _IN_ENEMY_HOME


class Heuristic(BoardEvaluator):
    def estimate(self, boards: Boards) -> Outcomes:
        outcomes = empty_outcomes(len(boards))
        _estimate(boards, table(), outcomes)
        return outcomes


@inline
def _bar_price(closer: Vector) -> int:
    """What it costs to be on the bar against this side's home board."""
    return int(_ON_BAR[count_bits(made_points(closer) & up_to(HOME))])


@inline
def _prime(mine: Vector, theirs: Vector) -> float:
    """My best wall in front of the enemy's last checker. Each checker behind it adds to it."""
    points = made_points(mine)
    best = 0
    for start in range(lowest_bit(mirrored(occupied(theirs))) + 1, HOME + 3):
        best = max(best, count_bits(points >> start & 0b111111))
    return float(_PRIME[best] * (0.75 + 0.25 * weighted(theirs, _IN_ENEMY_HOME)))


@inline
def _structure(mine: Vector, theirs: Vector, on_bar: int) -> float:
    """What my checkers are worth beyond the race, while there is contact."""
    anchors = made_points(mine) & ~up_to(_ENEMY_BAR_POINT - 1)
    worth = _prime(mine, theirs) + weighted(where(mine > 1, mine * 0 + 1, 0), _POINT)
    worth += _ANCHOR[lowest_bit(anchors)] if anchors else 0
    worth += _FOOTHOLD * count_bits(occupied(mine) & POINTS_MASK & ~up_to(BAR - HOME))
    worth -= weighted(mine, _BURIED) + _STRAGGLER * weighted(mine, _IN_ENEMY_HOME)
    worth -= _STACKED * weighted(where(mine > 3, mine - 3, 0), _ON_BOARD)
    return float(worth - on_bar * _bar_price(theirs))


@inline
def _shots(mine: Vector, theirs: Vector, on_bar: int) -> float:
    """The mean worth of the hits that my coming roll allows."""
    blocked = mirrored(made_points(theirs))
    blots = mirrored(occupied(theirs)) & POINTS_MASK & ~blocked
    reach = landings(occupied(mine), on_bar, blocked)
    gain = 0.0
    spent = 0
    while blots:  # the blot with the most to lose first
        point = highest_bit(blots)
        blots ^= 1 << point
        rolls = bits(reach & 1 << point != 0)
        throws = ways(rolls & ~spent) + _SECOND_HIT * ways(rolls & spent)
        gain += throws / 36 * (point + _bar_price(mine))
        spent |= rolls
    return gain


@inline
def _new_points(mine: Vector, theirs: Vector, on_bar: int) -> float:
    """The mean worth of the best point that my coming roll can make."""
    blocked = mirrored(made_points(theirs))
    points = made_points(mine)
    spares = occupied(mine) & ~points | bits(mine > 2)
    made = landings(spares, on_bar, blocked) & occupied(mine)  # by covering a blot
    if not on_bar:  # or with two checkers at once
        high, low, _ = roll_dice()
        made |= where(high != low, spares >> high & spares >> low, points >> high) & ~blocked
    made &= ~points
    gain = 0
    spent = 0
    for rank in range(len(_NEW_WORTHS)):
        rolls = bits(made & _POINTS_OF_WORTH[rank] != 0) & ~spent
        gain += ways(rolls) * _NEW_WORTHS[rank]
        spent |= rolls
    return gain / 36


@inline
def _chance(lead: float, luck: float) -> float:
    return 1 / (1 + math.exp(-lead / luck))


@inline
def _write_wins(wins: Floats, win: float, loser: Vector, to_finish: float, luck: float) -> None:
    """Split one side's wins by margin. A gammon is the same race, with the loser's goal nearer."""
    to_save_gammon = weighted(loser, _TO_HOME) + _MEAN_ROLL
    to_escape = weighted(loser, _TO_ESCAPE)
    none_off = not bits(loser > 0) >> OFF & 1
    gammon = min(win, _chance(to_save_gammon - to_finish, luck)) if none_off else 0.0
    backgammon = min(gammon, _chance(to_escape - to_finish, luck)) if to_escape else 0.0
    wins[0] = win - gammon
    wins[1] = gammon - backgammon
    wins[2] = backgammon


@kernel
def _estimate(boards: Boards, bearoffs: Floats, outcomes: Outcomes) -> None:
    for row in range(len(boards)):
        mine, theirs = load_sides(boards, row)
        my_bar = boards[row, ON_ROLL, BAR]
        their_bar = boards[row, WAITING, BAR]
        # Unlike the plain pip count, these include the pips that a side will waste.
        my_race = _MEAN_ROLL * rolls_to_finish(boards, row, ON_ROLL, bearoffs)
        their_race = _MEAN_ROLL * rolls_to_finish(boards, row, WAITING, bearoffs)
        overlap = max(highest_bit(occupied(mine)) + highest_bit(occupied(theirs)) - BAR, 0)
        edge = _MEAN_ROLL / 2  # for being on roll
        if overlap:
            edge += _structure(mine, theirs, my_bar) - _structure(theirs, mine, their_bar)
            edge += _THREAT * (_shots(mine, theirs, my_bar) + _new_points(mine, theirs, my_bar))
        luck = math.sqrt((my_race + their_race) * (_RACE_LUCK + _CONTACT_LUCK * overlap))
        win = _chance(their_race - my_race + edge, luck)
        _write_wins(outcomes[row, WIN:], win, theirs, my_race - edge, luck)
        _write_wins(outcomes[row, LOSE:], 1 - win, mine, their_race + edge, luck)
