"""What `evaluate` finds: each player's PR, and how it compares with the first player's."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from bg.analysis.benchmark.problems import WrongChoice
from bg.analysis.benchmark.scoring import Score
from bg.analysis.kinds import KINDS
from bg.arena.statistics import Interval

WORST = 5
STRONGER = "stronger"
WEAKER = "weaker"
TOO_CLOSE = "too close to tell"


def verdict_on(difference: Interval, lower_is_better: bool = True) -> str:
    low, high = difference
    if low <= 0 <= high:
        return TOO_CLOSE
    return STRONGER if (high < 0) == lower_is_better else WEAKER


class KindRating(NamedTuple):
    """A PR, and from the second player on its difference from the first's, with 95% intervals."""

    decisions: int
    pr: float
    pr_ci95: Interval
    difference: float | None = None
    difference_ci95: Interval | None = None

    @classmethod
    def of(cls, score: Score, first: Score, kind: str | None) -> Self:
        """Over one kind of position, or all."""
        estimate = score.estimate(kind)
        decisions = int(score.decisions.of_kind(kind).sum())
        rating = cls(decisions, estimate.mean, estimate.ci95(low=0.0))
        if score is first:
            return rating
        difference = score.minus(first, kind)
        return rating._replace(difference=difference.mean, difference_ci95=difference.ci95())


@dataclass(frozen=True)
class PlayerRating:
    """`difference` is this PR less the first player's, so below zero is stronger."""

    name: str
    decisions: int
    pr: float
    pr_ci95: Interval
    difference: float | None
    difference_ci95: Interval | None
    kinds: dict[str, KindRating]
    worst: list[WrongChoice]

    @classmethod
    def of(cls, name: str, score: Score, first: Score) -> Self:
        kinds = [KINDS[kind] for kind in np.unique(score.decisions.kinds)]
        return cls(
            name=name,
            **KindRating.of(score, first, None)._asdict(),
            kinds={kind: KindRating.of(score, first, kind) for kind in kinds},
            worst=score.worst(WORST),
        )

    @property
    def verdict(self) -> str | None:
        """Against the first player, which has none."""
        return None if self.difference_ci95 is None else verdict_on(self.difference_ci95)
