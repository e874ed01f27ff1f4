"""What a sweep found: each setting's strength over its seeds, as a table, JSON and a plot."""

import json
import math
import os
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pydantic

from bg import outputs
from bg.engine.rules import STANDARD, Rules
from bg.errors import NewerFormatError, needs_extra, plural
from bg.files import read_text, write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT_VERSION = 1
REPORT = "sweep.json"
PLOT = "sweep.png"
_MAX_BYTES = 10_000_000
_STUDENT_95 = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262)


class RunResult(pydantic.BaseModel):
    """One seed of one setting: its match, or else the error that stopped its training."""

    model_config = pydantic.ConfigDict(frozen=True, allow_inf_nan=False)

    folder: Path
    seed: int
    points_per_game: float | None = None
    ci95: tuple[float, float] | None = None  # of its match alone
    games: int | None = None  # of training
    cpu_seconds: float | None = None
    error: str | None = None

    @property
    def half_width(self) -> float:
        """Of its match's interval, on the side that the possible scores cut less."""
        if self.ci95 is None or self.points_per_game is None:
            return 0.0
        return max(abs(end - self.points_per_game) for end in self.ci95)

    def as_json(self, sweep_folder: Path) -> dict[str, Any]:
        folder = self.folder.relative_to(sweep_folder).as_posix()
        return self.model_dump(mode="json") | {"folder": folder}


@dataclass(frozen=True)
class SettingResult:
    """One point of the grid. Runs that failed are left out of its figures."""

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
    def ci95(self) -> tuple[float, float] | None:
        """Student's interval over the seeds, which each have their own dice. One gives none.

        A few seeds can agree by chance, so it is never narrower than their matches alone allow.
        """
        points = self.points
        if len(points) < 2:
            return None
        over_seeds = student_95(len(points) - 1) * statistics.stdev(points) / math.sqrt(len(points))
        of_matches = math.hypot(*(run.half_width for run in self.runs)) / len(points)
        half = max(over_seeds, of_matches)

        most = float(max(self.rules.points))
        mean = min(max(statistics.fmean(points), -most), most)
        return max(mean - half, -most), min(mean + half, most)

    @property
    def cpu_seconds(self) -> float | None:
        """The mean for a run."""
        seconds = [run.cpu_seconds for run in self.runs if run.cpu_seconds is not None]
        return statistics.fmean(seconds) if seconds else None

    def as_cells(self) -> list[str]:
        """Its row of the table."""
        finished = len(self.points)
        tried = len(self.runs)
        return [
            *map(_text, self.values.values()),
            str(finished) if finished == tried else f"{finished} of {tried}",
            "-" if self.points_per_game is None else f"{self.points_per_game:+.3f}",
            "-" if self.ci95 is None else "[{:+.3f}, {:+.3f}]".format(*self.ci95),
            "-" if self.cpu_seconds is None else f"{self.cpu_seconds:,.0f}",
        ]

    def as_json(self, sweep_folder: Path) -> dict[str, Any]:
        return {
            "values": self.values,
            "seeds": len(self.points),
            "points_per_game": self.points_per_game,
            "ci95": list(self.ci95) if self.ci95 else None,
            "cpu_seconds": self.cpu_seconds,
            "runs": [run.as_json(sweep_folder) for run in self.runs],
        }


