"""A replay on screen."""

import functools
from typing import ClassVar

from textual import work
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widget import Widget

from bg.analysis.decisions import Judged
from bg.errors import GammonError
from bg.play import wording
from bg.play.settings import PlaySettings
from bg.play.study.replay import Replay, remark
from bg.tui.screen.background import in_background
from bg.tui.screen.board.table import Table, TableScreen, key_button
from bg.tui.screen.widgets import button, panel
from bg.tui.screen.word_screen import THEME, WordScreen


class ReplayScreen(TableScreen, WordScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "step(1)"),
        Binding("left", "step(-1)"),
        Binding("down", "mistake(1)"),
        Binding("up", "mistake(-1)"),
        Binding("pagedown", "game(1)"),
        Binding("pageup", "game(-1)"),
        Binding("home", "edge(0)"),
        Binding("end", "edge(-1)"),
        Binding("space,tab", "view"),
        Binding("escape", "close"),
        Binding("question_mark", "help"),
    ]
    KEYS: ClassVar[dict[str, str]] = {
        "n": "mistake(1)",
        "p": "mistake(-1)",
        "s": "view",
        "l": THEME,
        "q": "quit",
    }
    WORDS: ClassVar[dict[str, str]] = {
        "close": "close",
        "help": "help",
        "quit": "quit",
        "light": THEME,
        "dark": THEME,
        "back": "step(-1)",
        "on": "step(1)",
        "mistake": "mistake(1)",
        "next": "mistake(1)",
        "previous": "mistake(-1)",
        "see": "view",
    }
    HARMLESS: ClassVar[set[str]] = {"mistake(1)", "mistake(-1)", "view", THEME}

    def __init__(self, replay: Replay, settings: PlaySettings) -> None:
        super().__init__()
        self.replay = replay
        self._text = panel("verdict")
        self._message = ""
        self._remarks: dict[int, str] = {}  # by the identity of a verdict
        self._left: list[tuple[int, int, str]] = []  # the game, step and view before each letter
        self.table = Table(settings, [self._text], self._buttons())

    def _buttons(self) -> list[Widget]:
        moving = {
            "← Back": "step(-1)",
            "→ On": "step(1)",
            "↑ Mistake before": "mistake(-1)",
            "↓ Next mistake": "mistake(1)",
        }
        if len(self.replay.games) > 1:
            moving |= {"PgUp": "game(-1)", "PgDn Game": "game(1)"}
        first = [_pressing(label, action) for label, action in moving.items()]
        second = [
            button("Other play (Space)", "view"),
            button("Close (Esc)", "close"),
            key_button("help"),
            key_button("quit"),
        ]
        return [Horizontal(*row, classes="keys") for row in (first, second)]

    def on_mount(self) -> None:
        self._judge()

    def act(self, action: str) -> None:
        self._left.append((self.replay.number, self.replay.step, self.replay.view))
        super().act(action)

    def take_back(self, actions: list[str]) -> None:
        if actions:
            number, step, view = self._left[-len(actions)]
            self.replay.go_to(number, step)
            self.replay.view = view
            self._arrive()
        super().take_back(actions)

    def action_step(self, steps: int) -> None:
        self._arrive("" if self.replay.go(steps) else "There is no more.")

    def action_game(self, games: int) -> None:
        self.replay.go_to(self.replay.number + games)
        self._arrive()

    def action_edge(self, step: int) -> None:
        self.replay.go_to(self.replay.number, step)
        self._arrive()

    def action_view(self) -> None:
        self.replay.next_view()
        self.show()

    @work(exclusive=True, group="seek")
    async def action_mistake(self, direction: int) -> None:
        replay = self.replay
        if not replay.is_judged or len(replay.games) > 1:  # it may take a review
            self.table.say("Looking for a mistake...")
        try:
            found = await in_background(lambda: replay.find_mistake(direction))
        except GammonError as error:
            self._arrive(wording.sentence(error))
            return
        if found:
            replay.go_to(*found)
            self._arrive()
        else:
            self._arrive("No later mistake." if direction > 0 else "No earlier mistake.")

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()

    async def action_help(self) -> None:
        await self.run_action("app.help")

    def action_quit(self) -> None:
        self.app.exit()

    def _arrive(self, message: str = "") -> None:
        self.workers.cancel_group(self, "seek")
        self._message = message
        self.show()
        if not self.replay.is_judged or self._unexplained(self.replay.verdicts()):
            self._judge()

    def _unexplained(self, verdicts: list[Judged]) -> list[Judged]:
        return [judged for judged in verdicts if id(judged) not in self._remarks]

    @work(exclusive=True, group="judge")
    async def _judge(self) -> None:
        """This step first, and then the game's other mistakes, so that they show at once."""
        try:
            verdicts = await in_background(functools.partial(self.replay.judge, self.replay.number))
            ahead = [judged for judged in verdicts if self.replay.is_mistake(judged)]
            for batch in (self.replay.verdicts(), ahead):
                for judged in self._unexplained(batch):
                    explain = functools.partial(remark, judged)
                    self._remarks[id(judged)] = await in_background(explain)
                self.show()
        except GammonError as error:
            self._message = wording.sentence(error)
            self.show()

    def show(self) -> None:
        replay = self.replay
        self.table.show_replay(replay, self._message)
        remarks = [self._remarks.get(id(judged), "...") for judged in replay.verdicts()]
        text = "\n\n".join(remarks) or ("Nothing was lost." if replay.is_judged else "Reviewing...")
        self._text.border_title = replay.view.capitalize()
        self._text.update(text, layout=False)


def _pressing(label: str, action: str) -> Widget:
    made = button(label, action.replace("(", "_").rstrip(")"), f"screen.{action}")
    made.can_focus = False
    return made
