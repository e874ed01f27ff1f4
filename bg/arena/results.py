"""What a match measures, and the result that those measures add up to."""

from dataclasses import dataclass

import numpy as np

from bg.arena.pairs import Batch, Pairing
from bg.arena.sprt import Sprt, Verdict
from bg.arena.statistics import GAMES, Estimate, Interval, Values, mean_and_error
from bg.engine.rules import BACKGAMMON, GAMMON, SINGLE, Rules

# A's points, the same less A's luck, and then each seat's wins by at least each margin.
RAW, ADJUSTED, FIRST_RATE, MEASURES = 0, 1, 2, 8
_MARGINS = (SINGLE, GAMMON, BACKGAMMON)


@dataclass(frozen=True)
class PlayerResult:
    """Rates are shares of all games, and gammons include backgammons."""

    name: str
    win_rate: float
    win_rate_ci95: Interval
    gammon_rate: float
    gammon_rate_ci95: Interval
    backgammon_rate: float
    backgammon_rate_ci95: Interval


@dataclass(frozen=True)
class MatchResult:
    """Points are the first player's."""

    games: int
    players: tuple[PlayerResult, PlayerResult]
    seed: int
    rules: Rules
    raw: Estimate
    adjusted: Estimate | None  # with the luck taken out
    judge: str | None
    sprt: Sprt | None
    verdict: Verdict

    @property
    def points(self) -> Estimate:
        return self.adjusted or self.raw

    @property
    def points_per_game(self) -> float:
        """Adjusted for luck, if that was on."""
        return self.points.mean

    @property
    def ci95(self) -> Interval:
        return self.adjusted.ci95() if self.adjusted else self.raw_ci95

    @property
    def raw_ci95(self) -> Interval:
        most = float(max(self.rules.points))
        return self.raw.ci95(-most, most)


def pair_totals(batch: Batch, rules: Rules) -> Values:
    """Each measure, added over the games of each pair: shape (pairs, MEASURES)."""
    points = np.sign(batch.margins) * np.array([0, *rules.points])[np.abs(batch.margins)]
    wins = [sign * batch.margins >= margin for sign in (1, -1) for margin in _MARGINS]
    by_game = np.stack([points, points - batch.luck, *wins], axis=-1)
    return np.asarray(by_game[:, 0] + by_game[:, 1])


def surprises(rules: Rules) -> Values:
    """How far one game that goes the other way typically moves each measure."""
    swing = rules.points_for(SINGLE) + rules.points_for(GAMMON)
    # Most of such a swing is luck, which the judge takes out.
    return np.array([swing, swing / 3] + [1] * (MEASURES - FIRST_RATE))


def match_result(
    pairing: Pairing, sums: Values, sprt: Sprt | None, verdict: Verdict
) -> MatchResult:
    means, errors = mean_and_error(sums, surprises(pairing.rules))
    estimates = list(map(Estimate, means.tolist(), errors.tolist()))
    rates = estimates[FIRST_RATE:]
    a, b = pairing.names
    return MatchResult(
        games=int(sums[RAW, GAMES]),
        players=(_player_result(a, *rates[:3]), _player_result(b, *rates[3:])),
        seed=pairing.seed,
        rules=pairing.rules,
        raw=estimates[RAW],
        adjusted=estimates[ADJUSTED] if pairing.judge else None,
        judge=str(pairing.judge) if pairing.judge else None,
        sprt=sprt,
        verdict=verdict,
    )


def _player_result(
    name: str, wins: Estimate, gammons: Estimate, backgammons: Estimate
) -> PlayerResult:
    return PlayerResult(
        name,
        wins.mean, wins.ci95(0.0, 1.0),
        gammons.mean, gammons.ci95(0.0, 1.0),
        backgammons.mean, backgammons.ci95(0.0, 1.0),
    )  # fmt: skip
