"""The searches of the bots that have no network."""

import functools

import numpy as np
from numpy.typing import NDArray

from bg.engine.board import BAR, CHECKERS, HOME, OFF, Boards, in_contact
from bg.engine.rules import Rules
from bg.evaluation.endgame.bearoff import WithBearoff
from bg.evaluation.heuristic import Heuristic
from bg.evaluation.outcomes import OUTCOMES, BoardEvaluator, Outcomes
from bg.evaluation.ranking import Filter
from bg.evaluation.search import Search
from bg.players.turns import Answers, Offers

# The plays that go on to 1 ply, to 2 and to 3.
_WORTH_A_LOOK = (Filter(10, 0.2), Filter(3, 0.05), Filter(2, 0.03))
# These bring the evaluation's mean chances in line with the network's, over games of self-play.
_CONFIDENCE_IN_CONTACT = 0.8  # factors of the log odds of winning
_CONFIDENCE_IN_A_RACE = 1.55
_GAMMONS_IN_CONTACT = 0.68
_HIGH_CUBE = 4


class Calibrated(BoardEvaluator):
    """The hand-written evaluation with chances that are right on average.

    A play needs only the order of its afterstates, but a cube decision needs their level.
    """

    def estimate(self, boards: Boards) -> Outcomes:
        by_side = Heuristic().estimate(boards).reshape(-1, 2, 3)  # wins, then losses
        contact = in_contact(boards)[:, None]
        totals = by_side.sum(axis=2)

        odds = totals ** np.where(contact, _CONFIDENCE_IN_CONTACT, _CONFIDENCE_IN_A_RACE)
        wins = odds / odds.sum(axis=1, keepdims=True)
        too_late = wins * np.where(contact, _too_late(boards), 0)
        wins += too_late[:, ::-1] - too_late

        # How each side's wins divide into single games, gammons and backgammons.
        shares = by_side / np.maximum(totals, 1e-30)[..., None]
        shares[..., 1:] *= np.where(contact, _GAMMONS_IN_CONTACT, 1)[..., None]
        shares[..., 0] = np.maximum(1 - shares[..., 1:].sum(axis=2), 0)

        outcomes = shares * wins[..., None]
        return np.asarray(outcomes, np.float32).reshape(-1, OUTCOMES)


def _too_late(boards: Boards) -> NDArray[np.float64]:
    """The share of each side's wins that the other's lead in checkers off takes back: (n, 2).

    The evaluation all but wins with a closed board. Against one checker with 14 off, it loses.
    """
    theirs = boards[:, ::-1]
    lead = np.maximum(theirs[:, :, OFF] - boards[:, :, OFF], 0)
    caught = theirs[:, :, BAR - HOME : BAR + 1].sum(axis=2)
    return np.asarray((lead / CHECKERS) ** 1.3 / np.where(caught > 1, 3, 1))


def dares_to_double(offers: Offers) -> Answers:
    """Not from a high cube while there is contact.

    An opponent who doubles again and again has seen something that the evaluation misses, and the
    two would raise each other without end.
    """
    return np.asarray((offers.stakes["cube"] < _HIGH_CUBE) | ~in_contact(offers.boards))


@functools.cache
def play_search(rules: Rules, plies: int) -> Search:
    return Search(Heuristic(), rules, plies, root_filters=_WORTH_A_LOOK)


@functools.cache
def cube_search(rules: Rules, plies: int) -> Search:
    """A bot that looks ahead also knows the tables of endings."""
    evaluator = WithBearoff(Calibrated()) if plies else Calibrated()
    return Search(evaluator, rules, plies)
