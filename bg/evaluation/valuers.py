"""What six chances are worth: the rules' points, or an equity with the cube and the score.

The network knows nothing of the cube, and the search never asks whether there is one. Each question
that the search is asked comes with a valuer, which has one row for each board. It turns the
evaluator's outcomes into the number that picks the play. docs/equations.md has both in symbols.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from bg.engine.board import BOARD_SIZE, Boards, Indices, turned
from bg.engine.rules import Rules
from bg.engine.stake import Stakes
from bg.evaluation.cube.model import CubeDecisions, CubeModel, shipped_cube
from bg.evaluation.cube.situations import Situations, situations_of
from bg.evaluation.outcomes import BoardEvaluator, Floats, Outcomes, for_other_side
from bg.evaluation.scores import cubeful_scores, cubeless_scores


class Appraisal(NamedTuple):
    """What boards are worth to one side."""

    outcomes: Outcomes
    # (n, k): an equity for each of the k cubes that the valuer follows, which may be none.
    # A look-ahead must back these up beside the outcomes, since their mean does not give them.
    cubeful: Floats


class Appraiser(Protocol):
    """A search or a look-ahead."""

    def appraise(self, boards: Boards, valuer: "Valuer") -> Appraisal:
        """For the side on roll, if it rolls without doubling."""


class Valuer(ABC):
    """What is at stake in each row of a batch."""

    knows_endings: bool  # whether the evaluator has the tables, so that bear-offs are solved

    @property
    @abstractmethod
    def cubes(self) -> int:
        """How many cubes it follows for each board."""

    @abstractmethod
    def appraise_boards(self, boards: Boards, evaluator: BoardEvaluator) -> Appraisal:
        """With no look-ahead, for the side on roll if it rolls without doubling."""

    @abstractmethod
    def appraise_plays(self, after: Boards, outcomes: Outcomes) -> Appraisal:
        """With no look-ahead, for the side that played. `outcomes` are that side's."""

    @abstractmethod
    def appraise_plays_by(self, after: Boards, deeper: Appraiser) -> Appraisal:
        """For the side that played, by what `deeper` makes of the opponent's turn."""

    @abstractmethod
    def equities(self, appraisal: Appraisal) -> Floats:
        """One number for each set of outcomes."""

    @abstractmethod
    def scores(self, after: Boards, appraisal: Appraisal) -> Floats:
        """The equities of plays, with ties broken."""

    @abstractmethod
    def turn_equities(self, boards: Boards, appraiser: Appraiser) -> Floats:
        """For the side on roll, before any cube decision that it has."""

    @abstractmethod
    def cache_keys(self, boards: Boards) -> list[bytes]:
        """Equal for rows that have the same answer."""

    @abstractmethod
    def select(self, rows: NDArray[Any] | slice) -> Self:
        """The valuer of some of the rows."""

    @abstractmethod
    def repeat(self, counts: Indices | int) -> Self:
        """With each row repeated, as for each of a board's rolls or plays."""

    @abstractmethod
    def deciding(self) -> Self:
        """With only the cube for which the plays are picked."""


@dataclass(slots=True)
class Cubeless(Valuer):
    """Each outcome is worth the points that the rules give it, in every row."""

    rules: Rules
    knows_endings: bool = False

    @property
    def cubes(self) -> int:
        return 0

    def appraise_boards(self, boards: Boards, evaluator: BoardEvaluator) -> Appraisal:
        return _without_cubes(evaluator.evaluate(boards))

    def appraise_plays(self, after: Boards, outcomes: Outcomes) -> Appraisal:
        return _without_cubes(outcomes)

    def appraise_plays_by(self, after: Boards, deeper: Appraiser) -> Appraisal:
        theirs = deeper.appraise(after, self)
        return _without_cubes(for_other_side(theirs.outcomes))

    def equities(self, appraisal: Appraisal) -> Floats:
        return self.rules.equity(appraisal.outcomes)

    def scores(self, after: Boards, appraisal: Appraisal) -> Floats:
        return cubeless_scores(after, appraisal.outcomes, self.rules, self.knows_endings)

    def turn_equities(self, boards: Boards, appraiser: Appraiser) -> Floats:
        return self.equities(appraiser.appraise(boards, self))

    def cache_keys(self, boards: Boards) -> list[bytes]:
        return [board.tobytes() for board in boards]

    def select(self, rows: NDArray[Any] | slice) -> Self:
        return self

    def repeat(self, counts: Indices | int) -> Self:
        return self

    def deciding(self) -> Self:
        return self


