"""A screen on which a person makes a session's moves and cube actions, by mouse, key or word."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import ClassVar, NamedTuple

from bg.engine.board import BAR
from bg.engine.notation import format_steps
from bg.engine.position import Play
from bg.engine.step import Action, Phase
from bg.engine.turn import Turn
from bg.errors import InputError, quoted
from bg.play import wording
from bg.play.session import Session
from bg.play.steps import lone_point
from bg.play.study.replay import Replay
from bg.tui.screen.board.picker import Picker
from bg.tui.screen.board.table import PlayTable, TableScreen
from bg.tui.screen.keyboard import YES, PlayInput
from bg.tui.screen.replay_screen import ReplayScreen
from bg.tui.screen.widgets import BoardView

NO = "no"
_ARROWS = ("left", "right", "up", "down")
_ANSWER_KEYS = {"y": YES, "1": "single", "2": "gammon", "3": "backgammon"}
_REFUSING_KEYS = ("n", "escape", "enter")  # so Enter alone never agrees to a loss
_COMPARING_KEYS = {
    **dict.fromkeys(("s", "space", *_ARROWS), "other"),
    "i": "inspect",
    "escape": "back",
    "enter": "back",
}


class Prompt(NamedTuple):
    text: str
    answers: dict[str, Callable[[], object]]  # by the name of the action that gives each


class MovingScreen(TableScreen):
    """Each key, word and button names an action, and `action_NAME` does it."""

    AUTO_FOCUS = "PlayInput"
    KEYS: ClassVar[dict[str, str]] = {key: key for key in _ARROWS} | {
        "space": "point",
        "enter": "proceed",
        "escape": "cancel",
        "u": "undo",
        "l": "theme",
        "question_mark": "help",
        "q": "quit",
    }
    WORDS: ClassVar[dict[str, str]] = {
        "roll": "roll",
        "double": "double",
        "take": "take",
        "drop": "pass",
        "done": "done",
        "undo": "undo",
        "inspect": "inspect",
        "help": "help",
        "quit": "quit",
        "exit": "quit",
        "light": "theme",
        "dark": "theme",
    }
    SWITCHES: ClassVar[set[str]] = {"theme"}  # doing one again undoes it
    FINAL: ClassVar[set[str]] = {"quit"}  # their letters wait, in case a word follows
    table: PlayTable

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.picker = Picker(session)
        self.typed = PlayInput(self)
        self.question: Prompt | None = None
        self.compared: Replay | None = None  # two plays, shown in place of the game
        self.announcement = ""  # of what was done last
        self.stage: Turn | None = None  # how far an automatic play has been shown
        self._done_early = ""  # by a word's first letter, for good

    # For subclasses

    def can_act(self) -> bool:
        return self.session.awaits_person

    def chosen(self) -> None:
        """A person has ended a turn, rolled, made or answered an offer, or gone back."""

    def moved(self) -> None:
        """A checker has moved, or has been taken back."""

    def guidance(self) -> str:
        session = self.session
        picker = self.picker
        name = session.names[session.actor]
        turn = session.turn
        if session.phase == Phase.DOUBLED:
            return f"{name} is doubled to {self._doubled_cube}: T takes and P passes."
        if session.dice is None:
            doubles = ", and D doubles" if session.may_double else ""
            return f"{name} to roll: Enter rolls{doubles}."
        if picker.picked is not None:
            first = "Enter from the bar first." if picker.picked == BAR else ""
            return wording.joined(first, wording.landings(picker.picked, picker.landings))
        if turn.is_complete:
            return f"{format_steps(turn.steps)}: Enter ends the turn, and U takes a move back."
        if turn.steps:
            return f"{format_steps(turn.steps)}, with {wording.dice_left(turn)} left."
        return f"{name} to play {wording.roll(session.dice)}. Pick a checker, or type the play."

    def buttons(self) -> tuple[list[str], str]:
        """Those beside the line for plays, and the one that Enter presses."""
        session = self.session
        if session.awaits_person and session.phase == Phase.DOUBLED:
            return ["take", "pass"], ""
        if session.awaits_person and session.phase == Phase.ROLL:
            names = ["double", "roll"] if session.may_double else ["roll"]
            return names, "roll"
        ready = session.awaits_person and session.turn.is_complete
        return ["done"], "done" if ready else ""

    def note(self) -> str:
        return ""

    # Keys and words

    @property
    def is_asking(self) -> bool:
        return self.question is not None

    def action_for(self, key: str) -> str | None:
        if self.question:
            if key in _REFUSING_KEYS:
                return NO
            answer = _ANSWER_KEYS.get(key)
            return answer if answer in self.question.answers else None
        if self.compared and key in _COMPARING_KEYS:
            return _COMPARING_KEYS[key]
        if self.session.phase == Phase.DOUBLED and key in ("t", "p"):
            return "ask_take" if key == "t" else "pass"
        if key == "d" and self.session.stake:
            return "ask_double"
        return self.KEYS.get(key)

    def is_final(self, action: str) -> bool:
        return action in self.FINAL or action == "inspect"  # which opens another screen

    def act(self, action: str) -> None:
        self._done_early = ""
        if action in _ARROWS:
            self.steer(action)
        else:
            getattr(self, f"action_{action}")()

    def take_back(self, actions: list[str]) -> None:
        asked = self.question
        self.question = None
        for action in self.SWITCHES.intersection(actions):
            self.act(action)
        if actions and not asked and actions[-1] not in self.SWITCHES:
            self._done_early = actions[-1]
        if asked:
            self.show()

    def obey(self, line: str) -> None:
        word = line.strip().lower()
        done_early = self._done_early
        self._done_early = ""
        self.question = None

        passes_a_double = word == "pass" and self.session.phase == Phase.DOUBLED
        action = "pass" if passes_a_double else self.WORDS.get(word)
        if action:
            if action != done_early:
                self.act(action)
        elif word in (YES, NO):  # its first letter has answered already
            self.show()
        elif word.isalpha() and lone_point(word) is None and word != "pass":
            self.show(f"{quoted(line)} is no play and no command: try help.")
        elif not self._play_line(line):
            self.typed.give_back(line)

    def _play_line(self, line: str) -> bool:
        """Moves, or a point to pick. False if they cannot be made."""
        if not self.can_act():
            return False
        with self.changing():
            point = lone_point(line)
            if point is None:
                self.session.enter(line, patient=True)
            else:
                self.picker.point_at(point)
            return True
        return False  # `changing` has shown why

    # Questions

    def ask(self, text: str, **answers: Callable[[], object]) -> None:
        """Ask on the message's line, so that every key still passes through the one field."""
        self.question = Prompt(text, answers)
        self.show()

    def answer(self, name: str) -> None:
        question = self.question
        self.question = None
        if question and name in question.answers:
            question.answers[name]()
        self.show()

    def action_yes(self) -> None:
        self.answer(YES)

    def action_no(self) -> None:
        self.answer(NO)

    # Moving

    @contextlib.contextmanager
    def refusing(self) -> Iterator[None]:
        """What cannot be done ends the block, and the rule against it is shown."""
        try:
            yield
        except InputError as error:
            self.show(wording.sentence(error))

    @contextlib.contextmanager
    def changing(self) -> Iterator[None]:
        """Around whatever a person does to the game: shows the outcome, or the rule against it."""
        session = self.session
        old_turn = session.turn
        old_state = session.state
        old_phase = session.phase
        self.question = None
        self.compared = None
        try:
            yield
        except InputError as error:
            self.show(wording.sentence(error))
            return

        if session.state.turn > old_state.turn:
            self.announce(*session.game.moves[-1])
        if session.turn is not old_turn or session.state is not old_state:
            self.picker = Picker(session, self.picker.cursor)
            if session.state is old_state and session.phase == old_phase:
                self.moved()
            else:
                self.chosen()
        self.show()

    def on_mouse_up(self) -> None:
        self.set_focus(self.typed)  # a click in the middle of a resize can take it away
        self.typed.keyboard.forget()

    def on_board_view_pointed(self, event: BoardView.Pointed) -> None:
        if event.dragged_from is not None and self.picker.picked not in (event.dragged_from, BAR):
            return
        if self.compared:
            self.action_other()
        elif event.point is None and self.session.phase == Phase.ROLL:
            self.action_roll()
        elif event.point is None:
            self.action_done()
        elif self.can_act():
            self.picker.cursor = None
            with self.changing():
                self.picker.point_at(event.point)

    def steer(self, key: str) -> None:
        self.picker.steer(key, self.table.board.plan)
        self.show()

    def action_point(self) -> None:
        if not self.can_act() or self.session.phase == Phase.DOUBLED:
            return
        if self.session.phase == Phase.ROLL:
            self.action_roll()
        elif self.picker.cursor is None:
            self.steer("right")
        else:
            with self.changing():
                self.picker.point_at(self.picker.cursor)

    def action_proceed(self) -> None:
        if self.session.turn.is_complete and self.picker.picked is None:
            self.action_done()
        else:
            self.action_point()

    def action_done(self) -> None:
        if self.can_act():
            with self.changing():
                self.session.end_turn()

    def action_undo(self) -> None:
        if self.session.awaits_person:
            with self.changing():
                self.session.undo()

    def action_cancel(self) -> None:
        self.picker.put_back()
        self.show()

    # The dice and the cube. A single key may be a slip, so it asks first.

    @property
    def _doubled_cube(self) -> int:
        return 2 * self.session.board_state().cube

    def do(self, action: Action) -> None:
        if self.can_act():
            with self.changing():
                seat = self.session.actor
                self.session.make(action)
                self.announce(seat, action)

    def announce(self, seat: int, choice: Play | Action) -> None:
        """After a roll, what was announced before it stays."""
        self.announcement = wording.announcement(self.session, seat, choice) or self.announcement

    def action_roll(self) -> None:
        self.do(Action.ROLL)

    def action_double(self) -> None:
        self.do(Action.DOUBLE)

    def action_take(self) -> None:
        self.do(Action.TAKE)

    def action_ask_double(self) -> None:
        if self.session.awaits_person and self.session.may_double:
            self.ask(f"Double to {self._doubled_cube}?", yes=self.action_double)
        else:
            self.action_double()  # which says why not

    def action_ask_take(self) -> None:
        if self.can_act():
            self.ask(f"Take, and play on for {self._doubled_cube}?", yes=self.action_take)

    def action_pass(self) -> None:
        passing = functools.partial(self.do, Action.PASS)
        if self.session.awaits_person and self.session.phase == Phase.DOUBLED:
            self.ask(wording.confirm_pass(self.session), yes=passing)
        else:
            passing()

    # A play beside the better one

    def compare(self, both: Replay) -> None:
        self.compared = both
        self.show()

    def action_other(self) -> None:
        if self.compared:
            self.compared.next_view()
            self.show()

    def action_inspect(self) -> None:
        """In a replay of that one play, where any other can be asked about."""
        if not self.compared:
            self.show("There is no play to inspect: first see both.")
        elif self.is_active:
            self.app.push_screen(ReplayScreen(self.compared, self.table.settings))

    def action_back(self) -> None:
        self.compared = None
        self.show()

    # Anywhere

    def action_theme(self) -> None:
        self.app.call_next(self.app.run_action, "switch_theme")

    def action_help(self) -> None:
        self.app.call_next(self.app.run_action, "help")

    def action_quit(self) -> None:
        self.app.exit()

    def show(self, complaint: str = "") -> None:
        if self.compared:
            self.table.show_replay(self.compared)
        else:
            self.draw()
        if self.question:
            keys = "Y is yes." if YES in self.question.answers else "Press its number."
            self.table.say(self.question.text, f"{keys} N, Enter or Esc is no.", "$text-accent")
            self.table.offer([*self.question.answers, NO], ready=NO)
            return
        if complaint:
            self.table.say(complaint, colour="$text-error")
        elif not self.compared:
            self.table.say(self.guidance(), self.announcement)
        if self.compared:
            self.table.offer(["other", "inspect", "back"], ready="back")
        else:
            self.table.offer(*self.buttons())

    def draw(self) -> None:
        session = self.session
        picker = self.picker
        state = session.board_state(self.stage)
        scene = self.table.scene(state, session.near, session.colours)
        scene.sources = picker.sources
        scene.landings = picker.landings
        scene.picked = picker.picked
        scene.cursor = picker.cursor if picker.sources else None
        actor = None if session.is_over else session.actor
        self.table.show(scene, state, session.names, actor, self.note())
