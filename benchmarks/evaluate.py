"""`evaluate` and `equity` on a batch, checks included, beside the network's kernel alone.

python -m benchmarks.evaluate
"""

import time
from collections.abc import Callable

import numpy as np

import bg
from bg.arena.games import play_games
from bg.engine.checks import public_boards
from bg.engine.dice import game_keys

GAMES = 200
REPEATS = 15


def main() -> None:
    net = bg.load_network("net")
    plies = play_games((net, net), game_keys(0, range(GAMES)), bg.STANDARD)
    boards = np.concatenate([ply.boards for ply in plies])
    array = public_boards(boards)
    positions = bg.from_boards(array)
    evaluator = net.evaluator
    calls: dict[str, Callable[[], object]] = {
        "kernel": lambda: evaluator.evaluate(boards),
        "evaluate(array)": lambda: net.evaluate(array),
        "equity(array)": lambda: net.equity(array),
        "evaluate(positions)": lambda: net.evaluate(positions),
    }

    seconds = dict.fromkeys(calls, np.inf)
    for _ in range(REPEATS):  # in turn, so that a busy spell slows them all alike
        for name, call in calls.items():
            started = time.process_time()
            call()
            seconds[name] = min(seconds[name], time.process_time() - started)

    print(f"{len(boards):,} boards a batch, on one core")
    for name, took in seconds.items():
        print(f"{name:<20} {len(boards) / took:>10,.0f} a second {seconds['kernel'] / took:>5.0%}")


if __name__ == "__main__":
    main()
