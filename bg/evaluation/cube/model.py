"""Valuing an evaluator's answer with the cube and the score.

Equities are for the side on roll, per unit of the cube, and at a score normalised so that a single
win is 1 and a single loss -1. `CubeModel.worth` turns them into points or match winning chances.
"""

import functools
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from bg.engine.board import Boards
from bg.engine.stake import MONEY, Stakes
from bg.errors import InputError
from bg.evaluation.cube import kernels
from bg.evaluation.cube.bearoffs import BearoffCube
from bg.evaluation.cube.efficiency import FEATURES, SCRATCH, Weights
from bg.evaluation.cube.situations import (
    TABLE_SHAPE,
    MatchTable,
    Situations,
    SituationTable,
    situations_of,
)
from bg.evaluation.endgame import one_sided
from bg.evaluation.outcomes import Floats, Outcomes, empty_outcomes
from bg.files import write_atomically

FORMAT_VERSION = 1
_ABOUT = {"gammon": "cube", "version": str(FORMAT_VERSION)}
_NO_OUTCOMES = empty_outcomes(0)


class CubeDecision(NamedTuple):
    """The equities of the ways that a turn can begin, and what each side should do."""

    no_double: float
    double_take: float
    double_pass: float
    doubles: bool
    takes: bool

    @property
    def double_beaver(self) -> float | None:
        """None unless a beaver is allowed."""
        return None

    @property
    def beavers(self) -> bool:
        """Whether the take should be a beaver."""
        return self.double_beaver is not None and self.double_beaver < self.double_take

    @property
    def doubled(self) -> float:
        """After a double and its right answer."""
        answers = (self.double_take, self.double_pass, self.double_beaver)
        return min(equity for equity in answers if equity is not None)

    @property
    def equity(self) -> float:
        """With the right action on both sides."""
        return self.doubled if self.doubles else self.no_double


class BeaverDecision(CubeDecision):
    """A cube decision in which the double may be beavered."""

    __slots__ = ()

    @property
    def double_beaver(self) -> float:
        return 2 * self.double_take


class CubeDecisions(NamedTuple):
    """A batch of cube decisions. A side with no live cube never doubles."""

    no_double: Floats
    double_take: Floats
    double_pass: Floats
    doubles: NDArray[np.bool_]
    takes: NDArray[np.bool_]
    double_beaver: Floats  # infinite unless a beaver is allowed
    outcomes: Outcomes  # cubeless, judged as deeply

    @property
    def equities(self) -> Floats:
        """With the right action on both sides."""
        doubled = np.minimum.reduce([self.double_take, self.double_pass, self.double_beaver])
        return np.where(self.doubles, doubled, self.no_double)

    def row(self, row: int) -> CubeDecision:
        kind = CubeDecision if self.double_beaver[row] == np.inf else BeaverDecision
        return kind(
            no_double=self.no_double[row].item(),
            double_take=self.double_take[row].item(),
            double_pass=self.double_pass[row].item(),
            doubles=self.doubles[row].item(),
            takes=self.takes[row].item(),
        )


