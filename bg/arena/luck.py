"""The luck of a roll: how much better it was than the average roll, as a judge sees it.

Whatever the judge believes, a roll's luck averages zero over the dice. So taking it from a game's
result adds no bias, and a good judge takes most of the variance away with it: it is a control
variate.
"""

import numpy as np

from bg.arena.statistics import Values
from bg.engine.board import Boards
from bg.engine.dice import OPENING_CHANCES, ROLL_CHANCES, Rolls, roll_indices
from bg.engine.rules import Rules
from bg.engine.stake import MONEY, Stakes
from bg.evaluation.search import Filter, Search
from bg.players.base import Player
from bg.players.bots import EasyPlayer, HeuristicPlayer, RandomPlayer
from bg.players.greedy import GreedyPlayer
from bg.players.network import NetworkPlayer
from bg.players.pubeval import PubevalPlayer
from bg.players.search_player import SearchPlayer

JUDGE_FILTER = Filter(3, 0.04)  # a judge need not find the best play, only a good one quickly


def roll_luck(
    search: Search, boards: Boards, rolls: Rolls, opening: bool, stakes: Stakes | None = None
) -> Values:
    """The equity that each roll gained for the side on roll. An opening roll is never a double.

    With `stakes` it is cubeful: for each unit of the cube, and normalised at a score.
    """
    equities = search.equities_by_roll(boards, stakes).astype(np.float64)
    expected = (equities * (OPENING_CHANCES if opening else ROLL_CHANCES)).sum(axis=1)
    return np.asarray(equities[np.arange(len(boards)), roll_indices(rolls)] - expected)


def result_luck(
    search: Search, boards: Boards, rolls: Rolls, opening: bool, stakes: Stakes | None
) -> Values:
    """The same in the units of a result: points, or at a score +1 for the match and -1 without."""
    luck = roll_luck(search, boards, rolls, opening, stakes)
    if stakes is None:
        return luck
    gain = search.cube.worth(luck, stakes) - search.cube.worth(np.zeros_like(luck), stakes)
    return np.where(stakes["length"] == MONEY, gain, 2 * gain)


def judge_search(judge: SearchPlayer, rules: Rules) -> Search:
    return judge.search(rules, JUDGE_FILTER)


def luck_pays(a: Player, b: Player) -> bool:
    """Whether judging luck narrows the interval faster than playing more games would.

    It is a rule, not a timing, so that a seed always gives the same result.
    """
    if any(isinstance(player, RandomPlayer | GreedyPlayer) for player in (a, b)):
        return False  # they play so badly that the judge cannot tell a good roll for them
    if not (_is_quick(a) and _is_quick(b)):
        return True  # the judge's time is small beside theirs
    # Judging takes several times as long as playing, so only good play repays it.
    has_network = any(isinstance(player, NetworkPlayer) for player in (a, b))
    return has_network and not any(_is_weak(player) for player in (a, b))


def _is_quick(player: Player) -> bool:
    if isinstance(player, HeuristicPlayer | NetworkPlayer):
        return player.plies == 0
    return _is_weak(player)


def _is_weak(player: Player) -> bool:
    return isinstance(player, EasyPlayer | PubevalPlayer)
