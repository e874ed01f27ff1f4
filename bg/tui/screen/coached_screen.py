"""What the network adds to a game on screen: hints, the tutor, a second try and the chances."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar, TypeVar

from textual import work
from textual.widgets import OptionList

from bg.analysis.decisions import Judged
from bg.engine.position import Play
from bg.engine.step import Phase
from bg.errors import GammonError
from bg.play import coach, wording
from bg.play.course import YOU
from bg.play.session import Attempt, Session
from bg.play.settings import OPTIONS, PlaySettings
from bg.tui.screen.background import in_background
from bg.tui.screen.board.table import GameTable
from bg.tui.screen.moving_screen import MovingScreen

Result = TypeVar("Result")

_PATIENCE = 0.02  # seconds, after which a key press must show something
_AFTER_A_REMARK = {"s": "both", "a": "again"}


class CoachedScreen(MovingScreen):
    KEYS: ClassVar[dict[str, str]] = MovingScreen.KEYS | {"h": "hint", "t": "tutor", "c": "chances"}
    WORDS: ClassVar[dict[str, str]] = MovingScreen.WORDS | {
        **{word: word for word in ("hint", "tutor", "chances", "again")},
        **{"see": "both", "retry": "again", "try again": "again"},
    }
    SWITCHES: ClassVar[set[str]] = {*MovingScreen.SWITCHES, "tutor", "chances"}
    table: GameTable

    def __init__(self, session: Session, settings: PlaySettings) -> None:
        session.settings = self.settings = settings
        super().__init__(session)
        self.table = GameTable(settings, self.typed)
        self._hints = self.table.hints
        self._judged: Attempt | None = None  # the latest that the tutor was shown
        self._remarked: tuple[Attempt, Judged] | None = None  # what its remark is about
        self._chances = 0.5  # yours

    def rewound(self) -> None:
        """The game has gone back to an earlier choice."""

    def action_for(self, key: str) -> str | None:
        remarked = self._remarked and not self.question
        return super().action_for(key) or (_AFTER_A_REMARK.get(key) if remarked else None)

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

    async def _ask_coach(self, question: Callable[[], Result]) -> Result | None:
        try:
            return await in_background(question)
        except GammonError as error:
            self.notify(str(error), severity="error", markup=False)
            return None

    def _unless_it_costs(self, aid: str, give: Callable[[], object]) -> None:
        """Ask first. Once the points have gone, there is nothing more to ask about."""
        if self.session.prize:
            self.ask(wording.unranking(self.session, aid), yes=give)
        else:
            give()

    # Hints

    @property
    def _choosing_hint(self) -> bool:
        return self._hints.display and self.picker.picked is None

    def steer(self, key: str) -> None:
        if self._choosing_hint and key in ("up", "down"):
            (self._hints.action_cursor_up if key == "up" else self._hints.action_cursor_down)()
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
        session = self.session
        self.compared = None
        if self._hints.display or self.table.cube_hint.display:
            self.action_cancel()
        elif session.awaits_person and session.phase == Phase.ROLL and not session.state.may_double:
            self.show("Roll the dice first.")
        elif session.awaits_person and session.phase != Phase.RESIGNED:
            self._unless_it_costs("A hint", self._give_hint)

    @work(exclusive=True, group="hint")
    async def _give_hint(self) -> None:
        # The first hint waits for the network to load, and perhaps to compile.
        waiting = "Looking for the best plays..."
        notice = self.set_timer(_PATIENCE, functools.partial(self.table.say, waiting))
        try:
            found = await self._look_for_hint()
        finally:
            notice.stop()
        if found:
            self.session.note_hint()
            self.close_remark()
        self.show()

    async def _look_for_hint(self) -> bool:
        session = self.session
        position = session.position
        dice = session.dice
        stake = session.stake
        if dice:
            hints = await self._ask_coach(lambda: coach.hints(position, dice, session.rules, stake))
            if hints:
                self._hints.show(hints)
                self._hints.display = True
            return bool(hints)
        assert stake is not None
        answering = session.phase == Phase.DOUBLED
        if lines := await self._ask_coach(lambda: wording.cube_hint(position, stake, answering)):
            self.table.cube_hint.update("\n".join(lines))
            self.table.cube_hint.display = True
        return bool(lines)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self._hints.display:
            with self.changing():
                self.session.make(self._hints.plays[event.option_index], confirmed=False)

    def close_hints(self) -> None:
        self.workers.cancel_group(self, "hint")
        self._hints.display = self.table.cube_hint.display = False

    # The tutor

    def consult_tutor(self) -> None:
        """About the person's latest choice, if it is a new one."""
        attempt = self.session.attempt
        if attempt and attempt is not self._judged:
            self._judged = attempt
            self.close_remark()
            if self.settings.tutor:
                self._give_remark(attempt)

    @work(exclusive=True, group="tutor")
    async def _give_remark(self, attempt: Attempt) -> None:
        if (found := await self._ask_coach(attempt.remark)) and self.settings.tutor:
            judged, text = found
            self._remarked = attempt, judged
            self.table.show_remark(text, isinstance(attempt.choice, Play))

    def close_remark(self) -> None:
        self.workers.cancel_group(self, "tutor")
        self._remarked = None
        self.compared = None
        self.table.tutor.display = False

    def action_both(self) -> None:
        if self._remarked and isinstance(self._remarked[0].choice, Play):
            self.compare(*self._remarked)
        else:
            self.show("The tutor has no play to show you.")

    def action_again(self) -> None:
        if not self._remarked:
            self.show("You can try again when the tutor has spoken.")
        elif self.session.is_over:
            self.show("The game is over, and its result stands.")
        else:
            self._unless_it_costs("Trying again", self._try_again)

    def _try_again(self) -> None:
        if self._remarked and not self.session.is_over:
            self.session.try_again(*self._remarked)
            self.news = "Try again."
            self.close_remark()
            self.rewound()

    def action_tutor(self) -> None:
        self.settings.switch(OPTIONS["tutor"])
        self.table.tutor.display = self.settings.tutor and self._remarked is not None
        self.fit()

    # The chances

    @work(exclusive=True, group="chances")
    async def judge_chances(self) -> None:
        if self.settings.chances:
            game = replace(self.session.game, moves=self.session.game.moves[-1:])
            chances = await self._ask_coach(lambda: coach.winning_chances(game, YOU))
            self._chances = self._chances if chances is None else chances
            self.table.show_chances(self._chances)

    def action_chances(self) -> None:
        self.settings.switch(OPTIONS["chances"])
        self.fit()
        self.judge_chances()
