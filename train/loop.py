"""The training loop: from games to targets to weights, round after round.

Every worker runs it. Each plays its share of a round's games, all pool the examples, and each then
finds the gradients of its share of every batch. So all hold the same network, and what it learns
does not depend on how many they are.
"""

import dataclasses
import math
import time
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from bg.engine.rules import rules_named
from bg.errors import TrainingError
from bg.nn.model import Model
from bg.nn.torch_net import grown_net
from bg.train.distillation import Rankings, rankings_from
from bg.train.group import Group
from bg.train.hardware import Hardware, torch_threads
from bg.train.learner import Learner
from bg.train.plugins import Plugins
from bg.train.run.checkpoint import Checkpoint, Progress
from bg.train.run.config import Config, Stage
from bg.train.run.recorder import ROWS_A_STAGE, Recorder
from bg.train.selfplay import self_play
from bg.train.starts import surprises
from bg.train.targets import Examples, examples_from

_SMALLEST_ROUND = 16
_GAMES_AT_ONCE = 1024  # to bound the memory
_SEARCHED = 8  # positions of the replay that are searched for surprises, for each game of a round

Table = TypeVar("Table", Examples, Rankings)


class Job(NamedTuple):
    """What every worker is told."""

    config: Config
    hardware: Hardware
    plugins: Plugins


def train_stage(job: Job, start: Checkpoint, group: Group, recorder: Recorder | None) -> Checkpoint:
    """Train to the end of the stage that `start` is in, or until the leader says to stop."""
    config, hardware, plugins = job
    progress, rules = start.progress, rules_named(config.rules)
    stage = config.stages[progress.stage]
    net = grown_net(start.weights, stage.grow_to, config.seed + progress.stage + 1)
    learner = Learner(net, stage, rules, hardware, group, plugins.optimiser)
    model = net.export()  # the weights that play
    if start.learner:
        learner.restore(start.learner)
        if start.model.hidden == model.hidden:
            model = dataclasses.replace(model, tensors=start.model.tensors)

    clock = time.process_time()
    while (done := progress.share_of(stage)) < 1:
        games, parts = _next_round(stage, progress), []
        rng, starts = np.random.default_rng([config.seed, progress.games]), None
        if stage.revisits and len(learner.replay):
            seen = learner.replay.take(learner.replay.sample(_SEARCHED * len(games), rng))
            starts = surprises(seen.boards, seen.targets, model.evaluator, rules)
        for numbers in _in_pieces(group.share(games)):
            turns = self_play(model, stage, rules, config.seed, numbers, starts)
            examples = examples_from(turns, model, stage, rules, done, plugins.targets)
            parts.append((examples, rankings_from(turns, model, stage, rules)))
        parts = [part for theirs in group.gather(parts) for part in theirs]
        examples, rankings = _joined([a for a, _ in parts]), _joined([b for _, b in parts])

        losses = learner.learn(examples, rankings, done, rng)
        model = _averaged(model, net.export(), stage.averaging)
        if not all(map(math.isfinite, losses.values())) or model.fault():
            raise TrainingError(
                "the loss is NaN or the weights have blown up:"
                " lower the rate in the run's config.toml, then use --resume"
            )

        before, clock = clock, time.process_time()
        cpu_seconds = sum(group.gather(clock - before))
        progress = progress.after_round(len(games), len(examples.boards), cpu_seconds)
        orders = group.from_leader(recorder.note(progress, model, losses) if recorder else None)
        progress = orders.progress
        if orders.save:
            checkpoint = Checkpoint(progress, model, net.export(), learner.state())
            if orders.stop:
                return checkpoint
            if recorder:
                recorder.save(checkpoint)
    return Checkpoint(progress.after_stage(), model, model)


def train_stages(
    job: Job, group: Group, start: Checkpoint | None = None, recorder: Recorder | None = None
) -> None:
    """A worker's whole work. The leader alone is given the last two arguments."""
    state = group.from_leader(start and start.without_code()).with_code(job.plugins)
    with torch_threads(job.config.learner_threads):
        while state.progress.stage < len(job.config.stages):
            state = train_stage(job, state, group, recorder)
            if recorder:
                recorder.save(state)
            if state.learner:  # it was stopped
                return


def _next_round(stage: Stage, progress: Progress) -> range:
    """The numbers of the next games. A short stage takes small rounds, to have enough."""
    size = stage.round
    if stage.minutes is None:
        size = min(size, max(stage.games // ROWS_A_STAGE, _SMALLEST_ROUND))
        size = min(size, stage.games - progress.stage_games)
    return range(progress.games, progress.games + size)


def _averaged(average: Model, latest: Model, decay: float) -> Model:
    """An exponential moving average (EMA) of the weights."""
    for name, tensor in latest.tensors.items():
        if tensor.dtype.kind == "f" and np.isfinite(tensor).all():
            tensor += np.float32(decay) * (average.tensors[name] - tensor)
    return latest


def _in_pieces(games: range) -> list[range]:
    return [games[i : i + _GAMES_AT_ONCE] for i in range(0, len(games), _GAMES_AT_ONCE)]


def _joined(parts: Sequence[Table]) -> Table:
    return type(parts[0])(*(np.concatenate(column) for column in zip(*parts, strict=True)))
