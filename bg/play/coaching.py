"""Hints, the tutor and second tries: when each may be had, what it costs, and what follows it.

A view only shows and asks. The full screen must not stop for an answer or for the network, so
whatever takes time is told what to do `then`.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeVar

from bg.analysis.decisions import Judged
from bg.engine.position import Play
from bg.engine.step import Phase
from bg.errors import InputError
from bg.evaluation.ranked_plays import RankedPlay
from bg.play import wording
from bg.play.coach import COACH
from bg.play.session import Attempt, Session
from bg.play.study.replay import Replay

T = TypeVar("T")


class Remark(NamedTuple):
    """What the tutor says about a costly choice."""

    attempt: Attempt
    judged: Judged
    text: str

    @property
    def is_on_a_play(self) -> bool:
        return isinstance(self.attempt.choice, Play)


class CoachingView(Protocol):
    """A `cost` says that the ranking points have just gone, and is empty if there were none."""

    def confirm(self, question: str, then: Callable[[], object]) -> None:
        """Go on only if the person agrees."""

    def wait_for_hint(self, find: Callable[[], T], then: Callable[[T], None]) -> object:
        """`find` is slow, and may run in another thread."""

    def wait_for_tutor(self, find: Callable[[], T], then: Callable[[T], None]) -> object:
        """Likewise. `hide_remark` calls it off."""

    def show_best_plays(self, plays: list[RankedPlay], cost: str) -> None: ...

    def show_cube_hint(self, lines: list[str], cost: str) -> None: ...

    def show_remark(self, remark: Remark) -> None: ...

    def hide_remark(self) -> None: ...

    def show_second_try(self, cost: str) -> None:
        """The game has gone back to before the choice."""


class Coaching:
    """For the people of one session. What cannot be had now raises InputError."""

    def __init__(self, session: Session, view: CoachingView) -> None:
        self._session = session
        self._view = view
        self._seen = session.attempt  # the latest choice that the tutor knows of
        self.remark: Remark | None = None  # on that choice

    # Hints

    def ask_for_hint(self) -> None:
        if not (self._session.may_double or self._session.phase == Phase.DOUBLED):
            self._session.in_play()
        self._confirm_cost("A hint", self._find_hint)

    def _find_hint(self) -> None:
        session = self._session
        if session.dice:
            turn = (session.position, session.dice, session.rules, session.stake)
            self._give_hint(lambda: COACH.hints(*turn), self._view.show_best_plays)
        else:
            assert session.stake is not None
            offer = (session.position, session.stake, session.phase == Phase.DOUBLED)
            self._give_hint(lambda: wording.cube_hint(*offer), self._view.show_cube_hint)

    def _give_hint(self, find: Callable[[], T], show: Callable[[T, str], None]) -> None:
        """The points go only when a hint is shown, so one that is called off costs nothing."""

        def found(hint: T) -> None:
            was_ranked = self._session.prize > 0
            self._session.note_hint()
            show(hint, self._cost(was_ranked))

        self._view.wait_for_hint(find, found)

    # The tutor

    def consult_tutor(self) -> None:
        """Call this whenever a person has acted. Each choice is judged once."""
        attempt = self._session.attempt
        if attempt is None or attempt is self._seen:
            return
        self._seen = attempt
        self.close_remark()
        if self._session.settings.tutor:
            self._view.wait_for_tutor(lambda: remark_on(attempt), self._give_remark)

    def _give_remark(self, remark: Remark | None) -> None:
        if remark and self._session.settings.tutor:  # it may have been switched off meanwhile
            self.remark = remark
            self._view.show_remark(remark)

    def close_remark(self) -> None:
        self.remark = None
        self._view.hide_remark()

    def both_plays(self) -> Replay:
        """The play that the tutor spoke about, and the better one."""
        if not (self.remark and self.remark.is_on_a_play):
            raise InputError("the tutor has no play to show you")
        return Replay.of_play(self._session, self.remark.attempt.seat, self.remark.judged)

    # A second try

    def ask_to_try_again(self) -> None:
        if not self.remark:
            raise InputError("you can try again when the tutor has spoken")
        self._session.check_second_try()
        self._confirm_cost("Trying again", self._try_again)

    def _try_again(self) -> None:
        if not self.remark or self._session.is_over:  # the bot plays on while a person is asked
            return
        was_ranked = self._session.prize > 0
        self._session.try_again(self.remark.attempt, self.remark.judged)
        self.close_remark()
        self._view.show_second_try(self._cost(was_ranked))

    # What help costs

    def _confirm_cost(self, aid: str, then: Callable[[], None]) -> None:
        """Once the ranking points have gone, there is nothing more to ask about."""
        if self._session.prize:
            self._view.confirm(wording.confirm_aid(self._session, aid), then)
        else:
            then()

    def _cost(self, was_ranked: bool) -> str:
        return wording.prize(self._session) if was_ranked else ""


def remark_on(attempt: Attempt) -> Remark | None:
    """None unless the choice was costly."""
    judged = attempt.judged()
    return Remark(attempt, judged, COACH.explain(judged)) if judged.costly else None
