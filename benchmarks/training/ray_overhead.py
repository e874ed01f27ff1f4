"""Ray against this machine's own threads, for a match and for training.

It runs itself in a network namespace with nothing but loopback, so it needs Linux.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

from benchmarks.training import loopback
from bg.arena.match import play_match
from bg.parallel.backends import LOCAL, open_workers
from bg.parallel.workers import available_cores
from bg.train import state
from bg.train.api import train

UNWATCHED = {"monitor.games": 0, "monitor.pr_share": 0, "monitor.final_games": 0}


def time_match(games: int, count: int, ray: str | None) -> float:
    """Once every worker has loaded its kernels."""
    with open_workers(count, ray) as workers:
        play_match("net", "net", 100 * count, seed=1, workers=workers, luck=False)
        started = time.perf_counter()
        play_match("net", "net", games, seed=1, workers=workers, luck=False)
        return time.perf_counter() - started


def time_training(games: int, count: int, ray: str | None) -> float:
    """The last stage of `quick`, in rounds of full size, once every actor has its kernels."""
    settings = UNWATCHED | {"stages.0.games": 0, "stages.1.games": 0, "stages.2.games": games}
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(state, "ROWS_A_STAGE", 1):
        where = {"workers": count, "ray": ray, "progress": False}
        run = train("quick", Path(folder, "run"), settings=settings, **where)
        first, *_, last = run.metrics()
        return float(last["seconds"] - first["seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--match-games", type=int, default=10_000)
    parser.add_argument("--training-games", type=int, default=1_344)
    parser.add_argument("--workers", type=int, default=available_cores())
    args = parser.parse_args()
    if not loopback.is_inside():
        if (prefix := loopback.prefix()) is None:
            sys.exit("cannot make a network namespace here")
        command = [*prefix, sys.executable, "-m", "benchmarks.training.ray_overhead", *sys.argv[1:]]
        with loopback.environment() as environment:
            sys.exit(subprocess.run(command, env=environment).returncode)

    for name, job, games in (
        ("a match", time_match, args.match_games),
        ("training", time_training, args.training_games),
    ):
        here = job(games, args.workers, None)
        on_ray = job(games, args.workers, LOCAL)
        print(f"{name}: {here:.1f} s without Ray, {on_ray:.1f} s on it: {on_ray / here - 1:+.0%}")


if __name__ == "__main__":
    main()
