"""Simulated matches: do 95% intervals cover the truth, and does the SPRT keep its error rates?"""

import argparse
import functools
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bg.arena.luck import TRIAL_GAMES, luck_pays
from bg.arena.pairs import POINTS, Pairing, play_pairs
from bg.arena.results import FIRST_RATE, RAW, Surprises, lead_and_error, surprises
from bg.arena.runaway import is_untried
from bg.arena.sprt import Sprt, Verdict
from bg.arena.statistics import GAMES, Z95, Estimate, Values, mean_and_error, running_sums
from bg.engine.dice import checked_seed
from bg.engine.rules import CASUAL, STANDARD, Rules
from bg.engine.stake import Stake
from bg.players.base import Player
from bg.players.bots import HeuristicPlayer
from bg.players.names import load_network, load_player
from bg.players.turns import Answers, Offers
from bg.train import train
from bg.train.sweep.arms import RunResult, SettingResult

LENGTHS = (2, 4, 10, 20, 50, 100, 200, 400, 1000, 4000)
_PAIRS_AT_ONCE = 200
_MARGINS = (0.73, 0.26, 0.01)  # single games, gammons and backgammons in strong play
_PLAIN = surprises(STANDARD, None)
_MONEY = surprises(STANDARD, Stake())
_TO_A_SCORE = surprises(STANDARD, Stake(length=5))
_TRIED = surprises(STANDARD, Stake(), untried=(False, False))


class Case(NamedTuple):
    """What a game adds to one measure, and how often."""

    values: Values
    chances: Values
    allowed: Surprises = _PLAIN
    measure: int = RAW
    mirrored: float = 0  # the share of pairs that are the same game twice, and cancel
    won: Values | float = 0.5  # whether A won the game, for each value

    @property
    def truth(self) -> float:
        return float(self.values @ self.chances) * (1 - self.mirrored)

    def draw(self, rng: np.random.Generator, pairs: int, matches: int) -> tuple[Values, Values]:
        """Each pair's total, and A's wins in it."""
        games = rng.choice(len(self.values), (2, pairs, matches), p=self.chances)
        totals = self.values[games].sum(axis=0)
        if self.mirrored:
            totals *= rng.random(totals.shape) >= self.mirrored
        return totals, np.broadcast_to(self.won, self.values.shape)[games].sum(axis=0)

    def plus(self, other: "Case") -> "Case":
        values = np.add.outer(self.values, other.values).ravel()
        chances = np.outer(self.chances, other.chances).ravel()
        won = np.broadcast_to(self.won, self.values.shape).repeat(len(other.values))
        return self._replace(values=values, chances=chances, won=won)


def points(wins: float, margins: Sequence[float] = _MARGINS, rules: Rules = STANDARD) -> Case:
    chances = np.outer([wins, 1 - wins], margins).ravel()
    return Case(rules.payoffs.astype(np.float64), chances, surprises(rules))


def leading_by(lead: float) -> Case:
    return points(0.5 + lead / (2 * points(1).truth))


def adjusted(lead: float) -> Case:
    """What is left of a game once its luck is out: a long-tailed spread of about 0.25."""
    noise = np.linspace(-2, 2, 41)
    chances = np.exp(-np.abs(noise) / 0.18)
    return Case(lead + noise, chances / chances.sum())


def blunders(lead: float, cost: float, allowed: Surprises = _PLAIN) -> Case:
    """With the luck out, B is A but for rare blunders that cost this many points each."""
    return Case(np.array([0.0, cost]), np.array([1 - lead / cost, lead / cost]), allowed)


def cube(
    redoubles: float, wins: float = 0.5, high_wins: float = 0.5, first: float | None = None
) -> Case:
    """Money games. A third end at a cube of 1, and a turned cube goes on with a chance `redoubles`,
    or from 2 with the chance `first` if that is given.

    A wins `wins` of those at 1 or 2, and `high_wins` of the others. The variance is unbounded, but
    for the cube's limit, once `redoubles` reaches 0.25.
    """
    turns = np.arange(13)
    goes_on = np.array([2 / 3, redoubles if first is None else first, *[redoubles] * 10, 0])
    cubes = np.append(1, np.cumprod(goes_on[:-1])) * (1 - goes_on)
    results = np.array([points(high_wins if turn > 1 else wins).chances for turn in turns])
    values = np.outer(2.0**turns, STANDARD.payoffs).ravel()
    return Case(values, (cubes[:, None] * results).ravel(), _MONEY, won=1.0 * (values > 0))


def to_a_score(wins: float) -> Case:
    return Case(np.array([1.0, -1.0]), np.array([wins, 1 - wins]), _TO_A_SCORE)


def rate(chance: float) -> Case:
    return Case(np.array([1.0, 0.0]), np.array([chance, 1 - chance]), measure=FIRST_RATE)


