"""One position and one play, for people and for programs that take a turn at a time."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from bg.engine.board import (
    BAR,
    CHECKERS,
    OFF,
    ON_ROLL,
    SIDE_SIZE,
    START,
    WAITING,
    Board,
    make_board,
    pips,
    turned,
)
from bg.engine.checks import board_fault
from bg.engine.dice import Dice, checked_dice
from bg.engine.ids.any_id import read_any_id
from bg.engine.ids.gnubg import position_id, read_position_id
from bg.engine.ids.typed import is_typed, read_typed
from bg.engine.ids.xgid import read_xgid, xgid
from bg.engine.moves import expand
from bg.engine.notation import follow_hops, format_steps, read_hops
from bg.engine.rules import STANDARD, Rules, margins, rules_named
from bg.engine.svg import board_svg
from bg.engine.turn import Step, Turn
from bg.errors import PositionError


@dataclass(frozen=True, repr=False)
class Position:
    """Where the checkers stand, seen from the side on roll. Build one with a class method.

    It cannot change, and is hashable. An impossible one raises PositionError, a ValueError.

    Example:
        >>> Position.start().pips
        (167, 167)
    """

    _bytes: bytes

    def __post_init__(self) -> None:
        if not isinstance(self._bytes, bytes) or len(self._bytes) != START.size:
            raise PositionError("build a Position with Position.from_id, .from_xgid or .start")
        if fault := board_fault(np.frombuffer(self._bytes, np.int8).reshape(START.shape)):
            raise PositionError(fault)

    @classmethod
    def start(cls) -> Self:
        """The starting position."""
        return cls.from_board(START)

    @classmethod
    def from_id(cls, text: str) -> Self:
        """From a GNU Backgammon Position ID, with or without a Match ID, or a typed position.

        >>> Position.from_id("4HPwATDgc/ABMA") == Position.start()
        True
        >>> Position.from_id("6(2) 1 / bar 5(3)").pips
        (13, 40)
        """
        return cls.from_board(read_typed(text) if is_typed(text) else read_position_id(text)[0])

    @classmethod
    def from_xgid(cls, text: str) -> Self:
        """From an eXtreme Gammon ID, with or without `XGID=`.

        >>> Position.from_xgid("-b----E-C---eE---c-e----B-:0:0:1:00:0:0:0:0:10")
        Position.from_id('4HPwATDgc/ABMA')
        """
        return cls.from_board(read_xgid(text)[0])

    @classmethod
    def from_checkers(cls, on_roll: Sequence[int], waiting: Sequence[int]) -> Self:
        """From each side's checkers. Those that are not counted are borne off.

        Args:
            on_roll: 25 counts for the side on roll: its own points 1 to 24, and then its bar.
            waiting: The same for the other side, by its own points.

        Example:
            >>> Position.from_checkers([2] + [0] * 24, [0, 0, 3] + [0] * 22).pips
            (2, 9)
        """
        return cls.from_board(make_board(on_roll, waiting))

    @classmethod
    def from_board(cls, board: Board) -> Self:
        """From an array like `Position.board`. An impossible one raises PositionError."""
        if getattr(board, "shape", None) != START.shape or board.dtype != START.dtype:
            raise PositionError(f"a board is an int8 array of shape {START.shape}")
        return cls(board.tobytes())

    @classmethod
    def _of_afterstate(cls, board: Board) -> Self:
        """With no check, which would take longer than finding the play."""
        position = object.__new__(cls)
        object.__setattr__(position, "_bytes", board.tobytes())
        return position

    @property
    def board(self) -> Board:
        """A copy of the engine's array."""
        return np.frombuffer(self._bytes, np.int8).reshape(2, SIDE_SIZE).copy()

    @property
    def id(self) -> str:
        """The GNU Backgammon Position ID."""
        return position_id(self.board)

    @property
    def xgid(self) -> str:
        """The XGID of a money game, with the side on roll at the bottom."""
        return xgid(self.board)

    @property
    def on_roll(self) -> tuple[int, ...]:
        """Checkers by that side's own points: 0 is borne off and 25 is the bar."""
        return tuple(self._bytes[: BAR + 1])

    @property
    def waiting(self) -> tuple[int, ...]:
        """The other side's checkers, by its own points."""
        return tuple(self._bytes[SIDE_SIZE : SIDE_SIZE + BAR + 1])

    @property
    def pips(self) -> tuple[int, int]:
        """For the side on roll, then the waiting side."""
        counts = pips(self.board)
        return int(counts[ON_ROLL]), int(counts[WAITING])

    @property
    def is_over(self) -> bool:
        """Whether either side has borne off all its checkers."""
        return CHECKERS in (self._bytes[OFF], self._bytes[SIDE_SIZE + OFF])

    def turned(self) -> Self:
        """The same checkers with the other side on roll."""
        return type(self)(self._bytes[SIDE_SIZE:] + self._bytes[:SIDE_SIZE])

    def legal_plays(self, dice: Dice, rules: Rules = STANDARD) -> list["Play"]:
        """One Play for each distinct afterstate. A turn with no legal move has one, the pass.

        Args:
            dice: The two dice, in either order.
            rules: STANDARD or CASUAL.

        Example:
            >>> len(Position.start().legal_plays((6, 5)))
            7
        """
        dice, rules = self.checked_turn(dice, rules)
        results = expand(self.board[None], np.array([dice], np.int8), rules).after
        return [Play(self, dice, Position._of_afterstate(after), rules) for after in results]

    def parse_play(self, text: str, dice: Dice, rules: Rules = STANDARD) -> "Play":
        """The play that a text names.

        Args:
            text: The moves, in any usual spelling, such as `8/5 6/5`, `bar/22` or `13/7(2)`.
            dice: The two dice, in either order.
            rules: STANDARD or CASUAL.

        Raises:
            MalformedPlayError, IllegalPlayError or AmbiguousPlayError.

        Example:
            >>> Position.start().parse_play("6-5 8-5", (3, 1))
            <Play 31: 8/5 6/5>
        """
        dice, rules = self.checked_turn(dice, rules)
        turn = follow_hops(Turn.begin(self.board, dice, rules), read_hops(text, dice))
        return Play(self, dice, Position.from_board(turned(turn.board)), rules)

    def checked_turn(self, dice: Dice, rules: Rules) -> tuple[Dice, Rules]:
        """The kernels check nothing, so every public way to take a turn comes through here."""
        if self.is_over:
            raise PositionError(f"the game is over in position {self.id}")
        return checked_dice(dice), rules_named(rules)

    def __repr__(self) -> str:
        return f"Position.from_id({self.id!r})"

    def _repr_svg_(self) -> str:
        """Jupyter shows this."""
        return board_svg(self.board)


