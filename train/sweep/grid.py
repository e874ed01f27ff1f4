"""A sweep's grid: every combination of the values to try, and the names of their folders."""

import itertools
import re
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bg.errors import InputError, quoted
from bg.train.run.config import Config
from bg.train.run.config_file import ConfigSource, config_name, full_names, plain
from bg.train.run.plugins import Part
from bg.train.sweep.result import label

MAX_RUNS = 1000
_LONGEST_NAME = 80


class GridPoint(NamedTuple):
    """One combination of values, and the config that has them."""

    values: dict[str, Any]
    config: Config

    @property
    def folder_name(self) -> str:
        """The values, in characters that every file system keeps apart."""
        text = label(self.values).replace(" ", ",")
        name = re.sub(r"[^a-z0-9_.,=+-]", "_", text)[:_LONGEST_NAME]
        return name if name == text else f"{name}-{_digest(text)}"


def combinations(
    vary: Mapping[str, Sequence[Any]], base: Config, seeds: int
) -> list[dict[str, Any]]:
    """Each way to take one value of every setting.

    >>> combinations({"lambda": [0, 0.7], "batch": [512]}, Config(), seeds=3)
    [{'lambda': 0, 'batch': 512}, {'lambda': 0.7, 'batch': 512}]
    """
    if not vary:
        raise InputError("a sweep needs a setting to vary, such as --vary lambda=0,0.6,1")
    runs = seeds
    columns = []
    for key, values in vary.items():
        if full_names(key, base) == ["seed"]:
            raise InputError("use --seeds to vary the seed")
        if isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
            raise InputError(f"{quoted(key)} needs a list of values to try, not {quoted(values)}")
        runs *= len(values)
        if runs > MAX_RUNS:
            raise InputError(f"a sweep has at most {MAX_RUNS:,} runs, seeds included")
        columns.append([plain(value) for value in values])
    return [dict(zip(vary, values, strict=True)) for values in itertools.product(*columns)]


def check_distinct(grid: list[GridPoint]) -> None:
    seen: dict[str, str] = {}
    for point in grid:
        text = point.config.model_dump_json()
        if text in seen:
            raise InputError(f"{seen[text]} and {label(point.values)} would be the same run")
        seen[text] = label(point.values)


def default_folder(source: ConfigSource, base: Config, parts: Mapping[str, Part]) -> Path:
    """The same for the same runs, so that repeating a command resumes it."""
    settings = base.model_dump_json(exclude_defaults=True)
    code = "".join(f"{name}={part.digest}" for name, part in parts.items())
    return Path("runs", f"sweep-{config_name(source)}-{_digest(settings + code)}")


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
