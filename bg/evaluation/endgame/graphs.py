"""The two sets of homes that are solved for both sides.

Small homes are solved as they are. All the others are too many for that, so
those that need about the same rolls share a stand-in.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bg.engine.board import Indices
from bg.engine.dice import ROLL_WAYS
from bg.evaluation.endgame import one_sided
from bg.evaluation.endgame.one_sided import HOMES, MEAN, all_homes, home_pips, home_plays
from bg.evaluation.endgame.storage import CERTAIN, Arrays, Counts, stored
from bg.evaluation.endgame.two_sided import NO_DOUBLE, Cubes, PlayGraph, Solution, solve

# A home is small if it has this few checkers, or this few pips. Either way, it has one off.
SMALL_CHECKERS = 6
SMALL_PIPS = 14
_SLACK = 0.45  # in rolls. Leaving out the plays beyond it changes no equity, and halves the work
LARGE = -1  # in place of a small home's node
# Homes share a stand-in if they agree, in steps of these, in the logarithm of their mean rolls and
# in the standard deviation of their rolls.
_MEAN_STEP = 0.035
_SPREAD_STEP = 0.1
# In the middle, mine, theirs, and one that is never turned.
MONEY_CUBES = Cubes(
    doubled=np.array([[2, 2, NO_DOUBLE, NO_DOUBLE], [1, NO_DOUBLE, 1, NO_DOUBLE]]),
    rescale=np.array([[[2, 0], [2, 0], [2, 0], [0, 0]]] * 2, np.float32),
)


class SmallTable(NamedTuple):
    """All pairs of small homes for money. At a score, they are solved as they come."""

    node_of: NDArray[np.int16]  # each home's node, or LARGE
    # [waiting node, node on roll, one of MONEY_CUBES], from 0 for a sure loss to CERTAIN for a win.
    chances: Counts


@functools.cache
def small_table() -> SmallTable:
    return SmallTable(**stored(_solve_for_money))


@functools.cache
def money_solution() -> Solution:
    graph = small_graph()
    solution = Solution.blank(graph, MONEY_CUBES, np.ones((2, len(graph.nodes)), np.bool_))
    solution.equities[:] = small_table().chances / np.float32(CERTAIN / 2) - np.float32(1)
    return solution


def are_small(mine: Indices, theirs: Indices) -> NDArray[np.bool_]:
    """For pairs of homes."""
    node_of = small_table().node_of
    return np.asarray(np.minimum(node_of[mine], node_of[theirs]) != LARGE)


@functools.cache
def small_graph() -> PlayGraph:
    checkers = all_homes().sum(axis=1)
    pips = home_pips(all_homes())
    is_small = (checkers <= SMALL_CHECKERS) | (pips <= SMALL_PIPS)
    return graph_of(np.flatnonzero(is_small), _SLACK)


def graph_of(homes: Indices, slack: float = np.inf) -> PlayGraph:
    """The homes are in the table's order, and include all that they lead to.

    A play is left out if it takes `slack` more rolls than the quickest play on average, and for no
    number of rolls has a better chance of being off.
    """
    after, turns = home_plays(all_homes()[homes])
    rows = one_sided.table()[after]
    quickest = one_sided.quickest_plays()[homes].ravel().repeat(np.diff(turns))
    margins = rows - one_sided.table()[quickest]
    is_kept = (margins[:, MEAN] <= slack) | (margins[:, :MEAN] > 0).any(axis=1)
    after = after[is_kept]
    turns = np.append(0, is_kept.cumsum())[turns]

    ways = np.zeros(len(after), np.float32)
    ways[turns[1:] - 1] = np.tile(ROLL_WAYS, len(homes))
    offsets = turns[:: len(ROLL_WAYS)][np.searchsorted(homes, np.arange(HOMES + 1))]
    nodes = homes[np.argsort(home_pips(all_homes()[homes]), kind="stable")]
    node_of = np.full(HOMES, LARGE, np.int16)
    node_of[nodes] = np.arange(len(nodes))
    return PlayGraph(nodes, node_of, offsets, node_of[after].astype(np.uint16), ways)


@functools.cache
def stand_in_graph() -> PlayGraph:
    """Any home makes its quickest play, and goes on as the stand-in for what that leaves."""
    rows = one_sided.table()
    more = 1 - rows[:, :MEAN]  # the chance of needing more than n rolls
    mean = more.sum(axis=1, dtype=float)
    square = (more * np.arange(1, 2 * MEAN, 2, dtype=np.float32)).sum(axis=1, dtype=float)
    spread = np.sqrt(np.maximum(square - mean**2, 0))

    places = np.log(np.maximum(mean, 0.5)) / _MEAN_STEP, spread / _SPREAD_STEP
    # Cells are numbered by their mean first, so every play leads to an earlier one.
    _, cells = np.unique(np.rint(places[0]) * 100 + np.rint(places[1]), return_inverse=True)

    # A cell's stand-in is the home nearest to its average.
    sizes = np.bincount(cells)
    gaps = [each - (np.bincount(cells, each) / sizes)[cells] for each in (mean, spread)]
    nodes = np.lexsort((np.hypot(*gaps), cells))[sizes.cumsum() - sizes]

    after = cells.astype(np.uint16)[one_sided.quickest_plays().ravel()]
    ways = np.tile(ROLL_WAYS.astype(np.float32), HOMES)
    offsets = np.arange(HOMES + 1) * len(ROLL_WAYS)
    return PlayGraph(nodes, cells.astype(np.int16), offsets, after, ways)


def _solve_for_money() -> Arrays:
    graph = small_graph()
    equities = solve(graph, MONEY_CUBES).equities
    chances = np.rint((equities + 1) * (CERTAIN / 2)).astype(np.uint16)
    return SmallTable(graph.node_of, chances)._asdict()
