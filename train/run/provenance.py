"""What a run was trained with, besides its config: the software, the hardware, the user's code."""

import json
import logging
import platform
import re
from collections.abc import Collection, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any, Literal, Self

import pydantic

from bg.errors import InputError, NewerFormatError
from bg.files import read_text
from bg.nn.run_folder import RunFolder
from bg.train.run.plugins import Part

FORMAT_VERSION = 1
MAX_BYTES = 10_000_000
_log = logging.getLogger("bg")


class RunSetup(pydantic.BaseModel):
    """What trained a run from this count of games on."""

    games: int
    gammon: str
    torch: str
    cpu: str
    device: Literal["cpu", "cuda"]
    precision: Literal["float32", "bfloat16"]
    code: dict[str, str] = {}  # a digest of each of the user's parts, if the release recorded any

    @classmethod
    def here(cls, games: int, device: str, precision: str, parts: Mapping[str, Part]) -> Self:
        return cls.model_validate(
            {
                "games": games,
                "gammon": metadata.version("gammon-selfplay"),
                "torch": metadata.version("torch"),
                "cpu": cpu_name(),
                "device": device,
                "precision": precision,
                "code": {name: part.digest for name, part in parts.items()},
            }
        )

    def changes_from(self, before: Self) -> list[str]:
        changes = [
            f"{key} was {getattr(before, key)} and is now {value}"
            for key, value in self
            if key not in ("games", "code") and value != getattr(before, key)
        ]
        return changes + [
            f"the code of your {name} has changed"
            for name, digest in before.code.items()
            if digest != self.code.get(name)
        ]


class Provenance(pydantic.BaseModel):
    version: int = FORMAT_VERSION
    setups: list[RunSetup] = []
    plugins: dict[str, str] = {}  # their names, for people to read: nothing is loaded by them
    config: dict[str, Any] = {}  # as it was last trained with, to tell what has been edited since

    @classmethod
    def read(cls, run: RunFolder) -> Self:
        """The run's record. It is empty if the run has none that can be read."""
        path = run.provenance_path
        if not path.exists():
            return cls()
        try:
            table = json.loads(read_text(path, MAX_BYTES))
            if table["version"] <= FORMAT_VERSION:
                return cls.model_validate(table)
        except (ValueError, KeyError, TypeError, RecursionError):
            _log.warning("%s is damaged, so the run's record starts again.", path)
            return cls()
        raise NewerFormatError(f"{path} is from a newer Gammon: upgrade to open it")

    def as_bytes(self) -> bytes:
        return self.model_dump_json(indent=2).encode() + b"\n"

    def continued(self, setup: RunSetup, plugins: dict[str, str], config: dict[str, Any]) -> Self:
        """With a run's next stretch. A setup that trained nothing, or is the same, adds nothing."""
        setups = [earlier for earlier in self.setups if earlier.games < setup.games]
        if not setups or setup.changes_from(setups[-1]) or setup.code != setups[-1].code:
            setups.append(setup)
        return type(self)(setups=setups, plugins=plugins, config=config)

    def check_plugins(self, plugins: Collection[str]) -> None:
        """A run that went on with other parts than it began with would be neither experiment."""
        for part, name in self.plugins.items():
            if part not in plugins:
                raise InputError(f"this run was trained with your {part}, {name}: give --{part}")
        for part in plugins:
            if self.setups and part not in self.plugins:
                raise InputError(f"this run was trained without your {part}: start a new one")

    def other_part(self, parts: Mapping[str, Part]) -> str | None:
        """Which of the user's parts was not as given for all of the run, if any.

        Where no digests were recorded, the names are all that there is to go by.
        """
        for name in sorted(self.plugins.keys() | parts.keys()):
            if name not in parts or name not in self.plugins:
                return name
            for setup in self.setups:
                if setup.code and setup.code.get(name) != parts[name].digest:
                    return name
                if not setup.code and self.plugins[name] != parts[name].name:
                    return name
        return None


def cpu_name() -> str:
    """The model as its maker names it. Outside Linux, whatever Python knows of it."""
    path = Path("/proc/cpuinfo")
    text = path.read_text("utf-8") if path.exists() else ""
    found = re.search(r"^model name\s*: (.+)", text, re.M)
    return found[1] if found else platform.processor() or platform.machine()
