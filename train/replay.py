"""The latest positions and their targets, to be learned from more than once."""

import numpy as np

from bg.engine.board import Boards, empty_boards
from bg.evaluation.outcomes import Outcomes, empty_outcomes


class Replay:
    """A ring: once it is full, new positions take the places of the oldest."""

    def __init__(self, capacity: int) -> None:
        self.boards, self.targets = empty_boards(capacity), empty_outcomes(capacity)
        self.added = 0

    def __len__(self) -> int:
        return min(self.added, len(self.boards))

    def add(self, boards: Boards, targets: Outcomes) -> None:
        capacity = len(self.boards)
        places = (self.added + np.arange(len(boards)))[-capacity:] % capacity
        self.boards[places], self.targets[places] = boards[-capacity:], targets[-capacity:]
        self.added += len(boards)

    def sample(self, count: int, rng: np.random.Generator) -> tuple[Boards, Outcomes]:
        places = rng.integers(len(self), size=count)
        return self.boards.take(places, axis=0), self.targets.take(places, axis=0)
