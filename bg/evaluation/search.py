"""Choosing plays, with or without looking ahead. The method is expectimax.

Depth is counted as GNU Backgammon counts it. At 0 plies each afterstate of the roll is evaluated
once. Each further ply replaces an evaluation by the mean of the best replies to all 21 rolls.

An evaluator says how a game will end, and a valuer what that is worth: see `valuers.py`. The search
is the same with the cube and without it. `Search.rank_by` is the place to start reading.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from bg.engine.board import Boards
from bg.engine.dice import ALL_ROLLS, ROLL_CHANCES, Rolls
from bg.engine.moves import Plays, expand
from bg.engine.rules import Rules, margins
from bg.engine.stake import Stakes
from bg.evaluation.cache import Cached
from bg.evaluation.cube.model import CubeDecisions, CubeModel, shipped_cube
from bg.evaluation.outcomes import OUTCOMES, BoardEvaluator, Floats, Outcomes, for_other_side
from bg.evaluation.ranking import Filter, Ranking
from bg.evaluation.valuers import Appraisal, Appraiser, Cubeful, Valuer, valuer_for
from bg.parallel.stopping import check_stop

# The plays that go on to 1 ply, to 2 and to 3.
ROOT_FILTERS = (Filter(8, 0.16), Filter(4, 0.05), Filter(3, 0.015))
MAX_PLIES = len(ROOT_FILTERS)
REPLY_FILTER = Filter(5, 0.16)  # the replies that a pruner passes on, inside a look-ahead
_BOARDS_AT_ONCE = 128  # a look-ahead works in pieces, to bound its memory
_ROLLS = len(ALL_ROLLS)


class Pruner(Protocol):
    """A cheap guess that spares the evaluator a roll's hopeless plays."""

    def shortlist(
        self, boards: Boards, rolls: Rolls, rules: Rules, keep: Filter, prunes_endings: bool
    ) -> Plays:
        """Like `expand`, with only the most promising afterstates of each turn."""


class BestPlays(NamedTuple):
    after: Boards
    outcomes: Outcomes  # for the side that played


