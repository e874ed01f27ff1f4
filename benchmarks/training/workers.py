"""How fast a run goes on each number of workers, and that its weights are the same on all.

It times a few rounds from the middle of each stage, starting from the run's own snapshots, and
scales them to the stage's length. `--games` would not do: a short stage takes smaller rounds.
"""

import argparse
import collections
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import torch

from benchmarks.training.scaling import WARM_UP, models_by_stage, train_from_half_way
from bg.nn.model import Model
from bg.parallel.workers import Workers
from bg.train.run.checkpoint import Checkpoint, Progress
from bg.train.run.config import Config

Value = TypeVar("Value")
PARTS = {"examples": "targets", "_find_gradient": "gradients", "_step": "steps"}


class Stopwatch(Workers):
    """Workers that time each part of a round. It is also the run's recorder, which ends it."""

    def __init__(self, count: int, rounds: int) -> None:
        super().__init__(count)
        self.seconds: dict[str, float] = collections.defaultdict(float)
        self.games = 0
        self.checksum = 0  # of the last weights
        self._rounds = rounds
        self.rounds_left = WARM_UP + rounds
        self._started = 0.0

    def map(
        self, function: Callable[..., Value], calls: Iterable[tuple[Any, ...]]
    ) -> Iterator[Value]:
        started = time.perf_counter()
        results = list(super().map(function, calls))
        self.seconds[PARTS[function.__name__]] += time.perf_counter() - started
        return iter(results)

    def note(self, checkpoint: Checkpoint, _: object) -> Progress:
        self.rounds_left -= 1
        if self.rounds_left == self._rounds:
            self.seconds.clear()
            self.games = -checkpoint.progress.games
            self._started = time.perf_counter()
        if not self.rounds_left:
            elapsed = time.perf_counter() - self._started
            self.seconds["the rest"] = elapsed - sum(self.seconds.values())
            self.games += checkpoint.progress.games
            for weights in checkpoint.model.tensors.values():
                self.checksum = zlib.crc32(weights.tobytes(), self.checksum)
            raise StopIteration
        return checkpoint.progress


def timed(
    config: Config, stage: int, model: Model, workers: int, rounds: int, device: str
) -> Stopwatch:
    with Stopwatch(workers, rounds) as watch:
        train_from_half_way(config, stage, model, watch, device)
    if watch.rounds_left:
        sys.exit(f"Stage {stage + 1} is too short for {rounds} rounds: give fewer --rounds.")
    return watch


def with_shards(config: Config, shards: int) -> Config:
    stages = [stage.model_copy(update={"shards": shards}) for stage in config.stages]
    return config.model_copy(update={"stages": stages})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="a finished run, or a network for its recipe's last stage")
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--rounds", type=int, default=10, help="timed in each stage")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--shards", type=int, help="in place of each stage's own")
    args = parser.parse_args()
    torch.set_num_threads(1)
    config, models = models_by_stage(args.name)
    if args.shards:
        config = with_shards(config, args.shards)

    first = None
    checksums = set()
    for workers in args.workers:
        watches = {
            stage: timed(config, stage, model, workers, args.rounds, args.device)
            for stage, model in models.items()
        }
        checksums.add(tuple(watch.checksum for watch in watches.values()))

        parts: dict[str, float] = collections.defaultdict(float)
        for stage, watch in watches.items():
            for name, part in watch.seconds.items():
                parts[name] += part * config.stages[stage].games / watch.games
        seconds = sum(parts.values())
        first = first or seconds
        speeds = [watch.games / sum(watch.seconds.values()) for watch in watches.values()]
        print(
            f"{workers} workers: {seconds:.1f} s, {first / seconds:.2f}x. Seconds:",
            ", ".join(f"{name} {part:.1f}" for name, part in parts.items()) + ". Games a second:",
            ", ".join(f"{speed:,.0f}" for speed in speeds),
            flush=True,
        )
    if len(checksums) > 1:
        sys.exit("The weights depend on the number of workers.")
    print("The weights are the same on every number of workers.")


if __name__ == "__main__":
    main()
