"""Simulated matches: do 95% intervals cover the truth, and does the SPRT keep its error rates?"""

import argparse
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bg.arena.results import ADJUSTED, FIRST_RATE, RAW, surprises
from bg.arena.sprt import Sprt, Verdict
from bg.arena.statistics import Z95, Values, mean_and_error, running_sums
from bg.engine.rules import CASUAL, STANDARD, Rules

_PAIRS_AT_ONCE = 200


class Case(NamedTuple):
    """What a pair of games adds to one measure, and how often."""

    totals: Values
    chances: Values
    surprise: float

    @property
    def truth(self) -> float:
        return float(self.totals @ self.chances / 2)

    def draw(self, rng: np.random.Generator, pairs: int, matches: int) -> Values:
        return rng.choice(self.totals, (pairs, matches), p=self.chances)

    def mirrored(self, share: float) -> "Case":
        """Players so alike that this share of pairs is the same game twice, and cancels."""
        chances = np.append(self.chances * (1 - share), share)
        return Case(np.append(self.totals, 0), chances, self.surprise)


def _two_games(values: Sequence[float], chances: Sequence[float], surprise: float) -> Case:
    return Case(np.add.outer(values, values).ravel(), np.outer(chances, chances).ravel(), surprise)


def points(
    wins: float, margins: Sequence[float] = (0.73, 0.26, 0.01), rules: Rules = STANDARD
) -> Case:
    chances = np.outer([wins, 1 - wins], margins).ravel().tolist()
    return _two_games(rules.payoffs.tolist(), chances, surprises(rules)[RAW])


def leading_by(lead: float) -> Case:
    return points(0.5 + lead / (2 * points(1).truth))


def adjusted(lead: float) -> Case:
    """What is left of a game once its luck is out: a long-tailed spread of about 0.25."""
    noise = np.linspace(-2, 2, 41)
    chances = np.exp(-np.abs(noise) / 0.18)
    return _two_games(list(lead + noise), chances / chances.sum(), surprises(STANDARD)[ADJUSTED])


def rate(chance: float) -> Case:
    return _two_games([1, 0], [chance, 1 - chance], surprises(STANDARD)[FIRST_RATE])


EQUAL = {
    "even": points(0.5),
    "even, adjusted": adjusted(0),
    "nearly identical": points(0.5).mirrored(0.98),
    "identical": points(0.5).mirrored(1),
}
LOPSIDED = {
    "lopsided": points(0.99, (0.1, 0.4, 0.5)),
    "lopsided, casual": points(0.995, rules=CASUAL),
}
RATES = {f"a rate of {chance:.1%}": rate(chance) for chance in (0.5, 0.13, 0.005, 0.995)}


def coverage(case: Case, games: int, matches: int, rng: np.random.Generator) -> float:
    """The share of matches whose interval holds the truth."""
    sums = np.zeros(())
    for start in range(0, games // 2, _PAIRS_AT_ONCE):
        totals = case.draw(rng, min(_PAIRS_AT_ONCE, games // 2 - start), matches)
        sums = running_sums(totals, before=sums)[-1]
    mean, error = mean_and_error(sums, case.surprise)
    return float(np.mean(np.abs(mean - case.truth) <= Z95 * error))


def run_sprt(
    case: Case, sprt: Sprt, matches: int, rng: np.random.Generator
) -> tuple[NDArray[np.float64], float]:
    """The share of matches that end in each Verdict, and their mean number of games."""
    counts, games, going, sums = np.zeros(len(Verdict)), 0, matches, np.zeros(())
    while going:
        running = running_sums(case.draw(rng, _PAIRS_AT_ONCE, going), before=sums)
        verdicts = sprt.verdicts(*mean_and_error(running, case.surprise))
        over = verdicts.any(axis=0)
        stops = (verdicts != Verdict.UNDECIDED).argmax(axis=0)[over]
        counts += np.bincount(verdicts[stops, over], minlength=len(Verdict))
        games += 2 * int((stops + 1).sum() + _PAIRS_AT_ONCE * (~over).sum())
        sums, going = running[-1, ~over], int((~over).sum())
    return counts / matches, games / matches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=4000, help="for each figure")
    parser.add_argument("--margin", type=float, default=0.05)
    args = parser.parse_args()
    rng, sizes = np.random.default_rng(), (10, 100, 1000, 4000)
    print(f"{'coverage, by games':<28}", *(f"{games:>7}" for games in sizes))
    for name, case in (EQUAL | LOPSIDED | RATES).items():
        print(f"{name:<28}", *(f"{coverage(case, n, args.matches, rng):7.1%}" for n in sizes))
    print(f"\n{f'SPRT, margin {args.margin}':<28}       A       B neither   games")
    leads = {
        "A leads by the margin": leading_by(args.margin),
        "the same, adjusted": adjusted(args.margin),
    }
    for name, case in (EQUAL | leads | LOPSIDED).items():
        shares, games = run_sprt(case, Sprt(args.margin), args.matches, rng)
        print(f"{name:<28}", *(f"{share:7.1%}" for share in shares[1:]), f"{games:7,.0f}")


if __name__ == "__main__":
    main()
