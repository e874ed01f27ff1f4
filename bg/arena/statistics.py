"""Means and 95% intervals over pairs of games.

The two games of a pair share their dice, so the pair is the independent unit. Everything here
works on whole arrays, so one call can judge every measure of a match after each of its pairs.
"""

import math
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bg.engine.rules import STANDARD
from bg.engine.stake import MAX_CUBE

Values: TypeAlias = NDArray[np.float64]
Interval: TypeAlias = tuple[float, float]

Z95 = 1.959964

# The last axis of an array of sums, with what each adds up. y is a pair's total, and w its games:
# 2, or 1 for the odd game that ends a match.
PAIRS = 0  # 1
GAMES = 1  # w
_GAMES_SQUARED = 2  # w * w
TOTAL = 3  # y
_TOTAL_BY_GAMES = 4  # y * w
_TOTAL_SQUARED = 5  # y ** 2
_TOTAL_FOURTH = 6  # y ** 4
_HIGH = 7  # |y|, where that is over _HIGH_TOTAL
SUMS = 8

MOST_POINTS = MAX_CUBE * max(STANDARD.points)  # in a game for money
TELLING_GAMES = 200  # the fewest that show how often the cube goes high
_HIGH_TOTAL = 24  # sound players seldom take the cube past 8
_TURNS_A_POINT = 16  # turns of the cube to allow for, for each point a game in high totals


class Estimate(NamedTuple):
    mean: float
    error: float  # the standard error: infinite where the games can support no interval

    def ci95(self, low: float = -np.inf, high: float = np.inf) -> Interval:
        """The 95% interval, cut to the values that are possible."""
        return max(self.mean - Z95 * self.error, low), min(self.mean + Z95 * self.error, high)

    def interval(self, most: float) -> Interval | None:
        """The same for a lead of at most `most` either way, or None if there is none to give."""
        return self.ci95(-most, most) if math.isfinite(self.error) else None

    def within(self, low: float, high: float) -> Self:
        """Luck adjustment can carry the mean of a few games past what is possible."""
        return self._replace(mean=min(max(self.mean, low), high))


def running_sums(totals: Values, games: ArrayLike = 2, before: ArrayLike = 0) -> Values:
    """The sums after each pair, for totals with the pairs on their first axis.

    Pairs are added strictly in turn, so rounding does not depend on how they came in batches.
    """
    y, w = np.broadcast_arrays(totals, games)
    square = np.square(y, dtype=np.float64)
    high = np.where(square > _HIGH_TOTAL**2, np.abs(y), 0)
    columns = [np.ones_like(y), w, w * w, y, y * w, square, square * square, high]
    terms = np.stack(columns, axis=-1, dtype=np.float64)
    terms[0] += before
    return np.cumsum(terms, axis=0, out=terms)


def mean_and_error(
    sums: Values, surprise: ArrayLike, cube: ArrayLike = False
) -> tuple[Values, Values]:
    """The mean per game and its standard error.

    A short or lopsided match may not yet have seen the games that go the other way, and then its
    own spread is too small, or zero. So, as in Wilson's interval, the spread also counts Z95 ** 2
    imaginary pairs whose totals are off by `surprise`. They fade as the match grows.

    With a money `cube`, results have heavy tails, and what has not been seen yet is one more turn
    of it. So the surprise is at least twice the size of the totals that make up most of the spread.
    Where high cubes are common it is many more turns: see `runaway_turns`.
    """
    if np.any(cube):
        unseen = np.maximum(2 * _large_total(sums), np.exp2(runaway_turns(sums)) * surprise)
        surprise = np.where(cube, np.minimum(unseen, MOST_POINTS), surprise)

    games = np.maximum(sums[..., GAMES], 1)
    mean = sums[..., TOTAL] / games
    spread = (
        sums[..., _TOTAL_SQUARED]
        - 2 * mean * sums[..., _TOTAL_BY_GAMES]
        + mean * mean * sums[..., _GAMES_SQUARED]
    )
    pairs = np.maximum(sums[..., PAIRS], 2)
    spread = np.maximum(spread, 0) * pairs / (pairs - 1) + np.square(np.multiply(Z95, surprise))
    return mean, np.sqrt(spread) / games


def position_error(totals: Values, games: Values, surprise: float) -> float:
    """The standard error of the mean per game, where all the games from a position are one unit.

    The imaginary units are positions that have not been met, so they are as large as the others.
    With one pair from each position, this is the error of `mean_and_error`.
    """
    if not len(games):
        return math.inf
    pairs_a_position = np.average(games, weights=games) / 2
    sums = running_sums(totals, games)[-1]
    _, error = mean_and_error(sums, surprise * max(pairs_a_position, 1))
    return float(error)


def even_win_rate(wins: Values) -> Values:
    """A's win rate from an even start, by the sums of its wins in pairs from uneven ones.

    A lopsided start gives each player one game of its pair. But whatever the start, if A's odds
    in an even game are k to 1, it takes both games k ** 2 times as often as B (Bradley-Terry).
    """
    both = (wins[..., _TOTAL_SQUARED] - wins[..., TOTAL]) / 2
    neither = wins[..., PAIRS] - wins[..., TOTAL] + both
    imaginary = Z95**2 / 2  # for each side, as in Wilson's interval
    odds = np.sqrt((both + imaginary) / (neither + imaginary))
    return np.asarray(odds / (1 + odds))


def runaway_turns(sums: Values) -> Values:
    """How many more turns of the cube to allow for. The more points that high cubes have brought
    for each game played, the likelier it is that still higher ones are to come.
    """
    high_points = sums[..., _HIGH] / np.maximum(sums[..., GAMES], TELLING_GAMES)
    return np.asarray(np.minimum(_TURNS_A_POINT * high_points, math.log2(MAX_CUBE)))


def _large_total(sums: Values) -> Values:
    """The root mean square of the totals, each weighted by its share of the spread."""
    return np.asarray(np.sqrt(sums[..., _TOTAL_FOURTH] / np.maximum(sums[..., _TOTAL_SQUARED], 1)))
