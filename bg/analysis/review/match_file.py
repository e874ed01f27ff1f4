"""The review of a whole match file, and finding the files that a user means."""

import functools
import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bg.analysis.decisions import Judged
from bg.analysis.hints.hint import MAX_LISTED, Judge
from bg.analysis.review.game import WORST_PLAYS, GameReview, PlayerReview, Standings, review_games
from bg.analysis.terms import games_terms
from bg.engine.game import Game
from bg.errors import InputError, quoted
from bg.files import user_path
from bg.formats.match_files import SUFFIXES, read_games
from bg.formats.record import RecordedGame, RecordedResult
from bg.parallel.workers import checked_count
from bg.players.names import load_network

MAX_FILES = 100_000


@dataclass(frozen=True)
class Review:
    """What `bg.review` returns. Printing it gives the text of `gammon review`."""

    network: str
    games: Sequence[GameReview] = field(repr=False)
    records: Sequence[RecordedGame] = field(repr=False)  # each game's lines, faults and result
    path: Path | None = None

    @property
    def cube(self) -> bool:
        """Whether any game was judged at its cube and score."""
        return any(game.stake for game in self.games)

    @property
    def terms(self) -> str:
        """What the games were judged as, such as `a match to 7 with the cube`."""
        return games_terms(game.stake for game in self.games)

    @functools.cached_property
    def players(self) -> list[PlayerReview]:
        """Each player's sums over all the games."""
        standings = Standings()
        for game in self.games:
            standings.add(game.players)
        return standings.players

    @property
    def decisions(self) -> list[Judged]:
        """Those of every game, in order."""
        return [decision for game in self.games for decision in game.decisions]

    @property
    def mistakes(self) -> list[Judged]:
        """The decisions that were costly."""
        return [decision for decision in self.decisions if decision.costly]

    def __str__(self) -> str:
        from bg.analysis.review.report import review_text

        return review_text(self)


def review(
    games: "str | os.PathLike[str] | Game | Iterable[Game]",
    *,
    network: Judge = "net@1",
    cube: bool | None = None,
    top: int = WORST_PLAYS,
) -> Review:
    """Judge every decision of a match.

    Args:
        games: A match file, or games that `bg.play_match` gave to `on_game`.
        network: The judge, as for `hint`.
        cube: By default the score, the cube and the rules are those that the games state. False
            gives cubeless figures. True also judges a game with no cube as if it had one.
        top: How many of a player's worst plays in a game to list.

    Returns:
        A Review with `players` (each with `pr`, `grade`, `luck` and `by_kind`), `games`,
        `decisions` and `mistakes`. A decision has `position`, `dice`, `choice`, `better`, `loss`
        and `kind`.

    Example:
        for mistake in bg.review("final.mat").mistakes:
            print(mistake.move, mistake.dice, mistake.choice, mistake.better, mistake.loss)
    """
    judge = load_network(network)
    top = checked_count(top, "top", MAX_LISTED, least=0)
    path = user_path(games) if isinstance(games, str | os.PathLike) else None
    if path:
        records = read_games(path)
    else:
        given = games if isinstance(games, Iterable) else [games]
        records = [_record(game, number) for number, game in enumerate(given, 1)]
    reviews = list(review_games([record.game for record in records], judge, top, cube))
    return Review(str(judge), reviews, records, path)


def _record(game: object, number: int) -> RecordedGame:
    """A game from no file has the numbers of its turns in place of lines."""
    if not isinstance(game, Game):
        raise InputError(f"a review takes a match file or games, not {quoted(game)}")
    lines = list(range(1, len(game.moves) + 1))
    result = None if game.winner is None else RecordedResult(game.winner, game.points)
    cube_lines = [action.moves + 1 for action in game.cube_actions]
    return RecordedGame(number, 1, game, lines, [], result, cube_lines)


def is_one_file(names: Sequence[str]) -> bool:
    """Whether the names are no list, folder or pattern, whatever one of those would hold."""
    return len(names) == 1 and not (os.path.isdir(user_path(names[0])) or _is_pattern(names[0]))  # noqa: PTH112


def find_files(names: Iterable[str]) -> list[Path]:
    """Each named file once, and the match files in and below each named folder.

    A name with `*` or `?` is expanded here, since a Windows shell leaves that to the program. One
    that finds nothing is kept, so that reading it names the fault.
    """
    found: dict[str, Path] = {}
    for name in names:
        paths = [user_path(name)]
        if _is_pattern(name):
            pattern = str(paths[0]).replace("[", "[[]")  # brackets are common in match files' names
            paths = sorted(map(Path, glob.glob(pattern, recursive=True))) or paths  # noqa: PTH207
        for path in paths:
            for file in _files_below(path) if os.path.isdir(path) else [path]:  # noqa: PTH112
                found.setdefault(os.path.realpath(file), file)
                if len(found) > MAX_FILES:
                    raise InputError(f"{quoted(name)} passes the limit of {MAX_FILES:,} files")
    return list(found.values())


def _is_pattern(name: str) -> bool:
    return ("*" in name or "?" in name) and not os.path.lexists(user_path(name))


def _files_below(folder: Path) -> Iterator[Path]:
    """Hidden files and folders are left out, such as the `._` twins that macOS makes."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            path = Path(parent, name)
            if not name.startswith(".") and path.suffix.lower() in SUFFIXES and path.is_file():
                yield path
