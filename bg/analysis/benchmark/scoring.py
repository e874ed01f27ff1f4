"""What a player loses on a set of decisions, as a PR with an interval."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bg.analysis.benchmark.decision_set import DecisionSet
from bg.analysis.benchmark.problems import WrongChoice
from bg.analysis.rating import BLUNDER, SLIGHT, pr
from bg.arena.statistics import Estimate, Interval, Values, mean_and_error, running_sums
from bg.engine.board import Indices
from bg.engine.dice import game_keys
from bg.parallel.workers import Workers
from bg.players.base import Player

_ROWS_AT_ONCE = 256  # few enough that a job at two plies takes seconds


@dataclass(frozen=True, eq=False)
class Score:
    """One player's answers to a set of decisions."""

    decisions: DecisionSet
    choices: tuple[Indices, ...]  # for each batch, as indices into its losses

    @functools.cached_property
    def losses(self) -> Values:
        """The equity given up in each decision."""
        batches = zip(self.decisions.batches, self.choices, strict=True)
        return np.concatenate([batch.losses[chosen] for batch, chosen in batches])

    @property
    def pr(self) -> float:
        return self.estimate().mean

    @property
    def pr_ci95(self) -> Interval:
        return self.estimate().ci95(low=0.0)

    def estimate(self, kind: str | None = None) -> Estimate:
        """The PR, overall or in one kind of position."""
        return self._as_pr(self.losses, kind)

    def minus(self, other: "Score", kind: str | None = None) -> Estimate:
        """This PR less the other's. It is paired, so decisions that both get alike add no noise."""
        return self._as_pr(self.losses - other.losses, kind)

    def worst(self, count: int) -> list[WrongChoice]:
        mistakes = []
        for batch, chosen in zip(self.decisions.batches, self.choices, strict=True):
            costliest = chosen[np.argsort(-batch.losses[chosen], kind="stable")[:count]]
            shown = costliest[batch.losses[costliest] >= SLIGHT]
            mistakes += [batch.mistake(option) for option in shown.tolist()]
        return sorted(mistakes, key=lambda mistake: -mistake.loss)[:count]

    def _as_pr(self, losses: Values, kind: str | None) -> Estimate:
        counted = self.decisions.of_kind(kind)
        return pr_estimate(losses[counted], self.decisions.games[counted])


def pr_estimate(losses: Values, games: Indices) -> Estimate:
    """The game is the independent unit. Its decisions may share a mistake."""
    counts = np.bincount(games)
    totals = np.bincount(games, losses)[counts > 0].astype(np.float64)
    sums = running_sums(totals, counts[counts > 0])[-1]

    # Much of the loss is in a few large errors, so allow for more than this set happens to show.
    surprise = max(BLUNDER, np.abs(totals).max())
    mean, error = mean_and_error(sums, surprise)
    return Estimate(pr(float(mean), 1), pr(float(error), 1))


def score(
    player: Player,
    decisions: DecisionSet,
    workers: Workers | None = None,
    on_progress: Callable[[int], object] = lambda answered: None,
) -> Score:
    """Ask the player every decision. One that plays by chance always meets the same chances."""
    workers = workers or Workers(1)
    choices = []
    for batch in decisions.batches:
        keys = game_keys(0, range(len(batch.boards)))
        pieces = [slice(row, row + _ROWS_AT_ONCE) for row in range(0, len(keys), _ROWS_AT_ONCE)]
        answers = []
        for chosen in workers.map(batch.ask, ((player, rows, keys[rows]) for rows in pieces)):
            answers.append(chosen)
            on_progress(len(chosen))
        choices.append(np.concatenate(answers))
    return Score(decisions, tuple(choices))
