"""The latest positions and their targets, to be learned from more than once."""

import numpy as np

from bg.engine.board import Boards, Indices, empty_boards
from bg.evaluation.outcomes import Outcomes, empty_outcomes


class Replay:
    """A ring: once it is full, new positions take the places of the oldest."""

    def __init__(self, capacity: int) -> None:
        self._boards, self._targets = empty_boards(capacity), empty_outcomes(capacity)
        self._added = 0

    def __len__(self) -> int:
        return min(self._added, len(self._boards))

    def add(self, boards: Boards, targets: Outcomes) -> None:
        capacity = len(self._boards)
        self._added += len(boards)
        places = self._places(np.arange(-min(len(boards), capacity), 0))
        self._boards[places], self._targets[places] = boards[-capacity:], targets[-capacity:]

    def sample(self, count: int, rng: np.random.Generator) -> tuple[Boards, Outcomes]:
        return self._take(rng.integers(-len(self), 0, size=count))

    def contents(self) -> tuple[Boards, Outcomes]:
        """Oldest first. Added to an empty replay, they give one that samples just the same."""
        return self._take(np.arange(-len(self), 0))

    def _take(self, ages: Indices) -> tuple[Boards, Outcomes]:
        places = self._places(ages)
        return self._boards.take(places, axis=0), self._targets.take(places, axis=0)

    def _places(self, ages: Indices) -> Indices:
        """Ages count back from the end, like negative indices."""
        return (self._added + ages) % len(self._boards)
