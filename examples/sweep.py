"""Does a squared error teach as well as Gammon's cross-entropy? Train with each, and compare them.

The runs here are far too short to tell. For an answer, put `cpu_minutes=1` in place of `games`,
take more seeds, and leave `workers` out to use every core.
"""

from torch import Tensor

from bg.train import sweep


def squared_error(logits: Tensor, targets: Tensor, boards: Tensor) -> Tensor:
    return (logits.softmax(dim=1) - targets).square().sum(dim=1).mean()


result = sweep(
    "sampled",
    {"loss": ["default", squared_error]},
    "runs/losses",
    seeds=2,
    games=16,
    # With autograd for both, neither arm has the faster learner.
    settings={"hidden": [32], "autograd": True, "monitor.games": 0},
    opponent="easy",
    match_games=10,
    workers=1,
    progress=False,
)
print(result)

ours, squared = result.settings
if difference := squared.pr_minus(ours):
    print(f"\nThe squared error changes PR by {difference.mean:+.1f}: {difference.verdict}.")
for run in squared.runs:
    print(f"seed {run.seed}: PR {run.pr:.1f}, in {run.folder}")
