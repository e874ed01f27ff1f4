"""What a judge thinks of one position: the plays of a roll, or its chances and cube before one."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from bg.analysis.decisions import Decision
from bg.analysis.rollout import GAMES_AT_ONCE, Roller, Rollout
from bg.analysis.tutor.remarks import explain
from bg.arena.luck import judge_search
from bg.engine.dice import Dice
from bg.engine.position import Play, Position
from bg.engine.rules import STANDARD, Rules
from bg.engine.stake import Stake
from bg.errors import InputError
from bg.evaluation.cube.model import CubeDecision
from bg.evaluation.outcomes import LOSE
from bg.evaluation.ranked_plays import RankedPlay, cumulative_chances, rank_plays
from bg.parallel.workers import Workers
from bg.players.evaluator import Evaluator
from bg.players.search_player import SearchPlayer
from bg.players.turns import unfinished

Judge: TypeAlias = str | os.PathLike[str] | SearchPlayer | Evaluator

MAX_ROLLOUT_PLAYS = 32
MAX_LISTED = 10**9


@dataclass(frozen=True)
class Hint:
    """What `bg.hint` returns, all for the side on roll. Printing it gives `gammon hint`'s text."""

    position: Position
    dice: Dice | None
    rules: Rules = field(repr=False)
    stake: Stake | None  # None without the cube
    network: str
    # Before the roll, or else after the best play: the chances to win, to win a gammon and to win
    # a backgammon, then the same for a loss. Each includes the larger margins.
    chances: Sequence[float] = field(repr=False)
    equity: float
    plays: Sequence[RankedPlay] = ()  # those to show, the best first
    legal_plays: int = 0
    remarks: dict[Play, str] = field(default_factory=dict, repr=False)  # on the named plays
    cube: CubeDecision | None = None  # before the roll, if the side on roll may double
    rollout: Rollout | None = field(default=None, repr=False)

    @property
    def win(self) -> float:
        """The chance of winning by any margin."""
        return self.chances[0]

    @property
    def cubeless_equity(self) -> float:
        """The points a game that the chances come to."""
        wins = self.chances[:LOSE]
        losses = self.chances[LOSE:]
        steps = [b - a for a, b in zip((0, *self.rules.points), self.rules.points, strict=False)]
        return sum(step * (win - loss) for step, win, loss in zip(steps, wins, losses, strict=True))

    @property
    def games(self) -> int:
        """How far the rollout has come."""
        return self.rollout.games if self.rollout else 0

    def __str__(self) -> str:
        from bg.analysis.hints.report import hint_text

        return hint_text(self)


def hint_before_roll(
    judge: SearchPlayer, position: Position, rules: Rules = STANDARD, stake: Stake | None = None
) -> Hint:
    search = judge.search(rules)
    boards = unfinished(position).board[None]
    cube = None
    if stake:
        decisions = search.cube_decisions(boards, stake.repeated(1))
        outcomes = decisions.outcomes[0]
        equity = float(decisions.equities[0])
        cube = decisions.row(0) if stake.may_double else None
    else:
        outcomes = search.evaluate(boards)[0]
        equity = float(rules.equity(outcomes))
    chances = cumulative_chances(outcomes)
    return Hint(position, None, rules, stake, str(judge), chances, equity, cube=cube)


def hint_for_roll(
    judge: SearchPlayer,
    position: Position,
    dice: Dice,
    rules: Rules = STANDARD,
    stake: Stake | None = None,
    top: int | None = None,
    named: Sequence[Play] = (),
) -> Hint:
    """Lists the `top` plays, or all, and the `named` ones, which are judged at full depth."""
    ranked = rank_plays(judge.search(rules), position, dice, named, stake)
    best = ranked[0]
    shown = [
        each
        for place, each in enumerate(ranked)
        if top is None or place < top or each.play in named
    ]
    spread = best.equity - min(each.equity for each in ranked) if len(ranked) > 1 else None
    remarks = {
        each.play: explain(Decision(each, best, spread, stake=stake), judge)
        for each in ranked
        if each.play in named
    }
    about = position, best.play.dice, rules, stake, str(judge)
    return Hint(*about, best.chances, best.equity, shown, len(ranked), remarks)


def roll_out(
    hint: Hint, player: SearchPlayer, games: int, seed: int, workers: Workers
) -> Iterator[Rollout]:
    """Play out a hint's plays, or its position if it has no dice. Yields the result so far."""
    if len(hint.plays) > MAX_ROLLOUT_PLAYS:
        raise InputError(f"a rollout takes at most {MAX_ROLLOUT_PLAYS} plays: list fewer")
    judge = judge_search(player.at_depth(0), hint.rules)
    roller = Roller(player, judge, games, seed, workers, GAMES_AT_ONCE[player.plies])
    if hint.dice is None:
        return roller.position(hint.position, hint.stake)
    return roller.plays([each.play for each in hint.plays], hint.stake)
