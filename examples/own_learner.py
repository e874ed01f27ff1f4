"""Train Gammon's network with an optimiser and a target function of your own."""

import numpy as np
import torch

import bg
from bg.train import train

STEPS = 4


def rmsprop(parameters, rate):
    """The trainer moves the rate along the stage's schedule."""
    return torch.optim.RMSprop(parameters, lr=rate, momentum=0.5)


def n_step_returns(games):
    """Each turn learns from the estimate `STEPS` turns on (Sutton and Barto, chapter 7)."""
    targets = games.estimates
    for _ in range(STEPS - 1):
        # The next row is the next turn, seen by the other side: their wins are our losses.
        later = np.roll(targets, (-1, 3), axis=(0, 1))
        targets = np.where(games.continues[:, None], later, games.estimates)
    return targets


# Some thousands of games make a fair player.
run = train(
    "sampled",
    games=320,
    optimiser=rmsprop,
    targets=n_step_returns,
    settings={"hidden": [64], "rate": 0.001, "monitor.games": 0},
    progress=False,
)
rows = run.metrics()
print(f"The loss went from {rows[0]['loss']:.2f} to {rows[-1]['loss']:.2f}.")
result = bg.play_match(run, "random", games=40, seed=1)  # the network is ours, so it needs no code
print(f"Against random: {result.points_per_game:+.2f} points a game")
