"""A match's result as text for people and as JSON for programs."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from bg.arena.results import MatchResult
from bg.arena.sprt import ERROR_RATE, Sprt, Verdict
from bg.arena.statistics import Interval


def match_text(result: MatchResult) -> str:
    a, b = (player.name for player in result.players)
    rates = [["", "wins %", "gammons %", "backgammons %"]] + [
        [
            player.name,
            _rate(player.win_rate, player.win_rate_ci95),
            _rate(player.gammon_rate, player.gammon_rate_ci95),
            _rate(player.backgammon_rate, player.backgammon_rate_ci95),
        ]
        for player in result.players
    ]
    points = [[f"Points a game for {a}", points_text(result.raw.mean, result.raw_ci95)]]
    if result.adjusted:
        label = f"Adjusted for luck by {result.judge}"
        points.append([label, points_text(result.points_per_game, result.ci95)])
    return "\n\n".join(
        [
            f"{a} against {b}: {count_text(result.games, 'game')},"
            f" {result.rules.name} rules, seed {result.seed}",
            table_text(rates),
            table_text(points),
            f"Brackets hold 95% intervals. {_conclusion(result)}",
        ]
    )


def match_json(result: MatchResult) -> dict[str, Any]:
    sprt = result.sprt and {
        "verdict": result.verdict.name.lower(),
        "margin": result.sprt.margin,
        "error_rate": ERROR_RATE,
    }
    return {
        "games": result.games,
        "points_per_game": result.points_per_game,
        "ci95": result.ci95,
        "raw": {"points_per_game": result.raw.mean, "ci95": result.raw_ci95},
        "judge": result.judge,
        "players": [dataclasses.asdict(player) for player in result.players],
        "seed": result.seed,
        "rules": result.rules.name,
        "sprt": sprt,
    }


def table_text(rows: Sequence[Sequence[str]]) -> str:
    """Columns of plain text: the first set to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "   ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in rows
    )


def points_text(mean: float, interval: Interval) -> str:
    decimals = 4 if interval[1] - interval[0] < 0.02 else 3
    mean_text, low, high = (f"{value:+z.{decimals}f}" for value in (mean, *interval))
    return f"{mean_text} [{low}, {high}]"


def count_text(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _rate(rate: float, interval: Interval) -> str:
    return f"{100 * rate:.1f} [{100 * interval[0]:.1f}, {100 * interval[1]:.1f}]"


def _conclusion(result: MatchResult) -> str:
    if result.sprt:
        return _sprt_conclusion(result, result.sprt)
    low, high = result.ci95
    if low <= 0 <= high:
        return "These games do not tell the two apart."
    return f"{result.players[high < 0].name} is stronger."


def _sprt_conclusion(result: MatchResult, sprt: Sprt) -> str:
    verdict = {
        Verdict.UNDECIDED: "not settled yet",
        Verdict.A_STRONGER: f"{result.players[0].name} is stronger",
        Verdict.B_STRONGER: f"{result.players[1].name} is stronger",
        Verdict.WITHIN_MARGIN: f"neither leads by as much as {sprt.margin:g} points a game",
    }[result.verdict]
    return (
        f"SPRT: {verdict}.\nThe test calls equal players different at most {ERROR_RATE:.0%} of the"
        f" time,\nand misses a lead of {sprt.margin:g} at most {ERROR_RATE:.0%} of the time."
    )
