"""The screens that open over a game or the menu."""

from collections.abc import Callable
from typing import ClassVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Static, Tab, Tabs

from bg.engine.rules import STANDARD
from bg.errors import GammonError
from bg.tui import coach, export, lessons, wording
from bg.tui.background import in_background
from bg.tui.session import Session

KEYS = """\
With the mouse
  Click a checker, then one of the marked points; or drag it there.
  Click the dice or End turn when you have moved. Right-click undoes.

With the keys
  Arrows     choose a checker, then where it lands
  Space      pick it up, or put it down          Esc   put it back
  Enter      end the turn, or hurry the opponent

Or type, and press Enter
  8/5 6/5    24/18*/13    13/7(2)    bar/22    6/off    or just 13

At any time
  U  undo a move of this turn        R  restart, with no loss recorded
  H  hint: no points for this game   M  menu; the game is kept
  T  tutor on or off                 L  light or dark
  C  winning chances on or off       Q  quit; the game is kept
  PgUp and PgDn scroll the list of plays."""

HELP_PAGES: dict[str, Callable[[], str]] = {"keys": lambda: KEYS, **lessons.PAGES}
BETWEEN_BUTTONS: list[BindingType] = [
    Binding("left", "app.focus_previous"),
    Binding("right", "app.focus_next"),
]


def page_content(text: str) -> Content:
    """A line that starts at the margin is a heading."""
    lines = (
        Content.styled(line, "" if line.startswith(" ") else "bold $text-accent")
        for line in text.split("\n")
    )
    return Content("\n").join(lines)


class Pages(ModalScreen[None]):
    """Text to read, under tabs."""

    AUTO_FOCUS = "VerticalScroll"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,question_mark,enter", "dismiss"),
        Binding("left,shift+tab", "turn(-1)", priority=True),
        Binding("right,tab", "turn(1)", priority=True),
    ]

    def __init__(self, pages: dict[str, Callable[[], str]]) -> None:
        super().__init__()
        self._pages = pages

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Tabs(*(Tab(name.capitalize(), id=name) for name in self._pages))
            with VerticalScroll():
                yield Static(id="page")
            with Horizontal(classes="buttons"):
                yield Static("Arrows scroll and turn the page.", classes="note")
                yield Button("Close (Esc)", id="close", action="screen.dismiss", compact=True)

    def action_turn(self, step: int) -> None:
        tabs = self.query_one(Tabs)
        (tabs.action_next_tab if step > 0 else tabs.action_previous_tab)()

    @on(Tabs.TabActivated)
    def _open(self, event: Tabs.TabActivated) -> None:
        self._fill(self._pages[str(event.tab.id)])

    @work(exclusive=True)
    async def _fill(self, page: Callable[[], str]) -> None:
        try:
            text = await in_background(page)
        except GammonError as error:
            text = wording.sentence(error)
        self.query_one("#page", Static).update(page_content(text))
        self.query_one(VerticalScroll).focus().scroll_home(animate=False)


class Confirm(ModalScreen[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "dismiss(True)"),
        Binding("n,escape", "dismiss(False)"),
        *BETWEEN_BUTTONS,
    ]

    def __init__(self, question: str) -> None:
        super().__init__()
        self._question = question

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static(self._question, markup=False)
            with Horizontal(classes="buttons"):
                yield Button("Yes", id="yes", action="screen.dismiss(True)", compact=True)
                yield Button("No", id="no", action="screen.dismiss(False)", compact=True)


class EndScreen(ModalScreen[str]):
    """The result and the review. It answers `new`, `menu`, or nothing to look at the board."""

    AUTO_FOCUS = "#new"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("n,r", "dismiss('new')"),
        Binding("m", "dismiss('menu')"),
        Binding("s", "save"),
        Binding("q", "app.quit"),
        *BETWEEN_BUTTONS,
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session

    def compose(self) -> ComposeResult:
        session = self._session
        with Vertical(classes="dialog"):
            mood = "won" if session.game.winner in session.people else "lost"
            yield Static(wording.result(session), id="banner", classes=mood, markup=False)
            yield Static(wording.earnings(session), id="earnings", markup=False)
            with VerticalScroll():
                yield Static("Reviewing the game...", id="review", markup=False)
            if session.rules == STANDARD:
                with Horizontal(id="export"):
                    yield Input(export.suggested_name(), compact=True)
                    yield Button("Save as .mat", id="save", action="screen.save", compact=True)
                yield Static(id="saved", markup=False)
            with Horizontal(classes="buttons"):
                yield Button("New game", id="new", action="screen.dismiss('new')", compact=True)
                yield Button("See the board", id="board", action="screen.dismiss", compact=True)
                yield Button("Menu", id="menu", action="screen.dismiss('menu')", compact=True)
                yield Button("Quit", id="quit", action="app.quit", compact=True)

    def on_mount(self) -> None:
        self._review()

    @work
    async def _review(self) -> None:
        try:
            verdict = await in_background(lambda: coach.review(self._session.game))
            text = "\n".join(wording.review(self._session, verdict))
        except GammonError as error:
            text = wording.sentence(error)
        self.query_one("#review", Static).update(page_content(text))

    @on(Input.Submitted)
    def action_save(self) -> None:
        if self._session.rules == STANDARD:
            try:
                text = (
                    f"Saved as {export.save_mat(self._session.game, self.query_one(Input).value)}"
                )
            except GammonError as error:
                text = wording.sentence(error)
            self.query_one("#saved", Static).update(text)
