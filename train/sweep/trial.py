"""One run of a sweep, and the match that measures it."""

import contextlib
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from bg.errors import InputError, TrainingError
from bg.train.api import resume, train
from bg.train.run.config import Config
from bg.train.run.folder import Run
from bg.train.run.plugins import Part, Plugins
from bg.train.run.provenance import Provenance
from bg.train.sweep.result import RunResult

if TYPE_CHECKING:
    from bg.players.network import NetworkPlayer


class Trial(NamedTuple):
    point: int  # its place in the grid
    folder: Path
    config: Config
    parts: dict[str, Part]
    device: str
    opponent: str
    match_games: int

    def check_reusable(self) -> None:
        """Refuse a run in the folder that is not the one that this trial would train."""
        run = Run(self.folder)
        if run.config_path.exists() and (other := self._difference_from(run)):
            raise InputError(
                f"{run.folder} was trained with {other}:"
                " choose another --out, or move that run away"
            )
        if run.model_path.exists() and ("module" in self.parts or "features" in self.parts):
            self._load_network()  # its probes also see what a digest cannot, such as a data file

    def run(self, workers: int) -> RunResult:
        """Train to the end, from wherever it stopped, and then play the match."""
        try:
            with _quietly():
                self._train(workers)
        except TrainingError as error:  # a rate that is too high is a result, and spoils no other
            return RunResult(folder=self.folder, seed=self.config.seed, error=str(error))
        return self._measure(workers)

    def _train(self, workers: int) -> None:
        run = Run(self.folder)
        own: dict[str, Any] = self.parts
        if run.config_path.exists():
            resume(run, workers=workers, device=self.device, progress=False, **own)
        else:
            train(self.config, run, workers=workers, device=self.device, progress=False, **own)

    def _measure(self, workers: int) -> RunResult:
        from bg.arena.match import play_match

        match = play_match(
            self._load_network(),
            self.opponent,
            games=self.match_games,
            seed=self.config.seed,
            rules=self.config.rules,
            workers=workers,
        )
        last = Run(self.folder).metrics()[-1]
        return RunResult(
            folder=self.folder,
            seed=self.config.seed,
            points_per_game=match.points_per_game,
            ci95=match.ci95,
            games=last["games"],
            cpu_seconds=last["cpu_seconds"],
        )

    def _difference_from(self, run: Run) -> str | None:
        if run.config != self.config:
            return "other settings"
        if run.init_path.exists():
            return "--init"

        provenance = Provenance.read(run)
        if not provenance.setups and not run.model_path.exists():
            return None  # it was stopped before it began
        if part := provenance.other_part(self.parts):
            return f"other code for the {part}"
        devices = {setup.device for setup in provenance.setups}
        if self.device != "auto" and devices - {self.device}:
            return "another device"
        return None

    def _load_network(self) -> "NetworkPlayer":
        from bg.players.names import load_model

        plugins = Plugins.of(self.parts)
        return load_model(Run(self.folder).model_path, plugins.module, plugins.features)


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