class Search:
    """Ranks the plays of a batch of turns, and judges the boards before a roll.

    `first_pass` lets the pruner drop plays before the evaluator sees them. `root_filters[n]` picks
    the plays judged at n plies that go on to n + 1. `cube` replaces the shipped cube model.
    Wherever `stakes` are taken, None means plain games.

    A pruner's guess would spoil what the tables count, so it has no say in an ending. Only the
    trainer, to which speed matters more, `prunes_endings`.
    """

    def __init__(
        self,
        evaluator: BoardEvaluator,
        rules: Rules,
        plies: int = 0,
        pruner: Pruner | None = None,
        first_pass: Filter | None = None,
        root_filters: Sequence[Filter] = ROOT_FILTERS,
        reply_filter: Filter = REPLY_FILTER,
        cube: CubeModel | None = None,
        prunes_endings: bool = False,
    ) -> None:
        self.evaluator = evaluator
        self.rules = rules
        self._pruner = pruner
        self._first_pass = first_pass
        self._prunes_endings = prunes_endings
        self._cube = cube
        # For each further ply: the plays that get there, and the look-ahead that judges them.
        self._deeper: list[tuple[Filter, Appraiser]] = []
        lookahead = None
        for depth in range(plies):
            replies = Search(evaluator, rules, plies=0, pruner=pruner, first_pass=reply_filter)
            lookahead = Cached(Lookahead(replies, lookahead))
            self._deeper.append((root_filters[depth], lookahead))

    @property
    def cube(self) -> CubeModel:
        return self._cube or shipped_cube()

    def choose(self, boards: Boards, rolls: Rolls, stakes: Stakes | None = None) -> BestPlays:
        """Each turn's best play."""
        return self.choose_by(self.valuer(stakes), boards, rolls)

    def rank(
        self,
        boards: Boards,
        rolls: Rolls,
        include: Boards | None = None,
        settle_early: bool = False,
        stakes: Stakes | None = None,
    ) -> Ranking:
        """Each turn's plays, as `rank_by` judges them."""
        return self.rank_by(self.valuer(stakes), boards, rolls, include, settle_early)

    def evaluate(self, boards: Boards) -> Outcomes:
        """Cubeless outcomes for the side on roll, at this search's depth."""
        return self.appraise(boards, self.valuer(None)).outcomes

    def equities(self, boards: Boards, stakes: Stakes | None = None) -> Floats:
        """For the side on roll, before its cube decision and its roll."""
        return self.valuer(stakes).turn_equities(boards, self)

    def equities_by_roll(self, boards: Boards, stakes: Stakes | None = None) -> Floats:
        """For the side on roll once it has thrown each of ALL_ROLLS: shape (n, 21)."""
        valuer = self.valuer(stakes)
        return valuer.equities(Lookahead(self).appraise_rolls(boards, valuer))

    def cube_decisions(self, boards: Boards, stakes: Stakes) -> CubeDecisions:
        """Whether the side on roll should double, and the other take."""
        return Cubeful.at(self.cube, stakes, self.evaluator.knows_endings).decisions(boards, self)

    def appraise(self, boards: Boards, valuer: Valuer) -> Appraisal:
        """For the side on roll, if it rolls without doubling, at this search's depth."""
        if not self._deeper:
            return valuer.appraise_boards(boards, self.evaluator)
        _, deepest = self._deeper[-1]
        return deepest.appraise(boards, valuer)

    def choose_by(self, valuer: Valuer, boards: Boards, rolls: Rolls) -> BestPlays:
        ranking = self.rank_by(valuer, boards, rolls, settle_early=True)
        best = ranking.best()
        after = ranking.plays.after.take(best, axis=0)
        return BestPlays(after, ranking.outcomes.take(best, axis=0))

    def rank_by(
        self,
        valuer: Valuer,
        boards: Boards,
        rolls: Rolls,
        include: Boards | None = None,
        settle_early: bool = False,
    ) -> Ranking:
        """Judge every play with no look-ahead, and then the promising ones a ply deeper each time.

        `include` names one afterstate a turn to judge at full depth, such as the play that was
        made. `settle_early` stops looking at a turn once a single candidate is left.
        """
        plays = self._candidates(boards, rolls)
        valuer = valuer.repeat(plays.offsets[1:] - plays.offsets[:-1])

        # An afterstate has the opponent on roll, so the evaluator answers for the opponent.
        outcomes = for_other_side(self.evaluator.evaluate(plays.after))
        appraisal = valuer.appraise_plays(plays.after, outcomes)
        scores = valuer.scores(plays.after, appraisal)
        ranking = Ranking(plays, appraisal, scores, np.zeros(len(scores), np.int8), valuer)

        for plies, (keep, lookahead) in enumerate(self._deeper):
            chosen = ranking.passing(plies, keep)
            turns = plays.turns
            if include is not None:
                chosen |= (plays.after == include[turns]).all(axis=(1, 2))
            if settle_early:
                chosen &= np.bincount(turns, chosen)[turns] > 1
            _look_deeper(ranking, chosen, lookahead)
            ranking.plies[chosen] = plies + 1
        return ranking

    def _candidates(self, boards: Boards, rolls: Rolls) -> Plays:
        if self._pruner and self._first_pass:
            keep = self._first_pass
            return self._pruner.shortlist(boards, rolls, self.rules, keep, self._prunes_endings)
        return expand(boards, rolls, self.rules)

    def valuer(self, stakes: Stakes | None) -> Valuer:
        return valuer_for(self.rules, stakes, self._cube, self.evaluator.knows_endings)


