"""Rollouts: playing candidates out to the end many times, to learn what they are really worth.

Two things cut the variance. Every candidate meets the same dice (common random numbers), and each
roll's luck is taken from the result of its game (a control variate). Neither changes the mean.
With a stake both sides use the cube, and results are in the equity of the first position.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bg.arena.games import play_games
from bg.arena.luck import roll_luck
from bg.arena.statistics import Estimate, Interval, Values, mean_and_error, running_sums
from bg.engine.board import Boards
from bg.engine.dice import Keys, Rolls, draws, game_keys, player_keys, roll
from bg.engine.position import Play, Position
from bg.engine.rules import margins
from bg.engine.stake import MONEY, Stake, Stakes, stack_stakes, turned_stakes
from bg.evaluation.cube.figures import match_chance
from bg.evaluation.cube.model import shipped_cube
from bg.evaluation.search import Search
from bg.parallel.workers import Workers, checked_count
from bg.players.base import Player
from bg.players.turns import Turns

MAX_GAMES = 10_000_000
GAMES_AT_ONCE = (64, 4, 1, 1)  # of each play in a job, by the player's plies: a job must be brief
_LEAST_SURPRISE = 0.25  # the usual spread of a game's result once its luck is taken out
_LEAST_CUBE_SURPRISE = 0.5


class RolledPlay(NamedTuple):
    """Points a game for the side that makes the play, with 95% intervals."""

    play: Play
    equity: float
    equity_ci95: Interval
    loss: float  # against the play that leads the rollout
    loss_ci95: Interval  # reaches below zero if this play could still be the better one


class RolledEquity(NamedTuple):
    equity: float
    ci95: Interval


@dataclass(frozen=True)
class Rollout:
    """Of a roll's plays, or of a position before the roll."""

    network: str
    seed: int
    games: int  # for each candidate
    plays: list[RolledPlay] = field(default_factory=list)  # the best first
    # Before the roll: `position`, or with a live cube `no_double`, `double_take` and the second
    # less the first, `difference`.
    equities: dict[str, RolledEquity] = field(default_factory=dict)
    stake: Stake | None = None  # the cube, score and rules that it was played with

    def mwc_of(self, equity: float) -> float | None:
        """The match winning chance that one of its equities stands for. None for money."""
        return match_chance(shipped_cube(), equity, self.stake)


@dataclass(frozen=True)
class Roller:
    """`player` plays both sides, and `judge` takes the luck out.

    With `truncation`, a game stops after that many more turns, and the judge says what it is worth.
    """

    player: Player
    judge: Search
    games: int
    seed: int
    workers: Workers
    games_at_once: int = GAMES_AT_ONCE[0]
    truncation: int | None = None

    def __post_init__(self) -> None:
        checked_count(self.games, "a rollout's games", MAX_GAMES)

    def plays(self, plays: Sequence[Play], stake: Stake | None = None) -> Iterator[Rollout]:
        """The result so far, after each batch of games."""
        starts = np.array([play.after.board for play in plays])
        worst, best = self._possible(stake)
        span = best - worst

        for games, means, errors in self._run(_after_plays, starts, [stake] * len(plays)):
            order = np.argsort(-means.diagonal(), kind="stable").tolist()
            leader = order[0]
            rolled = []
            for row in order:
                error = 0 if plays[row].points else errors[row, row]  # a win is exact
                equity = _equity(means[row, row], error, worst, best)
                loss = RolledEquity(0.0, (0.0, 0.0))
                if row != leader:
                    loss = _equity(means[leader, row], errors[leader, row], -span, span)
                rolled.append(RolledPlay(plays[row], *equity, *loss))
            yield Rollout(str(self.player), self.seed, games, rolled, stake=stake)

    def position(self, position: Position, stake: Stake | None = None) -> Iterator[Rollout]:
        """The same for the side on roll before its dice, with and without a double if it may."""
        stakes = [stake, stake.taken()] if stake and stake.may_double else [stake]
        starts = np.array([position.board] * len(stakes))
        worst, best = self._possible(stake)
        span = best - worst

        for games, means, errors in self._run(_before_rolls, starts, stakes):
            held = _equity(means[0, 0], errors[0, 0], worst, best)
            equities = {"position": held}
            if len(stakes) > 1:
                equities = {
                    "no_double": held,
                    "double_take": _equity(means[1, 1], errors[1, 1], worst, best),
                    "difference": _equity(means[1, 0], errors[1, 0], -span, span),
                }
            yield Rollout(str(self.player), self.seed, games, equities=equities, stake=stake)

    def _possible(self, stake: Stake | None) -> Interval:
        """The worst and the best equity that a game can end in."""
        most = float(max(self.judge.rules.points))
        if stake is None:
            return -most, most
        if stake.length == MONEY:
            most *= stake.limit / stake.cube
            return -most, most
        even, win = self.judge.cube.worth(np.array([0, 1]), stake.repeated(2)).tolist()
        return -even / (win - even), (1 - even) / (win - even)  # the match lost, and won

    def _run(
        self, play: Callable[..., Values], starts: Boards, stakes: Sequence[Stake | None]
    ) -> Iterator[tuple[int, Values, Values]]:
        """Games so far, means and standard errors.

        Entry [a, b] is a's lead over b in the same game, and the diagonal each one's own result.
        """
        root = stakes[0]
        start_stakes = stack_stakes(filter(None, stakes)) if root else None
        scorer = _Scorer(self.player, self.judge, root, self.truncation)
        step = self.games_at_once
        batches = (range(at, min(at + step, self.games)) for at in range(0, self.games, step))
        calls = ((play, scorer, starts, start_stakes, self.seed, games) for games in batches)
        least = _LEAST_CUBE_SURPRISE if root else _LEAST_SURPRISE

        sums = np.zeros(())
        played = 0
        for points in self.workers.map(_play_batch, calls):
            others = np.where(np.eye(len(starts), dtype=bool), 0, points[:, None, :])
            sums = running_sums(points[:, :, None] - others, 1, sums)[-1]
            played += len(points)

            # Two candidates can end alike in every game of a short rollout and still differ. So
            # intervals allow for games in which they part, by as much as two unrelated games would.
            spreads = mean_and_error(sums, 0)[1].diagonal() * np.sqrt(played)
            surprises = np.maximum(np.hypot.outer(spreads, spreads), least)
            yield played, *mean_and_error(sums, surprises, cube=root is not None)


