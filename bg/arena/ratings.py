"""A tournament's result, and the ratings that it gives."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from bg.arena.results import BookResult, MatchResult, lead_unit, most_lead
from bg.arena.statistics import Estimate, Interval
from bg.engine.rules import Rules


class Training(NamedTuple):
    """Where in a run a snapshot was taken."""

    run: str
    games: int
    cpu_seconds: float | None


class Entrant(NamedTuple):
    name: str
    training: Training | None


@dataclass(frozen=True)
class TournamentResult:
    entrants: tuple[Entrant, ...]
    matches: Mapping[tuple[int, int], MatchResult]  # by the entrants' indices, the lower first
    seed: int
    rules: Rules
    cube: bool = False
    to: int | None = None

    @property
    def games(self) -> int:
        return sum(match.games for match in self.matches.values())

    @property
    def wild_cube(self) -> bool:
        return any(match.wild_cube for match in self.matches.values())

    @property
    def book(self) -> BookResult | None:
        """Its name and size are those of every match's."""
        return self.matches[0, 1].book

    @property
    def unit(self) -> str:
        return lead_unit(self.to)

    def total(self, player: int, count: str) -> int:
        """One of the counts in a PlayerResult, added over the player's meetings."""
        total = 0
        for meeting, match in self.matches.items():
            if player in meeting:
                seat = meeting.index(player)
                total += getattr(match.players[seat], count)
        return total

    def match(self, player: int, opponent: int) -> MatchResult:
        return self.matches[min(player, opponent), max(player, opponent)]

    def points(self, player: int, opponent: int) -> Estimate:
        """The player's lead over that opponent: points a game, or matches won less lost."""
        mean, error = self.match(player, opponent).lead
        return Estimate(mean if player < opponent else -mean, error)

    def rating(self, player: int) -> Estimate:
        """The mean lead over the whole field, the player itself included.

        Of all ratings that average zero, these have the differences that best fit the cross table.
        Every match has dice of its own, so their variances add.
        """
        field = len(self.entrants)
        results = [self.points(player, other) for other in range(field) if other != player]
        means, errors = zip(*results, strict=True)
        return Estimate(sum(means) / field, math.hypot(*errors) / field)

    def rating_ci95(self, player: int) -> Interval | None:
        """None if one of the player's matches has none."""
        field = len(self.entrants)
        most = most_lead(self.rules, self.cube, self.to) * (field - 1) / field
        return self.rating(player).interval(most)

    def ranking(self) -> list[int]:
        """The entrants' indices, the strongest first."""
        return sorted(range(len(self.entrants)), key=lambda player: -self.rating(player).mean)
