"""Random games a second on one core, against OpenSpiel driven from Python.

Needs `pip install open-spiel`. Both sides pick uniformly among what their engine offers, and both
are timed in CPU seconds, in alternating rounds.
"""

import argparse
import itertools
import random
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import bg
from bg.arena.games import play_games
from bg.engine.dice import game_keys

BATCH = 1024


def gammon_batches() -> Iterator[int]:
    """Plays a batch of games at each step, and yields how many."""
    player = bg.load_player("random")
    for seed in itertools.count():
        plies = play_games((player, player), game_keys(seed, range(BATCH)), bg.STANDARD)
        yield sum(int((ply.margins > 0).sum()) for ply in plies)


def open_spiel_games(pyspiel: Any) -> Iterator[int]:
    game = pyspiel.load_game("backgammon")
    choice = random.Random(1).choice
    while True:
        state = game.new_initial_state()
        while not state.is_terminal():
            # At a chance node these are the rolls. Ignoring their odds saves OpenSpiel time.
            state.apply_action(choice(state.legal_actions()))
        yield 1


def rate(play: Callable[[], int], seconds: float) -> float:
    games = 0
    start = time.process_time()
    spent = 0.0
    while spent < seconds:
        games += play()
        spent = time.process_time() - start
    return games / spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=2, help="for each engine in each round")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    try:
        import pyspiel
    except ImportError:
        sys.exit("This benchmark needs its peer: pip install open-spiel")

    engines = {"Gammon": gammon_batches(), "OpenSpiel": open_spiel_games(pyspiel)}
    for games in engines.values():
        next(games)  # loads or compiles the kernels
    rates: dict[str, list[float]] = {name: [] for name in engines}
    for _ in range(args.rounds):
        for name, games in engines.items():
            rates[name].append(rate(games.__next__, args.seconds))

    for name, values in rates.items():
        spread = f"{min(values):,.0f} to {max(values):,.0f}"
        print(f"{name:10} {statistics.median(values):8,.0f} games/s  (rounds: {spread})")
    ratio = statistics.median(rates["Gammon"]) / statistics.median(rates["OpenSpiel"])
    print(f"ratio      {ratio:8.1f}x")


if __name__ == "__main__":
    main()
