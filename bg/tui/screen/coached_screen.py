"""What the network adds to a game on screen: hints, the tutor, a second try and the chances."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar, TypeVar

from textual import work
from textual.widgets import OptionList

from bg.errors import GammonError
from bg.evaluation.ranked_plays import RankedPlay
from bg.play.coach import COACH
from bg.play.coaching import Coaching, Remark
from bg.play.played_match import YOU
from bg.play.session import Session
from bg.play.settings import OPTIONS, PlaySettings
from bg.tui.screen.background import in_background
from bg.tui.screen.board.table import GameTable
from bg.tui.screen.moving_screen import MovingScreen

T = TypeVar("T")

_PATIENCE = 0.02  # seconds, after which a key press must show something
_AFTER_A_REMARK = {"s": "both", "a": "again"}


class CoachedScreen(MovingScreen):
    """The full screen's CoachingView."""

    KEYS: ClassVar[dict[str, str]] = MovingScreen.KEYS | {"h": "hint", "t": "tutor", "c": "chances"}
    WORDS: ClassVar[dict[str, str]] = MovingScreen.WORDS | {
        "hint": "hint",
        "tutor": "tutor",
        "chances": "chances",
        "see": "both",
        "again": "again",
        "retry": "again",
        "try again": "again",
    }
    SWITCHES: ClassVar[set[str]] = {*MovingScreen.SWITCHES, "tutor", "chances"}
    table: GameTable

    def __init__(self, session: Session, settings: PlaySettings) -> None:
        session.settings = settings
        super().__init__(session)
        self.settings = settings
        self.coaching = Coaching(session, self)
        self.table = GameTable(settings, self.typed)
        self._hints = self.table.hints
        self._chances = 0.5  # yours

    def action_for(self, key: str) -> str | None:
        action = super().action_for(key)
        if action is None and self.coaching.remark and not self.question:
            return _AFTER_A_REMARK.get(key)
        return action

    def guidance(self) -> str:
        if self._choosing_hint:
            return "Enter or a click puts a hint on the board. Esc closes the list."
        return super().guidance()

    def moved(self) -> None:
        if self.session.turn.is_complete:  # until then the hints stay, to be copied
            self.close_hints()

    def show(self, complaint: str = "") -> None:
        super().show(complaint)
        self.table.show_chances(self._chances)

    def confirm(self, question: str, then: Callable[[], object]) -> None:
        self.ask(question, yes=then)

    async def _wait_for(self, find: Callable[[], T], then: Callable[[T], None]) -> None:
        try:
            found = await in_background(find)
        except GammonError as error:
            self.notify(str(error), severity="error", markup=False)
        else:
            then(found)

    # Hints

    @property
    def _choosing_hint(self) -> bool:
        return self._hints.display and self.picker.picked is None

    def steer(self, key: str) -> None:
        if self._choosing_hint and key == "up":
            self._hints.action_cursor_up()
        elif self._choosing_hint and key == "down":
            self._hints.action_cursor_down()
        else:
            super().steer(key)

    def take_back(self, actions: list[str]) -> None:
        if "hint" in actions:
            self.action_cancel()
        super().take_back([action for action in actions if action != "hint"])

    def action_proceed(self) -> None:
        if self._choosing_hint:
            self._hints.action_select()
        else:
            super().action_proceed()

    def action_cancel(self) -> None:
        self.close_hints()
        super().action_cancel()

    def action_hint(self) -> None:
        self.compared = None
        if self._hints.display or self.table.cube_hint.display:
            self.action_cancel()
        elif self.session.awaits_person:
            with self.refusing():
                self.coaching.ask_for_hint()

    @work(exclusive=True, group="hint")
    async def wait_for_hint(self, find: Callable[[], T], then: Callable[[T], None]) -> None:
        # The first hint waits for the network to load, and perhaps to compile.
        waiting = "Looking for the best plays..."
        notice = self.set_timer(_PATIENCE, functools.partial(self.table.say, waiting))
        try:
            await self._wait_for(find, then)
        finally:
            notice.stop()
        self.show()

    def show_best_plays(self, plays: list[RankedPlay], cost: str) -> None:
        """The note above the board shows the cost. A hint takes the place of the tutor's remark."""
        self._hints.show(plays)
        self._hints.display = True
        self.coaching.close_remark()

    def show_cube_hint(self, lines: list[str], cost: str) -> None:
        self.table.cube_hint.update("\n".join(lines))
        self.table.cube_hint.display = True
        self.coaching.close_remark()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self._hints.display:
            with self.changing():
                self.session.make(self._hints.plays[event.option_index], confirmed=False)

    def close_hints(self) -> None:
        self.workers.cancel_group(self, "hint")
        self._hints.display = False
        self.table.cube_hint.display = False

    # The tutor

    @work(exclusive=True, group="tutor")
    async def wait_for_tutor(self, find: Callable[[], T], then: Callable[[T], None]) -> None:
        await self._wait_for(find, then)

    def show_remark(self, remark: Remark) -> None:
        self.table.show_remark(remark.text, remark.is_on_a_play)

    def hide_remark(self) -> None:
        self.workers.cancel_group(self, "tutor")
        self.compared = None
        self.table.tutor.display = False

    def action_both(self) -> None:
        with self.refusing():
            self.compare(self.coaching.both_plays())

    def action_again(self) -> None:
        with self.refusing():
            self.coaching.ask_to_try_again()

    def show_second_try(self, cost: str) -> None:
        self.announcement = "Try again."
        self.chosen()

    def action_tutor(self) -> None:
        self.settings.switch(OPTIONS["tutor"])
        self.table.tutor.display = self.settings.tutor and self.coaching.remark is not None
        self.fit()

    # The chances

    @work(exclusive=True, group="chances")
    async def judge_chances(self) -> None:
        if self.settings.chances:
            game = replace(self.session.game, moves=self.session.game.moves[-1:])
            await self._wait_for(lambda: COACH.winning_chances(game, YOU), self._show_chances)

    def _show_chances(self, chances: float) -> None:
        self._chances = chances
        self.table.show_chances(chances)

    def action_chances(self) -> None:
        self.settings.switch(OPTIONS["chances"])
        self.fit()
        self.judge_chances()
