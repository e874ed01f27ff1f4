"""Finding the match files that a user means by names, folders and patterns."""

import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from bg.errors import InputError, quoted
from bg.files import user_path
from bg.formats.match_files import SUFFIXES

MAX_FILES = 100_000


def is_one_file(names: Sequence[str]) -> bool:
    """Whether the names are no list, folder or pattern, whatever one of those would hold."""
    return len(names) == 1 and not _is_folder(user_path(names[0])) and not _is_pattern(names[0])


def find_files(names: Iterable[str]) -> list[Path]:
    """Each named file once, and the match files in and below each named folder.

    A name with `*` or `?` is expanded here, since a Windows shell leaves that to the program. One
    that finds nothing is kept, so that reading it names the fault.
    """
    found: dict[str, Path] = {}
    for name in names:
        for file in _files_named(name):
            found.setdefault(os.path.realpath(file), file)
            if len(found) > MAX_FILES:
                raise InputError(f"{quoted(name)} passes the limit of {MAX_FILES:,} files")
    return list(found.values())


def _files_named(name: str) -> Iterator[Path]:
    paths = [user_path(name)]
    if _is_pattern(name):
        pattern = str(paths[0]).replace("[", "[[]")  # brackets are common in match files' names
        paths = sorted(map(Path, glob.glob(pattern, recursive=True))) or paths  # noqa: PTH207
    for path in paths:
        yield from _files_below(path) if _is_folder(path) else [path]


def _is_folder(path: Path) -> bool:
    """Unlike `Path.is_dir`, it never raises."""
    return os.path.isdir(path)  # noqa: PTH112


def _is_pattern(name: str) -> bool:
    return ("*" in name or "?" in name) and not os.path.lexists(user_path(name))


def _files_below(folder: Path) -> Iterator[Path]:
    """Hidden files and folders are left out, such as the `._` twins that macOS makes."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            path = Path(parent, name)
            if not name.startswith(".") and path.suffix.lower() in SUFFIXES and path.is_file():
                yield path
