"""The score by which plays are compared: their equity, with ties broken."""

import numpy as np

from bg.compiled.jit import brief_kernel, kernel
from bg.engine.board import WAITING, Boards, has_contact, load_sides
from bg.engine.rules import Rules
from bg.evaluation.cube.kernels import dead_equity
from bg.evaluation.cube.situations import Situations
from bg.evaluation.endgame.bearoff import rolls_to_finish, table
from bg.evaluation.outcomes import OUTCOMES, Floats, Outcomes

# In a race, equal plays go to the one that finishes sooner. This is the equity of one roll:
# more than a network's noise in a decided game, and too little to matter in an open one.
_HASTE = 2e-3
# Every play that allows a double and a pass is worth -1. This share of its cubeless equity is added
# to each play, so that such a tie goes to the one that is best if no double comes.
_HOPE = 0.01


def cubeless_scores(after: Boards, outcomes: Outcomes, rules: Rules) -> Floats:
    scores = np.empty(len(after), np.float32)
    _fill_scores(after, outcomes, rules.payoffs, table(), _HASTE, scores)
    return scores


def cubeful_scores(
    after: Boards, outcomes: Outcomes, payoffs: Floats, situations: Situations, equities: Floats
) -> Floats:
    scores = np.empty(len(after), np.float32)
    _fill_cubeful_scores(after, outcomes, payoffs, situations, equities, table(), scores)
    return scores


@kernel
def _fill_scores(
    after: Boards,
    outcomes: Outcomes,
    payoffs: Floats,
    bearoffs: Floats,
    haste: float,
    scores: Floats,
) -> None:
    for row in range(len(after)):
        equity = 0.0
        for outcome in range(OUTCOMES):
            equity += outcomes[row, outcome] * payoffs[outcome]
        theirs, mine = load_sides(after, row)
        if not has_contact(mine, theirs):
            equity -= haste * rolls_to_finish(after, row, WAITING, bearoffs)
        scores[row] = equity


@brief_kernel
def _fill_cubeful_scores(
    after: Boards,
    outcomes: Outcomes,
    payoffs: Floats,
    situations: Situations,
    equities: Floats,
    bearoffs: Floats,
    scores: Floats,
) -> None:
    for row in range(len(after)):
        score = equities[row, 0] + _HOPE * dead_equity(payoffs, situations[row, 0], outcomes, row)
        theirs, mine = load_sides(after, row)
        if not has_contact(mine, theirs):
            score -= _HASTE * rolls_to_finish(after, row, WAITING, bearoffs)
        scores[row] = score
