"""Tables that are computed on first use, and then kept in the cache folder."""

import contextlib
import zlib
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from bg.compiled.fingerprint import fingerprint
from bg.files import cache_folder, write_atomically

Arrays: TypeAlias = dict[str, NDArray[Any]]
Counts: TypeAlias = NDArray[np.uint16]  # chances out of CERTAIN, at half the size of floats
CERTAIN = 36**3  # so that three rolls are counted with no rounding


def stored(compute: Callable[[], Arrays]) -> Arrays:
    """What `compute` returns. A cache that is damaged or cannot be written costs only time."""
    module = compute.__module__
    path = cache_folder() / f"{module}-{fingerprint(module)}.safetensors"
    with contextlib.suppress(Exception):  # a damaged file can fail in any way
        arrays = safetensors.numpy.load_file(path)
        if arrays.pop("checksum") == _checksum(arrays):
            return arrays

    arrays = {name: np.ascontiguousarray(array) for name, array in compute().items()}
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        checksum = np.array([_checksum(arrays)])
        write_atomically(path, safetensors.numpy.save(arrays | {"checksum": checksum}))
    return arrays


def _checksum(arrays: Arrays) -> int:
    checksum = 0
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(f"{name} {array.dtype} {array.shape}".encode(), checksum)
        checksum = zlib.crc32(array.data, checksum)
    return checksum
