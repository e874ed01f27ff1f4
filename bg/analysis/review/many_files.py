"""Reviewing any number of files on all cores.

Only their text and each player's sums come back, unless whole reviews are asked for.
"""

import contextlib
import functools
import json
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import NamedTuple

from bg.analysis.review.as_json import review_json
from bg.analysis.review.game import PlayerReview, review_games
from bg.analysis.review.match_file import Review
from bg.errors import InputError, MissingExtraError
from bg.formats.match_files import read_games
from bg.parallel.processes import ProcessWorkers
from bg.players.names import load_network
from bg.players.search_player import SearchPlayer

_BYTES_A_PROCESS = 100_000  # about as much as could be reviewed while a process starts


class ReviewOptions(NamedTuple):
    """What a worker process needs. It loads the judge itself, and keeps it from file to file."""

    network: str
    module: str | None
    features: str | None
    worst: int
    cube: bool | None
    json: bool
    whole: bool = False  # whether each report brings its Review

    @property
    def judge(self) -> SearchPlayer:
        return _judge(self.network, self.module, self.features)


class FileReport(NamedTuple):
    path: Path
    text: str = ""  # for people, or JSON
    games: int = 0
    players: Sequence[PlayerReview] = ()
    fault: str = ""  # why the file was skipped
    review: Review | None = None


def review_files(
    paths: Sequence[Path], options: ReviewOptions, workers: int
) -> Generator[FileReport, None, None]:
    """A report on each file, in order."""
    count = min(workers, len(paths), sum(map(_size, paths)) // _BYTES_A_PROCESS)
    try:
        if count <= 1:
            yield from (_report(path, options) for path in paths)
            return
        # Processes and not threads, since reading a file and summing it up hold the GIL.
        with ProcessWorkers(count) as pool:
            yield from pool.map(_report, ((path, options) for path in paths))
    finally:
        _judge.cache_clear()


@functools.lru_cache(maxsize=1)
def _judge(network: str, module: str | None, features: str | None) -> SearchPlayer:
    return load_network(network, module, features)


def _size(path: Path) -> int:
    with contextlib.suppress(OSError):
        return path.stat().st_size
    return 0


def _report(path: Path, options: ReviewOptions) -> FileReport:
    try:
        records = read_games(path)
    except (InputError, MissingExtraError) as error:
        message = str(error)
        return FileReport(path, fault=message if str(path) in message else f"{path}: {message}")

    judge = options.judge
    games = [record.game for record in records]
    reviews = list(review_games(games, judge, options.worst, options.cube))
    review = Review(str(judge), reviews, records, path)

    if options.json:
        text = json.dumps({"file": str(path), **review_json(review)}, indent=2, allow_nan=False)
    else:
        text = review.body_text(ratings=False)
    return FileReport(
        path, text, len(games), review.players, review=review if options.whole else None
    )
