"""Steps a second of the native vector environment, against Gymnasium's wrapped copies.

Both play the same games, with actions drawn uniformly from the masks. Only `step` is timed, in CPU
seconds on one core, in alternating rounds.
"""

import argparse
import statistics
import time

import gymnasium
import numpy as np

MODES = ("vector_entry_point", "sync")
WARM_UP = 300  # steps, which load the kernels and take the games out of step with each other


class RandomLearner:
    def __init__(self, mode: str, games: int, opponent: str) -> None:
        self._envs = gymnasium.make_vec("bg.rl:Gammon-v0", games, mode, opponent=opponent)
        self._random = np.random.default_rng(1)
        _, self._info = self._envs.reset(seed=1)
        for _ in range(WARM_UP):
            self.step()

    def step(self) -> float:
        """The CPU seconds that the environment took."""
        masks = self._info["action_mask"]
        actions = (masks * self._random.random(masks.shape, np.float32)).argmax(axis=1)
        start = time.process_time()
        *_, self._info = self._envs.step(actions)
        return time.process_time() - start

    def rate(self, seconds: float) -> float:
        steps = 0
        spent = 0.0
        while spent < seconds:
            spent += self.step()
            steps += self._envs.num_envs
        return steps / spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opponents", nargs="*", default=["normal", "random", "easy", "net"])
    parser.add_argument("--games", type=int, default=64, help="side by side")
    parser.add_argument("--seconds", type=float, default=0.3, help="for each in each round")
    parser.add_argument("--rounds", type=int, default=9)
    args = parser.parse_args()

    print(f"{'opponent':10}{'native':>10}{'wrapped':>10}{'ratio':>8}")
    for opponent in args.opponents:
        learners = [RandomLearner(mode, args.games, opponent) for mode in MODES]
        rounds = [[each.rate(args.seconds) for each in learners] for _ in range(args.rounds)]
        native, wrapped = map(statistics.median, zip(*rounds, strict=True))
        ratio = statistics.median(first / second for first, second in rounds)
        print(f"{opponent:10}{native:10,.0f}{wrapped:10,.0f}{ratio:7.1f}x")


if __name__ == "__main__":
    main()
