"""Checking the plays of programs that we did not write."""

import importlib
import traceback
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from bg.engine.board import Boards
from bg.engine.ids import position_id
from bg.engine.moves import Plays

if TYPE_CHECKING:
    from bg.players.base import Turns

_PACKAGE = Path(__file__).parent.parent


def first_illegal(legal: Plays, after: Boards) -> int | None:
    """The first turn whose board in `after` is none of its legal results."""
    matches = (legal.after == after[legal.owners]).all(axis=(1, 2))
    found = np.logical_or.reduceat(matches, legal.offsets[:-1])
    return None if found.all() else int(found.argmin())


def describe(turns: "Turns", row: int) -> str:
    """Enough of a turn to look at it again with `gammon hint`."""
    first, second = turns.rolls[row]
    return f"in position {position_id(turns.boards[row])} with dice {first}{second}"


def cause(error: BaseException) -> str:
    """One line that stands in for a traceback, so it ends with the place in the bot's own file."""
    text = " ".join(f"{type(error).__name__}: {error}".split())
    frames = [
        (Path(frame.filename), frame.lineno)
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename.endswith(".py") and frame.filename != importlib.__file__
    ]
    # The bot's file is the first that we called. Later ones may be libraries that it called.
    theirs = next((path for path, _ in frames if not path.is_relative_to(_PACKAGE)), None)
    return f"{text} ({theirs.name}, line {dict(frames)[theirs]})" if theirs else text
