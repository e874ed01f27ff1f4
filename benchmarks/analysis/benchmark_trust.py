"""Does the shipped benchmark rank networks as matches do, and do its intervals cover the truth?

Each network is scored, and plays the shipped one on fresh dice. For the intervals, the whole
benchmark stands for the truth, and smaller sets are drawn from it.
"""

import argparse
import itertools
from typing import NamedTuple

import numpy as np

import bg
from bg.analysis.benchmark.decision_set import shipped_set
from bg.analysis.benchmark.scoring import Score, pr_estimate, score
from bg.arena.report import table_text
from bg.arena.statistics import Z95, Estimate, Values

CLOSE = 2.0  # in PR. Networks further than this from the shipped one play a tenth of the games
SAMPLE_SIZES = (30, 600, 14_000)
DRAWS = 1000


class Measured(NamedTuple):
    name: str
    score: Score
    points: Estimate  # a game, against the shipped network


def measure(name: str, shipped: Score, games: int, workers: int | None) -> Measured:
    its_score = score(bg.load_network(name), shipped_set())
    if its_score.pr - shipped.pr > CLOSE:
        games //= 10
    match = bg.play_match(name, "net", games=games, workers=workers, luck=True)
    low, high = match.ci95
    return Measured(name, its_score, Estimate(match.points_per_game, (high - low) / (2 * Z95)))


def print_ladder(ladder: list[Measured], shipped: Score) -> None:
    rows = [["", "PR", "less net's", "+/-", "points a game", "+/-"]]
    for name, its_score, points in ladder:
        gap = its_score.minus(shipped)
        by_benchmark = [f"{its_score.pr:.2f}", f"{gap.mean:+.3f}", f"{Z95 * gap.error:.3f}"]
        rows.append([name, *by_benchmark, f"{points.mean:+.4f}", f"{Z95 * points.error:.4f}"])
    print(table_text(rows))


def print_agreement(ladder: list[Measured]) -> None:
    """Over the pairs of networks that the matches tell apart."""
    told_apart = 0
    agreed = 0
    for weaker, stronger in itertools.combinations(ladder, 2):
        lead = stronger.points.mean - weaker.points.mean
        if abs(lead) > Z95 * np.hypot(stronger.points.error, weaker.points.error):
            told_apart += 1
            agreed += lead > 0
            if lead < 0:
                print(f"The matches put {weaker.name} above {stronger.name}.")
    print(f"Matches tell {told_apart} pairs apart, and the benchmark orders {agreed} the same way.")


def coverage(losses: Values, size: int, rng: np.random.Generator) -> float:
    games = np.arange(size)
    truth = pr_estimate(losses, np.arange(len(losses))).mean
    intervals = (pr_estimate(rng.choice(losses, size), games).ci95() for _ in range(DRAWS))
    return sum(low <= truth <= high for low, high in intervals) / DRAWS


def print_coverage(second: Score, best: Score) -> None:
    rng = np.random.default_rng(1)
    for what, losses in (("PR", best.losses), ("difference", second.losses - best.losses)):
        shares = [f"{coverage(losses, size, rng):.1%} of {size:,}" for size in SAMPLE_SIZES]
        print(f"The interval of a {what} covers the truth in sets:", ", ".join(shares))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="+", help="model files or run folders")
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()

    shipped = score(bg.load_network("net"), shipped_set())
    ladder = [measure(name, shipped, args.games, args.workers) for name in args.networks]
    ladder.append(Measured("net", shipped, Estimate(0.0, 0.0)))
    ladder.sort(key=lambda each: -each.score.pr)
    print_ladder(ladder, shipped)
    print_agreement(ladder)
    print_coverage(ladder[-2].score, ladder[-1].score)


if __name__ == "__main__":
    main()
