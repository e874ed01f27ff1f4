"""A replay on screen, with a line on which to ask about it."""

import functools
import re
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from textual import work
from textual.binding import Binding, BindingType

from bg.analysis.decisions import Judged
from bg.errors import GammonError, InputError, plural, quoted
from bg.parallel.workers import available_cores
from bg.play import wording
from bg.play.settings import PlaySettings
from bg.play.study.answers import Answer, Sketch
from bg.play.study.asking import Asker, Query
from bg.play.study.replay import PLAYED, Replay, remark
from bg.tui.screen.background import follow_in_background, in_background
from bg.tui.screen.board.table import ReplayTable, TableScreen
from bg.tui.screen.dialogs import HELP_PAGES, Pages
from bg.tui.screen.keyboard import PlayInput

_START_OF_A_PLAY = re.compile(r"\s*(\d|bar|b[ /-])", re.IGNORECASE)
_NOTICE_SECONDS = 3
_ANSWER = "the answer"  # a view of a step, after the replay's own


@dataclass
class _Inquiry:
    """The latest question at this step."""

    query: Query
    answer: Answer | None = None
    is_running: bool = True


class _Bookmark(NamedTuple):
    """What was on the screen."""

    number: int
    step: int
    view: str
    inquiry: _Inquiry | None
    shows_answer: bool


