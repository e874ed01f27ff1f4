"""A profile's past blunders, asked again."""

from pathlib import Path
from typing import NamedTuple

from bg.analysis.decisions import Judged
from bg.analysis.rating import severity
from bg.analysis.terms import games_terms
from bg.engine.step import Action
from bg.errors import InputError
from bg.play import opponents
from bg.play.coach import COACH
from bg.play.saves import COLOURS, Colour, GameSetup, Mistake, RulesName, SavedGame, SavedTurn
from bg.play.session import Attempt, Session
from bg.play.storage import notices
from bg.play.study import history

CLOSE_ENOUGH = 0.02  # an answer that loses less is right
QUESTION = "You went wrong here once. What is best?"
_RIVAL = "Opponent"


class MarkedAnswer(NamedTuple):
    judged: Judged
    text: str

    @property
    def has_better_play(self) -> bool:
        return bool(self.judged.dice and severity(self.judged.loss))


class _Question(NamedTuple):
    """Small, since there can be tens of thousands."""

    solved: int
    loss: float
    blunder: str  # as JSON, which takes a tenth of the memory
    path: Path
    colour: Colour  # of seat 0
    rules: RulesName


class Quiz:
    """The least often solved come first, and of those the costliest."""

    def __init__(self, profile: str) -> None:
        self.profile = profile
        self._questions = [
            _Question(
                solved=blunder.solved,
                loss=blunder.loss,
                blunder=blunder.model_dump_json(),
                path=entry.path,
                colour=entry.setup.colour,
                rules=entry.setup.rules,
            )
            for entry in history.reviewed_entries(profile)
            for report in entry.reports.values()
            for blunder in report.blunders
            if blunder.seat == entry.seat
        ]
        self._questions.sort(key=lambda question: (question.solved, -question.loss, question.path))
        self.number = 0  # of the present question, from 1
        self.answered = 0
        self.right = 0
        first = self.next_question()
        if first is None:
            raise InputError(f"{profile} has no blunders to go over yet: finish a game first")
        self.session = first

    def __len__(self) -> int:
        return len(self._questions)

    def next_question(self) -> Session | None:
        """A session in which the person is to make the choice again. None after the last."""
        while self.number < len(self):
            self.number += 1
            try:
                self.session = self._session(self._questions[self.number - 1])
            except ValueError as error:
                notices.warning("Skipping a damaged question: %s.", error)
            else:
                return self.session
        return None

    def place(self) -> str:
        return f"Blunder {self.number} of {len(self)}"

    def terms(self) -> str:
        """What the question is played for, if it has rules that no game here has."""
        stake = self.session.setup.stake
        if stake is None or not (stake.jacoby or stake.beavers or stake.is_limited):
            return ""
        return f"This is {games_terms([stake])}"

    def title(self) -> str:
        return ". ".join(filter(None, (self.place(), self.terms())))

    def tally(self) -> str:
        return f"{self.right} right out of {self.answered}."

    def mark(self, attempt: Attempt) -> MarkedAnswer:
        """Judge the answer to the present question, and remember whether it was right."""
        question = self._questions[self.number - 1]
        blunder = Mistake.model_validate_json(question.blunder)
        judged = attempt.judged()
        right = judged.loss < CLOSE_ENOUGH
        self.answered += 1
        self.right += right
        history.note_answer(question.path, blunder, right)

        verdict = "No."
        if right:
            verdict = "Close enough." if judged.loss else "Right!"
        then = f"In the game you chose {blunder.choice}, which lost {blunder.loss:.2f}."
        return MarkedAnswer(judged, f"{verdict} {COACH.explain(judged)} {then}")

    def _session(self, question: _Question) -> Session:
        blunder = Mistake.model_validate_json(question.blunder)
        doubled = blunder.answers_a_double
        stake = blunder.start.stake
        # Seat 0 is on roll, which is the opponent if the question is whether to take.
        names = (_RIVAL, self.profile) if doubled else (self.profile, _RIVAL)
        seat_on_roll = 1 - blunder.seat if doubled else blunder.seat  # in the game
        colours = COLOURS if question.colour == COLOURS[0] else COLOURS[::-1]
        setup = GameSetup(
            profile=names[0],
            guest=names[1],
            opponent=opponents.HUMAN,
            colour=colours[seat_on_roll],
            rules=question.rules,
            to=stake.length if stake and stake.length else None,
            start=blunder.start,
        )
        turns = [SavedTurn(cube=Action.DOUBLE)] if doubled else []
        session = Session(SavedGame(setup=setup, stream=(0, 0), turns=turns), None)
        if not session.awaits_person:
            raise InputError(f"there is nothing to choose in {blunder.start.position}")
        return session
