"""What a match measures, and the result that those measures add up to."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bg.arena.book import Book, BookTally
from bg.arena.pairs import DOUBLES, MATCH_WINS, POINTS, WINS, Pairing, PlayedPairs
from bg.arena.runaway import Untried, is_outclassed, money_mean_and_error
from bg.arena.sprt import Sprt, Verdict
from bg.arena.statistics import (
    GAMES,
    MOST_POINTS,
    TOTAL,
    Estimate,
    Interval,
    Values,
    even_win_rate,
    mean_and_error,
    runaway_turns,
)
from bg.engine.rules import BACKGAMMON, GAMMON, SINGLE, Rules
from bg.engine.stake import Stake

# The measures of a match.
RAW = 0  # A's lead: points, or at a score matches won less lost
ADJUSTED = 1  # the same, less A's luck
GAME_POINTS = 2  # A's points
FIRST_RATE = 3  # three for each seat: its wins by at least each margin
FIRST_ACTION = 9  # three for each seat: its doubles, takes and passes
MEASURES = 15

_USUAL_CUBE = 2
_WILD_TURNS = 6


@dataclass(frozen=True)
class PlayerResult:
    """Rates are shares of all games, and gammons include backgammons. The rest are counts."""

    name: str
    win_rate: float
    win_rate_ci95: Interval
    gammon_rate: float
    gammon_rate_ci95: Interval
    backgammon_rate: float
    backgammon_rate_ci95: Interval
    doubles: int = 0
    takes: int = 0  # of the opponent's doubles
    passes: int = 0
    match_wins: int = 0


@dataclass(frozen=True)
class BookResult:
    """How a match used its book."""

    name: str | None  # of its file
    positions: int  # its lines
    played: int  # different positions
    # For other positions like these: the interval of points a game, or of the match win rate.
    beyond_ci95: Interval | None


@dataclass(frozen=True)
class MatchResult:
    """Points and the match win rate are the first player's. With a book, they are its mean."""

    games: int  # with `to`, the number of matches
    players: tuple[PlayerResult, PlayerResult]
    seed: int
    rules: Rules
    raw: Estimate  # points a game
    adjusted: Estimate | None  # with the luck taken out; never with `to`
    judge: str | None
    sprt: Sprt | None
    verdict: Verdict
    cube: bool = False  # also with `to`
    to: int | None = None
    games_played: int = 0  # single games, also with `to`
    raw_match_wins: Estimate | None = None  # the share of matches won
    adjusted_match_wins: Estimate | None = None
    wild_cube: bool = False  # high cubes may decide the points, and their interval allows for that
    book: BookResult | None = None

    @property
    def points(self) -> Estimate:
        return self.adjusted or self.raw

    @property
    def points_per_game(self) -> float:
        """Adjusted for luck, if that was on and this is no match to a score."""
        return self.points.mean

    @property
    def ci95(self) -> Interval | None:
        """None only for money with the cube, while the games can support no interval."""
        return self.points.interval(self.most_points)

    @property
    def raw_ci95(self) -> Interval | None:
        return self.raw.interval(self.most_points)

    @property
    def most_points(self) -> float:
        """That a game can be worth."""
        return float(self.to or most_lead(self.rules, self.cube, None))

    @property
    def match_wins(self) -> Estimate | None:
        return self.adjusted_match_wins or self.raw_match_wins

    @property
    def match_win_rate(self) -> float | None:
        """With `to`, the share of matches won, adjusted for luck if that was on."""
        return self.match_wins.mean if self.match_wins else None

    @property
    def match_win_rate_ci95(self) -> Interval | None:
        return self.match_wins.ci95(0.0, 1.0) if self.match_wins else None

    @property
    def lead(self) -> Estimate:
        """What says who is stronger: points a game, or with `to` the share won less that lost."""
        wins = self.match_wins
        return Estimate(2 * wins.mean - 1, 2 * wins.error) if wins else self.points

    @property
    def lead_ci95(self) -> Interval | None:
        return self.lead.interval(most_lead(self.rules, self.cube, self.to))


def most_lead(rules: Rules, cube: bool, to: int | None) -> float:
    """The largest `MatchResult.lead` that is possible."""
    if to:
        return 1.0
    return float(MOST_POINTS if cube else max(rules.points))


def lead_unit(to: int | None) -> str:
    """What `MatchResult.lead` is measured in."""
    return "wins less losses a match" if to else "points a game"


class Surprises(NamedTuple):
    """How far a rare event that the games have not shown yet may move a pair's total."""

    measures: Values  # for each measure's interval: a game that goes the other way
    worst: float  # for the SPRT: the largest blunder, from the best result to the worst
    heavy_tails: bool  # whether the cube can raise A's points almost without limit
    untried: Untried
    uneven_starts: bool = False


def surprises(
    rules: Rules,
    stake: Stake | None = None,
    untried: Untried = (True, True),
    book: Book | None = None,
) -> Surprises:
    """Luck adjustment makes them no smaller, since a blunder is not luck."""
    cube = _USUAL_CUBE if stake else 1
    if book:
        cube *= book.highest_cube
    swing = cube * (rules.points_for(SINGLE) + rules.points_for(GAMMON))
    lead = swing
    worst = cube * 2 * rules.points_for(BACKGAMMON)
    if stake and stake.length:
        lead = 2
        worst = 2
        swing = max(swing, stake.length)  # one game can be worth the whole match

    measures = np.array([lead, lead, swing] + [1] * (MEASURES - FIRST_RATE))
    for_money = bool(stake and not stake.length)
    return Surprises(measures, worst, for_money, untried, uneven_starts=book is not None)


