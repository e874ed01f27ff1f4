"""How well each side played a game, and how well each side rolled."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from bg.analysis.decisions import (
    CubeChoice,
    CubeToJudge,
    Decision,
    Judged,
    PlayToJudge,
    judge_cubes,
    judge_plays,
    turn_arrays,
)
from bg.analysis.kinds import KINDS
from bg.analysis.rating import SLIGHT, Tally
from bg.analysis.terms import stake_to_judge
from bg.arena.luck import judge_search, roll_luck
from bg.engine.batch import check_cube_rules
from bg.engine.board import START
from bg.engine.game import Game
from bg.engine.position import Position
from bg.engine.rules import STANDARD
from bg.engine.stake import Stake, live_cubes, stack_stakes
from bg.engine.step import Action
from bg.errors import InputError
from bg.evaluation.search import Search
from bg.players.search_player import SearchPlayer

ToJudge = TypeVar("ToJudge", PlayToJudge, CubeToJudge)
Answer = TypeVar("Answer")

WORST_PLAYS = 3
_TURNS_AT_ONCE = 512  # bounds the memory of a batch


@dataclass(frozen=True)
class PlayerReview(Tally):
    """One player's sums over a game, or over many."""

    name: str = ""
    by_kind: dict[str, Tally] = field(default_factory=dict, repr=False)  # in the order of KINDS
    # Of one game: the costliest plays first, and the wrong cube actions in order.
    worst: tuple[Decision, ...] = field(default=(), repr=False)
    cube_errors: tuple[CubeChoice, ...] = field(default=(), repr=False)

    def merged(self, other: "PlayerReview") -> "PlayerReview":
        """The sums of both. It lists no plays, so that it stays small over any number of games."""
        by_kind = {
            kind: self.by_kind.get(kind, Tally()) + other.by_kind.get(kind, Tally())
            for kind in KINDS
            if kind in self.by_kind or kind in other.by_kind
        }
        return PlayerReview(**vars(self + other), name=self.name, by_kind=by_kind)


@dataclass(frozen=True)
class GameReview:
    game: Game = field(repr=False)
    players: tuple[PlayerReview, PlayerReview]  # by seat
    decisions: tuple[Judged, ...] = field(default=(), repr=False)  # those that count, in order
    stake: Stake | None = None  # by seats at the start, or None if it was judged without one
    # One for each move, whether it counts or not.
    plays: tuple[Decision, ...] = field(default=(), repr=False)
    lucks: tuple[float, ...] = field(default=(), repr=False)

    @property
    def mistakes(self) -> list[Judged]:
        """The decisions that were costly."""
        return [decision for decision in self.decisions if decision.costly]


class Standings:
    """Sums by name, since files may seat a player on either side. Namesakes are kept apart."""

    def __init__(self) -> None:
        self._sums: dict[tuple[str, int], PlayerReview] = {}

    def add(self, players: Iterable[PlayerReview]) -> None:
        """The players of one game, or of one file."""
        names: list[str] = []
        for player in players:
            key = player.name, names.count(player.name)
            self._sums[key] = self._sums.get(key, PlayerReview(name=player.name)).merged(player)
            names.append(player.name)

    @property
    def players(self) -> list[PlayerReview]:
        """In the order in which they first appeared."""
        return list(self._sums.values())


def review_game(
    game: Game, judge: SearchPlayer, worst: int = WORST_PLAYS, cube: bool | None = None
) -> GameReview:
    """Judge every move of a game, finished or not."""
    return next(review_games([game], judge, worst, cube))


def review_games(
    games: Sequence[Game], judge: SearchPlayer, worst: int = WORST_PLAYS, cube: bool | None = None
) -> Iterator[GameReview]:
    """A review of each game in turn. Their moves share batches, which is what makes it fast.

    A game with a stake has its plays judged at their cube and score, and its cube actions too.
    `cube=True` takes any other for a money game in which nobody doubled, and False leaves all out.
    """
    rules = games[0].rules if games else STANDARD
    if any(game.rules != rules for game in games):
        raise InputError("the games of one review must have the same rules")
    if cube:
        check_cube_rules(rules)

    stakes = [stake_to_judge(game.stake, cube) for game in games]
    plays = []
    cubes = []
    for game, stake in zip(games, stakes, strict=True):
        plays.append(_plays_to_judge(game, stake))
        cubes.append(_cubes_to_judge(game, plays[-1]) if stake else [])

    search = judge.search(rules)
    # Luck is judged without look-ahead at any depth, since it takes all 21 rolls of a turn.
    luck_search = judge_search(judge.at_depth(0), rules)
    judged_plays = _in_batches(judge_plays, search, plays)
    lucks = _in_batches(_luck, luck_search, plays)
    judged_cubes = _in_batches(judge_cubes, search, cubes)
    for game, stake in zip(games, stakes, strict=True):
        yield _game_review(game, stake, next(judged_plays), next(lucks), next(judged_cubes), worst)


