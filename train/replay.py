"""Experience replay (Lin, 1992): the latest examples, to be learned from more than once."""

import numpy as np

from bg.engine.board import Indices, empty_boards
from bg.evaluation.outcomes import empty_outcomes
from bg.train.targets import Examples


class Replay:
    """A ring: once it is full, new positions take the places of the oldest.

    Positions are named by their ages, which count back from the end like negative indices.
    """

    def __init__(self, capacity: int) -> None:
        self._ring = Examples.unrelated(empty_boards(capacity), empty_outcomes(capacity))
        self._capacity, self._added = capacity, 0

    def __len__(self) -> int:
        return min(self._added, self._capacity)

    def add(self, examples: Examples) -> None:
        self._added += len(examples.boards)
        places = self._places(np.arange(-min(len(examples.boards), self._capacity), 0))
        ring, newest = self._ring, slice(-self._capacity, None)
        ring.boards[places] = examples.boards[newest]
        ring.targets[places] = examples.targets[newest]
        ring.compared[places] = examples.compared[newest]

    def sample(self, count: int, rng: np.random.Generator, run: int = 1) -> Indices:
        """The ages of `count` positions, each as likely as any other, in runs of neighbours."""
        firsts = rng.integers(len(self), size=-(-count // run))
        return (firsts[:, None] + np.arange(run)).ravel()[:count] % len(self) - len(self)

    def take(self, ages: Indices) -> Examples:
        return self._ring.take(self._places(ages))

    def contents(self) -> Examples:
        """Oldest first. Added to an empty replay, they give one that samples just the same."""
        return self.take(np.arange(-len(self), 0))

    def _places(self, ages: Indices) -> Indices:
        return (self._added + ages) % self._capacity
