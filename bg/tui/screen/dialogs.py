"""The screens that open over a game or the menu."""

import asyncio
import string
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Input, OptionList, Static, Tab, Tabs

from bg.engine.rules import STANDARD
from bg.errors import GammonError
from bg.play import export, help_pages, wording
from bg.play.session import Session
from bg.play.settings import OPTIONS, PlaySettings
from bg.play.study import history
from bg.play.study.replay import Replay
from bg.tui.screen.background import in_background
from bg.tui.screen.widgets import MarkedList, button, keyed
from bg.tui.screen.word_screen import THEME, Dialog

KEYS = """\
With the mouse
  Click a checker, then one of the marked points; or drag it there.
  Click the dice or End turn when you have moved. Right-click undoes.
With the keys
  Arrows     choose a checker, then where it lands
  Space      pick it up, or put it down          Esc   put it back
  Enter      end the turn, roll, or hurry the opponent
Or type, and press Enter
  8/5 6/5    24/18*/13    13/7(2)    bar/22    6/off    or just 13
  A word does what its button does: roll, double, take, pass, hint...
At any time
  U  undo a move of this turn        R  restart, with no loss recorded
  H  hint: no points for this game   M  menu; the game is kept
  T  tutor     C  winning chances    O  options     L  light or dark
  PgUp, PgDn  scroll the plays       Q  quit; the game is kept
When the tutor has spoken
  S  see both plays on the board     A  try again, for no points
With the cube
  D  double    T  take    P  pass    G  resign      then Y to agree"""

HELP_PAGES: dict[str, Callable[[], str]] = {"keys": lambda: KEYS, **help_pages.PAGES}


def page_content(text: str) -> Content:
    """A line that starts at the margin is a heading."""
    lines = (
        Content.styled(line, "" if line.startswith(" ") else "bold $text-accent")
        for line in text.split("\n")
    )
    return Content("\n").join(lines)


class Pages(Dialog[None]):
    """Text to read, under tabs."""

    AUTO_FOCUS = "VerticalScroll"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,question_mark,enter", "dismiss"),
        Binding("left,shift+tab", "turn(-1)", priority=True),
        Binding("right,tab", "turn(1)", priority=True),
    ]
    KEYS: ClassVar[dict[str, str]] = {"q": "dismiss"}

    def __init__(self, pages: dict[str, Callable[[], str]]) -> None:
        super().__init__()
        self._pages = pages
        self._page = Static()

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            tabs = Tabs(*(Tab(name.capitalize(), id=name) for name in self._pages))
            tabs.can_focus = False
            yield tabs
            with VerticalScroll():
                yield self._page
            with Horizontal(classes="buttons"):
                yield Static("Arrows scroll and turn the page.", classes="note")
                yield button("Close (Esc)", "close", "screen.dismiss")

    def action_turn(self, step: int) -> None:
        tabs = self.query_one(Tabs)
        if step > 0:
            tabs.action_next_tab()
        else:
            tabs.action_previous_tab()

    @on(Tabs.TabActivated)
    def _open(self, event: Tabs.TabActivated) -> None:
        self.query_one(VerticalScroll).scroll_home(animate=False)
        self._fill(self._pages[str(event.tab.id)])

    @work(exclusive=True)
    async def _fill(self, page: Callable[[], str]) -> None:
        try:
            text = await in_background(page)
        except GammonError as error:
            text = wording.sentence(error)
        self._page.update(page_content(text))


class Confirm(Dialog[bool]):
    """Only Y, `yes` or the Yes button agrees. Any other letter refuses, as on the board."""

    AUTO_FOCUS = "#no"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss(False)"),
        Binding("left,right", "app.focus_next"),
    ]
    KEYS: ClassVar[dict[str, str]] = {
        **dict.fromkeys(string.ascii_lowercase, "dismiss(False)"),
        "y": "dismiss(True)",
    }
    WORDS: ClassVar[dict[str, str]] = {"yes": "dismiss(True)"}
    HARMLESS: ClassVar[set[str]] = {"dismiss(False)"}

    def __init__(self, question: str) -> None:
        super().__init__()
        self._question = question

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static(self._question, markup=False)
            with Horizontal(classes="buttons"):
                yield button(keyed("Yes"), "yes", "screen.dismiss(True)")
                yield button(keyed("No"), "no", "screen.dismiss(False)")


class _Switches(MarkedList):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space,left,right", "select"),
        Binding("enter", "screen.dismiss"),
    ]


