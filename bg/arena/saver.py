"""Saving a match's games as they finish."""

import codecs
import contextlib
import errno
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Self, TextIO, cast

from bg.engine.game import Game
from bg.errors import GammonError, InputError
from bg.files import replacing
from bg.formats.mat.writer import MatWriter
from bg.outputs import MATCH, checked_output, finishing, is_stream


class Saver:
    """Writes `.mat` files. An old match at `path` is replaced only by one that was written whole.

    A file holds one match to a score, so for more `matches` there come `games-match-2.mat` and so
    on, which nobody named and so replace nothing. A device or a pipe gets them all. What cannot be
    written is refused at once. A later failure must not cost the match its result, so that goes to
    `on_fault`, and nothing more is saved.
    """

    def __init__(self, path: Path, matches: int, on_fault: Callable[[GammonError], object]) -> None:
        self._first_path = checked_output(path, MATCH)
        self._is_stream = is_stream(self._first_path)
        if matches > 1 and not self._is_stream:
            _check_numbers_free(self._first_path, matches)
        self._on_fault = on_fault
        self._matches = 1
        self._is_won = False  # the match that is being written
        self._has_games = False
        self._stack = contextlib.ExitStack()
        self._writer: MatWriter | None = None
        self._open(self._first_path)

    def save(self, game: Game) -> None:
        try:
            if self._writer and self._is_won:
                self._start_next_match()
            if self._writer:
                self._writer.write(game)
                self._has_games = True
                self._is_won = _ends_a_match(game)
        except OSError as error:
            self._fail(error)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Whatever ended the match, the games so far are kept."""
        if not self._has_games:
            self._discard()
        try:
            self._close()
        except OSError as error:
            self._fail(error)

    def _start_next_match(self) -> None:
        self._matches += 1
        if self._is_stream:
            self._writer = MatWriter(self._file)
            return
        self._close()
        self._path = _numbered(self._first_path, self._matches)
        if os.path.lexists(self._path):  # it has appeared since the start
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
        self._open(self._path)

    def _open(self, path: Path) -> None:
        self._path = path
        self._has_games = False
        file = self._stack.enter_context(replacing(path))
        self._file: TextIO = cast("TextIO", codecs.getwriter("utf-8")(file))
        self._writer = MatWriter(self._file)

    def _close(self) -> None:
        with finishing(self._path):
            self._stack.close()

    def _fail(self, error: OSError) -> None:
        self._discard()
        self._on_fault(GammonError(f"cannot save the games to {self._path}: {error.strerror}"))

    def _discard(self) -> None:
        self._writer = None
        with contextlib.suppress(OSError), self._stack:
            raise OSError  # `replacing` drops its draft


def _ends_a_match(game: Game) -> bool:
    away = game.stake.away if game.stake else None
    return away is not None and game.winner is not None and game.points >= away[game.winner]


def _numbered(path: Path, number: int) -> Path:
    return path.with_stem(f"{path.stem}-match-{number}")


def _check_numbers_free(path: Path, matches: int) -> None:
    """There may be far too many numbers to try each, so the folder's names suggest them."""
    names = " ".join(each.name for each in path.parent.iterdir())
    numbers = {int(digits) for digits in re.findall(r"(?i)-match-(\d+)", names)}
    for number in sorted(numbers):
        taken = _numbered(path, number)
        if 2 <= number <= matches and os.path.lexists(taken):
            raise InputError(
                f"{taken} exists, and match {number} would replace it: move the numbered files,"
                " or choose another name"
            )