def _look_deeper(ranking: Ranking, chosen: NDArray[np.bool_], lookahead: Appraiser) -> None:
    """Replace what the ranking holds for some plays by what a look-ahead finds."""
    after = ranking.plays.after[chosen]
    valuer = ranking.valuer.select(chosen)
    appraisal = valuer.appraise_plays_by(after, lookahead)
    ranking.appraisal.outcomes[chosen] = appraisal.outcomes
    ranking.appraisal.cubeful[chosen] = appraisal.cubeful
    ranking.scores[chosen] = valuer.scores(after, appraisal)


class Lookahead(BoardEvaluator):
    """One ply: the mean, over the 21 rolls, of the play that a search makes.

    That play is valued as the search saw it, or by a `deeper` look-ahead. As an evaluator, this is
    the trainer's exact backup.
    """

    def __init__(self, search: Search, deeper: Appraiser | None = None) -> None:
        self._search = search
        self._deeper = deeper

    def estimate(self, boards: Boards) -> Outcomes:
        return _mean(self.by_roll(boards))

    def by_roll(self, boards: Boards) -> Outcomes:
        """Outcomes for the side on roll once it has thrown each of ALL_ROLLS: shape (n, 21, 6)."""
        return self.appraise_rolls(boards, self._search.valuer(None)).outcomes

    def appraise(self, boards: Boards, valuer: Valuer) -> Appraisal:
        """For the side on roll, if it rolls without doubling."""
        evaluator = self._search.evaluator
        outcomes = np.empty((len(boards), OUTCOMES), np.float32)
        cubeful = np.empty((len(boards), valuer.cubes), np.float32)

        # Nobody rolls in a finished game, and an ending that is counted needs no look-ahead.
        settled = margins(boards) > 0
        if valuer.knows_endings:
            settled |= evaluator.settles(boards)
        if settled.any():
            results = valuer.select(settled).appraise_boards(boards[settled], evaluator)
            outcomes[settled] = results.outcomes
            cubeful[settled] = results.cubeful

        by_roll = self.appraise_rolls(boards[~settled], valuer.select(~settled))
        outcomes[~settled] = _bounded_mean(by_roll.outcomes)
        cubeful[~settled] = _bounded_mean(by_roll.cubeful)
        return Appraisal(outcomes, cubeful)

    def appraise_rolls(self, boards: Boards, valuer: Valuer) -> Appraisal:
        """After each of ALL_ROLLS: outcomes of shape (n, 21, 6), and equities (n, 21, k)."""
        outcomes = np.empty((len(boards), _ROLLS, OUTCOMES), np.float32)
        cubeful = np.empty((len(boards), _ROLLS, valuer.cubes), np.float32)
        for start in range(0, len(boards), _BOARDS_AT_ONCE):
            check_stop()
            rows = slice(start, start + _BOARDS_AT_ONCE)
            found = self._play_every_roll(boards[rows], valuer.select(rows))
            outcomes[rows] = found.outcomes.reshape(outcomes[rows].shape)
            cubeful[rows] = found.cubeful.reshape(cubeful[rows].shape)
        return Appraisal(outcomes, cubeful)

    def _play_every_roll(self, boards: Boards, valuer: Valuer) -> Appraisal:
        """The best play's worth to the side on roll, in 21 rows for each board."""
        rolls = np.tile(ALL_ROLLS, (len(boards), 1))
        boards = boards.repeat(_ROLLS, axis=0)
        valuer = valuer.repeat(_ROLLS)
        best = self._search.choose_by(valuer.deciding(), boards, rolls)
        if self._deeper:
            return valuer.appraise_plays_by(best.after, self._deeper)
        return valuer.appraise_plays(best.after, best.outcomes)


def _mean(by_roll: Floats) -> Floats:
    return np.asarray((by_roll * ROLL_CHANCES[:, None]).sum(axis=1))


def _bounded_mean(by_roll: Floats) -> Floats:
    """Rounding cannot take this beyond the best or worst roll, so a certain result stays exact."""
    return np.asarray(_mean(by_roll).clip(by_roll.min(axis=1), by_roll.max(axis=1)))
