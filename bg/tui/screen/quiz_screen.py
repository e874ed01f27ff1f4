"""The quiz on screen: a past blunder's position, to be played again."""

from typing import ClassVar

from textual import work

from bg.engine.position import Play
from bg.engine.step import Action
from bg.errors import GammonError
from bg.play import wording
from bg.play.board_state import BoardState
from bg.play.session import Attempt
from bg.play.settings import PlaySettings
from bg.play.study.quiz import QUESTION, MarkedAnswer, Quiz
from bg.play.study.replay import Replay
from bg.tui.screen.background import in_background
from bg.tui.screen.board.picker import Picker
from bg.tui.screen.board.table import PlayTable, key_button
from bg.tui.screen.moving_screen import MovingScreen
from bg.tui.screen.widgets import button, keyed, panel


class QuizScreen(MovingScreen):
    KEYS: ClassVar[dict[str, str]] = MovingScreen.KEYS | {"n": "next", "s": "see", "m": "close"}
    WORDS: ClassVar[dict[str, str]] = MovingScreen.WORDS | {
        "next": "next",
        "skip": "next",
        "see": "see",
        "menu": "close",
    }
    FINAL: ClassVar[set[str]] = {"quit", "close", "next", "ask_double", "ask_take", "pass"}

    def __init__(self, quiz: Quiz, settings: PlaySettings) -> None:
        super().__init__(quiz.session)
        self.quiz = quiz
        self._asked = quiz.session.board_state()
        self._attempt: Attempt | None = None
        self._marked: MarkedAnswer | None = None
        self._text = panel("verdict")
        self._text.update(self._wording())
        keys = [
            key_button("undo"),
            button(keyed("Menu"), "close"),
            key_button("help"),
            key_button("quit"),
        ]
        self.table = PlayTable(settings, self.typed, [self._text], keys)

    def _wording(self) -> str:
        terms = self.quiz.terms()
        return f"{terms}. {QUESTION}" if terms else QUESTION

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
            self.announcement = ""
            self._mark(self._attempt)

    @work(exclusive=True)
    async def _mark(self, attempt: Attempt) -> None:
        try:
            self._marked = await in_background(lambda: self.quiz.mark(attempt))
            self._text.update(self._marked.text)
            self.announcement = self.quiz.tally()
        except GammonError as error:
            self._text.update(wording.sentence(error))
        self.show()

    def action_see(self) -> None:
        if self._attempt and self._marked and self._marked.has_better_play:
            self.compare(Replay.of_play(self.session, self._attempt.seat, self._marked.judged))

    def action_next(self) -> None:
        self.workers.cancel_node(self)
        session = self.quiz.next_question()
        if session is None:
            self.app.notify(f"That was the last one: {self.quiz.tally()}", markup=False)
            self.action_close()
            return
        self.session = session
        self.picker = Picker(session)
        self._asked = session.board_state()
        self._attempt = None
        self._marked = None
        self.compared = None
        self.announcement = ""
        self._text.update(self._wording())
        self.show()

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()

    def buttons(self) -> tuple[list[str], str]:
        if self._marked and self._marked.has_better_play:
            return ["see", "next"], "next"
        if self._attempt:
            return ["next"], "next"
        names, ready = super().buttons()
        return [*names, "next"], ready

    def guidance(self) -> str:
        if not self._attempt:
            return super().guidance()
        choice = self._attempt.choice
        return f"You chose {choice.word if isinstance(choice, Action) else choice}. Enter goes on."

    def draw(self) -> None:
        self._text.border_title = self.quiz.place()
        attempt = self._attempt
        if attempt is None:
            super().draw()
            return
        state = self._asked
        if isinstance(attempt.choice, Play):
            state = BoardState.of_play(attempt.seat, attempt.choice, attempt.stake)
        scene = self.table.scene(state, attempt.seat, self.session.colours)
        self.table.show(scene, state, self.session.names, None)
