"""Where each file of a training run lies. Nothing else spells these names.

It imports neither numba nor torch, so that a new run is on disk at once.
"""

import os
from pathlib import Path
from typing import Self

from bg.files import user_path

_SNAPSHOTS = "snapshots"
_SNAPSHOT_PREFIX = "games-"
_EVENTS = "events.out.tfevents.gammon"


class RunFolder:
    """The paths in a run folder, whether or not they exist."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        folder = user_path(folder)
        self.folder = folder
        self.model_path = folder / "model.safetensors"
        self.init_path = folder / "init.safetensors"
        self.config_path = folder / "config.toml"
        self.provenance_path = folder / "provenance.json"
        self.metrics_path = folder / "metrics.jsonl"
        self.checkpoint_path = folder / "checkpoint.safetensors"
        self.previous_checkpoint_path = folder / "checkpoint-previous.safetensors"
        self.damaged_checkpoint_path = folder / "checkpoint.safetensors.damaged"
        self.snapshots_path = folder / _SNAPSHOTS
        self.lock_path = folder / ".lock"

    @classmethod
    def of_snapshots(cls, folder: Path) -> Self | None:
        """The run whose snapshots lie in `folder`, or None if it is named as no such folder."""
        return cls(folder.parent) if folder.name == _SNAPSHOTS else None

    def __fspath__(self) -> str:
        return str(self.folder)

    def snapshot_path(self, games: int) -> Path:
        return self.snapshots_path / f"{_SNAPSHOT_PREFIX}{games:09d}.safetensors"

    def snapshots(self) -> list[Path]:
        """Models from along the way, oldest first."""
        paths = self.snapshots_path.glob(f"{_SNAPSHOT_PREFIX}*[0-9].safetensors")
        return sorted(paths, key=snapshot_games)

    def events_paths(self) -> list[Path]:
        """TensorBoard's files, in the order that it reads them."""
        return sorted(self.folder.glob(f"{_EVENTS}*"))

    def next_events_path(self) -> Path:
        endings = [path.suffix[1:] for path in self.events_paths()]
        if not endings:
            return self.folder / _EVENTS
        last = max(int(ending) if ending.isdecimal() else 1 for ending in endings)
        return self.folder / f"{_EVENTS}.{last + 1:06d}"


def snapshot_games(snapshot: Path) -> int:
    """The games of training that a snapshot's name states, or 0."""
    digits = snapshot.stem.removeprefix(_SNAPSHOT_PREFIX)
    return int(digits) if digits.isdecimal() else 0
