"""Make the benchmark that `gammon evaluate` ships with: choose its decisions, and label them.

Every decision is from a network's games against itself. Most are drawn evenly from ordinary games,
so that the overall PR weighs each kind of position about as a match does.
"""

import argparse
import collections
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from bg.analysis.benchmark.decision_set import (
    SHIPPED,
    DecisionSet,
    Labelled,
    pack,
    shipped_set_path,
)
from bg.analysis.benchmark.labels import Labeller
from bg.analysis.decisions import IDLE
from bg.analysis.kinds import kind_of
from bg.arena.games import Ply, play_games
from bg.engine.board import Boards
from bg.engine.dice import Dice, Keys, game_keys
from bg.engine.position import Position
from bg.engine.rules import STANDARD
from bg.engine.stake import Stake, live_cubes
from bg.parallel.workers import Workers
from bg.players.names import load_network
from bg.players.search_player import SearchPlayer
from bg.train import starts

ORDINARY_PLAYS = 11_000
WIDE_PLAYS = 2_500
LEAST_OF_A_KIND = 600
ORDINARY_CUBES = 600
WIDE_CUBES = 150

WIDE_STARTS = (
    starts.shuffled_board,
    starts.back_game_board,
    starts.containment_board,
    starts.varied_board,
)
SETTLING_TURNS = 4  # a made-up start looks like a game's position only after a few plays
CUBE_IN_DOUBT = 0.2  # doubling and not doubling are at most this far apart


class Unlabelled(NamedTuple):
    position: Position
    dice: Dice | None
    stake: Stake | None
    game: int


def self_play(
    network: SearchPlayer, seed: int, games: range, wide: bool, stake: Stake | None
) -> list[Ply]:
    keys = game_keys(seed, games)
    boards = wide_starts(keys) if wide else None
    plies = play_games((network, network), keys, STANDARD, boards, stake)
    return [ply for ply in plies if not wide or ply.turn >= SETTLING_TURNS]


def wide_starts(keys: Keys) -> Boards:
    makers = [WIDE_STARTS[game % len(WIDE_STARTS)] for game in range(len(keys))]
    generators = map(np.random.default_rng, keys)
    return np.array([make(rng) for make, rng in zip(makers, generators, strict=True)])


def turns(network: SearchPlayer, seed: int, games: range, wide: bool) -> Iterator[Unlabelled]:
    """In a random order, those with plays that differ."""
    plies = self_play(network, seed, games, wide, None)
    boards = np.concatenate([ply.boards for ply in plies])
    rolls = np.concatenate([ply.rolls for ply in plies])
    numbers = np.concatenate([ply.games for ply in plies])

    for row in np.random.default_rng([seed, games.start]).permutation(len(boards)):
        position = Position.from_board(boards[row])
        dice = (int(rolls[row].max()), int(rolls[row].min()))
        if network.rank(position, dice)[-1].loss >= IDLE:
            yield Unlabelled(position, dice, None, games[numbers[row]])


def cubes(network: SearchPlayer, seed: int, games: range, wide: bool) -> Iterator[Unlabelled]:
    """In a random order, the cube decisions of money games that are in doubt."""
    found = []
    for ply in self_play(network, seed, games, wide, Stake()):
        # A play's stakes are from after any double, so those that were turned are added apart.
        for asked in (ply, ply.doubles):
            if asked is None or not len(asked.games):
                continue
            live = live_cubes(asked.stakes)
            boards = asked.boards[live]
            stakes = asked.stakes[live]
            answers = network.search(STANDARD).cube_decisions(boards, stakes)
            gains = np.minimum(answers.double_take, answers.double_pass) - answers.no_double
            for row in np.flatnonzero((abs(gains) >= IDLE) & (abs(gains) < CUBE_IN_DOUBT)):
                position = Position.from_board(boards[row])
                stake = Stake.at(min(int(stakes["cube"][row]), 2))
                found.append(Unlabelled(position, None, stake, games[asked.games[live][row]]))
    for row in np.random.default_rng([seed, games.start]).permutation(len(found)):
        yield found[row]


def choose(network: SearchPlayer, seed: int, scale: float) -> list[Unlabelled]:
    chosen: dict[tuple[object, ...], Unlabelled] = {}  # no question is asked twice
    games = range(0)

    def add(each: Unlabelled) -> None:
        chosen.setdefault((each.position, each.dice, each.stake), each)

    for source, wide, count in (
        (cubes, False, ORDINARY_CUBES),
        (cubes, True, WIDE_CUBES),
        (turns, True, WIDE_PLAYS),
        (turns, False, ORDINARY_PLAYS),
    ):
        wanted = max(round(scale * count), 1)
        games = range(games.stop, games.stop + 2 * wanted + 8)  # few games give two decisions
        pool = source(network, seed, games, wide)
        goal = len(chosen) + wanted
        while len(chosen) < goal:
            add(next(pool))

    # The rest of the ordinary games fill up the rarer kinds.
    counts = collections.Counter(kind_of(each.position) for each in chosen.values() if each.dice)
    least = scale * LEAST_OF_A_KIND
    for each in pool:
        if min(counts.values()) >= least:
            break
        if counts[kind_of(each.position)] < least:
            counts[kind_of(each.position)] += 1
            add(each)
    return list(chosen.values())


def label(labeller: Labeller, asked: Unlabelled, seed: int) -> Labelled:
    position, dice, stake, game = asked
    equities = labeller.equities(position, dice, stake, seed)
    return Labelled(position, dice, stake, equities, game)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=shipped_set_path())
    parser.add_argument("--network", default="net", help="it plays the games and labels them")
    parser.add_argument("--games", type=int, default=144, help="of a rollout; 0 for none")
    parser.add_argument("--scale", type=float, default=1, help="of the number of decisions")
    parser.add_argument("--seed", type=int, default=77_001)
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()

    network = load_network(args.network, plies=0)
    labeller = Labeller(network, args.games)
    chosen = choose(network, args.seed, args.scale)
    calls = ((labeller, each, args.seed + 1 + number) for number, each in enumerate(chosen))
    with Workers(args.workers) as workers:
        labelled = list(tqdm(workers.map(label, calls), total=len(chosen), mininterval=5))

    decisions = DecisionSet.of(SHIPPED, labelled)
    pack(decisions, args.out)
    print(f"{len(decisions):,} decisions in {args.out.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
