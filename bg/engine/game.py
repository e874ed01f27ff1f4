"""The record of one game, as saved games, match files and reviews share it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from bg.engine.position import Play, Position
from bg.engine.rules import STANDARD, Rules


class Move(NamedTuple):
    seat: int  # 0 or 1, an index into the game's names
    play: Play


@dataclass
class Game:
    names: tuple[str, str]
    rules: Rules = STANDARD
    moves: list[Move] = field(default_factory=list)

    @property
    def position(self) -> Position:
        """The position now, seen from the side that plays next."""
        return self.moves[-1].play.after if self.moves else Position.start()

    @property
    def points(self) -> int:
        """What the winner won, or 0 if the last checker is not off yet."""
        return self.moves[-1].play.points if self.moves else 0

    @property
    def winner(self) -> int | None:
        return self.moves[-1].seat if self.points else None
