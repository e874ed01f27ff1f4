"""Carrying what the library logs onto the full screen, which hides and resents stray output."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from typing import Self

from bg.play import storage
from bg.text import escaped


class Notices(logging.Handler):
    """Keeps the warnings from before the screen opens, until it can show them."""

    def __init__(self) -> None:
        super().__init__()
        self._early: list[str] = []
        self._show: Callable[[str], None] | None = None

    def __enter__(self) -> Self:
        storage.notices.addHandler(self)
        return self

    def __exit__(self, *_: object) -> None:
        storage.notices.removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        if self._show:
            self._show(escaped(record.getMessage()))
        elif record.levelno >= logging.WARNING:
            self._early.append(escaped(record.getMessage()))

    @contextlib.contextmanager
    def shown_by(self, show: Callable[[str], None]) -> Iterator[None]:
        """Meanwhile nothing is printed. `show` may be called from any thread."""
        usual = storage.notices.handlers
        storage.notices.handlers = [self]
        self._show = show
        try:
            while self._early:
                show(self._early.pop(0))
            yield
        finally:
            storage.notices.handlers = usual
            self._show = None
