"""Write a data set, and fit a linear model to the network's values on it."""

import tempfile
from pathlib import Path

import numpy as np

import bg
import bg.rl

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "games.npz")
    bg.rl.write_dataset("net", 100, path, seed=1)  # gammon dataset net --games 100 --out games.npz
    with np.load(path) as file:
        data = dict(file)

inputs = bg.encode(data["boards"], "raw")
equity = data["values"] @ bg.STANDARD.payoffs
held_out = data["game"] % 5 == 0  # split by game: the turns of one game are much alike

x = inputs[~held_out]
y = equity[~held_out]
weights = np.linalg.solve(x.T @ x + 10 * np.eye(x.shape[1]), x.T @ y)  # ridge regression
error = np.abs(inputs[held_out] @ weights - equity[held_out]).mean()
print(f"{len(inputs):,} turns. On held-out games a linear model is off by {error:.2f} points.")
