"""What a training run is told to do: its settings, their ranges and their defaults."""

import math
import numbers
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from bg.errors import InputError, quoted
from bg.nn.limits import MAX_HIDDEN_LAYERS, MAX_WIDTH

FORMAT_VERSION = 1
MAX_GAMES = 10**12
MAX_MINUTES = 10**6
MAX_STAGES = 1000
MAX_REPLAY = 4_000_000
SMALL_MISS = 0.02  # a comparison that is out by more costs in proportion, and not by the square
SILENT = 1e-9  # added to the sum of a layer's activations, in case none fires

_OF_EXACT_STAGES = ("replies", "chain", "final_chain", "runners_up", "strays", "comparison_loss")

Share = Annotated[float, Field(ge=0, le=1)]
Width = Annotated[int, Field(ge=1, le=MAX_WIDTH)]


class TimeLimit(NamedTuple):
    """A length that is given as a time, and not in games."""

    setting: Literal["minutes", "cpu_minutes"]  # by the wall clock, or in CPU time
    minutes: float

    @classmethod
    def of(cls, minutes: float | None, cpu_minutes: float | None) -> Self | None:
        if minutes is not None:
            return cls("minutes", minutes)
        if cpu_minutes is not None:
            return cls("cpu_minutes", cpu_minutes)
        return None

    @property
    def option(self) -> str:
        return "--" + self.setting.replace("_", "-")

    def __str__(self) -> str:
        unit = "minute" if self.setting == "minutes" else "CPU-minute"
        number = f"{self.minutes:g}"
        return f"{number} {unit}{'' if number == '1' else 's'}"


