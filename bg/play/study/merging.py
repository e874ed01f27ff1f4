"""Adding a match from a file to a profile's history, so that no game of it counts twice."""

import contextlib
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from bg.engine.game import Game
from bg.errors import GammonError
from bg.parallel.signals import uninterrupted
from bg.play import storage
from bg.play.played_match import OPPONENT, YOU
from bg.play.saves import Mistake
from bg.play.study import history
from bg.play.study.file_matches import folded, total
from bg.play.study.history import KeptFile
from bg.play.study.kept import KeptSetup, StoredGame, StoredMatch, seated_first
from bg.play.study.overlap import (
    TELLING_TURNS,
    DiceSketch,
    GamePair,
    Trace,
    paired_games,
    shared_turns,
)
from bg.play.study.reports import GameReport

_DAY = 24 * 3600


class ReportedGame(NamedTuple):
    game: Game
    report: GameReport | None


@dataclass(frozen=True)
class MatchToKeep:
    setup: KeptSetup
    games: list[ReportedGame]
    score: tuple[int, int]
    finished: float

    @property
    def date(self) -> float | None:
        return self.finished if self.setup.dated else None


class Change(Enum):
    ADDED = auto()
    EXTENDED = auto()  # a part of it was there
    NONE = auto()
    PLAYED_HERE = auto()


class Addition(NamedTuple):
    change: Change
    path: Path
    other_side: Path | None = None  # the same match, kept as its other player


class Shelf:
    """One profile's history. Each of its files is read once, unless another command changes it."""

    def __init__(self, profile: str) -> None:
        self._profile = profile
        self._seen: dict[Path, tuple[object, DiceSketch | None]] = {}  # with a file's version

    def add(self, match: MatchToKeep) -> Addition:
        """Raises StorageError if it cannot be written."""
        sketch = DiceSketch.of((play.dice for _, play in game.moves) for game, _ in match.games)
        self._similar(sketch)  # the slow first reading, during which others need not wait
        with history.locked():
            return self._add(match, self._similar(sketch))

    def _add(self, match: MatchToKeep, similar: list[Path]) -> Addition:
        merged: list[Path] = []
        other_side = None
        for path in similar:
            try:
                stored = history.read_whole(path)
                games = history.match_in(path, stored).games
            except GammonError:  # reading the history says what is wrong with it
                continue

            if not isinstance(stored, KeptFile):
                seat = YOU if stored.game.setup.profile == self._profile else OPPONENT
                pairs = _pairs(games, seat, match)
                if pairs and all(pair.old is not None for pair in pairs):
                    return Addition(Change.PLAYED_HERE, path)
                continue

            reported = [ReportedGame(game, stored.reports.get(at)) for at, game in enumerate(games)]
            old = MatchToKeep(stored.game.setup, reported, stored.score, stored.finished)
            if pairs := _pairs(games, YOU, match, old.date):
                match = _merged(old, match, pairs)
                if match is old and not merged:
                    return Addition(Change.NONE, path)
                merged.append(path)
            elif _pairs(games, OPPONENT, match, old.date):
                other_side = path

        path, *absorbed = merged or [history.new_kept_path()]
        with uninterrupted():
            storage.write(path, _file(match))
            for part in absorbed:
                storage.remove(part)
        return Addition(Change.EXTENDED if merged else Change.ADDED, path, other_side)

    def _similar(self, sketch: DiceSketch) -> list[Path]:
        """The files that may hold a part of a match, those played here first."""
        found = []
        for path in sorted(history.paths()):
            with contextlib.suppress(OSError, GammonError):
                status = path.stat()
                version = status.st_ino, status.st_mtime_ns, status.st_size
                if path not in self._seen or self._seen[path][0] != version:
                    self._seen[path] = version, self._sketch(path)
                _, stored = self._seen[path]
                if stored and stored.may_overlap(sketch):
                    found.append(path)
        return found

    def _sketch(self, path: Path) -> DiceSketch | None:
        """None if the file is another profile's."""
        match = history.read_whole(path).game
        if self._profile not in (match.setup.profile, match.setup.guest):
            return None
        if isinstance(match, StoredMatch):
            return DiceSketch.of((play.dice for play in game.plays) for game in match.games)
        games = [*match.earlier, match.turns]
        return DiceSketch.of((turn.dice for turn in turns if turn.dice) for turns in games)


def _pairs(
    stored: list[Game], seat: int, match: MatchToKeep, date: float | None = None
) -> list[GamePair] | None:
    """How a match lines up with a stored one as `seat` played it, if they are the same."""
    old = [Trace.of(seated_first(game, seat)) for game in stored]
    new = [Trace.of(game) for game, _ in match.games]
    pairs = paired_games(old, new)
    if not pairs or shared_turns(old, new, pairs) >= TELLING_TURNS:
        return pairs

    # Many matches begin with the same few turns, so it takes more than those.
    if date and match.date and abs(date - match.date) >= _DAY:
        return None
    same_opponent = folded(stored[0].names[1 - seat]) == folded(match.setup.names[OPPONENT])
    return pairs if old == new or (same_opponent and pairs[0] == (0, 0)) else None


def _merged(old: MatchToKeep, new: MatchToKeep, pairs: list[GamePair]) -> MatchToKeep:
    """The fuller record of each game. It is `old` itself if the new one adds nothing."""
    games = []
    for in_old, in_new in pairs:
        if in_old is None:
            assert in_new is not None
            games.append(new.games[in_new])
        elif in_new is None:
            games.append(old.games[in_old])
        else:
            games.append(_fuller(old.games[in_old], new.games[in_new]))
    if games == old.games:
        return old

    score = max(old.score, new.score, key=sum)
    if not old.setup.to:  # each record of a session may have games of its own
        won = ((game.points, 0) if game.winner == YOU else (0, game.points) for game, _ in games)
        score = max(score, total(won), key=sum)
    if new.date and not old.date:
        old = replace(old, setup=old.setup.model_copy(update={"dated": True}), finished=new.date)
    return replace(old, games=games, score=score)


def _fuller(old: ReportedGame, new: ReportedGame) -> ReportedGame:
    """A question that was solved stays so."""
    if not Trace.of(new.game).adds_to(Trace.of(old.game)):
        return old
    if old.report and new.report:
        solved = {_question(blunder): blunder.solved for blunder in old.report.blunders}
        for blunder in new.report.blunders:
            blunder.solved = max(blunder.solved, solved.get(_question(blunder), 0))
    return new


def _question(blunder: Mistake) -> object:
    return blunder.start.position, frozenset(blunder.start.dice or ())


def _file(match: MatchToKeep) -> KeptFile:
    reports = {at: report for at, (_, report) in enumerate(match.games) if report}
    for number, report in reports.items():
        for blunder in report.blunders:
            blunder.game = number
    stored = StoredMatch(setup=match.setup, games=[StoredGame.of(game) for game, _ in match.games])
    return KeptFile(finished=match.finished, score=match.score, reports=reports, game=stored)
