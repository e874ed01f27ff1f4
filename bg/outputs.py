"""The files that a user names for results. Each may replace only a file of its own kind."""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from bg.errors import InputError, quoted
from bg.files import replacing, user_path
from bg.parallel.signals import uninterrupted

_END_BYTES = 16_384


class Kind(NamedTuple):
    name: str
    signature: bytes  # a pattern that a file's first and last bytes match, joined together
    suffixes: tuple[str, ...] = ()  # with none, any name will do


MATCH = Kind(
    "a .mat match",
    rb"(?i)(?:\xef\xbb\xbf)?(?:\s*;.*\n)*\s*\d+ point match\s+(?:;.*\n\s*)*Game \d",
)
DATASET = Kind("a Gammon data set", rb'(?s)PK.*\{"format": "dataset"', (".npz",))  # zip's comment
ONNX = Kind("a network that Gammon exported", rb"(?s)\x08.\x12\x06gammon", (".onnx",))  # producer
CUBE = Kind("a cube file", rb'(?s).{8}\{"__metadata__":\{[^}]*"gammon":"cube"')
PAGE = Kind(
    "a page that Gammon wrote",
    rb'(?s)<!doctype html>.{,200}<meta name="generator" content="Gammon">',
    (".html", ".htm"),
)
SWEEP = Kind("a sweep's report", rb'(?s)\{.*"match_games"')
# Matplotlib names itself in a PNG or an SVG, and starts a PDF with a comment of its own.
PLOT = Kind(
    "a plot",
    rb"(?s)(?:\x89PNG|<\?xml).{,1000}Matplotlib v|%PDF-1\.\d\n%\xac\xdc \xab\xba",
    (".png", ".svg", ".pdf"),
)


def checked_output(name: str | os.PathLike[str], kind: Kind) -> Path:
    """The path, if it can be written with nothing of another kind lost. Ask before the work."""
    if not isinstance(name, str | os.PathLike) or "\0" in str(name):
        raise InputError(f"the file to write must be a path, not {quoted(name)}")
    path = user_path(name)
    if kind.suffixes and path.suffix.lower() not in kind.suffixes:
        endings = " or ".join(kind.suffixes)
        raise InputError(f"the file to write must end in {endings}, not {quoted(path.name)}")
    try:
        if not is_stream(path):
            _check_file(path, kind)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    return path


def is_stream(path: Path) -> bool:
    """Whether it is a device or a pipe, which holds nothing to lose."""
    return path.exists() and not path.is_file() and not path.is_dir()


@contextlib.contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """As `replacing`, and a signal waits until the file is in place."""
    with finishing(path), replacing(path) as file:
        yield file


def finishing(path: Path) -> contextlib.AbstractContextManager[None]:
    """A signal waits for this block, unless `path` is a pipe, whose reader may never come."""
    if is_stream(path):
        return contextlib.nullcontext()
    return uninterrupted(f"Stopping once {path} is written.")


def _check_file(path: Path, kind: Kind) -> None:
    folder = Path(os.path.realpath(path)).parent
    if path.is_dir() or not folder.is_dir():
        raise InputError(f"cannot write {path}: it must be a file in a folder that exists")
    tempfile.TemporaryFile(dir=folder).close()  # as the draft will be made there
    if not path.exists():
        return
    with path.open("r+b") as file:  # which a read-only file refuses
        ends = file.read(_END_BYTES)
        file.seek(max(len(ends), path.stat().st_size - _END_BYTES))
        ends += file.read(_END_BYTES)
    if ends and not re.match(kind.signature, ends):
        raise InputError(f"{path} exists and is not {kind.name}: move it, or choose another name")