class ConfigSection(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    def as_table(self) -> dict[str, Any]:
        """The settings as they are written in TOML."""
        return self.model_dump(by_alias=True, exclude_none=True)


class NetworkSettings(ConfigSection):
    inputs: Literal["extended", "raw"] = "extended"
    hidden: list[Width] = Field(default=[256, 128, 64], min_length=1, max_length=MAX_HIDDEN_LAYERS)
    activation: Literal["relu2", "relu", "sigmoid"] = "relu2"
    pruner: bool = True
    deep_pruner: bool = False
    bearoff: bool = True


class Stage(ConfigSection):
    """docs/training.md explains each setting."""

    kind: Literal["sampled", "exact"] = "sampled"
    games: int = Field(default=100_000, ge=0, le=MAX_GAMES)
    minutes: float | None = Field(default=None, ge=0, le=MAX_MINUTES)
    cpu_minutes: float | None = Field(default=None, ge=0, le=MAX_MINUTES)
    grow_to: list[Width] = Field(default=[], max_length=MAX_HIDDEN_LAYERS)

    # Self-play
    round: int = Field(default=512, ge=1, le=16_384)
    plays: int = Field(default=4, ge=1, le=64)
    explore: Share = 0.0
    openings: Share = 1.0
    races: Share = 1.0
    varied: Share = 0.0
    containment: Share = 0.0
    back_games: Share = 0.0
    shuffled: Share = 0.0
    revisits: Share = 0.0
    averaging: float = Field(default=0.0, ge=0, le=0.999)

    # Targets
    lambda_: Share = Field(default=0.6, alias="lambda")
    replies: int = Field(default=2, ge=1, le=64)
    within: float = Field(default=0.12, ge=0, le=6)
    positions: float = Field(default=1.0, ge=0.01, le=1)
    lessons: Share = 0.06
    chain: Share = 0.0
    final_chain: Share = 0.0
    runners_up: int = Field(default=0, ge=0, le=7)
    strays: Share = 0.0

    # Learning
    optimiser: Literal["muon", "soap", "adam", "sgd"] = "muon"
    rate: float = Field(default=0.004, gt=0, le=100)
    schedule: Literal["linear", "cosine", "constant"] = "linear"
    final_rate: float = Field(default=0.0, ge=0, le=100)
    pruner_rate: float = Field(default=0.03, gt=0, le=100)
    momentum: float = Field(default=0.9, ge=0, le=0.999)
    weight_decay: Share = 0.01
    equity_loss: float = Field(default=0.0, ge=0, le=100)
    huber: float = Field(default=0.0, ge=0, le=100)
    comparison_loss: float = Field(default=0.0, ge=0, le=100)
    sparsity: Share = 0.0
    centring: bool = True
    batch: int = Field(default=2048, ge=1, le=32_768)
    shards: int = Field(default=1, ge=1, le=256)
    replay: int = Field(default=65_536, ge=1, le=MAX_REPLAY)
    reuse: float = Field(default=1.0, gt=0, le=100)

    @model_validator(mode="after")
    def _check_starts(self) -> Self:
        if round(self.made_up, 9) > 1:
            shares = "varied, containment, back_games and shuffled"
            raise ValueError(f"{shares} add up to more than 1: to {self.made_up:g}")
        return self

    @model_validator(mode="after")
    def _check_time_limit(self) -> Self:
        if self.minutes is not None and self.cpu_minutes is not None:
            raise ValueError("give minutes or cpu_minutes, not both")
        return self

    @property
    def time_limit(self) -> TimeLimit | None:
        """The stage's length, unless its games decide that."""
        return TimeLimit.of(self.minutes, self.cpu_minutes)

    def with_length(self, games: int, limit: TimeLimit | None = None) -> Self:
        length: dict[str, Any] = {"games": games, "minutes": None, "cpu_minutes": None}
        if limit:
            length[limit.setting] = float(limit.minutes)
        return self.model_copy(update=length)

    @property
    def made_up(self) -> float:
        """The share of games that start from a made-up position."""
        return self.varied + self.containment + self.back_games + self.shuffled

    @property
    def is_empty(self) -> bool:
        return not (self.time_limit.minutes if self.time_limit else self.games)

    @property
    def cost(self) -> float:
        """Roughly the stage's time, in units of one sampled game."""
        return self.games * self.cost_of_a_game

    @property
    def cost_of_a_game(self) -> float:
        if self.kind == "sampled":
            return 1
        backups = 1 if self.chain or self.final_chain else self.positions
        backups += self.positions * self.runners_up / 3  # most turns have no close play
        backups += self.positions * self.strays / 6  # one roll in six is a double
        return 1 + 7 * backups

    def unused(self, name: str) -> str | None:
        """Why the setting of this name, as TOML spells it, does nothing in this stage, if so."""
        if name == "lambda" and self.kind == "exact":
            return "only a sampled stage uses it"
        if name in _OF_EXACT_STAGES and self.kind == "sampled":
            return "only an exact stage uses it"
        if name == "comparison_loss" and not self.runners_up:
            return "runners_up is 0"
        if name == "final_rate" and self.schedule == "constant":
            return "the schedule is constant"
        if name == "weight_decay" and self.optimiser == "sgd":
            return "sgd takes no decay"
        return None


class MonitorSettings(ConfigSection):
    """docs/runs.md explains each setting."""

    checks: int = Field(default=8, ge=1, le=1000)
    pr_share: Share = 0.015
    opponent: str = "normal"
    games: int = Field(default=100, ge=0, le=10**6)
    rival: str = "net"
    rival_share: float = Field(default=0.02, ge=0, le=0.5)
    final_opponent: str = "net"
    final_games: int = Field(default=400, ge=0, le=10**7)


class Config(ConfigSection):
    version: int = Field(default=FORMAT_VERSION, ge=1, le=FORMAT_VERSION)
    seed: int = Field(default=1, ge=0, le=2**63 - 1)
    rules: Literal["standard", "casual"] = "standard"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    autograd: bool = False
    learner_threads: int = Field(default=1, ge=1, le=256)
    network: NetworkSettings = NetworkSettings()
    monitor: MonitorSettings = MonitorSettings()
    stages: list[Stage] = Field(default=[Stage()], min_length=1, max_length=MAX_STAGES)

    @model_validator(mode="after")
    def _check_stages(self) -> Self:
        if all(stage.is_empty for stage in self.stages):
            raise ValueError("stages: every stage has 0 games, so there is nothing to train")
        for number, stage in enumerate(self.stages):
            if stage.grow_to and len(stage.grow_to) != len(self.network.hidden):
                raise ValueError(
                    f"stages.{number}.grow_to must have as many layers as network.hidden"
                )
            if stage.sparsity and self.network.activation != "relu2":
                raise ValueError(f"stages.{number}.sparsity needs network.activation to be relu2")
        return self

    @property
    def games(self) -> int:
        return sum(stage.games for stage in self.stages)

    @property
    def time_limit(self) -> TimeLimit | None:
        """The run's length, if one clock decides it in every stage."""
        limits = [stage.time_limit for stage in self.stages if stage.time_limit]
        if len(limits) < len(self.stages) or len({limit.setting for limit in limits}) > 1:
            return None
        return TimeLimit(limits[0].setting, sum(limit.minutes for limit in limits))

    def shapes(self, first: list[int] | None = None) -> list[list[int]]:
        """The hidden layers' widths at the start, and then in each stage, even a skipped one.

        `first` replaces the config's own widths, as a wider `--init` model does.
        """
        shapes = [first or self.network.hidden]
        for stage in self.stages:
            widths = shapes[-1]
            shapes.append(list(map(max, widths, stage.grow_to or widths)))
        return shapes

    def scaled(
        self, games: int | None, minutes: float | None, cpu_minutes: float | None = None
    ) -> Self:
        """The same stages in the same proportions, at another total length."""
        check_length(games, minutes, cpu_minutes)
        limit = TimeLimit.of(minutes, cpu_minutes)
        if games is None and limit is None:
            return self
        if not self.games:
            raise InputError("the stages have no games to scale: give each stage its games")
        stages = self._timed_stages(limit) if limit else self._counted_stages(games or 0)
        return self.model_copy(update={"stages": stages})

    def _counted_stages(self, games: int) -> list[Stage]:
        """Each stage's end is rounded, and not its length, so that the lengths add up."""
        stages = []
        before = 0
        for stage in self.stages:
            start = before * games // self.games
            end = (before + stage.games) * games // self.games
            stages.append(stage.with_length(int(end - start)))
            before += stage.games
        return stages

    def _timed_stages(self, limit: TimeLimit) -> list[Stage]:
        total = sum(stage.cost for stage in self.stages)
        stages = []
        for stage in self.stages:
            part = TimeLimit(limit.setting, limit.minutes * stage.cost / total)
            stages.append(stage.with_length(stage.games, part))
        return stages

    def extended_by_games(self, games: int) -> Self:
        """With the last stage that did anything run once more, for this many games."""
        last = self._last_stage()
        return self._extended(last.with_length(games), games / (last.games or games))

    def extended_by_time(self, limit: TimeLimit, minutes_so_far: float) -> Self:
        """The same for a time. `minutes_so_far` are the whole run's, by the same clock."""
        last = self._last_stage()
        share = limit.minutes / (getattr(last, limit.setting) or minutes_so_far or limit.minutes)
        games = min(max(round(last.games * share), 1), MAX_GAMES)
        return self._extended(last.with_length(games, limit), share)

    def _last_stage(self) -> Stage:
        return next(stage for stage in reversed(self.stages) if not stage.is_empty)

    def _extended(self, again: Stage, share: float) -> Self:
        """`again` repeats a stage, for this share of its length.

        A short extension at the full rate would undo more than it could mend, so its rate is lower.
        """
        if len(self.stages) == MAX_STAGES:
            raise InputError(
                f"a run has at most {MAX_STAGES:,} stages: start a new one with --init"
            )
        highest = max(stage.rate for stage in self.stages if stage.kind == again.kind)
        rate = min(again.rate * math.sqrt(share), highest)
        again = again.model_copy(update={"rate": rate, "final_rate": min(again.final_rate, rate)})
        return self.model_copy(update={"stages": [*self.stages, again]})


def check_length(games: int | None, minutes: float | None, cpu_minutes: float | None) -> None:
    lengths = {"--games": games, "--minutes": minutes, "--cpu-minutes": cpu_minutes}
    given = [option for option, length in lengths.items() if length is not None]
    if len(given) > 1:
        raise InputError(f"give {given[0]} or {given[1]}, not both")
    if games is not None and not (isinstance(games, numbers.Integral) and 1 <= games <= MAX_GAMES):
        raise InputError(f"games must be a whole number from 1 to {MAX_GAMES:,}, not {games}")

    limit = TimeLimit.of(minutes, cpu_minutes)
    if limit and not (isinstance(limit.minutes, numbers.Real) and 0 < limit.minutes <= MAX_MINUTES):
        raise InputError(
            f"{limit.option} must be a number above 0 and at most {MAX_MINUTES:,},"
            f" not {quoted(limit.minutes)}"
        )