def _equity(mean: float, error: float, low: float, high: float) -> RolledEquity:
    estimate = Estimate(float(mean), float(error)).within(low, high)
    return RolledEquity(estimate.mean, estimate.ci95(low, high))


class _Scorer(NamedTuple):
    """Scores a rollout's games for its own side, whose stake at the start is `root`."""

    player: Player
    judge: Search
    root: Stake | None
    truncation: int | None

    def worth(self, equities: Any, stakes: Stakes | None, mine: bool) -> Values:
        """From equities for one side at its stakes, the rollout's side's at the root."""
        values: Values = np.asarray(equities, np.float64) * (1 if mine else -1)
        if stakes is None or self.root is None:
            return values

        cube = self.judge.cube
        my_stakes = stakes if mine else turned_stakes(stakes)
        even, win = cube.worth(np.array([0, 1]), self.root.repeated(2))
        return np.asarray((cube.worth(values, my_stakes) - even) / (win - even))

    def won(self, by: NDArray[Any], stakes: Stakes | None, mine: bool) -> Values:
        """For a side that has won by each margin, and 0 where the game goes on."""
        if stakes is None:
            return self.worth(np.array([0, *self.judge.rules.points])[by], None, mine)
        payoffs = self.judge.cube.payoffs(stakes)[np.arange(len(by)), by - 1]
        return np.where(by > 0, self.worth(payoffs, stakes, mine), 0)

    def luck(self, boards: Boards, rolls: Rolls, stakes: Stakes | None, mine: bool) -> Values:
        luck = roll_luck(self.judge, boards, rolls, False, stakes)
        if stakes is None:
            return luck if mine else -luck
        return self.worth(luck, stakes, mine) - self.worth(np.zeros_like(luck), stakes, mine)


def _play_batch(
    play: Callable[..., Values],
    scorer: _Scorer,
    starts: Boards,
    stakes: Stakes | None,
    seed: int,
    games: range,
) -> Values:
    """Results less luck: shape (games, starts)."""
    boards = np.tile(starts, (len(games), 1, 1))
    keys = np.repeat(game_keys(seed, games), len(starts))
    if stakes is not None:
        stakes = np.tile(stakes, len(games))
    results = play(scorer, boards, stakes, keys)
    return results.reshape(len(games), len(starts))


def _before_rolls(scorer: _Scorer, boards: Boards, stakes: Stakes | None, keys: Keys) -> Values:
    """The first turn is taken here, since the game loop would let the player double before it."""
    own = draws(keys, -1)  # a stream apart from the dice of the turns that follow
    rolls = roll(own, 0)
    turns = Turns(boards, rolls, scorer.judge.rules, player_keys(own, 0), stakes)
    after = scorer.player.choose(turns)
    return _after_plays(scorer, after, stakes, keys) - scorer.luck(boards, rolls, stakes, mine=True)


def _after_plays(scorer: _Scorer, after: Boards, stakes: Stakes | None, keys: Keys) -> Values:
    """Each game's result less its luck, for the side that has just played."""
    ended = margins(after)
    results = scorer.won(ended, stakes, mine=True)

    going = np.flatnonzero(ended == 0)
    theirs = None if stakes is None else turned_stakes(stakes[going])
    players = (scorer.player, scorer.player)
    rules = scorer.judge.rules
    for ply in play_games(players, keys[going], rules, after[going], stakes=theirs):
        mine = ply.turn % 2 == 1  # the opponent rolls first
        if ply.doubles and not ply.doubles.taken.all():
            passed = ~ply.doubles.taken
            cashed = scorer.worth(np.ones(passed.sum()), ply.doubles.stakes[passed], mine)
            results[going[ply.doubles.games[passed]]] += cashed
        if len(ply.games):
            luck = scorer.luck(ply.boards, ply.rolls, ply.stakes, mine)
            results[going[ply.games]] += scorer.won(ply.margins, ply.stakes, mine) - luck
        if ply.turn + 1 == scorer.truncation:
            cut = np.flatnonzero(ply.margins == 0)
            state = ply.state.select(cut)
            equities = scorer.judge.equities(state.boards, state.stakes)
            results[going[ply.games[cut]]] += scorer.worth(equities, state.stakes, not mine)
            break
    return results
