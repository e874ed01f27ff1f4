"""The job that a worker runs for a match: a batch of pairs of games, or of matches to a score."""

import dataclasses
import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bg.arena.book import Starts
from bg.arena.games import Doubles, Ply, play_out
from bg.arena.luck import judge_search, result_luck
from bg.arena.statistics import Values
from bg.engine.batch import GameBatch
from bg.engine.board import Indices
from bg.engine.dice import game_keys
from bg.engine.game import CubeMove, Game, Move, Result
from bg.engine.position import Play, Position
from bg.engine.rules import BACKGAMMON, GAMMON, SINGLE, Rules
from bg.engine.stake import Stake
from bg.engine.step import Action, Ending
from bg.evaluation.search import Search
from bg.players.base import Player
from bg.players.search_player import SearchPlayer

# What is counted for each player.
WINS = 0  # three counts: its wins by at least each of _MARGINS
POINTS = 3
MATCH_WINS = 4
DOUBLES = 5
TAKES = 6
PASSES = 7
COUNTS = 8
_MARGINS = np.array([SINGLE, GAMMON, BACKGAMMON])


@dataclass(frozen=True)
class Pairing:
    """With any book, all that decides a match. Pair n plays the dice (seed, n) from both seats."""

    players: tuple[Player, Player]
    seed: int
    rules: Rules
    judge: SearchPlayer | None  # of luck
    stake: Stake | None = None  # at the start of each game for money, or of each match to a score

    @property
    def names(self) -> tuple[str, str]:
        return str(self.players[0]), str(self.players[1])

    @property
    def to(self) -> int | None:
        """The points that win a match to a score."""
        return self.stake.length if self.stake and self.stake.length else None


class PlayedPairs(NamedTuple):
    """Arrays are indexed [pair, seat that moved first]. A is in seat 0.

    An entry is one game, or one whole match to a score. One that was not played is all zeros.
    """

    counts: NDArray[np.int64]  # with two more axes: the seat, and COUNTS
    luck: Values  # A's, in points, or at a score in matches won less lost
    records: list[list[Game]]  # each pair's games in order, if they were asked for
    seconds: float


