"""Finished games on disk, one file a game or match, with what the review found in each.

Those played here are in one folder, and those kept from match files in another. They differ only
in how their moves are stored.

There can be thousands, so they are read one at a time, and their moves only to replay or judge.
"""

import contextlib
import threading
import time
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from bg.analysis.rating import Tally
from bg.analysis.review.game import GameReview
from bg.errors import GammonError, InputError, plural
from bg.play import storage
from bg.play.coach import COACH
from bg.play.played_match import YOU, PlayedMatch
from bg.play.saves import GameSetup, Mistake, SavedGame
from bg.play.storage import Count
from bg.play.study import reports
from bg.play.study.kept import KeptMatch, KeptSetup, StoredMatch
from bg.play.study.reports import GameReport

_KEPT = "kept"  # a folder of their own, so that an older Gammon never meets them
_LAST_DAY = 2**34  # seconds; later times cannot be shown on every platform
_QUICKLY_JUDGED = 25  # games, which need no word to the user
_PROGRESS_EVERY = 250  # games

_judging = threading.Lock()  # so that two screens that wait for the same games share the work


class _FinishedFile(storage.Document):
    version: int = Field(default=2, ge=1)
    finished: float = Field(ge=0, le=_LAST_DAY)  # seconds since 1970
    score: tuple[Count, Count]  # by seat
    reports: dict[Count, GameReport] = Field(default_factory=dict)  # by game of the match, from 0


class PlayedFile(_FinishedFile):
    game: SavedGame  # a match is here up to its latest finished game


class KeptFile(_FinishedFile):
    version: int = Field(default=3, ge=1)
    game: StoredMatch


class _UnreadGame(storage.Record, extra="ignore"):
    """A kept game that is only to be counted."""


class _Heading(storage.Record, extra="ignore"):
    """A saved game without its moves."""

    setup: GameSetup
    earlier: list[object] = Field(default_factory=list)  # only to be counted


class _KeptHeading(storage.Record, extra="ignore"):
    setup: KeptSetup
    games: list[_UnreadGame]


class _Summary(_FinishedFile):
    """The same file as a PlayedFile, read several times as fast."""

    game: _Heading


class _KeptSummary(_FinishedFile):
    version: int = Field(default=3, ge=1)
    game: _KeptHeading


class Entry(NamedTuple):
    """A finished game or match of one profile."""

    path: Path
    finished: float
    setup: GameSetup | KeptSetup
    seat: int  # the profile's
    score: tuple[int, int]
    games: int
    reports: dict[int, GameReport]

    @property
    def order(self) -> tuple[float, str]:
        """Sorts the oldest first."""
        return self.finished, self.path.name

    @property
    def is_kept(self) -> bool:
        """Whether it came from a match file."""
        return isinstance(self.setup, KeptSetup)

    @property
    def unreviewed(self) -> list[int]:
        """The games that were left before their review was ready, or were counted by format 1."""
        return [
            game
            for game in range(self.games)
            if game not in self.reports or self.reports[game].counts_idle_plays
        ]

    @property
    def tally(self) -> Tally:
        return sum((report.tally(self.seat) for report in self.reports.values()), Tally())


def keep(match: PlayedMatch) -> None:
    """Call this when a game has ended. The reviews of a match's earlier games stay."""
    path = _path(match)
    saved = match.saved
    with locked():
        old = storage.read(path, PlayedFile)
        if old and old.game == saved:
            return
        stored = old.reports if old else {}
        earlier = {game: report for game, report in stored.items() if game < len(saved.earlier)}
        whole = PlayedFile(
            finished=time.time(), game=saved, score=match.state.score, reports=earlier
        )
        storage.write(path, whole)


def locked() -> contextlib.AbstractContextManager[None]:
    """One lock guards both folders."""
    return storage.locked(_folder())


def new_kept_path() -> Path:
    """The names sort in the order of keeping, which settles the order of one day's matches."""
    return kept_folder() / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{uuid.uuid4().hex[:4]}.json"


# Reading


def entries(profile: str, kept: bool | None = None) -> Iterator[Entry]:
    """A profile's finished games as they are stored, in no order."""
    for path in paths(kept):
        summary: _Summary | _KeptSummary | None
        try:
            summary = (
                storage.read(path, _KeptSummary) if _is_kept(path) else storage.read(path, _Summary)
            )
        except storage.StorageError as error:
            storage.notices.warning("Skipping a finished game: %s.", error)
            continue
        if summary and profile in (summary.game.setup.profile, summary.game.setup.guest):
            yield _entry(path, summary, profile)


def reviewed_entries(profile: str, kept: bool | None = None) -> Iterator[Entry]:
    """The same, with every report up to date. Each is stored as soon as it is made."""
    waiting = []
    for entry in entries(profile, kept):
        if entry.unreviewed:
            waiting.append(entry.path)
        else:
            yield entry
    for done, path in enumerate(waiting):
        if done % _PROGRESS_EVERY == 0 and len(waiting) > _QUICKLY_JUDGED:
            left = plural(len(waiting) - done, "finished game")
            storage.notices.info("Bringing your PR up to date, just this once: %s to go.", left)
        try:
            yield _brought_up_to_date(path, profile)
        except GammonError as error:
            storage.notices.warning("Skipping a finished game: %s.", error)


