"""Choosing plays, with or without looking ahead.

Depth is counted as GNU Backgammon counts it. At 0 plies each result of the roll is evaluated once.
Each further ply replaces an evaluation by the mean, over the next 21 rolls, of the best reply.

An evaluator's answer is valued by the rules' points, or given `stakes`, with each row's cube and
score. The look-ahead then carries every cube that could be in play, and each side makes its cube
decision before each roll.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from bg.engine.board import BOARD_SIZE, Boards, turned
from bg.engine.dice import ALL_ROLLS, ROLL_CHANCES, Rolls
from bg.engine.moves import Plays, expand
from bg.engine.rules import Rules, margins
from bg.engine.stake import Stakes
from bg.evaluation.cube.model import CubeDecisions, CubeModel, shipped_cube
from bg.evaluation.cube.situations import Situations, situations_of
from bg.evaluation.outcomes import OUTCOMES, BoardEvaluator, Floats, Outcomes, for_other_side
from bg.evaluation.scores import Filter as Filter
from bg.evaluation.scores import Ranking as Ranking
from bg.evaluation.scores import cubeful_scores, cubeless_scores, passing
from bg.parallel.stopping import check_stop


class Pruner(Protocol):
    """A cheap judge that spares the evaluator a roll's hopeless plays."""

    def shortlist(self, boards: Boards, rolls: Rolls, rules: Rules, keep: Filter) -> Plays:
        """Like `expand`, with only the most promising results of each turn."""


MAX_PLIES = 2
ROOT_FILTERS = (Filter(8, 0.16), Filter(4, 0.05))  # the plays that go on to 1 ply, and to 2
REPLY_FILTER = Filter(5, 0.16)  # the replies that a pruner passes on, inside a look-ahead
_BOARDS_AT_ONCE = 128  # a look-ahead works in pieces, to bound its memory
_CACHE_SIZE = 50_000


class Appraisal(NamedTuple):
    """What boards are worth to one side."""

    outcomes: Outcomes
    equities: Floats | None = None  # (n, k), in k situations a board; None with no cube


class Judge(Protocol):
    def appraise(self, boards: Boards, situations: Situations | None) -> Appraisal:
        """For the side on roll, if it rolls without doubling."""


class BestPlays(NamedTuple):
    after: Boards
    outcomes: Outcomes  # for the side that played


