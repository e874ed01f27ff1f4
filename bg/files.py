"""Reading text as people save it, and writing files that survive a crash."""

import codecs
import os
import shlex
import subprocess
import uuid
from pathlib import Path

import platformdirs

from bg.errors import InputError


def cache_folder() -> Path:
    """Holds only what can be computed again."""
    return platformdirs.user_cache_path("gammon", appauthor=False)


def user_path(name: "str | os.PathLike[str]") -> Path:
    """With `~` expanded. Unlike `Path.expanduser`, an unknown user is just part of the name."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def shell_word(path: Path) -> str:
    """A path as it must be typed in a command."""
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(str(path))


def read_bytes(path: Path, limit: int) -> bytes:
    """The whole file, unless it has more than `limit` bytes."""
    try:
        with path.open("rb") as file:
            too_big = os.fstat(file.fileno()).st_size > limit
            data = b"" if too_big else file.read(limit + 1)  # a pipe reports no size
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if too_big or len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit / 1e6:g} MB")
    return data


def read_text(path: Path, limit: int) -> str:
    """Text in UTF-8, UTF-16 or Windows-1252, with any line ends turned into LF."""
    return _decode(read_bytes(path, limit)).replace("\r\n", "\n").replace("\r", "\n")


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    # Without a BOM, UTF-16 shows by the zero half of every ASCII character.
    even, odd = data[0::2].count(0), data[1::2].count(0)
    if max(even, odd) > len(data) / 4:
        return data.decode("utf-16-le" if odd > even else "utf-16-be", errors="replace")
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def remove_drafts(folder: Path) -> None:
    """Clear what `write_atomically` leaves if it is killed. Nobody else may be writing there."""
    for draft in folder.glob(f".*.{'[0-9a-f]' * 8}.tmp"):
        draft.unlink()


def write_atomically(path: Path, data: bytes) -> None:
    """After a crash at any moment, `path` holds either all the old bytes or all the new."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:  # name the file that was meant
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)
    if os.name == "posix":  # the new name is durable only once its folder is synced
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