def latest_first(profile: str) -> list[Path]:
    dated = sorted(((entry.order, entry.path) for entry in entries(profile)), reverse=True)
    return [path for _, path in dated]


def has_kept(profile: str) -> bool:
    return next(entries(profile, kept=True), None) is not None


def match_at(path: Path) -> PlayedMatch | KeptMatch:
    return match_in(path, read_whole(path))


def _entry(
    path: Path, stored: _Summary | _KeptSummary | PlayedFile | KeptFile, profile: str
) -> Entry:
    match = stored.game
    setup = match.setup
    seat = 0 if profile == setup.profile else 1
    games = len(match.earlier) + 1 if isinstance(match, _Heading | SavedGame) else len(match.games)
    own = {game: stored.reports[game] for game in range(games) if game in stored.reports}
    return Entry(path, stored.finished, setup, seat, stored.score, games, own)


def match_in(path: Path, whole: PlayedFile | KeptFile) -> PlayedMatch | KeptMatch:
    saved = whole.game
    try:
        return PlayedMatch(saved) if isinstance(saved, SavedGame) else saved.restored()
    except ValueError as error:
        raise InputError(f"{path} holds no legal game: {error}") from error


def _read(path: Path) -> PlayedFile | KeptFile | None:
    return storage.read(path, KeptFile) if _is_kept(path) else storage.read(path, PlayedFile)


def read_whole(path: Path) -> PlayedFile | KeptFile:
    whole = _read(path)
    if whole is None:
        raise InputError(f"{path} is damaged or gone")
    return whole


# Reviewing


def review(match: PlayedMatch, game: int) -> tuple[GameReview, GameReport]:
    """Review one finished game of a match, and store its report."""
    verdict = COACH.review(match.games[game])
    report = reports.report(match, game, verdict)
    return verdict, _store(_path(match), {game: report})[game]


def note_answer(path: Path, blunder: Mistake, right: bool) -> None:
    """A wrong answer puts a blunder back among the unsolved."""
    with _editing(path) as whole:
        if whole and blunder.game in whole.reports:
            for stored in whole.reports[blunder.game].blunders:
                if (stored.start, stored.choice) == (blunder.start, blunder.choice):
                    stored.solved = stored.solved + 1 if right else 0


def _brought_up_to_date(path: Path, profile: str) -> Entry:
    with _judging:
        whole = read_whole(path)
        entry = _entry(path, whole, profile)
        if not entry.unreviewed:
            return entry
        try:
            match = match_in(path, whole)
        except InputError as error:
            storage.notices.warning("Leaving a finished game out of your PR: %s.", error)
            return entry._replace(reports={})  # it keeps its number among the finished games
        made = {game: _report(match, game, entry.reports.get(game)) for game in entry.unreviewed}
        return entry._replace(reports=entry.reports | _store(path, made))


def _report(match: PlayedMatch | KeptMatch, game: int, old: GameReport | None) -> GameReport:
    if isinstance(match, KeptMatch):
        record = match.games[game]
        decisions = COACH.review(record).decisions
        return reports.report_on(record, game, [each for each in decisions if each.seat == YOU])
    if old:
        return reports.recounted(match, game, old)
    return reports.report(match, game, COACH.review(match.games[game]))


def _store(path: Path, made: dict[int, GameReport]) -> dict[int, GameReport]:
    """A report that is there already keeps its blunders, since the quiz writes in them."""
    with _editing(path) as whole:
        if whole is None:
            return made
        for game, report in made.items():
            stored = whole.reports.setdefault(game, report)
            if stored.counts_idle_plays:
                stored.kinds = report.kinds
                stored.counts_idle_plays = False
        return {game: whole.reports[game] for game in made}


@contextlib.contextmanager
def _editing(path: Path) -> Iterator[PlayedFile | KeptFile | None]:
    """What is changed here can be worked out again, so a failure is only mentioned."""
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locked())
            whole = _read(path)
        except storage.StorageError:  # keeping the game failed too, and said why
            whole = None
        yield whole
        try:
            if whole:
                storage.write(path, whole)
        except storage.StorageError as error:
            storage.notices.warning("This will not be remembered: %s.", error)


def paths(kept: bool | None = None) -> list[Path]:
    """Of every profile: the kept matches, the games played here, or by default both."""
    if kept is None:
        return paths(kept=False) + paths(kept=True)
    try:
        return list((kept_folder() if kept else _folder()).glob("*.json"))
    except OSError:
        return []


def _is_kept(path: Path) -> bool:
    return path.parent.name == _KEPT


def _path(match: PlayedMatch) -> Path:
    return _folder() / f"{match.saved.id}.json"


def _folder() -> Path:
    return storage.data_folder() / "history"


def kept_folder() -> Path:
    return storage.data_folder() / _KEPT
