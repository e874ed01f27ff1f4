"""One row of a `.mat` file: which text is whose roll, cube action or result.

Exporters agree on little about columns and spacing, so a row is split on dice and keywords.
"""

import re
from itertools import chain, zip_longest
from typing import NamedTuple, TypeAlias

from bg.engine.step import Action
from bg.errors import quoted
from bg.formats.mat.board import pictured
from bg.formats.record import Fault
from bg.formats.transcript import CubeEntry, Roll

BLANK_COLUMN = 10  # this much space after a row's number can only be an empty left column

_CUBE_WORDS = {
    **dict.fromkeys(["doubles", "redoubles"], Action.DOUBLE),
    **dict.fromkeys(["takes", "accepts"], Action.TAKE),
    **dict.fromkeys(["drops", "passes", "rejects"], Action.PASS),
    "beavers": Action.BEAVER,
    "raccoons": Action.RACCOON,
}
_MOVE = re.compile(r"(?i)(?<![\d/])(?:bar|\d\d?)/(?:off|\d\d?)(?!\d)")
_RUN_ON = re.compile(r"(?<=\S)\s{3,}([^\s/]+\s+\S+/.*)")  # a gap, a word, then a move
_CELL = re.compile(
    rf"""
    (?<![\w/(-]) (?P<dice>\d-?\d):
        (?:\s*illegal\ play\s*\(\d.{{,300}}?;\s*\))?  # its names may look like anything
    | \b(?a:(?P<cube>{"|".join(_CUBE_WORDS)}))\b (?:\s*=+>\s*(?P<value>\d+))?
    | \b(?P<ending>resigns|resigned|wins|losses|loses)\b (?:\s+-?(?P<points>\d+)(?![\d:]))?
        (?:\s+(?:points?|and|the|match|game|single|gammon|backgammon)\b)*
    | (?P<repeat>(?<=\s\s)\d+\))  # Galaxy numbers its last row twice
    """,
    re.IGNORECASE | re.VERBOSE,
)


class StatedResult(NamedTuple):
    """`Wins 2 points`, `Losses 2 points` or `Resigns`."""

    seat: int | None  # whose column it is in
    wins: bool
    points: int | None


Cell: TypeAlias = Roll | CubeEntry | StatedResult | Fault


def has_play(row: str) -> bool:
    return any(cell["dice"] for cell in _CELL.finditer(row)) and bool(_MOVE.search(row))


def split_row(line: int, row: str) -> list[Cell]:
    """The cells of a row, from after its number."""
    repeats = [mark.span() for mark in _CELL.finditer(row) if mark["repeat"]]
    edges = [0, *chain.from_iterable(repeats), len(row)]
    parts = (row[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return [cell for part in parts if part.strip() for cell in _cells(line, part)]


def _cells(line: int, row: str) -> list[Cell]:
    marks = [mark for mark in _CELL.finditer(row) if not mark["repeat"]]
    ends = [*(mark.start() for mark in marks), len(row)]
    cells: list[Cell] = []
    lead = row[: ends[0]].strip()
    if _MOVE.search(lead):
        cells += [Roll(line, None, None, text) for text in re.split(r"\s{3,}", lead, maxsplit=1)]
    elif lead:
        cells.append(Fault(line, f"cannot read {quoted(lead)} in this row"))

    for mark, end in zip(marks, ends[1:], strict=True):
        if mark["dice"]:
            cells.append(_roll(line, mark["dice"], row[mark.end("dice") + 1 : end].strip()))
            continue
        if mark["cube"]:
            value = int(mark["value"]) if mark["value"] else None
            cells.append(CubeEntry(line, None, _CUBE_WORDS[mark["cube"].lower()], value))
        else:
            points = int(mark["points"][:9]) if mark["points"] else None
            cells.append(StatedResult(None, mark["ending"].lower() == "wins", points))
        text = row[mark.end() : end].strip()
        if _MOVE.search(text):
            cells.append(Roll(line, None, None, text))

    blank_left = len(row) - len(row.lstrip()) >= BLANK_COLUMN
    if len(cells) == 1 and isinstance(cells[0], Roll) and not blank_left:
        cells = _parted(cells[0])
    return _seated(cells, blank_left)


def _parted(roll: Roll) -> list[Cell]:
    """A right-hand play whose dice are damaged runs on from the left-hand one."""
    run_on = _RUN_ON.search(roll.text)
    if not run_on:
        return [roll]
    left = roll._replace(text=roll.text[: run_on.start()])
    return [left, Roll(roll.line, None, None, run_on[1])]


def _roll(line: int, digits: str, text: str) -> Roll:
    dice = int(digits[0]), int(digits[-1])
    if all(1 <= die <= 6 for die in dice):
        return Roll(line, None, dice, text, pictured(text))
    return Roll(line, None, None, f"{digits}: {text}".strip())


def _seated(cells: list[Cell], blank_left: bool) -> list[Cell]:
    seats: tuple[int | None, ...] = ()
    if blank_left:
        seats = (1,)
    elif len(cells) > 1:  # after a beaver, the roll beside a cube action can be either side's
        unsure = not isinstance(cells[0], Roll) and isinstance(cells[1], Roll)
        seats = (0, None if unsure else 1)
    elif cells and isinstance(cells[0], StatedResult):
        seats = (0,)
    return [
        cell if isinstance(cell, Fault) else cell._replace(seat=seat)
        for cell, seat in zip_longest(cells, seats[: len(cells)])
    ]
