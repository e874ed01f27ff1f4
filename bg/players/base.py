"""The one interface for everything that plays.

Gammon asks a player about whole batches: `choose`, `choose_doubles` and `choose_takes`. The methods
for one turn are for users, and ask the same question as a batch of one. A user's bot may override
those instead, and `custom.py` then makes batches of its answers.
"""

import secrets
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
from bg.players.hand_written import cube_search, dares_to_double
from bg.players.resignation import is_worth_accepting
from bg.players.turns import Answers, Offers, Turns
from bg.text import escaped


class Player(Resident):
    """Override `play` to take one turn at a time, or `choose` to take a batch at once.

    With the cube, a player acts as `normal` does unless it overrides `should_double` and
    `should_take`. A `play` that has a parameter named `stake` is told the cube and the score.

    >>> class First(bg.Player):
    ...     def play(self, position, dice, rules=bg.STANDARD):
    ...         return position.legal_plays(dice, rules)[0]
    >>> bg.play_match(First(), "random", games=2).games
    2
    """

    name: str = ""

    def choose(self, turns: Turns) -> Boards:
        """The afterstate of each turn: the board after the play, with the opponent on roll."""
        raise PlayerError(
            f"{self} must define play(self, position, dice, rules),"
            " and go through bg.load_player to take a batch"
        )

    def choose_doubles(self, offers: Offers) -> Answers:
        """Whether to make each of these doubles."""
        return self._cube_decisions(offers).doubles & dares_to_double(offers)

    def choose_takes(self, offers: Offers) -> Answers:
        """Whether to take each of these doubles."""
        return self._cube_decisions(offers).takes

    def play(
        self, position: Position, dice: Dice, rules: Rules = STANDARD, stake: Stake | None = None
    ) -> Play:
        """One of `position.legal_plays(dice, rules)`. With a `stake`, for that cube and score.

        >>> print(bg.load_player("expert").play(bg.Position.start(), (3, 1)))
        8/5 6/5
        """
        turn = Turns.one(position, dice, rules, _fresh_key(), stake)
        return turn.play(0, self.choose(turn))

    def should_double(self, position: Position, stake: Stake) -> bool:
        """Whether to double before rolling in `position`. This player is side 0 of `stake`.

        >>> bg.load_player("net").should_double(bg.Position.start(), bg.Stake())
        False
        """
        offer = Offers.one(position, stake, _fresh_key())
        return stake.may_double and bool(self.choose_doubles(offer)[0])

    def should_take(self, position: Position, stake: Stake) -> bool:
        """Whether to take a double. `position` and `stake` are the doubler's, from before it.

        >>> bg.load_player("net").should_take(bg.Position.start(), bg.Stake())
        True
        """
        offer = Offers.one(position, stake, _fresh_key())
        return bool(self.choose_takes(offer)[0])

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


def _fresh_key() -> Keys:
    return np.array([secrets.randbits(64)], np.uint64)
