"""One run of a sweep: its training, and the match and the benchmark that measure it."""

import contextlib
import logging
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from bg.errors import InputError, TrainingError
from bg.train.api import resume, train
from bg.train.run.config import Config, MonitorSettings
from bg.train.run.config_file import load_config
from bg.train.run.folder import Run
from bg.train.run.plugins import Plugins
from bg.train.run.provenance import Provenance
from bg.train.sweep.arms import RunResult
from bg.train.sweep.curve import with_pr
from bg.train.sweep.grid import Arm, naming
from bg.train.sweep.init import InitModel, weights_digest

if TYPE_CHECKING:
    from bg.players.network import NetworkPlayer

_REHEARSED_GAMES = 8  # of each stage


class Trial(NamedTuple):
    arm: Arm
    seed: int
    folder: Path
    init: InitModel | None
    device: str
    opponent: str
    match_games: int

    @property
    def config(self) -> Config:
        return load_config(self.arm.config, {"seed": self.seed})

    @property
    def has_pr(self) -> bool:
        """The benchmark's labels hold only by the standard rules."""
        return self.arm.config.rules == "standard"

    def is_answered_by(self, result: RunResult | None) -> bool:
        if result is None or result.points_per_game is None:
            return False
        return result.pr is not None or not self.has_pr

    def check_reusable(self) -> None:
        """Refuse a run in the folder that is not the one that this trial would train."""
        run = Run(self.folder)
        if run.config_path.exists() and (other := self._difference_from(run)):
            raise InputError(
                f"{run.folder} was trained with {other}:"
                " choose another --out, or move that run away"
            )
        if run.model_path.exists() and self.arm.recipe.parts.keys() & {"module", "features"}:
            self._load(run.model_path)  # its probes also see what a digest cannot: a data file

    def rehearse(self) -> None:
        """Train on a few games and throw them away, to raise what would refuse the run."""
        with (
            tempfile.TemporaryDirectory(prefix="gammon-") as folder,
            contextlib.suppress(TrainingError),  # the run itself will report it
        ):
            self._train(_shortened(self.config), Run(folder), workers=1)

    def run(self, known: RunResult | None, workers: int) -> RunResult:
        """Train to the end, from wherever it stopped, and measure what is not `known`."""
        from bg.train.learners.hardware import torch_threads

        run = Run(self.folder)
        result = known
        if result is None:
            try:
                self._train(self.config, run, workers)
            except TrainingError as error:  # a rate that is too high is a result, like any other
                return RunResult(folder=self.folder, seed=self.seed, error=str(error))
            last = run.metrics()[-1]
            length = {"games": last["games"], "cpu_seconds": last["cpu_seconds"]}
            result = RunResult(folder=self.folder, seed=self.seed, **length)

        # Left alone, a module would take every core in every process, and they would all crawl.
        with torch_threads(self.arm.config.learner_threads), naming(self.arm.values):
            if result.points_per_game is None:
                result = self._with_match(result, workers)
            if result.pr is None and self.has_pr:
                result = with_pr(result, self._load, workers)
        return result

    def _train(self, config: Config, run: Run, workers: int) -> None:
        how: dict[str, Any] = {"workers": workers, "device": self.device, "progress": False}
        how |= self.arm.recipe.parts
        with _quietly(), naming(self.arm.values):
            if run.config_path.exists():
                resume(run, **how)
            else:
                train(config, run, init=self.init.path if self.init else None, **how)

    def _with_match(self, result: RunResult, workers: int) -> RunResult:
        from bg.arena.match import play_match

        match = play_match(
            self._load(Run(self.folder).model_path),
            self.opponent,
            games=self.match_games,
            seed=self.seed,
            rules=self.arm.config.rules,
            workers=workers,
        )
        figures = {"points_per_game": match.points_per_game, "ci95": match.ci95}
        return RunResult.model_validate(dict(result) | figures)

    def _difference_from(self, run: Run) -> str | None:
        if run.init_path.exists() != bool(self.init):
            return "no --init" if self.init else "--init"
        if self.init and weights_digest(run.init_path) != self.init.digest:
            return "another --init model"
        if run.config != self.config:
            return "other settings"

        provenance = Provenance.read(run)
        if not provenance.setups and not run.model_path.exists():
            return None  # it was stopped before it began
        if part := provenance.other_part(self.arm.recipe.parts):
            return f"other code for the {part}"
        devices = {setup.device for setup in provenance.setups}
        if self.device != "auto" and devices - {self.device}:
            return "another device"
        return None

    def _load(self, model: Path) -> "NetworkPlayer":
        from bg.players.names import load_model

        plugins = Plugins.of(self.arm.recipe.parts)
        return load_model(model, plugins.module, plugins.features)


def _shortened(config: Config) -> Config:
    """Its every stage, in a moment, with nothing measured."""
    stages = [stage.with_length(_REHEARSED_GAMES) for stage in config.stages if not stage.is_empty]
    monitor = MonitorSettings(checks=1, games=0, pr_share=0)
    return config.model_copy(update={"stages": stages, "monitor": monitor})


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """The sweep has said once what each run would say."""
    log = logging.getLogger("bg")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)
