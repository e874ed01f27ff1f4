"""The plays of a batch of turns in order of merit, and the filter that keeps the best of them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bg.compiled.jit import brief_kernel
from bg.engine.board import Indices
from bg.engine.moves import Plays
from bg.evaluation.outcomes import Floats, Outcomes
from bg.evaluation.valuers import Appraisal, Valuer


class Filter(NamedTuple):
    """Keep at most this many plays, and only those within this much equity of the first."""

    plays: int
    within: float

    def passing(self, scores: NDArray[np.floating], rows: Indices) -> Indices:
        """Which of these rows, all plays of one turn, it keeps. The best comes first."""
        best_first = rows[np.argsort(-scores[rows], kind="stable")][: self.plays]
        losses = scores[best_first[0]] - scores[best_first]
        return np.asarray(best_first[losses <= self.within])


class Ranking(NamedTuple):
    """One row a play, seen from the side that makes it."""

    plays: Plays
    appraisal: Appraisal
    scores: Floats  # equity, with ties broken
    plies: NDArray[np.int8]  # how deeply each play was judged
    valuer: Valuer

    @property
    def outcomes(self) -> Outcomes:
        return self.appraisal.outcomes

    @property
    def equities(self) -> Floats:
        return self.valuer.equities(self.appraisal)

    def best(self) -> Indices:
        """Each turn's play with the highest score among those judged most deeply."""
        best = np.empty(len(self.plays.offsets) - 1, np.int64)
        _fill_best(self.plays.offsets, self.scores, self.plies, best)
        return best

    def order(self) -> Indices:
        """All plays, turn by turn, from the best to the worst."""
        return np.lexsort((-self.scores, -self.plies, self.plays.turns))

    def passing(self, plies: int, keep: Filter) -> NDArray[np.bool_]:
        """Which of the plays judged at this depth pass a filter."""
        order = self.order()
        firsts = self.plays.offsets[self.plays.turns]
        places = np.empty_like(order)
        places[order] = np.arange(len(order)) - firsts
        close = self.scores >= self.scores[order[firsts]] - keep.within
        return np.asarray((self.plies == plies) & (places < keep.plays) & close)


@brief_kernel
def _fill_best(offsets: Indices, scores: Floats, plies: NDArray[np.int8], best: Indices) -> None:
    for turn in range(len(best)):
        leader = offsets[turn]
        for play in range(leader + 1, offsets[turn + 1]):
            if (plies[play], scores[play]) > (plies[leader], scores[leader]):
                leader = play
        best[turn] = leader
