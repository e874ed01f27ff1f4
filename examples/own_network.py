"""Train a network of your own design on inputs of your own, and then play it like any other.

The commands take the same parts by name:

    gammon train sampled --module examples/own_network.py:Residual \\
        --features examples/own_network.py:with_race --out runs/mine
"""

import numpy as np
import torch
from torch import nn

import bg
from bg.train import train


class Residual(nn.Module):
    """(n, inputs) -> (n, 6) logits: to win a single game, a gammon, a backgammon, then to lose."""

    def __init__(self, inputs: int, width: int = 64) -> None:
        super().__init__()
        self.first = nn.Linear(inputs, width)
        self.last = nn.Linear(width, 6)
        self.block = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.GELU())

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        x = self.first(inputs).relu()
        return self.last(x + self.block(x))


def with_race(boards: np.ndarray) -> np.ndarray:
    """(n, 2, 26) -> (n, 200): TD-Gammon's inputs, and both pip counts."""
    pips = boards @ np.arange(26)
    return np.hstack([bg.encode(boards, "raw"), pips / 167])


def main() -> None:
    # Some thousands of games make a fair player.
    run = train(
        "sampled",
        games=32,
        module=Residual,
        features=with_race,
        settings={"monitor.games": 0},
        progress=False,
    )
    net = bg.load_network(run, module=Residual, features=with_race)
    print("Its opening 3-1:", net.rank(bg.Position.start(), (3, 1))[0].play)
    result = bg.play_match(net, "random", games=10, seed=1, luck=False)
    print(f"Against random: {result.points_per_game:+.2f} points a game")


if __name__ == "__main__":  # so that naming this file in a command does not train
    main()
