"""Reading a `.mat` file: its matches, their games, and each game's players, score and result."""

import re
from dataclasses import dataclass, field

from bg.engine.stake import MAX_CUBE, MONEY
from bg.engine.step import Action
from bg.errors import quoted
from bg.formats.mat.board import as_set_up
from bg.formats.mat.rows import BLANK_COLUMN, StatedResult, has_play, split_row
from bg.formats.record import Fault, RecordedResult
from bg.formats.stakes import cube_limit, with_shared_rules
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


@dataclass
class _GameText:
    number: int
    line: int
    match: _Header
    names: tuple[str, str] | None = None
    score: tuple[int, int] = (0, 0)
    margin: int = 0  # how far its line of names is indented
    entries: list[Entry] = field(default_factory=list)
    outcomes: list[StatedResult] = field(default_factory=list)  # those after the last entry
    last_row: int = 0  # its number, or the count of rows if numbers repeat
    unsupported: Fault | None = None

    def follows(self, other: "_GameText") -> bool:
        """Whether this is the next game of the same match."""
        same = self.names == other.names and self.match.length == other.match.length
        return same and self.number == other.number + 1


def transcribe(text: str) -> list[Transcript]:
    """Every game in the text, faulty and empty ones too."""
    games = _split_games(text)
    names = DEFAULT_NAMES
    transcripts = []
    for index, game in enumerate(games):
        before = games[index - 1] if index and game.follows(games[index - 1]) else None
        after = next((each for each in games[index + 1 : index + 2] if each.follows(game)), None)
        names = game.names or names
        faults = []
        if not game.names and game.entries:
            using = f"using {quoted(names[0])} and {quoted(names[1])}"
            faults.append(Fault(game.line, f"the line of names is missing; {using}"))
        if game.entries and isinstance(game.entries[0], Roll):
            game.entries[0] = as_set_up(game.entries[0])
        transcript = Transcript(game.number, game.line, names, _terms(game, before), game.entries)
        transcript.faults = faults
        transcript.unsupported = game.match.variant or game.unsupported
        transcript.result, transcript.gained = _result(game, after)
        transcripts.append(transcript)
    return with_shared_rules(transcripts)


def _split_games(text: str) -> list[_GameText]:
    games: list[_GameText] = []
    match = _Header()
    players = None
    headed = False
    for line, raw in enumerate(text.split("\n"), 1):
        row = _NOISE.sub("", raw[:MAX_LINE]).expandtabs().rstrip()
        words = row.lstrip()
        game = games[-1] if games else None
        if not words:
            continue
        if words.startswith(";"):
            if tag := _TAG.match(words):
                match = _Header(match.length) if match.has_rows else match
                _read_tag(match, line, tag)
            elif game and _SET_UP.match(words):
                game.unsupported = Fault(line, "a game from a set-up position is left out")
        elif header := _HEADER.fullmatch(words):
            if not headed:  # a banner may look like a game, but it has no rolls
                games = [game for game in games if any(map(_has_dice, game.entries))]
            match = _Header() if games and games[-1].match is match else match
            match.length = int(header[1])
            match.has_rows = False
            players = None
            headed = True
        elif title := _GAME.fullmatch(words):
            games.append(_GameText(int(title[1]), line, match))
            players = None
        elif not _is_row(row, game) and (found := _players(row)):
            players = found
            if game and not game.names and not game.last_row:
                game.names, game.score, game.margin = players
        else:
            if _opens_untitled_game(row, game):
                game = _GameText(game.number + 1 if game else 1, line, match, *(players or ()))
                games.append(game)
            if game and _ROW.match(row) and (joined := _JOINED_GAME.search(row)):
                _add_row(game, line, row[: joined.start()])
                games.append(_GameText(int(joined[0].split()[1]), line, match))
            elif game:
                _add_row(game, line, row)
        check_game_count(len(games))
    return games


def _read_tag(match: _Header, line: int, tag: re.Match[str]) -> None:
    value = tag["value"].strip()
    if tag["variant"]:
        match.variant = other_variant(line, value) if _USUAL.sub("", value) else match.variant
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


def _players(row: str) -> tuple[tuple[str, str], tuple[int, int], int] | None:
    """The names, score and indent of `left : 3     right : 0`.

    A name may hold colons, so the widest gap divides the two.
    """
    rest, _, score = row.rpartition(":")
    gaps = list(_SCORE.finditer(rest))
    if not gaps or not re.fullmatch(r"\s*-?\d+", score):
        return None
    gap = max(gaps, key=lambda gap: len(gap[2]))
    written = rest[: gap.start()], rest[gap.end() :]
    names = plain_names(*(RATING.sub("", name) for name in written))
    if names[0] == names[1]:  # the numbers are what tells them apart
        names = plain_names(*written)
    return names, (int(gap[1]), int(score)), len(row) - len(row.lstrip())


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
            cells = split_row(line, row[min(indent, game.margin + BLANK_COLUMN // 2) :])
            game.outcomes += [cell for cell in cells if isinstance(cell, StatedResult)]
        return
    game.last_row = game.last_row + 1
    game.match.has_rows = True
    if number and int(number[1]) > game.last_row:
        game.entries.append(Fault(line, f"row {game.last_row} is missing"))
        game.last_row = int(number[1])
    for cell in split_row(line, plays):
        if isinstance(cell, StatedResult):
            game.outcomes.append(cell)
        elif isinstance(cell, CubeEntry) and game.outcomes and cell.action != Action.DOUBLE:
            if cell.action == Action.PASS:  # `Rejects` and `Accepts` also answer a resignation
                game.outcomes.clear()
        else:
            game.entries.append(cell)
            game.outcomes = [outcome for outcome in game.outcomes if outcome.wins]


def _terms(game: _GameText, before: _GameText | None) -> Terms:
    """The format does not mark the Crawford game: it is the first at match point."""
    match = game.match
    switch = game.match.switches.get
    first = match.length - 1 not in before.score if before else True
    return Terms(
        length=match.length,
        score=game.score,
        crawford=switch("crawford", True) and first,
        jacoby=switch("jacoby", False),
        beavers=switch("beaver", False),
        raccoons=switch("raccoon", False),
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


def _result(game: _GameText, after: _GameText | None) -> tuple[RecordedResult | None, int]:
    """With the winner's gain. The next game's score names the winner more surely than a column."""
    gains = [now - then for now, then in zip((after or game).score, game.score, strict=True)]
    winners = [seat for seat in (0, 1) if gains[seat] > 0 == gains[1 - seat]]
    outcomes = sorted(game.outcomes, key=lambda outcome: not outcome.wins)
    winners += [
        each.seat if each.wins else 1 - each.seat for each in outcomes if each.seat is not None
    ]
    points = [each.points for each in outcomes if each.points] + [
        gain for gain in gains if gain > 0
    ]
    if not winners or not points:
        return None, 0
    return RecordedResult(winners[0], points[0]), max(gains[winners[0]], 0)
