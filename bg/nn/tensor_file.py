"""Versioned, checksummed safetensors files. Models and checkpoints are both stored this way."""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from bg.errors import InputError, NewerFormatError, quoted
from bg.files import read_bytes, write_atomically

_MAX_HEADER_BYTES = 100_000_000  # safetensors' own limit


def write_tensors(
    path: Path, kind: str, version: int, about: dict[str, Any], tensors: dict[str, NDArray[Any]]
) -> None:
    # One key, because safetensors writes several in random order and equal models should be
    # equal files.
    header = {"format": kind, "version": version, **about}
    header["checksum"] = _checksum(header, tensors)
    write_atomically(path, safetensors.numpy.save(tensors, {"gammon": json.dumps(header)}))


def read_tensors(
    path: Path, kind: str, version: int, limit: int
) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """What `write_tensors` wrote, if it is whole, of this kind, and no newer than `version`."""
    data = read_bytes(path, limit)
    about = _about(data, path, kind, version)
    try:
        tensors = safetensors.numpy.load(data)
    except (safetensors.SafetensorError, KeyError, TypeError):
        raise InputError(f"{path} is damaged or cut short") from None
    if about.pop("checksum", None) != _checksum(about, tensors):
        raise InputError(f"{path} is damaged: its checksum does not match")
    return about, tensors


def read_about(path: Path, kind: str, version: int) -> dict[str, Any]:
    """The header alone, at once however large the file is. No checksum vouches for it."""
    with path.open("rb") as file:
        start = file.read(8)
        length = min(int.from_bytes(start, "little"), _MAX_HEADER_BYTES)
        return _about(start + file.read(length), path, kind, version)


def _about(data: bytes, path: Path, kind: str, version: int) -> dict[str, Any]:
    try:
        length = int.from_bytes(data[:8], "little")
        about = json.loads(json.loads(data[8 : 8 + length])["__metadata__"]["gammon"])
        written_as = about["format"]
        written_by = int(about["version"])
    except (ValueError, KeyError, TypeError, RecursionError, OverflowError):
        raise InputError(f"{path} is not a Gammon {kind} file, or is cut short") from None
    if written_as != kind:
        raise InputError(f"{path} is a Gammon {quoted(written_as)} file, not a {kind}")
    if written_by > version:
        raise NewerFormatError(
            f"{path} has format version {written_by}, from a newer Gammon: upgrade to open it"
        )
    return dict(about)


def _checksum(header: dict[str, Any], tensors: dict[str, NDArray[Any]]) -> int:
    checksum = zlib.crc32(json.dumps(header, sort_keys=True).encode())
    for name, array in sorted(tensors.items()):
        checksum = zlib.crc32(f"{name} {array.dtype} {list(array.shape)}".encode(), checksum)
        checksum = zlib.crc32(np.ascontiguousarray(array).data, checksum)
    return checksum
