"""Saving a finished game or match: as `.mat` for other programs, or its review as a web page."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from bg.engine.game import Game
from bg.errors import InputError, quoted
from bg.files import user_path
from bg.formats.mat.writer import mat_text
from bg.outputs import PAGE, writing
from bg.play.coach import COACH

MAT = ".mat"
HTML = ".html"


def suggested_name(suffix: str = MAT) -> str:
    return time.strftime("gammon-%Y%m%d-%H%M%S") + suffix


def save(games: Sequence[Game], name: str = "", as_page: bool = False) -> Path:
    """Write a new file, never over an old one. A folder's name puts it in that folder.

    A name that ends in `.html` asks for a page too. That is slow, since it reviews the games.
    """
    try:
        path = _new_path(name, as_page)
        if path.suffix.lower() == MAT:
            _save_mat(games, path)
        else:
            _save_page(games, path)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"cannot save as {quoted(name or suggested_name())}: {cause}") from error
    return path


def _new_path(name: str, as_page: bool) -> Path:
    path = user_path(name.strip().strip("\"'")).absolute()
    suffix = HTML if as_page else MAT
    if path.is_dir():
        path /= suggested_name(suffix)
    elif path.suffix.lower() == MAT:
        path = path.with_suffix(HTML) if as_page else path
    elif path.suffix.lower() not in PAGE.suffixes:
        path = path.with_name(path.name + suffix)
    if os.path.lexists(path):
        raise InputError(f"{path} exists already: choose another name")
    return path


def _save_mat(games: Sequence[Game], path: Path) -> None:
    text = mat_text(games)
    with writing(path) as file:
        file.write(text.encode())


def _save_page(games: Sequence[Game], path: Path) -> None:
    from bg.analysis.review.api import review  # a game starts sooner without the page's templates

    review(games, network=COACH.judge, html=path)
