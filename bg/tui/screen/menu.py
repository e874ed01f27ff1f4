"""The first screen: go on with a saved game, choose a new one, or go over old ones."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import ClassVar, TypeVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from bg.errors import GammonError, InputError
from bg.play import lobby, opponents, profiles, saves, wording
from bg.play.lobby import CUBE, MATCH
from bg.play.opponents import NetworkCode
from bg.play.saves import COLOURS, GameSetup
from bg.play.session import Session
from bg.play.settings import PlaySettings
from bg.play.study import progress
from bg.play.study.quiz import Quiz
from bg.play.study.replay import Replay
from bg.tui.screen.background import in_background
from bg.tui.screen.dialogs import Confirm, Pages, ReplayDialog
from bg.tui.screen.quiz_screen import QuizScreen
from bg.tui.screen.replay_screen import ReplayScreen
from bg.tui.screen.widgets import MarkedList, button
from bg.tui.screen.word_screen import THEME, WordScreen

T = TypeVar("T")

OTHER = "other"
_RULES = {"standard": "gammons", "casual": "no gammons", CUBE: "doubling", MATCH: "with cube"}


class ChoiceList(MarkedList):
    """The highlighted line is the choice."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "screen.start")]

    def __init__(self, title: str, lines: dict[str, str], chosen: str) -> None:
        width = max(map(len, lines)) + 2
        options = (Option(Content(f"  {key:{width}}{line}"), id=key) for key, line in lines.items())
        super().__init__(*options, id=title.lower(), classes="box")
        self.border_title = title
        self.highlighted = list(lines).index(chosen)

    @property
    def value(self) -> str:
        return str(self.options[self.highlighted or 0].id)


