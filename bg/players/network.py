"""A trained network as a player."""

from typing import Any, Self

from bg.engine.rules import Rules
from bg.evaluation.outcomes import BoardEvaluator
from bg.evaluation.ranking import Filter
from bg.evaluation.search import Search
from bg.nn.model import Model
from bg.players.search_player import SearchPlayer


class NetworkPlayer(SearchPlayer):
    def __init__(self, model: Model, plies: int = 0, name: str = "net") -> None:
        super().__init__(plies, name)
        self.model = model

    @property
    def evaluator(self) -> BoardEvaluator:
        return self.model.evaluator

    def _copy(self, plies: int, name: str) -> Self:
        return type(self)(self.model, plies, name)

    def _new_search(self, rules: Rules, first_pass: Filter | None) -> Search:
        return self.model.search(rules, self.plies, first_pass)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.model, self.plies, self.name)
