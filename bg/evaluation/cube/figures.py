"""The figures that players think in, from equities: match winning chances and the take point."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bg.engine.board import Board
from bg.engine.stake import MONEY, Stake
from bg.evaluation.cube.kernels import EFFICIENCY
from bg.evaluation.cube.model import CubeDecision, CubeModel
from bg.evaluation.cube.situations import situations_of
from bg.evaluation.outcomes import LOSE, WIN, Outcomes, empty_outcomes

_TAKER_WINS = np.linspace(0, 1, 201)
# A redouble that could gain less than this says little about how efficient the cube is.
_SLIGHT_GAIN = 0.02


class TakePoint(NamedTuple):
    """Two chances of winning the game, for the side that is doubled."""

    needed: float  # at this a take and a pass are worth the same
    win: float  # what it has

    @property
    def margin(self) -> float:
        """Below zero exactly when the double is a pass."""
        return self.win - self.needed


def match_chance(model: CubeModel, equity: float, stake: Stake | None) -> float | None:
    """Side 0's chance of winning the match, from its equity at this stake. None for money."""
    if stake is None or stake.length == MONEY:
        return None
    chance = model.worth(np.array([equity]), stake.repeated(1))
    return float(chance.clip(0, 1)[0])


def take_point(
    model: CubeModel,
    board: Board,
    stake: Stake,
    outcomes: Outcomes,
    searched: CubeDecision,
    rolled: CubeDecision | None = None,
) -> TakePoint:
    """For a double by the side on roll, whose six `outcomes` the search found with its decision.

    A rollout counts no wins, so with `rolled` the taker's chance is read from its equity.
    """
    win = float(outcomes[LOSE:].sum() / outcomes.sum())
    equities = _equities_after_take(model, board, stake, outcomes, win, searched.double_take)

    def chance_at(equity: float) -> float:
        return float(np.interp(-equity, -equities, _TAKER_WINS))  # which needs them rising

    needed = chance_at(searched.double_pass)
    if rolled:
        win = chance_at(rolled.double_take)

    # Rounding must not put a tie on the other side from the verdict.
    if (rolled or searched).takes:
        return TakePoint(min(needed, win), win)
    return TakePoint(max(needed, math.nextafter(win, math.inf)), win)


def _equities_after_take(
    model: CubeModel, board: Board, stake: Stake, outcomes: Outcomes, win: float, found: float
) -> NDArray[np.float64]:
    """The doubler's equity at each of _TAKER_WINS, on a curve that is `found` at `win`.

    It is Janowski's formula, at the efficiency of the taker's cube that the search implies.
    """
    dead, redouble = _formula_after_take(model, board, stake, outcomes)
    gain = np.interp(win, _TAKER_WINS, redouble)
    surprise = found - np.interp(win, _TAKER_WINS, dead + EFFICIENCY * redouble)
    efficiency = EFFICIENCY + surprise * gain / (gain**2 + _SLIGHT_GAIN**2)
    equities = dead + np.clip(efficiency, 0, 1) * redouble
    return np.asarray(equities + found - np.interp(win, _TAKER_WINS, equities))


def _formula_after_take(
    model: CubeModel, board: Board, stake: Stake, outcomes: Outcomes
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The doubler's equities with a dead cube, and what a perfectly live one would add to them."""
    count = len(_TAKER_WINS)
    doubler = np.outer(1 - _TAKER_WINS, _margin_shares(outcomes[WIN:LOSE]))
    taker = np.outer(_TAKER_WINS, _margin_shares(outcomes[LOSE:]))
    varied = np.hstack([doubler, taker]).astype(np.float32)

    situations = situations_of(stake.repeated(count))
    boards = board[None].repeat(count, axis=0)
    _, terms = model.terms(boards, varied, empty_outcomes(0), model.table.taken[situations])
    formula, _, redouble = terms.astype(np.float64).T
    factor, offset = model.table.rescale[situations[0]]
    return factor * (formula - EFFICIENCY * redouble) + offset, factor * redouble


def _margin_shares(wins: Outcomes) -> NDArray[np.float64]:
    """How one side's wins divide into single games, gammons and backgammons."""
    if not wins.any():
        return np.array([1.0, 0.0, 0.0])
    return wins.astype(np.float64) / float(wins.sum())
