"""How fast a run would go on more workers than this machine has cores: a projection.

It trains for a few rounds of each stage, from the run's own snapshots. The work is cut as that many
workers would cut it, but every job runs alone and is timed, as is the loop between jobs. Those
times are then replayed through the queue of `Workers`, with an allowance for waiting on the GIL.
It leaves out cores that compete for memory or slow each other's clocks.
"""

import argparse
import collections
import contextlib
import heapq
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import torch

from bg.nn.model import Model
from bg.parallel.workers import Workers
from bg.players.names import load_network
from bg.train import Run
from bg.train.learners.hardware import choose_hardware
from bg.train.loop import train_stage
from bg.train.run.checkpoint import Checkpoint, Progress
from bg.train.run.config import Config
from bg.train.run.plugins import Plugins
from bg.train.state import TrainState

WARM_UP = 2  # rounds
WAKING = 1e-4  # seconds, for a thread that was asleep


@dataclass(eq=False)
class TimedJob:
    trace: "Trace"
    name: str
    seconds: float
    value: Any

    def result(self) -> Any:
        self.trace.note_event("wait", self)
        return self.value

    def cancel(self) -> None:
        pass


class Trace(Workers):
    """Each event is the loop's own seconds before it, `submit` or `wait`, and its job.

    It is also the run's recorder, which counts the rounds and ends them.
    """

    def __init__(self, count: int, rounds: int) -> None:
        super().__init__(count)
        self.events: list[tuple[float, str, TimedJob]] = []
        self.games = 0
        self._rounds_left = WARM_UP + rounds
        self._rounds = rounds
        self._clock = time.thread_time()

    def submit(self, function: Callable[..., Any], *args: Any) -> TimedJob:
        job = TimedJob(self, function.__name__.strip("_"), 0, None)
        self.note_event("submit", job)
        job.value = function(*args)
        job.seconds = time.thread_time() - self._clock
        self._clock = time.thread_time()
        return job

    def note_event(self, kind: str, job: TimedJob) -> None:
        self.events.append((time.thread_time() - self._clock, kind, job))
        self._clock = time.thread_time()

    def note(self, checkpoint: Checkpoint, _: object) -> Progress:
        self._rounds_left -= 1
        if self._rounds_left == self._rounds:
            self.events.clear()
            self.games = -checkpoint.progress.games
        if not self._rounds_left:
            self.games += checkpoint.progress.games
            raise StopIteration
        return checkpoint.progress

    def parts(self) -> collections.Counter[str]:
        seconds: Any = collections.Counter()
        for own, kind, job in self.events:
            seconds["the loop"] += own
            seconds[job.name] += job.seconds * (kind == "submit")
        return seconds

    def replayed(self, gil: float) -> float:
        """The seconds that these events take on `count` threads, the loop's own among them."""
        slowed = gil_slowdown(self.count, gil)
        now = 0.0
        free_at = [0.0] * (self.count - 1)
        queue: dict[TimedJob, float] = {}
        ends: dict[TimedJob, float] = {}

        def hand_out() -> None:
            while queue and free_at and free_at[0] <= now:
                job = next(iter(queue))
                ends[job] = max(free_at[0], queue.pop(job) + WAKING) + slowed * job.seconds
                heapq.heapreplace(free_at, ends[job])

        for own, kind, job in self.events:
            now += own
            if kind == "submit":
                queue[job] = now
                continue
            hand_out()
            while queue and (job in queue or ends.get(job, 0) > now):  # the loop's thread helps
                taken = job if job in queue else next(reversed(queue))
                del queue[taken]
                now += slowed * taken.seconds
                ends[taken] = now
                hand_out()
            if ends.get(job, 0) > now:
                now = ends[job] + WAKING
        return now


def gil_slowdown(threads: int, share: float) -> float:
    """For threads that each want one lock for this share of their time, by mean value analysis."""
    queued = 0.0
    for count in range(1, threads + 1):
        at_lock = share * (1 + queued)
        cycle = 1 - share + at_lock
        queued = count * at_lock / cycle
    return cycle


def train_from_half_way(
    config: Config, stage: int, model: Model, workers: Any, device: str = "cpu"
) -> None:
    """`workers` are also the recorder, and end the stage by raising StopIteration."""
    half_way = Progress(stage=stage, stage_games=config.stages[stage].games // 2)
    hardware = choose_hardware(device, config, Plugins())
    state = TrainState(Checkpoint.between_stages(half_way, model), config, hardware, Plugins())
    with contextlib.suppress(StopIteration):
        train_stage(state, workers, workers, workers)


def models_by_stage(name: str) -> tuple[Config, dict[int, Model]]:
    """The config counts games, since a timed stage starts with tiny rounds to learn its pace."""
    if not Path(name).is_dir():
        model = load_network(name).model
        config = Config.model_validate(model.recipe["config"])
        return config.scaled(config.games, None), {len(config.stages) - 1: model}
    run = Run(name)
    snapshots = [Model.load(path) for path in run.snapshots()]
    models = {}
    before = 0
    for number, stage in enumerate(run.config.stages):
        if stage.games:
            half_way = before + stage.games // 2
            models[number] = next(m for m in snapshots if m.recipe["games"] >= half_way)
        before += stage.games
    return run.config.scaled(run.config.games, None), models


class Projection(NamedTuple):
    seconds: float
    parts: collections.Counter[str]  # CPU-seconds, by kind of job


def project(
    config: Config, models: dict[int, Model], workers: int, rounds: int, gil: float
) -> Projection:
    seconds = 0.0
    parts: collections.Counter[str] = collections.Counter()
    for stage, model in models.items():
        trace = Trace(workers, rounds)
        train_from_half_way(config, stage, model, trace)
        scale = config.stages[stage].games / trace.games
        seconds += scale * trace.replayed(gil)
        parts.update({name: scale * part for name, part in trace.parts().items()})
    return Projection(seconds, parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="a finished run, or a network for its recipe's last stage")
    parser.add_argument("--workers", type=int, nargs="+", default=[2, 8])
    parser.add_argument("--rounds", type=int, default=6, help="timed in each stage")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--serial", type=float, default=3, help="seconds of start-up and saving")
    parser.add_argument(
        "--gil", type=float, default=0.15, help="as benchmarks.training.gil measures it"
    )
    args = parser.parse_args()
    torch.set_num_threads(1)
    config, models = models_by_stage(args.name)
    counts = (1, *args.workers)
    # Each count gets a turn in every repeat, and keeps its fastest, since a host's speed drifts.
    repeats = [
        [project(config, models, workers, args.rounds, args.gil) for workers in counts]
        for _ in range(args.repeats)
    ]
    fastest = [min(tries, key=lambda each: each.seconds) for tries in zip(*repeats, strict=True)]

    alone = args.serial + fastest[0].seconds
    for workers, projection in zip(counts, fastest, strict=True):
        seconds = args.serial + projection.seconds
        print(
            f"{workers} workers: {seconds:.0f} s, {alone / seconds:.2f}x (projected). CPU-seconds:",
            ", ".join(f"{name} {part:.0f}" for name, part in projection.parts.most_common()),
        )


if __name__ == "__main__":
    main()