class OptionsDialog(Dialog[None]):
    """Each change is remembered at once."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss")]
    WORDS: ClassVar[dict[str, str]] = Dialog.WORDS | {
        "options": "",  # its first letter has opened this screen
        "light": THEME,
        "dark": THEME,
    }

    def __init__(self, settings: PlaySettings) -> None:
        super().__init__()
        self._settings = settings
        self._options = list(OPTIONS.values())
        self._list = _Switches(*map(self._line, range(len(self._options))), compact=True)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = "Options"
            yield self._list
            with Horizontal(classes="buttons"):
                yield Static("Space or a click switches.", classes="note")
                yield button("Light/dark", "theme", "app.switch_theme")
                yield button("Close (Esc)", "close", "screen.dismiss")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._settings.switch(self._options[event.option_index])
        self.on_screen_resume()

    def on_screen_resume(self) -> None:
        for index, option in enumerate(self._list.options):
            line = self._line(index)
            if line.plain[1:] != str(option.prompt)[1:]:  # the first column is the list's mark
                self._list.replace_option_prompt_at_index(index, line)
        self._list.watch_highlighted(self._list.highlighted)

    def _line(self, index: int) -> Content:
        option = self._options[index]
        value = self._settings.word_for(option), "bold"
        return Content.assemble(f"  {option.description:40}", value)


class ReplayDialog(Dialog[Replay | None]):
    """Chooses what to replay: one of a profile's finished games, or a match file."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss")]

    def __init__(self, profile: str) -> None:
        super().__init__()
        self._profile = profile
        self._paths: list[Path] = []
        self._list = MarkedList(compact=True)
        self._status = Static(classes="note", markup=False)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = Content(f"{self._profile}'s finished games")
            yield self._list
            yield Input(placeholder="Or Tab, and type the path of a match file", compact=True)
            with Horizontal(classes="buttons"):
                yield self._status
                yield button("Close (Esc)", "close", "screen.dismiss")

    def on_mount(self) -> None:
        self._read()

    @work
    async def _read(self) -> None:
        self._status.update("Reading your games...")
        games = await in_background(lambda: wording.finished_games(self._profile))
        self._paths = list(games)
        self._list.set_options(Content(f"  {line}") for line in games.values())
        self._list.highlighted = 0 if games else None
        self._status.update("Enter replays one." if games else "None is finished yet.")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        path = self._paths[event.option_index]
        self._open(lambda: Replay.of_match(history.match_at(path), self._profile))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if event.value.strip():
            self._open(lambda: Replay.named(event.value, self._profile))

    @work(exclusive=True, group="open")
    async def _open(self, opening: Callable[[], Replay]) -> None:
        try:
            replay = await in_background(opening)
        except GammonError as error:
            self._status.update(wording.sentence(error))
        else:
            if self.is_active:
                self.dismiss(replay)


class EndScreen(Dialog[str]):
    """The result and the review. It answers `new`, `replay`, `menu`, or nothing for the board."""

    AUTO_FOCUS = "VerticalScroll"  # not a button, which one Enter too many would press
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("left", "between_buttons(False)"),
        Binding("right", "between_buttons(True)"),
    ]
    KEYS: ClassVar[dict[str, str]] = {
        "n": "dismiss('new')",
        "r": "dismiss('replay')",
        "p": "dismiss('replay')",
        "m": "dismiss('menu')",
        "s": "save",
        "w": "save(True)",
        "q": "app.quit",
    }
    WORDS: ClassVar[dict[str, str]] = Dialog.WORDS | {
        **dict.fromkeys(("new", "new game", "next", "next game"), "dismiss('new')"),
        "replay": "dismiss('replay')",
        "menu": "dismiss('menu')",
        "board": "dismiss",
        "save": "save",
        **dict.fromkeys(("web", "web page"), "save(True)"),
        "help": "app.help",
    }

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._fits_mat = session.rules == STANDARD
        self._saving = False
        self._verdict = Static("Reviewing the game...")

    def compose(self) -> ComposeResult:
        session = self._session
        with Vertical(classes="dialog"):
            mood = "won" if session.game.winner in session.people else "lost"
            yield Static(wording.result(session.game), id="banner", classes=mood, markup=False)
            yield Static(wording.earnings(session), id="earnings", markup=False)
            with VerticalScroll():
                yield self._verdict
            with Horizontal(id="export"):
                suffix = export.MAT if self._fits_mat else export.HTML
                yield Input(export.suggested_name(suffix), compact=True)
                if self._fits_mat:
                    yield button(keyed("Save as .mat"), "save", "screen.save")
                yield button(keyed("Web page"), "web", "screen.save(True)")
            yield Static(id="saved", markup=False)
            with Horizontal(classes="buttons"):
                label = "New game" if session.is_finished else "Next game"
                yield button(keyed(label), "new", "screen.dismiss('new')")
                yield button(keyed("Replay"), "replay", "screen.dismiss('replay')")
                yield button("See the board (Esc)", "board", "screen.dismiss")
                yield button(keyed("Menu"), "menu", "screen.dismiss('menu')")
                yield button(keyed("Quit"), "quit", "app.quit")

    def on_mount(self) -> None:
        self._review()

    @work
    async def _review(self) -> None:
        try:
            text = await in_background(wording.reviewer(self._session))
        except GammonError as error:
            text = wording.sentence(error)
        self._verdict.update(page_content(text))

    def action_between_buttons(self, forward: bool) -> None:
        if forward:
            self.focus_next("Button")
        else:
            self.focus_previous("Button")

    @on(Input.Submitted)
    def _save_as_named(self) -> None:
        self.action_save()

    def action_save(self, as_page: bool = False) -> None:
        if not self._saving:
            self._saving = True
            self._save(as_page or not self._fits_mat)

    @work
    async def _save(self, as_page: bool) -> None:
        news = self.query_one("#saved", Static)
        news.update("Saving...")
        games = self._session.games
        name = self.query_one(Input).value
        try:
            # Quitting waits for this kind of thread, so the file is not lost.
            path = await asyncio.to_thread(export.save, games, name, as_page)
            news.update(f"Saved as {path}")
        except GammonError as error:
            news.update(wording.sentence(error))
        self._saving = False
