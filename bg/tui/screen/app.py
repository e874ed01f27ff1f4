"""The full-screen game: its themes, and the way from one screen to the next."""

import contextlib
import os
from typing import ClassVar, TypeAlias

from textual.app import App
from textual.binding import Binding, BindingType
from textual.theme import Theme

from bg.play.opponents import NO_PLUGINS, NetworkCode
from bg.play.saves import GameSetup
from bg.play.session import Session
from bg.play.settings import PlaySettings
from bg.play.study.quiz import Quiz
from bg.play.study.replay import Replay
from bg.tui.screen.dialogs import HELP_PAGES, OptionsDialog, Pages
from bg.tui.screen.game_screen import GameScreen
from bg.tui.screen.menu import MenuScreen
from bg.tui.screen.notices import Notices
from bg.tui.screen.quiz_screen import QuizScreen
from bg.tui.screen.replay_screen import ReplayScreen

FirstScreen: TypeAlias = Session | Replay | Quiz | None  # None is the menu

PACE = 0.55  # seconds between the opponent's steps
_NOTICE_SECONDS = 12
_LIGHT_GROUNDS = ("7", "15")  # as the last field of COLORFGBG

THEMES = (
    Theme(
        "dark",
        primary="#d9a857",
        accent="#e8b75f",
        success="#2f6b57",
        error="#ff7a66",
        foreground="#eae4d6",
        background="#2b2724",
        surface="#36312d",
        panel="#4a433d",
    ),
    Theme(
        "light",
        primary="#7a4a21",
        accent="#94480f",
        success="#2f6b57",
        error="#b3261e",
        foreground="#2a211a",
        background="#e6dcc8",
        surface="#f3ecdd",
        panel="#cfc5a6",
        dark=False,
    ),
)


class GammonApp(App[None]):
    TITLE = "Gammon"
    CSS_PATH = "style.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False  # dragging moves a checker
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "quit", priority=True),
        Binding("f1", "help"),
    ]

    def __init__(
        self,
        setup: GameSetup,
        settings: PlaySettings,
        first: FirstScreen = None,
        notices: Notices | None = None,
        pace: float = PACE,
        plugins: NetworkCode = NO_PLUGINS,
    ) -> None:
        """Opens on `first`, or without it on the menu, with the setup's choices made."""
        # With NO_COLOR, Textual would still paint in greys unless it uses the terminal's colours.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self._setup = setup
        self._settings = settings
        self._first = first
        self._pace = pace
        self._plugins = plugins
        self._notices = notices or Notices()
        self._cleanup = contextlib.ExitStack()
        self.animation_level = "none"
        for theme in THEMES:
            self.register_theme(theme)
        light = os.environ.get("COLORFGBG", "").split(";")[-1] in _LIGHT_GROUNDS
        usual = "light" if light else "dark"
        self.theme = "ansi-dark" if self.no_color else settings.theme or usual

    async def on_mount(self) -> None:
        self._cleanup.enter_context(self._notices.shown_by(self._show_notice))
        first = self._first
        settings = self._settings
        # These are built now, unseen, and kept, since building takes several times a key press.
        with self.batch_update():
            for name, screen in (("options", OptionsDialog(settings)), ("help", Pages(HELP_PAGES))):
                self.install_screen(screen, name)
                await self.push_screen(name)
                await self.pop_screen()
        self.push_screen(
            self._game(first) if isinstance(first, Session) else self._menu(self._setup)
        )
        if isinstance(first, Replay):
            self.push_screen(ReplayScreen(first, settings))
        elif isinstance(first, Quiz):
            self.push_screen(QuizScreen(first, settings))

    def on_unmount(self) -> None:
        self._cleanup.close()

    def on_menu_screen_chosen(self, event: MenuScreen.Chosen) -> None:
        self._settings.change("profile", event.session.setup.profile)
        while not isinstance(self.screen, MenuScreen):  # the help, opened while waiting
            self.pop_screen()
        self.switch_screen(self._game(event.session))

    def on_game_screen_left(self) -> None:
        if isinstance(self.screen, GameScreen):
            self.switch_screen(self._menu(self.screen.session.setup))

    def action_help(self) -> None:
        if not isinstance(self.screen, Pages):
            self.push_screen("help")

    def action_switch_theme(self) -> None:
        if not self.no_color:
            self.theme = "light" if self.current_theme.dark else "dark"
            self._settings.change("theme", self.theme)

    def _game(self, session: Session) -> GameScreen:
        return GameScreen(session, self._settings, self._pace)

    def _menu(self, setup: GameSetup) -> MenuScreen:
        return MenuScreen(setup, self._settings, self._plugins)

    def _show_notice(self, text: str) -> None:
        self.notify(text, severity="warning", timeout=_NOTICE_SECONDS, markup=False)