class Search:
    """Ranks the plays of a batch of turns, and judges the boards before a roll.

    `first_pass` lets the pruner drop plays before the evaluator sees them. `root_filters[n]` picks
    the plays judged at n plies that go on to n + 1. `cube` replaces the shipped cube model.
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
    ) -> None:
        self.evaluator = evaluator
        self.rules = rules
        self._pruner = pruner
        self._first_pass = first_pass
        self._cube = cube
        self._deeper: list[tuple[Filter, Judge]] = []
        deeper = None
        for keep in root_filters[:plies]:
            replies = Search(evaluator, rules, 0, pruner, reply_filter, cube=cube)
            deeper = Cached(Lookahead(replies, deeper))
            self._deeper.append((keep, deeper))

    @property
    def cube(self) -> CubeModel:
        return self._cube or shipped_cube()

    def choose(self, boards: Boards, rolls: Rolls, stakes: Stakes | None = None) -> BestPlays:
        """Each turn's best play."""
        return self.choose_in(boards, rolls, _situations(stakes))

    def choose_in(self, boards: Boards, rolls: Rolls, situations: Situations | None) -> BestPlays:
        """`choose`, given each turn's situation as a column of shape (n, 1)."""
        ranking = self._rank(boards, rolls, situations, None, settle_early=True)
        best = ranking.best()
        return BestPlays(
            ranking.plays.after.take(best, axis=0), ranking.outcomes.take(best, axis=0)
        )

    def rank(
        self,
        boards: Boards,
        rolls: Rolls,
        include: Boards | None = None,
        settle_early: bool = False,
        stakes: Stakes | None = None,
    ) -> Ranking:
        """Judge each turn's plays, the promising ones more deeply.

        `include` names one result a turn to judge at full depth, such as the play that was made.
        `settle_early` stops looking at a turn once a single candidate is left.
        """
        return self._rank(boards, rolls, _situations(stakes), include, settle_early)

    def evaluate(self, boards: Boards) -> Outcomes:
        """Cubeless outcomes for the side on roll, at this search's depth."""
        return self.appraise(boards, None).outcomes

    def equities(self, boards: Boards, stakes: Stakes | None = None) -> Floats:
        """For the side on roll, before its cube decision and its roll."""
        if stakes is None:
            return self.rules.equity(self.evaluate(boards))
        return self.cube_decisions(boards, stakes).equities

    def equities_by_roll(self, boards: Boards, stakes: Stakes | None = None) -> Floats:
        """For the side on roll once it has thrown each of ALL_ROLLS: shape (n, 21)."""
        outcomes, equities = Lookahead(self).appraise_rolls(boards, _situations(stakes))
        return self.rules.equity(outcomes) if equities is None else equities[..., 0]

    def cube_decisions(self, boards: Boards, stakes: Stakes) -> CubeDecisions:
        """Whether the side on roll should double, and the other take."""
        choices = self.cube.choices(stakes)
        outcomes, equities = self.appraise(boards, choices)
        assert equities is not None
        return self.cube.decide(choices, outcomes, equities)

    def appraise(self, boards: Boards, situations: Situations | None) -> Appraisal:
        """As a Judge, at this search's depth."""
        if self._deeper:
            return self._deeper[-1][1].appraise(boards, situations)
        outcomes = self.evaluator.evaluate(boards)
        if situations is None:
            return Appraisal(outcomes)
        passed = self.evaluator.evaluate(turned(boards))
        return Appraisal(outcomes, self.cube.no_double(boards, outcomes, situations, passed))

    def afterstates(
        self, after: Boards, situations: Situations | None, by: Judge | Outcomes
    ) -> Appraisal:
        """What the boards after plays are worth to the side that played.

        `by` is a judge to ask, or the boards' outcomes for the next player.
        """
        if situations is None:
            theirs = by if isinstance(by, np.ndarray) else by.appraise(after, None).outcomes
            return Appraisal(for_other_side(theirs))
        if isinstance(by, np.ndarray):
            replies = self.cube.replies(situations, by)
            by_them = Appraisal(by, self.cube.no_double(after, by, replies))
        else:
            replies = self.cube.replies(situations)
            by_them = by.appraise(after, replies)
        assert by_them.equities is not None
        equities = self.cube.after_reply(replies, by_them.equities)
        return Appraisal(for_other_side(by_them.outcomes), equities)

    def _rank(
        self,
        boards: Boards,
        rolls: Rolls,
        situations: Situations | None,
        include: Boards | None,
        settle_early: bool,
    ) -> Ranking:
        if self._pruner and self._first_pass:
            plays = self._pruner.shortlist(boards, rolls, self.rules, self._first_pass)
        else:
            plays = expand(boards, rolls, self.rules)
        if situations is not None:
            situations = situations.repeat(plays.offsets[1:] - plays.offsets[:-1], axis=0)
        static = self.evaluator.evaluate(plays.after)
        outcomes, scores, cubeful = self._scored(plays.after, situations, static)
        depths = np.zeros(len(scores), np.int8)
        ranking = Ranking(plays, outcomes, scores, depths, self.rules, cubeful)
        for plies, (keep, deeper) in enumerate(self._deeper):
            chosen = passing(ranking, plies, keep)
            owners = plays.owners
            if include is not None:
                chosen |= (plays.after == include[owners]).all(axis=(1, 2))
            if settle_early:
                chosen &= np.bincount(owners, chosen)[owners] > 1
            judged = self._scored(plays.after[chosen], _rows(situations, chosen), deeper)
            for column, better in zip((outcomes, scores, cubeful), judged, strict=True):
                if column is not None:
                    column[chosen] = better
            depths[chosen] = plies + 1
        return ranking

    def _scored(
        self, after: Boards, situations: Situations | None, by: Judge | Outcomes
    ) -> tuple[Outcomes, Floats, Floats | None]:
        """Each play's outcomes, score and cubeful equity."""
        outcomes, equities = self.afterstates(after, situations, by)
        if situations is None or equities is None:
            return outcomes, cubeless_scores(after, outcomes, self.rules), None
        scores = cubeful_scores(after, outcomes, self.cube.table.payoffs, situations, equities)
        return outcomes, scores, equities[:, 0]


