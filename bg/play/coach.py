"""What a network can tell a person at the board: hints, a tutor's remarks, chances and a review.

The functions of this module are those of a Coach with the shipped network. A `stake` is the cube
and score as the side on roll sees them, and None is the plain game.
"""

import functools
from collections.abc import Sequence

from bg.analysis.decisions import (
    CubeChoice,
    CubeToJudge,
    Decision,
    Judged,
    PlayToJudge,
    judge_cubes,
    judge_plays,
)
from bg.analysis.rating import COSTLY as COSTLY
from bg.analysis.review.game import GameReview, review_game
from bg.analysis.tutor import remarks
from bg.engine.dice import Dice
from bg.engine.game import Game
from bg.engine.position import Play, Position
from bg.engine.rules import STANDARD, Rules
from bg.engine.stake import Stake
from bg.engine.step import Action
from bg.evaluation.cube.model import CubeDecision
from bg.evaluation.outcomes import LOSE
from bg.evaluation.ranked_plays import RankedPlay, rank_plays
from bg.players.names import load_network
from bg.players.search_player import SearchPlayer
from bg.players.turns import unfinished

JUDGE = "net@1"
HINTS = 5


class Coach:
    """`judge` is a network or an evaluator's player. A name is loaded when it is first needed."""

    def __init__(self, judge: str | SearchPlayer = JUDGE) -> None:
        self._name = judge

    @functools.cached_property
    def judge(self) -> SearchPlayer:
        return load_network(self._name)

    def hints(
        self, position: Position, dice: Dice, rules: Rules, stake: Stake | None = None
    ) -> list[RankedPlay]:
        return rank_plays(self.judge.search(rules), position, dice, stake=stake)[:HINTS]

    def cube_hint(self, position: Position, stake: Stake) -> CubeDecision:
        """Whether the side on roll should double, and the other take."""
        return self.judge_cube(position, stake, Action.NO_DOUBLE.word).equities

    def judge_play(self, play: Play, stake: Stake | None = None) -> Decision:
        return self.judge_all([PlayToJudge(play, stake)])[0]

    def judge_all(self, made: Sequence[PlayToJudge]) -> list[Decision]:
        """Plays of one game."""
        return judge_plays(self.judge.search(made[0].play.rules), made) if made else []

    def judge_cube(self, position: Position, stake: Stake, action: str) -> CubeChoice:
        """`no double`, `double`, `take` or `pass`. The doubler is on roll, also for an answer."""
        acted = CubeToJudge(Action[action.upper().replace(" ", "_")], unfinished(position), stake)
        return judge_cubes(self.judge.search(STANDARD), [acted])[0]

    def explain(self, decision: Judged) -> str:
        """The tutor's words on any decision, good or bad. They are ASCII and hold no markup."""
        return remarks.explain(decision, self.judge)

    def remark(self, play: Play, stake: Stake | None = None) -> str | None:
        """What the tutor says about a play that is final, if it was costly."""
        decision = self.judge_play(play, stake)
        return self.explain(decision) if decision.costly else None

    def review(self, game: Game) -> GameReview:
        """With the cube and at the score, if the game has them."""
        return review_game(game, self.judge)

    def winning_chances(self, game: Game, seat: int) -> float:
        """A seat's chances before the next roll. Moves that can still be undone do not count."""
        if game.winner is not None:
            return float(game.winner == seat)
        if not game.moves and not game.start:
            return 0.5
        on_roll = float(self.judge.evaluator.evaluate(game.position.board[None])[0, :LOSE].sum())
        waiting = game.moves[-1].seat if game.moves else 1  # seat 0 starts a set-up position
        return 1 - on_roll if seat == waiting else on_roll


_shipped = Coach()
hints = _shipped.hints
cube_hint = _shipped.cube_hint
judge_cube = _shipped.judge_cube
judge_play = _shipped.judge_play
judge_all = _shipped.judge_all
explain = _shipped.explain
remark = _shipped.remark
review = _shipped.review
winning_chances = _shipped.winning_chances
