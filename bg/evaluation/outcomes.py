"""The six ways a game can end, and the interface of all that estimates their chances."""

from abc import ABC, abstractmethod
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from bg.compiled.jit import brief_kernel, inline
from bg.engine.board import OFF, ON_ROLL, WAITING, Boards, has_contact, load_sides
from bg.engine.rules import BACKGAMMON, SINGLE, UNFINISHED, margin_against, margin_of

# Shape (n, 6), each row summing to one, for the side on roll. A gammon here is no backgammon.
Outcomes: TypeAlias = NDArray[np.float32]
Floats: TypeAlias = NDArray[np.float32]

OUTCOMES = 6
WIN, WIN_GAMMON, WIN_BACKGAMMON, LOSE, LOSE_GAMMON, LOSE_BACKGAMMON = range(OUTCOMES)
RULED_OUT = -1e4  # the logit of what cannot happen; infinity would turn 0 * log(0) into NaN
_OTHER_SIDE = np.array([LOSE, LOSE_GAMMON, LOSE_BACKGAMMON, WIN, WIN_GAMMON, WIN_BACKGAMMON])


class BoardEvaluator(ABC):
    """Maps boards to outcomes for the side on roll, in input order. Safe to share between threads.

    A board's outcomes never depend on the rest of the batch.
    """

    knows_endings = False  # whether it uses the tables in `endgame/`, as its valuer then does

    def evaluate(self, boards: Boards) -> Outcomes:
        """Estimates for games still going, and the exact result of finished ones."""
        outcomes = self.estimate(boards)
        _score_finished(boards, outcomes)
        return outcomes

    @abstractmethod
    def estimate(self, boards: Boards) -> Outcomes:
        """A new array. The rows of finished games may hold anything."""

    def settles(self, boards: Boards) -> NDArray[np.bool_]:
        """Which boards it counts to the end, so that they need no look-ahead."""
        return np.zeros(len(boards), np.bool_)


def empty_outcomes(count: int) -> Outcomes:
    return np.empty((count, OUTCOMES), np.float32)


def for_other_side(outcomes: Outcomes) -> Outcomes:
    """The same chances as the opponent sees them."""
    return outcomes.take(_OTHER_SIDE, axis=-1)


@brief_kernel
def _score_finished(boards: Boards, outcomes: Outcomes) -> None:
    for row in range(len(boards)):
        margin = margin_of(boards, row)
        if margin != UNFINISHED:
            for outcome in range(OUTCOMES):
                outcomes[row, outcome] = outcome == LOSE + margin - 1


@inline
def possible_mask(boards: Boards, row: int) -> int:
    """A bit for each outcome that can still happen."""
    mine, theirs = load_sides(boards, row)
    contact = has_contact(mine, theirs)
    mask = 0
    for loser, first in ((WAITING, WIN), (ON_ROLL, LOSE)):
        worst = SINGLE
        if boards[row, loser, OFF] == 0:
            worst = BACKGAMMON if contact else margin_against(boards, row, loser)
        mask |= (1 << worst) - 1 << first
    return mask


@brief_kernel
def _fill_possible(boards: Boards, result: NDArray[np.bool_]) -> None:
    for row in range(len(boards)):
        mask = possible_mask(boards, row)
        for outcome in range(OUTCOMES):
            result[row, outcome] = mask >> outcome & 1


def possible(boards: Boards) -> NDArray[np.bool_]:
    """Which outcomes can still happen: a side with a checker off cannot lose a gammon."""
    result = np.empty((len(boards), OUTCOMES), np.bool_)
    _fill_possible(boards, result)
    return result
