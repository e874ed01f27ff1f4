"""Saving a finished game or match for other backgammon programs."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from bg.engine.game import Game
from bg.errors import InputError, quoted
from bg.files import user_path
from bg.formats.mat.writer import mat_text
from bg.outputs import writing


def suggested_name() -> str:
    return time.strftime("gammon-%Y%m%d-%H%M%S.mat")


def save_mat(games: Sequence[Game], name: str = "") -> Path:
    """Write a new file, never over an old one. A folder's name puts it in that folder."""
    text = mat_text(games)
    try:
        path = user_path(name.strip().strip("\"'")).absolute()
        if path.is_dir():
            path /= suggested_name()
        elif path.suffix.lower() != ".mat":
            path = path.with_name(f"{path.name}.mat")
        if os.path.lexists(path):
            raise InputError(f"{path} exists already: choose another name")
        with writing(path) as file:
            file.write(text.encode())
    except InputError:
        raise
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"cannot save as {quoted(name or suggested_name())}: {cause}") from error
    return path
