"""Add an auxiliary task to Gammon's loss: two more outputs learn to count each side's pips.

The raw inputs leave the race for the network to work out, and the task may help it to. The
commands take the same parts by name:

    gammon train sampled --set inputs=raw --module examples/own_loss.py:Counting \\
        --loss examples/own_loss.py:with_pips --out runs/counting

To learn whether it does help, sweep it against the same module without the task:

    gammon sweep sampled --set inputs=raw --module examples/own_loss.py:Counting --cpu-minutes 1 \\
        --vary loss=examples/own_loss.py:without_pips,examples/own_loss.py:with_pips
"""

import torch
import torch.nn.functional as F
from torch import nn

import bg
from bg.train import train

PIPS_AT_START = 167
WEIGHT = 0.5


class Counting(nn.Sequential):
    """(n, inputs) -> (n, 8): the six logits that play, and then two pip counts."""

    def __init__(self, inputs: int) -> None:
        super().__init__(nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 8))


def with_pips(logits, targets, boards, usual_loss):
    """Naming `usual_loss` asks for Gammon's own loss on the first six logits."""
    points = torch.arange(26, device=boards.device)
    pips = (boards * points).sum(dim=2)  # (n, 2), the side on roll first
    return usual_loss + WEIGHT * F.mse_loss(logits[:, 6:], pips / PIPS_AT_START)


def without_pips(logits, targets, boards, usual_loss):
    """The baseline, which leaves the two further outputs untrained."""
    return usual_loss


def main() -> None:
    # Some thousands of games make a fair player.
    run = train(
        "sampled",
        games=64,
        module=Counting,
        loss=with_pips,
        settings={"inputs": "raw", "reuse": 4, "monitor.games": 0},
        progress=False,
    )
    terms = [row["own_loss"] - row["loss"] for row in run.metrics()]
    print(f"The auxiliary term went from {terms[0]:.3f} to {terms[-1]:.3f}.")

    net = bg.load_network(run, module=Counting)  # playing needs no loss
    print("Its opening 3-1:", net.rank(bg.Position.start(), (3, 1))[0].play)


if __name__ == "__main__":  # so that naming this file in a command does not train
    main()
