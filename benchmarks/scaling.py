"""How fast a finished run would go on more workers than this machine has cores: a projection.

It runs a few rounds of each stage on that many real processes, from the run's own snapshots. Each
worker's CPU time is taken between one exchange and the next, and inside each exchange. All wait
for the slowest at every exchange, so the sum of the slowest is the critical path.
"""

import argparse
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch

from bg.nn.model import Model
from bg.train import Run
from bg.train.group import Group
from bg.train.launch import LOOPBACK
from bg.train.learners.hardware import choose_hardware
from bg.train.loop import Job, train_stage
from bg.train.run.checkpoint import Checkpoint, Orders, Progress
from bg.train.run.plugins import Plugins

WARM_UP = 4  # rounds


class TimedGroup(Group):
    """Each lap is the seconds of work before an exchange, the seconds in it, and the bytes sent."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.laps: list[tuple[float, float, int]] = []
        self.round_ends: list[int] = []
        self._clock = time.process_time()

    def _exchange(self, sent: torch.Tensor, to_each: Any, from_each: Any) -> torch.Tensor:
        started = time.process_time()
        received = super()._exchange(sent, to_each, from_each)
        size = (len(sent) - to_each[self.rank]) * sent.element_size()
        self.laps.append((started - self._clock, time.process_time() - started, size))
        self._clock = time.process_time()
        return received

    def from_leader(self, value: Any) -> Any:
        orders = super().from_leader(value)
        if self.size == 1:
            self.laps.append((time.process_time() - self._clock, 0, 0))
            self._clock = time.process_time()
        self.round_ends.append(len(self.laps))
        return orders


class StopAfter:
    def __init__(self, rounds: int) -> None:
        self.left = rounds

    def note(self, progress: Progress, *_: Any) -> Orders:
        self.left -= 1
        return Orders(progress, save=not self.left, stop=not self.left)


def worker(run: Run, rank: int, size: int, store: str, rounds: int) -> list[tuple[Any, int]]:
    """For each stage, this worker's laps and the games that they cover."""
    torch.set_num_threads(1)
    group = TimedGroup(rank, size, torch.distributed.FileStore(store, -1), LOOPBACK)
    job = Job(run.config, choose_hardware("cpu", run.config.precision), Plugins())
    models, stages, before = [Model.load(path) for path in run.snapshots()], [], 0
    for number, stage in enumerate(job.config.stages):
        model = next(m for m in models if m.recipe["games"] >= before + stage.games // 2)
        start = Checkpoint(Progress(stage=number, games=before), model, model)
        recorder: Any = StopAfter(WARM_UP + rounds) if group.leads else None
        games = train_stage(job, start, group, recorder).progress.stage_games
        laps = group.laps[group.round_ends[-1 - rounds] : group.round_ends[-1]]
        stages.append((np.array(laps), games * rounds // (WARM_UP + rounds)))
        before += stage.games
    return stages


def projected(run: Run, size: int, rounds: int) -> tuple[float, float, float, float]:
    """Seconds of a worker's mean work, of waiting for the slowest and of exchanging; bytes sent."""
    spawn = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(size, spawn) as pool:
        store = str(Path(folder, "store"))
        jobs = [pool.submit(worker, run, rank, size, store, rounds) for rank in range(size)]
        by_stage = zip(*(job.result() for job in jobs), strict=True)
        total = np.zeros(4)
        for stage, results in zip(run.config.stages, by_stage, strict=True):
            work, exchange, sent = np.array([laps for laps, _ in results]).transpose(2, 0, 1)
            mean = work.mean(axis=0).sum()
            parts = mean, work.max(axis=0).sum() - mean, exchange.max(axis=0).sum(), sent.sum()
            total += np.array(parts) * stage.games / results[0][1]
    return tuple(total)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Run, help="a finished run")
    parser.add_argument("--workers", type=int, nargs="+", default=[2, 8])
    parser.add_argument("--rounds", type=int, default=8, help="timed in each stage")
    parser.add_argument("--serial", type=float, default=6, help="seconds of start-up and saving")
    args = parser.parse_args()
    print(f"the run itself took {args.run.metrics()[-1]['seconds']:.0f} s after its start-up")
    alone = None
    for size in (1, *args.workers):
        work, waiting, exchanging, sent = projected(args.run, size, args.rounds)
        seconds = args.serial + work + waiting + exchanging
        alone = alone or seconds
        print(
            f"{size} workers: {seconds:.0f} s, {alone / seconds:.2f}x (projected):"
            f" {work:.0f} working, {waiting:.0f} waiting, {exchanging:.0f} exchanging"
            f" {sent / 1e9:.1f} GB, {args.serial:g} serial",
            flush=True,
        )


if __name__ == "__main__":
    main()
