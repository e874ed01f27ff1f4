"""All that changes while a stage trains, as it comes from a checkpoint and goes back into one."""

import dataclasses
import math

import numpy as np

from bg.engine.board import Boards
from bg.engine.rules import rules_named
from bg.errors import TrainingError
from bg.nn.model import Model
from bg.parallel.workers import Workers
from bg.train.actor import Actor, Games
from bg.train.distillation import rankings_from
from bg.train.learners.descent import pruner_descent, value_descent
from bg.train.learners.hardware import Hardware
from bg.train.replay import ReplayBuffer
from bg.train.run.checkpoint import Arrays, Checkpoint
from bg.train.run.config import Config
from bg.train.run.plugins import Plugins
from bg.train.run.recorder import ROWS_A_STAGE
from bg.train.selfplay import Trajectories
from bg.train.starts import surprises
from bg.train.targets import Examples

_SMALLEST_ROUND = 16
_SEARCHED = 8  # positions of the replay that are searched for surprises, for each game of a round


class TrainState:
    def __init__(
        self, start: Checkpoint, config: Config, hardware: Hardware, plugins: Plugins
    ) -> None:
        self.progress = start.progress
        stage = config.stages[start.progress.stage]
        self.stage = stage
        self.seed = config.seed
        self._rules = rules_named(config.rules)
        self._own_targets = plugins.targets
        self._threads = config.learner_threads

        self._net = start.weights.as_net(stage.grow_to, seed=self.seed + self.progress.stage + 1)
        self.descent = value_descent(
            self._net, stage, self._rules, hardware, plugins.optimiser, plugins.loss
        )
        self._pruner = pruner_descent(self._net.pruner, stage) if self._net.pruner else None
        self.replay = ReplayBuffer(stage)

        self._weights = Model.from_net(self._net)
        self.model = self._weights  # their moving average, which is the run's result
        self.playing = self._weights  # what plays the first round from here
        self.surprises = start.learner.get("surprises")  # and where its revisits start
        if start.learner:
            self._restore(start)

    def actor(self, model: Model) -> Actor:
        return Actor(model, self.stage, self._rules, self.seed, self._own_targets, self._threads)

    def next_round(self, untimed: int = 0) -> range:
        """The numbers of the next games. A short stage takes small rounds, to have enough.

        The time of the latest games, `untimed` of them, is not yet in the progress.
        """
        stage = self.stage
        played = self.progress.stage_games
        length = stage.games
        if stage.time_limit:  # then its length in games is a guess, by the pace so far
            done = self.progress.share_of(stage)
            length = played + _SMALLEST_ROUND
            if done and played > untimed:
                length = max(int((played - untimed) / done), played + 1)

        size = min(stage.round, max(length // ROWS_A_STAGE, _SMALLEST_ROUND), length - played)
        first = self.progress.games
        return range(first, first if stage.is_empty else first + size)

    def find_surprises(self, rng: np.random.Generator) -> Boards | None:
        if not self.stage.revisits or not len(self.replay):
            return None
        rows = rng.integers(len(self.replay), size=_SEARCHED * self.stage.round)
        boards, targets, _ = self.replay.examples.take(rows)
        return surprises(boards, targets, self.model.evaluator, self._rules)

    def distil(
        self, turns: Trajectories, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        """Teach the pruner, if there is one, on this thread. Returns its loss."""
        if not self._pruner:
            return {}
        rankings = rankings_from(turns, self.model, self.stage, self._rules)
        batches = rankings.batches(self.stage, rng)
        losses = self._pruner.learn(rankings, batches, progress, Workers(1))
        return {"pruner_loss": losses["loss"]} if losses else {}

    def average_weights(self, losses: dict[str, float]) -> None:
        """Bring `model` up to date: an exponential moving average (EMA) of the weights."""
        self._weights = Model.from_net(self._net)
        tensors = dict(self._weights.tensors)
        for name, latest in self._weights.tensors.items():
            if latest.dtype.kind == "f" and np.isfinite(latest).all():
                gap = self.model.tensors[name] - latest
                tensors[name] = np.asarray(latest + self.stage.averaging * gap)
        self.model = dataclasses.replace(self._weights, tensors=tensors)

        if not all(map(math.isfinite, losses.values())) or self._weights.fault():
            raise TrainingError(
                "the loss is NaN or the weights have blown up:"
                " lower the rate in the run's config.toml, then use --resume"
            )

    def checkpoint(self, coming: Games) -> Checkpoint:
        arrays: Arrays = self.replay.examples._asdict()
        arrays["seen"] = np.array([self.replay.seen])
        if coming.surprises is not None:
            arrays["surprises"] = coming.surprises
        arrays |= self.descent.state("net.")
        if self._pruner:
            arrays |= self._pruner.state("pruner.")
        # Probed now, so that saving calls none of the user's code, which may have failed by then.
        return Checkpoint(self.progress, self.model.probed(), self._weights, coming.model, arrays)

    def _restore(self, start: Checkpoint) -> None:
        """The config may have been edited since, so nothing here assumes the old sizes."""
        arrays = start.learner
        examples = Examples.unrelated(arrays["boards"], arrays["targets"])
        self.replay.add(examples._replace(compared=arrays.get("compared", examples.compared)))
        self.replay.seen = int(arrays["seen"][0])
        self.descent.restore(arrays, "net.")
        if self._pruner:
            self._pruner.restore(arrays, "pruner.")
        if start.model.hidden == self.model.hidden:
            self.model = dataclasses.replace(self.model, tensors=start.model.tensors)
        self.playing = dataclasses.replace(start.playing, device=self.model.device)
