"""Watching a run: the progress bar, and the rows of its logs."""

import contextlib
import json
import sys
import time
from typing import Any, Self

from tqdm import tqdm

from bg.files import sync, write_atomically
from bg.nn.model import Model
from bg.players.network import NetworkPlayer
from bg.train.run.checkpoint import Progress
from bg.train.run.config import Config
from bg.train.run.cpu_time import UncountedWorkers
from bg.train.run.curve import is_pr_due, measure_pr
from bg.train.run.events import EventLog
from bg.train.run.folder import Row, Run, RunWriter
from bg.train.run.matches import Checks

_SETTLING_SECONDS = 10.0  # of a stage, before its pace says how long is left


class MetricsLog:
    """metrics.jsonl, and its copy for TensorBoard. It starts as these rows."""

    def __init__(self, run: Run, config: Config, rows: list[Row]) -> None:
        self.rows = rows
        self._path = run.metrics_path
        write_atomically(self._path, b"".join(map(_as_line, rows)))
        self._events = EventLog(run, config, rows)

    def add(self, row: Row) -> None:
        self.rows.append(row)
        with self._path.open("ab") as file:
            file.write(_as_line(row))
        self._events.add(row)

    def sync(self) -> None:
        """Called before a checkpoint, so that no row before it can be lost."""
        with self._path.open("ab") as file:
            sync(file.fileno())


def _as_line(row: Row) -> bytes:
    return json.dumps(row).encode() + b"\n"


class Pace:
    """The time left, by the present stage's pace. A new stage keeps the last one's at first."""

    def __init__(self) -> None:
        self._stage = -1
        self._seconds_at_start = 0.0
        self._done_at_start = 0.0
        self._whole_run: float | None = None  # in seconds

    def seconds_left(self, progress: Progress, done: float) -> float | None:
        if progress.stage != self._stage:  # the first round is left out: it may have compiled
            self._stage = progress.stage
            self._seconds_at_start = progress.seconds
            self._done_at_start = done

        seconds = progress.seconds - self._seconds_at_start
        share = done - self._done_at_start
        if seconds >= _SETTLING_SECONDS and share > 0:
            self._whole_run = seconds / share
        return None if self._whole_run is None else self._whole_run * (1 - done)


class Monitor:
    """Takes a run's logs and snapshots up at a checkpoint, whose model and progress these are."""

    def __init__(
        self,
        run: RunWriter,
        config: Config,
        progress: Progress,
        model: Model,
        workers: int,
        show: bool,
    ) -> None:
        self._config = config
        self._pace = Pace()
        with contextlib.ExitStack() as stack:
            self._workers = stack.enter_context(UncountedWorkers(workers))
            self._checks = Checks(config, self._workers)
            stack.callback(self._checks.close)
            self.log = MetricsLog(run, config, self._rewound(run, progress, model))
            self._stack = stack.pop_all()

        self._strength = _strength(config, self.log.rows)
        self._bar = tqdm(
            total=1.0,
            initial=progress.share_of_run(config),
            bar_format="{percentage:3.0f}%|{bar}| {desc}",
            disable=not show,
            dynamic_ncols=True,
            mininterval=0.3 if sys.stderr.isatty() else 10,
            maxinterval=60,
            miniters=0,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)
        with contextlib.suppress(OSError):
            self._bar.close()

    def show(self, progress: Progress) -> None:
        """Move the bar, after a round."""
        done = progress.share_of_run(self._config)
        left = self._pace.seconds_left(progress, done)
        parts = [
            "" if left is None else f"{tqdm.format_interval(left)} left",
            f"stage {progress.stage + 1}/{len(self._config.stages)}",
            f"{progress.stage_games / max(progress.stage_seconds, 1e-9):,.0f} games/s",
            self._strength,
        ]
        self._bar.set_description_str(", ".join(filter(None, parts)), refresh=False)
        with contextlib.suppress(OSError):  # a closed terminal must not stop a run
            self._bar.update(done - self._bar.n)

    def record(
        self, progress: Progress, losses: dict[str, float], model: Model, is_check: bool
    ) -> None:
        """Add a row. It has the model's PR if that is due, and at a check its matches."""
        last = self.log.rows[-1] if self.log.rows else {"games": 0, "positions": 0, "seconds": 0}
        elapsed = max(progress.seconds - last["seconds"], 1e-9)
        row: Row = {
            "games": progress.games,
            "stage": progress.stage,
            "positions": progress.positions,
            "time": time.time(),
            "seconds": progress.seconds,
            "cpu_seconds": progress.cpu_seconds,
            "games_per_second": (progress.games - last["games"]) / elapsed,
            "positions_per_second": (progress.positions - last["positions"]) / elapsed,
            **losses,
        }
        if is_pr_due(self._config, progress, self.log.rows, is_check):
            row |= measure_pr(model, self._workers)
        if is_check:
            row = self._checked(row, model, progress, self.log.rows)
        self.log.add(row)
        self._strength = _strength(self._config, self.log.rows)

    def _rewound(self, run: RunWriter, progress: Progress, model: Model) -> list[Row]:
        """The rows up to the checkpoint. What came after it is about to be written again."""
        run.drop_snapshots_after(progress.games)
        rows = [row for row in run.metrics() if row["games"] <= progress.games]
        if rows and rows[-1].get("stopped") and rows[-1]["games"] == progress.games:
            rows[-1] = self._checked(rows[-1], model, progress, rows)
        return rows

    def _checked(self, row: Row, model: Model, progress: Progress, rows: list[Row]) -> Row:
        """The row with its matches. A stored row is marked `stopped` if it still lacks them."""
        results = self._checks.play(NetworkPlayer(model), progress, rows)
        return {key: value for key, value in row.items() if key != "stopped"} | results


def _strength(config: Config, rows: list[Row]) -> str:
    """The latest of the best measure that the run has. The bar has room for only one."""
    if row := _latest_with("pr", rows):
        return pr_text(row)
    if config.monitor.rival_share:
        row = _latest_with("rival", rows)
        return _points_text(row["rival"], row["rival_points"], row["rival_ci95"]) if row else ""
    row = _latest_with("opponent", rows)
    return _points_text(row["opponent"], row["points_per_game"], row["ci95"]) if row else ""


def _latest_with(key: str, rows: list[Row]) -> Row | None:
    return next((row for row in reversed(rows) if key in row), None)


def pr_text(row: Row) -> str:
    low, high = row["pr_ci95"]
    form = ".1f" if high >= 10 else ".2f"
    return f"PR {row['pr']:{form}} [{low:{form}}, {high:{form}}]"


def _points_text(opponent: str, points: float, interval: list[float]) -> str:
    low, high = interval
    form = "+.2f" if high - low > 0.04 else "+.3f"
    return f"{points:{form}} [{low:{form}}, {high:{form}}] v {opponent}"
