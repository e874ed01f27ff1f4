"""Where a stopped run goes on from, and with what config."""

import logging
from collections.abc import Collection
from typing import Any

from bg.errors import InputError, NewerFormatError, plural
from bg.nn.limits import MAX_MODEL_BYTES
from bg.nn.model import FORMAT_VERSION
from bg.nn.tensor_file import read_tensors
from bg.train.run.checkpoint import Checkpoint, Progress
from bg.train.run.config import Config
from bg.train.run.folder import Run, RunWriter
from bg.train.run.ineffective import as_trained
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
    run: Run, provenance: Provenance, done: Progress, parts: Collection[str]
) -> tuple[Config, list[str]]:
    """The run's config, less any edits to what is past changing, and a warning for each."""
    # A run that has no provenance has the config that it was trained with in its model.
    table = provenance.config or (_recipe(run) or {}).get("config")
    try:
        trained = Config.model_validate(table)
    except ValueError:
        return run.config, []
    return as_trained(run.config, trained, done.stage, done.stage_games > 0, parts)


def lengthened(config: Config, done: Progress, games: int | None, minutes: float | None) -> Config:
    """With one more stage if the run would fall short of this total, and else as it is."""
    if games is not None:
        return _lengthened_to_games(config, done, games)
    if minutes is not None:
        return _lengthened_to_minutes(config, done, minutes)
    return config


def _lengthened_to_games(config: Config, done: Progress, games: int) -> Config:
    left = config.stages[done.stage :]
    if any(stage.minutes is not None for stage in left):
        raise InputError("this run is timed: let it finish before extending it by --games")

    planned = done.games - done.stage_games + sum(stage.games for stage in left)
    if games > planned:
        return config.extended(int(games - planned), None, done.seconds / 60)
    if games < planned and left:
        raise InputError(f"--games cannot shorten a run, and this one has {planned:,} games")
    return config


def _lengthened_to_minutes(config: Config, done: Progress, minutes: float) -> Config:
    left = config.stages[done.stage :]
    if any(stage.minutes is None for stage in left):
        raise InputError("this run counts games: let it finish before extending it by --minutes")

    spent = (done.seconds - done.stage_seconds) / 60
    more = minutes - spent - sum(stage.minutes or 0 for stage in left)
    if more > _ROUNDING:
        return config.extended(None, float(more), done.seconds / 60)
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
        "%s is finished, after %s in %.1f minutes. A larger --games or --minutes extends it.",
        run.folder,
        plural(checkpoint.progress.games, "game"),
        checkpoint.progress.seconds / 60,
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
