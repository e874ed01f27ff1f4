"""A player that searches with an evaluator, and so can say what it thinks and judge others."""

from abc import ABC, abstractmethod
from typing import Self

from bg.engine.board import CHECKERS, OFF, ON_ROLL, Boards, turned
from bg.engine.dice import Dice
from bg.engine.position import Position
from bg.engine.rules import STANDARD, Rules, rules_named
from bg.engine.stake import Stake
from bg.evaluation.cube.model import CubeDecision
from bg.evaluation.outcomes import BoardEvaluator, Floats, Outcomes, for_other_side
from bg.evaluation.ranked_plays import RankedPlay, rank_plays
from bg.evaluation.ranking import Filter
from bg.evaluation.search import MAX_PLIES, Search
from bg.parallel.workers import checked_count
from bg.players.arrays import Positions, engine_boards
from bg.players.base import Player
from bg.players.turns import Answers, Offers, Turns, checked_stake, unfinished


class SearchPlayer(Player, ABC):
    """What `bg.load_network` returns. All its answers look `plies` rolls ahead."""

    def __init__(self, plies: int, name: str) -> None:
        self.plies = plies
        self.name = name
        self._searches: dict[Rules, Search] = {}

    @property
    @abstractmethod
    def evaluator(self) -> BoardEvaluator:
        """Its estimates with no look-ahead."""

    def at_depth(self, plies: int) -> Self:
        """The same evaluator with another look-ahead, from 0 to 3 rolls."""
        plies = checked_count(plies, "plies", MAX_PLIES, least=0)
        base = self.name.removesuffix(f"@{self.plies}")
        return self._copy(plies, f"{base}@{plies}")

    def evaluate(self, positions: Positions) -> Outcomes:
        """The chances of the side on roll, for positions or for boards of shape (n, 2, 26).

        The answer is float32 of shape (n, 6): a single win, a gammon and a backgammon, then the
        same three losses. Each row sums to one. An impossible board is a ValueError.

        >>> bg.load_network("net").evaluate([bg.Position.start()]).shape
        (1, 6)
        """
        boards = engine_boards(positions)
        search = self.search(STANDARD)
        won = (boards[:, ON_ROLL, OFF] == CHECKERS).nonzero()[0]
        if not len(won):
            return search.evaluate(boards)

        # The engine knows a finished game only as the loser sees it.
        boards[won] = turned(boards[won])
        outcomes = search.evaluate(boards)
        outcomes[won] = for_other_side(outcomes[won])
        return outcomes

    def equity(self, positions: Positions, rules: Rules = STANDARD) -> Floats:
        """The points that the side on roll can expect with no cube: float32 of shape (n,).

        >>> abs(bg.load_network("net").equity([bg.Position.start()]).item()) < 0.2
        True
        """
        return rules_named(rules).equity(self.evaluate(positions))

    def rank(
        self, position: Position, dice: Dice, rules: Rules = STANDARD, stake: Stake | None = None
    ) -> list[RankedPlay]:
        """Every legal play of `dice`, the best first, each with its `play`, `equity` and `loss`.

        With a `stake`, equities are cubeful and at that score.

        >>> bg.load_network("net@1").rank(bg.Position.start(), (3, 1))[0].play
        <Play 31: 8/5 6/5>
        """
        rules = rules_named(rules)
        stake = None if stake is None else checked_stake(stake, rules)
        return rank_plays(self.search(rules), unfinished(position), dice, stake=stake)

    def cube_decision(
        self,
        position: Position,
        cube: int = 1,
        away: tuple[int, int] | None = None,
        crawford: bool = False,
    ) -> CubeDecision:
        """Whether the side on roll should double, and the other take.

        Args:
            position: With the side that may double on roll.
            cube: The cube's value. Above 1, the side on roll owns it.
            away: The points that the side on roll and the other need, or None for money.
            crawford: Whether this is the Crawford game. If not, 1 away means after it.

        Returns:
            `doubles` and `takes`, and the equities `no_double`, `double_take` and `double_pass`
            of the side on roll: per unit of the cube, and at a score such that a pass is 1.

        Example:
            >>> answer = bg.load_network("net").cube_decision(bg.Position.start(), away=(3, 5))
            >>> answer.doubles, answer.takes
            (False, True)
        """
        boards = unfinished(position).board[None]
        stakes = Stake.at(cube, away, crawford).repeated(1)
        return self.search(STANDARD).cube_decisions(boards, stakes).row(0)

    def search(self, rules: Rules, first_pass: Filter | None = None) -> Search:
        """The full search is kept from turn to turn, for the sake of its cache.

        With `first_pass`, a network's pruner drops plays before the evaluator sees them.
        """
        if first_pass:
            return self._new_search(rules, first_pass)
        if rules not in self._searches:
            self._searches[rules] = self._new_search(rules, None)
        return self._searches[rules]

    def choose(self, turns: Turns) -> Boards:
        turns.check()
        return self.search(turns.rules).choose(turns.boards, turns.rolls, turns.stakes).after

    def choose_doubles(self, offers: Offers) -> Answers:
        return self._cube_decisions(offers).doubles

    def _cube_search(self, rules: Rules) -> Search:
        return self.search(rules)

    def _new_search(self, rules: Rules, first_pass: Filter | None) -> Search:
        return Search(self.evaluator, rules, self.plies)

    @abstractmethod
    def _copy(self, plies: int, name: str) -> Self: ...
