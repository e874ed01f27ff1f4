"""A run's PR on the shipped benchmark, at its end and along the way.

It is scored from the snapshots once the run is over, and not read from the log. The log has a PR
only as often as the run could spare the time, and an older run's has none.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from bg.nn.run_folder import snapshot_games
from bg.train.run.folder import Run
from bg.train.sweep.arms import SLICES, RunResult

if TYPE_CHECKING:
    from bg.analysis.benchmark.scoring import Score
    from bg.players.network import NetworkPlayer

_MOST_POINTS = 12
_CLOSEST_SECONDS = 0.5  # of training between two points, or scoring would outlast a tiny run


def benchmark_digest() -> str:
    from bg.analysis.benchmark.decision_set import shipped_set

    return shipped_set().digest


def with_pr(result: RunResult, load: Callable[[Path], "NetworkPlayer"], workers: int) -> RunResult:
    """`load` opens one of the run's models, with any code that it needs."""
    from bg.analysis.benchmark.decision_set import shipped_set
    from bg.analysis.benchmark.scoring import score
    from bg.parallel.workers import Workers

    run = Run(result.folder)
    length = result.cpu_seconds or 0.0
    with Workers(workers) as threads:
        curve = [
            (seconds, score(load(path), shipped_set(), threads).pr)
            for seconds, path in _spaced_snapshots(run, length)
        ]
        final = score(load(run.model_path), shipped_set(), threads)
    curve.append((length, final.pr))
    return result.model_copy(update={"pr": final.pr, "curve": curve, "pr_slices": _slices(final)})


def _spaced_snapshots(run: Run, length: float) -> list[tuple[float, Path]]:
    """With their CPU-seconds, and none at the very end, where the run's own model is."""
    seconds_at = {row["games"]: row["cpu_seconds"] for row in run.metrics()}
    gap = max(length / _MOST_POINTS, _CLOSEST_SECONDS)
    chosen: list[tuple[float, Path]] = []
    due = 0.0
    for path in run.snapshots():
        seconds = seconds_at.get(snapshot_games(path))
        if seconds is not None and due <= seconds <= length - gap:
            chosen.append((seconds, path))
            due = seconds + gap
    return chosen


def _slices(scored: "Score") -> list[float]:
    """The PR as each slice of the benchmark has it, weighted so that their mean is the whole's.

    A game's decisions may share a mistake, so they stay in one slice.
    """
    from bg.analysis.rating import pr

    losses = scored.losses
    excess = np.bincount(scored.decisions.games % SLICES, losses - losses.mean(), SLICES)
    return [round(scored.pr + pr(SLICES * each, len(losses)), 4) for each in excess.tolist()]