def _game_review(
    game: Game,
    stake: Stake | None,
    plays: list[Decision],
    lucks: list[float],
    cubes: list[CubeChoice],
    worst: int,
) -> GameReview:
    judged: list[Judged] = [*cubes, *plays]  # a turn's cube actions come before its play
    decisions = [decision for decision in judged if decision.counts]
    decisions.sort(key=lambda decision: decision.move)

    def player(seat: int) -> PlayerReview:
        own_decisions = [decision for decision in decisions if decision.seat == seat]
        own_lucks = [luck for play, luck in zip(plays, lucks, strict=True) if play.seat == seat]
        return _sum_up(game.names[seat], own_decisions, own_lucks, worst)

    players = player(0), player(1)
    return GameReview(game, players, tuple(decisions), stake, tuple(plays), tuple(lucks))


def _in_batches(
    judge: Callable[[Search, list[ToJudge]], list[Answer]],
    search: Search,
    games: list[list[ToJudge]],
) -> Iterator[list[Answer]]:
    """Each game's answers. A batch is judged only when a game needs it."""
    batches = _batches(itertools.chain.from_iterable(games))
    answers = (answer for batch in batches for answer in judge(search, batch))
    for game in games:
        yield list(itertools.islice(answers, len(game)))


def _batches(asked: Iterable[ToJudge]) -> Iterator[list[ToJudge]]:
    """In each, all have a stake or none has."""
    for _, alike in itertools.groupby(asked, key=lambda each: each.stake is None):
        turns = list(alike)
        for first in range(0, len(turns), _TURNS_AT_ONCE):
            yield turns[first : first + _TURNS_AT_ONCE]


def _plays_to_judge(game: Game, stake: Stake | None) -> list[PlayToJudge]:
    game = replace(game, stake=stake)
    return [
        PlayToJudge(play, game.stake_at(index) if stake else None, index, seat)
        for index, (seat, play) in enumerate(game.moves)
    ]


def _cubes_to_judge(game: Game, plays: list[PlayToJudge]) -> list[CubeToJudge]:
    """The recorded cube actions, and each double or raccoon that was open but was not made."""
    stakes = [each.stake or Stake() for each in plays]
    live = live_cubes(stack_stakes(stakes)).tolist()
    held = [
        CubeToJudge(Action.NO_DOUBLE, play.before, stakes[move], move, seat)
        for play, _, move, seat in plays
        if live[move] and (move or play.before != Position.start())
    ]

    actions = [each for each in game.cube_actions if not each.position.is_over]
    recorded = [
        CubeToJudge(each.action, each.position, each.stake, each.moves, each.seat)
        for each in actions
    ]

    last_in_turn = {each.moves: each for each in actions}
    not_raccooned = [
        CubeToJudge(Action.NO_RACCOON, each.position, each.stake, each.moves, each.doubler)
        for each in last_in_turn.values()
        if each.action == Action.BEAVER and each.stake.may_raccoon and each.moves < len(plays)
    ]
    return held + recorded + not_raccooned


def _luck(search: Search, plays: list[PlayToJudge]) -> list[float]:
    boards, rolls, stakes = turn_arrays(plays)
    # An opening roll is never a double, so it has another average.
    openings = np.array([each.move == 0 for each in plays]) & (boards == START).all(axis=(1, 2))
    openings &= (rolls[:, 0] != rolls[:, 1]) & search.rules.opening_roll

    luck = np.zeros(len(boards))
    for opening in (False, True):
        rows = openings == opening
        if rows.any():
            row_stakes = None if stakes is None else stakes[rows]
            luck[rows] = roll_luck(search, boards[rows], rolls[rows], opening, row_stakes)
    return list(luck.tolist())


def _sum_up(name: str, decisions: list[Judged], lucks: list[float], worst: int) -> PlayerReview:
    losses: dict[str, list[float]] = {kind: [] for kind in KINDS}
    for decision in decisions:
        losses[decision.kind].append(decision.loss)
    by_kind = {
        kind: Tally(decisions=len(each), error=sum(each)) for kind, each in losses.items() if each
    }

    shown = [decision for decision in decisions if decision.loss >= SLIGHT]
    plays = [decision for decision in shown if isinstance(decision, Decision)]
    return PlayerReview(
        rolls=len(lucks),
        decisions=len(decisions),
        error=sum((decision.loss for decision in decisions), 0.0),
        luck=sum(lucks, 0.0),
        name=name,
        by_kind=by_kind,
        worst=tuple(sorted(plays, key=lambda decision: -decision.loss)[:worst]),
        cube_errors=tuple(decision for decision in shown if isinstance(decision, CubeChoice)),
    )