def play_pairs(
    pairing: Pairing, first_pair: int, games: int, record: bool, starts: Starts | None = None
) -> PlayedPairs:
    """Play `games` games, starting at a pair's number. If they are odd, the last has no partner.

    `starts` has a row for each pair. In a match to a score, only the first game begins there.
    """
    started = time.perf_counter()
    keys = game_keys(pairing.seed, first_pair + np.arange((games + 1) // 2))
    entries = np.arange(games)  # twice the pair, plus the seat that moves first
    if games % 2:  # moving first is an advantage, so a lone game tosses a coin for it
        entries[-1] += 1 - int(keys[-1]) % 2

    keeper = _Scorekeeper(pairing, 2 * len(keys), record)
    pairs = entries // 2
    if starts is None:
        state = GameBatch.start(keys[pairs], pairing.rules, pairing.stake, entries % 2)
    else:
        state = starts.select(pairs).begin(keys[pairs], pairing.rules, entries % 2)
    while True:
        state = keeper.play(state, entries)
        if not pairing.to or state.match_over.all():
            break
        entries = entries[~state.match_over]
        state = state.select(~state.match_over)
        # The two matches of a pair stay mirror images: each game's dice open it for the other seat.
        openers = state.next_game().seat ^ (entries % 2)
        state = state.next_game(openers)

    records = [a + b for a, b in zip(keeper.records[::2], keeper.records[1::2], strict=True)]
    counts = keeper.counts.reshape(-1, 2, 2, COUNTS)
    luck = keeper.luck.reshape(-1, 2)
    return PlayedPairs(counts, luck, records, time.perf_counter() - started)


class _Scorekeeper:
    """Plays games, and keeps each entry's counts, luck and records."""

    def __init__(self, pairing: Pairing, size: int, record: bool) -> None:
        self._pairing = pairing
        self._judge = judge_search(pairing.judge, pairing.rules) if pairing.judge else None
        self.counts = np.zeros((size, 2, COUNTS), np.int64)
        self.luck = np.zeros(size)
        self.records: list[list[Game]] = [[] for _ in range(size)] if record else []

    def play(self, start: GameBatch, entries: Indices) -> GameBatch:
        """One game for each of the entries. The result has each game's final status."""
        if self.records:
            self._open_records(start, entries)

        players = self._pairing.players
        end = dataclasses.replace(start, status=start.status.copy())
        for opener in (0, 1):
            rows = np.flatnonzero(start.seat == opener)
            opened = start.select(rows)
            for ply in play_out((players[opener], players[1 - opener]), opened):
                if ply.doubles:
                    end.status[rows[ply.doubles.games]] = ply.doubles.state.status
                won = ply.margins.nonzero()[0]
                if len(won):
                    end.status[rows[ply.games[won]]] = ply.state.status[won]
                if self._judge or ply.doubles or self.records:
                    self._note(ply, opened, (opener + ply.turn) % 2, entries[rows])

        self._count_results(start, end, entries)
        if self.records and self._pairing.stake:
            self._record_results(end, entries)
        return end

    def _note(self, ply: Ply, start: GameBatch, seat: int, entries: Indices) -> None:
        if doubles := ply.doubles:
            doubled = entries[doubles.games]
            self.counts[doubled, seat, DOUBLES] += 1
            self.counts[doubled, 1 - seat, np.where(doubles.taken, TAKES, PASSES)] += 1
        if self._judge and len(ply.games):
            luck = _luck(self._judge, ply, start)
            self.luck[entries[ply.games]] += -luck if seat else luck
        if self.records:
            games = [self.records[entry][-1] for entry in entries]
            if ply.doubles:
                _record_doubles(ply.doubles, seat, games)
            _record_plays(ply, seat, games)

    def _count_results(self, start: GameBatch, end: GameBatch, entries: Indices) -> None:
        self.counts[entries, end.winner, :POINTS] += end.margin[:, None] >= _MARGINS
        self.counts[entries, :, POINTS] += end.score - start.score
        self.counts[entries, end.winner, MATCH_WINS] += end.match_over

    def _record_results(self, end: GameBatch, entries: Indices) -> None:
        """With the cube, the last play does not tell what a game was worth."""
        for row, entry in enumerate(entries):
            self.records[entry][-1].result = Result(
                winner=int(end.winner[row]),
                points=int(end.points[row]),
                margin=int(end.margin[row]),
                ending=Ending(end.ending[row]),
            )

    def _open_records(self, start: GameBatch, entries: Indices) -> None:
        stakes = start.seat_stakes
        for row, entry in enumerate(entries):
            stake = None if stakes is None else Stake.from_record(stakes[row])
            set_up = None if start.opening[row] else Position.from_board(start.boards[row])
            game = Game(self._pairing.names, start.rules, stake=stake, start=set_up)
            self.records[entry].append(game)


def _luck(judge: Search, ply: Ply, start: GameBatch) -> Values:
    """The mover's. Dice that a book gave were never rolled, so they have none."""
    if ply.turn:
        return result_luck(judge, ply.boards, ply.rolls, False, ply.stakes)
    opening = start.opening[ply.games] & start.rules.opening_roll
    luck = result_luck(judge, ply.boards, ply.rolls, opening, ply.stakes)
    return np.where(start.status["first_dice"][ply.games], 0.0, luck)


def _record_doubles(doubles: Doubles, seat: int, games: list[Game]) -> None:
    for index, record, taken in zip(doubles.games, doubles.stakes, doubles.taken, strict=True):
        game = games[index]
        stake = Stake.from_record(record)
        answer = Action.TAKE if taken else Action.PASS
        for actor, action in ((seat, Action.DOUBLE), (1 - seat, answer)):
            game.cube_actions.append(CubeMove(actor, action, len(game.moves), game.position, stake))


def _record_plays(ply: Ply, seat: int, games: list[Game]) -> None:
    for index, (first, second), after in zip(ply.games, ply.rolls.tolist(), ply.after, strict=True):
        game = games[index]
        play = Play(game.position, (first, second), Position.from_board(after), game.rules)
        game.moves.append(Move(seat, play))
