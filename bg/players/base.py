"""The one interface for everything that plays."""

import secrets
from typing import NamedTuple, Self

import numpy as np

from bg.engine.board import Boards
from bg.engine.dice import Dice, Keys, Rolls
from bg.engine.position import Play, Position
from bg.engine.rules import STANDARD, Rules
from bg.errors import PlayerError, quoted


class Turns(NamedTuple):
    """One turn in each of a batch of games."""

    boards: Boards
    rolls: Rolls
    rules: Rules
    keys: Keys  # a random stream a turn, so that a player's luck is the same in any batch


class Player:
    """Override `play` to take one turn at a time, or `choose` to take a batch at once."""

    name: str = ""

    def play(self, position: Position, dice: Dice, rules: Rules = STANDARD) -> Play:
        """The play to make: one of `position.legal_plays(dice, rules)`."""
        if type(self).choose is Player.choose:
            raise PlayerError(f"{self} must define play(self, position, dice, rules)")
        return self.play_keyed(position, dice, rules, np.array([secrets.randbits(64)], np.uint64))

    def play_keyed(self, position: Position, dice: Dice, rules: Rules, keys: Keys) -> Play:
        """One turn through `choose`, with the player's luck drawn from a given stream."""
        dice, rules = position.checked_turn(dice, rules)
        after = self.choose(Turns(position.board[None], np.array([dice], np.int8), rules, keys))
        return Play(position, dice, Position.from_board(after[0]), rules)

    def choose(self, turns: Turns) -> Boards:
        """The board after each turn, with the opponent on roll."""
        results = np.empty_like(turns.boards)
        for row, (board, roll) in enumerate(zip(turns.boards, turns.rolls.tolist(), strict=True)):
            play = self._checked_play(Position.from_board(board), tuple(roll), turns.rules)
            results[row] = play.after.board
        return results

    def _checked_play(self, position: Position, dice: Dice, rules: Rules) -> Play:
        turn = f"in position {position.id} with dice {dice[0]}{dice[1]}"
        try:
            play = self.play(position, dice, rules)
        except PlayerError:
            raise
        except Exception as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            raise PlayerError(f"{self} failed {turn}: {cause}") from error
        if not isinstance(play, Play):
            raise PlayerError(f"{self} returned {quoted(play)}, which is not a Play, {turn}")
        if play not in position.legal_plays(dice, rules):
            raise PlayerError(f"{self} made an illegal play {turn}: it leads to {play.after.id}")
        return play

    def close(self) -> None:
        """Release any processes that the player started."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __str__(self) -> str:
        return self.name or type(self).__name__
