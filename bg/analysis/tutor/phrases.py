"""The words that the tutor's reasons share. They are ASCII."""

from typing import NamedTuple

from bg.analysis.terms import listed
from bg.analysis.tutor.outlook import FAR_BAR_POINT, Flags
from bg.engine.board import Indices
from bg.engine.dice import ALL_ROLLS, ROLL_WAYS
from bg.errors import plural

MIDPOINT = 13


class Reason(NamedTuple):
    """A measured way in which the better play does more than the other."""

    topic: str
    text: str  # it follows "It", for the better play
    weight: float  # about how much of the equity between the two plays it accounts for


def counted(count: int, noun: str) -> str:
    return plural(count, noun) if count else f"no {noun}"


def point_title(point: int) -> str:
    if point >= FAR_BAR_POINT:
        return f"the {point}-point"
    return "your midpoint" if point == MIDPOINT else f"your {point}-point"


def ways(rolls: Flags) -> int:
    """How many of the 36 throws a choice among the 21 rolls stands for."""
    return int(ROLL_WAYS[rolls].sum())


def roll_names(rolls: Indices) -> str:
    """From indices into ALL_ROLLS."""
    return listed(f"{high}-{low}" for high, low in ALL_ROLLS[sorted(rolls, reverse=True)])
