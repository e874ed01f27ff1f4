"""The user's data folder: versioned JSON files that survive crashes and a second open game.

What the user should hear about goes to the `bg` logger, which each view shows in its own way.
"""

import contextlib
import logging
import os
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, TypeVar

import platformdirs
from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, ConfigDict, Field

from bg.errors import GammonError
from bg.files import move, read_text, user_path, write_atomically

MAX_FILE_SIZE = 50_000_000
_LOCK_WAIT = 10  # seconds
MAX_NUMBER = 2**31  # above any that a game stores, and small enough to add up and to show

Count = Annotated[int, Field(ge=0, le=MAX_NUMBER)]

notices = logging.getLogger("bg")


class StorageError(GammonError):
    """A file that cannot be used now. It is left as it is."""


class Record(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class Document(Record):
    """A whole file. A later version only adds keys that have defaults, so it reads the earlier."""

    version: int = Field(default=1, ge=1)  # a subclass's default is the version that it writes


class _Versioned(Record, extra="ignore"):
    version: Count


Stored = TypeVar("Stored", bound=Document)


def data_folder() -> Path:
    if home := os.environ.get("GAMMON_HOME"):
        return user_path(home)
    return platformdirs.user_data_path("gammon", appauthor=False)


def read(path: Path, kind: type[Stored]) -> Stored | None:
    """None if the file is missing, or was damaged and has now been set aside."""
    with _naming_faults("read", path):
        if not path.exists():
            return None
    try:
        text = read_text(path, MAX_FILE_SIZE)
    except GammonError as error:
        raise StorageError(str(error)) from error
    try:
        version = _Versioned.model_validate_json(text).version
        current = kind.model_fields["version"].default
        if version > current:
            raise StorageError(f"{path} is from a newer Gammon (format {version})")
        return kind.model_validate_json(text).model_copy(update={"version": current})
    except ValueError:
        set_aside(path)
        return None


def write(path: Path, document: Document) -> None:
    with _naming_faults("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, document.model_dump_json().encode() + b"\n")


def remove(path: Path) -> None:
    with _naming_faults("remove", path):
        path.unlink(missing_ok=True)


def check_writable(folder: Path) -> None:
    """For a command to call before slow work whose result is to go there."""
    with _naming_faults("write to", folder):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()


def set_aside(path: Path) -> None:
    stamp = f"{time.strftime('%Y%m%d')}-{uuid.uuid4().hex[:8]}"
    aside = path.with_name(f"{path.name}.damaged-{stamp}")
    with _naming_faults("set aside the damaged file", path):
        move(path, aside)
    notices.warning("%s is damaged. It was set aside as %s.", path, aside.name)


def take_lock(path: Path, wait: float = 0) -> BaseFileLock | None:
    """The lock that guards a file, or None if another game has it. It dies with its process."""
    lock = FileLock(path.with_suffix(".lock"), thread_local=False)
    with _naming_faults("write to", path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=wait)
        except Timeout:
            return None
    return lock


def load(path: Path, kind: type[Stored]) -> Stored:
    """A file that all open games share, or an empty one. Even a read-only folder can be read."""
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises if a folder is unreadable)
        return kind()
    # Without the lock, we could set aside a good file that has just replaced a damaged one.
    with locked(path) if os.access(path.parent, os.W_OK) else contextlib.nullcontext():
        return read(path, kind) or kind()


@contextlib.contextmanager
def editing(path: Path, kind: type[Stored]) -> Iterator[Stored]:
    """Change a shared file without losing what another game has written."""
    with locked(path):
        document = read(path, kind) or kind()
        yield document
        write(path, document)


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other games from a file, or from a whole folder."""
    lock = take_lock(path, _LOCK_WAIT)
    if lock is None:
        raise StorageError(f"another program keeps {path} locked")
    try:
        yield
    finally:
        lock.release()


@contextlib.contextmanager
def _naming_faults(action: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"cannot {action} {path}: {error.strerror or error}") from error
