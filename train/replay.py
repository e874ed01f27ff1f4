"""Experience replay (Lin, 1992): the latest examples, to be learned from more than once."""

import math

import numpy as np

from bg.engine.board import Indices, empty_boards
from bg.evaluation.outcomes import empty_outcomes
from bg.train.run.config import Stage
from bg.train.targets import Examples

_RUN = 32  # positions drawn together when plays are compared, so that few turns are cut in two


class ReplayBuffer:
    """Nothing in it is ever overwritten, so a checkpoint can hold its `examples` with no copy."""

    def __init__(self, stage: Stage) -> None:
        self.seen = 0  # positions, over the stage
        self._stage = stage
        self._run = _RUN if stage.comparison_loss else 1
        self._room = _room_for(0)
        self._end = 0

    def __len__(self) -> int:
        return min(self._end, self._stage.replay)

    @property
    def examples(self) -> Examples:
        """Oldest first."""
        return Examples._make(column[self._end - len(self) : self._end] for column in self._room)

    def add(self, fresh: Examples) -> None:
        count = len(fresh.boards)
        if self._end + count > len(self._room.boards):
            kept = self.examples
            self._room = _room_for(len(self) + count + self._stage.replay // 4)
            self._end = 0
            self._append(kept)
        self._append(fresh)

    def batches(self, fresh: Examples, rng: np.random.Generator) -> list[Indices]:
        """Add a round's examples, and draw enough batches to use each position `reuse` times."""
        self.add(_shuffled(fresh, rng) if self._run > 1 else fresh)
        per_position = self._stage.reuse / self._stage.batch
        before = self.seen
        self.seen += len(fresh.boards)
        if not len(self):
            return []
        steps = max(int(self.seen * per_position) - int(before * per_position), 1)
        return [self._sample(rng) for _ in range(steps)]

    def _sample(self, rng: np.random.Generator) -> Indices:
        """Rows of `examples`, each as likely as any other, in runs of neighbours."""
        count = self._stage.batch
        firsts = rng.integers(len(self), size=math.ceil(count / self._run))
        return (firsts[:, None] + np.arange(self._run)).ravel()[:count] % len(self)

    def _append(self, examples: Examples) -> None:
        rows = slice(self._end, self._end + len(examples.boards))
        self._room.boards[rows] = examples.boards
        self._room.targets[rows] = examples.targets
        self._room.compared[rows] = examples.compared
        self._end = rows.stop


def _room_for(count: int) -> Examples:
    return Examples.unrelated(empty_boards(count), empty_outcomes(count))


def _shuffled(examples: Examples, rng: np.random.Generator) -> Examples:
    """The plays of a turn stay together, and the turns of a game are scattered."""
    turns = np.cumsum(~examples.compared)
    order = np.argsort(rng.permutation(len(turns) + 1)[turns], kind="stable")
    return examples.take(order)
