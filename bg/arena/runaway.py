"""When games for money can support an interval.

A player that misjudges its position redoubles when it is behind, the other redoubles back, and the
cube runs away. A few such games decide the mean, and a match that has met none looks ordinary.
"""

import functools
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bg.arena.statistics import GAMES, MOST_POINTS, TELLING_GAMES, Values, mean_and_error
from bg.nn.model import Model, shipped_model_path
from bg.players.base import Player
from bg.players.bots import EasyPlayer, HeuristicPlayer, RandomPlayer
from bg.players.external.gnubg import GnubgPlayer
from bg.players.greedy import GreedyPlayer
from bg.players.network import NetworkPlayer
from bg.players.pubeval import PubevalPlayer

Untried: TypeAlias = tuple[bool, bool]  # for A and B

OUTCLASSED_WINS = 0.3
OUTCLASSED_GAMES = 4000  # with fewer, an interval that allows for the cube's limit says nothing
_TRIED = (RandomPlayer, GreedyPlayer, PubevalPlayer, EasyPlayer, HeuristicPlayer, GnubgPlayer)


def is_untried(player: Player) -> bool:
    """False for the players that Gammon brings, among whom the cube is known not to run away."""
    if type(player) is not NetworkPlayer:
        return type(player) not in _TRIED
    tensors = player.model.tensors
    shipped = _shipped_model().tensors
    return not all(
        name in tensors and np.array_equal(tensors[name], shipped[name]) for name in shipped
    )


def is_outclassed(untried: Untried, win_rate: ArrayLike) -> NDArray[np.bool_]:
    """Whether an untried player loses so often, by A's `win_rate`, that it must misjudge a lot."""
    a_loses = np.less(win_rate, OUTCLASSED_WINS)
    b_loses = np.greater(win_rate, 1 - OUTCLASSED_WINS)
    return np.asarray((untried[0] & a_loses) | (untried[1] & b_loses))


def money_mean_and_error(
    sums: Values, surprise: ArrayLike, untried: Untried, win_rate: ArrayLike
) -> tuple[Values, Values]:
    """Points a game, and their error, which is infinite while the games can support no interval.

    The cubes that were seen widen an interval but never withhold it. If they did, the intervals
    left over would be those of the matches that had missed the high cubes: the wrong ones.
    """
    outclassed = is_outclassed(untried, win_rate)
    mean, error = mean_and_error(sums, np.where(outclassed, MOST_POINTS, surprise), cube=True)
    usually_needed = TELLING_GAMES if any(untried) else 0
    needed = np.where(outclassed, OUTCLASSED_GAMES, usually_needed)
    return mean, np.where(sums[..., GAMES] < needed, np.inf, error)


@functools.cache
def _shipped_model() -> Model:
    return Model.load(shipped_model_path())