class ReplayScreen(TableScreen):
    """Each key, word and button names an action, and `action_NAME` does it."""

    AUTO_FOCUS = "PlayInput"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("f1", "help")]
    KEYS: ClassVar[dict[str, str]] = {
        "right": "on",
        "left": "back",
        **dict.fromkeys(("down", "n"), "next_mistake"),
        **dict.fromkeys(("up", "p"), "previous_mistake"),
        "pagedown": "next_game",
        "pageup": "previous_game",
        "home": "first",
        "end": "last",
        **dict.fromkeys(("space", "tab", "s"), "view"),
        "h": "hint",
        "c": "cube",
        "d": "deeper",
        "r": "rollout",
        "x": "xgid",
        "plus": "scroll_on",
        "minus": "scroll_back",
        "escape": "escape",
        "question_mark": "help",
        "l": "theme",
        "q": "quit",
    }
    WORDS: ClassVar[dict[str, str]] = {
        **{word: word for word in ("close", "stop", "help", "quit", "back", "on")},
        **dict.fromkeys(("light", "dark"), "theme"),
        **dict.fromkeys(("mistake", "next"), "next_mistake"),
        **dict.fromkeys(("id", "xgid"), "xgid"),
        "previous": "previous_mistake",
        "see": "view",
    }
    FINAL: ClassVar[set[str]] = {"deeper", "rollout", "xgid", "quit"}  # a word may follow
    is_asking = False  # a question of its own, as the keyboard means it
    table: ReplayTable

    def __init__(self, replay: Replay, settings: PlaySettings) -> None:
        super().__init__()
        self.replay = replay
        self.typed = PlayInput(self)
        self.table = ReplayTable(settings, self.typed, has_games=len(replay.games) > 1)
        self._asker = Asker(replay, workers=max(available_cores() - 1, 1))  # one is for the keys
        self._place = (replay.number, replay.step)
        self._inquiry: _Inquiry | None = None
        self._shows_answer = False
        self._is_typing_a_play = False
        self._message = ""  # under the caption
        self._notice: tuple[str, str] | None = None  # in place of the caption, and its colour
        self._remarks: dict[int, str] = {}  # by the identity of a verdict
        self._left: list[_Bookmark] = []  # before each key

    def on_mount(self) -> None:
        self._judge()

    # Keys and words

    def action_for(self, key: str) -> str | None:
        return self.KEYS.get(key)

    def is_final(self, action: str) -> bool:
        """A rollout that the first letter of a word had stopped could not be taken up again."""
        return action in self.FINAL or self._is_running

    def act(self, action: str) -> None:
        replay = self.replay
        self._left.append(
            _Bookmark(replay.number, replay.step, replay.view, self._inquiry, self._shows_answer)
        )
        getattr(self, f"action_{action}")()

    def take_back(self, actions: list[str]) -> None:
        if actions.count("theme") % 2:
            self.action_theme()
        if actions:
            before = self._left[-len(actions)]
            self.replay.go_to(before.number, before.step)
            self.replay.view = before.view
            self._arrive()
            self.action_stop()
            self._inquiry = before.inquiry
            self._shows_answer = before.shows_answer
            self.show()

    def obey(self, line: str) -> None:
        if action := self.WORDS.get(line.strip().lower()):
            self.act(action)
        else:
            self._ask(line)

    def on_input_changed(self) -> None:
        """A play is made from the board as it was before the roll was played."""
        is_a_play = bool(_START_OF_A_PLAY.match(self.typed.value))
        if is_a_play != self._is_typing_a_play:
            self._is_typing_a_play = is_a_play
            if is_a_play:
                self._notice = None
            self.show()

    def on_mouse_up(self) -> None:
        self.set_focus(self.typed)
        self.typed.keyboard.forget()

    def action_escape(self) -> None:
        if self._is_running:
            self.action_stop()
        else:
            self.action_close()

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()

    def action_help(self) -> None:
        if self.is_active:
            self.app.push_screen(Pages({"replay": HELP_PAGES["replay"]} | HELP_PAGES))

    def action_theme(self) -> None:
        self.call_next(self.run_action, "app.switch_theme")

    def action_quit(self) -> None:
        self.app.exit()

    # Moving

    def action_on(self) -> None:
        self._arrive("" if self.replay.go(1) else "There is no more.")

    def action_back(self) -> None:
        self._arrive("" if self.replay.go(-1) else "There is no more.")

    def action_next_game(self) -> None:
        self._go_to(self.replay.number + 1, 0)

    def action_previous_game(self) -> None:
        self._go_to(self.replay.number - 1, 0)

    def action_first(self) -> None:
        self._go_to(self.replay.number, 0)

    def action_last(self) -> None:
        self._go_to(self.replay.number, -1)

    def action_next_mistake(self) -> None:
        self._seek(1)

    def action_previous_mistake(self) -> None:
        self._seek(-1)

    def action_view(self) -> None:
        if self._shows_answer:
            self._shows_answer = False
            self.replay.view = PLAYED
        else:
            self.replay.next_view()
            self._shows_answer = self._inquiry is not None and self.replay.view == PLAYED
        self._notice = None
        self.show()

    def _go_to(self, number: int, step: int) -> None:
        self.replay.go_to(number, step)
        self._arrive()

    @work(exclusive=True, group="seek")
    async def _seek(self, direction: int) -> None:
        replay = self.replay
        if not replay.is_judged or len(replay.games) > 1:  # it may take a review
            self.table.say("Looking for a mistake...")
        try:
            found = await in_background(lambda: replay.find_mistake(direction))
        except GammonError as error:
            self._arrive(wording.sentence(error))
            return
        if found:
            self._go_to(*found)
        else:
            self._arrive("No later mistake." if direction > 0 else "No earlier mistake.")

    def _arrive(self, message: str = "") -> None:
        """An answer belongs to its step, so leaving that drops it and stops any work on it."""
        self.workers.cancel_group(self, "seek")
        place = (self.replay.number, self.replay.step)
        if place != self._place:
            self._place = place
            self.workers.cancel_group(self, "ask")
            self._asker.leave_step()
            self._inquiry = None
            self._shows_answer = False
        self._message = message
        self._notice = None
        self.show()
        if not self.replay.is_judged or self._unexplained(self.replay.verdicts()):
            self._judge()

    # The replay's own verdicts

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

    # Asking

    @property
    def _is_running(self) -> bool:
        return self._inquiry is not None and self._inquiry.is_running

    def action_hint(self) -> None:
        self._ask("hint")

    def action_cube(self) -> None:
        self._ask("cube")

    def action_deeper(self) -> None:
        self._ask("deeper")

    def action_rollout(self) -> None:
        self._ask("rollout")

    def action_stop(self) -> None:
        """What a rollout has found so far stays."""
        if self._inquiry and self._inquiry.is_running:
            self.workers.cancel_group(self, "ask")
            self._inquiry.is_running = False
            self.show()

    def action_xgid(self) -> None:
        try:
            ids = self._asker.ids()
        except InputError as error:
            self._complain(wording.sentence(error))
            return
        self.app.copy_to_clipboard(ids.xgid)
        self.notify("The XGID is copied, if your terminal allows it.", timeout=_NOTICE_SECONDS)
        self._notice = (ids.text, "")
        self.show()

    def action_scroll_on(self) -> None:
        self.table.scroller.scroll_page_down(animate=False)

    def action_scroll_back(self) -> None:
        self.table.scroller.scroll_page_up(animate=False)

    def _ask(self, line: str) -> None:
        """A question that is refused leaves the one before as it is."""
        try:
            query = self._asker.ask(line)
        except InputError as error:
            self._complain(wording.sentence(error))
            return
        if query is None:
            self._complain(f"{quoted(line, 20)} is no command here.")
            return
        self._inquiry = _Inquiry(query)
        self._shows_answer = True
        self._fetch(self._inquiry)
        self._arrive()

    @work(exclusive=True, group="ask")
    async def _fetch(self, inquiry: _Inquiry) -> None:
        def found(answer: Answer) -> None:
            inquiry.answer = answer
            self.show()

        try:
            await follow_in_background(inquiry.query.answers, found)
        except GammonError as error:
            self._complain(wording.sentence(error))
        finally:
            inquiry.is_running = False
        self.show()

    def _complain(self, text: str) -> None:
        self._notice = (text, "$text-error")
        self.show()

    # Showing

    def show(self) -> None:
        inquiry = self._inquiry if self._shows_answer else None
        sketch = self._asker.unplayed() if self._is_typing_a_play else None
        aside = self._aside()
        if sketch:
            name = self.replay.game.names[sketch.state.seat]
            self._show_sketch(sketch, f"The board is numbered from the side of {name}.")
        elif inquiry:
            self._show_sketch(inquiry.query.sketch, aside)
        else:
            self.table.show_replay(self.replay, aside)
        if self._notice:
            text, colour = self._notice
            self.table.say(text, aside, colour)

        if inquiry:
            self.table.show_text(*_answer_text(inquiry))
        else:
            self.table.show_text(self.replay.view.capitalize(), self._verdict_text())
        self.table.offer(self._asker.has_roll, self._is_running)

    def _show_sketch(self, sketch: Sketch, aside: str) -> None:
        self.table.show_step(self.replay, sketch.state)
        self.table.say(sketch.caption, aside, "$text-accent")

    def _space_shows(self) -> str:
        if self._shows_answer:
            return f"Space shows {PLAYED}."
        own = self.replay.space_shows()
        if self._inquiry and (PLAYED in own or not own):  # it comes before the views begin again
            return f"Space shows {_ANSWER}."
        return own

    def _aside(self) -> str:
        space_shows = self._space_shows()
        inquiry = self._inquiry
        if inquiry and inquiry.query.games:
            done = inquiry.answer.games if inquiry.answer else 0
            progress = f"{done:,} of {plural(inquiry.query.games, 'game')}"
            if inquiry.is_running:
                return f"Rolling out: {progress}. Esc stops, and keeps the result so far."
            if done < inquiry.query.games:
                return self._message or f"Stopped after {progress}. {space_shows}"
        ending = "" if self._shows_answer else self.replay.ending()
        return self._message or wording.joined(ending, space_shows)

    def _verdict_text(self) -> str:
        replay = self.replay
        remarks = [self._remarks.get(id(judged), "...") for judged in replay.verdicts()]
        return "\n\n".join(remarks) or ("Nothing was lost." if replay.is_judged else "Reviewing...")


def _answer_text(inquiry: _Inquiry) -> tuple[str, str]:
    """A title, and what goes under it."""
    if inquiry.answer:
        return inquiry.answer.title, "\n".join(inquiry.answer.narrow)
    title = "Rollout" if inquiry.query.games else _ANSWER.capitalize()
    return title, "Working..." if inquiry.is_running else "Stopped before there was any result."
