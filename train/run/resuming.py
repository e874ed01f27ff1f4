"""Where a stopped run goes on from, and with what config."""

import logging
from collections.abc import Mapping
from typing import Any

from bg.errors import InputError, NewerFormatError, plural
from bg.nn.limits import MAX_MODEL_BYTES
from bg.nn.model import FORMAT_VERSION
from bg.nn.tensor_file import read_tensors
from bg.train.run.checkpoint import Checkpoint, Progress
from bg.train.run.config import Config, TimeLimit
from bg.train.run.folder import Run, RunWriter
from bg.train.run.ineffective import as_trained
from bg.train.run.plugins import Part
from bg.train.run.provenance import Provenance

_ROUNDING = 1e-6  # minutes
_log = logging.getLogger("bg")


def last_checkpoint(run: Run) -> Checkpoint | None:
    """None if the run was stopped before it began."""
    checkpoint = Checkpoint.latest(run.folder)
    if not checkpoint and run.model_path.exists():
        raise InputError(
            f"{run.folder} has lost its checkpoints: start a new run from it with --init"
        )
    return checkpoint


def without_late_edits(
    run: Run, provenance: Provenance, done: Progress, parts: Mapping[str, Part]
) -> tuple[Config, list[str]]:
    """The run's config, less any edits to what is past changing, and a warning for each."""
    # A run that has no provenance has the config that it was trained with in its model.
    table = provenance.config or (_recipe(run) or {}).get("config")
    try:
        trained = Config.model_validate(table)
    except ValueError:
        return run.config, []
    return as_trained(run.config, trained, done.stage, done.stage_games > 0, parts)


def lengthened(
    config: Config, done: Progress, games: int | None, limit: TimeLimit | None
) -> Config:
    """With one more stage if the run would fall short of this total, and else as it is."""
    if games is not None:
        return _lengthened_to_games(config, done, games)
    if limit is not None:
        return _lengthened_to_time(config, done, limit)
    return config


def _lengthened_to_games(config: Config, done: Progress, games: int) -> Config:
    left = config.stages[done.stage :]
    if any(stage.time_limit for stage in left):
        raise InputError("this run is timed: let it finish before extending it by --games")

    planned = done.games - done.stage_games + sum(stage.games for stage in left)
    if games > planned:
        return config.extended_by_games(int(games - planned))
    if games < planned and left:
        raise InputError(f"--games cannot shorten a run, and this one has {planned:,} games")
    return config


def _lengthened_to_time(config: Config, done: Progress, limit: TimeLimit) -> Config:
    left = config.stages[done.stage :]
    minutes_left = [getattr(stage, limit.setting) for stage in left]
    if None in minutes_left:
        other = left[minutes_left.index(None)].time_limit
        goes_by = f"goes by {other.option}" if other else "counts games"
        raise InputError(f"this run {goes_by}: let it finish before extending it by {limit.option}")

    so_far, in_this_stage = done.minutes_by(limit)
    planned = so_far - in_this_stage + sum(minutes_left)
    if limit.minutes > max(planned, so_far) + _ROUNDING:
        return config.extended_by_time(TimeLimit(limit.setting, limit.minutes - planned), so_far)
    is_exact = (
        limit.setting == "cpu_minutes"
    )  # by the wall clock, finished stages may have run over
    if left and is_exact and limit.minutes < planned - _ROUNDING:
        whole = TimeLimit(limit.setting, planned)
        raise InputError(f"{limit.option} cannot shorten a run, and this one has {whole}")
    return config


def tidy_finished(run: RunWriter, config: Config, checkpoint: Checkpoint) -> None:
    """There is nothing to train, but the model or the config may have been changed since."""
    if config != run.config:
        run.write_config(config)
    if _recipe(run) is None:
        from bg.train.run.recorder import write_model  # it needs TensorBoard

        write_model(run, config, checkpoint)
        _log.warning("%s was damaged or gone: rebuilt it from the checkpoint.", run.model_path)
    _log.info(
        "%s is finished, after %s in %.1f minutes (%.1f CPU-minutes)."
        " A larger --games, --minutes or --cpu-minutes extends it.",
        run.folder,
        plural(checkpoint.progress.games, "game"),
        checkpoint.progress.seconds / 60,
        checkpoint.progress.cpu_seconds / 60,
    )


def _recipe(run: Run) -> dict[str, Any] | None:
    """What the run's model says of its training, or None if the file is not whole."""
    try:
        about, _ = read_tensors(run.model_path, "model", FORMAT_VERSION, MAX_MODEL_BYTES)
    except NewerFormatError:
        raise
    except InputError:
        return None
    recipe = about.get("recipe")
    return recipe if isinstance(recipe, dict) else {}
