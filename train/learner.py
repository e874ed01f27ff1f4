"""From examples to weights: the half of training that runs in torch."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from bg.engine.board import Indices
from bg.engine.rules import Rules
from bg.evaluation.outcomes import possible
from bg.nn.encodings import RAW
from bg.nn.torch_net import Means, Net
from bg.train.blocks import Arrays, blocks_of
from bg.train.data_parallel import DataParallel
from bg.train.distillation import Rankings, distillation_loss
from bg.train.group import Group
from bg.train.hardware import Hardware
from bg.train.optimisers import rate_at
from bg.train.replay import Replay
from bg.train.run.config import Stage
from bg.train.targets import Examples, value_loss

_MEAN_OVER = 1024  # positions, to find the mean input of each layer
_RUN = 32  # positions drawn together when plays are compared, so that few turns are cut in two
_TURNS_A_STEP, _TURNS_A_SHARD = 256, 64  # the fewest, for the pruner
_PRUNER_SETTINGS = {"optimiser": "muon", "weight_decay": 0.01}
_PRUNER_RATE_FALLS = 15  # times, over a stage


class Learner:
    """One stage's network, optimisers and replay. Every worker has one, and all keep in step."""

    def __init__(
        self, net: Net, stage: Stage, rules: Rules, hardware: Hardware, group: Group,
        optimiser: Callable[..., Any] | None = None,
    ) -> None:  # fmt: skip
        self.net, self._stage, self._hardware = net.to(hardware.device), stage, hardware
        rates = {"rate": stage.pruner_rate, "final_rate": stage.pruner_rate / _PRUNER_RATE_FALLS}
        self._pruner_stage = stage.model_copy(update=_PRUNER_SETTINGS | rates)
        self.replay, self._seen = Replay(stage.replay), 0
        self._payoffs = self._tensor(rules.payoffs)
        values = net.layers if net.module is None else net.module
        blocks = blocks_of(values, stage, hardware.dtype, optimiser)
        self._parallel = {"net": DataParallel(values, blocks, stage.shards, group)}
        if net.pruner:
            blocks = blocks_of(net.pruner, self._pruner_stage, hardware.dtype)
            self._parallel["pruner"] = DataParallel(net.pruner, blocks, stage.shards, group)

    def learn(
        self, fresh: Examples, rankings: Rankings, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        """Learn from a round of games, with this share of the stage done. Returns the losses."""
        stage, replay, pruner = self._stage, self.replay, self.net.pruner
        steps = self._steps_for(len(fresh.boards))
        run = _RUN if stage.comparison_loss else 1
        replay.add(_shuffled(fresh, rng) if run > 1 else fresh)
        if not len(replay):
            return {}
        means = self._mean_inputs(replay.sample(_MEAN_OVER, rng)) if stage.centring else {}
        batches = [replay.sample(stage.batch, rng, run) for _ in range(steps)]
        report = {"rate": rate_at(stage, progress)}
        figures = self._parallel["net"].descend(self._loss, batches, report["rate"], means)
        report["loss"], report["equity_error"] = figures.tolist()

        if pruner and (turns := len(rankings.sizes)):
            steps = math.ceil(turns / max(_TURNS_A_STEP, _TURNS_A_SHARD * stage.shards))
            batches = np.array_split(rng.permutation(turns), steps)
            loss = functools.partial(distillation_loss, pruner, rankings, hardware=self._hardware)
            rate = rate_at(self._pruner_stage, progress)
            figures = self._parallel["pruner"].descend(loss, batches, rate, means)
            report["pruner_loss"] = figures.item()
        return report

    def _loss(self, ages: Indices) -> tuple[Tensor, Tensor]:
        stage, (boards, targets, compared) = self._stage, self.replay.take(ages)
        counts = self._tensor(self.net.encoding.counts(boards))  # (n, inputs)
        if self.net.module is not None:  # for dropout: the same draws on whichever worker
            torch.manual_seed(hash((self._seen, *ages[:8].tolist())))
        logits = self.net(counts, self._tensor(possible(boards)), self._hardware.dtype)  # (n, 6)
        weights = None
        if stage.comparison_loss:
            weights = self._tensor(compared[1:] & (np.diff(ages) == 1)) * stage.comparison_loss
        return value_loss(logits, self._tensor(targets), self._payoffs, stage.equity_loss, weights)

    def _mean_inputs(self, ages: Indices) -> Means:
        net, boards = self.net, self.replay.take(ages).boards
        means = net.mean_inputs(self._tensor(net.encoding.counts(boards)), self._hardware.dtype)
        if net.pruner:
            means[net.pruner.hidden] = self._tensor(RAW.counts(boards) * RAW.scales).mean(dim=0)
        return means

    def _steps_for(self, positions: int) -> int:
        """Enough to draw each position `reuse` times, and one even if the round is tiny."""
        per_position = self._stage.reuse / self._stage.batch
        before, self._seen = self._seen, self._seen + positions
        return max(int(self._seen * per_position) - int(before * per_position), 1)

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self._hardware.device)

    def state(self) -> Arrays:
        """All that `restore` needs, besides the network."""
        arrays = self.replay.contents()._asdict() | {"seen": np.array([self._seen])}
        for name, parallel in self._parallel.items():
            arrays |= {f"{name}.{label}": array for label, array in parallel.state().items()}
        return arrays

    def restore(self, arrays: Arrays) -> None:
        """The config may have been edited since, so nothing here assumes the old sizes."""
        examples = Examples.unrelated(arrays["boards"], arrays["targets"])
        self.replay.add(examples._replace(compared=arrays.get("compared", examples.compared)))
        self._seen = int(arrays["seen"][0])
        for name, parallel in self._parallel.items():
            own = {label: x for label, x in arrays.items() if label.startswith(f"{name}.")}
            parallel.restore({label.removeprefix(f"{name}."): x for label, x in own.items()})


def _shuffled(examples: Examples, rng: np.random.Generator) -> Examples:
    """The plays of a turn stay together, and the turns of a game are scattered."""
    turns = np.cumsum(~examples.compared)
    order = np.argsort(rng.permutation(len(turns) + 1)[turns], kind="stable")
    return examples.take(order)
