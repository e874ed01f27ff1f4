"""A match between two players, and the loop that shares matches out among workers."""

import collections
import contextlib
import dataclasses
import itertools
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from bg.arena.book import Book, BookSource, BookTally, Starts, read_book
from bg.arena.loader import PlayerLoader
from bg.arena.luck import TRIAL_GAMES, luck_pays
from bg.arena.pairs import Pairing, PlayedPairs, play_pairs
from bg.arena.report import MatchReport
from bg.arena.results import (
    ADJUSTED,
    MEASURES,
    RAW,
    book_result,
    lead_and_error,
    match_result,
    pair_totals,
    surprises,
    win_rate,
)
from bg.arena.runaway import is_untried
from bg.arena.sprt import Sprt, Verdict
from bg.arena.statistics import GAMES, SUMS, Values, running_sums
from bg.engine.batch import check_cube_rules
from bg.engine.dice import checked_seed
from bg.engine.game import Game
from bg.engine.rules import STANDARD, Rules, rules_named
from bg.engine.stake import Stake, checked_length
from bg.errors import InputError, quoted
from bg.parallel.backends import open_workers
from bg.parallel.stopping import Stopped, check_stop, stopping_on
from bg.parallel.workers import Workers, checked_count
from bg.players.base import Player
from bg.players.names import Name
from bg.players.network import NetworkPlayer
from bg.players.search_player import SearchPlayer

Call: TypeAlias = tuple[Pairing, int, int, bool, Starts | None]  # the arguments of `play_pairs`

MAX_GAMES = 10**12
# A batch should be long enough to hide Python's share of the work, which holds the GIL, and short
# enough for a lively progress bar. Its size changes no result.
_BATCH_SECONDS = 1.0
_FIRST_BATCH = 2  # in pairs
_LARGEST_BATCH = 4096
_LARGEST_RECORDED_BATCH = 16


def play_match(
    a: Name | Player,
    b: Name | Player,
    games: int = 1000,
    seed: int | None = None,
    rules: Rules | str = STANDARD,
    workers: int | Workers | None = None,
    luck: bool | None = None,
    *,
    judge: Name | SearchPlayer | None = None,
    sprt: float | None = None,
    on_progress: Callable[[MatchReport], object] | None = None,
    on_game: Callable[[Game], object] | None = None,
    cube: bool = False,
    to: int | None = None,
    book: BookSource | None = None,
    module: Any = None,
    features: Any = None,
    ray: str | None = None,
    stop: threading.Event | None = None,
) -> MatchReport:
    """Play A against B in pairs of games: the same dice, with the seats swapped.

    Args:
        a, b: The players, or their names.
        games: How many games to play, or with `to` how many matches.
        seed: Fixes the result, on any number of workers. None takes fresh dice.
        rules: The rule set, or its name.
        workers: The number of threads. None takes one for each core.
        luck: Forces luck adjustment on or off. None has it on where the first games show it pays.
        judge: The network that measures luck. Naming one turns adjustment on.
        sprt: A margin, in the units of `MatchResult.lead`. The match stops, at `games` or sooner,
            once it is clear that one side is stronger or that neither leads by that much.
        on_progress: Called with each result so far.
        on_game: Called with each game, in order.
        cube: Play for money with the doubling cube.
        to: Play matches to this many points, with the cube.
        book: A file with one ID a line, or a list of IDs or positions. Each pair starts from one.
        module, features: One of each, or lists. Each network takes those it was trained with.
        ray: Play on Ray: "local" for a private instance, or a cluster's address.
        stop: Once this is set, the result so far is returned.

    Example:
        >>> bg.play_match("normal", "random", games=10, seed=1, to=3).match_win_rate
        1.0
    """
    games = checked_games(games)
    seed = checked_seed(seed)
    rules = rules_named(rules)
    stake = starting_stake(cube, to, rules)
    test = None if sprt is None else Sprt(sprt)
    starts = None if book is None else read_book(book, stake)

    with PlayerLoader(module, features) as loader:
        players = (loader.open(a), loader.open(b))
        [judging] = loader.judges([players], luck, judge)
        pairing = Pairing(players, seed, rules, judging.judge, stake)
        match = Match(pairing, games, test, on_game, judging.least_gain, starts)

        stopping = stopping_on(stop or threading.Event())
        working = workers_for([*players, judging.judge], workers, ray)
        with contextlib.suppress(Stopped), working as pool, stopping:
            for _ in run_matches([match], pool):
                if on_progress:
                    on_progress(match.result)

    check_stop()  # if this match is part of a job that was stopped, its result is no result
    return match.result


def checked_games(games: int) -> int:
    return checked_count(games, "games", MAX_GAMES)


def starting_stake(cube: bool, to: int | None, rules: Rules) -> Stake | None:
    """What each game or match starts with, or None for the plain game."""
    if not isinstance(cube, bool | np.bool_):
        raise InputError(f"cube must be True or False, not {quoted(cube)}")
    if not cube and to is None:
        return None
    check_cube_rules(rules)
    return Stake() if to is None else Stake(length=checked_length(to))


