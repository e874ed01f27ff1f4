"""Reading text as people save it, and writing files that survive a crash."""

import errno
import os
import shlex
import shutil
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import platformdirs

from bg.errors import InputError

_PIECE = 1 << 16  # bytes
_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.5, 1, 1, 2)  # seconds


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
    """The whole file, unless it has more than `limit` bytes. Memory follows the file's size."""
    pieces = []
    count = 0
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # a pipe reports none
            while max(size, count) <= limit and (piece := file.read(max(size - count, _PIECE))):
                pieces.append(piece)
                count += len(piece)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if max(size, count) > limit:
        raise InputError(f"{path} is larger than the limit of {limit / 1e6:g} MB")
    return b"".join(pieces)


def read_text(path: Path, limit: int) -> str:
    """The whole file as `decode` reads it, unless it has more than `limit` bytes."""
    return decode(read_bytes(path, limit))


def decode(data: bytes) -> str:
    """Text in UTF-8, UTF-16 or Windows-1252, with any line ends turned into LF."""
    text = data.decode(errors="replace")
    # What Gammon stores is UTF-8, and is not left to a guess: for a short file, that can be wrong.
    if "\0" in text or text.encode() != data:
        from charset_normalizer import from_bytes

        # UTF-16 has zero bytes. Without this, a damaged byte can make a file pass for Chinese.
        wide = ["utf_16", "utf_16_le", "utf_16_be"] if "\0" in text else []
        # Rows of numbers are no prose, so the threshold for looking like a mess is lenient.
        matches = from_bytes(data, cp_isolation=["utf_8", "cp1252", *wide], threshold=0.9)
        text = str(matches.best() or text)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def remove_drafts(folder: Path) -> None:
    """Clear what `write_atomically` leaves if it is killed. Nobody else may be writing there."""
    for draft in folder.glob(f".*.{'[0-9a-f]' * 8}.tmp"):
        draft.unlink()


def write_atomically(path: Path, data: bytes) -> None:
    """After a crash at any moment, `path` holds either all the old bytes or all the new."""
    with _drafting(path) as file:
        file.write(data)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write that takes the place of `path` only if the block ends without an error.

    It is for a path that a user names: a link is followed, the old file's permissions are kept,
    and a device or pipe is written directly.
    """
    if path.exists() and not path.is_file():
        with _naming(path), path.open("wb") as device:
            yield device
        return
    target = Path(os.path.realpath(path))
    if target.exists() and not os.access(target, os.W_OK):  # renaming would not notice
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    with _drafting(target) as file:
        if target.exists():
            with suppress(OSError):  # some disks have no permissions
                shutil.copymode(target, file.name)
        yield file


def sync(descriptor: int) -> None:
    """Put a file or folder on the disk. Some network and shared disks cannot, which is no fault."""
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.ENOSYS):
            raise


def move(source: Path, target: Path) -> None:
    """`source.replace(target)`. Windows refuses while a reader has either open, so it waits."""
    for pause in _PAUSES if sys.platform == "win32" else ():
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


@contextmanager
def _drafting(path: Path) -> Iterator[BinaryIO]:
    # The draft's name is cut, so that it fits wherever the file's own does.
    draft = path.with_name(f".{path.name[:48]}.{uuid.uuid4().hex[:8]}.tmp")
    with _naming(path, draft):
        try:
            with draft.open("wb") as file:
                yield file
                file.flush()
                sync(file.fileno())
            move(draft, path)
        finally:
            draft.unlink(missing_ok=True)
        # The new name is durable only once its folder is synced. Windows cannot open a folder.
        with suppress(PermissionError):
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                sync(folder)
            finally:
                os.close(folder)


@contextmanager
def _naming(path: Path, draft: Path | None = None) -> Iterator[None]:
    """Make a system error name the file that was meant, where it names its draft or nothing."""
    try:
        yield
    except OSError as error:
        if error.errno and (error.filename is None or str(error.filename) == str(draft)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise


def is_library(file: str) -> bool:
    """Whether this source file was installed, and so is not a user's own."""
    return any(folder in Path(file).parts for folder in ("site-packages", "dist-packages"))