EQUAL = {
    "even": points(0.5),
    "even, adjusted": adjusted(0),
    "nearly identical": points(0.5)._replace(mirrored=0.98),
    "identical": points(0.5)._replace(mirrored=1),
    "even, to a score": to_a_score(0.5),
}
LOPSIDED = {
    "lopsided": points(0.99, (0.1, 0.4, 0.5)),
    "lopsided, casual": points(0.995, rules=CASUAL),
    "lopsided, to a score": to_a_score(0.99),
}
BLUNDERS = {
    "blunders of 3 points": blunders(0.05, 3),
    "the same, among small errors": blunders(0.05, 3).plus(adjusted(0)),
    "blunders of 4 points": blunders(0.01, 4),
}
CUBES = {
    "cube, even": cube(0.15),
    "cube, A wins the high ones": cube(0.15, 0.45, 0.8),
    "cube, blunders of 8 points": blunders(0.05, 8, _MONEY),
    "cube, built-in players": cube(0.15, 0.45, 0.8)._replace(allowed=_TRIED),
}
RUNAWAYS = {
    "wild cubes, even": cube(0.45),
    "loose cubes, A wins them all": cube(0.3, 0.5, 1),
    "wild cubes, A wins them all": cube(0.45, 0.5, 1),
    "A is weak, 4% run away": cube(0.7, 0.05, 0, first=0.12),
    "A is weak, 0.3% run away": cube(0.7, 0.05, 0, first=0.01),
    "A is half trained, 7% run away": cube(0.7, 0.4, 0.1, first=0.22),
}
RATES = {f"a rate of {chance:.1%}": rate(chance) for chance in (0.5, 0.13, 0.005, 0.995)}


class Redoubler(HeuristicPlayer):
    """Plays as `normal` does, but doubles and takes at every chance."""

    def __init__(self) -> None:
        super().__init__(0, "redoubler")

    def choose_doubles(self, offers: Offers) -> Answers:
        return np.ones(len(offers.boards), np.bool_)

    choose_takes = choose_doubles


def weak_network() -> Player:
    """A network after 400 games. It redoubles `net` from positions that are all but lost."""
    settings = {"hidden": [16], "round": 32, "batch": 256, "monitor.games": 0, "final_games": 0}
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "weak")
        run = train("sampled", out, games=400, seed=1, settings=settings, workers=1, progress=False)
        player = load_player(run.model_path)
    player.name = "weak"
    return player


def played(a: str | Player, b: str | Player, games: int) -> dict[str, Case]:
    """Real money games with the cube, raw and adjusted, as the population to draw from."""
    with load_player(a) as first, load_player(b) as second:
        pairing = Pairing((first, second), checked_seed(None), STANDARD, load_network(), Stake())
        batch = play_pairs(pairing, 0, games - games % 2, record=False)
    allowed = surprises(STANDARD, Stake(), (is_untried(first), is_untried(second)))
    raw = (batch.counts[..., POINTS] @ [1.0, -1.0]).ravel()
    case = Case(raw, np.full(raw.size, 1 / raw.size), allowed, won=1.0 * (raw > 0))
    return {
        f"{a} against {b}, cube": case,
        f"{a} against {b}, adjusted": case._replace(values=raw - batch.luck.ravel()),
    }


def sprt_cases(margin: float) -> dict[str, Case]:
    steady_loss = Case(np.array([-margin]), np.ones(1))
    return EQUAL | {
        "even: blunders against errors": blunders(margin, 6).plus(steady_loss),
        "even, cube": cube(0.15),
        "A leads by the margin": leading_by(margin),
        "the same, adjusted": adjusted(margin),
        "the same, by blunders of 3": blunders(margin, 3),
        "the same, by blunders of 6": blunders(margin, 6),
        "the same, cube": cube(0.15).plus(Case(np.array([margin]), np.ones(1))),
        "the same, cube, blunders of 12": blunders(margin, 12, _MONEY),
        "the same, to a score": to_a_score((1 + margin) / 2),
        "lopsided": LOPSIDED["lopsided"],
    }


class Coverage(NamedTuple):
    printed: float  # the share of matches that give an interval
    covered: float  # the share of those that hold the truth: all, if there are none

    def __str__(self) -> str:
        if not self.printed:
            return "none"
        share = f"/{int(100 * self.printed)}%" if self.printed < 1 else ""
        return f"{self.covered:.1%}{share}"


