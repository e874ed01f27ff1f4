"""A choice that a player made, set against the best one.

With a stake, losses are for each unit of the cube, and at a score in normalised equity.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np

from bg.analysis.kinds import CUBE, kind_of
from bg.analysis.rating import COSTLY
from bg.engine.board import Boards
from bg.engine.dice import Dice, Rolls
from bg.engine.position import Play, Position
from bg.engine.stake import Stake, Stakes, stack_stakes
from bg.engine.step import Action
from bg.errors import IllegalPlayError
from bg.evaluation.cube.model import BeaverDecision, CubeDecision
from bg.evaluation.outcomes import Outcomes
from bg.evaluation.ranked_plays import RankedPlay
from bg.evaluation.search import Search

ANSWERS = (Action.TAKE, Action.PASS, Action.BEAVER)  # the other cube actions are the doubler's
NOT_TURNED = (Action.NO_DOUBLE, Action.NO_RACCOON)  # a game's record does not list these

# What eXtreme Gammon's PR leaves out, and so ours.
IDLE = 0.001  # a choice between plays, or a double, that changes less than this
_OBVIOUS = 0.2  # holding the cube when a double is wrong by this much
_HOPELESS = -0.9  # and when the equity is below this


@dataclass(frozen=True, repr=False)
class Decision:
    """A play that was made, and the judge's best play of the same roll."""

    played: RankedPlay
    best: RankedPlay
    spread: float | None  # how far the worst play is behind the best; None if it is the only one
    move: int = 0  # an index into the game's moves
    seat: int = 0
    stake: Stake | None = None  # as the mover saw it, or None if it was judged without the cube

    @property
    def play(self) -> Play:
        return self.played.play

    @property
    def choice(self) -> Play:
        """The play, by the name that a CubeChoice has too."""
        return self.play

    @property
    def better(self) -> Play:
        """The best play, which is `play` itself if that lost nothing."""
        return self.best.play

    @property
    def position(self) -> Position:
        return self.play.before

    @property
    def dice(self) -> Dice:
        return self.play.dice

    @property
    def loss(self) -> float:
        """The equity given up, never negative."""
        return self.played.loss

    @property
    def costly(self) -> bool:
        return self.loss >= COSTLY

    @property
    def counts(self) -> bool:
        """Whether it is a decision for the error rate."""
        return self.spread is not None and self.spread >= IDLE

    @property
    def kind(self) -> str:
        return kind_of(self.position)

    def __repr__(self) -> str:
        verdict = f"loses {self.loss:.3f} to {self.better}" if self.loss else "is best"
        return f"<Decision {self.position.id} {self.dice[0]}{self.dice[1]}: {self.play} {verdict}>"


@dataclass(frozen=True, repr=False)
class CubeChoice:
    """A double, its answer, or a turn that began without one.

    The position, the stake, the equities and the chances are the doubler's, also for an answer.
    """

    action: Action
    position: Position
    stake: Stake
    equities: CubeDecision
    outcomes: Outcomes = field(compare=False)
    move: int = 0  # how many of the game's moves came before it
    seat: int = 0  # who chose

    dice: ClassVar[None] = None
    kind: ClassVar[str] = CUBE

    @property
    def options(self) -> dict[Action, float]:
        """What each open action is worth to the side that chose.

        A beaver or a raccoon that was made is open, even if the stake does not allow it.
        """
        beavered = BeaverDecision(*self.equities).double_beaver
        after_beaver = {Action.NO_RACCOON: beavered}
        if self.stake.may_raccoon or self.action == Action.RACCOON:
            after_beaver[Action.RACCOON] = 2 * beavered
        if self.action in after_beaver:
            return after_beaver

        answers = {Action.TAKE: -self.equities.double_take, Action.PASS: -self.equities.double_pass}
        if self.equities.double_beaver is not None or self.action == Action.BEAVER:
            answers[Action.BEAVER] = -max(after_beaver.values())
        if self.action in answers:
            return answers

        return {Action.NO_DOUBLE: self.equities.no_double, Action.DOUBLE: -max(answers.values())}

    @property
    def doublers_equity(self) -> float:
        """After this action, and the right answer if it was a double."""
        worth = self.options[self.action]
        return -worth if self.action in ANSWERS else worth

    @property
    def best_action(self) -> Action:
        """It is `action` itself if that lost nothing."""
        if not self.loss:
            return self.action
        options = self.options
        return max(options, key=lambda action: options[action])

    @property
    def choice(self) -> str:
        """The action in words, such as `no double`."""
        return self.action.word

    @property
    def better(self) -> str:
        """The best action in words."""
        return self.best_action.word

    @property
    def loss(self) -> float:
        options = self.options
        return max(options.values()) - options[self.action]

    @property
    def costly(self) -> bool:
        return self.loss >= COSTLY

    @property
    def counts(self) -> bool:
        """Whether it is a decision for the error rate."""
        if self.action not in NOT_TURNED:
            return True
        held, doubled = self.options.values()
        if doubled - held >= IDLE:
            return True
        return IDLE <= held - doubled < _OBVIOUS and held > _HOPELESS

    def __repr__(self) -> str:
        verdict = f"loses {self.loss:.3f} to {self.better}" if self.loss else "is best"
        return f"<CubeChoice {self.position.id}: {self.choice} {verdict}>"


