"""Positions as the arrays that users' code takes and gives."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bg.engine.board import SIDE_SIZE, Boards
from bg.engine.checks import checked_boards, public_boards
from bg.engine.position import Position
from bg.errors import InputError, PositionError, quoted
from bg.evaluation.outcomes import Floats
from bg.nn.encodings import ENCODINGS, Encoding

Positions: TypeAlias = Position | Iterable[Position] | NDArray[Any]


def to_boards(positions: Positions) -> NDArray[np.int8]:
    """An int8 array of shape (n, 2, 26): each position's `on_roll`, then its `waiting`.

    A side counts its checkers by its own points. Slot 0 is borne off, and slot 25 is the bar.

    >>> bg.to_boards([bg.Position.start()])[0, 0, [6, 8, 13, 24]]
    array([5, 3, 5, 2], dtype=int8)
    """
    return public_boards(engine_boards(positions))


def from_boards(boards: Positions) -> list[Position]:
    """The positions in an array of shape (n, 2, 26). An impossible row is a ValueError.

    >>> bg.from_boards(bg.to_boards([bg.Position.start()]))
    [Position.from_id('4HPwATDgc/ABMA')]
    """
    return [Position.from_board(board) for board in engine_boards(boards)]


def encode(boards: Positions, inputs: str = "raw") -> Floats:
    """A network's float32 inputs for boards or positions: `raw` is TD-Gammon's, or `extended`.

    >>> bg.encode([bg.Position.start()], "raw").shape
    (1, 198)
    """
    encoding = encoding_named(inputs)
    return np.asarray(encoding.counts(engine_boards(boards)) * encoding.scales)


def encoding_named(inputs: str) -> Encoding:
    if not isinstance(inputs, str) or inputs not in ENCODINGS:
        raise InputError(f"unknown inputs {quoted(inputs)}: choose {' or '.join(ENCODINGS)}")
    return ENCODINGS[inputs]


def engine_boards(positions: Any) -> Boards:
    """Boards that a kernel can trust, from a position, several, or an array of shape (n, 2, 26)."""
    if isinstance(positions, Position):
        positions = [positions]
    if hasattr(positions, "__array__") and getattr(positions, "dtype", None) != np.object_:
        return checked_boards(positions)
    if isinstance(positions, str | bytes) or not isinstance(positions, Iterable):
        wanted = "bg.Position objects or boards of shape (n, 2, 26)"
        raise PositionError(f"give {wanted}, not {quoted(positions)}")

    positions = list(positions)
    are_positions = [issubclass(kind, Position) for kind in set(map(type, positions))]
    if all(are_positions):  # each checked its bytes when it was made
        joined = bytearray().join(map(attrgetter("_bytes"), positions))
        return np.frombuffer(joined, np.int8).reshape(-1, 2, SIDE_SIZE)

    for row, item in enumerate(positions):
        if isinstance(item, str) or (any(are_positions) and not isinstance(item, Position)):
            raise PositionError(f"row {row} is no bg.Position: {quoted(item)}")
    return checked_boards(positions)
