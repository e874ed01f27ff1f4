"""A reviewed game as the page steps through it: a turn is a play, a double or an answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from bg.analysis.decisions import ANSWERS, NOT_TURNED, CubeChoice, Decision, Judged
from bg.analysis.rating import COSTLY
from bg.analysis.review.game import GameReview
from bg.engine.game import DOUBLINGS
from bg.engine.step import Action
from bg.evaluation.cube.figures import match_chance
from bg.evaluation.outcomes import LOSE
from bg.evaluation.ranked_plays import RankedPlay, rank_plays
from bg.evaluation.search import Search

LISTED_PLAYS = 5


class ListedPlay(NamedTuple):
    rank: int  # from 1
    ranked: RankedPlay


@dataclass(frozen=True)
class ReviewedTurn:
    """A play has a `cube` too if a double was worth a thought before it."""

    cube: CubeChoice | None = None
    play: Decision | None = None
    luck: float = 0.0

    @property
    def decisions(self) -> list[Judged]:
        return [each for each in (self.cube, self.play) if each]

    @property
    def last(self) -> Judged:
        """The decision that ended the turn."""
        return self.decisions[-1]

    @property
    def seat(self) -> int:
        return self.last.seat

    @property
    def seat_on_roll(self) -> int:
        """The doubler stays on roll while the other side answers."""
        answers = self.cube is not None and self.cube.action in ANSWERS
        return 1 - self.seat if answers else self.seat

    @property
    def loss(self) -> float:
        """Of its worst decision."""
        return max(each.loss for each in self.decisions)

    @property
    def costly(self) -> bool:
        return self.loss >= COSTLY

    @property
    def offer(self) -> int | None:
        """The cube's value as this turn offers or accepts it."""
        if self.play or not self.cube:
            return None
        return self.cube.stake.taken(DOUBLINGS.get(self.cube.action, 1)).cube

    def game_chances(self) -> float:
        """The side on roll's chance of winning the game, after this turn."""
        last = self.last
        if isinstance(last, Decision):
            return last.played.win
        return 1.0 if last.action == Action.PASS else float(last.outcomes[:LOSE].sum())

    def match_chances(self, search: Search) -> float:
        """The same for the match, if it is one."""
        last = self.last
        equity = last.played.equity if isinstance(last, Decision) else last.doublers_equity
        chance = match_chance(search.cube, equity, last.stake)
        assert chance is not None
        return chance


def reviewed_turns(review: GameReview) -> Iterator[ReviewedTurn]:
    cubes: dict[int, list[CubeChoice]] = {}
    for decision in review.decisions:
        if isinstance(decision, CubeChoice):
            cubes.setdefault(decision.move, []).append(decision)

    for move in range(len(review.plays) + 1):  # a game may end on a double and its pass
        not_turned = None
        for cube in cubes.get(move, []):
            if cube.action in NOT_TURNED:
                not_turned = cube
            else:
                yield ReviewedTurn(cube)
        if move < len(review.plays):
            yield ReviewedTurn(not_turned, review.plays[move], review.lucks[move])


def listed_plays(decision: Decision, search: Search) -> list[ListedPlay]:
    """The best plays of the roll, and the one that was made."""
    made = decision.play
    ranked = rank_plays(search, decision.position, decision.dice, made, decision.stake)
    return [
        ListedPlay(rank, each)
        for rank, each in enumerate(ranked, 1)
        if rank <= LISTED_PLAYS or each.play == made
    ]
