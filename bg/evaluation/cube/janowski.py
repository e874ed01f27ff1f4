"""Cubeful equity from cubeless chances, after Janowski, "Take-Points in Money Games" (1993).

A dead cube is never turned. A perfectly live one is turned just as the other side reaches its take
point, which makes equity piecewise linear in the chance of winning (Keeler and Spencer, "Optimal
Doubling in Backgammon", 1975). A real cube lies between the two, by its efficiency.
"""

from typing import NamedTuple

from bg.compiled.jit import inline
from bg.evaluation.cube.situations import NONE, REDOUBLES, SituationTable
from bg.evaluation.outcomes import LOSE, WIN, Floats, Outcomes

_TINY = 1e-7


class Margins(NamedTuple):
    """The shares of one side's wins that are gammons and backgammons."""

    gammons: float
    backgammons: float


class Bounds(NamedTuple):
    """A position in one situation, for the side on roll."""

    win: float  # the chance of winning
    mean_win: float  # the equity of the average win
    mean_loss: float  # and of the average loss, which is negative
    take_point: float  # below this chance I pass a perfectly live cube; 0 if they have none
    cash_point: float  # above this they pass; 1 if I have none
    dead: float
    live: float
    my_gain: float  # what my live cube alone would add to `dead`
    their_gain: float  # and what theirs alone would take from it


@inline
def _chance(outcomes: Outcomes, row: int, first: int) -> tuple[float, Margins]:
    chance = float(outcomes[row, first] + outcomes[row, first + 1] + outcomes[row, first + 2])
    whole = chance + _TINY
    return chance, Margins(outcomes[row, first + 1] / whole, outcomes[row, first + 2] / whole)


@inline
def _mean(payoffs: Floats, situation: int, first: int, margins: Margins) -> float:
    single = payoffs[situation, first]
    extra = margins.gammons * (payoffs[situation, first + 1] - single)
    return float(single + extra + margins.backgammons * (payoffs[situation, first + 2] - single))


@inline
def _cash_point(table: SituationTable, situation: int, mine: Margins, theirs: Margins) -> float:
    """The chance at which my double is a borderline take, worked back from the last redouble."""
    point = 1.0
    recube = False
    for step in range(REDOUBLES - 1, -1, -1):
        doubler = table.chain[situation, step]
        if doubler == NONE:
            continue
        winner, loser = (theirs, mine) if step % 2 else (mine, theirs)
        taken = table.taken[doubler]
        passed = (1 - table.rescale[doubler, 1]) / table.rescale[doubler, 0]  # in `taken`'s units
        top = _mean(table.payoffs, taken, WIN, winner)
        floor = -1.0 if recube else _mean(table.payoffs, taken, LOSE, loser)
        point = 1 - point * (top - passed) / (top - floor)
        recube = True
    return min(max(point, 0.0), 1.0)


@inline
def _live(win: float, loss_equity: float, win_equity: float, take: float, cash: float) -> float:
    """Straight lines through a sure loss, the take point, the cash point and a sure win."""
    if win < take:
        return loss_equity + (-1 - loss_equity) * win / take
    if win > cash:
        return win_equity + (1 - win_equity) * (1 - win) / (1 - cash)
    low = -1.0 if take > 0 else loss_equity
    high = 1.0 if cash < 1 else win_equity
    return low + (high - low) * (win - take) / (cash - take + _TINY)


@inline
def bounds_of(table: SituationTable, situation: int, outcomes: Outcomes, row: int) -> Bounds:
    win, mine = _chance(outcomes, row, WIN)
    loss, theirs = _chance(outcomes, row, LOSE)
    win /= max(win + loss, _TINY)
    high = _mean(table.payoffs, situation, WIN, mine)
    low = _mean(table.payoffs, situation, LOSE, theirs)
    cash = _cash_point(table, situation, mine, theirs)
    take = 1 - _cash_point(table, table.turned[situation], theirs, mine)
    dead = low + (high - low) * win
    my_gain = _live(win, low, high, 0.0, cash) - dead
    their_gain = dead - _live(win, low, high, take, 1.0)
    live = _live(win, low, high, take, cash)
    return Bounds(win, high, low, take, cash, dead, live, my_gain, their_gain)
