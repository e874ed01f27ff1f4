"""Gradient steps: the half of training that runs in torch."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from bg.engine.board import Boards
from bg.engine.rules import Rules
from bg.errors import TrainingError
from bg.evaluation.features import RAW
from bg.evaluation.model import Model
from bg.evaluation.outcomes import Outcomes, possible
from bg.evaluation.pruner import TEMPERATURE
from bg.train.config import Stage
from bg.train.hardware import Hardware
from bg.train.network import RULED_OUT, Net, PrunerNet
from bg.train.optimisers import make_optimisers, rate_at
from bg.train.replay import Replay
from bg.train.selfplay import LESSON_PLAYS, Experience

_LESSONS_A_STEP = 256
_PRUNER_SETTINGS = {"optimiser": "muon", "rate": 0.03, "final_rate": 0.002, "weight_decay": 0.01}


class Learner:
    """One stage's network, optimisers and replay."""

    def __init__(self, net: Net, stage: Stage, rules: Rules, hardware: Hardware) -> None:
        self.net, self.stage, self._hardware = net.to(hardware.device), stage, hardware
        self._optimisers = {"net": make_optimisers(net.linears, stage, hardware.dtype)}
        self._settings = {"net": stage, "pruner": stage.model_copy(update=_PRUNER_SETTINGS)}
        if net.pruner:
            layers, settings = [net.pruner.hidden, net.pruner.output], self._settings["pruner"]
            self._optimisers["pruner"] = make_optimisers(layers, settings, hardware.dtype)
        self.replay = Replay(stage.replay)
        self.model = net.export()  # the weights that play: the latest, or their moving average
        self._payoffs = self._tensor(rules.payoffs)

    def learn(
        self, fresh: Experience, progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        """Learn from a round of games, with this share of the stage done. Returns the losses."""
        stage = self.stage
        for part, optimisers in self._optimisers.items():
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate_at(self._settings[part], progress)

        steps_before = int(self.replay.added * stage.reuse / stage.batch)
        self.replay.add(fresh.boards, fresh.targets)
        steps = int(self.replay.added * stage.reuse / stage.batch) - steps_before
        steps = max(steps, min(len(fresh.boards), 1))  # even a tiny run learns something
        losses = [self._step(*self.replay.sample(stage.batch, rng)) for _ in range(steps)]
        report = {"rate": rate_at(stage, progress)}
        if losses:
            report["loss"], report["equity_error"] = torch.stack(losses).mean(dim=0).tolist()
        if self.net.pruner and len(fresh.lesson_sizes):
            report["pruner_loss"] = self._teach(self.net.pruner, fresh, rng)

        self.model = self._averaged(self.net.export())
        if not all(map(math.isfinite, report.values())) or self.model.fault():
            raise TrainingError("the loss is NaN or the weights have blown up: try a lower rate")
        return report

    def _step(self, boards: Boards, outcomes: Outcomes) -> Tensor:
        """One update. Returns the cross-entropy and the mean error of the equity."""
        counts, targets = self._tensor(self.net.encoding.counts(boards)), self._tensor(outcomes)
        logits = self.net(counts, self._tensor(possible(boards)), self._hardware.dtype)
        log_chances = logits.log_softmax(dim=1)
        cross_entropy = -(targets * log_chances).sum() / len(boards)
        equity_error = (log_chances.exp() - targets) @ self._payoffs
        loss = cross_entropy + self.stage.equity_loss * equity_error.square().mean()
        self._descend(loss, "net")
        return torch.stack([cross_entropy.detach(), equity_error.detach().abs().mean()])

    def _teach(self, pruner: PrunerNet, fresh: Experience, rng: np.random.Generator) -> float:
        """Train the pruner to favour the plays that the main network favours."""
        starts = np.cumsum(fresh.lesson_sizes) - fresh.lesson_sizes
        steps = math.ceil(len(starts) / _LESSONS_A_STEP)
        losses = []
        for lessons in np.array_split(rng.permutation(len(starts)), steps):
            # One row a turn, padded on the right with plays that are ruled out.
            real = np.arange(LESSON_PLAYS) < fresh.lesson_sizes[lessons, None]
            plays = (starts[lessons, None] + np.arange(LESSON_PLAYS))[real]
            # The CPU's bfloat16 code is built anew for each batch size, so keep to a few sizes.
            rounded_up = np.resize(plays, -(-len(plays) // 512) * 512)
            counts = self._tensor(RAW.counts(fresh.lesson_plays.take(rounded_up, axis=0)))
            scores = pruner(counts, self._hardware.dtype)[: len(plays)]
            wanted = self._tensor(fresh.lesson_scores[plays] / TEMPERATURE)
            blank, mask = scores.new_full(real.shape, RULED_OUT), self._tensor(real)
            chances = blank.masked_scatter(mask, wanted).softmax(dim=1)
            loss = F.cross_entropy(blank.masked_scatter(mask, scores), chances)
            self._descend(loss, "pruner")
            losses.append(loss.item())
        return sum(losses) / steps

    def _descend(self, loss: Tensor, part: str) -> None:
        loss.backward()
        for optimiser in self._optimisers[part]:
            optimiser.step()
            optimiser.zero_grad()

    def _averaged(self, latest: Model) -> Model:
        for name, tensor in latest.tensors.items():
            tensor += np.float32(self.stage.averaging) * (self.model.tensors[name] - tensor)
        return latest

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self._hardware.device)

    def _named_optimisers(self) -> Iterator[tuple[str, torch.optim.Optimizer]]:
        for part, optimisers in self._optimisers.items():
            for optimiser in optimisers:
                yield f"{part}-{type(optimiser).__name__}", optimiser

    def state(self) -> dict[str, NDArray[Any]]:
        """All that `restore` needs, besides the network and the weights that play."""
        arrays: dict[str, NDArray[Any]] = {
            "replay.boards": self.replay.boards[: len(self.replay)],
            "replay.targets": self.replay.targets[: len(self.replay)],
            "replay.added": np.array([self.replay.added]),
        }
        for name, optimiser in self._named_optimisers():
            for index, values in optimiser.state_dict()["state"].items():
                for key, value in values.items():
                    if value is not None:
                        arrays[f"{name}.{index}.{key}"] = value.numpy(force=True)
        return arrays

    def restore(self, arrays: dict[str, NDArray[Any]], model: Model) -> None:
        self.model = model
        self.replay.add(arrays["replay.boards"], arrays["replay.targets"])
        self.replay.added = int(arrays["replay.added"][0])
        for name, optimiser in self._named_optimisers():
            saved = optimiser.state_dict()
            for label, array in arrays.items():
                if label.startswith(f"{name}."):
                    _, index, key = label.split(".")
                    saved["state"].setdefault(int(index), {})[key] = torch.tensor(array)
            optimiser.load_state_dict(saved)
