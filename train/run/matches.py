"""The matches that measure a run: those at each check, and those that close the command."""

import contextlib
import logging
import threading
import time
from collections.abc import Iterator
from typing import Any

from bg.arena.match import play_match
from bg.arena.results import MatchResult
from bg.errors import InputError, PlayerError, quoted
from bg.parallel.workers import Workers
from bg.players.base import Player
from bg.players.external.gnubg import find_gnubg
from bg.players.names import load_player, names_code
from bg.train.run.checkpoint import Progress
from bg.train.run.config import Config
from bg.train.run.folder import Row

# The rival's match waits until it is allowed enough games to say something: about this many over
# the gap in points a game, or as many as this many seconds give.
_TELLING_GAMES = 24
_TELLING_SECONDS = 1.0
_FEWEST_GAMES = 10
_MOST_GAMES = 10_000
YARDSTICK_SECONDS = 3.0  # for each closing match that the config did not ask for


def open_opponent(name: str) -> Player:
    """The player that a config names. It may be no code, or opening a run folder would run it."""
    if names_code(name):
        raise InputError(f"a config cannot name code as its opponent, as {quoted(name)} does")
    return load_player(name)


def check_opponents(config: Config) -> None:
    """So that a bad name shows before the training, and not after."""
    settings = config.monitor
    final = [settings.final_opponent] if settings.final_games else []
    for name in (settings.opponent, settings.rival, *final):
        open_opponent(name).close()


class Checks:
    """Plays the matches of each check: a raw one, and one adjusted for luck against the rival."""

    def __init__(self, config: Config, workers: Workers) -> None:
        self._config = config
        self._workers = workers
        self._is_warm = False
        with contextlib.ExitStack() as stack:
            self._opponent = stack.enter_context(open_opponent(config.monitor.opponent))
            self._rival = stack.enter_context(open_opponent(config.monitor.rival))
            self.close = stack.pop_all().close

    def play(self, player: Player, progress: Progress, rows: list[Row]) -> Row:
        """The keys that a check adds to its row, after these rows."""
        games = self._config.monitor.games
        if not games:
            return {}
        seed = (self._config.seed + progress.games) % 2**63
        row = self._play_opponent(player, games, seed)
        if rival_games := self._rival_games(progress, rows):
            row |= self._play_rival(player, rival_games, seed)
        return row

    def _play_opponent(self, player: Player, games: int, seed: int) -> Row:
        result = self._match(player, self._opponent, games, seed, luck=False)
        return {
            "opponent": str(self._opponent),
            "points_per_game": result.points_per_game,
            "ci95": _interval(result),
            "win_rate": result.players[0].win_rate,
            "gammon_rate": result.players[0].gammon_rate,
        }

    def _play_rival(self, player: Player, games: int, seed: int) -> Row:
        if not self._is_warm:  # or the first match's time would include loading the kernels
            self._match(player, self._rival, 1, seed, luck=True)
            self._is_warm = True

        started = time.perf_counter()
        result = self._match(player, self._rival, games, seed, luck=True)
        return {
            "rival": str(self._rival),
            "rival_points": result.points_per_game,
            "rival_ci95": _interval(result),
            "rival_games": games,
            "rival_seconds": time.perf_counter() - started,
        }

    def _rival_games(self, progress: Progress, rows: list[Row]) -> int:
        """As many as keep all these matches to their share of the run's time."""
        share = self._config.monitor.rival_share
        if not share:
            return 0
        earlier = [row for row in rows if "rival_games" in row]
        if not earlier:
            return _FEWEST_GAMES

        last = earlier[-1]
        games_a_second = last["rival_games"] / last["rival_seconds"]
        gap = max(abs(last["rival_points"]), 1e-9)
        needed = min(_TELLING_GAMES / gap / games_a_second, _TELLING_SECONDS)
        allowed = share * progress.seconds - sum(row["rival_seconds"] for row in earlier)

        # The run's last check matters most, so none before it may leave it too little.
        done = progress.share_of_run(self._config)
        left_for_last = share * progress.seconds * (1 - done) / max(done, 1e-9)
        if done < 1 and min(allowed, left_for_last) < needed:
            return 0
        pairs = int(allowed * games_a_second / 2)
        return min(max(2 * pairs, _FEWEST_GAMES), _MOST_GAMES)

    def _match(self, a: Player, b: Player, games: int, seed: int, luck: bool) -> MatchResult:
        return play_match(
            a, b, games, seed, rules=self._config.rules, workers=self._workers, luck=luck
        )


def _interval(result: MatchResult) -> list[float]:
    """Games with no cube always have one."""
    assert result.ci95
    return list(result.ci95)


def closing_matches(player: Player, config: Config, workers: int | None) -> Iterator[MatchResult]:
    """Against the config's final opponent, then briefly against the shipped network and gnubg."""
    settings = config.monitor
    if not settings.final_games:
        return
    terms: dict[str, Any] = {
        "games": settings.final_games,
        "seed": config.seed,
        "rules": config.rules,
        "workers": workers,
    }
    yield play_match(player, settings.final_opponent, **terms)

    yardsticks = ["net", "gnubg@0"] if find_gnubg() else ["net"]
    for name in yardsticks:
        if name.removesuffix("@0") != settings.final_opponent.lower().removesuffix("@0"):
            try:
                yield _brief_match(player, name, terms)
            except PlayerError as error:  # the training has succeeded all the same
                logging.getLogger("bg").warning("No match against %s: %s", name, error)


def _brief_match(player: Player, opponent: str, terms: dict[str, Any]) -> MatchResult:
    stop = threading.Event()
    deadline = time.monotonic() + YARDSTICK_SECONDS

    def stop_if_late(_: MatchResult) -> None:
        if time.monotonic() > deadline:
            stop.set()

    return play_match(player, opponent, **terms, on_progress=stop_if_late, stop=stop)
