"""Ray against threads on the same cores, for a match and for training. Target: 15% slower at most.

It runs itself in a network namespace with nothing but loopback, so it needs Linux.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from unittest import mock

from benchmarks import loopback
from bg.arena.backends import open_workers
from bg.arena.match import play_match
from bg.arena.workers import Workers, available_cores
from bg.train.api import train

UNWATCHED = {"monitor.games": 0, "monitor.final_games": 0}


def match_seconds(games: int, workers: Workers) -> float:
    started = time.perf_counter()
    play_match("net", "net", games, seed=1, workers=workers, luck=False)
    return time.perf_counter() - started


def training_seconds(preset: str, games: int, workers: Workers) -> float:
    """By the trainer's own clock, which leaves out its start-up."""
    with (
        tempfile.TemporaryDirectory() as folder,
        # The trainer would open workers of its own. These are warm, and count their bytes.
        mock.patch("bg.train.session.open_workers", lambda *_: nullcontext(workers)),
    ):
        run = train(preset, Path(folder, "run"), games=games, settings=UNWATCHED, progress=False)
        return float(run.metrics()[-1]["seconds"])


def warm_up(preset: str, workers: Workers) -> None:
    """Have every worker load its kernels."""
    match_seconds(100 * workers.count, workers)
    training_seconds(preset, 64 * workers.count, workers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--match-games", type=int, default=40_000)
    parser.add_argument("--training-games", type=int, default=40_000)
    parser.add_argument("--preset", default="quick")
    parser.add_argument("--workers", type=int, default=available_cores())
    args = parser.parse_args()
    if not loopback.is_inside():
        if (prefix := loopback.prefix()) is None:
            sys.exit("cannot make a network namespace here")
        command = [*prefix, sys.executable, "-m", "benchmarks.ray_overhead", *sys.argv[1:]]
        with loopback.environment() as environment:
            sys.exit(subprocess.run(command, env=environment).returncode)

    jobs: dict[str, Callable[[Workers], float]] = {
        "match": lambda workers: match_seconds(args.match_games, workers),
        "training": lambda workers: training_seconds(args.preset, args.training_games, workers),
    }
    with open_workers(args.workers, None) as threads:
        warm_up(args.preset, threads)
        on_threads = {name: job(threads) for name, job in jobs.items()}

    from bg.arena.cluster import RayWorkers

    started = time.perf_counter()
    with RayWorkers(args.workers) as ray:
        warm_up(args.preset, ray)
        print(
            f"starting Ray and warming {ray.count} workers: {time.perf_counter() - started:.1f} s"
        )
        for name, job in jobs.items():
            ray.bytes_moved = 0
            seconds = job(ray)
            print(
                f"{name}: {on_threads[name]:.1f} s on threads, {seconds:.1f} s on Ray:"
                f" overhead {seconds / on_threads[name] - 1:+.0%} (target 15%),"
                f" {ray.bytes_moved / seconds / 1e6:.1f} MB/s moved"
            )


if __name__ == "__main__":
    main()