@contextlib.contextmanager
def workers_for(
    players: Sequence[Player | None], workers: int | Workers | None, ray: str | None
) -> Iterator[Workers]:
    """Threads or Ray. On Ray, a network's own module and features travel with its games.

    Workers that the caller made stay open.
    """
    if isinstance(workers, Workers):
        yield workers
        return

    models = [player.model for player in players if isinstance(player, NetworkPlayer)]
    own_code = [code for model in models for code in model.code.values()]
    with open_workers(workers, ray) as pool, contextlib.ExitStack() as stack:
        if ray is not None and own_code:
            from bg.parallel.cluster import sending_source_of

            stack.enter_context(sending_source_of(own_code))
        yield pool


class Match:
    """A match under way. It hands out batches, and must get them back in the same order.

    With a `least_gain`, the judge is on trial: unless it cuts the variance of the first games by
    that factor, the whole match is as if it had had no judge.
    """

    def __init__(
        self,
        pairing: Pairing,
        games: int,
        sprt: Sprt | None = None,
        on_game: Callable[[Game], object] | None = None,
        least_gain: float = 0.0,
        book: Book | None = None,
    ) -> None:
        self._pairing = pairing
        self._games = games
        self._sprt = sprt
        self._on_game = on_game
        self._sums = np.zeros((MEASURES, SUMS))
        self._batch_pairs = _FIRST_BATCH
        self._handed_out = 0  # games
        self._least_gain = least_gain  # zero once the trial is over
        self._tally = BookTally(book, pairing.seed, (games + 1) // 2) if book else None

        a, b = pairing.players
        untried = (is_untried(a), is_untried(b)) if pairing.stake else (False, False)
        self._allowed = surprises(pairing.rules, pairing.stake, untried, book)
        self.result = self._report(Verdict.UNDECIDED)

    @property
    def is_over(self) -> bool:
        return self.result.games == self._games or self.result.verdict != Verdict.UNDECIDED

    def next_batch(self, workers: int) -> Call | None:
        """None if no games are left."""
        left = self._games - self._handed_out
        if not left:
            return None

        # Batches shrink near the end, so that the workers finish together.
        share = max(left // (2 * workers) + 1, self._batch_pairs // 8)
        games = min(2 * self._batch_pairs, 2 * share, left)
        if self._least_gain:
            # One batch ends with the trial. Those that follow before its verdict may be judged in
            # vain, so they are short.
            to_trial = TRIAL_GAMES - self._handed_out
            games = min(games, to_trial if to_trial > 0 else 2 * _FIRST_BATCH)

        first_pair = self._handed_out // 2
        self._handed_out += games
        starts = self._tally.starts(first_pair, (games + 1) // 2) if self._tally else None
        return self._pairing, first_pair, games, self._on_game is not None, starts

    def add(self, batch: PlayedPairs) -> None:
        totals, shares = pair_totals(batch, self._pairing.to)
        sums, verdict = self._until_settled(running_sums(totals, shares, self._sums))
        if self._on_game:
            for game in itertools.chain.from_iterable(batch.records[: len(sums)]):
                self._on_game(game)

        self._sums = sums[-1].copy()
        if self._tally:
            counted = slice(len(sums))
            self._tally.add(totals[counted, RAW], totals[counted, ADJUSTED], shares[counted, RAW])
        if self._least_gain and self._sums[RAW, GAMES] == TRIAL_GAMES and not verdict:
            self._end_trial()
        self.result = self._report(verdict)

        largest = _LARGEST_RECORDED_BATCH if self._on_game else _LARGEST_BATCH
        pairs_a_second = len(batch.luck) / batch.seconds
        self._batch_pairs = min(int(pairs_a_second * _BATCH_SECONDS) + 1, largest)

    def _report(self, verdict: Verdict) -> MatchReport:
        result = match_result(self._pairing, self._sums, self._allowed, self._sprt, verdict)
        if self._tally:
            book = book_result(self._tally, result, self._allowed)
            result = dataclasses.replace(result, book=book)
        return MatchReport(**vars(result))

    def _until_settled(self, sums: Values) -> tuple[Values, Verdict]:
        """The sums up to the first pair at which the SPRT has a verdict, and that verdict.

        It is asked after every pair, so that the batches' sizes do not matter.
        """
        if not self._sprt:
            return sums, Verdict.UNDECIDED

        leads = sums[:, ADJUSTED if self._pairing.judge else RAW]
        wins = win_rate(sums, self._allowed)
        lead, error = lead_and_error(leads, self._allowed.worst, self._allowed, wins)
        verdicts = self._sprt.verdicts(lead, error)
        settled = np.flatnonzero(verdicts)
        if not len(settled):
            return sums, Verdict.UNDECIDED
        return sums[: settled[0] + 1], Verdict(verdicts[settled[0]])

    def _end_trial(self) -> None:
        if not luck_pays(self._sums[RAW], self._sums[ADJUSTED], self._least_gain):
            self._pairing = dataclasses.replace(self._pairing, judge=None)
        self._least_gain = 0.0


def run_matches(matches: Sequence[Match], workers: Workers) -> Iterator[None]:
    """Play the matches side by side, a batch of each in turn, and yield after every batch."""
    owners: collections.deque[Match] = collections.deque()

    def calls() -> Iterator[Call]:
        waiting = collections.deque(matches)
        while waiting:
            match = waiting.popleft()
            if call := match.next_batch(workers.count):
                waiting.append(match)
                owners.append(match)
                yield call

    for batch in workers.map(play_pairs, calls()):
        owners.popleft().add(batch)
        yield
        if all(match.is_over for match in matches):
            return
