"""The score by which plays are compared: their equity, with ties broken."""

import numpy as np

from bg.compiled.bits import up_to
from bg.compiled.jit import brief_kernel, kernel
from bg.engine.board import HOME, WAITING, Boards, has_contact, load_sides, occupied
from bg.engine.rules import Rules
from bg.evaluation.cube.kernels import dead_equity
from bg.evaluation.cube.situations import Situations
from bg.evaluation.endgame.one_sided import rolls_to_finish, table
from bg.evaluation.outcomes import OUTCOMES, Floats, Outcomes

# In a race, equal plays go to the one that finishes sooner. This is the equity of one roll:
# more than a network's noise in a decided game, and too little to matter in an open one.
_HASTE = 2e-3
# Every play that allows a double and a pass is worth -1. This share of its cubeless equity is added
# to each play, so that such a tie goes to the one that is best if no double comes.
_HOPE = 0.01
# Against a side that is bearing off, the tables have no noise to outweigh. Both shrink by this
# factor there, so that only true ties are broken.
_COUNTED = 0.02


def cubeless_scores(after: Boards, outcomes: Outcomes, rules: Rules, knows_endings: bool) -> Floats:
    scores = np.empty(len(after), np.float32)
    _fill_scores(after, outcomes, rules.payoffs, table(), _HASTE, knows_endings, scores)
    return scores


def cubeful_scores(
    after: Boards,
    outcomes: Outcomes,
    payoffs: Floats,
    situations: Situations,
    equities: Floats,
    knows_endings: bool,
) -> Floats:
    scores = np.empty(len(after), np.float32)
    _fill_cubeful_scores(
        after, outcomes, payoffs, situations, equities, table(), knows_endings, scores
    )
    return scores


@kernel
def _fill_scores(
    after: Boards,
    outcomes: Outcomes,
    payoffs: Floats,
    bearoffs: Floats,
    haste: float,
    knows_endings: bool,
    scores: Floats,
) -> None:
    for row in range(len(after)):
        equity = 0.0
        for outcome in range(OUTCOMES):
            equity += outcomes[row, outcome] * payoffs[outcome]
        theirs, mine = load_sides(after, row)
        if not has_contact(mine, theirs):
            weight = _COUNTED if knows_endings and occupied(theirs) <= up_to(HOME) else 1.0
            equity -= weight * haste * rolls_to_finish(after, row, WAITING, bearoffs)
        scores[row] = equity


@brief_kernel
def _fill_cubeful_scores(
    after: Boards,
    outcomes: Outcomes,
    payoffs: Floats,
    situations: Situations,
    equities: Floats,
    bearoffs: Floats,
    knows_endings: bool,
    scores: Floats,
) -> None:
    for row in range(len(after)):
        extra = _HOPE * dead_equity(payoffs, situations[row, 0], outcomes, row)
        theirs, mine = load_sides(after, row)
        if not has_contact(mine, theirs):
            extra -= _HASTE * rolls_to_finish(after, row, WAITING, bearoffs)
            extra *= _COUNTED if knows_endings and occupied(theirs) <= up_to(HOME) else 1.0
        scores[row] = equities[row, 0] + extra