@dataclass(frozen=True)
class SweepResult:
    """`settings` is in the order of the grid. Printing the result gives its table."""

    folder: Path
    opponent: str
    match_games: int
    settings: list[SettingResult]

    @property
    def best(self) -> SettingResult:
        """The setting with the highest mean."""
        return max(self.settings, key=lambda s: statistics.fmean(s.points or [-math.inf]))

    @property
    def failures(self) -> list[RunResult]:
        return [run for setting in self.settings for run in setting.runs if run.error]

    def __str__(self) -> str:
        keys = list(self.settings[0].values)
        rows = [[*keys, "seeds", "points a game", "95% interval", "CPU-seconds"]]
        rows += [setting.as_cells() for setting in self.settings]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["   ".join(map(str.rjust, row, widths)) for row in rows]
        heading = f"Each run played {plural(self.match_games, 'game')} against {self.opponent}."
        return "\n".join([heading, "", *lines, "", "Intervals are over the seeds."])

    def as_json(self) -> dict[str, Any]:
        """What `gammon sweep --json` prints. A run's folder is given within the sweep's."""
        return {
            "version": FORMAT_VERSION,
            "folder": str(self.folder),
            "opponent": self.opponent,
            "match_games": self.match_games,
            "settings": [setting.as_json(self.folder) for setting in self.settings],
        }

    def save(self) -> None:
        text = json.dumps(self.as_json(), indent=2) + "\n"
        write_atomically(self.folder / REPORT, text.encode())

    @staticmethod
    def stored_runs(folder: Path, opponent: str, match_games: int) -> dict[Path, RunResult]:
        """The runs that were measured by this match before. A lost report costs only matches."""
        try:
            report = json.loads(read_text(folder / REPORT, _MAX_BYTES))
            if report["version"] <= FORMAT_VERSION:
                if (report["opponent"], report["match_games"]) != (opponent, match_games):
                    return {}
                runs = [
                    RunResult.model_validate(run | {"folder": folder / run["folder"]})
                    for setting in report["settings"]
                    for run in setting["runs"]
                ]
                return {run.folder: run for run in runs if run.points_per_game is not None}
        except (ValueError, KeyError, TypeError, RecursionError):
            return {}
        raise NewerFormatError(f"{folder / REPORT} is from a newer Gammon: upgrade to open it")

    def figure(self) -> "Figure":
        """A matplotlib figure: each seed as a dot, and each setting's mean with its interval."""
        with needs_extra("plot", "a plot"):
            import matplotlib
            from matplotlib.figure import Figure

        with matplotlib.rc_context({"text.parse_math": False}):  # a $ in a name is only a $
            height = min(1.5 + 0.4 * len(self.settings), 100)
            figure = Figure(figsize=(8, height), layout="constrained")
            axes = figure.subplots()
            axes.grid(axis="x", alpha=0.3)
            for row, setting in enumerate(self.settings):
                axes.plot(setting.points, [row] * len(setting.points), ".", color="grey", zorder=3)
                mean = setting.points_per_game
                if mean is not None:
                    bar = [[abs(end - mean)] for end in setting.ci95] if setting.ci95 else None
                    axes.errorbar(mean, row, xerr=bar, fmt="o", capsize=3, color="C0")

            names = [label(setting.values)[:60] for setting in self.settings]
            axes.set_yticks(range(len(names)), names)
            axes.set_ylim(len(names) - 0.5, -0.5)
            axes.set_xlabel(
                f"points a game against {self.opponent} (each seed; mean and 95% interval)"
            )
        return figure

    def plot(self, path: str | os.PathLike[str] | None = None) -> Path:
        """Save the figure, by default in the sweep's folder. Returns its path."""
        path = outputs.checked_output(self.folder / PLOT if path is None else path, outputs.PLOT)
        with outputs.writing(path) as file:
            self.figure().savefig(file, format=path.suffix[1:].lower(), dpi=150)
        return path


def student_95(degrees: int) -> float:
    """The half-width of Student's 95% interval, in standard errors."""
    if degrees <= len(_STUDENT_95):
        return _STUDENT_95[degrees - 1]
    return 1.96 + 2.372 / degrees + 2.822 / degrees**2 + 2.556 / degrees**3  # Fisher's series


def label(values: dict[str, Any]) -> str:
    """Such as `lambda=0.6 hidden=64,32`."""
    return " ".join(f"{key}={_text(value)}" for key, value in values.items())


def _text(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(_text, value)) or "[]"
    return str(value).lower() if isinstance(value, bool) else str(value)
