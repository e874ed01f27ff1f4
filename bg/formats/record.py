"""A game or a position as a file records it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from bg.engine.dice import Dice
from bg.engine.game import Game
from bg.engine.position import Position
from bg.engine.stake import Stake


class Fault(NamedTuple):
    line: int
    message: str


class RecordedResult(NamedTuple):
    winner: int  # a seat
    points: int  # as scored, which may be capped at the match's length


@dataclass
class RecordedGame:
    """A game of a file. Its faulty turns are not among its moves, which then have gaps.

    A format without lines numbers its records, from 1, in their place.
    """

    number: int
    line: int
    game: Game
    lines: list[int] = field(default_factory=list)  # one for each move
    faults: list[Fault] = field(default_factory=list)
    result: RecordedResult | None = None
    cube_lines: list[int] = field(default_factory=list)  # one for each cube action
    date: datetime | None = None  # by the players' own clock; perhaps only a match's first has it


class SavedPosition(NamedTuple):
    position: Position  # seen by the side on roll, who is the doubler while a double is on offer
    dice: Dice | None
    stake: Stake | None  # with that side as side 0, or None for money with no sign of a cube