def coverage(case: Case, games: int, matches: int, rng: np.random.Generator) -> Coverage:
    sums = np.zeros(())
    wins = np.zeros(matches)
    for start in range(0, games // 2, _PAIRS_AT_ONCE):
        totals, won = case.draw(rng, min(_PAIRS_AT_ONCE, games // 2 - start), matches)
        sums = running_sums(totals, before=sums)[-1]
        wins += won.sum(axis=0)
    surprise = case.allowed.measures[case.measure]
    mean, error = lead_and_error(sums, surprise, case.allowed, wins / games)
    printed = np.isfinite(error)
    holds = np.abs(mean - case.truth) <= Z95 * error
    return Coverage(printed.mean(), holds[printed].mean() if printed.any() else 1.0)


def trial_coverage(wins: float, games: int, matches: int, rng: np.random.Generator) -> Coverage:
    """Where luck adjustment gains just what its trial asks, so that the first games decide it."""
    case = points(wins)
    gain = 2
    raw, _ = case.draw(rng, games // 2, matches)
    variance = 2 * (case.values - case.truth) ** 2 @ case.chances
    noise = rng.laplace(0, np.sqrt(variance * (gain - 1) / 2) / gain, raw.shape)
    raw_sums = running_sums(raw)
    adjusted_sums = running_sums(2 * case.truth + (raw - 2 * case.truth) / gain + noise)
    sums = adjusted_sums[-1]
    if games >= TRIAL_GAMES:
        last = TRIAL_GAMES // 2 - 1
        pays = luck_pays(raw_sums[last], adjusted_sums[last], gain)
        sums = np.where(pays[:, None], sums, raw_sums[-1])
    mean, error = mean_and_error(sums, _PLAIN.measures[RAW])
    return Coverage(1.0, np.mean(np.abs(mean - case.truth) <= Z95 * error))


def sweep_coverage(seeds: int, games: int, sweeps: int, rng: np.random.Generator) -> Coverage:
    """For a setting whose seeds all train to the same strength, and so may well score alike."""
    case = points(0.2)
    held = 0
    for _ in range(sweeps):
        sums = running_sums(case.draw(rng, games // 2, seeds)[0])[-1]
        estimates = map(Estimate, *mean_and_error(sums, _PLAIN.measures[RAW]))
        runs = [
            RunResult(folder=Path(), seed=0, points_per_game=each.mean, ci95=each.interval(3))
            for each in estimates
        ]
        interval = SettingResult({}, runs).ci95
        held += bool(interval and interval[0] <= case.truth <= interval[1])
    return Coverage(1.0, held / sweeps)


def run_sprt(
    case: Case, sprt: Sprt, matches: int, rng: np.random.Generator
) -> tuple[NDArray[np.float64], float]:
    """The share of matches that end in each Verdict, and their mean number of games."""
    counts = np.zeros(len(Verdict))
    games = 0
    going = matches
    sums = np.zeros(())
    wins = np.zeros(matches)
    while going:
        totals, won = case.draw(rng, _PAIRS_AT_ONCE, going)
        running = running_sums(totals, before=sums)
        running_wins = wins + won.cumsum(axis=0)
        win_rates = running_wins / running[..., GAMES]
        verdicts = sprt.verdicts(
            *lead_and_error(running, case.allowed.worst, case.allowed, win_rates)
        )
        over = verdicts.any(axis=0)
        stops = (verdicts != Verdict.UNDECIDED).argmax(axis=0)[over]
        counts += np.bincount(verdicts[stops, over], minlength=len(Verdict))
        games += 2 * int((stops + 1).sum() + _PAIRS_AT_ONCE * (~over).sum())
        sums = running[-1, ~over]
        going = int((~over).sum())
        wins = running_wins[-1, ~over]
    return counts / matches, games / matches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=4000, help="for each figure")
    parser.add_argument("--margin", type=float, default=0.05)
    parser.add_argument("--players", nargs=2, default=("net", "normal"), metavar=("A", "B"))
    parser.add_argument("--games", type=int, default=2000, help="real ones, to draw from")
    args = parser.parse_args()
    real = played(*args.players, args.games)
    real |= played(weak_network(), "net", args.games)
    real |= played(Redoubler(), "normal", args.games)
    cases = EQUAL | LOPSIDED | BLUNDERS | CUBES | RUNAWAYS | real | RATES
    rows = {name: functools.partial(coverage, case) for name, case in cases.items()}
    for wins in (0.5, 0.9):
        rows[f"luck on trial, A wins {wins:.0%}"] = functools.partial(trial_coverage, wins)
    rows["a sweep of 2 seeds"] = functools.partial(sweep_coverage, 2)

    rng = np.random.default_rng()
    print("Of the intervals that are printed. After a / is the share printed, if not all.")
    print(f"{'coverage, by games':<34}", *(f"{games:>10}" for games in LENGTHS))
    for name, row in rows.items():
        print(f"{name:<34}", *(f"{row(games, args.matches, rng)!s:>10}" for games in LENGTHS))
    print(f"\n{f'SPRT, margin {args.margin}':<32}       A       B neither   games")
    for name, case in sprt_cases(args.margin).items():
        shares, games = run_sprt(case, Sprt(args.margin), args.matches, rng)
        print(f"{name:<32}", *(f"{share:7.1%}" for share in shares[1:]), f"{games:7,.0f}")


if __name__ == "__main__":
    main()