@dataclass(frozen=True, repr=False)
class Play:
    """A whole turn. Plays are equal if they lead from the same position to the same position.

    Example:
        >>> play = Position.start().parse_play("24/13", (6, 5))
        >>> str(play), play.after.pips
        ('24/13', (167, 156))
    """

    before: Position
    dice: Dice = field(compare=False)
    after: Position  # the afterstate, with the opponent on roll
    rules: Rules = field(default=STANDARD, compare=False)

    @property
    def margin(self) -> int:
        """0, or 1 to 3 if the play wins a single game, a gammon or a backgammon."""
        return int(margins(self.after.board[None])[0])

    @property
    def points(self) -> int:
        """0, or what the play wins by ending the game."""
        return self.rules.points_for(self.margin)

    @functools.cached_property
    def steps(self) -> tuple[Step, ...]:
        """One way to make the play, a die at a time. A pass has no steps."""
        turn = Turn.begin(self.before.board, *self.before.checked_turn(self.dice, self.rules))
        route = turn.route_to(turned(self.after.board))
        if route is None:
            raise PositionError(f"no play of {self.dice} leads from {self.before} to {self.after}")
        return route.steps

    def __str__(self) -> str:
        return format_steps(self.steps)

    def __repr__(self) -> str:
        return f"<Play {self.dice[0]}{self.dice[1]}: {self}>"


def read_position(text: str) -> tuple[Position, Dice | None]:
    """The position and any dice in `start`, an ID of any kind, or a typed position."""
    board, dice = read_any_id(text)
    return Position.from_board(board), dice
