"""`net` against `net` on one worker and on two, and whether memory grows with the games."""

import argparse
import statistics
import time
import tracemalloc

from bg.arena.match import play_match
from bg.parallel.workers import Workers


def games_a_second(games: int, workers: int | Workers, luck: bool) -> float:
    started = time.perf_counter()
    play_match("net", "net", games, seed=1, workers=workers, luck=luck)
    return games / (time.perf_counter() - started)


def peak_megabytes(games: int) -> float:
    tracemalloc.start()
    play_match("random", "random", games, workers=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=12_000, help="a fifth as many with luck")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    games_a_second(2, 1, luck=True)  # load the kernels
    for luck, games in ((False, args.games), (True, args.games // 5)):
        on_one = []
        on_two = []
        for _ in range(args.repeats):  # in turn, so that a busy spell slows both alike
            on_one.append(games_a_second(games, 1, luck))
            on_two.append(games_a_second(games, 2, luck))
        one = statistics.median(on_one)
        two = statistics.median(on_two)
        print(
            f"luck {'on ' if luck else 'off'}: {one:,.0f} games/s on one worker, {two:,.0f} on two:"
            f" {two / one:.2f}x"
        )

    for games in (5 * args.games, 25 * args.games):
        print(f"peak allocation over {games:,} random games: {peak_megabytes(games):.1f} MB")


if __name__ == "__main__":
    main()