@dataclass(slots=True)
class Cubeful(Valuer):
    """Each row has its own cube and score, and the cube model values the outcomes there.

    Before each roll a side may double, so each ply of a look-ahead follows twice as many cubes:
    those that were held, and the same once a double is taken. The first of them picks the plays.
    """

    model: CubeModel
    # (n, k): each is the number of a cube and score in `model.table`, for the side that is valued.
    situations: Situations
    knows_endings: bool = False

    @classmethod
    def at(cls, model: CubeModel, stakes: Stakes, knows_endings: bool = False) -> Self:
        return cls(model, situations_of(stakes)[:, None], knows_endings)

    @property
    def cubes(self) -> int:
        return int(self.situations.shape[1])

    def appraise_boards(self, boards: Boards, evaluator: BoardEvaluator) -> Appraisal:
        both = evaluator.evaluate(np.concatenate([boards, turned(boards)]))
        outcomes = both[: len(boards)]
        off_roll = both[len(boards) :]
        equities = self.model.no_double(boards, outcomes, self.situations, off_roll)
        if len(rows := self._bearoffs(boards, outcomes)):
            solver = self.model.bearoffs
            equities[rows] = solver.no_double(boards[rows], outcomes[rows], self.situations[rows])
        return Appraisal(outcomes, equities)

    def appraise_plays(self, after: Boards, outcomes: Outcomes) -> Appraisal:
        # The opponent is on roll, and may double first. So find what the board is worth to it with
        # the cube as it is, and once a double is taken, and then let both sides choose.
        theirs = for_other_side(outcomes)
        ahead = self.model.next_situations(self.situations, theirs)
        their_equities = self.model.no_double(after, theirs, ahead)
        if len(rows := self._bearoffs(after, theirs)):
            solver = self.model.bearoffs
            ahead[rows] = self.model.next_situations(self.situations[rows])  # with every double
            their_equities[rows] = solver.no_double(after[rows], theirs[rows], ahead[rows])
        return Appraisal(outcomes, self.model.after_cube_decision(ahead, their_equities))

    def appraise_plays_by(self, after: Boards, deeper: Appraiser) -> Appraisal:
        # The same, but the opponent's equities come from the look-ahead, and not from the formula.
        ahead = self.model.next_situations(self.situations)
        theirs = deeper.appraise(after, self._in(ahead))
        mine = self.model.after_cube_decision(ahead, theirs.cubeful)
        return Appraisal(for_other_side(theirs.outcomes), mine)

    def equities(self, appraisal: Appraisal) -> Floats:
        return appraisal.cubeful[..., 0]

    def scores(self, after: Boards, appraisal: Appraisal) -> Floats:
        payoffs = self.model.table.payoffs
        outcomes, equities = appraisal
        return cubeful_scores(
            after, outcomes, payoffs, self.situations, equities, self.knows_endings
        )

    def turn_equities(self, boards: Boards, appraiser: Appraiser) -> Floats:
        return self.decisions(boards, appraiser).equities

    def decisions(self, boards: Boards, appraiser: Appraiser) -> CubeDecisions:
        """Whether the side on roll should double, and the other take."""
        choices = self.model.choices(self.situations[:, 0])
        outcomes, equities = appraiser.appraise(boards, self._in(choices))
        return self.model.decide(choices, outcomes, equities)

    def cache_keys(self, boards: Boards) -> list[bytes]:
        rows = np.hstack([boards.reshape(-1, BOARD_SIZE), self.situations.view(np.int8)])
        return [row.tobytes() for row in rows]

    def select(self, rows: NDArray[Any] | slice) -> Self:
        return self._in(self.situations[rows])

    def repeat(self, counts: Indices | int) -> Self:
        return self._in(self.situations.repeat(counts, axis=0))

    def deciding(self) -> Self:
        return self._in(self.situations[:, :1].copy())

    def _in(self, situations: Situations) -> Self:
        return type(self)(self.model, situations, self.knows_endings)

    def _bearoffs(self, boards: Boards, outcomes: Outcomes) -> Indices:
        """The rows that are solved, in place of the formula."""
        if not self.knows_endings:
            return np.empty(0, np.int64)
        return self.model.bearoffs.rows(boards, outcomes)


def valuer_for(
    rules: Rules, stakes: Stakes | None, model: CubeModel | None, knows_endings: bool
) -> Valuer:
    """Plain games have no stakes. `model` replaces the shipped cube model."""
    if stakes is None:
        return Cubeless(rules, knows_endings)
    return Cubeful.at(model or shipped_cube(), stakes, knows_endings)


def _without_cubes(outcomes: Outcomes) -> Appraisal:
    return Appraisal(outcomes, np.empty((len(outcomes), 0), np.float32))