class CubeModel:
    """A match equity table and a learned correction, which value six chances in any situation.

    With no `weights` it is Janowski's formula alone.
    """

    def __init__(self, match_table: MatchTable, weights: Weights | None = None) -> None:
        self.match_table = match_table
        self.weights = (weights or Weights.zeros()).aligned()
        self.table = SituationTable.build(match_table)
        self.bearoffs = BearoffCube(self.table)

    def no_double(
        self,
        boards: Boards,
        outcomes: Outcomes,
        situations: Situations,
        off_roll: Outcomes = _NO_OUTCOMES,
    ) -> Floats:
        """Equities if the side on roll rolls now, in k situations a board: shape (n, k).

        They are more exact given `off_roll`, the outcomes with the other side on roll.
        """
        if len(situations) != len(boards):
            raise InputError(f"each board needs a stake: {len(situations)} for {len(boards)}")
        equities = np.zeros(situations.shape, np.float32)
        kernels.fill_no_double(
            tuple(self.table),
            tuple(self.weights),
            one_sided.table(),
            boards,
            outcomes,
            off_roll,
            situations,
            np.empty(SCRATCH, np.float32),
            equities,
        )
        return equities

    def terms(
        self, boards: Boards, outcomes: Outcomes, off_roll: Outcomes, situations: Situations
    ) -> tuple[Floats, Floats]:
        """For learning, in one situation a board: the network's inputs, and three terms.

        The equity is the first term, plus the others times the network's two outputs.
        """
        features = np.empty((len(boards), FEATURES), np.float32)
        terms = np.empty((len(boards), 3), np.float32)
        kernels.fill_terms(
            tuple(self.table),
            one_sided.table(),
            boards,
            outcomes,
            off_roll,
            situations,
            features,
            terms,
        )
        return features, terms

    def next_situations(
        self, situations: Situations, outcomes: Outcomes = _NO_OUTCOMES
    ) -> Situations:
        """The next player's situations, then the same after its double is taken: (n, 2k).

        Given that player's outcomes, doubles that are plainly wrong are left out.
        """
        table = self.table
        ahead = np.empty((len(situations), 2 * situations.shape[1]), np.int32)
        kernels.fill_next_situations(
            table.turned, table.doubled, table.payoffs, table.rescale, situations, outcomes, ahead
        )
        return ahead

    def after_cube_decision(self, ahead: Situations, no_double: Floats) -> Floats:
        """From the next player's equities in `ahead`, mine once it has made its cube decision."""
        equities = np.empty((len(ahead), ahead.shape[1] // 2), np.float32)
        kernels.fill_after_cube_decision(
            self.table.rescale, self.table.beavers, ahead, no_double, equities
        )
        return equities

    def choices(self, situations: Situations) -> Situations:
        """From one situation a board, those after no double and after a take: shape (n, 2)."""
        choices = situations.repeat(2).reshape(-1, 2)
        choices[:, 1] = self.table.taken[situations]
        return choices

    def decide(self, choices: Situations, outcomes: Outcomes, no_double: Floats) -> CubeDecisions:
        """From the equities in both `choices`."""
        table = self.table
        equities = np.empty((3, len(choices)), np.float32)
        actions = np.empty((2, len(choices)), np.bool_)
        kernels.fill_decisions(
            table.doubled, table.rescale, table.beavers, choices, no_double, equities, actions
        )
        held, taken, beavered = equities
        doubles, takes = actions
        return CubeDecisions(held, taken, np.ones_like(held), doubles, takes, beavered, outcomes)

    def payoffs(self, stakes: Stakes) -> Floats:
        """The equity of each of the six outcomes, as a resignation offers them: shape (n, 6)."""
        return self.table.payoffs[situations_of(stakes)]

    def worth(self, equities: NDArray[Any], stakes: Stakes) -> NDArray[np.float64]:
        """Equities of shape (n,) or (n, k) as points, or in a match as chances of winning it."""
        loss, win = self.table.singles[situations_of(stakes)].T
        cubes = np.where(stakes["length"] == MONEY, stakes["cube"], 1)
        return np.asarray((cubes * (loss + (win - loss) * (equities.T + 1.0) / 2)).T)

    def save(self, path: Path) -> None:
        tensors = {"match_table": self.match_table, **self.weights._asdict()}
        write_atomically(path, safetensors.numpy.save(tensors, _ABOUT))

    @classmethod
    def load(cls, path: Path) -> Self:
        """From a file that `save` wrote. Any other raises InputError."""
        try:
            with safetensors.safe_open(path, "numpy") as file:
                names = file.keys() if file.metadata() == _ABOUT else []
                tensors = {name: file.get_tensor(name) for name in names}
        except (OSError, safetensors.SafetensorError):
            tensors = {}
        blank = {"match_table": np.zeros(TABLE_SHAPE), **Weights.zeros()._asdict()}
        if _layout(tensors) != _layout(blank):
            raise InputError(f"{path} is not a cube file of version {FORMAT_VERSION}")
        return cls(tensors.pop("match_table"), Weights(**tensors))


def _layout(tensors: dict[str, NDArray[Any]]) -> dict[str, tuple[Any, ...]]:
    return {
        name: (each.shape, each.dtype, np.isfinite(each).all()) for name, each in tensors.items()
    }


def shipped_cube_path() -> Path:
    return Path(str(resources.files("bg.models") / "cube.safetensors"))


@functools.cache
def shipped_cube() -> CubeModel:
    return CubeModel.load(shipped_cube_path())
