"""A run's metrics as TensorBoard events. They are a copy of metrics.jsonl, made again on resume."""

import contextlib
import io
import time
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.hparams.summary_v2 import hparams_pb
from tensorboard.summary.writer.record_writer import RecordWriter

from bg.files import write_atomically
from bg.nn.run_folder import RunFolder
from bg.train.run.config import Config
from bg.train.run.config_file import flattened
from bg.train.run.folder import Row

# TensorBoard groups its charts by what comes before the slash. Any other key is the learner's.
_GROUPS = {
    "strength": (
        "pr",
        "pr_low",
        "pr_high",
        "rival_points",
        "rival_points_low",
        "rival_points_high",
    ),
    "unadjusted": ("points_per_game", "win_rate", "gammon_rate"),
    "speed": ("games_per_second", "positions_per_second"),
    "totals": ("stage", "positions", "seconds", "cpu_seconds"),
}
_GROUP_OF = {key: group for group, keys in _GROUPS.items() for key in keys}
_NOT_DRAWN = ("games", "time", "pr_seconds", "rival_games", "rival_seconds")
# TensorBoard's only other axis is the wall clock, so these are logged again with CPU time as step.
_BY_CPU_SECOND = ("pr", "rival_points", "points_per_game", "loss", "equity_error")


class EventLog:
    def __init__(self, run: RunFolder, config: Config, rows: list[Row]) -> None:
        """Start a new file with these rows, in place of any before it.

        An open TensorBoard keeps its place in a file, and so would miss a rewritten one. It does
        move on to a file with a later name, and a restart at step 0 makes it forget the old rows.
        """
        now = time.time()
        restart = Event(wall_time=now, step=0, session_log=SessionLog(status=SessionLog.START))
        events = [
            Event(wall_time=now, file_version="brain.Event:2"),
            restart,  # it takes the first that it ever sees for the start
            restart,
            Event(wall_time=now, summary=hparams_pb(_hyperparameters(config))),
        ]
        for row in rows:
            events += _as_events(row)

        older = run.events_paths()
        self._path = run.next_events_path()
        write_atomically(self._path, _as_records(events))
        for path in older:  # emptied, since a reader whose file has gone never moves on
            with contextlib.suppress(OSError):
                path.write_bytes(b"")

    def add(self, row: Row) -> None:
        with self._path.open("ab") as file:
            file.write(_as_records(_as_events(row)))


def _hyperparameters(config: Config) -> dict[str, Any]:
    return {
        key: ",".join(map(str, value)) if isinstance(value, list) else value
        for key, value in flattened(config).items()
        if key != "version" and not key.startswith("monitor.")
    }


def _as_events(row: Row) -> list[Event]:
    for key, interval in (("pr", "pr_ci95"), ("rival_points", "rival_ci95")):
        if interval in row:
            low, high = row[interval]
            row = row | {f"{key}_low": low, f"{key}_high": high}
    numbers = {key: value for key, value in row.items() if isinstance(value, int | float)}
    by_game = {
        f"{_GROUP_OF.get(key, 'learning')}/{key}": value
        for key, value in numbers.items()
        if key not in _NOT_DRAWN
    }
    by_cpu = {f"by_cpu_second/{key}": numbers[key] for key in _BY_CPU_SECOND if key in numbers}
    return [
        _event(row["time"], row["games"], by_game),
        _event(row["time"], round(row["cpu_seconds"]), by_cpu),
    ]


def _event(wall_time: float, step: int, scalars: dict[str, float]) -> Event:
    values = [Summary.Value(tag=tag, simple_value=value) for tag, value in scalars.items()]
    return Event(wall_time=wall_time, step=step, summary=Summary(value=values))


def _as_records(events: list[Event]) -> bytes:
    """Written here, not by TensorBoard's thread, so that a full disk is an error we can report."""
    buffer = io.BytesIO()
    writer = RecordWriter(buffer)
    for event in events:
        writer.write(event.SerializeToString())
    return buffer.getvalue()
