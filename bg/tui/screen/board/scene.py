"""What the board shows, and where each thing stands on a screen of a given size.

Points are numbered from the near side: the one whose home is at the bottom.
"""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

from bg.engine.board import BAR, OFF, ON_ROLL, WAITING
from bg.play.board_state import BoardState

NEAR = 0
FAR = 1
STACK = 5  # a taller stack shows its count
DICE_ROWS = 3
_TRAY = 3  # columns


class Die(NamedTuple):
    value: int
    spent: bool
    side: int


class DrawnCube(NamedTuple):
    value: int
    side: int | None  # its owner, or the side that it is offered to. None in the middle
    offered: bool


@dataclass
class Scene:
    seats: tuple[int, int]  # near, far
    colours: tuple[str, str]
    checkers: tuple[list[int], list[int]]  # by each side's own points
    mover: int
    numbered: int  # the side whose numbers are shown
    dice: list[Die]
    cube: DrawnCube | None = None
    last_mover: int = NEAR
    # By the last mover's own points: how many checkers came to each, or left it if negative.
    last_play: list[int] = field(default_factory=lambda: [0] * (BAR + 1))
    sources: set[int] = field(default_factory=set)
    landings: set[int] = field(default_factory=set)
    picked: int | None = None
    cursor: int | None = None

    @classmethod
    def of(
        cls, state: BoardState, near: int, colours: tuple[str, str], fixed_numbers: bool
    ) -> Self:
        """`near` is the seat at the bottom, and `colours` are by seat."""
        turn = state.turn
        mover = NEAR if state.seat == near else FAR
        rows = (ON_ROLL, WAITING) if mover == NEAR else (WAITING, ON_ROLL)
        scene = cls(
            seats=(near, 1 - near),
            colours=(colours[near], colours[1 - near]),
            checkers=(turn.board[rows[NEAR]].tolist(), turn.board[rows[FAR]].tolist()),
            mover=mover,
            numbered=NEAR if fixed_numbers or state.offered else mover,
            dice=_dice(state, mover),
            last_mover=mover if turn.steps else 1 - mover,
        )
        if state.offered:
            scene.cube = DrawnCube(2 * state.cube, 1 - mover, offered=True)
        elif state.cube:
            sides = {None: None, near: NEAR, 1 - near: FAR}
            scene.cube = DrawnCube(state.cube, sides[state.owner], offered=False)
        for step in turn.steps or state.last_steps:
            scene.last_play[step.source] -= 1
            scene.last_play[step.target] += 1
        return scene


def _dice(state: BoardState, mover: int) -> list[Die]:
    if state.dice is None:
        return []
    high, low = sorted(state.dice, reverse=True)
    left = list(state.turn.dice_left)
    dice: list[Die] = []
    for value in [high] * 4 if high == low else [low, high]:
        theirs = state.opening and value == low  # each side has thrown one die
        dice.insert(0, Die(value, spent=value not in left, side=1 - mover if theirs else mover))
        if value in left:
            left.remove(value)
    return dice


class Place(NamedTuple):
    """A point, or one half of the bar or the trays."""

    x: int  # its middle column
    top: bool


@dataclass(frozen=True)
class Layout:
    point_width: int  # odd, so that a point has a middle column
    checker_rows: int
    point_rows: int
    home_left: bool = False

    @classmethod
    def fitting(cls, width: int, height: int, home_left: bool = False) -> Self:
        """The largest board that fits, or else the smallest there is."""
        sizes = [(5, 2, 12), (5, 2, 11), (5, 1, 8), (5, 1, 7), (5, 1, 6), (3, 1, 7), (3, 1, 6)]
        layouts = [cls(*size, home_left) for size in sizes]
        fits = (each for each in layouts if each.width <= width and each.height <= height)
        return next(fits, layouts[-1])

    @property
    def quarter(self) -> int:
        """The width of six points, with a gap beside each."""
        return 6 * (self.point_width + 1) + 1

    @property
    def quarters(self) -> tuple[int, int]:
        """The first column of the outer boards, and of the home boards."""
        home = 1 + self.quarter + self.point_width
        return self._mirrored(1, self.quarter), self._mirrored(home, self.quarter)

    @property
    def tray(self) -> range:
        start = self._mirrored(self.width - 1 - _TRAY, _TRAY)
        return range(start, start + _TRAY)

    @property
    def width(self) -> int:
        return 2 * self.quarter + self.point_width + _TRAY + 3  # with three walls

    @property
    def height(self) -> int:
        return 2 * (1 + self.point_rows) + DICE_ROWS

    @property
    def dice_rows(self) -> range:
        return range(1 + self.point_rows, 1 + self.point_rows + DICE_ROWS)

    def place(self, point: int, side: int = NEAR) -> Place:
        """Where a side's own point is. Its bar is beside the home board that it must enter."""
        if point == BAR:
            return Place(self._mirrored(1 + self.quarter + self.point_width // 2), top=side == NEAR)
        if point == OFF:
            return Place(self.tray[_TRAY // 2], top=side == FAR)
        half, column = divmod(point - 13 if point > 12 else 12 - point, 6)
        start = 1 + half * (self.quarter + self.point_width)
        x = start + column * (self.point_width + 1) + 1 + self.point_width // 2
        return Place(self._mirrored(x), top=(point > 12) == (side == NEAR))

    def row(self, place: Place, depth: int) -> int:
        """The row that is `depth` from a place's edge of the board. Its number is at -1."""
        return 1 + depth if place.top else self.height - 2 - depth

    def point_at(self, x: int, y: int) -> int | None:
        """What a click means: the nearest point, the bar or the trays. None among the dice."""
        if y in self.dice_rows:
            return None
        top = y < self.height // 2
        points = [OFF, BAR, *(point for point in range(1, BAR) if self.place(point).top == top)]
        return min(points, key=lambda point: abs(self.place(point).x - x))

    def _mirrored(self, x: int, width: int = 1) -> int:
        """The first column of something that starts at `x` when home is on the right."""
        return self.width - x - width if self.home_left else x
