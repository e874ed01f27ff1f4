"""The parts of the game screen."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from rich.segment import Segment
from textual import events
from textual.content import Content
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Button, Input, OptionList, Static

from bg.analysis.hints import RankedPlay
from bg.engine.game import Game
from bg.engine.notation import MAX_LENGTH
from bg.engine.position import Play
from bg.engine.rules import STANDARD
from bg.tui import painter
from bg.tui.scene import Layout, Scene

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

    def show(self, scene: Scene) -> None:
        self.scene = scene
        self._rows = painter.paint(scene, self.plan, coloured=not self.app.no_color)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        return Strip(self._rows[y] if y < len(self._rows) else []).adjust_cell_length(
            self.size.width, self.rich_style
        )

    async def on_mouse_down(self, event: events.MouseDown) -> None:
        self._pressed = None
        if event.button == _RIGHT_BUTTON:
            await self.run_action("screen.undo")
        else:
            self._pressed = self.plan.point_at(event.x, event.y)
            self.post_message(self.Pointed(self._pressed))

    def on_mouse_up(self, event: events.MouseUp) -> None:
        """Letting go somewhere else ends a drag."""
        start, self._pressed = self._pressed, None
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


class Key(Button, can_focus=False):
    """A button that stands for a key, and so leaves the focus where it is."""

    def __init__(self, label: str, action: str) -> None:
        super().__init__(self.caption(label), id=action, action=f"screen.{action}", compact=True)
        self.active_effect_duration = 0  # or a second click, as on Undo, would be dropped

    @staticmethod
    def caption(label: str) -> Content:
        return Content(label).stylize("underline", 0, 1)


class PlayInput(Input):
    """Always has the focus. While it is empty, the keys that start no play are commands."""

    @dataclass
    class Command(Message):
        action: str

    def __init__(self, commands: dict[str, str]) -> None:
        super().__init__(compact=True, max_length=MAX_LENGTH, select_on_focus=False)
        self._commands = commands
        self.cursor_blink = False

    async def on_key(self, event: events.Key) -> None:
        # Not bindings: those would overtake the letters of a play that is typed quickly.
        if event.key == "enter" and self.value.strip():
            await self.action_submit()
        elif event.key == "escape" and self.value:
            self.clear()
        elif not self.value.strip() and (action := self._commands.get(event.key.lower())):
            self.post_message(self.Command(action))
        else:
            return
        event.stop()
        event.prevent_default()


class HintList(OptionList):
    def __init__(self) -> None:
        super().__init__(compact=True)
        self.plays: list[Play] = []

    def show(self, hints: Sequence[RankedPlay]) -> None:
        self.plays = [hint.play for hint in hints]
        gammons = hints[0].play.rules == STANDARD
        self.border_title = "Hint: win, gammon" if gammons else "Hint: win"
        options = []
        for hint in hints:
            figures = f"{hint.win:6.1%}" + f"{hint.gammon:6.1%}" * gammons
            loss = f" {-hint.loss:.3f}" if hint is not hints[0] else " best"
            options.append(Content.assemble((str(hint.play), "bold"), f"\n{figures}{loss}"))
        self.set_options(options)
        self.highlighted = 0


def chances_bar(chances: float, colours: tuple[str, str], width: int, coloured: bool) -> Content:
    """The near side's share comes first."""
    near = round(100 * chances)
    cells = width - len("Wins 100%  100%")
    filled = round(cells * chances)
    bar = [Content("█" * filled), Content("░" * (cells - filled))]
    if coloured:
        bar = [
            painter.chip(" " * len(part), colour, True)
            for part, colour in zip(bar, colours, strict=True)
        ]
    return Content.assemble(f"Wins {near:3}% ", *bar, f" {100 - near}%")


def play_list(game: Game, colours: tuple[str, str], width: int, coloured: bool) -> Content:
    lines = []
    for seat, play in game.moves:
        start = painter.chip(f"{max(play.dice)}{min(play.dice)}", colours[seat], coloured)
        for part in textwrap.wrap(str(play), max(width - start.cell_length - 1, 1)):
            lines.append(start + " " + part)
            start = Content(" " * start.cell_length)
    return Content("\n").join(lines)
