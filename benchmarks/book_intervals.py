"""Simulated matches from a book: do the intervals hold the book's mean, and the mean beyond it?"""

import argparse
from typing import NamedTuple

import numpy as np

from bg.arena.book import Book, BookTally, Starts
from bg.arena.results import RAW, surprises
from bg.arena.sprt import Sprt, Verdict
from bg.arena.statistics import Z95, Values, mean_and_error, running_sums
from bg.engine.rules import STANDARD

LENGTHS = (20, 200, 2000)
_ALLOWED = surprises(STANDARD)
_LEADS = (0.0, 1.0)  # A's, in points a game: in most positions, and in those that B misplays
_MISPLAYED = 0.2  # the share of such positions
_MEAN_BEYOND = _MISPLAYED * _LEADS[1]
_MARGIN = 0.1


class Shape(NamedTuple):
    """A book. It is always sorted, with the positions that B misplays last."""

    positions: int
    copies: int = 1  # of its first line
    spread: float = 1.0  # of a game's result. With the luck taken out it is about 0.25


SHAPES = {
    "1 position": Shape(1),
    "3 positions": Shape(3),
    "20 positions": Shape(20),
    "20, adjusted for luck": Shape(20, spread=0.25),
    "20, one of them 80 times": Shape(20, copies=80),
    "100, adjusted for luck": Shape(100, spread=0.25),
    "5,000 positions": Shape(5000),
}


class Simulated(NamedTuple):
    tally: BookTally
    totals: Values  # of each pair
    truth: float  # the book's mean


def simulate(shape: Shape, games: int, rng: np.random.Generator) -> Simulated:
    leads = rng.choice(_LEADS, shape.positions, p=[1 - _MISPLAYED, _MISPLAYED])
    positions = np.append(np.zeros(shape.copies - 1, int), np.arange(shape.positions))
    positions = positions[np.argsort(leads[positions], kind="stable")]
    # No game is played, so in the place of a line's board stands its lead.
    starts = Starts(leads[positions], positions, None)

    pairs = games // 2
    tally = BookTally(Book(None, starts, positions), int(rng.integers(2**31)), pairs)
    dice = rng.laplace(0, shape.spread / np.sqrt(2), (2, pairs)).sum(axis=0)
    totals = 2 * tally.starts(0, pairs).boards + dice
    tally.add(totals, totals, np.full(pairs, 2.0))
    return Simulated(tally, totals, leads[positions].mean())


def coverage(shape: Shape, games: int, matches: int, rng: np.random.Generator) -> Values:
    """The shares of matches whose intervals hold the book's mean, and the mean beyond it."""
    surprise = _ALLOWED.measures[RAW]
    held = np.zeros(2)
    for _ in range(matches):
        tally, totals, truth = simulate(shape, games, rng)
        mean, error = mean_and_error(running_sums(totals)[-1], surprise)
        beyond = max(tally.error_beyond(False, surprise), error)
        held += [abs(mean - truth) <= Z95 * error, abs(mean - _MEAN_BEYOND) <= Z95 * beyond]
    return held / matches


def false_verdicts(shape: Shape, matches: int, rng: np.random.Generator) -> float:
    """How often the SPRT names a stronger side, once the book's mean is moved to zero."""
    wrong = 0
    for _ in range(matches):
        _, totals, truth = simulate(shape, 20_000, rng)
        sums = running_sums(totals - 2 * truth)
        verdicts = Sprt(_MARGIN).verdicts(*mean_and_error(sums, _ALLOWED.worst))
        first = verdicts[np.argmax(verdicts != Verdict.UNDECIDED)]
        wrong += first in (Verdict.A_STRONGER, Verdict.B_STRONGER)
    return wrong / matches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=2000, help="for each figure")
    matches = parser.parse_args().matches

    rng = np.random.default_rng()
    print("Coverage of the book's mean / of the mean beyond it, by games.")
    print(f"{'book':<26}", *(f"{games:>15,}" for games in LENGTHS), " false SPRT")
    for name, shape in SHAPES.items():
        shares = [coverage(shape, games, matches, rng) for games in LENGTHS]
        cells = [f"{book:6.1%} / {beyond:6.1%}" for book, beyond in shares]
        print(f"{name:<26}", *cells, f"{false_verdicts(shape, matches, rng):11.1%}")


if __name__ == "__main__":
    main()
