"""The actor: the half of training that plays games and backs them up.

Its jobs are pure, so they give the same bits on any thread, or on any node of a Ray cluster.
"""

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np

from bg.engine.board import Boards
from bg.engine.rules import Rules
from bg.nn.model import Model
from bg.nn.network import Network
from bg.parallel.workers import Resident, Workers, even_pieces
from bg.train.run.config import Stage
from bg.train.selfplay import Trajectories, self_play
from bg.train.targets import Examples, examples_from

_MOST_GAMES = 1024  # in a job, to bound its memory
# Fewer games than these would spend much of their job in Python, holding the GIL.
_FEWEST_PLAYED = 64
_FEWEST_BACKED_UP = {"sampled": 64, "exact": 2}

Table = TypeVar("Table", Examples, Trajectories)


@dataclasses.dataclass(frozen=True)
class Actor(Resident):
    model: Model
    stage: Stage
    rules: Rules
    seed: int
    own_targets: Callable[..., Any] | None
    torch_threads: int  # for a network that plays through torch, whose rounding depends on them

    def __post_init__(self) -> None:
        self.model.search(self.rules)  # packs the weights now, and not in several jobs at once
        if self._plays_through_torch:
            import torch

            torch.set_num_threads(self.torch_threads)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another node may have no GPU."""
        on_cpu = dataclasses.replace(self.model, device="cpu")
        settings = self.stage, self.rules, self.seed, self.own_targets, self.torch_threads
        return Actor, (on_cpu, *settings)

    @property
    def share_of_playing(self) -> float:
        """The share of the workers that play the next games, while the rest learn."""
        if self.stage.kind == "exact":
            return 0.25
        is_quick = self.model.has_pruner and not self._plays_through_torch
        return 0.5 if is_quick else 1

    @property
    def _plays_through_torch(self) -> bool:
        return not isinstance(self.model.network, Network)

    def play(self, numbers: range, surprises: Boards | None) -> Trajectories:
        return self_play(self.model, self.stage, self.rules, self.seed, numbers, surprises)

    def examples(self, turns: Trajectories, progress: float) -> Examples:
        return examples_from(turns, self.model, self.stage, self.rules, progress, self.own_targets)

    def warm_up(self) -> None:
        """One game, thrown away, so that another process has its imports and kernels loaded."""
        self.examples(self.play(range(1), None), progress=0)


class Games:
    """A round's games, which are played in the background."""

    def __init__(
        self, actor: Actor, numbers: range, surprises: Boards | None, workers: Workers
    ) -> None:
        self.model = actor.model
        self.numbers = numbers
        self.surprises = surprises
        self._kind = actor.stage.kind
        self._workers = workers

        players = max(int(workers.count * actor.share_of_playing), 1)
        pieces = even_pieces(numbers, players, _FEWEST_PLAYED, _MOST_GAMES)
        self._jobs = [workers.submit(actor.play, piece, surprises) for piece in pieces]
        if players == workers.count:  # none is left to learn, so all play and then all learn
            for job in self._jobs:
                job.result()

    def turns(self) -> Trajectories:
        """Wait for them."""
        return joined(job.result() for job in self._jobs)

    def pieces(self, turns: Trajectories) -> Iterator[Trajectories]:
        """Their turns, cut into jobs of whole games."""
        cut = self._workers.pieces(self.numbers, _FEWEST_BACKED_UP[self._kind], _MOST_GAMES)
        return map(turns.of_games, cut)

    def cancel(self) -> None:
        for job in self._jobs:
            job.cancel()


def joined(parts: Iterable[Table]) -> Table:
    """One table with the rows of them all."""
    first, *rest = parts
    if not rest:
        return first
    columns = zip(first, *rest, strict=True)
    return type(first)(*map(np.concatenate, columns))
