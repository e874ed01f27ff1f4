"""Training games a second: against the C++ TD trainer in `bgsage`, and on two workers against one.

Needs `pip install bgsage`. Both trainers have 80 sigmoid units on raw inputs, start from random
weights, judge every legal play and play each game to its end.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from bg.train import train
from bg.train.run.config_file import load_config

UNWATCHED = {
    "monitor.games": 0,
    "monitor.pr_share": 0,
    "monitor.final_games": 0,
    "monitor.checks": 1,
}


def gammon(preset: str, games: int, workers: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        train(
            preset,
            Path(folder, "run"),
            games=games,
            settings=UNWATCHED,
            workers=workers,
            progress=False,
        )
        return games / (time.perf_counter() - started)


def bgsage(games: int) -> float:
    try:
        import bgbot_cpp
    except ImportError:
        sys.exit("This benchmark needs its peer: pip install bgsage")
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        bgbot_cpp.td_train(n_games=games, n_hidden=80, benchmark_interval=games, models_dir=folder)
        return games / (time.perf_counter() - started)


def compare(names: tuple[str, str], rounds: list[tuple[float, float]]) -> None:
    first, second = map(statistics.median, zip(*rounds, strict=True))
    ratios = ", ".join(f"{a / b:.2f}" for a, b in rounds)
    print(
        f"{names[0]} {first:,.0f} games/s, {names[1]} {second:,.0f}:"
        f" {first / second:.2f}x (rounds: {ratios})",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20_000, help="a round, against the peer")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=["peer", "workers"])
    args = parser.parse_args()
    games = args.games
    rounds = range(args.rounds)
    gammon("quick", 64, 1)  # loads torch and the kernels
    if args.only != "workers":
        rates = [(gammon("classic", games, 1), bgsage(games)) for _ in rounds]
        compare(("classic", "bgsage"), rates)
    if args.only != "peer":
        whole = load_config("quick").games
        rates = [(gammon("quick", whole, 2), gammon("quick", whole, 1)) for _ in rounds]
        compare(("quick on two workers", "on one"), rates)


if __name__ == "__main__":
    main()
