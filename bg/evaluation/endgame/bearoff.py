"""An evaluator, overruled by the tables once contact is over and a side is bearing off."""

import numpy as np
from numpy.typing import NDArray

from bg.engine.board import HOME, ON_ROLL, WAITING, Boards, Indices
from bg.evaluation.endgame.bounds import race_bounds, race_rows
from bg.evaluation.endgame.graphs import are_small
from bg.evaluation.endgame.one_sided import home_indices
from bg.evaluation.outcomes import OUTCOMES, BoardEvaluator, Outcomes

_WORTH_SKIPPING = 1 / 16  # for a smaller share of a batch, leaving boards out saves no time


class WithBearoff(BoardEvaluator):
    """Another evaluator, whose chances are kept within the tables' bounds."""

    knows_endings = True

    def __init__(self, before: BoardEvaluator) -> None:
        self.before = before

    def estimate(self, boards: Boards) -> Outcomes:
        if not len(races := race_rows(boards)):
            return self.before.estimate(boards)
        bounds = race_bounds(boards, races)
        outcomes = self._estimate_all_but(boards, races[bounds.is_counted])
        bounds.overrule(outcomes)
        return outcomes

    def settles(self, boards: Boards) -> NDArray[np.bool_]:
        """Small bear-offs, and the counted races that have a sure winner."""
        settled = np.zeros(len(boards), np.bool_)
        if len(races := race_rows(boards)):
            bounds = race_bounds(boards, races)
            homes = (home_indices(boards[races], side) for side in (ON_ROLL, WAITING))
            is_small = in_table(boards[races]) & are_small(*homes)
            is_won = (bounds.least[..., 0] == 1).any(axis=1)
            settled[races] = bounds.is_counted & (is_small | is_won)
        return settled

    def _estimate_all_but(self, boards: Boards, skipped: Indices) -> Outcomes:
        if len(skipped) < _WORTH_SKIPPING * len(boards):
            return self.before.estimate(boards)
        outcomes = np.zeros((len(boards), OUTCOMES), np.float32)
        if len(skipped) < len(boards):
            asked = np.ones(len(boards), np.bool_)
            asked[skipped] = False
            outcomes[asked] = self.before.estimate(boards.compress(asked, axis=0))
        return outcomes


def in_table(boards: Boards) -> NDArray[np.bool_]:
    """Whether both sides have everyone home, where the other evaluator never has a say."""
    return np.asarray(~boards[..., HOME + 1 :].any(axis=(-2, -1)))
