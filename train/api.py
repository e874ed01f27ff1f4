"""Starting and resuming runs. The slow imports wait until the run folder is on disk."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bg.errors import GammonError, InputError
from bg.files import shell_word
from bg.train.config import Config, check_length
from bg.train.config_file import load_config
from bg.train.run import Run, RunWriter

if TYPE_CHECKING:
    from bg.train.checkpoint import Progress

_log = logging.getLogger("bg")


def train(
    config: str | os.PathLike[str] | Config = "quick",
    out: str | os.PathLike[str] | None = None,
    *,
    games: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    init: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = None,
    device: str = "auto",
    ray: str | None = None,
    progress: bool = True,
) -> Run:
    """Train from a preset or a TOML file, as `gammon train` does. `settings` is its `--set`."""
    name = "run" if isinstance(config, Config) else Path(config).stem
    settings = {**(settings or {}), **({} if seed is None else {"seed": seed})}
    config = load_config(config, settings).scaled(games, minutes)
    model = None
    if init is not None:
        from bg.players.names import load_network

        model = load_network(init).model
    run = RunWriter.unused(name) if out is None else RunWriter(out)
    with run.created(config, model):
        try:
            _carry_on(run, workers, device, ray, progress)
        except GammonError:
            run.discard_if_unstarted()
            raise
    return Run(run)


def resume(
    folder: str | os.PathLike[str],
    *,
    games: int | None = None,
    minutes: float | None = None,
    workers: int | None = None,
    device: str = "auto",
    ray: str | None = None,
    progress: bool = True,
) -> Run:
    """Continue a run from its last checkpoint. `games` or `minutes` gives it a new total length."""
    check_length(games, minutes)
    run = RunWriter(folder)
    with run.reopened():
        config, done = run.config, saved_progress(run)
        longer = _lengthened(config, done, games, minutes)
        if done.stage >= len(longer.stages):
            _log.info(
                "%s is finished. To extend it, give a larger --games or --minutes.", run.folder
            )
            return Run(run)
        if longer != config:
            run.write_config(longer)
        _carry_on(run, workers, device, ray, progress)
    return Run(run)


def saved_progress(run: Run) -> "Progress":
    from bg.train.checkpoint import Checkpoint, Progress

    checkpoint = Checkpoint.latest(run.folder)
    return checkpoint.progress if checkpoint else Progress()


def _lengthened(
    config: Config, done: "Progress", games: int | None, minutes: float | None
) -> Config:
    if games is None and minutes is None:
        return config
    finished = done.stage >= len(config.stages)
    timed = any(stage.minutes is not None for stage in config.stages)
    if games is not None:
        asked, unit = float(games), "games"
        planned = done.games if finished else None if timed else float(config.games)
    else:
        asked, unit = float(minutes or 0), "minutes"
        planned = config.minutes or (done.seconds / 60 if finished else None)
    if planned is None:
        raise InputError(f"this run is not measured in {unit}: let it finish before extending it")
    if asked < planned * (1 - 1e-13):
        raise InputError(f"--{unit} is the total, and this run already has {planned:,.10g} {unit}")
    if asked <= planned * (1 + 1e-13):
        return config
    more = asked - planned
    return config.extended(*((round(more), None) if games else (None, more)))


def _carry_on(
    run: RunWriter, workers: int | None, device: str, ray: str | None, progress: bool
) -> None:
    try:
        from bg.train.session import carry_on

        carry_on(run, workers, device, ray, progress)
    except KeyboardInterrupt:
        _log.warning("Stopped. Continue with: gammon train --resume %s", shell_word(run.folder))
        raise
