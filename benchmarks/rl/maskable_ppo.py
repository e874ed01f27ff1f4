"""sb3-contrib's MaskablePPO learning against `random` in `bg.rl.GymEnv`, on one core.

Needs `pip install sb3-contrib`. The policy plays a match before and after, on fresh dice.
"""

import argparse
import time

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

import bg
import bg.rl


def as_player(model: MaskablePPO) -> bg.rl.PolicyPlayer:
    """It takes its likeliest action."""

    def policy(observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        actions, _ = model.predict(observations, action_masks=masks, deterministic=True)
        return actions

    return bg.rl.PolicyPlayer(policy, name="PPO")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--opponent", default="random")
    parser.add_argument("--steps", type=int, default=300_000)
    parser.add_argument("--games", type=int, default=600, help="in each match")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    torch.set_num_threads(1)
    envs = DummyVecEnv([lambda: bg.rl.GymEnv(args.opponent)] * 32)
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        learning_rate=1e-3,
        n_steps=256,
        batch_size=512,
        n_epochs=4,
        gamma=1.0,
        gae_lambda=0.98,
        seed=args.seed,
    )
    player = as_player(model)
    print(bg.play_match(player, args.opponent, args.games, seed=args.seed, workers=1, luck=False))
    start = time.process_time()
    model.learn(args.steps)
    print(f"{model.num_timesteps:,} steps in {time.process_time() - start:.0f} CPU seconds")
    print(bg.play_match(player, args.opponent, args.games, seed=args.seed, workers=1, luck=False))


if __name__ == "__main__":
    main()
