"""The parts of the game screen."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.segment import Segment
from textual import events
from textual.containers import VerticalScroll
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.reactive import Reactive
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Button, OptionList, Static

from bg.engine.position import Play
from bg.engine.rules import STANDARD
from bg.evaluation.ranked_plays import RankedPlay
from bg.tui.screen.board import painter
from bg.tui.screen.board.scene import Layout, Scene

_RIGHT_BUTTON = 3


class BoardView(Widget):
    @dataclass
    class Pointed(Message):
        point: int | None  # None among the dice
        dragged_from: int | None = None

    def __init__(self) -> None:
        super().__init__()
        self.plan = Layout.fitting(0, 0)
        self.scene: Scene | None = None
        self._rows: list[list[Segment]] = []
        self._pressed: int | None = None

    @property
    def coloured(self) -> bool:
        """With only 16 colours, some checkers would match the felt."""
        return not self.app.no_color and self.app.console.color_system in ("256", "truecolor")

    def show(self, scene: Scene) -> None:
        """Only the rows that change are drawn again: most keys change just a few."""
        self.scene = scene
        old = self._rows
        self._rows = painter.paint(scene, self.plan, self.coloured)
        for y, row in enumerate(self._rows):
            if y >= len(old) or row != old[y]:
                self.refresh(Region(0, y, self.plan.width, 1))

    def render_line(self, y: int) -> Strip:
        row = Strip(self._rows[y] if y < len(self._rows) else [])
        return row.adjust_cell_length(self.size.width).apply_style(self.rich_style)

    async def on_mouse_down(self, event: events.MouseDown) -> None:
        self._pressed = None
        if event.button == _RIGHT_BUTTON:
            await self.run_action("screen.undo")
        else:
            self._pressed = self.plan.point_at(event.x, event.y)
            self.post_message(self.Pointed(self._pressed))

    def on_mouse_up(self, event: events.MouseUp) -> None:
        """Letting go somewhere else ends a drag."""
        start = self._pressed
        self._pressed = None
        point = self.plan.point_at(event.x, event.y)
        if start is not None and point not in (start, None):
            self.post_message(self.Pointed(point, dragged_from=start))


class Line(Static):
    """Text of a fixed size. It is never read as markup, and changing it lays nothing out."""

    def __init__(self, id: str) -> None:
        super().__init__(id=id, markup=False)

    def show(self, content: Content) -> None:
        if not (isinstance(self.content, Content) and self.content.is_same(content)):
            self.update(content, layout=False)


class Scroller(VerticalScroll, can_focus=False):
    """Keeps its last lines in view when a neighbour, such as a hint, takes some of its room."""

    virtual_size = Reactive(Size(0, 0), layout=False)  # or the screen is laid out a second time

    def on_resize(self) -> None:
        self.scroll_end(animate=False, immediate=True)


def panel(id: str, title: str = "") -> Static:
    """Text beside the board, under a rule."""
    made = Static(id=id, classes="panel", markup=False)
    made.border_title = title
    return made


def button(label: str | Content, id: str, action: str = "") -> Button:
    """Without an action it runs the screen's `action_<id>`, and leaves the focus where it is."""
    made = Button(label, id=id, action=action or f"screen.{id}", compact=True)
    made.can_focus = bool(action)
    made.active_effect_duration = 0  # or a second click, as on Undo, would be dropped
    return made


def keyed(label: str, at: int = 0) -> Content:
    """A label whose letter `at` is its key."""
    return Content(label).stylize("underline", at, at + 1)


class MarkedList(OptionList):
    """An arrow in each line's first column marks the highlight, for terminals without colour."""

    def watch_highlighted(self, highlighted: int | None) -> None:
        super().watch_highlighted(highlighted)
        for index, option in enumerate(self.options):
            assert isinstance(option.prompt, Content)
            mark = "▸" if index == highlighted else " "
            if not option.prompt.plain.startswith(mark):
                self.replace_option_prompt_at_index(index, Content(mark) + option.prompt[1:])


class HintList(MarkedList, can_focus=False):
    def __init__(self) -> None:
        super().__init__(compact=True)
        self.plays: list[Play] = []

    def show(self, hints: Sequence[RankedPlay]) -> None:
        self.plays = [hint.play for hint in hints]
        gammons = hints[0].play.rules == STANDARD
        self.border_title = "Hint: win, gammon" if gammons else "Hint: win"
        options = []
        for hint in hints:
            figures = f"{hint.win:6.1%}" + (f"{hint.gammon:6.1%}" if gammons else "")
            loss = f" {-hint.loss:.3f}" if hint is not hints[0] else " best"
            options.append(Content.assemble((f" {hint.play}", "bold"), f"\n{figures}{loss}"))
        self.set_options(options)
        self.highlighted = 0
