"""The scores by which plays are compared, and the order that they give."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bg.compiled.jit import brief_kernel, kernel
from bg.engine.board import WAITING, Boards, Indices, has_contact, load_sides
from bg.engine.moves import Plays
from bg.engine.rules import Rules
from bg.evaluation.cube.kernels import dead_equity
from bg.evaluation.cube.situations import Situations
from bg.evaluation.endgame.bearoff import rolls_to_finish, table
from bg.evaluation.outcomes import OUTCOMES, Floats, Outcomes

# In a race, equal plays go to the one that finishes sooner. This is the equity of one roll:
# more than a network's noise in a decided game, and too little to matter in an open one.
_HASTE = 2e-3
# Plays that all allow a double and a pass go to the best with no cube, in case no double comes.
_HOPE = 0.01


class Filter(NamedTuple):
    """Keep at most this many plays, and only those within this much equity of the first."""

    plays: int
    within: float


class Ranking(NamedTuple):
    """The plays of a batch of turns. Outcomes and scores are for the side that plays."""

    plays: Plays
    outcomes: Outcomes
    scores: Floats  # equity, with ties in a race broken
    plies: NDArray[np.int8]  # how deeply each play was judged
    rules: Rules
    cubeful: Floats | None = None

    @property
    def equities(self) -> Floats:
        """With the cube and at the score, if the turns had stakes."""
        return self.rules.equity(self.outcomes) if self.cubeful is None else self.cubeful

    def best(self) -> Indices:
        """Each turn's play with the highest score among those judged most deeply."""
        best = np.empty(len(self.plays.offsets) - 1, np.int64)
        _fill_best(self.plays.offsets, self.scores, self.plies, best)
        return best

    def order(self) -> Indices:
        """All plays, turn by turn, from the best to the worst."""
        return np.lexsort((-self.scores, -self.plies, self.plays.owners))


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


def passing(ranking: Ranking, plies: int, keep: Filter) -> NDArray[np.bool_]:
    """Which of the plays judged at this depth pass a filter."""
    order = ranking.order()
    owners = ranking.plays.owners
    firsts = ranking.plays.offsets[owners]
    places = np.empty_like(order)
    places[order] = np.arange(len(order)) - firsts
    close = ranking.scores >= ranking.scores[order[firsts]] - keep.within
    return np.asarray((ranking.plies == plies) & (places < keep.plays) & close)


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


@brief_kernel
def _fill_best(offsets: Indices, scores: Floats, plies: NDArray[np.int8], best: Indices) -> None:
    for turn in range(len(best)):
        leader = offsets[turn]
        for play in range(leader + 1, offsets[turn + 1]):
            if (plies[play], scores[play]) > (plies[leader], scores[leader]):
                leader = play
        best[turn] = leader
