"""Drawing a scene as coloured character cells. Without colour, shapes say the same things."""

import functools
import itertools
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style

from bg.engine.board import BAR, OFF
from bg.play.wording import MARKS
from bg.tui.screen.board.scene import FAR, NEAR, STACK, Die, Layout, Place, Scene

# The board brings all its own colours, so it looks the same on light and dark terminals.
# They are chosen to round well to a palette of 256.
FRAME = "#4a2e20"
NUMBER = "#c2a583"
BRIGHT = "#fff6e3"
FELT = "#2f6b57"
WOOD = "#7c542e"
POINTS = ("#b8935a", "#a8483a")
CHECKERS = {"white": "#fbf6ea", "black": "#15151a"}
SPENT = {"white": "#5f8f7d", "black": "#3a4a45"}
MOVED = {"white": "#b5e0ff", "black": "#172f73"}
PICKED = "#ffd23f"
LANDING = "#8cf5a0"
LABEL = "#a9d1bd"
CUBE = "#f0c674"

_LEFT_EIGHTHS = " ▏▎▍▌▋▊▉█"
_PIPS = {
    1: ("     ", "  ●  ", "     "),
    2: ("●    ", "     ", "    ●"),
    3: ("●    ", "  ●  ", "    ●"),
    4: ("●   ●", "     ", "●   ●"),
    5: ("●   ●", "  ●  ", "●   ●"),
    6: ("●   ●", "●   ●", "●   ●"),
}
_DIE_WIDTH = 7


class Ink(NamedTuple):
    colour: str
    ground: str
    plain: str = ""  # the style that stands in where there is no colour


def paint(scene: Scene, layout: Layout, coloured: bool) -> list[list[Segment]]:
    painter = _ColourPainter(scene, layout) if coloured else _Painter(scene, layout)
    painter.paint()
    return [
        [
            Segment("".join(letter for letter, _ in run), _style(ink, coloured))
            for ink, run in itertools.groupby(row, lambda cell: cell[1])
        ]
        for row in painter.cells
    ]


@functools.cache
def _style(ink: Ink, coloured: bool) -> Style:
    return Style(color=ink.colour, bgcolor=ink.ground) if coloured else Style.parse(ink.plain)


