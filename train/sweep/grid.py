"""A sweep's grid: an arm for every combination of the choices, and the names of their folders."""

import contextlib
import itertools
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bg.errors import InputError, quoted
from bg.train.run.config import Config
from bg.train.run.config_file import ConfigSource, config_name, full_names, load_config
from bg.train.run.plugins import Part
from bg.train.sweep.arms import label
from bg.train.sweep.choices import Choice, checksum, choices_for, config_choices

MAX_RUNS = 1000
_LONGEST_NAME = 80


class Recipe(NamedTuple):
    """What a run is trained by, apart from its first weights."""

    source: ConfigSource
    settings: dict[str, Any]
    length: dict[str, Any]  # the arguments of `Config.scaled`
    parts: dict[str, Part]

    def config(self) -> Config:
        return load_config(self.source, self.settings).scaled(**self.length)

    def changed_by(self, choice: Choice) -> "Recipe":
        return Recipe(
            source=self.source if choice.source is None else choice.source,
            settings={**self.settings, **choice.settings},
            length=self.length,
            parts={**self.parts, **choice.parts},
        )


class Arm(NamedTuple):
    """One combination of choices."""

    choices: dict[str, Choice]
    recipe: Recipe
    config: Config  # the recipe's, with its network widened to any `--init` model's

    @property
    def values(self) -> dict[str, Any]:
        return {key: choice.shown for key, choice in self.choices.items()}

    @property
    def folder_name(self) -> str:
        """The choices, in characters that every file system keeps apart."""
        filed = {key: choice.filed_as for key, choice in self.choices.items()}
        text = label(filed).replace(" ", ",")
        name = re.sub(r"[^a-z0-9_.,=+-]", "_", text)[:_LONGEST_NAME]
        return name if name == text else f"{name}-{checksum(text)}"

    @property
    def identity(self) -> str:
        """Equal for arms that would train the same runs."""
        timed = {at: {"games"} for at, stage in enumerate(self.config.stages) if stage.time_limit}
        config = self.config.model_dump_json(exclude={"seed": True, "stages": timed})
        code = {name: (part.name.lower(), part.digest) for name, part in self.recipe.parts.items()}
        return f"{config} {sorted(code.items())}"


def arms_of(
    base: Recipe, sources: Sequence[ConfigSource], vary: Mapping[str, Any], seeds: int
) -> list[Arm]:
    """Each way to take one config and one value for every key. The last key changes fastest."""
    _check_vary(base, len(sources), vary, seeds)
    columns = {"config": config_choices(sources)} if len(sources) > 1 else {}
    for key, values in vary.items():
        columns[key] = choices_for(key, values)

    arms = []
    for choices in itertools.product(*columns.values()):
        recipe = base
        for choice in choices:
            recipe = recipe.changed_by(choice)
        arms.append(Arm(dict(zip(columns, choices, strict=True)), recipe, recipe.config()))
    return arms


def _check_vary(base: Recipe, configs: int, vary: Mapping[str, Any], seeds: int) -> None:
    if not isinstance(vary, Mapping):
        raise InputError(f"vary must be a dict, such as {{'lambda': [0, 1]}}, not {quoted(vary)}")
    if not vary and configs < 2:
        raise InputError(
            "a sweep needs a setting to vary, such as --vary lambda=0,0.6,1, or a second config"
        )
    config = base.config()
    runs = seeds * configs
    for key, values in vary.items():
        if full_names(key, config) == ["seed"]:
            raise InputError("use --seeds to vary the seed")
        if key == "config":
            raise InputError("to vary the config, name several, as in: gammon sweep quick sampled")
        if key in base.parts:
            raise InputError(f"your {key} is given for every run and is also varied: choose one")
        if isinstance(values, str) or not isinstance(values, Collection) or not len(values):
            raise InputError(f"{quoted(key)} needs a list of values to try, not {quoted(values)}")
        runs *= len(values)
    if runs > MAX_RUNS:
        raise InputError(f"a sweep has at most {MAX_RUNS:,} runs, seeds included")


def check_distinct(arms: list[Arm]) -> None:
    seen: dict[str, Arm] = {}
    for arm in arms:
        earlier = seen.setdefault(arm.identity, arm)
        if earlier is not arm:
            names = f"{label(earlier.values)} and {label(arm.values)}"
            raise InputError(f"{names} would be the same run")


def default_folder(base: Recipe, init_digest: str) -> Path:
    """The same whatever is varied, so that repeating or widening a command reuses its runs."""
    settings = base.config().model_dump_json(exclude_defaults=True)
    code = "".join(f"{name}={part.digest}" for name, part in base.parts.items())
    digest = checksum(settings + code + init_digest)
    return Path("runs", f"sweep-{config_name(base.source)}-{digest}")


@contextlib.contextmanager
def naming(values: dict[str, Any]) -> Iterator[None]:
    """A refusal says which arm it is about, if any values are given to name it by."""
    try:
        yield
    except InputError as error:
        if not values:
            raise
        raise type(error)(f"{label(values)}: {error}") from error
