"""The CPU time of a checker play with the cube, against the same play without it.

Each depth gets the same fresh turns at each stake, in alternating rounds. The last column is a cube
decision for money, against the same cubeless play.
"""

import argparse
import functools
import time
from collections.abc import Callable

import bg
from benchmarks.decisions import fresh_turns
from bg.engine.stake import Stake
from bg.players.names import load_model

TURNS = (4000, 300, 40)  # by depth
STAKES = {"money": Stake(), "7-away 7-away": Stake.at(away=(7, 7))}


def seconds(job: Callable[[], object]) -> float:
    started = time.process_time()
    job()
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--network", default="net")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()

    model = load_model(args.network).model
    for plies, count in enumerate(TURNS):
        turns = fresh_turns(count)
        stakes = {"cubeless": None} | {name: each.repeated(count) for name, each in STAKES.items()}
        best = dict.fromkeys([*stakes, "cube decision"], float("inf"))
        for _ in range(args.rounds):
            for name in best:
                search = model.search(bg.STANDARD, plies)  # with an empty cache
                if name in stakes:
                    job = functools.partial(search.choose, turns.boards, turns.rolls, stakes[name])
                else:
                    job = functools.partial(search.cube_decisions, turns.boards, stakes["money"])
                best[name] = min(best[name], seconds(job))

        plain = best.pop("cubeless")
        ratios = ", ".join(f"{name} {spent / plain:.2f}x" for name, spent in best.items())
        print(f"@{plies}: cubeless {1e6 * plain / count:,.0f} us; {ratios}", flush=True)


if __name__ == "__main__":
    main()
