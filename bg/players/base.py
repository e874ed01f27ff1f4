"""The one interface for everything that plays."""

import secrets
from abc import ABC, abstractmethod
from typing import Self

import numpy as np

from bg.engine.board import Boards
from bg.engine.dice import Dice, Keys
from bg.engine.position import Play, Position
from bg.engine.rules import STANDARD, Rules, rules_named
from bg.engine.stake import Stake
from bg.errors import PlayerError
from bg.evaluation.cube.model import CubeDecisions
from bg.evaluation.search import Search
from bg.parallel.workers import Resident
from bg.players import referee
from bg.players.hand_written import cube_search, dares_to_double
from bg.players.resignation import is_worth_accepting
from bg.players.turns import Answers, Offers, Turns
from bg.text import escaped

__all__ = ["BatchPlayer", "Offers", "Player", "Turns", "fresh_keys"]


class Player(Resident):
    """Override `play` to take one turn at a time, or `choose` to take a batch at once.

    With the cube, a player acts as `normal` does unless it overrides `should_double` and
    `should_take`. A `play` that has a parameter named `stake` is told the cube and the score.

    >>> class First(bg.Player):
    ...     def play(self, position, dice, rules=bg.STANDARD):
    ...         return position.legal_plays(dice, rules)[0]
    >>> bg.play_match(First(), "random", games=10).games
    10
    """

    name: str = ""

    def play(self, position: Position, dice: Dice, rules: Rules = STANDARD) -> Play:
        """The play to make with `dice`: one of `position.legal_plays(dice, rules)`.

        >>> print(bg.load_player("expert").play(bg.Position.start(), (3, 1)))
        8/5 6/5
        """
        if type(self).choose is Player.choose:  # each would call the other for ever
            raise PlayerError(f"{self} must define play(self, position, dice, rules)")
        return self.play_keyed(position, dice, rules, fresh_keys())

    def should_double(self, position: Position, stake: Stake) -> bool:
        """Whether to double before rolling in `position`. This player is side 0 of `stake`.

        >>> bg.load_player("net").should_double(bg.Position.start(), bg.Stake())
        False
        """
        offer = Offers.one(position, stake, fresh_keys())
        return bool(self._cube_decisions(offer).doubles[0] and dares_to_double(offer)[0])

    def should_take(self, position: Position, stake: Stake) -> bool:
        """Whether to take a double. `position` and `stake` are the doubler's, from before it.

        >>> bg.load_player("net").should_take(bg.Position.start(), bg.Stake())
        True
        """
        return bool(self._cube_decisions(Offers.one(position, stake, fresh_keys())).takes[0])

    def accepts_resignation(
        self,
        position: Position,
        margin: int,
        stake: Stake | None = None,
        dice: Dice | None = None,
        rules: Rules = STANDARD,
    ) -> bool:
        """Whether to let the side on roll resign a single game (1), gammon (2) or backgammon (3).

        `dice` are that side's, if it has rolled. A player accepts unless playing on is worth more.
        """
        search = self._cube_search(rules_named(rules))
        return is_worth_accepting(search, position, margin, stake, dice)

    def play_keyed(
        self, position: Position, dice: Dice, rules: Rules, keys: Keys, stake: Stake | None = None
    ) -> Play:
        """One turn through `choose`, with the player's luck drawn from a given stream."""
        turn = Turns.one(position, dice, rules, keys, stake)
        return turn.play(0, self.choose(turn))

    def choose(self, turns: Turns) -> Boards:
        """The afterstate of each turn: the board after the play, with the opponent on roll."""
        return referee.ask_each_turn(self, self.play, turns)

    def choose_doubles(self, offers: Offers) -> Answers:
        """`should_double` for a batch."""
        return referee.ask_each_offer(self, self.should_double, offers)

    def choose_takes(self, offers: Offers) -> Answers:
        """`should_take` for a batch."""
        return referee.ask_each_offer(self, self.should_take, offers)

    def close(self) -> None:
        """Release any processes that the player started."""

    def _cube_search(self, rules: Rules) -> Search:
        """What judges the cube and resignations. A player with no search borrows `normal`'s."""
        return cube_search(rules, 0)

    def _cube_decisions(self, offers: Offers) -> CubeDecisions:
        offers.check()
        return self._cube_search(STANDARD).cube_decisions(offers.boards, offers.stakes)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __str__(self) -> str:
        return escaped(self.name or type(self).__name__)


class BatchPlayer(Player, ABC):
    """The base of our own players. They answer batches, and one position as a batch of one."""

    @abstractmethod
    def choose(self, turns: Turns) -> Boards: ...

    def choose_doubles(self, offers: Offers) -> Answers:
        return self._cube_decisions(offers).doubles & dares_to_double(offers)

    def choose_takes(self, offers: Offers) -> Answers:
        return self._cube_decisions(offers).takes

    def play(
        self, position: Position, dice: Dice, rules: Rules = STANDARD, stake: Stake | None = None
    ) -> Play:
        """The play to make with `dice`. With a `stake` it is made for that cube and score."""
        return self.play_keyed(position, dice, rules, fresh_keys(), stake)

    def should_double(self, position: Position, stake: Stake, keys: Keys | None = None) -> bool:
        offer = Offers.one(position, stake, fresh_keys() if keys is None else keys)
        return stake.may_double and bool(self.choose_doubles(offer)[0])

    def should_take(self, position: Position, stake: Stake, keys: Keys | None = None) -> bool:
        offer = Offers.one(position, stake, fresh_keys() if keys is None else keys)
        return bool(self.choose_takes(offer)[0])


def fresh_keys() -> Keys:
    return np.array([secrets.randbits(64)], np.uint64)
