"""What the tables say of a race in which a side is bearing off.

A side wins if it is off before the other is. It wins a gammon if it is off before the other has
one checker off, and a backgammon if before the other has left its home. Each of these chances is
counted, or else has a lower bound: the other side cannot do better than 6-6 after 6-6.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bg.compiled.bits import up_to, widen
from bg.compiled.jit import brief_kernel, inline, kernel
from bg.engine.board import (
    BAR,
    CHECKERS,
    HOME,
    OFF,
    ON_ROLL,
    SLOTS,
    WAITING,
    Boards,
    Indices,
    has_contact,
    load_sides,
    occupied,
    weighted,
)
from bg.evaluation.endgame import one_sided, saving
from bg.evaluation.endgame.graphs import LARGE, small_table
from bg.evaluation.endgame.one_sided import MAX_ROLLS, Chances, home_index, index_with
from bg.evaluation.endgame.saving import NOT_COUNTED, saving_row
from bg.evaluation.endgame.storage import CERTAIN, Counts
from bg.evaluation.outcomes import Outcomes

ESCAPED = BAR - HOME - 1  # the highest point outside the other side's home
SURE = 1 - 1e-5  # a lower bound above this is taken as certainty
_GOALS = np.array([OFF, HOME, ESCAPED])  # where the loser runs to, against each margin
# For each goal, the fewest steps that take a checker there.
STEPS = (np.maximum(SLOTS - _GOALS[:, None] + 5, 0) // 6).astype(np.int16)
_MARGINS = len(_GOALS)
_OUTSIDE = (SLOTS > HOME).astype(np.int16)


class RaceBounds(NamedTuple):
    """On the chance that a side wins by at least a margin: [race, side, margin]."""

    rows: Indices  # the races' boards
    least: Chances
    most: Chances
    is_counted: NDArray[np.bool_]  # for each race, whether the bounds leave nothing to estimate

    def overrule(self, outcomes: Outcomes) -> None:
        """Bring the outcomes of all the boards within the bounds, in place."""
        _overrule(self.rows, self.least, self.most, outcomes)


@functools.cache
def tables() -> tuple[Chances, NDArray[np.int16], Counts, Counts, Counts, Indices]:
    """Computed on first use, and kept in the cache folder if that can be written."""
    return one_sided.table(), *small_table(), *saving.table()


def race_rows(boards: Boards, sides_home: int = 1) -> Indices:
    """The boards where contact is over, at least so many sides are home, and neither is off."""
    rows = np.empty(len(boards), np.int64)
    return rows[: _fill_races(boards, sides_home, rows)]


def race_bounds(boards: Boards, rows: Indices) -> RaceBounds:
    """For the `rows` that `race_rows` gives."""
    least, most = np.empty((2, len(rows), 2, _MARGINS), np.float32)
    is_counted = np.empty(len(rows), np.bool_)
    _fill_bounds(*tables(), boards, rows, least, most, is_counted)
    return RaceBounds(rows, least, most, is_counted)


@brief_kernel
def _fill_races(boards: Boards, sides_home: int, rows: Indices) -> int:
    races = 0
    for row in range(len(boards)):
        mine, theirs = load_sides(boards, row)
        at_home = (occupied(mine) <= up_to(HOME)) + (occupied(theirs) <= up_to(HOME))
        is_over = not occupied(mine) or not occupied(theirs)
        if at_home >= sides_home and not is_over and not has_contact(mine, theirs):
            rows[races] = row
            races += 1
    return races


@brief_kernel
def _overrule(rows: Indices, least: Chances, most: Chances, outcomes: Outcomes) -> None:
    for race in range(len(rows)):
        for side in range(2):
            estimate = larger = np.float32(0)  # of a win by more than the margin
            for margin in range(_MARGINS - 1, -1, -1):
                outcome = side * _MARGINS + margin
                estimate += outcomes[rows[race], outcome]
                chance = max(min(estimate, most[race, side, margin]), least[race, side, margin])
                outcomes[rows[race], outcome] = chance - larger
                larger = chance


@inline
def _off_first(mine: Chances, theirs: Chances) -> float:
    """For the side on roll, from each side's chances of being off within n rolls."""
    chance = 0.0
    for rolls in range(1, MAX_ROLLS + 1):
        chance += mine[rolls] * (np.float64(theirs[rolls]) - theirs[rolls - 1])
    return chance


@inline
def _too_late(off: Chances, saved: Counts) -> float:
    """The chance that the winner is off first. `off[n]` is that before the runner's roll n + 1."""
    chance = np.float64(off[0])
    for rolls in range(saving.ROLLS):
        ends = np.float64(off[rolls + 1]) - off[rolls]
        chance += ends * (1 - saved[rolls] / CERTAIN)
    return float(chance)


@kernel
def _fill_bounds(
    rolls: Chances,
    node_of: NDArray[np.int16],
    small: Counts,
    saved: Counts,
    kinds: Counts,
    tiers: Indices,
    boards: Boards,
    rows: Indices,
    least: Chances,
    most: Chances,
    is_counted: NDArray[np.bool_],
) -> None:
    for race in range(len(rows)):
        row = rows[race]
        sides = load_sides(boards, row)
        is_home = occupied(sides[ON_ROLL]) <= up_to(HOME), occupied(sides[WAITING]) <= up_to(HOME)

        # Each side's wins, from the largest margin down. Only a side that is home has bounds.
        for side in range(2):
            other = 1 - side
            runner = sides[other]
            off = rolls[home_index(boards, row, side), int(side == ON_ROLL) :]
            chance = 0.0  # of a larger margin, which bounds the next
            for margin in range(_MARGINS - 1, -1, -1):
                goal = _GOALS[margin]
                found = NOT_COUNTED
                is_possible = goal == OFF or not boards[row, other, OFF]
                is_possible &= goal != ESCAPED or occupied(runner) > up_to(ESCAPED)
                if is_possible and is_home[side]:
                    if goal != OFF:
                        home = index_with(boards, row, other, CHECKERS - weighted(runner, _OUTSIDE))
                        found = saving_row(kinds, tiers, boards, row, other, goal, home)
                    if found != NOT_COUNTED:
                        chance = max(chance, _too_late(off, saved[found]))
                    else:
                        steps = weighted(runner, STEPS[margin]) + (goal == HOME)
                        chance = max(chance, off[(steps - 1) // 4])
                    chance = 1.0 if chance > SURE else chance
                least[race, side, margin] = chance
                most[race, side, margin] = 1.0 if is_possible and found == NOT_COUNTED else chance

        # With both home, who wins is counted too.
        if is_home[ON_ROLL] and is_home[WAITING]:
            mine = home_index(boards, row, widen(ON_ROLL))
            theirs = home_index(boards, row, widen(WAITING))
            if min(node_of[mine], node_of[theirs]) == LARGE:
                win = _off_first(rolls[mine], rolls[theirs])
            else:
                win = small[node_of[theirs], node_of[mine], -1] / CERTAIN
            win = min(max(win, least[race, ON_ROLL, 0]), 1.0 - least[race, WAITING, 0])
            least[race, ON_ROLL, 0] = most[race, ON_ROLL, 0] = win
            least[race, WAITING, 0] = most[race, WAITING, 0] = 1 - win

        # No side can have the games that the other is sure of.
        is_counted[race] = True
        for side in range(2):
            not_lost = max(1 - least[race, 1 - side, 0], least[race, side, 0])
            for margin in range(_MARGINS):
                most[race, side, margin] = min(most[race, side, margin], not_lost)
                is_counted[race] &= most[race, side, margin] == least[race, side, margin]
