"""What happens between rounds: the clock, the logs and the checkpoints."""

import dataclasses
import time
from typing import Any

from bg.nn.limits import MAX_MODEL_BYTES
from bg.nn.model import FORMAT_VERSION, Model
from bg.nn.tensor_file import read_tensors
from bg.parallel.workers import Workers
from bg.train.run.checkpoint import Checkpoint, Progress
from bg.train.run.config import Config
from bg.train.run.cpu_time import training_cpu_seconds, uncounted
from bg.train.run.folder import RunWriter
from bg.train.run.monitor import Monitor

CHECKPOINT_SECONDS = 30.0
ROWS_A_STAGE = 100  # in metrics.jsonl


class Recorder:
    """It holds on to the last finished round, so that a run can stop in the middle of the next."""

    def __init__(
        self,
        run: RunWriter,
        config: Config,
        start: Checkpoint,
        monitor: Monitor,
        actors: Workers,
    ) -> None:
        self._run = run
        self._config = config
        self._monitor = monitor
        self._actors = actors
        self._latest = start
        self._is_saved = True
        self._noted_at = time.monotonic()
        self._saved_at = self._noted_at
        self._cpu_seconds = training_cpu_seconds(actors)

    def start_stage(self) -> None:
        """Setting a stage up is not training: it may import much, and starts Ray's actors."""
        self._cpu_seconds = training_cpu_seconds(self._actors)

    @uncounted()
    def note(self, checkpoint: Checkpoint, losses: dict[str, float]) -> Progress:
        """Time a round. Log it and check its model, if it has passed one of the stage's marks."""
        progress = self._timed(checkpoint.progress)
        stage = self._config.stages[progress.stage]
        before = self._latest.progress.share_of(stage)
        after = progress.share_of(stage)

        checks = self._config.monitor.checks
        is_check = int(after * checks) > int(before * checks)
        if is_check:
            self._take_snapshot(checkpoint.model, progress)
        if is_check or int(after * ROWS_A_STAGE) > int(before * ROWS_A_STAGE):
            self._monitor.record(progress, losses, checkpoint.model, is_check)

        self._latest = dataclasses.replace(checkpoint, progress=progress)
        self._is_saved = False
        self._monitor.show(progress)
        if time.monotonic() - self._saved_at > CHECKPOINT_SECONDS:
            self.save()
        return progress

    def end_stage(self, checkpoint: Checkpoint) -> None:
        self._latest = checkpoint
        self._is_saved = False
        self.save()

    def save(self) -> None:
        """The checkpoint goes last: whatever it says is done is on disk already."""
        if not self._is_saved:
            self._monitor.log.sync()
            write_model(self._run, self._config, self._latest)
            self._latest.save(self._run.folder)
            self._is_saved = True
            self._saved_at = time.monotonic()

    def _take_snapshot(self, model: Model, progress: Progress) -> None:
        recipe = _recipe(self._run, self._config, progress)
        recipe["cpu_seconds"] = round(progress.cpu_seconds, 1)
        snapshot = dataclasses.replace(model, recipe=recipe)
        self._run.add_snapshot(snapshot, progress.games)

    def _timed(self, progress: Progress) -> Progress:
        now = time.monotonic()
        # A kernel that another thread was still loading last time is taken off only now.
        cpu_seconds = max(training_cpu_seconds(self._actors), self._cpu_seconds)
        progress = progress.after_seconds(now - self._noted_at, cpu_seconds - self._cpu_seconds)
        self._noted_at = now
        self._cpu_seconds = cpu_seconds
        return progress


def write_model(run: RunWriter, config: Config, checkpoint: Checkpoint) -> None:
    recipe = _recipe(run, config, checkpoint.progress)
    dataclasses.replace(checkpoint.model, recipe=recipe).save(run.model_path)


def _recipe(run: RunWriter, config: Config, progress: Progress) -> dict[str, Any]:
    """Times are left out, so that equal runs give equal files."""
    recipe = {"games": progress.games, "config": config.as_table()}
    if run.init_path.exists():
        about, _ = read_tensors(run.init_path, "model", FORMAT_VERSION, MAX_MODEL_BYTES)
        recipe["init"] = about.get("recipe", {})
    return recipe