class _Painter:
    """Draws with shapes alone."""

    def __init__(self, scene: Scene, layout: Layout) -> None:
        self.scene = scene
        self.layout = layout
        self.cells = [[(" ", Ink(NUMBER, FRAME))] * layout.width for _ in range(layout.height)]

    def paint(self) -> None:
        scene = self.scene
        self.table()
        for point in range(1, BAR):
            self.point(self.layout.place(point), point % 2)
            self.number(point, str(point if scene.numbered == NEAR else BAR - point))
        self.number(BAR, "BAR")
        self.number(OFF, "OFF")
        for side in (NEAR, FAR):
            self.tray(side)
            self.home(side)
            for point in range(1, BAR + 1):
                self.stack(side, point)
        for point in scene.landings:
            self.landing(point)
        if scene.cursor is not None:
            place = self.layout.place(scene.cursor)
            tip = self.layout.row(place, self.layout.point_rows - 1)
            arrow = " ▲ " if place.top else " ▼ "
            self.centre(place.x, tip, arrow, Ink(FRAME, PICKED, "reverse"))
        self.dice()
        self.cube()

    def write(self, x: int, y: int, text: str, ink: Ink) -> None:
        self.cells[y][x : x + len(text)] = [(letter, ink) for letter in text]

    def centre(self, x: int, y: int, text: str, ink: Ink) -> None:
        self.write(x - len(text) // 2, y, text, ink)

    def overlay(self, x: int, y: int, text: str, colour: str, plain: str = "") -> None:
        """Write centred text on whatever is mostly there."""
        for column, letter in enumerate(text, x - len(text) // 2):
            under, ink = self.cells[y][column]
            ground = ink.colour if under in _LEFT_EIGHTHS[5:] else ink.ground
            if under == _LEFT_EIGHTHS[4]:  # a tie, which must go the same way on both slopes
                ground = FELT
            self.cells[y][column] = letter, Ink(colour, ground, plain)

    def table(self) -> None:
        layout = self.layout
        ink = Ink(NUMBER, FRAME)
        walls = [x for start in layout.quarters for x in (start - 1, start + layout.quarter)]
        for y in (0, layout.height - 1):
            self.write(0, y, "─" * layout.width, ink)
            for start in layout.quarters:  # the numbers go here
                self.write(start, y, " " * layout.quarter, ink)
        for x in [*walls, 0, layout.width - 1]:
            ends = {0: "┌└", layout.width - 1: "┐┘"}.get(x, "┬┴")
            for y, letter in enumerate(ends[0] + "│" * (layout.height - 2) + ends[1]):
                self.write(x, y, letter, ink)

    def point(self, place: Place, shade: int) -> None:
        layout = self.layout
        for depth in range(layout.point_rows):
            inset = depth * (layout.point_width + 1) // 2 // layout.point_rows
            text = "·:"[shade] * (layout.point_width - 2 * inset)
            if depth == layout.point_rows - 1:
                text = "▽" if place.top else "△"
            self.overlay(place.x, layout.row(place, depth), text, NUMBER, "dim")

    def number(self, point: int, text: str) -> None:
        scene = self.scene
        place = self.layout.place(point)
        ink = Ink(BRIGHT, FRAME, "bold") if point in scene.sources else Ink(NUMBER, FRAME)
        if point == scene.picked:
            ink = Ink(FRAME, PICKED, "bold underline")
        elif point in scene.landings:
            ink = Ink(FRAME, LANDING, "reverse")
        self.centre(place.x, self.layout.row(place, -1), f"{text:^3}", ink)

    def stack(self, side: int, point: int) -> None:
        scene = self.scene
        place = self.layout.place(point, side)
        count = scene.checkers[side][point]
        change = scene.last_play[point] if side == scene.last_mover else 0
        shown = min(count, STACK)
        for level in range(shown):
            last = level == shown - 1
            picked = last and side == NEAR and point == scene.picked
            label = str(count) if last and count > STACK else ""
            moved = level >= shown - change
            self.checker(place, level, scene.colours[side], label, moved, picked)
        for level in range(count, min(count - change, STACK + 1)):
            self.trace(place, level)

    def level_row(self, place: Place, level: int) -> int:
        return self.layout.row(place, level * self.layout.checker_rows)

    def checker(
        self, place: Place, level: int, colour: str, label: str, moved: bool, picked: bool
    ) -> None:
        if picked:
            left, right = "><"
        elif moved:
            left, right = "[]"
        else:
            left, right = "()"
        text = f"{left}{label or MARKS[colour]}{right}"[-3:]
        ink = Ink(NUMBER, FRAME, "bold reverse" if colour == "white" else "bold")
        self.centre(place.x, self.level_row(place, level), text, ink)

    def trace(self, place: Place, level: int) -> None:
        """Where a checker stood before the last play."""
        self.centre(place.x, self.level_row(place, level), "[ ]", Ink(NUMBER, FRAME))

    def landing(self, point: int) -> None:
        place = self.layout.place(point)
        near, far = self.scene.checkers
        level = STACK if point == OFF else min(near[point] + far[BAR - point], STACK)
        self.centre(place.x, self.level_row(place, level), " ◆ ", Ink(FRAME, LANDING, "bold"))

    def tray(self, side: int) -> None:
        """Checkers lie on their edges, three to a row, and their count follows them."""
        place = self.layout.place(OFF, side)
        count = self.scene.checkers[side][OFF]
        colour = self.scene.colours[side]
        width = len(self.layout.tray)
        rows = [self.borne_off(colour) * min(width, left) for left in range(count, 0, -width)]
        lines = [f"{row:<3}" for row in rows]
        lines.append(f"{count or '':^3}")
        for depth, text in enumerate(lines):
            self.overlay(place.x, self.layout.row(place, depth), text, CHECKERS[colour])

    def borne_off(self, colour: str) -> str:
        return MARKS[colour]

    def home(self, side: int) -> None:
        """A label at the tips of a side's home points, on the tray's side."""
        layout = self.layout
        arrow = "▼" if side == NEAR else "▲"
        text = f"home{arrow}" if layout.home_left else f"{arrow}home"
        inset = len(text) // 2 if layout.home_left else layout.quarter - 1 - len(text) // 2
        y = layout.dice_rows[-1 if side == NEAR else 0]
        self.overlay(layout.quarters[1] + inset, y, text, LABEL, "dim")

    def cube(self) -> None:
        """Between the trays, nearest its owner. An offer lies where the taker's dice would."""
        cube = self.scene.cube
        if cube is None:
            return
        layout = self.layout
        ink = Ink(FRAME, CUBE, "bold reverse")
        if cube.side is not None and cube.offered:
            x = sorted(layout.quarters)[1 - cube.side] + layout.quarter // 2
            for y, text in zip(layout.dice_rows, ("", str(cube.value), ""), strict=True):
                self.centre(x, y, text.center(_DIE_WIDTH), ink)
        else:
            y = layout.dice_rows[{FAR: 0, None: 1, NEAR: 2}[cube.side]]
            self.centre(layout.place(OFF).x, y, f"{cube.value:^3}", ink)

    def dice(self) -> None:
        """Each side throws on its own right. A double shows as four dice, across the board."""
        layout = self.layout
        dice = self.scene.dice
        for index, die in enumerate(dice):
            half = index // 2 if len(dice) > 2 else 1 - die.side
            middle = sorted(layout.quarters)[half] + layout.quarter // 2
            paired = len(dice) > 2 or dice[0].side == dice[1].side
            if paired:
                apart = _DIE_WIDTH // 2 + 1
                middle += apart if index % 2 else -apart
            for y, pips in zip(layout.dice_rows, _PIPS[die.value], strict=True):
                self.die_row(middle, y, pips, die)

    def die_row(self, x: int, y: int, pips: str, die: Die) -> None:
        if die.spent:
            self.centre(x, y, f"┊{pips.replace('●', '○')}┊", Ink(NUMBER, FRAME, "dim"))
        else:
            self.centre(x, y, f" {pips} ", Ink(NUMBER, FRAME, "reverse"))


class _ColourPainter(_Painter):
    def table(self) -> None:
        layout = self.layout
        for y in range(1, layout.height - 1):
            for start in layout.quarters:
                self.write(start, y, " " * layout.quarter, Ink(FELT, FELT))
            self.centre(layout.place(BAR).x, y, " " * layout.point_width, Ink(WOOD, WOOD))
            if y not in layout.dice_rows:
                self.write(layout.tray.start, y, " " * len(layout.tray), Ink(WOOD, WOOD))

    def point(self, place: Place, shade: int) -> None:
        """Part-filled cells let the sides slope by eighths of a column."""
        layout = self.layout
        colour = POINTS[shade]
        reach = layout.point_width // 2
        tip = layout.point_rows - 1
        for depth in range(tip):
            y = layout.row(place, depth)
            eighths = round(8 * reach * (1 - depth / (tip - 1)))
            self.write(place.x, y, " ", Ink(FELT, colour))
            for step in range(reach):
                filled = min(max(eighths - 8 * step, 0), 8)
                self.write(place.x + 1 + step, y, _LEFT_EIGHTHS[filled], Ink(colour, FELT))
                self.write(place.x - 1 - step, y, _LEFT_EIGHTHS[8 - filled], Ink(FELT, colour))
        self.write(place.x, layout.row(place, tip), "┃", Ink(colour, FELT))

    def checker(
        self, place: Place, level: int, colour: str, label: str, moved: bool, picked: bool
    ) -> None:
        """Round if there are two rows to draw in, and else a disc seen from its edge."""
        shades = MOVED if moved else CHECKERS
        face = PICKED if picked else shades[colour]
        y = self.level_row(place, level)
        if self.layout.checker_rows == 2:
            if not place.top:
                y -= 1
            self.overlay(place.x, y, "▗▆▇▆▖", face)
            self.overlay(place.x, y + 1, "▝▂▁▂▘", face)
            self.invert(place.x, y + 1)
            if place.top:
                y += 1
        elif place.top:
            self.overlay(place.x, y, "▂▂▂", face)
            self.invert(place.x, y)
        else:
            self.overlay(place.x, y, "▆▆▆", face)
        if label:
            ink = Ink(CHECKERS["black"] if picked else against(colour), face)
            self.centre(place.x, y, f"{label:^3}", ink)

    def invert(self, x: int, y: int) -> None:
        """Fonts have only lower eighths, so an upper part is a lower one with its inks swapped."""
        for column in (x - 1, x, x + 1):
            letter, ink = self.cells[y][column]
            self.cells[y][column] = letter, Ink(ink.ground, ink.colour)

    def trace(self, place: Place, level: int) -> None:
        self.overlay(place.x, self.level_row(place, level), "○", BRIGHT)

    def borne_off(self, colour: str) -> str:
        return "▮"

    def die_row(self, x: int, y: int, pips: str, die: Die) -> None:
        colour = self.scene.colours[die.side]
        shades = SPENT if die.spent else CHECKERS
        self.centre(x, y, f" {pips} ", Ink(against(colour, shades), shades[colour]))


def against(colour: str, shades: dict[str, str] = CHECKERS) -> str:
    return shades["black" if colour == "white" else "white"]
