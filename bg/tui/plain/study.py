"""Replays and the quiz, line by line. Each returns at `close`, and raises EOFError at `quit`."""

import re

from bg.errors import InputError, quoted
from bg.play import wording
from bg.play.session import Attempt, Session
from bg.play.study.answers import Sketch
from bg.play.study.asking import Asker
from bg.play.study.quiz import QUESTION, Quiz
from bg.play.study.replay import BEFORE, BETTER, PLAYED, Replay, remark
from bg.tui.plain import asking
from bg.tui.plain.console import Console, action_in, command, prompt

REPLAY_COMMANDS = """\
Commands
  next, back         one step on or back; Enter is next
  mistake, previous  the next mistake, or the one before
  see                draw the play that was made, and the better one
  before             draw the board before the play
  describe           say where the checkers are, in words
  game N, step N     go there
  close, quit        leave the replay, or Gammon
Asking about this step
  8/5 6/5            a play, numbered as on the board: its rank, loss and why
  double, no double, take, pass   the same for a cube action
  hint, cube         the best plays, or the cube decision before the roll
  deeper             look one roll further ahead, and stay there for this turn
  rollout [N]        play each choice out N times; Ctrl-C stops it early
  id                 this turn's IDs, for gammon hint and other programs"""
QUIZ_COMMANDS = """\
Commands
  8/5 6/5            answer with a play; undo takes back a part of one
  roll, double, take, pass   answer about the cube
  board, describe    give the position again, as a diagram or in words
  next               skip this one; Enter goes on after an answer
  see                after an answer, draw your play and the better one
  a play, hint, deeper, rollout [N]   after an answer, ask as in a replay
  close, quit        leave the quiz, or Gammon"""

_MAX_LISTED = 20
_LEAVING = ("close", "menu")
_MOVING = ("next", "back", "mistake", "previous", "game", "step", "see", "before")
_SHORT = {"": "next", "n": "next", "b": "back", "m": "mistake", "p": "previous", "better": "see"}


def choose_replay(console: Console, profile: str, name: str) -> Replay | None:
    """A match file, or a finished game by its number, which is asked for if there is no `name`."""
    if name:
        return Replay.named(name, profile)
    games = wording.finished_games(profile)
    if not games:
        raise InputError(f"{profile} has no finished games to replay yet")
    for number, line in enumerate(list(games.values())[:_MAX_LISTED], 1):
        console.print(f"{number:4}. {line}")
    if len(games) > _MAX_LISTED:
        console.print(f"      and earlier ones, up to number {len(games)}")
    name = console.ask("Number of a game, or a match file, or Enter for none: ")
    return Replay.named(name, profile) if name else None


def replay(console: Console, shown: Replay) -> None:
    names = " against ".join(shown.game.names)
    console.say(f"{names}. Enter steps on; or type mistake, a play to ask about, or help.")
    _show_step(console, shown)
    prompter = _ReplayPrompt(console, shown)
    while True:
        try:
            line = console.ask("replay> ")
            if command(line)[0] in _LEAVING:
                return
            prompter.obey(line)
        except InputError as error:
            console.say(wording.sentence(error))


class _ReplayPrompt:
    def __init__(self, console: Console, shown: Replay) -> None:
        self._console = console
        self._shown = shown
        self._asker = Asker(shown)
        self._typed: Sketch | None = None  # a play that was asked about, while it is on the board

    def obey(self, line: str) -> None:
        console = self._console
        shown = self._shown
        word, rest = command(line)
        if not (word == "b" and rest):  # as in `b 22`, where it is the bar
            word = _SHORT.get(word, word)

        if word == "quit":
            raise EOFError
        if word in _MOVING:
            _move_in_replay(console, shown, word, rest)
            self._typed = None
            self._asker.leave_step()
        elif word == "board" and self._typed:
            _draw_sketch(console, shown, self._typed)
        elif word == "board":
            _draw(console, shown, shown.view)
        elif word == "describe":
            state = self._typed.state if self._typed else shown.board_state()
            console.describe(state, state.seat, shown.game.names)
        elif word == "help":
            console.print(REPLAY_COMMANDS)
        elif not self.ask(line):
            raise InputError(f"{quoted(line)} is no command of a replay: type help for the list")

    def ask(self, line: str) -> bool:
        """False if the line is no question."""
        word, rest = command(line)
        if word in ("id", "xgid"):
            self._console.print(self._asker.ids().text)
            return True
        query = self._asker.ask(f"{word} {rest}" if word == "hint" else line)  # which may be `h`
        if query is None:
            return False
        if query.is_typed and query.sketch.state.dice:  # a cube action moves no checker
            self._typed = query.sketch
            _draw_sketch(self._console, self._shown, query.sketch)
        asking.answer(self._console, query)
        return True


