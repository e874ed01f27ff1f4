"""Checking the plays of programs that we did not write."""

import numpy as np

from bg.engine.board import Boards
from bg.engine.ids import position_id
from bg.engine.moves import Plays
from bg.players.base import Turns


def first_illegal(legal: Plays, after: Boards) -> int | None:
    """The first turn whose board in `after` is none of its legal results."""
    matches = (legal.after == after[legal.owners]).all(axis=(1, 2))
    found = np.logical_or.reduceat(matches, legal.offsets[:-1])
    return None if found.all() else int(found.argmin())


def describe(turns: Turns, row: int) -> str:
    """Enough of a turn to look at it again with `gammon hint`."""
    first, second = turns.rolls[row]
    return f"in position {position_id(turns.boards[row])} with dice {first}{second}"
