"""A run folder. Nothing here imports numba or torch, so a new run is on disk at once."""

import contextlib
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import filelock
import tomli_w

from bg.errors import GammonError, InputError, TrainingError
from bg.files import read_text, remove_drafts, write_atomically
from bg.nn.run_folder import RunFolder, snapshot_games
from bg.train.run.config import Config
from bg.train.run.config_file import MAX_CONFIG_BYTES, load_config

if TYPE_CHECKING:
    from bg.nn.model import Model

Row: TypeAlias = dict[str, Any]  # of metrics.jsonl

MAX_SNAPSHOTS = 32
_HEADING = "# The settings of a Gammon training run.\n"


class Run(RunFolder):
    """A training run on disk. Wherever a player is named, a Run or its folder will do.

    Args:
        folder: The folder that `gammon train` or `train` made.

    Example:
        >>> _ = bg.train.train("classic", "runs/a", games=16, settings={"monitor.games": 0})
        >>> run = Run("runs/a")
        >>> run.config.seed, run.metrics()[-1]["games"], run.model_path.name
        (1, 16, 'model.safetensors')
    """

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    @property
    def config(self) -> Config:
        """Every setting, as config.toml has it."""
        self._check_is_run()
        return load_config(self.config_path)

    def metrics(self) -> list[Row]:
        """The rows of metrics.jsonl, oldest first."""
        self._check_is_run()
        if not self.metrics_path.exists():
            return []
        rows = []
        for line in self.metrics_path.read_bytes().splitlines():
            with contextlib.suppress(ValueError):  # a kill can cut the last line short
                rows.append(json.loads(line))
        return [row for row in rows if isinstance(row, dict) and "games" in row]

    def _check_is_run(self) -> None:
        name = self.config_path.name
        if not self.config_path.is_file():
            raise InputError(f"{self.folder} is not a run folder: it has no {name}")
        if self.metrics_path.exists():
            return
        if _HEADING not in read_text(self.config_path, MAX_CONFIG_BYTES):
            raise InputError(f"{self.folder} is not a run folder: Gammon did not write its {name}")


class RunWriter(Run):
    """The one process that may change a run."""

    @classmethod
    def unused(cls, name: str) -> Self:
        """`runs/NAME`, or with the first number after it that is free."""
        run = cls(Path("runs", name))
        number = 1
        while not run._is_free():
            number += 1
            run = cls(Path("runs", f"{name}-{number}"))
        return run

    @contextlib.contextmanager
    def created(self, config: Config, init: "Model | None") -> Iterator[None]:
        """Make the run and hold its lock. If it is refused before its first game, it is unmade."""
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{self.folder} is a file, and a run needs a folder")
        self._check_unused()
        with new_folder(self.folder), self._locked():
            self._check_unused()
            try:
                if init:
                    init.save(self.init_path)
                else:
                    self.init_path.unlink(missing_ok=True)
                self.write_config(config)
                yield
            except Exception:
                if not self.metrics_path.exists():
                    for path in (self.config_path, self.init_path, self.provenance_path):
                        path.unlink(missing_ok=True)
                raise

    @contextlib.contextmanager
    def reopened(self) -> Iterator[None]:
        """Hold the lock of a run that exists."""
        self._check_is_run()
        with self._locked():
            remove_drafts(self.folder)
            remove_drafts(self.snapshots_path)
            yield

    @contextlib.contextmanager
    def amended(self, config: Config, provenance: bytes) -> Iterator[None]:
        """Record what the run goes on with. If the trainer refuses that, the old record is back."""
        paths = self.config_path, self.provenance_path
        before = {path: path.read_bytes() if path.exists() else None for path in paths}
        saved = self._last_saved()
        try:
            if config != self.config:  # or the user's comments would go for nothing
                self.write_config(config)
            write_atomically(self.provenance_path, provenance)
            yield
        except GammonError as error:
            if not isinstance(error, TrainingError) and self._last_saved() == saved:
                _put_back(before)
            raise

    def write_config(self, config: Config) -> None:
        text = _HEADING + tomli_w.dumps(config.as_table())
        write_atomically(self.config_path, text.encode())

    def add_snapshot(self, model: "Model", games: int) -> None:
        self.snapshots_path.mkdir(exist_ok=True)
        model.save(self.snapshot_path(games))
        paths = self.snapshots()
        if len(paths) > MAX_SNAPSHOTS:  # drop the one whose neighbours are most alike
            ages = [snapshot_games(path) + 1 for path in paths]
            inner = range(1, len(paths) - 1)
            most_crowded = min(inner, key=lambda i: ages[i + 1] / ages[i - 1])
            paths[most_crowded].unlink()

    def drop_snapshots_after(self, games: int) -> None:
        for path in self.snapshots():
            if snapshot_games(path) > games:
                path.unlink()

    def _last_saved(self) -> int | None:
        return self.checkpoint_path.stat().st_mtime_ns if self.checkpoint_path.exists() else None

    def _is_free(self) -> bool:
        """A kill before the config was written leaves at most a lock, drafts and the init model."""
        if not self.folder.is_dir():
            return not self.folder.exists()
        names = {path.name for path in self.folder.iterdir()}
        ours = {self.init_path.name} if self.lock_path.name in names else set()
        return all(name.startswith(".") for name in names - ours)

    def _check_unused(self) -> None:
        if self.config_path.exists():
            raise InputError(
                f"{self.folder} already holds a run: use --resume, or choose another --out"
            )
        if not self._is_free():
            raise InputError(f"{self.folder} is not empty: choose another --out")

    def _locked(self) -> contextlib.AbstractContextManager[None]:
        return locked(self.lock_path, f"another trainer is running in {self.folder}")


def _put_back(contents: dict[Path, bytes | None]) -> None:
    """None stands for a file that was not there."""
    for path, data in contents.items():
        if data is None:
            path.unlink(missing_ok=True)
        else:
            write_atomically(path, data)


@contextlib.contextmanager
def locked(path: Path, refusal: str) -> Iterator[None]:
    """Hold a lock file, or refuse at once. If it is alone in its folder at the end, it goes."""
    lock = filelock.FileLock(path, timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(refusal) from None
    try:
        yield
    finally:
        lock.release()
        with contextlib.suppress(OSError):
            if list(path.parent.iterdir()) == [path]:
                path.unlink()


@contextlib.contextmanager
def new_folder(folder: Path) -> Iterator[None]:
    """Make a folder and its parents. Those that were made and are empty at the end go again."""
    made = list(itertools.takewhile(lambda path: not path.exists(), (folder, *folder.parents)))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    finally:
        for path in made:
            with contextlib.suppress(OSError):
                path.rmdir()
