"""The review of a whole match file."""

import functools
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bg.analysis.decisions import Judged
from bg.analysis.hints.api import MAX_LISTED, Judge
from bg.analysis.review.game import WORST_PLAYS, GameReview, PlayerReview, Standings, review_games
from bg.analysis.review.text import game_text, heading_text, ratings_text, tallies_text
from bg.analysis.terms import games_terms
from bg.engine.game import Game
from bg.errors import InputError, plural, quoted
from bg.files import user_path
from bg.formats.match_files import read_games
from bg.formats.record import RecordedGame, RecordedResult
from bg.parallel.workers import checked_count
from bg.players.names import load_network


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
        return f"{heading_text(self.network)}\n\n{self.body_text(ratings=True)}"

    def body_text(self, ratings: bool) -> str:
        """Without the heading, which several files share."""
        parts = [f"Judged as {self.terms}."]
        for record, game in zip(self.records, self.games, strict=True):
            parts.append(game_text(record, game))
        if len(self.games) > 1:
            parts.append(f"All {len(self.games):,} games\n{tallies_text(self.players)}")
        if ratings:
            parts.append(ratings_text(self.players))
        if faults := sum(len(record.faults) for record in self.records):
            parts.append(f"The file has {plural(faults, 'fault')}, listed above by line.")
        return "\n\n".join(part for part in parts if part)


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
        >>> games = []
        >>> _ = bg.play_match("random", "normal", games=1, seed=1, on_game=games.append)
        >>> mistakes = bg.review(games, network="net").mistakes
        >>> worst = max(mistakes, key=lambda mistake: mistake.loss)
        >>> worst.better in worst.position.legal_plays(worst.dice)
        True
    """
    judge = load_network(network)
    top = checked_count(top, "top", MAX_LISTED, least=0)

    path = None
    if isinstance(games, str | os.PathLike):
        path = user_path(games)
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
    return RecordedGame(
        number=number,
        line=1,
        game=game,
        lines=list(range(1, len(game.moves) + 1)),
        result=None if game.winner is None else RecordedResult(game.winner, game.points),
        cube_lines=[action.moves + 1 for action in game.cube_actions],
    )
