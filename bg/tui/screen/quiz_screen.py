"""The quiz on screen: a past blunder's position, to be played again."""

from typing import ClassVar

from textual import work

from bg.analysis.rating import severity
from bg.engine.position import Play
from bg.engine.step import Action
from bg.errors import GammonError
from bg.play import wording
from bg.play.moment import Moment
from bg.play.session import Attempt
from bg.play.settings import PlaySettings
from bg.play.study.quiz import Marked, Quiz
from bg.tui.screen.background import in_background
from bg.tui.screen.board.picker import Picker
from bg.tui.screen.board.table import PlayTable, key_button
from bg.tui.screen.moving_screen import MovingScreen
from bg.tui.screen.widgets import button, keyed, panel

_ASKING = "You went wrong here once. What is best?"


class QuizScreen(MovingScreen):
    KEYS: ClassVar[dict[str, str]] = MovingScreen.KEYS | {"n": "next", "s": "see", "m": "close"}
    WORDS: ClassVar[dict[str, str]] = MovingScreen.WORDS | {
        **{word: word for word in ("next", "see")},
        **{"skip": "next", "menu": "close"},
    }
    FINAL: ClassVar[set[str]] = {"quit", "close", "next", "ask_double", "ask_take", "pass"}

    def __init__(self, quiz: Quiz, settings: PlaySettings) -> None:
        super().__init__(quiz.session)
        self.quiz = quiz
        self._asked = quiz.session.moment()
        self._attempt: Attempt | None = None
        self._marked: Marked | None = None
        self._text = panel("verdict")
        self._text.update(_ASKING)
        keys = [key_button("undo"), button(keyed("Menu"), "close")]
        keys += [key_button("help"), key_button("quit")]
        self.table = PlayTable(settings, self.typed, [self._text], keys)

    def can_act(self) -> bool:
        return self._attempt is None

    def action_for(self, key: str) -> str | None:
        if self.can_act() or self.compared:
            return super().action_for(key)
        return "next" if key in ("enter", "space") else self.KEYS.get(key)

    def action_ask_double(self) -> None:
        self.action_double()  # nothing is at stake here, so nothing needs asking

    def action_ask_take(self) -> None:
        self.action_take()

    def action_pass(self) -> None:
        self.do(Action.PASS)

    def action_undo(self) -> None:
        if self.can_act():
            super().action_undo()

    def chosen(self) -> None:
        if self.session.attempt:
            self._attempt = self.session.attempt
            self.news = ""
            self._mark(self._attempt)

    @work(exclusive=True)
    async def _mark(self, attempt: Attempt) -> None:
        try:
            self._marked = await in_background(lambda: self.quiz.mark(attempt))
            self._text.update(self._marked.text)
            self.news = self.quiz.tally()
        except GammonError as error:
            self._text.update(wording.sentence(error))
        self.show()

    def action_see(self) -> None:
        if self._attempt and self._marked and self._has_better:
            self.compare(self._attempt, self._marked.judged)

    def action_next(self) -> None:
        self.workers.cancel_node(self)
        if not (session := self.quiz.next_question()):
            self.app.notify(f"That was the last one: {self.quiz.tally()}", markup=False)
            self.action_close()
            return
        self.session = session
        self.picker = Picker(session)
        self._asked = session.moment()
        self._attempt = self._marked = self.compared = None
        self.news = ""
        self._text.update(_ASKING)
        self.show()

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()

    @property
    def _has_better(self) -> bool:
        judged = self._marked and self._marked.judged
        return bool(judged and judged.dice and severity(judged.loss))

    def buttons(self) -> tuple[list[str], str]:
        if self._attempt:
            return ["see", "next"] if self._has_better else ["next"], "next"
        names, ready = super().buttons()
        return [*names, "next"], ready

    def guidance(self) -> str:
        if self._attempt:
            return f"You chose {self._attempt.choice}. Enter goes on."
        return super().guidance()

    def draw(self) -> None:
        self._text.border_title = self.quiz.title()
        if not (attempt := self._attempt):
            super().draw()
            return
        moment = self._asked
        if isinstance(attempt.choice, Play):
            moment = Moment.of_play(attempt.seat, attempt.choice, attempt.stake)
        scene = self.table.scene(moment, attempt.seat, self.session.colours)
        self.table.show(scene, moment, self.session.names, None)
