"""Reading BGBlitz's `.bgf`: a line of JSON, and then the match as Smile, a binary JSON.

gvformat decodes that into plain lists and dictionaries. Green is seat 0, and the records of all
the games are numbered in a row, to stand for lines.
"""

import json
import re
import struct
from typing import Any

from bg.engine.board import BAR
from bg.engine.position import Position
from bg.engine.stake import CENTRE, NO_CUBE
from bg.engine.step import Action
from bg.errors import InputError, needs_extra
from bg.formats.record import Fault, RecordedResult
from bg.formats.stakes import cube_limit
from bg.formats.transcript import (
    DAMAGED,
    CubeEntry,
    Entry,
    Roll,
    SetUp,
    Terms,
    Transcript,
    check_game_count,
    plain_names,
    signed_position,
    stated_date,
    unpacked,
)

_HEADER = re.compile(rb'\{[^\n]{0,200}"format"\s*:\s*"BGF"')
_SMILE = b":)\n"
_SEATS = {-1: 0, 1: 1}
_UNUSED = -1  # a step that the play does not need
# A record that is no play has this for its green die, and one of the codes below for its red.
_NO_PLAY = 7
_CUBE_CODES = {1: Action.DOUBLE, 2: Action.TAKE, 3: Action.PASS}
_WIN = 4
_DANCE = 5
_IDLE_CODES = (_WIN, 6, 8, 9)  # they change neither the board nor the cube


def is_bgf(data: bytes) -> bool:
    return bool(_HEADER.match(data))


def transcribe(data: bytes) -> list[Transcript]:
    header, _, payload = data.partition(b"\n")
    try:
        if json.loads(header).get("compress"):
            payload = unpacked(payload)
        match = _decode_smile(payload) if payload.startswith(_SMILE) else json.loads(payload)
        return _games(match)
    except InputError:
        raise
    # Nothing has checked the shape or the types of what the file holds.
    except (
        ArithmeticError,
        AttributeError,
        EOFError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
        struct.error,
    ):
        raise InputError(DAMAGED) from None


def _decode_smile(payload: bytes) -> Any:
    with needs_extra("formats", "a .bgf file"):
        from gvformat.bgf import _SmileDecoder

    class Decoder(_SmileDecoder):  # type: ignore[misc]
        """gvformat fails at text of 33 to 64 letters, and at a name that is not ASCII."""

        def _read_value(self) -> Any:
            token = self.buf[self.pos]
            if not 0x60 <= token <= 0xBF:
                return super()._read_value()
            size = token - (0x3F if token < 0x80 else 0x7E)
            return self._read(1 + size)[1:].decode(errors="replace")

    return Decoder(payload).decode()


def _games(match: dict[str, Any]) -> list[Transcript]:
    records = match["games"]
    check_game_count(len(records))
    names = plain_names(match.get("nameGreen") or "", match.get("nameRed") or "")
    limit = cube_limit(int(match.get("cubeLimit", 0))) if match.get("useCube", True) else NO_CUBE
    rules = Terms(
        length=int(match["matchlen"]),
        jacoby=bool(match.get("useJacoby")),
        beavers=bool(match.get("useBeaver")),
        limit=limit,
    )

    scores = [(int(game["scoreGreen"]), int(game["scoreRed"])) for game in records]
    scores.append((int(match.get("finalGreen", 0)), int(match.get("finalRed", 0))))

    date = stated_date(str(match.get("date")))
    games = []
    line = 1
    for index, record in enumerate(records):
        terms = rules._replace(score=scores[index], crawford=bool(record.get("isCrawford")))
        game = Transcript(index + 1, line, names, terms, date=date)
        entries = (_entry(at, move) for at, move in enumerate(record["moves"], line))
        game.entries = [*_set_up(line, record["initial"]), *filter(None, entries)]
        _add_result(game, record, scores[index], scores[index + 1])
        if record.get("gameMode") or record["initial"].get("egyptian"):
            game.unsupported = Fault(line, "a game of another variant is left out")
        games.append(game)
        line += len(record["moves"])
    return games


def _set_up(line: int, initial: dict[str, Any]) -> list[SetUp]:
    """Readers of the format disagree on which side is positive, so the plays decide."""
    counts = [int(count) for count in initial["points"]]
    points = counts[: BAR - 1]
    green_bar, red_bar = counts[BAR - 1 : BAR + 1]
    readings = (points[::-1], [-count for count in points])
    positions = (signed_position([red_bar, *reading, green_bar]) for reading in readings)
    possible = tuple(dict.fromkeys(filter(None, positions)))
    cube = int(initial.get("cube", 1))
    if possible == (Position.start(),) and cube <= 1:
        return []
    return [SetUp(line, 0, possible, cube, _SEATS.get(initial.get("cubeOwner", 0), CENTRE))]


def _entry(line: int, move: dict[str, Any]) -> Entry | None:
    seat = _SEATS[move["player"]]
    green = int(move["green"])
    red = int(move["red"])
    steps = [(int(a), int(b)) for a, b in zip(move["from"], move["to"], strict=True)]

    if green != _NO_PLAY:
        hops = (f"{source}/{max(target, 0)}" for source, target in steps if source != _UNUSED)
        return _roll(line, seat, (red, green), " ".join(hops))
    if red == _DANCE:
        return _roll(line, seat, steps[0], "")  # its dice stand in place of a step
    if red in _CUBE_CODES:
        return CubeEntry(line, seat, _CUBE_CODES[red])
    return None if red in _IDLE_CODES else Fault(line, f"cannot read action {red}")


def _roll(line: int, seat: int, dice: tuple[int, int], text: str) -> Roll:
    return Roll(line, seat, dice if all(1 <= die <= 6 for die in dice) else None, text)


def _add_result(
    game: Transcript, record: dict[str, Any], before: tuple[int, int], after: tuple[int, int]
) -> None:
    """A game that was won may have 0 for its points, and then only the score shows them."""
    gains = [now - then for now, then in zip(after, before, strict=True)]
    wins = (move for move in record["moves"] if (move["green"], move["red"]) == (_NO_PLAY, _WIN))
    winners = [_SEATS[move["player"]] for move in wins]
    winners += [seat for seat in (0, 1) if gains[seat] > 0]
    if winners:
        game.gained = max(gains[winners[0]], 0)
        game.result = RecordedResult(winners[0], max(int(record.get("wonPoints", 0)), 0))
