"""What each arm of a sweep scored, seed by seed, and how two arms differ."""

import math
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
import pydantic

from bg.engine.rules import STANDARD, Rules
from bg.train.sweep.intervals import points_margin, pr_margin

SLICES = 64  # of the benchmark, for each run's PR to be kept by

Interval: TypeAlias = tuple[float, float]


class RunResult(pydantic.BaseModel):
    """One seed of one arm: its match and its PR, or else the error that stopped its training."""

    model_config = pydantic.ConfigDict(frozen=True, allow_inf_nan=False)

    folder: Path
    seed: int
    points_per_game: float | None = None
    ci95: Interval | None = None  # of its match alone
    games: int | None = None  # of training
    cpu_seconds: float | None = None
    error: str | None = None
    pr: float | None = None
    curve: list[tuple[float, float]] = []  # CPU-seconds and PR, in order, ending with its own
    pr_slices: list[float] = []  # their mean is its PR

    @pydantic.model_validator(mode="after")
    def _check_pr_is_whole(self) -> Self:
        if self.pr is not None and (len(self.pr_slices) != SLICES or not self.curve):
            raise ValueError("a PR comes with its slices and its curve")
        return self

    @property
    def half_width(self) -> float:
        """Of its match's interval, on the side that the possible scores cut less."""
        if self.ci95 is None or self.points_per_game is None:
            return 0.0
        return max(abs(end - self.points_per_game) for end in self.ci95)

    def without_match(self) -> Self:
        return self.model_copy(update={"points_per_game": None, "ci95": None})

    def without_pr(self) -> Self:
        return self.model_copy(update={"pr": None, "curve": [], "pr_slices": []})


class ArmDifference(NamedTuple):
    """One arm's figure less another's, over the seeds that both finished."""

    mean: float
    ci95: Interval | None  # one seed gives none
    lower_is_better: bool

    @property
    def verdict(self) -> str:
        from bg.analysis.benchmark.result import verdict_on

        if self.ci95 is None:
            return "needs more seeds"
        return verdict_on(self.ci95, self.lower_is_better)


@dataclass(frozen=True)
class SettingResult:
    """One arm. Runs that failed are left out of its figures."""

    values: dict[str, Any]
    runs: list[RunResult]
    rules: Rules = STANDARD

    @property
    def points(self) -> list[float]:
        """Each seed's points a game."""
        return [run.points_per_game for run in self.runs if run.points_per_game is not None]

    @property
    def points_per_game(self) -> float | None:
        return statistics.fmean(self.points) if self.points else None

    @property
    def ci95(self) -> Interval | None:
        """Of the points a game. One seed gives none."""
        if len(self.points) < 2:
            return None
        margin = points_margin(self.points, [run.half_width for run in self.runs])
        return _within(statistics.fmean(self.points), margin, max(self.rules.points))

    @property
    def pr(self) -> float | None:
        prs = [run.pr for run in self.runs if run.pr is not None]
        return statistics.fmean(prs) if prs else None

    @property
    def pr_ci95(self) -> Interval | None:
        slices = [run.pr_slices for run in self.runs if run.pr is not None]
        if self.pr is None or len(slices) < 2:
            return None
        margin = pr_margin(slices)
        return max(self.pr - margin, 0.0), self.pr + margin

    @property
    def cpu_seconds(self) -> float | None:
        """The mean for a run."""
        seconds = [run.cpu_seconds for run in self.runs if run.cpu_seconds is not None]
        return statistics.fmean(seconds) if seconds else None

    def pr_minus(self, other: Self) -> ArmDifference | None:
        """Paired by seed and by decision. None if no seed has a PR in both."""
        gaps = []
        slices = []
        for ours, theirs in self._pairs_with(other):
            if ours.pr is not None and theirs.pr is not None:
                gaps.append(ours.pr - theirs.pr)
                slices.append(np.subtract(ours.pr_slices, theirs.pr_slices))
        if not gaps:
            return None

        mean = statistics.fmean(gaps)
        interval = _within(mean, pr_margin(slices), math.inf) if len(gaps) > 1 else None
        return ArmDifference(mean, interval, lower_is_better=True)

    def points_minus(self, other: Self) -> ArmDifference | None:
        """Paired by seed, and so by dice. None if no seed played by the same rules in both."""
        gaps = []
        match_margins = []
        for ours, theirs in self._pairs_with(other):
            if ours.points_per_game is not None and theirs.points_per_game is not None:
                gaps.append(ours.points_per_game - theirs.points_per_game)
                match_margins += [ours.half_width, theirs.half_width]
        if not gaps or self.rules != other.rules:
            return None

        mean = statistics.fmean(gaps)
        most = 2 * max(self.rules.points)
        interval = (
            _within(mean, points_margin(gaps, match_margins), most) if len(gaps) > 1 else None
        )
        return ArmDifference(mean, interval, lower_is_better=False)

    def _pairs_with(self, other: Self) -> list[tuple[RunResult, RunResult]]:
        theirs = {run.seed: run for run in other.runs}
        return [(run, theirs[run.seed]) for run in self.runs if run.seed in theirs]


def label(values: dict[str, Any]) -> str:
    """Such as `lambda=0.6 hidden=64,32`."""
    return " ".join(f"{key}={value_text(value)}" for key, value in values.items())


def value_text(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(value_text, value)) or "[]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _within(mean: float, margin: float, most: float) -> Interval:
    """Cut to what is possible, which is at most `most` either way."""
    most = float(most)
    mean = min(max(mean, -most), most)
    return max(mean - margin, -most), min(mean + margin, most)
