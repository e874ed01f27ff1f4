"""Bear-offs at any cube and score, by solving them for both sides in place of a formula."""

import functools
from typing import NamedTuple

import numpy as np

from bg.engine.board import ON_ROLL, WAITING, Boards, Indices
from bg.evaluation.cube.situations import (
    NONE,
    PLAIN_MONEY,
    Situations,
    SituationTable,
    scores_of,
    without_money_rules,
)
from bg.evaluation.endgame.bounds import race_rows
from bg.evaluation.endgame.graphs import are_small, money_solution, small_graph, stand_in_graph
from bg.evaluation.endgame.one_sided import home_indices
from bg.evaluation.endgame.two_sided import NO_DOUBLE, Cubes, Solution, solve, solve_from
from bg.evaluation.outcomes import LOSE, LOSE_BACKGAMMON, WIN, WIN_BACKGAMMON, Floats, Outcomes

_DECIDED = 1e-5  # if a side has no more chance than this, the cube changes nothing
# The latest solutions are kept, up to both of these.
_SOLUTIONS_KEPT = 200
_BYTES_KEPT = 100_000_000


class Family(NamedTuple):
    """Situations of one side that include all that doubles by either side can lead to."""

    situations: Situations  # in order
    cubes: Cubes  # one for each, and then one that is never turned


def family_of(table: SituationTable, situations: frozenset[int]) -> Family:
    def doubles(mine: Situations) -> Situations:
        """My situations once my double is taken, and once theirs is."""
        return np.array([table.doubled[mine], table.turned[table.doubled[table.turned[mine]]]])

    members = np.array(sorted(situations), np.int32)
    while len(new := np.setdiff1d(doubles(members), [NONE, *members])):
        members = np.union1d(members, new)

    doubled = np.full((2, len(members) + 1), NO_DOUBLE)
    after = doubles(members)
    doubled[:, :-1] = np.where(after == NONE, NO_DOUBLE, members.searchsorted(after))
    rescale = np.zeros((*doubled.shape, 2), np.float32)
    rescale[:, :-1] = table.rescale[[members, table.turned[members]]]
    return Family(members, Cubes(doubled, rescale))


class BearoffCube:
    """Safe to share between threads. What it remembers only saves time."""

    def __init__(self, table: SituationTable) -> None:
        self._table = table
        self._latest: list[tuple[frozenset[int], Situations, Solution]] = []

    @functools.cached_property
    def _live(self) -> Situations:
        """Each situation without the rules that only gammons need, or NONE if no cube is alive."""
        table = self._table
        is_live = (table.doubled != NONE) | (table.doubled[table.turned] != NONE)
        return np.where(is_live, without_money_rules(np.arange(len(is_live))), NONE)

    def rows(self, boards: Boards, outcomes: Outcomes) -> Indices:
        """The boards that it is for: both sides are home, and either can still win."""
        if not len(rows := race_rows(boards, sides_home=2)):
            return rows
        wins = outcomes.take(rows, axis=0)[:, WIN:LOSE].sum(axis=1)
        return rows.compress(abs(wins - 0.5) < 0.5 - _DECIDED)

    def no_double(self, boards: Boards, outcomes: Outcomes, situations: Situations) -> Floats:
        """As `CubeModel.no_double`, for boards that `rows` picks.

        It is the equity with a dead cube, plus what the solution gains by a live one. For stand-ins
        that gain is much more exact than their equity, and this way leaves the gammons in.
        """
        payoffs = self._table.payoffs.take(situations, axis=0)
        equities = (payoffs * outcomes[:, None]).sum(axis=2)
        live = self._live[situations]
        if live.max() == NONE:
            return np.asarray(equities)

        # A solution serves one score, and either small homes or stand-ins.
        mine = home_indices(boards, ON_ROLL)
        theirs = home_indices(boards, WAITING)
        groups = 2 * scores_of(live) + are_small(mine, theirs)[:, None]
        for group in set(groups[live != NONE].tolist()):
            rows, columns = (groups == group).nonzero()
            homes = mine[rows], theirs[rows]
            asked = live[rows, columns]
            solved, solution = self._solution(frozenset(asked.tolist()), group % 2, *homes)
            equities[rows, columns] += solution.gains(*homes, solved.searchsorted(asked))
        equities = np.minimum(equities, payoffs[..., WIN_BACKGAMMON])
        return np.asarray(np.maximum(equities, payoffs[..., LOSE_BACKGAMMON]))

    def _solution(
        self, asked: frozenset[int], is_small: int, mine: Indices, theirs: Indices
    ) -> tuple[Situations, Solution]:
        """One for at least these situations and homes, and all the situations that it is for."""
        if is_small and asked.issubset(PLAIN_MONEY):
            return np.array(PLAIN_MONEY), money_solution()

        graph = small_graph() if is_small else stand_in_graph()
        latest = self._latest  # another thread may replace the attribute, but never changes this
        for known, situations, solution in latest:
            if asked <= known and solution.graph is graph and solution.covers(mine, theirs):
                return situations, solution

        situations, cubes = family_of(self._table, asked)
        solution = solve_from(graph, cubes, mine, theirs) if is_small else solve(graph, cubes)
        latest = [(frozenset(situations.tolist()), situations, solution), *latest]
        sizes = np.cumsum([each.flat.nbytes for *_, each in latest])
        self._latest = latest[: np.searchsorted(sizes, _BYTES_KEPT)][:_SOLUTIONS_KEPT]
        return situations, solution
