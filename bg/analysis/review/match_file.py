"""The review of a whole match file."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bg.analysis.decisions import Judged
from bg.analysis.review.game import GameReview, PlayerReview, Standings
from bg.analysis.review.text import game_text, heading_text, ratings_text, tallies_text
from bg.analysis.terms import games_terms
from bg.errors import plural
from bg.formats.record import RecordedGame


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
