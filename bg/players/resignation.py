"""Whether to accept a resignation."""

import numpy as np

from bg.engine.dice import Dice
from bg.engine.position import Position
from bg.engine.rules import MARGIN_NAMES
from bg.engine.stake import Stake
from bg.errors import InputError, quoted
from bg.evaluation.outcomes import LOSE
from bg.evaluation.search import Search
from bg.players.turns import checked_stake, unfinished

_COURTESY = 0.005  # the equity that a player gives up rather than play on for a miracle


def is_worth_accepting(
    search: Search, position: Position, margin: int, stake: Stake | None, dice: Dice | None
) -> bool:
    """The position, the stake and the equities here are those of the side that resigns."""
    if margin not in tuple(MARGIN_NAMES):
        raise InputError(f"a resignation's margin is 1, 2 or 3, not {quoted(margin)}")

    boards = unfinished(position).board[None]
    rules = search.rules
    stakes = None if stake is None else checked_stake(stake, rules).repeated(1)
    if dice is None:
        playing_on = search.equities(boards, stakes)[0]
    else:
        dice, _ = position.checked_turn(dice, rules)
        ranking = search.rank(boards, np.array([dice], np.int8), stakes=stakes)
        playing_on = ranking.equities[ranking.best()[0]]

    payoffs = rules.payoffs if stakes is None else search.cube.payoffs(stakes)[0]
    resigning = payoffs[LOSE + int(margin) - 1]
    return bool(resigning <= playing_on + _COURTESY)