def lead_and_error(
    sums: Values, surprise: ArrayLike, allowed: Surprises, win_rate: ArrayLike
) -> tuple[Values, Values]:
    """For the sums of a measure before FIRST_RATE, in a match with that win rate for A."""
    if allowed.heavy_tails:
        return money_mean_and_error(sums, surprise, allowed.untried, win_rate)
    return mean_and_error(sums, surprise)


def win_rate(sums: Values, allowed: Surprises) -> Values:
    """A's from an even start, by the sums of all the measures."""
    wins = sums[..., FIRST_RATE, :]
    if allowed.uneven_starts:
        return even_win_rate(wins)
    return np.asarray(wins[..., TOTAL] / np.maximum(wins[..., GAMES], 1))


def pair_totals(batch: PlayedPairs, to: int | None) -> tuple[Values, Values]:
    """Each measure added over each pair, and the games or matches that it is shared among.

    Both have the shape (pairs, MEASURES).
    """
    a = batch.counts[:, :, 0]
    b = batch.counts[:, :, 1]
    points = a[..., POINTS] - b[..., POINTS]
    games = a[..., WINS] + b[..., WINS]
    lead = a[..., MATCH_WINS] - b[..., MATCH_WINS] if to else points

    totals = np.dstack(
        [
            lead,
            lead - batch.luck,
            points,
            a[..., :POINTS],
            b[..., :POINTS],
            a[..., DOUBLES:],
            b[..., DOUBLES:],
        ]
    )
    shares = np.repeat(games[..., None], MEASURES, axis=2)
    shares[..., :GAME_POINTS] = games[..., None] > 0
    return totals[:, 0] + totals[:, 1], shares[:, 0] + shares[:, 1]


def match_result(
    pairing: Pairing, sums: Values, allowed: Surprises, sprt: Sprt | None, verdict: Verdict
) -> MatchResult:
    means, errors = mean_and_error(sums, allowed.measures)
    leads = slice(FIRST_RATE)
    wins = win_rate(sums, allowed)
    _, errors[leads] = lead_and_error(sums[leads], allowed.measures[leads], allowed, wins)
    estimates = list(map(Estimate, means.tolist(), errors.tolist()))

    games = int(sums[RAW, GAMES])
    is_wild = runaway_turns(sums[RAW]) > _WILD_TURNS or is_outclassed(allowed.untried, wins)
    to = pairing.to
    most = most_lead(pairing.rules, pairing.stake is not None, to)
    adjusted = estimates[ADJUSTED].within(-most, most) if pairing.judge else None
    return MatchResult(
        games=games,
        players=(
            _player_result(pairing, 0, sums, estimates),
            _player_result(pairing, 1, sums, estimates),
        ),
        seed=pairing.seed,
        rules=pairing.rules,
        raw=estimates[GAME_POINTS],
        adjusted=None if to else adjusted,
        judge=str(pairing.judge) if pairing.judge else None,
        sprt=sprt,
        verdict=verdict,
        cube=pairing.stake is not None,
        to=to,
        games_played=int(sums[GAME_POINTS, GAMES]),
        raw_match_wins=_share_won(estimates[RAW]) if to else None,
        adjusted_match_wins=_share_won(adjusted) if to and adjusted else None,
        wild_cube=bool(allowed.heavy_tails and games and is_wild),
    )


def book_result(tally: BookTally, result: MatchResult, allowed: Surprises) -> BookResult:
    """A lead is never better known beyond the book than in it."""
    error = tally.error_beyond(result.judge is not None, allowed.measures[RAW])
    lead = Estimate(result.lead.mean, max(error, result.lead.error))
    interval = _share_won(lead).ci95(0.0, 1.0) if result.to else lead.interval(result.most_points)
    return BookResult(tally.book.name, len(tally.book.positions), tally.played, interval)


def _share_won(lead: Estimate) -> Estimate:
    return Estimate((1 + lead.mean) / 2, lead.error / 2)


def _player_result(
    pairing: Pairing, seat: int, sums: Values, estimates: list[Estimate]
) -> PlayerResult:
    wins, gammons, backgammons = estimates[FIRST_RATE + 3 * seat :][:3]
    doubles, takes, passes = sums[FIRST_ACTION + 3 * seat :, TOTAL][:3]
    lead = -sums[RAW, TOTAL] if seat else sums[RAW, TOTAL]
    return PlayerResult(
        name=pairing.names[seat],
        win_rate=wins.mean,
        win_rate_ci95=wins.ci95(0.0, 1.0),
        gammon_rate=gammons.mean,
        gammon_rate_ci95=gammons.ci95(0.0, 1.0),
        backgammon_rate=backgammons.mean,
        backgammon_rate_ci95=backgammons.ci95(0.0, 1.0),
        doubles=int(doubles),
        takes=int(takes),
        passes=int(passes),
        match_wins=int(sums[RAW, GAMES] + lead) // 2 if pairing.to else 0,
    )
