"""Plain mode's lines in and out. It prints ASCII, apart from names."""

import re
import textwrap
from typing import TextIO

from bg.engine.board import BAR, OFF
from bg.engine.ids.any_id import whole_id
from bg.engine.notation import MAX_LENGTH, format_steps
from bg.engine.step import Action, Phase
from bg.errors import InputError, plural, quoted
from bg.formats.diagram import diagram
from bg.play import steps, wording
from bg.play.board_state import BoardState
from bg.play.session import Session
from bg.play.settings import PlaySettings
from bg.text import escaped_lines

ACTIONS = {
    "roll": Action.ROLL,
    "double": Action.DOUBLE,
    "take": Action.TAKE,
    "drop": Action.PASS,
    "accept": Action.ACCEPT,
    "reject": Action.REJECT,
}
_ALIASES = {"?": "help", "u": "undo", "h": "hint", "q": "quit", "exit": "quit", "retry": "again"}
_WIDTH = 79
_MAX_LINE = 4096


class Console:
    def __init__(self, settings: PlaySettings, source: TextIO, sink: TextIO) -> None:
        self.settings = settings
        self._source = source
        self._sink = sink

    def ask(self, prompt: str) -> str:
        """Raises EOFError at the end of the input."""
        print(escaped_lines(prompt), end="", file=self._sink, flush=True)
        line = self._source.readline(_MAX_LINE)
        piece = line
        while len(piece) == _MAX_LINE and not piece.endswith("\n"):  # skip the rest of a long one
            piece = self._source.readline(_MAX_LINE)
        if not (line and self._source.isatty()):  # no terminal has echoed a line end
            self.print("")
        if not line:
            raise EOFError
        if len(line) == _MAX_LINE:
            raise InputError(f"that line is too long: a play has at most {MAX_LENGTH} characters")
        return line.replace("\t", " ").strip().lstrip("\ufeff")

    def agrees(self, question: str) -> bool:
        """A person at a terminal must say yes. A script means what it says, and is not asked."""
        return not self._source.isatty() or self.ask(f"{question} [y/N] ").lower() in ("y", "yes")

    def say(self, text: str) -> None:
        if text:
            self.print(textwrap.fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False))

    def print(self, text: str) -> None:
        print(escaped_lines(text), file=self._sink, flush=True)

    def draw(
        self, state: BoardState, near: int, names: tuple[str, str], colours: tuple[str, str]
    ) -> None:
        """The board from the side of the seat `near`, with the dice if that seat has them."""
        far = 1 - near
        dice = None
        if state.dice and near == state.seat and state.turn.dice_left:
            dice = (max(state.dice), min(state.dice))
        board = diagram(
            state.position_for(near),
            (names[near], names[far]),
            dice,
            (wording.MARKS[colours[near]], wording.MARKS[colours[far]]),
            state.stake and state.stake.seen_by(near),
            home_left=self.settings.home_left,
            homes=True,
        )
        self.print(f"\n{board}")

    def describe(self, state: BoardState, near: int, names: tuple[str, str]) -> None:
        """The same in words."""
        position = state.position_for(near)
        self.say(f"Points are numbered from the side of {names[near]}.")
        for side, checkers in enumerate((position.on_roll, position.waiting)):
            places = []
            for point in range(BAR - 1, OFF, -1):
                count = checkers[BAR - point if side else point]
                if count:
                    places.append(f"{count} on {point}")
            places += [f"{checkers[BAR]} on the bar", f"{checkers[OFF]} off"]
            pips = plural(position.pips[side], "pip")
            name = names[1 - near if side else near]
            self.say(f"{name}: {', '.join(places)}. {pips}.")
        if state.stake:
            self.say(wording.standing(names, state.stake))

    def show(self, session: Session) -> None:
        """The board as the person who is to act sees it."""
        state = session.board_state()
        if session.is_over:
            self.draw(state._replace(dice=None), session.near, session.names, session.colours)
            return
        self.draw(state, session.near, session.names, session.colours)
        self.print(f"Position ID: {whole_id(session.position.board, session.dice, session.stake)}")
        turn = session.turn
        if turn.steps:
            left = f"Left to play: {wording.dice_left(turn)}."
            rest = "Press Enter to end the turn, or type undo." if turn.is_complete else left
            self.say(f"So far: {format_steps(turn.steps)}. {rest}")

    def move(self, session: Session, line: str) -> bool:
        """Make typed moves. False if the line only asked where a checker can go."""
        point = steps.lone_point(line)
        if point is not None:
            source = steps.pick(session.in_play(), point)
            self.say(wording.landings(source, steps.landings(session.turn, source)))
            return False
        if re.fullmatch(r"[^\W\d]+", line) and line.lower() != "pass":
            raise InputError(f"{quoted(line)} is no play and no command: type help for the list")
        session.enter(line)
        return True


def command(line: str) -> tuple[str, str]:
    """The first word in its one spelling, and the rest."""
    word, _, rest = line.partition(" ")
    return _ALIASES.get(word.lower(), word.lower()), rest.strip()


def action_in(session: Session, line: str) -> Action | None:
    """The action that a line names. Enter alone rolls, and never answers an offer."""
    word = line.lower()
    if not word and session.phase == Phase.ROLL:
        return Action.ROLL
    if word == "pass" and session.phase == Phase.DOUBLED:
        return Action.PASS
    return ACTIONS.get(word)


def prompt(session: Session) -> str:
    name = session.names[session.actor]
    if session.phase == Phase.PLAY and session.dice:
        return f"{name} to play {wording.roll(session.dice)}> "
    if session.phase == Phase.ROLL:
        return f"{name} to roll or double> " if session.may_double else f"{name} to roll> "
    if session.phase == Phase.DOUBLED:
        return f"{name} to take or pass> "
    if session.phase == Phase.RESIGNED:
        return f"{name} to accept or reject> "
    return "> "
