"""Asking about the step that a replay is at: a play, a cube action, a deeper look or a rollout.

Reading a question is quick, and refuses a bad one. Its answers are slow and touch nothing that
changes, so a screen can fetch them in another thread while the replay moves on.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

from bg.analysis.hints import text
from bg.analysis.hints.judging import MAX_ROLLOUT_PLAYS
from bg.analysis.rollout import MAX_GAMES
from bg.analysis.terms import stake_to_judge
from bg.engine.game import CubeMove, Move
from bg.engine.position import Play, Position
from bg.engine.step import Action
from bg.errors import InputError
from bg.parallel.workers import checked_count
from bg.play.coach import COACH, HINTS
from bg.play.study.answers import Answer, Sketch, TurnIds, naming_opponent
from bg.play.study.cube_answers import AskedCube
from bg.play.study.replay import Replay
from bg.play.study.roll_answers import AskedRoll
from bg.players.search_player import SearchPlayer

Asked: TypeAlias = AskedRoll | AskedCube

ROLLOUT_GAMES = 1296
_MAX_TYPED = MAX_ROLLOUT_PLAYS - HINTS - 1  # a rollout also has the best plays and the one made
_CUBE_WORDS = {
    **dict.fromkeys(("double", "redouble"), Action.DOUBLE),
    **dict.fromkeys(("no double", "no redouble", "roll"), Action.NO_DOUBLE),
    **dict.fromkeys(("pass", "drop"), Action.PASS),
    "take": Action.TAKE,
    "beaver": Action.BEAVER,
    "raccoon": Action.RACCOON,
    "no raccoon": Action.NO_RACCOON,
}
_LOOKS = ("hint", "deeper", "rollout")


class Query(NamedTuple):
    """A question that has been checked."""

    sketch: Sketch
    answers: Callable[[], Iterator[Answer]]  # one, or a rollout's results so far
    is_typed: bool = False  # the sketch shows a play or a cube action of the asker's own
    games: int = 0  # that a rollout is to reach


@dataclass
class _TurnNotes:
    is_deep: bool = False
    typed: list[Play] = field(default_factory=list)  # the latest last


class Asker:
    """It remembers each turn's typed plays and depth. A turn has a roll, and the cube before it."""

    def __init__(self, replay: Replay, workers: int | None = None) -> None:
        """`workers` play a rollout's games: by default one for each core."""
        self._replay = replay
        self._workers = workers
        self._turns: dict[tuple[int, int], _TurnNotes] = {}
        self._on_cube = False  # the latest question at this step was about the cube

    def leave_step(self) -> None:
        """At the next one, a question is about the roll until it names the cube."""
        self._on_cube = False

    def ask(self, line: str) -> Query | None:
        """None for a lone word that means nothing here. Any other bad line is an InputError."""
        words = unicodedata.normalize("NFKC", line).lower().strip(".?!\"'` ").split()
        phrase = re.sub(r"^roll[ -]out\b", "rollout", " ".join(words))
        look, *rest = phrase.split() or [""]
        action = _CUBE_WORDS.get(phrase.replace("-", " "))

        if look in _LOOKS:
            return self._look(look, rest)
        if phrase == "cube":
            return self._look("hint", words)
        if action is not None and not self._is_no_move(phrase):
            return self._typed_action(action)
        if phrase.isalpha() and action is None:
            return None
        return self._typed_play(line)

    def ids(self) -> TurnIds:
        """What `gammon hint` takes for this step, or for the cube if that was asked about last."""
        return self._subject(self._on_cube).ids()

    def unplayed(self) -> Sketch | None:
        """The board that a typed play starts from, if this step has a roll."""
        return self._roll().sketch() if self.has_roll else None

    # Questions

    def _typed_play(self, line: str) -> Query:
        play = self._roll().read(line)
        notes = self._notes
        notes.typed = [*(each for each in notes.typed if each != play), play][-_MAX_TYPED:]
        self._on_cube = False

        roll = self._roll()
        judge = self._judge()
        return Query(roll.sketch(play), lambda: iter([roll.verdict(judge(), play)]), is_typed=True)

    def _typed_action(self, action: Action) -> Query:
        cube = self._cube()
        cube.check(action)
        self._on_cube = True
        judge = self._judge()
        return Query(
            cube.sketch(action), lambda: iter([cube.verdict(judge(), action)]), is_typed=True
        )

    def _look(self, look: str, words: list[str]) -> Query:
        """A deeper look or a rollout follows up the question before it."""
        on_cube = "cube" in words or (self._on_cube and look != "hint")
        numbers = [word for word in words if word not in ("cube", "games")]
        if numbers and look != "rollout":
            raise InputError(f"say {look} alone, or {look} cube")
        games = _games(" ".join(numbers)) if look == "rollout" else 0
        asked = self._subject(on_cube)
        self._on_cube = on_cube
        if look == "deeper":
            self._notes.is_deep = True

        judge = self._judge()
        if games:
            workers = self._workers
            return Query(
                asked.sketch(), lambda: asked.rollout(judge(), games, workers), games=games
            )
        return Query(asked.sketch(), lambda: iter([asked.listing(judge())]))

    def _judge(self) -> Callable[[], SearchPlayer]:
        """For this turn's depth. Calling it may load the network."""
        is_deep = self._notes.is_deep
        return lambda: COACH.deeper_judge if is_deep else COACH.judge

    # What there is to ask about

    @property
    def _notes(self) -> _TurnNotes:
        turn = (self._replay.number, self._replay.event()[0])
        return self._turns.setdefault(turn, _TurnNotes())

    @property
    def has_roll(self) -> bool:
        return isinstance(self._replay.event()[1], Move)

    def _is_no_move(self, phrase: str) -> bool:
        """`pass` is also how a turn with no legal move is written, and `drop` never is."""
        event = self._replay.event()[1]
        return phrase == "pass" and isinstance(event, Move) and not event.play.steps

    def _subject(self, on_cube: bool) -> Asked:
        return self._roll() if self.has_roll and not on_cube else self._cube()

    def _roll(self) -> AskedRoll:
        game = self._replay.game
        index, event = self._replay.event()
        if not isinstance(event, Move):
            raise InputError("this step has no roll to play: try double, no double, take or pass")
        stake = stake_to_judge(game.stake_at(index), None)
        typed = tuple(self._notes.typed)
        name = game.names[event.seat]
        return AskedRoll(name, event.seat, event.play, stake, typed, self._replay.is_one_play)

    def _cube(self) -> AskedCube:
        """At a roll it is the double that the mover made before it, or could have made."""
        game = self._replay.game
        index, event = self._replay.event()
        if isinstance(event, CubeMove):
            return self._recorded_cube(event)

        turned = [each for each in game.cube_actions if each.moves == index]
        if own := [each for each in turned if each.seat == event.seat]:
            cube = self._recorded_cube(own[-1])
            held_raccoon = turned[-1].action == Action.BEAVER and cube.stake.may_raccoon
            return replace(cube, made=Action.NO_RACCOON) if held_raccoon else cube

        names = (game.names[event.seat], game.names[1 - event.seat])
        stake = stake_to_judge(game.stake_at(index), None)
        position = event.play.before
        if stake is None:
            raise InputError("this game has no cube")
        if not stake.may_double:
            why = naming_opponent(text.why_no_double(stake), names[1])
            raise InputError(f"there is no double here: {why}")
        if not index and position == Position.start():
            raise InputError("there is no double here: this is the opening roll")
        return AskedCube(names, event.seat, position, stake, Action.NO_DOUBLE)

    def _recorded_cube(self, made: CubeMove) -> AskedCube:
        if made.position.is_over:
            raise InputError("the game was over before this double")
        names = self._replay.game.names
        seat = made.doubler
        return AskedCube(
            (names[seat], names[1 - seat]), seat, made.position, made.stake, made.action
        )


def _games(typed: str) -> int:
    if not typed:
        return ROLLOUT_GAMES
    is_number = re.fullmatch("[0-9]{1,9}|[0-9]{1,3}(,[0-9]{3}){1,2}", typed)
    number = int(typed.replace(",", "")) if is_number else typed
    return checked_count(number, "the games of a rollout", MAX_GAMES)
