"""The state of one game, in plain Python values. It is a batch of one, so the rules are shared."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bg.engine.batch import GameBatch
from bg.engine.dice import Dice, Keys, Rolls, checked_dice
from bg.engine.game import Result
from bg.engine.position import Play, Position
from bg.engine.rules import MARGIN_NAMES, SINGLE, STANDARD, Rules
from bg.engine.stake import Stake
from bg.engine.step import Action, Ending, Phase
from bg.errors import IllegalPlayError, InputError, quoted


@dataclass(frozen=True, eq=False)
class GameState:
    """One game between seats 0 and 1. Each action gives a new state, or raises IllegalPlayError.

    Example:
        >>> state = GameState.start(stake=Stake(length=5)).roll((3, 1))
        >>> state = state.play(state.position.parse_play("8/5 6/5", (3, 1)))
        >>> state.double().step(Action.PASS).score
        (0, 1)
    """

    batch: GameBatch

    @classmethod
    def start(
        cls,
        keys: Keys | None = None,
        rules: Rules = STANDARD,
        stake: Stake | None = None,
        opener: int | None = None,
        position: Position | None = None,
        dice: Dice | None = None,
    ) -> Self:
        """A new game, as `GameBatch.start` begins it. With no `keys`, give the dice to `roll`."""
        boards = None if position is None else position.board[None]
        streams = 1 if keys is None else keys
        return cls(GameBatch.start(streams, rules, stake, opener, boards, _rolls(dice)))

    @property
    def rules(self) -> Rules:
        return self.batch.rules

    @property
    def phase(self) -> Phase:
        return Phase(self.batch.phase[0])

    @property
    def seat(self) -> int:
        """The seat on roll, from whose side `position` and `stake` are seen."""
        return int(self.batch.seat[0])

    @property
    def actor(self) -> int | None:
        """The seat that acts next. It is the other seat when there is an offer to answer."""
        return None if self.is_over else int(self.batch.actor[0])

    @property
    def turn(self) -> int:
        """The number of plays made so far."""
        return int(self.batch.turn[0])

    @property
    def position(self) -> Position:
        return Position.from_board(self.batch.boards[0])

    @property
    def dice(self) -> Dice | None:
        first, second = self.batch.rolls[0].tolist()
        return (first, second) if first else None

    @property
    def seat_stake(self) -> Stake | None:
        """The cube and score by seats, or None in a plain game."""
        status = self.batch.status[0]
        return Stake.from_record(status) if status["cubeful"] else None

    @property
    def stake(self) -> Stake | None:
        """The cube and score with the seat on roll as side 0, or None in a plain game."""
        stake = self.seat_stake
        return stake.seen_by(self.seat) if stake else None

    @property
    def may_double(self) -> bool:
        """Whether the seat on roll has a cube to think about now."""
        if self.phase != Phase.ROLL or self.batch.opening[0]:
            return False
        stake = self.stake
        return stake is not None and stake.may_double

    @property
    def offer(self) -> int:
        """The margin of the resignation that was offered, or 0."""
        return int(self.batch.offer[0])

    @property
    def is_over(self) -> bool:
        return self.phase == Phase.OVER

    @property
    def result(self) -> Result | None:
        if not self.is_over:
            return None
        status = self.batch.status[0]
        winner, points, margin, ending = status[["winner", "points", "margin", "ending"]].item()
        return Result(winner, points, margin, Ending(ending))

    @property
    def score(self) -> tuple[int, int]:
        """Each seat's points, with this game's once it is over."""
        first, second = self.batch.score[0].tolist()
        return first, second

    @property
    def match_over(self) -> bool:
        return bool(self.batch.match_over[0])

    def step(self, action: Action) -> Self:
        """Any action that needs no dice and no play."""
        return type(self)(self.batch.step(action))

    def roll(self, dice: Dice | None = None) -> Self:
        """Roll and do not double. Give the dice only if the game has no stream."""
        return type(self)(self.batch.step(Action.ROLL, rolls=_rolls(dice)))

    def play(self, play: Play | Position) -> Self:
        """Make a play, or go to the position after one. Its legality is for the caller to check."""
        after = play.after if isinstance(play, Play) else play
        return type(self)(self.batch.play(after.board[None]))

    def double(self) -> Self:
        return self.step(Action.DOUBLE)

    def take(self) -> Self:
        return self.step(Action.TAKE)

    def resign(self, margin: int = SINGLE, seat: int | None = None) -> Self:
        """Offer to lose by a margin. The seat that is not on roll may do so too."""
        if margin not in MARGIN_NAMES:
            raise InputError(f"a resignation is of 1, 2 or 3 games, not {quoted(margin)}")
        if seat not in (None, 0, 1):
            raise IllegalPlayError(f"there is no seat {quoted(seat)}")
        offered = self.step(Action(margin))
        if seat is not None:
            offered.batch.status["actor"] = 1 - seat
        return offered

    def accept(self) -> Self:
        return self.step(Action.ACCEPT)

    def reject(self) -> Self:
        return self.step(Action.REJECT)

    def next_game(self, opener: int | None = None) -> Self:
        """The next game of the match or session, with the score and the Crawford rule applied."""
        return type(self)(self.batch.next_game(opener))


def _rolls(dice: Dice | None) -> Rolls | None:
    return None if dice is None else np.array([checked_dice(dice)], np.int8)
