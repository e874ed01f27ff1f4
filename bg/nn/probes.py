"""A few boards and what a user's code answered on them, to tell later whether it is the same code.

Weights fit any module or features of the right shapes, and with the wrong ones they play nonsense.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bg.engine.batch import GameBatch
from bg.engine.board import Boards, turned
from bg.engine.dice import game_keys
from bg.engine.ids.gnubg import read_position_id
from bg.engine.moves import random_afterstates
from bg.nn.encodings import Encoding

# The start, a prime, a closed board, a back game, a gammon race and a bear-off. The rest are from
# games, chosen so that nearly every input is used. A file lists its own, so these may change.
POSITIONS = (
    "4HPwATDgc/ABMA",
    "tt0DADDYbhsGAA",
    "trsDAGDbdgcAAA",
    "uHs7AADYzmAAMw",
    "eO+BASAaAAAAAA",
    "hgAAkAAAAAAAAA",
    "4BMA0x4PE1UJFA",
    "35MAIBnPExIqAg",
    "nwYAFwe/cXAEAA",
    "9gACPBeR5wFGQg",
    "bY5yDAA6cwzgQA",
    "axlG4gDTwocHAA",
    "bJsDHgCazeABGA",
    "5u4AADx27w0AAA",
    "OwDiXgj/BwAAAA",
    "zAKO0CPEc3AQVA",
    "sHsnABiwz4kBMA",
    "bJvzAACarcEBGA",
    "rBsAfiC2rwMAAA",
    "wo84gDTMQVhiYg",
    "euUI4AG3NswIAA",
)
PARTS = ("features", "module")

_ROUNDING = 1e-5  # of the largest answer: about a hundred times float32's
_MARGIN = 10  # times the spread that was seen
_MOST_EXCUSED = 0.02  # by the spread of the code on trial, or random answers would pass for any
_RANDOM_GAMES = 32


class Answers(NamedTuple):
    """A row for each board, and how far from it the same code may come out on another machine."""

    values: NDArray[np.float64]
    tolerance: float

    @classmethod
    def of(cls, first: NDArray[Any], again: NDArray[Any]) -> Self:
        """From asking twice. Code that works in 16 bits, or draws at random, gets more room."""
        spread = np.abs(again - first).max()
        tolerance = _ROUNDING * np.abs(first).max() + _MARGIN * spread
        return cls(first.astype(np.float64), float(tolerance))

    def are_given_by(self, other: Self) -> bool:
        return self.distance(other) <= self.tolerance + min(other.tolerance, _MOST_EXCUSED)

    def distance(self, other: Self) -> float:
        if self.values.shape != other.values.shape:
            return np.inf
        return float(np.abs(self.values - other.values).max())


Asker: TypeAlias = Callable[[Boards], Answers]  # asks one candidate for a network's code


class Probes(NamedTuple):
    positions: Sequence[str]  # Position IDs
    answers: dict[str, Answers]  # for each of `PARTS` that the model has

    def as_json(self) -> dict[str, Any]:
        table: dict[str, Any] = {"positions": list(self.positions)}
        for part, answers in self.answers.items():
            table[part] = {"answers": answers.values.tolist(), "tolerance": answers.tolerance}
        return table

    @classmethod
    def from_json(cls, table: Any) -> Self | None:
        """None if it is not as `as_json` makes it."""
        try:
            boards_of(table["positions"])
            answers = {
                part: Answers(np.array(entry["answers"], np.float64), float(entry["tolerance"]))
                for part, entry in table.items()
                if part in PARTS
            }
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
            return None
        return cls(table["positions"], answers)


def boards_of(positions: Sequence[str]) -> Boards:
    """The positions, and then each with the other side on roll."""
    boards = np.stack([read_position_id(position)[0] for position in positions])
    return np.concatenate([boards, turned(boards)])


def best_match(askers: Sequence[Asker], probes: Probes | None, part: str) -> int | None:
    """Which of the candidates that pass for a network's code is the one, whatever their order.

    It is the nearest to the stored answers. Those that are as near must agree on many more boards,
    as the same code does. If they do not, there is no telling, and the result is None.
    """
    nearest = list(range(len(askers)))
    if len(nearest) > 1 and probes and part in probes.answers:
        boards = boards_of(probes.positions)
        distances = [probes.answers[part].distance(ask(boards)) for ask in askers]
        nearest = [index for index in nearest if distances[index] == min(distances)]
    if len(nearest) > 1:
        boards = _boards_of_random_games()
        first, *others = [askers[index](boards) for index in nearest]
        if not all(map(first.are_given_by, others)):
            return None
    return nearest[0]


def _boards_of_random_games() -> Boards:
    games = GameBatch.start(game_keys(0, range(_RANDOM_GAMES)))
    boards = []
    while games.size:
        boards.append(games.boards)
        after = random_afterstates(games.boards, games.rolls, games.rules, games.player_keys)
        games = games.play(after).unfinished()
    return np.concatenate(boards)


def feature_answers(encoding: Encoding, boards: Boards) -> Answers:
    """Two sums of each board's inputs, which change with any of them, and with their order.

    The network's answers would not do: it may have learned to ignore an input, or nothing yet.
    """
    angles = np.arange(encoding.size, dtype=np.float64) ** 2
    weights = np.stack([np.cos(angles), np.sin(angles)])
    first = (encoding.counts(boards)[:, None] * weights).sum(axis=2)
    again = (encoding.counts(boards)[:, None] * weights).sum(axis=2)
    return Answers.of(first, again)
