"""How well each side played a game, and how well each side rolled."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bg.analysis.hints import RankedPlay, ranked_play
from bg.arena.luck import roll_luck
from bg.engine.board import START, Boards
from bg.engine.dice import Rolls
from bg.engine.game import Game
from bg.engine.position import Play
from bg.evaluation.search import Search

WORST_PLAYS = 3
SLIGHT = 0.005  # a smaller loss counts in the error, but is not worth showing as a mistake
_TURNS_AT_ONCE = 512  # bounds the memory of a batch


class Mistake(NamedTuple):
    move: int  # an index into the game's moves
    played: RankedPlay
    best: RankedPlay

    @property
    def loss(self) -> float:
        return self.played.loss


@dataclass(frozen=True)
class Tally:
    """One player's sums, in points of equity. Tallies add up over games."""

    rolls: int = 0
    decisions: int = 0  # turns with more than one legal play
    error: float = 0.0  # equity lost against the best plays
    luck: float = 0.0  # equity gained by this player's rolls against the average roll

    @property
    def mean_error(self) -> float:
        """Equity lost for each decision."""
        return self.error / max(self.decisions, 1)

    @classmethod
    def total(cls, tallies: Sequence["Tally"]) -> Self:
        return cls(
            sum(tally.rolls for tally in tallies),
            sum(tally.decisions for tally in tallies),
            sum((tally.error for tally in tallies), 0.0),
            sum((tally.luck for tally in tallies), 0.0),
        )


@dataclass(frozen=True)
class PlayerReview(Tally):
    name: str = ""
    worst: tuple[Mistake, ...] = ()  # the costliest first


class GameReview(NamedTuple):
    players: tuple[PlayerReview, PlayerReview]  # by seat


class _Verdict(NamedTuple):
    """What the search makes of one turn."""

    forced: bool
    luck: float
    loss: float
    plays: tuple[RankedPlay, RankedPlay] | None  # played and best, unless the loss is slight


def review_game(game: Game, search: Search, worst: int = WORST_PLAYS) -> GameReview:
    """Judge every move of a game, finished or not. The search must use the game's rules."""
    return next(review_games([game], search, worst))


def review_games(
    games: Sequence[Game], search: Search, worst: int = WORST_PLAYS
) -> Iterator[GameReview]:
    """A review of each game in turn. Their moves share batches, which is what makes it fast."""
    if any(game.rules != search.rules for game in games):
        raise ValueError(f"a search for {search.rules.name} rules cannot review other games")
    plays = [move.play for game in games for move in game.moves]
    firsts = np.array([index == 0 for game in games for index in range(len(game.moves))])
    batches = (slice(at, at + _TURNS_AT_ONCE) for at in range(0, len(plays), _TURNS_AT_ONCE))
    verdicts = (each for batch in batches for each in _judge(search, plays[batch], firsts[batch]))
    for game in games:
        turns = [(index, next(verdicts)) for index in range(len(game.moves))]
        left, right = (
            _sum_up(name, (turn for turn in turns if game.moves[turn[0]].seat == seat), worst)
            for seat, name in enumerate(game.names)
        )
        yield GameReview((left, right))


def _judge(search: Search, plays: list[Play], firsts: NDArray[np.bool_]) -> Iterator[_Verdict]:
    boards = np.array([play.before.board for play in plays])
    rolls = np.array([play.dice for play in plays], np.int8)
    after = np.array([play.after.board for play in plays])
    # A turn that settles early has the play that was made as its one candidate, so it lost nothing.
    ranking = search.rank(boards, rolls, include=after, settle_early=True)
    made = np.flatnonzero((ranking.plays.after == after[ranking.plays.owners]).all(axis=(1, 2)))
    if len(made) != len(plays):
        raise ValueError("a game to review must hold only legal plays")
    best, equities = ranking.best(), search.rules.equity(ranking.outcomes)
    losses = np.maximum(equities[best] - equities[made], 0).tolist()
    forced = (np.diff(ranking.plays.offsets) == 1).tolist()
    luck = _luck(search, boards, rolls, firsts).tolist()
    for turn, play in enumerate(plays):
        pair = None
        if losses[turn] >= SLIGHT:
            played, better = (
                ranked_play(search, ranking, row, best[turn], play.before, play.dice)
                for row in (made[turn], best[turn])
            )
            pair = played, better
        yield _Verdict(forced[turn], luck[turn], losses[turn], pair)


def _luck(
    search: Search, boards: Boards, rolls: Rolls, firsts: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """Judged without look-ahead at any depth of review, since it takes all 21 rolls of a turn."""
    judge = Search(search.evaluator, search.rules)
    openings = firsts & (boards == START).all(axis=(1, 2)) & (rolls[:, 0] != rolls[:, 1])
    openings &= search.rules.opening_roll
    luck = np.zeros(len(boards))
    for opening in (False, True):
        if (rows := openings == opening).any():
            luck[rows] = roll_luck(judge, boards[rows], rolls[rows], opening)
    return luck


def _sum_up(name: str, turns: Iterable[tuple[int, _Verdict]], worst: int) -> PlayerReview:
    verdicts = dict(turns)
    mistakes = [Mistake(move, *turn.plays) for move, turn in verdicts.items() if turn.plays]
    return PlayerReview(
        rolls=len(verdicts),
        decisions=sum(not turn.forced for turn in verdicts.values()),
        error=sum((turn.loss for turn in verdicts.values()), 0.0),
        luck=sum((turn.luck for turn in verdicts.values()), 0.0),
        name=name,
        worst=tuple(sorted(mistakes, key=lambda mistake: -mistake.loss)[:worst]),
    )
