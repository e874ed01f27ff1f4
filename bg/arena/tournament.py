"""A round robin, and who enters it."""

import contextlib
import glob
import itertools
import math
import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from bg.arena.book import BookSource, read_book
from bg.arena.loader import PlayerLoader
from bg.arena.match import Match, checked_games, run_matches, starting_stake, workers_for
from bg.arena.pairs import Pairing
from bg.arena.ratings import Entrant, Training
from bg.arena.report import TournamentReport
from bg.engine.dice import MAX_SEED, checked_seed, game_keys
from bg.engine.rules import STANDARD, Rules, rules_named
from bg.errors import InputError, PlayerError, quoted
from bg.files import user_path
from bg.nn.run_folder import RunFolder
from bg.parallel.stopping import Stopped, check_stop, stopping_on
from bg.parallel.workers import Workers
from bg.players.base import Player
from bg.players.names import Name, name_text, names_code, split_plies
from bg.players.network import NetworkPlayer
from bg.players.search_player import SearchPlayer

MAX_PLAYERS = 64
MOST_SNAPSHOTS = 10  # taken from one folder: the games grow with the square of the players


def play_tournament(
    players: Name | Iterable[Name | Player],
    games: int = 1000,
    seed: int | None = None,
    rules: Rules | str = STANDARD,
    workers: int | Workers | None = None,
    luck: bool | None = None,
    *,
    judge: Name | SearchPlayer | None = None,
    on_progress: Callable[[TournamentReport], object] | None = None,
    cube: bool = False,
    to: int | None = None,
    book: BookSource | None = None,
    module: Any = None,
    features: Any = None,
    ray: str | None = None,
    stop: threading.Event | None = None,
    on_fault: Callable[[PlayerError], object] | None = None,
) -> TournamentReport:
    """Play a match between every two players, and rate them. The result prints as a table.

    Args:
        players: Players, names, paths or runs. A run alone, or its `snapshots` folder, enters its
            snapshots, and a path with `*` or `?` all that match.
        games: Between each two players.
        on_fault: Called with the error of a player that fails to close. None logs it.

    The rest is as for `play_match`.

    Example:
        >>> result = bg.play_tournament(["random", "normal", "greedy"], games=20, seed=1)
        >>> [result.entrants[player].name for player in result.ranking()]
        ['normal', 'greedy', 'random']
    """
    games = checked_games(games)
    seed = checked_seed(seed)
    rules = rules_named(rules)
    stake = starting_stake(cube, to, rules)
    entered = _entered(players)
    starts = None if book is None else read_book(book, stake)

    with PlayerLoader(module, features, on_fault) as loader:
        field = [loader.open(player) for player in entered]
        entrants = tuple(Entrant(str(player), _training(player)) for player in field)
        meetings = list(itertools.combinations(range(len(field)), 2))
        opponents = [(field[a], field[b]) for a, b in meetings]
        seeds = (game_keys(seed, range(len(meetings))) & np.uint64(MAX_SEED)).tolist()
        judges = loader.judges(opponents, luck, judge)

        matches: dict[tuple[int, int], Match] = {}
        for index, meeting in enumerate(meetings):
            judging = judges[index]
            pairing = Pairing(opponents[index], seeds[index], rules, judging.judge, stake)
            matches[meeting] = Match(pairing, games, least_gain=judging.least_gain, book=starts)

        def so_far() -> TournamentReport:
            results = {meeting: match.result for meeting, match in matches.items()}
            return TournamentReport(entrants, results, seed, rules, bool(stake), results[0, 1].to)

        stopping = stopping_on(stop or threading.Event())
        working = workers_for([*field, *(each.judge for each in judges)], workers, ray)
        with contextlib.suppress(Stopped), working as pool, stopping:
            for _ in run_matches(list(matches.values()), pool):
                if on_progress:
                    on_progress(so_far())

    check_stop()  # if this tournament is part of a job that was stopped, its result is no result
    return so_far()


def _entered(players: Name | Iterable[Name | Player]) -> list[Name | Player]:
    """The players, with all that each name stands for in its place."""
    given = with_wildcards(players)
    entered: list[Name | Player] = []
    for player in given:
        if isinstance(player, str):
            entered += with_snapshots(player, is_alone=len(given) == 1)
        else:
            entered.append(player)

    if not 2 <= len(entered) <= MAX_PLAYERS:
        raise InputError(f"a tournament needs 2 to {MAX_PLAYERS} players, not {len(entered)}")
    return entered


def with_wildcards(players: Name | Player | Iterable[Name | Player]) -> list[str | Player]:
    """One player or several as a list, with the paths that a `*` or `?` matches in its place.

    Windows' shells leave that to the program, and no shell can match a pattern that ends in `@N`.
    """
    if isinstance(players, str) or not isinstance(players, Iterable):
        players = [players]

    expanded: list[str | Player] = []
    for player in players:
        if not isinstance(player, str | os.PathLike):
            expanded.append(player)
            continue

        name = name_text(player)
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


def with_snapshots(name: str, is_alone: bool) -> list[str]:
    """The snapshots that a `snapshots` folder or a lone run stands for. Else the name itself."""
    base, plies = split_plies(name)
    run = RunFolder.of_snapshots(user_path(base))
    if is_alone and not run:
        run = RunFolder(base)
    if not run or not os.path.isdir(run.snapshots_path):  # noqa: PTH112
        return [name]

    files = run.snapshots()
    if not files:
        raise InputError(f"{run.snapshots_path} holds no snapshots")
    picks = np.linspace(0, len(files) - 1, min(len(files), MOST_SNAPSHOTS)).round()
    return [_at_depth(files[int(pick)], plies) for pick in picks]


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
