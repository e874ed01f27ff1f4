"""Calling the parts of a network or a trainer that a user wrote."""

import contextlib
import sysconfig
import traceback
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from bg.errors import GammonError, InputError
from bg.files import is_library

Code: TypeAlias = Callable[..., Any]  # a class or a function
Given: TypeAlias = Code | Sequence[Code] | None  # one, or several for a network to choose from

_PYTHONS_OWN = (sysconfig.get_path("stdlib"), "<frozen ")


def listed(given: Any) -> list[Any]:
    """None, one thing or a list of things, as a list."""
    things = given if isinstance(given, list | tuple) else [given]
    return [thing for thing in things if thing is not None]


def code_name(code: Code) -> str:
    return _brief(str(getattr(code, "__name__", type(code).__name__)))


@contextlib.contextmanager
def failing_as(part: str, faults: tuple[type[Exception], ...] = (Exception,)) -> Iterator[None]:
    """A fault in here becomes one line, which says where in the user's code it came from.

    `sys.exit()` is always a fault, or the command would end without a word. Give no `faults` around
    work that is mostly ours.
    """
    try:
        yield
    except (GammonError, MemoryError):
        raise
    except SystemExit as error:
        status = "" if error.code is None else repr(error.code)
        raise InputError(f"{part} called exit({_brief(status)}){_place(error)}") from error
    except faults as error:
        cause = _brief(f"{type(error).__name__}: {error}")
        raise InputError(f"{part} failed{_place(error)} with {cause}") from error


def _place(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)[2:]  # past `failing_as` and its caller
    for frame in reversed(frames):
        if is_library(frame.filename) or frame.filename.startswith(_PYTHONS_OWN):
            continue
        if frame.filename.startswith("<"):  # such as code that was sent to another process
            return f" in {frame.name} at line {frame.lineno}"
        return f" at {Path(frame.filename).name}:{frame.lineno}"
    return ""


def _brief(text: str) -> str:
    return " ".join(text.split())[:300]
