"""The job that a worker runs for a match: a batch of pairs of games."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bg.arena.games import Ply, play_games
from bg.arena.luck import judge_search, roll_luck
from bg.arena.statistics import Values
from bg.engine.dice import game_keys
from bg.engine.game import Game, Move
from bg.engine.position import Play, Position
from bg.engine.rules import Rules
from bg.players.base import Player
from bg.players.network import NetworkPlayer


@dataclass(frozen=True)
class Pairing:
    """All that decides a match's games. Pair n plays the dice stream (seed, n) from both seats."""

    players: tuple[Player, Player]
    seed: int
    rules: Rules
    judge: NetworkPlayer | None  # of luck

    @property
    def names(self) -> tuple[str, str]:
        return str(self.players[0]), str(self.players[1])


class Batch(NamedTuple):
    """Arrays are indexed [pair, seat that moved first], and seen from the side of A, in seat 0."""

    margins: NDArray[np.int8]  # negative where B won, and 0 for a game that was not played
    luck: Values
    plies: tuple[list[Ply], list[Ply]]  # by the seat that moved first, if they were recorded
    seconds: float


def play_pairs(pairing: Pairing, first_pair: int, games: int, record: bool) -> Batch:
    """Play `games` games, starting at a pair's number. If they are odd, the last has no partner."""
    started = time.perf_counter()
    rules = pairing.rules
    keys = game_keys(pairing.seed, first_pair + np.arange((games + 1) // 2))
    judge = judge_search(pairing.judge, rules) if pairing.judge else None
    margins, luck = np.zeros((len(keys), 2), np.int8), np.zeros((len(keys), 2))
    plies: tuple[list[Ply], list[Ply]] = ([], [])
    for opener in (0, 1):
        # Moving first is an advantage, so a lone game tosses a coin for it.
        sits_out = games % 2 == 1 and int(keys[-1]) % 2 == opener
        players = pairing.players[opener], pairing.players[1 - opener]
        for ply in play_games(players, keys[: len(keys) - sits_out], rules):
            sign = 1 if (opener + ply.turn) % 2 == 0 else -1
            margins[ply.games, opener] = sign * ply.margins
            if judge:
                opening = rules.opening_roll and ply.turn == 0
                luck[ply.games, opener] += sign * roll_luck(judge, ply.boards, ply.rolls, opening)
            if record:
                plies[opener].append(ply)
    return Batch(margins, luck, plies, time.perf_counter() - started)


def recorded_games(pairing: Pairing, batch: Batch, pairs: int) -> Iterator[Game]:
    """The games of a batch's first `pairs` pairs, in order."""
    for pair, opener in np.argwhere(batch.margins[:pairs]).tolist():
        game = Game(pairing.names, pairing.rules)
        for ply in batch.plies[opener]:
            row = np.searchsorted(ply.games, pair)
            dice = int(ply.rolls[row, 0]), int(ply.rolls[row, 1])
            play = Play(game.position, dice, Position.from_board(ply.after[row]), pairing.rules)
            game.moves.append(Move((opener + ply.turn) % 2, play))
            if ply.margins[row]:
                break
        yield game
