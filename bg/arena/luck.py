"""The luck of a roll: how much better it was than the average roll, as a judge sees it.

Whatever the judge believes, a roll's luck averages zero over the dice. So taking it from a game's
result adds no bias, and a good judge takes most of the variance away with it: it is a control
variate.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bg.arena.statistics import Values, mean_and_error
from bg.engine.board import Boards
from bg.engine.dice import OPENING_CHANCES, ROLL_CHANCES, Rolls, roll_indices
from bg.engine.rules import Rules
from bg.engine.stake import MONEY, Stakes
from bg.evaluation.ranking import Filter
from bg.evaluation.search import Search
from bg.players.base import Player
from bg.players.bots import EasyPlayer, HeuristicPlayer, RandomPlayer
from bg.players.greedy import GreedyPlayer
from bg.players.network import NetworkPlayer
from bg.players.pubeval import PubevalPlayer
from bg.players.search_player import SearchPlayer

Opening: TypeAlias = bool | NDArray[np.bool_]  # for all rolls, or for each

JUDGE_FILTER = Filter(3, 0.04)  # a judge need not find the best play, only a good one quickly
TRIAL_GAMES = 40
_QUICK_GAIN = 2.0  # between quick players, judging takes longer than playing


class Judging(NamedTuple):
    """Who judges a match's luck, if anyone, and by what factor that must cut the variance."""

    judge: SearchPlayer | None = None
    least_gain: float = 0.0  # in the first TRIAL_GAMES. At zero there is no trial


def roll_luck(
    search: Search, boards: Boards, rolls: Rolls, opening: Opening, stakes: Stakes | None = None
) -> Values:
    """The equity that each roll gained for the side on roll. An opening roll is never a double.

    With `stakes` it is cubeful: for each unit of the cube, and normalised at a score.
    """
    equities = search.equities_by_roll(boards, stakes).astype(np.float64)
    chances = np.where(np.reshape(opening, (-1, 1)), OPENING_CHANCES, ROLL_CHANCES)
    expected = (equities * chances).sum(axis=1)
    return np.asarray(equities[np.arange(len(boards)), roll_indices(rolls)] - expected)


def result_luck(
    search: Search, boards: Boards, rolls: Rolls, opening: Opening, stakes: Stakes | None
) -> Values:
    """The same in the units of a result: points, or at a score +1 for the match and -1 without."""
    luck = roll_luck(search, boards, rolls, opening, stakes)
    if stakes is None:
        return luck
    gain = search.cube.worth(luck, stakes) - search.cube.worth(np.zeros_like(luck), stakes)
    return np.where(stakes["length"] == MONEY, gain, 2 * gain)


def judge_search(judge: SearchPlayer, rules: Rules) -> Search:
    return judge.search(rules, JUDGE_FILTER)


def least_gain(a: Player, b: Player) -> float:
    """The factor by which judging must cut the variance. Infinite if it is not worth a trial.

    It is a rule, not a timing, so that a seed always gives the same result.
    """
    if any(isinstance(player, RandomPlayer | GreedyPlayer) for player in (a, b)):
        return math.inf  # they play so badly that the judge cannot tell a good roll for them
    if not (_is_quick(a) and _is_quick(b)):
        return 1.0  # the judge's time is small beside theirs
    # Judging takes several times as long as playing, so only good play repays it.
    has_network = any(isinstance(player, NetworkPlayer) for player in (a, b))
    return _QUICK_GAIN if has_network and not any(map(_is_weak, (a, b))) else math.inf


def luck_pays(raw: Values, adjusted: Values, gain: float) -> NDArray[np.bool_]:
    """Whether a trial's sums show that gain. It rests on their spreads, and not on who leads."""
    # The surprise keeps the judge for players so alike that no pair has yet told them apart.
    _, raw_error = mean_and_error(raw, surprise=1)
    _, adjusted_error = mean_and_error(adjusted, surprise=0)
    return np.asarray(raw_error**2 >= gain * adjusted_error**2)


def _is_quick(player: Player) -> bool:
    if isinstance(player, HeuristicPlayer | NetworkPlayer):
        return player.plies == 0
    return _is_weak(player)


def _is_weak(player: Player) -> bool:
    return isinstance(player, EasyPlayer | PubevalPlayer)