def _move_in_replay(console: Console, shown: Replay, word: str, rest: str) -> None:
    """To another step, or to another view of this one."""
    if word in ("next", "back"):
        if not shown.go(1 if word == "next" else -1):
            raise InputError("there is no more: type close to leave the replay")
        _show_step(console, shown)
    elif word in ("mistake", "previous"):
        found = shown.find_mistake(1 if word == "mistake" else -1)
        if found is None:
            raise InputError(f"there is no {'later' if word == 'mistake' else 'earlier'} mistake")
        shown.go_to(*found)
        _show_step(console, shown)
        if shown.has_better():
            _draw(console, shown, BETTER)
    elif word == "game":
        shown.go_to(_index(word, rest, len(shown.games)))
        _show_step(console, shown)
    elif word == "step":
        shown.go_to(shown.number, _index(word, rest, shown.steps))
        _show_step(console, shown)
    elif word == "see":
        see_both(console, shown)
    else:
        _draw(console, shown, BEFORE)


def _index(word: str, typed: str, count: int) -> int:
    """From a number that counts from 1."""
    if not (re.fullmatch("[0-9]{1,9}", typed) and 1 <= int(typed) <= count):
        raise InputError(f"say {word} and a number from 1 to {count}")
    return int(typed) - 1


def see_both(console: Console, shown: Replay) -> None:
    if not shown.has_better():
        raise InputError("there is no better play to show")
    for view in (PLAYED, BETTER):
        _draw(console, shown, view)


def _show_step(console: Console, shown: Replay) -> None:
    shown.judge(shown.number)
    _draw(console, shown, PLAYED)
    for judged in shown.verdicts():
        console.say(remark(judged))
    console.say(shown.ending())


def _draw(console: Console, shown: Replay, view: str) -> None:
    shown.view = view
    _draw_sketch(console, shown, Sketch(shown.board_state(), shown.caption()), view == BEFORE)


def _draw_sketch(console: Console, shown: Replay, sketch: Sketch, to_play: bool = False) -> None:
    """From the mover's side, so that the numbers on the board are those of the play."""
    state, caption = sketch
    drawn = state if to_play else state._replace(dice=None)
    console.draw(drawn, state.seat, shown.game.names, shown.colours)
    place = shown.place()
    console.say(f"{place}. {caption}" if place else caption)


def quiz(console: Console, questions: Quiz) -> None:
    try:
        while _ask_question(console, questions) and questions.next_question():
            pass
    finally:
        console.say(f"The quiz is over: {questions.tally()}")


def _ask_question(console: Console, questions: Quiz) -> bool:
    """Ask the present question. False if the user has had enough."""
    session = questions.session
    both = None
    prompter = None  # once a roll has been answered
    asked = session.board_state()
    near = session.near
    console.show(session)
    console.say(f"{questions.title()}. {QUESTION}")
    while True:
        try:
            line = console.ask("quiz> " if session.attempt else prompt(session))
            word, _ = command(line)
            if word in (*_LEAVING, "next", "skip") or (session.attempt and not word):
                return word not in _LEAVING
            if word == "quit":
                raise EOFError
            if word == "help":
                console.print(QUIZ_COMMANDS)
            elif word == "describe":
                console.describe(asked, near, session.names)
            elif word == "board":
                console.draw(asked, near, session.names, session.colours)
            elif word == "see" and both:
                see_both(console, both)
            elif session.attempt:
                if not (prompter and prompter.ask(line)):
                    raise InputError("press Enter to go on, or type close")
            elif attempt := _answer(console, session, line):
                marked = questions.mark(attempt)
                console.say(marked.text)
                if marked.judged.dice:
                    one_play = Replay.of_play(session, attempt.seat, marked.judged)
                    prompter = _ReplayPrompt(console, one_play)
                    both = one_play if marked.has_better_play else None
                console.say(f"Enter goes on{'; see draws both plays' if both else ''}.")
        except InputError as error:
            console.say(wording.sentence(error))


def _answer(console: Console, session: Session, line: str) -> Attempt | None:
    action = action_in(session, line) if line else None  # here Enter alone does not roll
    if action:
        session.make(action)
    elif command(line)[0] == "undo":
        session.undo()
        console.show(session)
    elif line or session.turn.is_complete:
        moved = console.move(session, line)
        if moved and not session.attempt:
            console.show(session)
    return session.attempt
