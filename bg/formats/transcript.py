"""What a match file says about a game, before any of it is checked against the rules.

Each format's reader makes transcripts, and `replay` turns them into games.

A seat is 0 or 1: a player's place in `names`. A line is where a fault is reported. Files do not all
agree on whose side a board is written from, so a reader may give several readings of one board,
the likeliest first.
"""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, TypeAlias

from bg.engine.dice import Dice
from bg.engine.position import Position
from bg.engine.stake import CENTRE, MONEY
from bg.engine.step import Action
from bg.errors import InputError, quoted
from bg.formats.record import Fault, RecordedResult
from bg.text import plain_name

DEFAULT_NAMES = ("Left", "Right")
MAX_GAMES = 20_000  # in one file
MAX_UNPACKED_SIZE = 25_000_000  # an analysed turn takes about 5 kB
DAMAGED = "it is damaged or cut short"
_DAY = re.compile(r"\s*(\d{4})[-./](\d\d?)[-./](\d\d?)(?!\d)", re.ASCII)
_TIME = re.compile(r"\s*([01]?\d|2[0-3])[.:]([0-5]\d)(?!\d)", re.ASCII)


class Roll(NamedTuple):
    """One roll and the play written after it."""

    line: int
    seat: int | None  # None if the layout leaves it to the order of play
    dice: Dice | None  # None if they cannot be read
    text: str  # the play, as "8/5 6/5" or "" for none; after whatever stands for unreadable dice
    after: tuple[Position, ...] = ()  # the readings of its result, with the next player on roll


class CubeEntry(NamedTuple):
    """A double or its answer."""

    line: int
    seat: int | None
    action: Action
    value: int | None = None  # what it turns the cube to, if the file says


class SetUp(NamedTuple):
    """A position that was put on the board, seen from the seat that is then on roll."""

    line: int
    seat: int
    positions: tuple[Position, ...]  # its readings
    cube: int = 1
    owner: int = CENTRE  # a seat


# A Fault stands where the file could not be read, so turns may be missing there.
Entry: TypeAlias = Roll | CubeEntry | SetUp | Fault


class Terms(NamedTuple):
    """What a game was played for. Unlike a Stake's, these values may be impossible."""

    length: int = MONEY
    score: tuple[int, int] = (0, 0)
    crawford: bool = False
    jacoby: bool = False
    beavers: bool = False
    raccoons: bool = False
    limit: int | None = None  # None if the file does not say
    cube: int = 1  # after automatic doubles


@dataclass
class Transcript:
    number: int
    line: int
    names: tuple[str, str] = DEFAULT_NAMES
    terms: Terms | None = None  # None for money without a cube; `with_shared_rules` may settle that
    entries: list[Entry] = field(default_factory=list)
    result: RecordedResult | None = None
    faults: list[Fault] = field(default_factory=list)
    unsupported: Fault | None = None  # why none of the game can be replayed
    gained: int = 0  # by the winner, if a later score shows it
    is_position: bool = False  # its one turn is only there to carry an analysis
    date: datetime | None = None


def check_game_count(count: int) -> None:
    if count > MAX_GAMES:
        raise InputError(f"it has more games than the limit of {MAX_GAMES:,}")


def other_variant(line: int, name: str) -> Fault:
    return Fault(line, f"{quoted(name)} is not backgammon, so it is left out")


def unpacked(stream: bytes) -> bytes:
    """A zlib or gzip stream. gvformat would unpack it without a limit."""
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
    try:
        data = unpacker.decompress(stream, MAX_UNPACKED_SIZE + 1)
    except zlib.error:
        raise InputError(DAMAGED) from None
    if len(data) > MAX_UNPACKED_SIZE:
        raise InputError(f"it unpacks to more than the limit of {MAX_UNPACKED_SIZE / 1e6:g} MB")
    if not unpacker.eof:
        raise InputError(DAMAGED)
    return data


def plain_names(left: str, right: str) -> tuple[str, str]:
    return plain_name(left) or DEFAULT_NAMES[0], plain_name(right) or DEFAULT_NAMES[1]


def stated_date(day: str, time: str = "") -> datetime | None:
    """None unless the year comes first, since day and month could be either way round.

    >>> print(stated_date("2023.11.26", "09.30"), stated_date("????.??.??"))
    2023-11-26 09:30:00 None
    """
    date = _DAY.match(day)
    if not date:
        return None
    clock = _TIME.match(time)
    hour, minute = map(int, clock.groups()) if clock else (0, 0)
    try:
        return datetime(int(date[1]), int(date[2]), int(date[3]), hour, minute)
    except ValueError:
        return None


def possible_position(on_roll: Sequence[int], waiting: Sequence[int]) -> Position | None:
    """As `Position.from_checkers`, or None if that refuses them."""
    try:
        return Position.from_checkers(on_roll, waiting)
    except InputError:
        return None


def signed_position(counts: Sequence[int]) -> Position | None:
    """From the waiting side's bar, points 1 to 24 and the bar, with the side on roll positive."""
    their_bar, *points, bar = counts
    return possible_position(
        [*(max(count, 0) for count in points), abs(bar)],
        [*(max(-count, 0) for count in reversed(points)), abs(their_bar)],
    )
