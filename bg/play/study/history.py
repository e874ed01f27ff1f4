"""Finished games on disk, one file a game or match, with what the review found in each.

There can be thousands, so they are read one at a time, and their moves only to replay or judge.
"""

import contextlib
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from bg.analysis.rating import Tally
from bg.analysis.review.game import GameReview
from bg.errors import GammonError, InputError, plural
from bg.play import storage
from bg.play.coach import COACH
from bg.play.played_match import PlayedMatch
from bg.play.saves import GameSetup, Mistake, SavedGame
from bg.play.storage import Count
from bg.play.study import reports
from bg.play.study.reports import GameReport

_LAST_DAY = 2**34  # seconds; later times cannot be shown on every platform
_QUICKLY_JUDGED = 25  # games, which need no word to the user
_PROGRESS_EVERY = 250  # games

_judging = threading.Lock()  # so that two screens that wait for the same games share the work


class _FinishedFile(storage.Document):
    version: int = Field(default=2, ge=1)
    finished: float = Field(ge=0, le=_LAST_DAY)  # seconds since 1970
    score: tuple[Count, Count]  # by seat
    reports: dict[Count, GameReport] = Field(default_factory=dict)  # by game of the match, from 0


class _WithMoves(_FinishedFile):
    game: SavedGame  # a match is here up to its latest finished game


class _Heading(storage.Record, extra="ignore"):
    """A saved game without its moves."""

    setup: GameSetup
    earlier: list[object] = Field(default_factory=list)  # only to be counted


class _Summary(_FinishedFile):
    """The same file as _WithMoves, read several times as fast."""

    game: _Heading


class Entry(NamedTuple):
    """A finished game or match of one profile."""

    path: Path
    finished: float
    setup: GameSetup
    seat: int  # the profile's
    score: tuple[int, int]
    games: int
    reports: dict[int, GameReport]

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
    with storage.locked(_folder()):
        old = storage.read(path, _WithMoves)
        if old and old.game == saved:
            return
        stored = old.reports if old else {}
        earlier = {game: report for game, report in stored.items() if game < len(saved.earlier)}
        whole = _WithMoves(
            finished=time.time(), game=saved, score=match.state.score, reports=earlier
        )
        storage.write(path, whole)


# Reading


def entries(profile: str) -> Iterator[Entry]:
    """A profile's finished games as they are stored, in no order."""
    for path in _paths():
        try:
            summary = storage.read(path, _Summary)
        except storage.StorageError as error:
            storage.notices.warning("Skipping a finished game: %s.", error)
            continue
        if summary and profile in (summary.game.setup.profile, summary.game.setup.guest):
            yield _entry(path, summary, profile)


def reviewed_entries(profile: str) -> Iterator[Entry]:
    """The same, with every report up to date. Each is stored as soon as it is made."""
    waiting = []
    for entry in entries(profile):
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
    dated = sorted(((entry.finished, entry.path) for entry in entries(profile)), reverse=True)
    return [path for _, path in dated]


def match_at(path: Path) -> PlayedMatch:
    return _match(path, _read_whole(path).game)


def _entry(path: Path, stored: _Summary | _WithMoves, profile: str) -> Entry:
    setup = stored.game.setup
    seat = 0 if profile == setup.profile else 1
    games = len(stored.game.earlier) + 1
    own = {game: stored.reports[game] for game in range(games) if game in stored.reports}
    return Entry(path, stored.finished, setup, seat, stored.score, games, own)


def _match(path: Path, saved: SavedGame) -> PlayedMatch:
    try:
        return PlayedMatch(saved)
    except ValueError as error:
        raise InputError(f"{path} holds no legal game: {error}") from error


def _read_whole(path: Path) -> _WithMoves:
    whole = storage.read(path, _WithMoves)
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
        whole = _read_whole(path)
        entry = _entry(path, whole, profile)
        if not entry.unreviewed:
            return entry
        try:
            match = _match(path, whole.game)
        except InputError as error:
            storage.notices.warning("Leaving a finished game out of your PR: %s.", error)
            return entry._replace(reports={})  # it keeps its number among the finished games
        made = {game: _report(match, game, entry.reports.get(game)) for game in entry.unreviewed}
        return entry._replace(reports=entry.reports | _store(path, made))


def _report(match: PlayedMatch, game: int, old: GameReport | None) -> GameReport:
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
def _editing(path: Path) -> Iterator[_WithMoves | None]:
    """What is changed here can be worked out again, so a failure is only mentioned."""
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(storage.locked(_folder()))
            whole = storage.read(path, _WithMoves)
        except storage.StorageError:  # keeping the game failed too, and said why
            whole = None
        yield whole
        try:
            if whole:
                storage.write(path, whole)
        except storage.StorageError as error:
            storage.notices.warning("This will not be remembered: %s.", error)


def _paths() -> list[Path]:
    try:
        return list(_folder().glob("*.json"))
    except OSError:
        return []


def _path(match: PlayedMatch) -> Path:
    return _folder() / f"{match.saved.id}.json"


def _folder() -> Path:
    return storage.data_folder() / "history"
