"""Starting and resuming runs. The slow imports wait until the run folder is on disk."""

import contextlib
import logging
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from bg.errors import needs_torch
from bg.files import shell_word
from bg.nn.own_code import failing_as
from bg.parallel.workers import checked_workers
from bg.train.run.config import Config, TimeLimit, check_length
from bg.train.run.config_file import config_name, load_config
from bg.train.run.folder import Run, RunWriter
from bg.train.run.ineffective import fitted_to, ineffective_settings
from bg.train.run.plugins import Part, Plugins, load_parts
from bg.train.run.provenance import Provenance, RunSetup

if TYPE_CHECKING:
    from bg.train.run.checkpoint import Checkpoint

_log = logging.getLogger("bg")


def train(
    config: str | os.PathLike[str] | Config = "quick",
    out: str | os.PathLike[str] | None = None,
    *,
    games: int | None = None,
    minutes: float | None = None,
    cpu_minutes: float | None = None,
    seed: int | None = None,
    init: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = None,
    device: str = "auto",
    ray: str | None = None,
    progress: bool = True,
    module: Any = None,
    features: Any = None,
    optimiser: Any = None,
    targets: Any = None,
    loss: Any = None,
) -> Run:
    """Train a network by self-play, as `gammon train` does, but without its closing matches.

    Args:
        config: A preset's name, or a TOML file.
        out: The run folder, new or empty. Default: a new one in `runs`.
        games, minutes, cpu_minutes: Scale the stages to this length in all. Give only one.
        seed: The same seed gives the same weights. Default: the config's.
        init: A model file, a run folder or `net`, to start from its weights.
        settings: Changes to the config, as `--set` makes them.
        workers: Default: one for each core.
        device: Where the learner runs: `auto`, `cpu` or `cuda`.
        ray: `local`, `auto` or a cluster's address, to work on Ray.
        progress: Whether to show a bar.
        module, features, optimiser, targets, loss: Your own parts, as objects or as `FILE.py:Name`.

    Example:
        >>> run = train("classic", "runs/a", games=16, settings={"lambda": 0.8, "monitor.games": 0})
        >>> bg.play_match(run, "easy", games=2).games
        2
    """
    parts = load_parts(
        module=module, features=features, optimiser=optimiser, targets=targets, loss=loss
    )
    settings = dict(settings or {})
    if seed is not None:
        settings["seed"] = seed
    source = config
    config = load_config(source, settings).scaled(games, minutes, cpu_minutes)
    warnings = ineffective_settings(source, settings, config, parts)

    model = None
    if init is not None:
        from bg.players.names import load_model

        plugins = Plugins.of(parts)
        model = load_model(init, plugins.module, plugins.features).model
        if not plugins.module:
            config, more = fitted_to(config, model, settings)
            warnings += more

    run = RunWriter.unused(config_name(source)) if out is None else RunWriter(out)
    with run.created(config, model), _saying_how_to_resume(run, parts):
        launch = _Launch(workers, device, ray, progress, parts)
        launch.start(run, config, None, Provenance(), warnings)
    return Run(run)


def resume(
    folder: str | os.PathLike[str],
    *,
    games: int | None = None,
    minutes: float | None = None,
    cpu_minutes: float | None = None,
    workers: int | None = None,
    device: str = "auto",
    ray: str | None = None,
    progress: bool = True,
    module: Any = None,
    features: Any = None,
    optimiser: Any = None,
    targets: Any = None,
    loss: Any = None,
) -> Run:
    """Continue a run from its last checkpoint, as `gammon train --resume` does.

    Args:
        folder: The run.
        games, minutes, cpu_minutes: A larger total length, which extends the run.

    The rest are as for `train`. A run that began with parts of your own needs them again.

    Example:
        >>> run = train("classic", "runs/b", games=16, settings={"monitor.games": 0})
        >>> resume(run, games=32).metrics()[-1]["games"]
        32
    """
    check_length(games, minutes, cpu_minutes)
    parts = load_parts(
        module=module, features=features, optimiser=optimiser, targets=targets, loss=loss
    )
    run = RunWriter(folder)
    config = run.config
    with run.reopened(), _saying_how_to_resume(run, parts):
        from bg.train.run import resuming
        from bg.train.run.checkpoint import Progress

        provenance = Provenance.read(run)
        provenance.check_plugins(parts)
        checkpoint = resuming.last_checkpoint(run)

        done = Progress()
        warnings: list[str] = []
        if checkpoint:
            done = checkpoint.progress
            config, warnings = resuming.without_late_edits(run, provenance, done, parts)
        config = resuming.lengthened(config, done, games, TimeLimit.of(minutes, cpu_minutes))

        if checkpoint and done.stage >= len(config.stages):
            _warn_of(warnings)
            resuming.tidy_finished(run, config, checkpoint)
        else:
            launch = _Launch(workers, device, ray, progress, parts)
            launch.start(run, config, checkpoint, provenance, warnings)
    return Run(run)


@dataclass(frozen=True)
class _Launch:
    """What a run is started with and does not keep."""

    workers: int | None
    device: str
    ray: str | None
    progress: bool
    parts: dict[str, Part]

    def start(
        self,
        run: RunWriter,
        config: Config,
        checkpoint: "Checkpoint | None",
        provenance: Provenance,
        warnings: list[str],
    ) -> None:
        """Check all that can be checked, record the setup, and train to the end of the config."""
        workers = None if self.workers is None else checked_workers(self.workers)
        plugins = Plugins.of(self.parts)
        with needs_torch("training"):
            from bg.train.learners.hardware import choose_hardware
            from bg.train.session import run_training
        from bg.train.run.matches import check_opponents

        check_opponents(config)
        games = 0
        before = None
        if checkpoint:
            # The wrong code is refused before any warning of it.
            checkpoint.model.with_code(plugins.module, plugins.features, "this run")
            games = checkpoint.progress.games
            before = provenance.setups[-1] if provenance.setups else None
        hardware = choose_hardware(self.device, config, plugins, before)
        setup = RunSetup.here(games, hardware.device.type, hardware.precision, self.parts)

        _warn_of(warnings)
        changes = setup.changes_from(before) if before else []
        if changes:
            _log.warning("The weights may differ from an unbroken run's: %s.", ", ".join(changes))

        names = {name: part.name for name, part in self.parts.items()}
        record = provenance.continued(setup, names, config.as_table())
        # A module is also called through torch, as by a hook or its own backward pass.
        with run.amended(config, record.as_bytes()), failing_as("your code", faults=()):
            run_training(
                run,
                checkpoint,
                workers=workers,
                hardware=hardware,
                ray=self.ray,
                progress=self.progress,
                plugins=plugins,
            )


def _warn_of(warnings: list[str]) -> None:
    for warning in warnings:
        _log.warning("%s", warning)


@contextlib.contextmanager
def _saying_how_to_resume(run: Run, parts: Mapping[str, Part]) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        again = f" (and your {', '.join(parts)} again)" if parts else ""
        _log.warning(
            "Stopped. Continue with: gammon train --resume %s%s", shell_word(run.folder), again
        )
        raise
