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
from bg.play.moment import Moment
from bg.play.session import Session
from bg.play.settings import PlaySettings
from bg.text import escaped_lines

ACTIONS = {
    **{word: Action[word.upper()] for word in ("roll", "double", "take", "accept", "reject")},
    "drop": Action.PASS,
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
        line = piece = self._source.readline(_MAX_LINE)
        while len(piece) == _MAX_LINE and not piece.endswith("\n"):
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
        self, moment: Moment, near: int, names: tuple[str, str], colours: tuple[str, str]
    ) -> None:
        """The board from the side of the seat `near`, with the dice if that seat has them."""
        far = 1 - near
        dice = moment.dice if near == moment.seat else None
        board = diagram(
            moment.position_for(near),
            (names[near], names[far]),
            (max(dice), min(dice)) if dice and moment.turn.dice_left else None,
            (wording.MARKS[colours[near]], wording.MARKS[colours[far]]),
            moment.stake and moment.stake.seen_by(near),
            home_left=self.settings.home_left,
            homes=True,
        )
        self.print(f"\n{board}")

    def describe(self, moment: Moment, near: int, names: tuple[str, str]) -> None:
        """The same in words."""
        position = moment.position_for(near)
        self.say(f"Points are numbered from the side of {names[near]}.")
        for side, checkers in enumerate((position.on_roll, position.waiting)):
            counts = checkers[1:BAR][:: -1 if side else 1]
            places = [f"{n} on {point}" for point, n in enumerate(counts, 1) if n][::-1]
            places += [f"{checkers[BAR]} on the bar", f"{checkers[OFF]} off"]
            pips = plural(position.pips[side], "pip")
            self.say(f"{names[near ^ side]}: {', '.join(places)}. {pips}.")
        if moment.stake:
            self.say(wording.standing(names, moment.stake))

    def show(self, session: Session) -> None:
        """The board as the person who is to act sees it."""
        moment = session.moment()
        turn = session.turn
        moment = moment._replace(dice=None) if session.is_over else moment
        self.draw(moment, session.near, session.names, session.colours)
        if session.is_over:
            return
        self.print(f"Position ID: {whole_id(session.position.board, session.dice, session.stake)}")
        if turn.steps:
            left = f"Left to play: {wording.dice_left(turn)}."
            rest = "Press Enter to end the turn, or type undo." if turn.is_complete else left
            self.say(f"So far: {format_steps(turn.steps)}. {rest}")

    def move(self, session: Session, line: str) -> bool:
        """Make typed moves. False if the line only asked where a checker can go."""
        if (point := steps.lone_point(line)) is not None:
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
    prompts = {
        Phase.ROLL: f"{name} to roll{' or double' if session.state.may_double else ''}> ",
        Phase.DOUBLED: f"{name} to take or pass> ",
        Phase.RESIGNED: f"{name} to accept or reject> ",
    }
    return prompts.get(session.phase, "> ")
