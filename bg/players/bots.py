"""The bots without a network: `random`, and those that share the hand-written evaluation."""

import numpy as np

from bg.engine.board import Boards, in_contact
from bg.engine.dice import uniform
from bg.engine.moves import random_afterstates
from bg.engine.rules import Rules, margins
from bg.evaluation.ranking import Filter
from bg.evaluation.search import Search
from bg.players.base import Player
from bg.players.hand_written import cube_search, dares_to_double, play_search
from bg.players.turns import Answers, Offers, Turns

_REASONABLE = Filter(6, 0.3)  # the plays that `easy` picks among
_REASONABLE_IN_A_RACE = 2  # there almost every play is close, and most of them look silly
# By how much `easy` may misjudge an equity. A double gets less, since it is weighed every turn.
_DOUBLING_ERROR = 0.15
_TAKING_ERROR = 0.5


class RandomPlayer(Player):
    """Each distinct legal result is equally likely."""

    name = "random"

    def choose(self, turns: Turns) -> Boards:
        turns.check()
        return random_afterstates(turns.boards, turns.rolls, turns.rules, turns.keys)


class EasyPlayer(Player):
    """Any of the few best plays, each as likely as the next. It never passes up a win."""

    name = "easy"

    def choose(self, turns: Turns) -> Boards:
        turns.check()
        ranking = play_search(turns.rules, 0).rank(turns.boards, turns.rolls, stakes=turns.stakes)
        after = ranking.plays.after
        owners = ranking.plays.turns
        starts = ranking.plays.offsets[:-1]
        order = ranking.order()
        best = order[starts]

        is_close = ranking.scores >= ranking.scores[best][owners] - _REASONABLE.within
        close_plays = np.bincount(owners[is_close], minlength=len(best))
        most = np.where(in_contact(turns.boards), _REASONABLE.plays, _REASONABLE_IN_A_RACE)
        most[margins(after[best]) > 0] = 1

        picks = (uniform(turns.keys) * np.minimum(close_plays, most)).astype(np.int64)
        return np.asarray(after[order[starts + picks]])

    def choose_doubles(self, offers: Offers) -> Answers:
        decisions = self._cube_decisions(offers)
        gain = np.minimum(decisions.double_take, decisions.double_pass) - decisions.no_double
        error = _DOUBLING_ERROR * (2 * uniform(offers.keys, 1) - 1)
        return np.asarray((gain + error > 0) & dares_to_double(offers))

    def choose_takes(self, offers: Offers) -> Answers:
        decisions = self._cube_decisions(offers)
        gain = decisions.double_pass - decisions.double_take
        error = _TAKING_ERROR * (2 * uniform(offers.keys, 2) - 1)
        return np.asarray(gain + error > 0)


class HeuristicPlayer(Player):
    """The best play by the hand-written evaluation: `normal` at 0 plies and `expert` at 1."""

    def __init__(self, plies: int, name: str) -> None:
        self.plies = plies
        self.name = name

    def choose(self, turns: Turns) -> Boards:
        turns.check()
        search = play_search(turns.rules, self.plies)
        return search.choose(turns.boards, turns.rolls, turns.stakes).after

    def _cube_search(self, rules: Rules) -> Search:
        return cube_search(rules, self.plies)
