"""sb3-contrib's MaskablePPO learning against `random` in `bg.rl.GymEnv`, on one core.

Needs `pip install sb3-contrib`. The policy is measured before and after, on fresh dice.
"""

import argparse
import time

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

import bg.rl


def points(model: MaskablePPO, opponent: str, games: int, seed: int) -> np.ndarray:
    """The policy's result in each game. It plays them side by side, by its likeliest action."""
    envs = [bg.rl.GymEnv(opponent) for _ in range(games)]
    seen = {env: env.reset(seed=seed + number)[0] for number, env in enumerate(envs)}
    results = []
    while seen:
        masks = np.array([env.action_masks() for env in seen])
        observations = np.array(list(seen.values()))
        actions, _ = model.predict(observations, action_masks=masks, deterministic=True)
        for env, action in zip(list(seen), actions, strict=True):
            seen[env], reward, over, _, _ = env.step(action)
            if over:
                del seen[env]
                results.append(reward)
    return np.array(results)


def show(name: str, results: np.ndarray) -> None:
    wins = results > 0
    spread = 1.96 / len(results) ** 0.5
    print(
        f"{name:7} wins {wins.mean():.1%} +/- {spread * wins.std():.1%}, "
        f"{results.mean():+.2f} +/- {spread * results.std():.2f} points a game"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--opponent", default="random")
    parser.add_argument("--steps", type=int, default=300_000)
    parser.add_argument("--games", type=int, default=600, help="in each measurement")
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
    show("before", points(model, args.opponent, args.games, 1_000_000 * args.seed))
    start = time.process_time()
    model.learn(args.steps)
    print(f"{model.num_timesteps:,} steps in {time.process_time() - start:.0f} CPU seconds")
    show("after", points(model, args.opponent, args.games, 1_000_000 * args.seed + args.games))


if __name__ == "__main__":
    main()
