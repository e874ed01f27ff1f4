"""Steps a second of the environments on one core, against OpenSpiel driven from Python.

Needs `pip install open-spiel`. Every side picks uniformly among what it is offered, and all are
timed in CPU seconds, in alternating rounds. A step of OpenSpiel's is a call of `apply_action`.
"""

import argparse
import random
import statistics
from collections.abc import Iterator

import numpy as np
import pyspiel

import bg.rl
from benchmarks.random_games import rate

PEER = "OpenSpiel, players' actions"
PEER_WITH_ROLLS = "OpenSpiel, rolls counted too"


def batch_steps(games: int) -> Iterator[int]:
    """Like the others, does some work each time, and yields how many steps that was."""
    env = bg.rl.BatchEnv(games, seed=1)
    generator = np.random.default_rng(1)
    turns = env.reset()
    while True:
        turns, _, _ = env.step((generator.random(games) * turns.counts).astype(int))
        yield games


def aec_steps() -> Iterator[int]:
    env = bg.rl.env()
    choice = random.Random(1).choice
    while True:
        env.reset()
        for _ in env.agent_iter():
            seen, _, over, _, _ = env.last()
            env.step(None if over else choice(np.flatnonzero(seen["action_mask"])))
            yield 1


def gym_steps() -> Iterator[int]:
    env = bg.rl.GymEnv("random")
    choice = random.Random(1).choice
    over = True
    while True:
        if over:
            env.reset()
        _, _, over, _, _ = env.step(choice(np.flatnonzero(env.action_masks())))
        yield 1


def open_spiel_steps(with_rolls: bool) -> Iterator[int]:
    game = pyspiel.load_game("backgammon")
    choice = random.Random(1).choice
    while True:
        state = game.new_initial_state()
        while not state.is_terminal():
            # At a chance node these are the rolls. Ignoring their odds saves OpenSpiel time.
            state.apply_action(choice(state.legal_actions()))
        steps = state.full_history()
        yield len(steps) if with_rolls else sum(step.player >= 0 for step in steps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=4096, help="in the batch")
    parser.add_argument("--seconds", type=float, default=1, help="for each in each round")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()

    engines = {
        "BatchEnv": batch_steps(args.games),
        "env": aec_steps(),
        "GymEnv": gym_steps(),
        PEER: open_spiel_steps(with_rolls=False),
        PEER_WITH_ROLLS: open_spiel_steps(with_rolls=True),
    }
    for steps in engines.values():
        for _ in range(200):  # loads the kernels, and takes the batch past its openings
            next(steps)

    rates: dict[str, list[float]] = {name: [] for name in engines}
    for _ in range(args.rounds):
        for name, steps in engines.items():
            rates[name].append(rate(steps.__next__, args.seconds))

    medians = {name: statistics.median(values) for name, values in rates.items()}
    for name, median in medians.items():
        print(f"{name:30} {median:12,.0f} steps/s")
    for peer in (PEER, PEER_WITH_ROLLS):
        print(f"BatchEnv is {medians['BatchEnv'] / medians[peer]:.0f}x {peer}")


if __name__ == "__main__":
    main()
