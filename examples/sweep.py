"""Does λ matter? Train a small network at two values, from two seeds each, and compare them.

The runs here are far too short to tell. For an answer, give each some thousands of games, take more
seeds, and leave `workers` out to use every core.
"""

from bg.train import sweep

result = sweep(
    "sampled",
    {"lambda": [0.0, 0.7]},
    "runs/lambda",
    seeds=2,
    games=16,
    settings={"hidden": [32], "monitor.games": 0},
    opponent="easy",
    match_games=10,
    workers=1,
    progress=False,
)
print(result)
print("The highest mean is at", result.best.values)
for run in result.best.runs:
    print(f"seed {run.seed}: {run.points_per_game:+.2f} a game, in {run.folder}")
