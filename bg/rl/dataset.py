"""A player's games against itself, as arrays with a row for every turn."""

import json
import os
import time
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bg.arena.games import play_games
from bg.arena.loader import PlayerLoader
from bg.arena.match import checked_games, workers_for
from bg.engine.checks import public_boards
from bg.engine.dice import checked_seed, game_keys
from bg.engine.rules import STANDARD, Rules, rules_named
from bg.errors import InputError, quoted
from bg.evaluation.outcomes import LOSE, WIN
from bg.outputs import DATASET, checked_output, writing
from bg.parallel.signals import stopping_on_signals
from bg.parallel.stopping import Stopped
from bg.parallel.workers import Workers
from bg.players.base import Player
from bg.players.search_player import SearchPlayer
from bg.rl.npz import NpzSpool

Arrays: TypeAlias = dict[str, NDArray[Any]]

FORMAT_VERSION = 1
# A batch's size changes no result. Short ones keep the bar lively and lose little to Ctrl-C.
_BATCH_SECONDS = 1.0
_LARGEST_BATCH = 512


class Dataset(NamedTuple):
    """What a file holds."""

    player: str
    rules: str
    seed: int
    games: int = 0
    turns: int = 0
    arrays: tuple[str, ...] = ()


def write_dataset(
    player: Any,
    games: int,
    path: str | os.PathLike[str],
    seed: int | None = None,
    rules: str | Rules = STANDARD,
    workers: int | Workers | None = None,
    *,
    module: Any = None,
    features: Any = None,
    on_progress: Callable[[Dataset], object] | None = None,
) -> Dataset:
    """Write self-play games to a .npz file, in flat memory.

    Ctrl-C or SIGTERM writes the finished games, and then raises KeyboardInterrupt.

    Args:
        player: Anything that `bg.load_player` takes. A network or evaluator adds its `values`.
        games: How many. Each has its own dice, so no game is in the file twice.
        path: A new file, or a data set to replace. docs/environments.md lists its arrays.
        seed: The same seed gives the same file on any workers. Default: fresh dice.
        rules: "standard" or "casual".
        workers: Threads to play on. Default: one for each core.
        module, features: As for `bg.load_network`.
        on_progress: Gets what has been played so far, after every batch.

    >>> bg.rl.write_dataset("net", 10, "games.npz").games
    10
    """
    games = checked_games(games)
    seed = checked_seed(seed)
    rules = rules_named(rules)
    path = checked_output(path, DATASET)
    if on_progress is not None and not callable(on_progress):
        raise InputError(f"on_progress must be a function, not {quoted(on_progress)}")

    with (
        stopping_on_signals(),
        PlayerLoader(module, features) as loader,
        workers_for([], workers, ray=None) as pool,
        NpzSpool(path.parent) as spool,
    ):
        player = loader.open(player)
        done = Dataset(str(player), rules.name, seed)
        try:
            for arrays in _batches(player, rules, seed, games, pool):
                spool.append(arrays)
                played = int(arrays["game"][-1]) + 1
                turns = done.turns + len(arrays["game"])
                done = done._replace(games=played, turns=turns, arrays=tuple(arrays))
                if on_progress:
                    on_progress(done)
        except (KeyboardInterrupt, Stopped):
            if done.games:
                _save(spool, done, path)
            raise
        _save(spool, done, path)
    return done


def _save(spool: NpzSpool, done: Dataset, path: Path) -> None:
    with writing(path) as file:
        about = {"format": "dataset", "version": FORMAT_VERSION, **done._asdict()}
        spool.save(file, done.turns, json.dumps({**about, "gammon": version("gammon-selfplay")}))


def _batches(
    player: Player, rules: Rules, seed: int, games: int, workers: Workers
) -> Iterator[Arrays]:
    size = 1

    def calls() -> Iterator[tuple[Any, ...]]:
        first = 0
        while first < games:
            numbers = range(first, min(first + size, games))
            yield player, rules, seed, numbers
            first = numbers.stop

    for arrays, seconds_a_game in workers.map(_play, calls()):
        size = min(int(_BATCH_SECONDS / seconds_a_game) + 1, _LARGEST_BATCH)
        yield arrays


def _play(player: Player, rules: Rules, seed: int, numbers: range) -> tuple[Arrays, float]:
    """Some games' turns, game after game. Every row is seen from the side that plays it."""
    started = time.perf_counter()
    plies = list(play_games((player, player), game_keys(seed, numbers), rules))
    games_by_ply = np.concatenate([ply.games for ply in plies])
    order = games_by_ply.argsort(kind="stable")

    def column(name: str) -> NDArray[Any]:
        return np.asarray(np.concatenate([getattr(ply, name) for ply in plies])[order])

    game = games_by_ply[order]
    lengths = np.bincount(game)
    last = (lengths.cumsum() - 1)[game]  # the row of each game's winning play
    turns_left = last - np.arange(len(game))
    outcome = np.where(turns_left % 2 == 0, WIN, LOSE) + column("margins")[last] - 1

    boards = column("boards")
    arrays = {
        "boards": public_boards(boards),
        "dice": column("rolls"),
        "afterstates": public_boards(column("after")),
        "outcome": outcome.astype(np.int8),
        "points": rules.payoffs[outcome].astype(np.int8),
        "game": game + numbers.start,
        "turn": (lengths[game] - 1 - turns_left).astype(np.int32),
    }
    if isinstance(player, SearchPlayer):
        arrays["values"] = player.search(rules).evaluate(boards)
    return arrays, (time.perf_counter() - started) / len(numbers)
