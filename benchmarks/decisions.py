"""Decisions a second on one core, for `net` and GNU Backgammon at each depth.

Both get the same unforced decisions from fresh games, none twice, since both have a cache.
"""

import argparse
import time

import numpy as np

import bg
from bg.arena.games import play_games
from bg.engine.dice import checked_seed, game_keys
from bg.engine.moves import expand
from bg.players.turns import Turns

DECISIONS = (20_000, 1_500, 200, 60)  # by depth


def fresh_turns(count: int) -> Turns:
    player = bg.load_player("net")
    keys = game_keys(checked_seed(None), range(count // 20 + 20))
    plies = list(play_games((player, player), keys, bg.STANDARD))[4:]  # openings repeat
    boards = np.concatenate([p.boards for p in plies])
    rolls = np.concatenate([p.rolls for p in plies])
    unforced = np.flatnonzero(np.diff(expand(boards, rolls, bg.STANDARD).offsets) > 1)
    rows = np.random.default_rng().choice(unforced, count, replace=False)
    return Turns(boards[rows], rolls[rows], bg.STANDARD, game_keys(0, range(count)))


def rate(name: str, turns: Turns, one_at_a_time: bool = False) -> float:
    singles = [
        (bg.Position.from_board(board), tuple(roll))
        for board, roll in zip(turns.boards, turns.rolls.tolist(), strict=True)
    ]
    with bg.load_player(name) as player:
        player.play(bg.Position.start(), (2, 1))  # starts it
        started = time.perf_counter()
        if one_at_a_time:
            for position, dice in singles:
                player.play(position, dice)
        else:
            player.choose(turns)
        return len(singles) / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--network", default="net")
    network = parser.parse_args().network
    for plies, count in enumerate(DECISIONS):
        turns = fresh_turns(count)
        ours = rate(f"{network}@{plies}", turns)
        theirs = rate(f"gnubg@{plies}", turns)
        singly = rate(f"{network}@{plies}", turns, one_at_a_time=True)
        print(
            f"@{plies}: {ours:,.0f} a second ({singly:,.0f} one call at a time),"
            f" GNU Backgammon {theirs:,.0f}: {ours / theirs:.1f}x",
            flush=True,
        )


if __name__ == "__main__":
    main()
