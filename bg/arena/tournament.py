"""A round robin, and the ratings that it gives."""

import glob
import itertools
import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bg.arena.loader import PlayerLoader
from bg.arena.match import Match, borrowed, checked_games, run_matches, starting_stake
from bg.arena.pairs import Pairing
from bg.arena.results import MatchResult, lead_unit, most_lead
from bg.arena.statistics import Estimate, Interval
from bg.engine.dice import MAX_SEED, checked_seed, game_keys
from bg.engine.rules import STANDARD, Rules, rules_named
from bg.errors import InputError, quoted
from bg.files import user_path
from bg.nn.run_folder import RunFolder
from bg.parallel.workers import Workers
from bg.players.base import Player
from bg.players.names import Name, names_code, split_plies
from bg.players.network import NetworkPlayer
from bg.players.search_player import SearchPlayer

MAX_PLAYERS = 64
MOST_SNAPSHOTS = 10  # taken from one folder: the games grow with the square of the players


class Training(NamedTuple):
    """Where in a run a snapshot was taken."""

    run: str
    games: int
    cpu_seconds: float | None


class Entrant(NamedTuple):
    name: str
    training: Training | None


@dataclass(frozen=True)
class TournamentResult:
    entrants: tuple[Entrant, ...]
    matches: Mapping[tuple[int, int], MatchResult]  # by the entrants' indices, the lower first
    seed: int
    rules: Rules
    cube: bool = False
    to: int | None = None

    @property
    def games(self) -> int:
        return sum(match.games for match in self.matches.values())

    @property
    def wild_cube(self) -> bool:
        return any(match.wild_cube for match in self.matches.values())

    @property
    def unit(self) -> str:
        return lead_unit(self.to)

    def total(self, player: int, count: str) -> int:
        """One of the counts in a PlayerResult, added over the player's meetings."""
        total = 0
        for meeting, match in self.matches.items():
            if player in meeting:
                seat = meeting.index(player)
                total += getattr(match.players[seat], count)
        return total

    def match(self, player: int, opponent: int) -> MatchResult:
        return self.matches[min(player, opponent), max(player, opponent)]

    def points(self, player: int, opponent: int) -> Estimate:
        """The player's lead over that opponent: points a game, or matches won less lost."""
        mean, error = self.match(player, opponent).lead
        return Estimate(mean if player < opponent else -mean, error)

    def rating(self, player: int) -> Estimate:
        """The mean lead over the whole field, the player itself included.

        Of all ratings that average zero, these have the differences that best fit the cross table.
        Every match has dice of its own, so their variances add.
        """
        field = len(self.entrants)
        results = [self.points(player, other) for other in range(field) if other != player]
        means, errors = zip(*results, strict=True)
        return Estimate(sum(means) / field, math.hypot(*errors) / field)

    def rating_ci95(self, player: int) -> Interval | None:
        """None if one of the player's matches has none."""
        field = len(self.entrants)
        most = most_lead(self.rules, self.cube, self.to) * (field - 1) / field
        return self.rating(player).interval(most)

    def ranking(self) -> list[int]:
        """The entrants' indices, the strongest first."""
        return sorted(range(len(self.entrants)), key=lambda player: -self.rating(player).mean)


def play_tournament(
    players: Sequence[Name | Player],
    games: int = 1000,
    seed: int | None = None,
    rules: Rules | str = STANDARD,
    workers: int | Workers | None = None,
    luck: bool | None = None,
    *,
    judge: Name | SearchPlayer | None = None,
    on_progress: Callable[[TournamentResult], object] | None = None,
    cube: bool = False,
    to: int | None = None,
    module: Any = None,
    features: Any = None,
) -> TournamentResult:
    """A match of `games` games between every two players. The rest is as for `play_match`."""
    games = checked_games(games)
    seed = checked_seed(seed)
    rules = rules_named(rules)
    stake = starting_stake(cube, to, rules)
    check_field(players)

    with PlayerLoader(module, features) as loader:
        field = [loader.open(player) for player in players]
        entrants = tuple(Entrant(str(player), _training(player)) for player in field)
        meetings = list(itertools.combinations(range(len(field)), 2))
        opponents = [(field[a], field[b]) for a, b in meetings]
        seeds = (game_keys(seed, range(len(meetings))) & np.uint64(MAX_SEED)).tolist()
        judges = loader.judges(opponents, luck, judge)

        matches: dict[tuple[int, int], Match] = {}
        for index, meeting in enumerate(meetings):
            judging = judges[index]
            pairing = Pairing(opponents[index], seeds[index], rules, judging.judge, stake)
            matches[meeting] = Match(pairing, games, least_gain=judging.least_gain)

        def so_far() -> TournamentResult:
            results = {meeting: match.result for meeting, match in matches.items()}
            return TournamentResult(entrants, results, seed, rules, bool(stake), results[0, 1].to)

        with borrowed(workers) as pool:
            for _ in run_matches(list(matches.values()), pool):
                if on_progress:
                    on_progress(so_far())
    return so_far()


def check_field(players: Sequence[object]) -> None:
    if not 2 <= len(players) <= MAX_PLAYERS:
        raise InputError(f"a tournament needs 2 to {MAX_PLAYERS} players, not {len(players)}")


def with_wildcards(names: Sequence[str]) -> list[str]:
    """The names, with the paths that a `*` or `?` matches in its place.

    Windows' shells leave that to the program, and no shell can match a pattern that ends in `@N`.
    """
    expanded = []
    for name in names:
        base, plies = split_plies(name)
        path = user_path(base)
        has_wildcard = "*" in base or "?" in base
        if not has_wildcard or names_code(base) or os.path.lexists(path):
            expanded.append(name)
            continue

        pattern = str(path).replace("[", "[[]")  # a bracket is part of a name
        paths = sorted(glob.glob(pattern))  # noqa: PTH207
        if not paths:
            raise InputError(f"no file or folder matches {quoted(base, 200)}")
        expanded += [_at_depth(path, plies) for path in paths]
    return expanded


def with_snapshots(names: Sequence[str]) -> list[str]:
    """The names, with a run's snapshots in place of its `snapshots` folder, or of a lone run."""
    expanded = []
    for name in names:
        base, plies = split_plies(name)
        run = RunFolder.of_snapshots(user_path(base))
        if len(names) == 1 and not run:
            run = RunFolder(base)
        if not run or not os.path.isdir(run.snapshots_path):  # noqa: PTH112
            expanded.append(name)
            continue

        files = run.snapshots()
        if not files:
            raise InputError(f"{run.snapshots_path} holds no snapshots")
        picks = np.linspace(0, len(files) - 1, min(len(files), MOST_SNAPSHOTS)).round()
        expanded += [_at_depth(files[int(pick)], plies) for pick in picks]
    return expanded


def _at_depth(path: Name, plies: int | None) -> str:
    return str(path) if plies is None else f"{path}@{plies}"


def _training(player: Player) -> Training | None:
    if not isinstance(player, NetworkPlayer):
        return None
    folder = Path(player.name).absolute().parent
    games = player.model.recipe.get("games")
    if not RunFolder.of_snapshots(folder) or not isinstance(games, int):
        return None

    run = _at_depth(Path(player.name).parent.parent, player.plies or None)
    seconds = player.model.recipe.get("cpu_seconds")
    known = isinstance(seconds, int | float) and math.isfinite(seconds)
    return Training(run, games, seconds if known else None)
