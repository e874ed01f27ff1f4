"""Reading a `.mat` file: its matches, their games, and each game's players, score and result."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from bg.engine.stake import MAX_CUBE, MONEY
from bg.engine.step import Action
from bg.errors import quoted
from bg.files import decode
from bg.formats.mat.board import as_set_up
from bg.formats.mat.rows import BLANK_COLUMN, StatedResult, has_play, split_row
from bg.formats.record import Fault, RecordedResult
from bg.formats.stakes import cube_limit
from bg.formats.transcript import (
    DEFAULT_NAMES,
    CubeEntry,
    Entry,
    Roll,
    SetUp,
    Terms,
    Transcript,
    check_game_count,
    other_variant,
    plain_names,
    stated_date,
)

MAX_LINE = 1000
RATING = re.compile(r",\s*\d{1,4}(?:\.\d+)?\s*$")  # as some servers write after a name

_NOISE = re.compile(r"^(?:> ?)+|[\ufeff\x1a]")  # mail quotes, BOMs of joined files, DOS's end mark
_HEADER = re.compile(r"(\d{1,9})[ -]points? match", re.IGNORECASE)
_GAME = re.compile(r"game\s*#?(\d{1,9})(?: of \d+)?\s*:?", re.IGNORECASE)
_JOINED_GAME = re.compile(r"\sGame \d{1,9}$")  # GNU Backgammon ends no unfinished row
_SCORE = re.compile(r":\s*(-?\d+)(\s*)")  # and leaves no gap after a long name
_ROW = re.compile(r"\s*(\d{1,9})\)")
# A row that has lost its number: a roll and a move after at most one word, or a move at the start.
_UNNUMBERED = re.compile(
    r"(?i)\s*(?:[^\s/:]+\s+)?(?:\d\d:\s+)+(?:bar|\d\d?)/|\s*\d\d?/\d\d?\*?(?: |$)"
)
_RESULT = re.compile(r"(?i)\s*(?:(?:wins|losses|loses)\s+-?\d|resigns\b|resigned\b)")
_TAG = re.compile(
    r"""(?ia);\s*\[?\s*(?:(?P<variant>(?:game[ _]?)?(?:variation|variant)|game[ _]?type)"""
    r"""|(?P<key>crawford|jacoby|beaver|raccoon|cube[ _]?limit)s?)"""
    r"""\s*[:="][\s"]*(?P<value>[^"\]]*)"""
)
_WHEN = re.compile(r"""(?ia);\s*\[?\s*(?:event ?)?(date|time)\s*[:="][\s"]*([^"\]]*)""")
# What a variant's name may say of the usual game.
_USUAL = re.compile(
    r"(?i)\b(?:backgammon|standard|normal|regular|classic|\d+[ -]points?|match|money|session|play"
    r"|game|unlimited|tournament|(?:un)?rated)\b|[-\s(),]"
)
_SET_UP = re.compile(r";\s*set pos", re.IGNORECASE)


@dataclass
class _Header:
    """What a header and its tags say. Files that are joined end to end have several."""

    length: int = MONEY
    switches: dict[str, bool] = field(default_factory=dict)  # such as Crawford and Jacoby
    variant: Fault | None = None
    limit: int | None = None
    has_rows: bool = False


class _Players(NamedTuple):
    """A line such as `left : 3     right : 0`."""

    names: tuple[str, str]
    score: tuple[int, int]
    indent: int


@dataclass
class _GameText:
    number: int
    line: int
    match: _Header
    date: datetime | None = None
    names: tuple[str, str] | None = None
    score: tuple[int, int] = (0, 0)
    indent: int = 0  # of its line of names
    entries: list[Entry] = field(default_factory=list)
    results: list[StatedResult] = field(default_factory=list)  # those after the last entry
    last_row: int = 0  # its number, or the count of rows if numbers repeat
    unsupported: Fault | None = None

    def seat(self, players: _Players) -> None:
        self.names = players.names
        self.score = players.score
        self.indent = players.indent

    def follows(self, other: "_GameText") -> bool:
        """Whether this is the next game of the same match."""
        same = self.names == other.names and self.match.length == other.match.length
        return same and self.number == other.number + 1


def transcribe(data: bytes) -> list[Transcript]:
    """Every game in the file, faulty and empty ones too."""
    games = _Splitter().split(decode(data))
    names = DEFAULT_NAMES
    transcripts = []
    for before, game, after in zip([None, *games], games, [*games[1:], None], strict=False):
        names = game.names or names
        transcript = Transcript(game.number, game.line, names, entries=game.entries, date=game.date)
        if not game.names and game.entries:
            using = f"using {quoted(names[0])} and {quoted(names[1])}"
            transcript.faults.append(Fault(game.line, f"the line of names is missing; {using}"))
        if game.entries and isinstance(game.entries[0], Roll):
            game.entries[0] = as_set_up(game.entries[0])

        transcript.terms = _terms(game, before if before and game.follows(before) else None)
        transcript.unsupported = game.match.variant or game.unsupported
        final_score = after.score if after and after.follows(game) else game.score
        transcript.result, transcript.gained = _result(game, final_score)
        transcripts.append(transcript)
    return transcripts


class _Splitter:
    """Sorts a file's lines into games."""

    def __init__(self) -> None:
        self._games: list[_GameText] = []
        self._match = _Header()
        self._players: _Players | None = None  # the last line of names, for a game with no title
        self._has_seen_header = False
        self._when: dict[str, str] = {}  # the tags of date and time, until a game takes them

    def split(self, text: str) -> list[_GameText]:
        for line, raw in enumerate(text.split("\n"), 1):
            row = _NOISE.sub("", raw[:MAX_LINE]).expandtabs().rstrip()
            if row:
                self._read(line, row)
                check_game_count(len(self._games))
        return self._games

    def _read(self, line: int, row: str) -> None:
        words = row.lstrip()
        game = self._games[-1] if self._games else None
        if words.startswith(";"):
            self._read_comment(game, line, words)
        elif header := _HEADER.fullmatch(words):
            self._start_match(int(header[1]))
        elif title := _GAME.fullmatch(words):
            self._start_game(int(title[1]), line)
            self._players = None
        elif not _is_row(row, game) and (players := _players(row)):
            self._players = players
            if game and not game.names and not game.last_row:
                game.seat(players)
        else:
            self._read_row(game, line, row)

    def _read_comment(self, game: _GameText | None, line: int, words: str) -> None:
        if tag := _TAG.match(words):
            if self._match.has_rows:  # the tag is the next match's
                self._match = _Header(self._match.length)
            _read_tag(self._match, line, tag)
        elif when := _WHEN.match(words):
            self._when[when[1].lower()] = when[2]
        elif game and _SET_UP.match(words):
            game.unsupported = Fault(line, "a game from a set-up position is left out")

    def _start_match(self, length: int) -> None:
        if not self._has_seen_header:  # a banner may look like a game, but it has no rolls
            self._games = [game for game in self._games if any(map(_has_dice, game.entries))]
        if self._games and self._games[-1].match is self._match:
            self._match = _Header()
        self._match.length = length
        self._match.has_rows = False
        self._players = None
        self._has_seen_header = True

    def _start_game(self, number: int, line: int) -> _GameText:
        date = stated_date(self._when.pop("date", ""), self._when.pop("time", ""))
        self._games.append(_GameText(number, line, self._match, date))
        return self._games[-1]

    def _read_row(self, game: _GameText | None, line: int, row: str) -> None:
        if _opens_untitled_game(row, game):
            game = self._start_game(game.number + 1 if game else 1, line)
            if self._players:
                game.seat(self._players)
        if not game:
            return

        if _ROW.match(row) and (title := _JOINED_GAME.search(row)):
            _add_row(game, line, row[: title.start()])
            self._start_game(int(title[0].split()[1]), line)
        else:
            _add_row(game, line, row)


def _read_tag(match: _Header, line: int, tag: re.Match[str]) -> None:
    value = tag["value"].strip()
    if tag["variant"]:
        if _USUAL.sub("", value):
            match.variant = other_variant(line, value)
    elif tag["key"].lower().endswith("limit"):
        match.limit = cube_limit(int(value)) if value.isdecimal() else MAX_CUBE
    else:
        match.switches[tag["key"].lower()] = value.lower() in ("on", "yes", "true", "1")


def _has_dice(entry: Entry) -> bool:
    return isinstance(entry, Roll) and entry.dice is not None


def _is_row(row: str, game: _GameText | None) -> bool:
    """Whether a line is a row of plays. Straight after a title, `1) x : 0  y : 0` names players."""
    if game and not game.names and not game.last_row and _players(row):
        return False
    return bool(_ROW.match(row))


def _players(row: str) -> _Players | None:
    """A name may hold colons, so the widest gap divides the two."""
    rest, _, score = row.rpartition(":")
    gaps = list(_SCORE.finditer(rest))
    if not gaps or not re.fullmatch(r"\s*-?\d+", score):
        return None

    gap = max(gaps, key=lambda gap: len(gap[2]))
    written = rest[: gap.start()], rest[gap.end() :]
    names = plain_names(*(RATING.sub("", name) for name in written))
    if names[0] == names[1]:  # the numbers are what tells them apart
        names = plain_names(*written)
    return _Players(names, (int(gap[1]), int(score)), indent=len(row) - len(row.lstrip()))


def _opens_untitled_game(row: str, game: _GameText | None) -> bool:
    number = _ROW.match(row)
    if not number or int(number[1]) != 1 or (game and game.last_row <= 1):
        return False
    return has_play(row)


def _add_row(game: _GameText, line: int, row: str) -> None:
    if number := _ROW.match(row):
        plays = row[number.end() :]
    elif _UNNUMBERED.match(row):
        plays = re.sub(r"^\s*(?:[^\s/:]+\s+)?", "", row)
    else:  # a result, a comment or a footer
        if _RESULT.match(row):
            indent = len(row) - len(row.lstrip())
            cells = split_row(line, row[min(indent, game.indent + BLANK_COLUMN // 2) :])
            game.results += [cell for cell in cells if isinstance(cell, StatedResult)]
        return

    game.last_row += 1
    game.match.has_rows = True
    if number and int(number[1]) > game.last_row:
        game.entries.append(Fault(line, f"row {game.last_row} is missing"))
        game.last_row = int(number[1])

    for cell in split_row(line, plays):
        if isinstance(cell, StatedResult):
            game.results.append(cell)
        elif isinstance(cell, CubeEntry) and game.results and cell.action != Action.DOUBLE:
            if cell.action == Action.PASS:  # `Rejects` and `Accepts` also answer a resignation
                game.results.clear()
        else:
            game.entries.append(cell)
            game.results = [result for result in game.results if result.wins]


def _terms(game: _GameText, before: _GameText | None) -> Terms:
    """The format does not mark the Crawford game: it is the first at match point."""
    match = game.match
    first = before is None or match.length - 1 not in before.score
    return Terms(
        length=match.length,
        score=game.score,
        crawford=match.switches.get("crawford", True) and first,
        jacoby=match.switches.get("jacoby", False),
        beavers=match.switches.get("beaver", False),
        raccoons=match.switches.get("raccoon", False),
        limit=match.limit,
        cube=_first_cube(game.entries) if match.length == MONEY else 1,
    )


def _first_cube(entries: list[Entry]) -> int:
    """A first double to 4 or more shows automatic doubles, unless a gap may hide another."""
    first = next((entry for entry in entries if isinstance(entry, CubeEntry | SetUp | Fault)), None)
    if not isinstance(first, CubeEntry) or first.action != Action.DOUBLE or not first.value:
        return 1
    is_a_cube = first.value > 1 and first.value == cube_limit(first.value)
    return first.value // 2 if is_a_cube else 1


def _result(game: _GameText, final_score: tuple[int, int]) -> tuple[RecordedResult | None, int]:
    """With the winner's gain. The next game's score names the winner more surely than a column."""
    gains = [now - then for now, then in zip(final_score, game.score, strict=True)]
    stated = sorted(game.results, key=lambda result: not result.wins)

    winners = [seat for seat in (0, 1) if gains[seat] > 0 and gains[1 - seat] == 0]
    for result in stated:
        if result.seat is not None:
            winners.append(result.seat if result.wins else 1 - result.seat)
    points = [result.points for result in stated if result.points]
    points += [gain for gain in gains if gain > 0]

    if not winners or not points:
        return None, 0
    return RecordedResult(winners[0], points[0]), max(gains[winners[0]], 0)
