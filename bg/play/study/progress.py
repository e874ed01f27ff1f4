"""How a profile's play has changed over its games, and what its dice have been."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from bg.analysis.kinds import KINDS
from bg.analysis.rating import GRADED_DECISIONS, GRADES, Tally
from bg.engine.dice import ALL_ROLLS, ROLL_WAYS
from bg.errors import plural
from bg.play.study import history
from bg.play.study.reports import DiceCounts

_QUARTERS = ("1st", "2nd", "3rd", "4th")
_CELL = 7  # columns
_PIPS = ALL_ROLLS.sum(axis=1) * (3 - ROLL_WAYS)  # a double, which has one way, is played twice
_MEAN_PIPS = float(_PIPS @ ROLL_WAYS) / 36
_PIPS_VARIANCE = float((_PIPS - _MEAN_PIPS) ** 2 @ ROLL_WAYS) / 36


class GameSums(NamedTuple):
    """The sums of one game."""

    order: tuple[float, str]  # of its match in the history
    number: int  # in its match
    kinds: dict[str, Tally]
    dice: tuple[DiceCounts, DiceCounts]  # the profile's, and then its opponent's
    kept: bool  # from a match file


def pages(profile: str) -> dict[str, Callable[[], str]]:
    """Text in the form of the help's pages. The games are read once, for the first page shown."""
    games = functools.cache(lambda: _game_sums(profile))
    found = {"progress": lambda: _trend(profile, games()), "dice": lambda: _dice(profile, games())}
    if history.has_kept(profile):
        found["played"] = lambda: _whole_text(profile, games(), kept=False)
        found["kept"] = lambda: _whole_text(profile, games(), kept=True)
    return found


def text(profile: str, kept: bool | None = None) -> str:
    """The trend and the dice: of the kept games, of those played here, or by default of both."""
    return _whole_text(profile, _game_sums(profile, kept), kept)


def _whole_text(profile: str, games: Sequence[GameSums], kept: bool | None) -> str:
    games = [game for game in games if kept in (None, game.kept)]
    if not games:
        return _nothing_yet(profile, kept)
    return f"{_trend(profile, games)}\n\n{_dice(profile, games)}"


def rating(tally: Tally) -> str:
    if not tally.decisions:
        return "no PR yet"
    return f"PR {tally.pr:.1f}, {tally.grade}" if tally.grade else f"PR {tally.pr:.1f}"


def _trend(profile: str, games: Sequence[GameSums]) -> str:
    """PR by kind of position: over all games, and over each quarter of them."""
    if not games:
        return _nothing_yet(profile)
    count = min(len(_QUARTERS), len(games))
    bounds = [len(games) * period // count for period in range(count + 1)]
    periods = list(itertools.pairwise(bounds))
    heading = "PR in games, oldest first"
    titles = [f"{start + 1}-{end}" if end > start + 1 else str(end) for start, end in periods]
    if len(titles[-1]) >= _CELL:
        heading = "PR by quarter of the games"
        titles = list(_QUARTERS)

    lines = [
        f"{profile}: {rating(_tally(games))}, over {_counted(games)}",
        *_by_origin(games),
        f"  {'':42}  {heading}",
        f"  {'Position':13}{'Choices':>7}{'PR':>6}  {'Grade':14}" + _cells(titles),
    ]
    for kind in (None, *KINDS):
        parts = [_tally(games[start:end], kind) for start, end in periods]
        tally = sum(parts, Tally())
        if tally.decisions:
            cells = _cells([f"{part.pr:.1f}" if part.decisions else "-" for part in parts])
            overall = f"  {kind or 'all':13}{tally.decisions:7}{tally.pr:6.1f}"
            lines.append(f"{overall}  {tally.grade or '-':14}{cells}")

    limits = [f"{limit:g} {grade}" for grade, limit in GRADES.items() if math.isfinite(limit)]
    lines += [
        "",
        "  PR is 500 times the equity lost a decision, so lower is better.",
        f"  Under {', '.join(limits[:4])},",
        f"  {', '.join(limits[4:])}. A grade takes {GRADED_DECISIONS} choices.",
    ]
    return "\n".join(lines)


def _counted(games: Sequence[GameSums]) -> str:
    return plural(len(games), "kept game" if all(game.kept for game in games) else "game")


def _by_origin(games: Sequence[GameSums]) -> list[str]:
    """A line for the games played here and one for those kept, if there are both."""
    origins = {
        "Played here": [game for game in games if not game.kept],
        "Kept from files": [game for game in games if game.kept],
    }
    if not all(origins.values()):
        return []
    return [
        f"  {origin}: {rating(_tally(own))}, over {plural(len(own), 'game')}"
        for origin, own in origins.items()
    ]


def _dice(profile: str, games: Sequence[GameSums]) -> str:
    """Each side's doubles and pips, beside the range that fair dice keep to 19 times in 20."""
    if not games:
        return _nothing_yet(profile)
    lines = [
        f"The dice in {profile}'s {_counted(games)}",
        f"  {'':11}{'Rolls':>6}{'Doubles':>9}  {'Fair dice':15}{'Pips a roll':>12}  Fair dice",
    ]
    for side, title in enumerate(("You", "Opponents")):
        counts = [game.dice[side] for game in games]
        rolls = sum(count.rolls for count in counts)
        if rolls:
            doubles = sum(count.doubles for count in counts)
            pips = sum(count.pips for count in counts)
            few, many = _usual_range(1 / 6, 5 / 36, rolls)
            low, high = _usual_range(_MEAN_PIPS, _PIPS_VARIANCE, rolls)
            fair_doubles = f"{few:.1%} to {many:.1%}"
            lines.append(
                f"  {title:11}{rolls:6}{doubles / rolls:9.1%}  {fair_doubles:15}"
                f"{pips / rolls:12.2f}  {low:.2f} to {high:.2f}"
            )
    note = "  Fair dice stay in each range about 19 times in 20. First rolls are\n  left out."
    return "\n".join([*lines, "", note])


def _usual_range(mean: float, variance: float, count: int) -> tuple[float, float]:
    margin = 1.96 * math.sqrt(variance / count)
    return max(mean - margin, 0), mean + margin


def _game_sums(profile: str, kept: bool | None = None) -> list[GameSums]:
    """The oldest first."""
    games = []
    for entry in history.reviewed_entries(profile, kept):
        for number, report in entry.reports.items():
            dice = report.dice[entry.seat], report.dice[1 - entry.seat]
            kinds = report.tallies(entry.seat)
            games.append(GameSums(entry.order, number, kinds, dice, entry.is_kept))
    return sorted(games, key=lambda game: (game.order, game.number))


def _tally(games: Sequence[GameSums], kind: str | None = None) -> Tally:
    """Over one kind of position, or over all."""
    tallies = (each for game in games for name, each in game.kinds.items() if kind in (None, name))
    return sum(tallies, Tally())


def _cells(texts: Sequence[str]) -> str:
    return "".join(text.rjust(_CELL) for text in texts)


def _nothing_yet(profile: str, kept: bool | None = None) -> str:
    if kept:
        return f"{profile} has no kept games yet. Keep some with: gammon review FILE --keep NAME"
    return f"{profile} has no finished games here yet. Start one with: gammon play"
