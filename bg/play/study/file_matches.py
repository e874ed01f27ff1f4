"""Finding one player's matches among the games of a file."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from bg.analysis.review.game import GameReview
from bg.analysis.review.match_file import Review
from bg.analysis.terms import listed
from bg.engine.stake import MONEY, Stake
from bg.errors import InputError, quoted
from bg.formats.record import RecordedGame
from bg.text import plain_name

_MOST_NAMES = 40  # in a message


class NameMissingError(InputError):
    """Nobody in a file has the name."""


def folded(name: str) -> str:
    """A name without what a person would not think of typing alike."""
    return unicodedata.normalize("NFKC", plain_name(name)).casefold()


def name_meant(typed: str, games: Sequence[tuple[str, str]], place: str) -> str:
    """The file's own spelling of a typed name. `games` has the names of each game."""
    names = list(dict.fromkeys(name for pair in games for name in pair))
    alike = [name for name in names if folded(name) == folded(typed)]
    if not alike:
        raise NameMissingError(no_such_player(typed, names, place))

    spelling = unicodedata.normalize("NFC", plain_name(typed))
    meant = [name for name in alike if unicodedata.normalize("NFC", name) == spelling] or alike
    if len(meant) > 1:
        raise InputError(f"{quoted(typed)} fits {_names_text(meant)} in {place}: type one")
    if (meant[0], meant[0]) in games:
        both = f"both players in {place} are called {quoted(meant[0])}"
        raise InputError(f"{both}, so there is no telling which is you")
    return meant[0]


def no_such_player(typed: str, names: Sequence[str], place: str) -> str:
    return f"there is no player {quoted(typed)} in {place}, only {_names_text(names)}"


def _names_text(names: Sequence[str]) -> str:
    shown = [quoted(name, 200) for name in names[:_MOST_NAMES]]
    if len(names) > _MOST_NAMES:
        shown.append(f"{len(names) - _MOST_NAMES:,} more")
    return listed(shown)


class SeatedGame(NamedTuple):
    """A game of a file, and the player's seat in it."""

    record: RecordedGame
    verdict: GameReview
    seat: int

    @property
    def names(self) -> tuple[str, str]:
        """Like the stake and the points, they have the player first."""
        names = self.record.game.names
        return names[self.seat], names[1 - self.seat]

    @property
    def stake(self) -> Stake:
        return (self.record.game.stake or Stake()).seen_by(self.seat)

    @property
    def points(self) -> tuple[int, int]:
        winner, points = self.record.result or (self.seat, 0)
        return (points, 0) if winner == self.seat else (0, points)

    @property
    def has_turns(self) -> bool:
        return bool(self.record.game.moves or self.record.game.cube_actions)

    def follows(self, other: "SeatedGame") -> bool:
        """Whether it is a later game of the same match or session."""
        if self.names != other.names or self.record.number <= other.record.number:
            return False
        if self.stake.length != other.stake.length:
            return False
        return self.stake.length == MONEY or sum(self.stake.score) >= sum(final_score([other]))


def matches_of(name: str, review: Review) -> Iterator[list[SeatedGame]]:
    """Files that were joined end to end hold several."""
    match: list[SeatedGame] = []
    for record, verdict in zip(review.records, review.games, strict=True):
        if name not in record.game.names:
            continue
        game = SeatedGame(record, verdict, record.game.names.index(name))
        if not game.has_turns and record.game.stake is None:  # its terms may not have been read
            continue
        if match and not game.follows(match[-1]):
            yield match
            match = []
        match.append(game)
    if match:
        yield match


def final_score(match: Sequence[SeatedGame]) -> tuple[int, int]:
    last = match[-1]
    if last.stake.length:
        return total([last.stake.score, last.points])
    return total(game.points for game in match)


def total(scores: Iterable[tuple[int, int]]) -> tuple[int, int]:
    mine, theirs = zip(*scores, strict=True)
    return sum(mine), sum(theirs)


def match_date(match: Sequence[SeatedGame]) -> float | None:
    """In seconds since 1970. A date that cannot be right is none."""
    date = next((game.record.date for game in match if game.record.date), None)
    if date is None or not 1970 < date.year <= datetime.now().year + 1:
        return None
    return date.timestamp()
