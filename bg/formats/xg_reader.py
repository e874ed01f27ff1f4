"""Reading eXtreme Gammon's `.xg` and `.xgp`. gvformat unpacks the records, whose numbers are lines.

Player 1 is seat 0. Plays are taken from the boards that they lead to, since gvformat finds their
moves only among the candidates of an analysis.
"""

import struct
from datetime import datetime, timedelta
from typing import Any

from bg.engine.board import CHECKERS, OFF
from bg.engine.position import Position
from bg.engine.stake import CENTRE, MAX_CUBE, MONEY
from bg.engine.step import Action
from bg.errors import InputError, needs_extra
from bg.formats.record import RecordedResult
from bg.formats.stakes import cube_limit
from bg.formats.transcript import (
    DAMAGED,
    CubeEntry,
    Roll,
    SetUp,
    Terms,
    Transcript,
    other_variant,
    plain_names,
    signed_position,
    unpacked,
)

_MAGIC = b"RGMH"
_HEADER_SIZE = 8232  # the thumbnail lies between the header and the records
_THUMBNAIL_SIZE_AT = 20
_RECORD_SIZE = 2560
_KIND_AT = 8
_KINDS = 6  # gvformat skips a record of any later kind
# The fields that gvformat leaves out: each one's name, offset and layout, by the kind of record.
_MORE_FIELDS = {
    "header_match": [("version", 552, "<i")],
    "header_game": [("automatic_doubles", 64, "<i")],
    "cube": [("beaver_answer", 24, "<i"), ("raccoon_answer", 28, "<i"), ("board", 36, "<26b")],
}
_LIMITS_SINCE = 8  # the versions of the format that brought these fields
_AUTOMATIC_DOUBLES_SINCE = 26
_DAY_ZERO = datetime(1899, 12, 30)  # Delphi counts its dates in days from here
_UNLIMITED = 99_999  # the length of a money session
_TOO_MANY_DOUBLINGS = MAX_CUBE.bit_length()
# The field that answers each offer, and its codes. A dropped redouble shows by the result.
_ANSWERS = [
    ("take", {0: Action.PASS, 1: Action.TAKE, 2: Action.BEAVER}),
    ("beaver_answer", {1: Action.TAKE, 2: Action.RACCOON}),
    ("raccoon_answer", {1: Action.TAKE}),
]


def is_xg(data: bytes) -> bool:
    return data.startswith(_MAGIC)


def transcribe(data: bytes) -> list[Transcript]:
    records = _records(data)
    if not records:
        raise InputError(DAMAGED)
    kind, match = records[0]
    if kind != "header_match":
        raise InputError(DAMAGED)

    games: list[Transcript] = []
    for line, (kind, record) in enumerate(records, 1):
        if kind == "header_game":
            games.append(_new_game(match, record, len(games) + 1, line))
        elif games and kind == "cube":
            _add_cube(games[-1], line, record)
        elif games and kind == "move":
            _add_move(games[-1], line, record)
        elif games and kind == "footer_game" and record["winner"] and record["points"] > 0:
            games[-1].result = RecordedResult(_seat(record["winner"]), record["points"])
    return games


def _records(data: bytes) -> list[tuple[str, dict[str, Any]]]:
    with needs_extra("formats", "an .xg file"):
        from gvformat.xg import read_xg

    if len(data) < _HEADER_SIZE:
        raise InputError(DAMAGED)
    (thumbnail,) = struct.unpack_from("<I", data, _THUMBNAIL_SIZE_AT)
    stream = unpacked(data[_HEADER_SIZE + thumbnail :])
    starts = range(0, len(stream) - _RECORD_SIZE + 1, _RECORD_SIZE)
    known = [start for start in starts if stream[start + _KIND_AT] < _KINDS]

    records: list[tuple[str, dict[str, Any]]] = read_xg(data)
    if len(records) != len(known):
        raise InputError(DAMAGED)
    for (kind, record), start in zip(records, known, strict=True):
        for name, offset, layout in _MORE_FIELDS.get(kind, []):
            values = struct.unpack_from(layout, stream, start + offset)
            record[name] = values if len(values) > 1 else values[0]
    return records


def _seat(sign: int) -> int:
    return 0 if sign > 0 else 1


def _cube(doublings: int) -> int:
    return 1 << min(doublings, _TOO_MANY_DOUBLINGS)


def _new_game(match: dict[str, Any], game: dict[str, Any], number: int, line: int) -> Transcript:
    length = MONEY if match["match_length"] == _UNLIMITED else match["match_length"]
    has_limit = match["version"] >= _LIMITS_SINCE and match["cube_limit_code"] >= 0
    has_automatic = match["version"] >= _AUTOMATIC_DOUBLES_SINCE and length == MONEY
    terms = Terms(
        length=length,
        score=(game["score1"], game["score2"]),
        crawford=game["is_crawford"],
        jacoby=match["jacoby"],
        beavers=match["beaver"],
        limit=cube_limit(_cube(match["cube_limit_code"])) if has_limit else MAX_CUBE,
        cube=_cube(max(game["automatic_doubles"], 0)) if has_automatic else 1,
    )
    names = plain_names(match["player1"], match["player2"])
    return Transcript(number, line, names, terms, date=_date(match["date"]))


def _date(days: float) -> datetime | None:
    try:
        return _DAY_ZERO + timedelta(days) if days > 0 else None
    except OverflowError:
        return None


def _add_cube(game: Transcript, line: int, record: dict[str, Any]) -> None:
    """Every turn has such a record, and a saved cube decision has nothing else."""
    seat = _seat(record["actif"])
    if not game.entries and (position := _seen_by(seat, record["board"])):
        _set_up(game, line, seat, position, record["cube_b"])
    if record["doubled"] != 1:
        return
    game.entries.append(CubeEntry(line, seat, Action.DOUBLE))
    for field, codes in _ANSWERS:
        seat = 1 - seat
        if answer := codes.get(record[field]):
            game.entries.append(CubeEntry(line, seat, answer))
        if answer not in (Action.BEAVER, Action.RACCOON):
            return


def _add_move(game: Transcript, line: int, record: dict[str, Any]) -> None:
    seat = _seat(record["actifp"])
    first, second = record["dice"]
    # The board before a play is seen from player 1, and the one after it from the mover.
    before = _seen_by(seat, record["pos_before"])
    after = signed_position(record["pos_after"])
    if not game.entries:
        _set_up(game, line, seat, before, record["cube_a"])
    if 1 <= first <= 6 and 1 <= second <= 6:
        played = (after.turned(),) if after and after != before else ()
        game.entries.append(Roll(line, seat, (first, second), "", played))


def _seen_by(seat: int, counts: list[int]) -> Position | None:
    position = signed_position(counts)
    return position.turned() if position and seat else position


def _set_up(game: Transcript, line: int, seat: int, position: Position | None, code: int) -> None:
    """`code` counts the doublings, but not the automatic ones, and its sign gives the owner."""
    assert game.terms
    cube = game.terms.cube * _cube(abs(code))
    owner = _seat(code) if code else CENTRE
    game.entries.append(SetUp(line, seat, (position,) if position else (), cube, owner))
    if position and position == position.turned() and position.on_roll[22:25] == (1, 1, 1):
        hyper = position.on_roll[OFF] == CHECKERS - 3
        game.unsupported = other_variant(line, "hypergammon") if hyper else None