class MenuScreen(WordScreen[None]):
    AUTO_FOCUS = "#saved, #opponent"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,up", "app.focus_previous"),
        Binding("right,down", "app.focus_next"),
        Binding("delete", "discard"),
        Binding("question_mark", "app.help"),
    ]
    KEYS: ClassVar[dict[str, str]] = {"l": THEME, "q": "app.quit"}
    WORDS: ClassVar[dict[str, str]] = {
        "new": "start",
        "new game": "start",
        "replay": "replay",
        "quiz": "quiz",
        "progress": "progress",
        "leaderboard": "leaderboard",
        "options": "options",
        "light": THEME,
        "dark": THEME,
        "help": "app.help",
        "quit": "app.quit",
    }

    @dataclass
    class Chosen(Message):
        session: Session

    def __init__(self, setup: GameSetup, settings: PlaySettings, plugins: NetworkCode) -> None:
        """The menu opens with these choices made."""
        super().__init__()
        self._setup = setup
        self._settings = settings
        self._plugins = plugins
        self._suggests = lobby.needs_easier_opponent(setup)
        self._waiting = list(saves.unfinished())
        self._status = Static(id="status")
        self._opening = False
        self._described = ""

    def compose(self) -> ComposeResult:
        setup = self._setup
        with Vertical(id="choices"):
            yield Static("▲▼▲  G A M M O N  ▼▲▼", id="title")
            if self._waiting:
                saved = MarkedList(*self._saved_lines(), id="saved", classes="box")
                saved.border_title = "Go on with a saved game"
                saved.border_subtitle = "Enter opens it, Delete drops it"
                yield saved
            with Horizontal(id="columns"):
                yield self._opponent_list()
                with Vertical():
                    with Horizontal(id="kinds"):
                        yield ChoiceList("Colour", dict.fromkeys(COLOURS, ""), setup.colour)
                        yield ChoiceList("Rules", _RULES, lobby.menu_rules(setup))
                    yield _field("Your name", "profile", setup.profile)
                    yield _field("Second person's name", "guest", setup.guest or "", "optional")
                    # Only a network's name may come from a saved game: a class must be typed.
                    listed = setup.opponent in opponents.MENU
                    known = not listed and opponents.loads_unasked(setup.opponent)
                    other = setup.opponent if known else ""
                    yield _field("Other opponent", OTHER, other, "runs/quick or bot.py:MyBot")
                    yield _field("Points in the match", MATCH, str(setup.to or lobby.USUAL_LENGTH))
            with Horizontal(classes="buttons"):
                yield button("New game", "start", "screen.start")
                yield button("Replay", "replay", "screen.replay")
                yield button("Quiz", "quiz", "screen.quiz")
                yield button("Progress", "progress", "screen.progress")
                yield button("Leaderboard", "ranks", "screen.leaderboard")
                yield button("Options", "options", "screen.options")
                yield button("Help", "help", "app.help")
                yield button("Quit", "quit", "app.quit")
            yield self._status

    def _opponent_list(self) -> ChoiceList:
        lines = {
            name: f"{entry.strength or entry.description:24}{entry.points or '':>4}"
            for name, entry in opponents.MENU.items()
        }
        lines[OTHER] = "your own network or bot"

        chosen = opponents.FOR_NEWCOMERS if self._suggests else self._setup.opponent
        choices = ChoiceList("Opponent", lines, chosen if chosen in opponents.MENU else OTHER)
        choices.border_subtitle = "strength, and ranking points"
        return choices

    def _saved_lines(self) -> Iterable[Content]:
        return (Content(f"  {wording.saved_game(saved)}") for _, saved in self._waiting)

    @on(OptionList.OptionHighlighted, "#opponent, #rules")
    def on_mount(self) -> None:
        opponent = self._choice("opponent")
        self.query_one("#guest").display = opponent == opponents.HUMAN
        self.query_one(f"#{OTHER}").display = opponent == OTHER
        self.query_one(f"#{MATCH}").display = self._choice("rules") == MATCH
        if opponent != self._described:
            self._describe(opponent)

    def _describe(self, opponent: str) -> None:
        self._described = opponent
        about = f"{opponent}: {opponents.MENU[opponent].description}." if opponent != OTHER else ""
        if self._suggests and opponent == opponents.FOR_NEWCOMERS:
            about = f"New here? Start with {opponent}."
        self._say(wording.joined(about, "Arrows and Tab choose. Enter starts."))

    @on(Input.Submitted)
    def action_start(self) -> None:
        self.on_mount()  # a quick Enter can overtake the message about the last arrow key
        try:
            self._play(functools.partial(lobby.start, self._chosen_setup(), self._plugins))
        except GammonError as error:
            self._complain(error)

    @on(OptionList.OptionSelected, "#saved")
    def _resume(self, event: OptionList.OptionSelected) -> None:
        path, _ = self._waiting[event.option_index]
        self._play(functools.partial(lobby.resume_listed, path, self._plugins))

    def action_discard(self) -> None:
        saved = self.focused
        if not isinstance(saved, OptionList) or saved.id != "saved" or saved.highlighted is None:
            return
        index = saved.highlighted

        def discard(sure: bool | None) -> None:
            if not sure:
                return
            path, _ = self._waiting.pop(index)
            if claimed := saves.claim(path):
                file, _ = claimed
                file.discard()
            saved.remove_option_at_index(index)
            if not self._waiting:
                saved.remove()

        self.app.push_screen(Confirm("Drop this saved game? No loss is recorded."), discard)

    def action_leaderboard(self) -> None:
        self.app.push_screen(Pages({"leaderboard": profiles.leaderboard_text}))

    def action_options(self) -> None:
        self.app.push_screen("options")

    def action_progress(self) -> None:
        if profile := self._profile():
            self.app.push_screen(Pages(progress.pages(profile)))

    def action_replay(self) -> None:
        def show(replay: Replay | None) -> None:
            if replay:
                self.app.push_screen(ReplayScreen(replay, self._settings))

        if profile := self._profile():
            self.app.push_screen(ReplayDialog(profile), show)

    def action_quiz(self) -> None:
        def show(quiz: Quiz) -> None:
            self._opening = False
            self._describe(self._described)
            self.app.push_screen(QuizScreen(quiz, self._settings))

        if profile := self._profile():
            self._open(functools.partial(Quiz, profile), show)

    def _play(self, opening: Callable[[], Session]) -> None:
        self._open(opening, lambda session: self.post_message(self.Chosen(session)))

    @work
    async def _open(self, opening: Callable[[], T], then: Callable[[T], object]) -> None:
        """In the background, since a first game waits for the compiler."""
        if self._opening:
            return
        self._opening = True
        self._say("Setting up the board...")
        try:
            then(await in_background(opening))
        except GammonError as error:
            self._opening = False
            self._complain(error)

    def _profile(self) -> str | None:
        try:
            return profiles.checked_name(self._text("profile"))
        except GammonError as error:
            self._complain(error)
            return None

    def _complain(self, error: GammonError) -> None:
        self._say(wording.sentence(error), "bold $text-error")

    def _say(self, text: str, style: str = "") -> None:
        self._status.update(Content.styled(text, style))

    def _chosen_setup(self) -> GameSetup:
        opponent = self._choice("opponent")
        guest = None
        if opponent == opponents.HUMAN:
            guest = self._text("guest") or None
        elif opponent == OTHER:
            opponent = self._text(OTHER)
            if not opponent:
                self.query_one(f"#{OTHER}").focus()
                raise InputError("type a run folder, a model file or file.py:Class")
        return lobby.menu_setup(
            profile=self._text("profile"),
            opponent=opponent,
            guest=guest,
            colour=self._choice("colour"),
            rules=self._choice("rules"),
            length=self._text(MATCH),
        )

    def _choice(self, name: str) -> str:
        return self.query_one(f"#{name}", ChoiceList).value

    def _text(self, name: str) -> str:
        return self.query_one(f"#{name}", Input).value.strip()


def _field(title: str, name: str, value: str, example: str = "") -> Input:
    field = Input(value, placeholder=example, id=name, classes="box")
    field.border_title = title
    return field
