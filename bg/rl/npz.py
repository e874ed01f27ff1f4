"""Writing a .npz file that is larger than memory."""

import contextlib
import shutil
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray


class NpzSpool(contextlib.ExitStack):
    """Arrays that grow on disk, in nameless files that no crash leaves behind.

    A zip file takes one member at a time, and each needs its length first, so they wait here.
    """

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._arrays: dict[str, tuple[IO[bytes], NDArray[Any]]] = {}  # a file, and one row

    def append(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        for name, array in arrays.items():
            if name not in self._arrays:
                nameless = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
                self._arrays[name] = (self.enter_context(nameless), array[:1].copy())
            file, _ = self._arrays[name]
            file.write(array.tobytes())

    def save(self, target: IO[bytes], rows: int, comment: str) -> None:
        """Write the first `rows` rows of every array."""
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.comment = comment.encode()
            for name, (file, row) in self._arrays.items():
                header = np.lib.format.header_data_from_array_1_0(row)
                header["shape"] = (rows, *row.shape[1:])
                file.truncate(rows * row.nbytes)
                file.seek(0)
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array_header_1_0(member, header)
                    shutil.copyfileobj(file, member)