class Lookahead(BoardEvaluator):
    """The mean, over the 21 rolls, of the play that a search makes.

    That play is valued as the search saw it, or by a `deeper` judge. Of several situations a
    board, the first picks the play.
    """

    def __init__(self, search: Search, deeper: Judge | None = None) -> None:
        self._search = search
        self._deeper = deeper

    def estimate(self, boards: Boards) -> Outcomes:
        return _mean(self.by_roll(boards))

    def by_roll(self, boards: Boards) -> Outcomes:
        """Outcomes for the side on roll once it has thrown each of ALL_ROLLS: shape (n, 21, 6)."""
        return self.appraise_rolls(boards, None).outcomes

    def appraise(self, boards: Boards, situations: Situations | None) -> Appraisal:
        by_roll = self.appraise_rolls(boards, situations)
        outcomes = _bounded_mean(by_roll.outcomes)
        if (over := margins(boards) > 0).any():
            outcomes[over] = self._search.evaluator.evaluate(boards[over])
        if situations is None or by_roll.equities is None:
            return Appraisal(outcomes)
        equities = _bounded_mean(by_roll.equities)
        cube = self._search.cube
        if over.any():
            equities[over] = cube.no_double(boards[over], outcomes[over], situations[over])
        return Appraisal(outcomes, equities)

    def appraise_rolls(self, boards: Boards, situations: Situations | None) -> Appraisal:
        """After each of ALL_ROLLS: outcomes of shape (n, 21, 6), and equities (n, 21, k)."""
        search = self._search
        rolls = len(ALL_ROLLS)
        count = len(boards)
        columns = 0 if situations is None else situations.shape[1]
        outcomes = np.empty((count, rolls, OUTCOMES), np.float32)
        equities = np.empty((count, rolls, columns), np.float32)
        for start in range(0, count, _BOARDS_AT_ONCE):
            check_stop()
            rows = slice(start, start + _BOARDS_AT_ONCE)
            piece = np.repeat(boards[rows], rolls, axis=0)
            carried = None
            first = None
            if situations is not None:
                carried = np.repeat(situations[rows], rolls, axis=0)
                first = carried[:, :1].copy()
            dice = np.tile(ALL_ROLLS, (len(piece) // rolls, 1))
            after, seen = search.choose_in(piece, dice, first)
            if self._deeper or carried is not None:
                by = self._deeper or for_other_side(seen)
                seen, values = search.afterstates(after, carried, by)
                if values is not None:
                    equities[rows] = values.reshape(-1, rolls, columns)
            outcomes[rows] = seen.reshape(-1, rolls, OUTCOMES)
        return Appraisal(outcomes, equities if columns else None)


class Cached:
    """Remembers a slow judge's answers. Different plays often lead to the same positions."""

    def __init__(self, slow: Judge) -> None:
        self._slow = slow
        self._known: dict[bytes, bytes] = {}

    def appraise(self, boards: Boards, situations: Situations | None) -> Appraisal:
        if len(self._known) > _CACHE_SIZE:
            self._known = {}
        known = self._known  # another thread may replace the attribute, but never empties this
        asked = boards.reshape(-1, BOARD_SIZE)
        columns = OUTCOMES
        if situations is not None:
            asked = np.hstack([asked, situations.view(np.int8)])
            columns += situations.shape[1]
        keys = [question.tobytes() for question in asked]
        missing = {key: row for row, key in enumerate(keys) if key not in known}
        rows = np.fromiter(missing.values(), np.int64)
        found = self._slow.appraise(boards[rows], _rows(situations, rows))
        answers = np.hstack([part for part in found if part is not None])
        known.update(zip(missing, (answer.tobytes() for answer in answers), strict=True))
        joined = np.frombuffer(b"".join(known[key] for key in keys), np.float32)
        outcomes, equities = map(np.copy, np.hsplit(joined.reshape(-1, columns), [OUTCOMES]))
        return Appraisal(outcomes, None if situations is None else equities)


def _situations(stakes: Stakes | None) -> Situations | None:
    return None if stakes is None else situations_of(stakes)[:, None]


def _rows(situations: Situations | None, rows: NDArray[Any]) -> Situations | None:
    return None if situations is None else situations[rows]


def _mean(by_roll: Floats) -> Floats:
    return np.asarray((by_roll * ROLL_CHANCES[:, None]).sum(axis=1))


def _bounded_mean(by_roll: Floats) -> Floats:
    """Rounding cannot take this beyond the best or worst roll, so a certain result stays exact."""
    return np.asarray(_mean(by_roll).clip(by_roll.min(axis=1), by_roll.max(axis=1)))
