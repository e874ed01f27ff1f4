"""Everything needed to go on exactly as if the run had never stopped, as plain values.

There is no random state to save: every draw is keyed by the seed and a count of games.
"""

import logging
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from numpy.typing import NDArray

from bg.engine.checks import checked_boards, public_boards
from bg.errors import InputError, NewerFormatError
from bg.files import move
from bg.nn.model import Model
from bg.nn.run_folder import RunFolder
from bg.nn.tensor_file import read_tensors, write_tensors
from bg.train.run.config import Config, Stage, TimeLimit
from bg.train.run.plugins import Plugins

FORMAT_VERSION = 3
MAX_CHECKPOINT_BYTES = 1_500_000_000
_MODELS = ("model", "weights", "playing")

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Progress:
    stage: int = 0  # the stage under way, or the number of stages once the run is finished
    stage_games: int = 0
    stage_seconds: float = 0.0
    games: int = 0
    positions: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0  # of training alone, on all the workers
    stage_cpu_seconds: float = 0.0  # with any by which the stage before ran over its limit

    def minutes_by(self, limit: TimeLimit) -> tuple[float, float]:
        """On that limit's clock: the time of the whole run, and that of the stage under way."""
        if limit.setting == "minutes":
            return self.seconds / 60, self.stage_seconds / 60
        return self.cpu_seconds / 60, self.stage_cpu_seconds / 60

    def share_of(self, stage: Stage) -> float:
        """How much of the stage under way is done, from 0 to 1."""
        if stage.is_empty:
            return 1
        if not stage.time_limit:
            return min(self.stage_games / stage.games, 1)
        if not self.stage_games:  # it gets a round, however little of its time is left
            return 0
        _, spent = self.minutes_by(stage.time_limit)
        return min(spent / stage.time_limit.minutes, 1)

    def share_of_run(self, config: Config) -> float:
        """Stages count by their likely time. It is exactly 1 after the last round."""
        limit = config.time_limit
        costs: list[float] = [
            getattr(stage, limit.setting) if limit else stage.cost for stage in config.stages
        ]
        left = sum(costs[self.stage + 1 :])
        if self.stage < len(costs):
            left += (1 - self.share_of(config.stages[self.stage])) * costs[self.stage]
        return 1 - left / (sum(costs) or 1)

    def after_round(self, games: int, positions: int) -> Self:
        return replace(
            self,
            games=self.games + games,
            stage_games=self.stage_games + games,
            positions=self.positions + positions,
        )

    def after_seconds(self, seconds: float, cpu_seconds: float) -> Self:
        return replace(
            self,
            seconds=self.seconds + seconds,
            stage_seconds=self.stage_seconds + seconds,
            cpu_seconds=self.cpu_seconds + cpu_seconds,
            stage_cpu_seconds=self.stage_cpu_seconds + cpu_seconds,
        )

    def after_stage(self, stage: Stage) -> Self:
        """CPU time past a stage's limit comes out of the next, so the run keeps to their sum."""
        overrun = 0.0
        if stage.cpu_minutes is not None:
            overrun = max(self.stage_cpu_seconds - 60 * stage.cpu_minutes, 0)
        return replace(
            self,
            stage=self.stage + 1,
            stage_games=0,
            stage_seconds=0.0,
            stage_cpu_seconds=overrun,
        )


@dataclass(frozen=True)
class Checkpoint:
    progress: Progress
    model: Model  # the result so far, which makes the coming round's targets
    weights: Model  # the learner's own, before averaging
    playing: Model  # the result of a round ago, which plays the coming round's games
    learner: Arrays = field(default_factory=dict)  # empty between stages

    @classmethod
    def between_stages(cls, progress: Progress, model: Model) -> Self:
        return cls(progress, model.probed(), model, model)

    def with_code(self, plugins: Plugins) -> Self:
        def loaded(model: Model) -> Model:
            return model.with_code(plugins.module, plugins.features, "this run")

        return replace(
            self,
            model=loaded(self.model),
            weights=loaded(self.weights),
            playing=loaded(self.playing),
        )

    def save(self, folder: Path) -> None:
        tensors = {f"learner/{name}": array for name, array in self.learner.items()}
        for part in _MODELS:
            tensors |= {f"{part}/{name}": w for name, w in getattr(self, part).tensors.items()}
        about = {"progress": asdict(self.progress)} | self.model.design

        run = RunFolder(folder)
        if run.checkpoint_path.exists():
            move(run.checkpoint_path, run.previous_checkpoint_path)
        write_tensors(run.checkpoint_path, "checkpoint", FORMAT_VERSION, about, tensors)

    @classmethod
    def latest(cls, folder: Path) -> Self | None:
        """The newest checkpoint that is whole, or None if the run has saved none yet."""
        run = RunFolder(folder)
        damage = None
        for path in (run.checkpoint_path, run.previous_checkpoint_path):
            if not path.exists():
                continue
            try:
                checkpoint = cls.load(path)
            except NewerFormatError:
                raise
            except InputError as error:
                damage = damage or error
                continue
            if damage:  # out of the way, or the next save would rotate it over the good one
                move(run.checkpoint_path, run.damaged_checkpoint_path)
                logging.getLogger("bg").warning("%s. Using the checkpoint before it.", damage)
            return checkpoint
        if damage:
            raise InputError(f"{damage}, and there is no good checkpoint before it")
        return None

    @classmethod
    def load(cls, path: Path) -> Self:
        about, tensors = read_tensors(path, "checkpoint", FORMAT_VERSION, MAX_CHECKPOINT_BYTES)
        try:
            parts = _by_part(tensors)
            progress = Progress(**about["progress"])
            learner = _with_checked_boards(parts["learner"])
        except (KeyError, TypeError, ValueError, IndexError):
            raise InputError(f"{path} is damaged: parts of it are missing or wrong") from None

        parts["playing"] = parts["playing"] or parts["model"]  # the format leaves it optional
        model = Model.described(about, parts["model"], path)
        about.pop("probes", None)  # they hold for those tensors alone
        weights = Model.described(about, parts["weights"], path)
        playing = Model.described(about, parts["playing"], path)
        return cls(progress, model, weights, playing, learner)


def _by_part(tensors: Arrays) -> dict[str, Arrays]:
    """From labels such as `model/NAME`."""
    parts: dict[str, Arrays] = {part: {} for part in (*_MODELS, "learner")}
    for label, array in tensors.items():
        part, name = label.split("/", 1)
        parts[part][name] = array
    return parts


def _with_checked_boards(learner: Arrays) -> Arrays:
    if not learner:
        return learner
    names = ["boards", "surprises"] if "surprises" in learner else ["boards"]
    return learner | {name: checked_boards(public_boards(learner[name])) for name in names}
