"""A trained network as a player."""

from typing import Any, Self

import numpy as np

from bg.engine.board import Boards, empty_boards, in_contact
from bg.engine.rules import Rules
from bg.engine.stake import MONEY
from bg.evaluation.outcomes import BoardEvaluator
from bg.evaluation.ranking import Filter
from bg.evaluation.search import Search
from bg.nn.model import Model
from bg.players.search_player import SearchPlayer
from bg.players.turns import Turns

SHORTLIST = Filter(12, 0.16)  # the plays that a deep pruner passes on at 0 plies


class NetworkPlayer(SearchPlayer):
    def __init__(self, model: Model, plies: int = 0, name: str = "net") -> None:
        super().__init__(plies, name)
        self.model = model

    @property
    def evaluator(self) -> BoardEvaluator:
        return self.model.evaluator

    def choose(self, turns: Turns) -> Boards:
        """A deep pruner seldom drops the best play, so at 0 plies it spares the network the worst.

        It knows nothing of a match's score, nor of the exact counts and the ties in a race.
        """
        if self.plies or not self.model.has_deep_pruner:
            return super().choose(turns)
        turns.check()
        pruned = in_contact(turns.boards)
        if turns.stakes is not None:
            pruned &= turns.stakes["length"] == MONEY

        after = empty_boards(len(pruned))
        for rows, first_pass in ((pruned, SHORTLIST), (~pruned, None)):
            if np.any(rows):
                stakes = None if turns.stakes is None else turns.stakes[rows]
                search = self.search(turns.rules, first_pass)
                after[rows] = search.choose(turns.boards[rows], turns.rolls[rows], stakes).after
        return after

    def _copy(self, plies: int, name: str) -> Self:
        return type(self)(self.model, plies, name)

    def _new_search(self, rules: Rules, first_pass: Filter | None) -> Search:
        return self.model.search(rules, self.plies, first_pass)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.model, self.plies, self.name)
