"""A choice that a player made, set against the best one.

With a stake, losses are for each unit of the cube, and at a score in normalised equity.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np

from bg.analysis.kinds import CUBE, kind_of
from bg.analysis.rating import COSTLY
from bg.engine.dice import Dice
from bg.engine.position import Play, Position
from bg.engine.stake import Stake, stack_stakes
from bg.errors import IllegalPlayError, InputError, quoted
from bg.evaluation.cube.model import CubeDecision
from bg.evaluation.outcomes import Outcomes
from bg.evaluation.ranked_plays import RankedPlay
from bg.evaluation.search import Search

ACTIONS = ("no double", "double", "take", "pass", "beaver", "no raccoon", "raccoon")
NO_DOUBLE, DOUBLE, TAKE, PASS, BEAVER, NO_RACCOON, RACCOON = ACTIONS
# What eXtreme Gammon's PR leaves out, and so ours.
_IDLE = 0.001  # a choice between plays, or a double, that changes less than this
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

    choice = play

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
        return self.spread is not None and self.spread >= _IDLE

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

    choice: str  # one of ACTIONS
    position: Position
    stake: Stake
    equities: CubeDecision
    outcomes: Outcomes = field(compare=False)
    move: int = 0  # how many of the game's moves came before it
    seat: int = 0  # who chose

    dice: ClassVar[None] = None
    kind: ClassVar[str] = CUBE

    @property
    def options(self) -> dict[str, float]:
        """What each open action is worth to the side that chose."""
        held, taken, passed = self.equities[:3]
        after_beaver = {NO_RACCOON: 2 * taken}
        if self.stake.may_raccoon or self.choice == RACCOON:
            after_beaver[RACCOON] = 4 * taken
        if self.choice in after_beaver:
            return after_beaver
        answers = {TAKE: -taken, PASS: -passed}
        if self.equities.double_beaver is not None or self.choice == BEAVER:
            answers[BEAVER] = -max(after_beaver.values())
        if self.choice in answers:
            return answers
        return {NO_DOUBLE: held, DOUBLE: -max(answers.values())}

    @property
    def better(self) -> str:
        """The best action, which is `choice` itself if that lost nothing."""
        return max(self.options, key=self.options.__getitem__) if self.loss else self.choice

    @property
    def loss(self) -> float:
        options = self.options
        return max(options.values()) - options[self.choice]

    @property
    def costly(self) -> bool:
        return self.loss >= COSTLY

    @property
    def counts(self) -> bool:
        """Whether it is a decision for the error rate."""
        if self.choice not in (NO_DOUBLE, NO_RACCOON):
            return True
        held, doubled = self.options.values()
        return doubled - held >= _IDLE or (_IDLE <= held - doubled < _OBVIOUS and held > _HOPELESS)

    def __repr__(self) -> str:
        verdict = f"loses {self.loss:.3f} to {self.better}" if self.loss else "is best"
        return f"<CubeChoice {self.position.id}: {self.choice} {verdict}>"


Judged: TypeAlias = Decision | CubeChoice


class Made(NamedTuple):
    """A play, and where in its game it was made."""

    play: Play
    stake: Stake | None = None
    move: int = 0
    seat: int = 0


class Acted(NamedTuple):
    """A cube action, and where in its game it was taken."""

    action: str
    position: Position
    stake: Stake
    move: int = 0
    seat: int = 0


def judge_plays(search: Search, made: Sequence[Made]) -> list[Decision]:
    """Judge plays in one batch, each as deeply as its roll's best. All have a stake, or none."""
    for each in made:
        each.play.before.checked_turn(each.play.dice, search.rules)
    boards = np.array([each.play.before.board for each in made])
    rolls = np.array([each.play.dice for each in made], np.int8)
    after = np.array([each.play.after.board for each in made])
    stakes = stack_stakes(each.stake for each in made if each.stake) if made[0].stake else None
    # A turn that settles early has the play that was made as its one candidate, so it lost nothing.
    ranking = search.rank(boards, rolls, include=after, settle_early=True, stakes=stakes)
    rows = np.flatnonzero((ranking.plays.after == after[ranking.plays.owners]).all(axis=(1, 2)))
    if len(rows) != len(made):
        raise IllegalPlayError("only legal plays can be judged")
    equities = ranking.equities
    firsts = ranking.plays.offsets[:-1]
    spreads = np.maximum.reduceat(equities, firsts) - np.minimum.reduceat(equities, firsts)
    forced = np.diff(ranking.plays.offsets) == 1

    def ranked(play: Play, row: int, loss: float) -> RankedPlay:
        equity = float(equities[row])
        plies = int(ranking.plies[row])
        return RankedPlay(play, ranking.outcomes[row].copy(), equity, loss, plies)

    decisions = []
    turns = zip(made, rows.tolist(), ranking.best().tolist(), strict=True)
    for turn, ((play, stake, move, seat), row, top) in enumerate(turns):
        played = best = ranked(play, row, max(float(equities[top] - equities[row]), 0.0))
        if played.loss:
            result = Position.from_board(ranking.plays.after[top])
            best = ranked(Play(play.before, play.dice, result, search.rules), top, 0.0)
        spread = None if forced[turn] else float(spreads[turn])
        decisions.append(Decision(played, best, spread, move, seat, stake))
    return decisions


def judge_cubes(search: Search, acted: Sequence[Acted]) -> list[CubeChoice]:
    """Judge cube actions in one batch."""
    if not acted:
        return []
    for each in acted:
        if each.action not in ACTIONS:
            raise InputError(f"{quoted(each.action)} is no cube action: {', '.join(ACTIONS)}")
    boards = np.array([each.position.board for each in acted])
    answers = search.cube_decisions(boards, stack_stakes(each.stake for each in acted))
    return [
        CubeChoice(action, position, stake, answers.row(row), answers.outcomes[row], move, seat)
        for row, (action, position, stake, move, seat) in enumerate(acted)
    ]
