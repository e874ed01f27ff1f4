"""What a sweep found, and sweep.json, where it is kept."""

import json
import math
import os
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bg import outputs
from bg.errors import NewerFormatError
from bg.files import read_text, write_atomically
from bg.train.sweep.arms import ArmDifference, Interval, RunResult, SettingResult
from bg.train.sweep.plot import sweep_figure
from bg.train.sweep.table import sweep_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT_VERSION = 2  # it only added keys, so version 1 is read in the same way
REPORT = "sweep.json"
PLOT = "sweep.png"
_MAX_BYTES = 10_000_000


@dataclass(frozen=True)
class SweepResult:
    """`settings` has the arms, in the order of the grid. Printing the result gives its tables."""

    folder: Path
    opponent: str
    match_games: int
    settings: list[SettingResult]
    benchmark: str | None = None  # the digest of the decisions that gave each PR

    @property
    def best(self) -> SettingResult:
        """The arm with the most points a game."""
        return max(self.settings, key=lambda s: statistics.fmean(s.points or [-math.inf]))

    @property
    def failures(self) -> list[RunResult]:
        return [run for setting in self.settings for run in setting.runs if run.error]

    def __str__(self) -> str:
        return sweep_table(self.settings, self.opponent, self.match_games)

    def as_json(self) -> dict[str, Any]:
        """What `gammon sweep --json` prints. A run's folder is given within the sweep's."""
        return {
            "version": FORMAT_VERSION,
            "folder": str(self.folder),
            "opponent": self.opponent,
            "match_games": self.match_games,
            "benchmark": self.benchmark,
            "settings": [self._arm_json(arm) for arm in self.settings],
        }

    def save(self) -> None:
        text = json.dumps(self.as_json(), indent=2) + "\n"
        write_atomically(self.folder / REPORT, text.encode())

    @staticmethod
    def stored_runs(
        folder: Path, opponent: str, match_games: int, benchmark: str
    ) -> dict[Path, RunResult]:
        """The runs that finished before, less any figure from another match or benchmark.

        A lost report costs only the measuring.
        """
        try:
            report = json.loads(read_text(folder / REPORT, _MAX_BYTES))
            if report["version"] <= FORMAT_VERSION:
                runs = [
                    RunResult.model_validate(run | {"folder": folder / run["folder"]})
                    for setting in report["settings"]
                    for run in setting["runs"]
                ]
                if (report["opponent"], report["match_games"]) != (opponent, match_games):
                    runs = [run.without_match() for run in runs]
                if report.get("benchmark") != benchmark:
                    runs = [run.without_pr() for run in runs]
                return {run.folder: run for run in runs if not run.error}
        except (ValueError, KeyError, TypeError, RecursionError):
            return {}
        raise NewerFormatError(f"{folder / REPORT} is from a newer Gammon: upgrade to open it")

    def figure(self) -> "Figure":
        """A matplotlib figure of the learning curves, the points and the differences in PR."""
        return sweep_figure(self.settings, self.opponent)

    def plot(self, path: str | os.PathLike[str] | None = None) -> Path:
        """Save the figure, by default in the sweep's folder. Returns its path."""
        path = outputs.checked_output(self.folder / PLOT if path is None else path, outputs.PLOT)
        with outputs.writing(path) as file:
            self.figure().savefig(file, format=path.suffix[1:].lower(), dpi=150)
        return path

    def _arm_json(self, arm: SettingResult) -> dict[str, Any]:
        table = {
            "values": arm.values,
            "seeds": len(arm.points),
            "pr": arm.pr,
            "pr_ci95": _listed(arm.pr_ci95),
            "points_per_game": arm.points_per_game,
            "ci95": _listed(arm.ci95),
            "cpu_seconds": arm.cpu_seconds,
        }
        first = self.settings[0]
        if arm is not first:
            table |= _difference_json("", arm.pr_minus(first))
            table |= _difference_json("points_", arm.points_minus(first))
        return table | {"runs": [self._run_json(run) for run in arm.runs]}

    def _run_json(self, run: RunResult) -> dict[str, Any]:
        folder = run.folder.relative_to(self.folder).as_posix()
        return run.model_dump(mode="json") | {"folder": folder}


def _difference_json(prefix: str, difference: ArmDifference | None) -> dict[str, Any]:
    return {
        f"{prefix}difference": difference.mean if difference else None,
        f"{prefix}difference_ci95": _listed(difference.ci95) if difference else None,
        f"{prefix}verdict": difference.verdict if difference else None,
    }


def _listed(interval: Interval | None) -> list[float] | None:
    return list(interval) if interval else None
