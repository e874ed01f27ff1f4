"""Starting and resuming runs. The slow imports wait until the run folder is on disk."""

import contextlib
import logging
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bg.errors import InputError, NewerFormatError, needs_torch, plural
from bg.files import shell_word
from bg.nn.own_code import failing_as
from bg.parallel.workers import checked_workers
from bg.train.run.config import Config, check_length
from bg.train.run.config_file import load_config
from bg.train.run.folder import Run, RunWriter
from bg.train.run.ineffective import as_trained, fitted_to, ineffective_settings
from bg.train.run.plugins import Part, Plugins, load_parts
from bg.train.run.provenance import Provenance, RunSetup

if TYPE_CHECKING:
    from bg.train.run.checkpoint import Checkpoint, Progress

_ROUNDING = 1e-6  # minutes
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
    module: Any = None,
    features: Any = None,
    optimiser: Any = None,
    targets: Any = None,
) -> Run:
    """Train a network by self-play, as `gammon train` does, but without its closing matches.

    Args:
        config: A preset's name, or a TOML file.
        out: The run folder, new or empty. Default: a new one in `runs`.
        games, minutes: Scale the stages to this length in all.
        seed: The same seed gives the same weights. Default: the config's.
        init: A model file, a run folder or `net`, to start from its weights.
        settings: Changes to the config, as `--set` makes them.
        workers: Default: one for each core.
        device: Where the learner runs: `auto`, `cpu` or `cuda`.
        ray: `local`, `auto` or a cluster's address, to work on Ray.
        progress: Whether to show a bar.
        module, features, optimiser, targets: Your own parts, as objects or as `FILE.py:Name`.

    Example:
        >>> run = train("quick", "runs/a", games=2000, settings={"lambda": 0.8})
        >>> bg.play_match(run, "easy").points_per_game
    """
    plugins = load_parts(module=module, features=features, optimiser=optimiser, targets=targets)
    launch = _Launch(workers, device, ray, progress, plugins)
    source = config
    settings = {**(settings or {}), **({} if seed is None else {"seed": seed})}
    config = load_config(source, settings).scaled(games, minutes)
    warnings = ineffective_settings(source, settings, config, plugins)
    model = None
    if init is not None:
        from bg.players.names import load_model

        model = load_model(init, launch.code.module, launch.code.features).model
        if "module" not in plugins:
            config, more = fitted_to(config, model, settings)
            warnings += more
    name = "run" if isinstance(source, Config) else Path(source).stem
    run = RunWriter.unused(name) if out is None else RunWriter(out)
    with run.created(config, model), _saying_how_to_resume(run, plugins):
        launch.start(run, config, None, Provenance(), warnings)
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
    module: Any = None,
    features: Any = None,
    optimiser: Any = None,
    targets: Any = None,
) -> Run:
    """Continue a run from its last checkpoint, as `gammon train --resume` does.

    Args:
        folder: The run.
        games, minutes: A larger total length, which extends the run.

    The rest are as for `train`. A run that began with parts of your own needs them again.

    Example:
        >>> resume("runs/a", games=3000).metrics()[-1]["games"]
        3000
    """
    check_length(games, minutes)
    plugins = load_parts(module=module, features=features, optimiser=optimiser, targets=targets)
    launch = _Launch(workers, device, ray, progress, plugins)
    run = RunWriter(folder)
    config = run.config
    with run.reopened(), _saying_how_to_resume(run, plugins):
        from bg.train.run.checkpoint import Checkpoint, Progress

        provenance = Provenance.read(run)
        provenance.check_plugins(plugins)
        checkpoint = Checkpoint.latest(run.folder)
        if not checkpoint and run.model_path.exists():
            raise InputError(
                f"{run.folder} has lost its checkpoints: start a new run from it with --init"
            )
        done = checkpoint.progress if checkpoint else Progress()
        warnings: list[str] = []
        if checkpoint and (trained := _last_trained(run, provenance)):
            config, warnings = as_trained(
                config, trained, done.stage, done.stage_games > 0, plugins
            )
        config = _lengthened(config, done, games, minutes)
        if checkpoint and done.stage >= len(config.stages):
            launch.tidy_finished(run, config, checkpoint, warnings)
        else:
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

    @property
    def code(self) -> Plugins:
        return Plugins(**{name: part.code for name, part in self.parts.items()})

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
        plugins = self.code
        with needs_torch("training"):
            from bg.train.learners.hardware import choose_hardware
            from bg.train.run import session
        from bg.train.run.matches import check_opponents

        check_opponents(config)
        if checkpoint:  # the wrong code is refused before any warning of it
            checkpoint.model.with_code(plugins.module, plugins.features, "this run")
        before = provenance.setups[-1] if checkpoint and provenance.setups else None
        hardware = choose_hardware(self.device, config, plugins, before)
        games = checkpoint.progress.games if checkpoint else 0
        setup = RunSetup.here(games, hardware.device.type, hardware.precision, self.parts)
        for warning in warnings:
            _log.warning("%s", warning)
        if before and (changes := setup.changes_from(before)):
            _log.warning("The weights may differ from an unbroken run's: %s.", ", ".join(changes))
        names = {name: part.name for name, part in self.parts.items()}
        record = provenance.continued(setup, names, config.as_table())
        # A module is also called through torch, as by a hook or its own backward pass.
        with run.amended(config, record.as_bytes()), failing_as("your code", faults=()):
            session.run_training(
                run,
                checkpoint,
                workers=workers,
                hardware=hardware,
                ray=self.ray,
                progress=self.progress,
                plugins=plugins,
            )

    def tidy_finished(
        self, run: RunWriter, config: Config, checkpoint: "Checkpoint", warnings: list[str]
    ) -> None:
        """There is nothing to train, but the model or the config may have been changed since."""
        for warning in warnings:
            _log.warning("%s", warning)
        if config != run.config:
            run.write_config(config)
        if _recipe(run) is None:
            from bg.train.run.recorder import write_model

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
    from bg.nn.limits import MAX_MODEL_BYTES
    from bg.nn.model import FORMAT_VERSION
    from bg.nn.tensor_file import read_tensors

    try:
        about, _ = read_tensors(run.model_path, "model", FORMAT_VERSION, MAX_MODEL_BYTES)
    except NewerFormatError:
        raise
    except InputError:
        return None
    return recipe if isinstance(recipe := about.get("recipe"), dict) else {}