Judged: TypeAlias = Decision | CubeChoice


class PlayToJudge(NamedTuple):
    """A play, and where in its game it was made."""

    play: Play
    stake: Stake | None = None
    move: int = 0
    seat: int = 0


class CubeToJudge(NamedTuple):
    """A cube action, and where in its game it was taken."""

    action: Action
    position: Position
    stake: Stake
    move: int = 0
    seat: int = 0


def judge_plays(search: Search, asked: Sequence[PlayToJudge]) -> list[Decision]:
    """Judge plays in one batch, each as deeply as its roll's best. All have a stake, or none."""
    for each in asked:
        each.play.before.checked_turn(each.play.dice, search.rules)
    boards, rolls, stakes = turn_arrays(asked)
    after = np.array([each.play.after.board for each in asked])

    # A turn that settles early has the play that was made as its one candidate, so it lost nothing.
    ranking = search.rank(boards, rolls, include=after, settle_early=True, stakes=stakes)
    plays = ranking.plays
    played_rows = np.flatnonzero((plays.after == after[plays.turns]).all(axis=(1, 2)))
    if len(played_rows) != len(asked):
        raise IllegalPlayError("only legal plays can be judged")

    equities = ranking.equities
    best_rows = ranking.best()
    firsts = plays.offsets[:-1]
    spreads = np.maximum.reduceat(equities, firsts) - np.minimum.reduceat(equities, firsts)
    forced = np.diff(plays.offsets) == 1

    def ranked(play: Play, row: int, loss: float) -> RankedPlay:
        outcomes = ranking.outcomes[row].copy()
        return RankedPlay(play, outcomes, float(equities[row]), loss, int(ranking.plies[row]))

    decisions = []
    for turn, (play, stake, move, seat) in enumerate(asked):
        row = played_rows[turn]
        best_row = best_rows[turn]
        played = ranked(play, row, loss=max(float(equities[best_row] - equities[row]), 0.0))
        best = played
        if played.loss:
            result = Position.from_board(plays.after[best_row])
            best = ranked(Play(play.before, play.dice, result, search.rules), best_row, loss=0.0)
        spread = None if forced[turn] else float(spreads[turn])
        decisions.append(Decision(played, best, spread, move, seat, stake))
    return decisions


def turn_arrays(asked: Sequence[PlayToJudge]) -> tuple[Boards, Rolls, Stakes | None]:
    """The boards, rolls and stakes with which the plays were made. All have a stake, or none."""
    boards = np.array([each.play.before.board for each in asked])
    rolls = np.array([each.play.dice for each in asked], np.int8)
    stakes = [each.stake for each in asked if each.stake]
    return boards, rolls, stack_stakes(stakes) if stakes else None


def judge_cubes(search: Search, asked: Sequence[CubeToJudge]) -> list[CubeChoice]:
    """Judge cube actions in one batch."""
    if not asked:
        return []
    boards = np.array([each.position.board for each in asked])
    answers = search.cube_decisions(boards, stack_stakes(each.stake for each in asked))
    return [
        CubeChoice(action, position, stake, answers.row(row), answers.outcomes[row], move, seat)
        for row, (action, position, stake, move, seat) in enumerate(asked)
    ]
