"""What a network can tell a person at the board: hints, a tutor's remarks, chances and a review.

A `stake` is the cube and score as the side on roll sees them, and None is the plain game.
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
from bg.analysis.review.game import GameReview, review_game
from bg.analysis.tutor import remarks
from bg.engine.dice import Dice
from bg.engine.game import Game
from bg.engine.position import Play, Position
from bg.engine.rules import STANDARD, Rules
from bg.engine.stake import Stake
from bg.engine.step import Action
from bg.evaluation.outcomes import LOSE
from bg.evaluation.ranked_plays import RankedPlay, rank_plays
from bg.players.names import load_network
from bg.players.search_player import SearchPlayer
from bg.players.turns import unfinished

HINTS = 5


class Coach:
    """The network that `name` names does the judging. It is loaded when it is first needed."""

    def __init__(self, name: str) -> None:
        self._name = name

    @functools.cached_property
    def judge(self) -> SearchPlayer:
        return load_network(self._name)

    @functools.cached_property
    def deeper_judge(self) -> SearchPlayer:
        """The same network, looking one roll further ahead."""
        return self.judge.at_depth(self.judge.plies + 1)

    def hints(
        self, position: Position, dice: Dice, rules: Rules, stake: Stake | None = None
    ) -> list[RankedPlay]:
        return rank_plays(self.judge.search(rules), position, dice, stake=stake)[:HINTS]

    def judge_play(self, play: Play, stake: Stake | None = None) -> Decision:
        return self.judge_all([PlayToJudge(play, stake)])[0]

    def judge_all(self, plays: Sequence[PlayToJudge]) -> list[Decision]:
        """Plays of one game."""
        if not plays:
            return []
        return judge_plays(self.judge.search(plays[0].play.rules), plays)

    def judge_cube(self, position: Position, stake: Stake, action: Action) -> CubeChoice:
        """The doubler is on roll, also for an answer."""
        cube = CubeToJudge(action, unfinished(position), stake)
        return judge_cubes(self.judge.search(STANDARD), [cube])[0]

    def explain(self, decision: Judged) -> str:
        """The tutor's words on any decision, good or bad. They are ASCII and hold no markup."""
        return remarks.explain(decision, self.judge)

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


COACH = Coach("net@1")