def _last_trained(run: Run, provenance: Provenance) -> Config | None:
    """The config before any edits. A run that has no provenance has it in its model."""
    table = provenance.config or (_recipe(run) or {}).get("config")
    with contextlib.suppress(ValueError):
        return Config.model_validate(table)
    return None


def _lengthened(
    config: Config, done: "Progress", games: int | None, minutes: float | None
) -> Config:
    """With one more stage if the run would fall short of this total, and else as it is."""
    left = config.stages[done.stage :]
    if games is not None:
        if any(stage.minutes is not None for stage in left):
            raise InputError("this run is timed: let it finish before extending it by --games")
        planned = done.games - done.stage_games + sum(stage.games for stage in left)
        if games > planned:
            return config.extended(int(games - planned), None, done.seconds / 60)
        if games < planned and left:
            raise InputError(f"--games cannot shorten a run, and this one has {planned:,} games")
    if minutes is not None:
        if any(stage.minutes is None for stage in left):
            raise InputError(
                "this run counts games: let it finish before extending it by --minutes"
            )
        spent = (done.seconds - done.stage_seconds) / 60
        more = minutes - spent - sum(stage.minutes or 0 for stage in left)
        if more > _ROUNDING:
            return config.extended(None, float(more), done.seconds / 60)
    return config


@contextlib.contextmanager
def _saying_how_to_resume(run: Run, plugins: Mapping[str, Any]) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        again = f" (and your {', '.join(plugins)} again)" if plugins else ""
        _log.warning(
            "Stopped. Continue with: gammon train --resume %s%s", shell_word(run.folder), again
        )
        raise
