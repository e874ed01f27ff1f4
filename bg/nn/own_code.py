"""Calling the parts of a network or a trainer that a user wrote."""

import contextlib
import traceback
from collections.abc import Iterator
from pathlib import Path

from bg.errors import GammonError, InputError
from bg.files import is_library


@contextlib.contextmanager
def failing_as(part: str) -> Iterator[None]:
    """An exception in here becomes one line, which says where in the user's code it came from."""
    try:
        yield
    except (GammonError, MemoryError):
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[2:]  # past this one and its caller
        theirs = [frame for frame in frames if not is_library(frame.filename)]
        where = f" at {Path(theirs[-1].filename).name}:{theirs[-1].lineno}" if theirs else ""
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:300]
        raise InputError(f"{part} failed{where} with {cause}") from error
