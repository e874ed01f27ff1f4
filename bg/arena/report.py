"""Results as text for people and as JSON for programs."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from rich.cells import cell_len

from bg.arena.results import MatchResult
from bg.arena.sprt import ERROR_RATE, Sprt, Verdict
from bg.arena.statistics import Interval
from bg.arena.tournament import TournamentResult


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


def tournament_text(result: TournamentResult) -> str:
    ranking = result.ranking()
    labels = [f"{place:>2} {result.entrants[i].name}" for place, i in enumerate(ranking, 1)]
    ratings = [["", "rating", "games trained"]]
    cross = [["", *(str(place) for place in range(1, len(ranking) + 1))]]
    for place, player in enumerate(ranking):
        rating, training = result.rating(player), result.entrants[player].training
        trained = f"{training.games:,}" if training else ""
        ratings.append([labels[place], points_text(rating.mean, rating.ci95()), trained])
        cross.append([f"{place + 1:>2}", *(_cell(result, player, other) for other in ranking)])
    if not any(entrant.training for entrant in result.entrants):
        ratings = [row[:-1] for row in ratings]
    adjusted = sum(match.adjusted is not None for match in result.matches.values())
    return "\n\n".join(
        [
            f"{len(ranking)} players, {count_text(result.games, 'game')},"
            f" {result.rules.name} rules, seed {result.seed}",
            table_text(ratings),
            "Points a game for the row against the column:",
            table_text(cross),
            "A rating is points a game against the field, with its 95% interval in brackets.\n"
            "A ~ marks a result whose own interval includes zero."
            f" Matches adjusted for luck: {adjusted} of {len(result.matches)}.",
        ]
    )


def tournament_json(result: TournamentResult) -> dict[str, Any]:
    """Players come in the order given, and a match names its two by their indices."""
    return {
        "games": result.games,
        "players": [
            {
                "name": name,
                "rating": result.rating(player).mean,
                "ci95": result.rating(player).ci95(),
                "training": training and training._asdict(),
            }
            for player, (name, training) in enumerate(result.entrants)
        ],
        "matches": [
            {"a": a, "b": b, **match_json(match)}
            for (a, b), match in result.matches.items()
            if match.games
        ],
        "seed": result.seed,
        "rules": result.rules.name,
    }


def points_text(mean: float, interval: Interval) -> str:
    decimals = 4 if interval[1] - interval[0] < 0.02 else 3
    mean_text, low, high = (f"{value:+z.{decimals}f}" for value in (mean, *interval))
    return f"{mean_text} [{low}, {high}]"


def table_text(rows: Sequence[Sequence[str]]) -> str:
    """Columns of plain text: the first set to the left, and the others to the right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for name, *figures in rows:
        padding = " " * (widths[0] - cell_len(name))  # a name's letters may be two columns wide
        lines.append("   ".join([name + padding, *map(str.rjust, figures, widths[1:])]).rstrip())
    return "\n".join(lines)


def count_text(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _cell(result: TournamentResult, player: int, opponent: int) -> str:
    if player == opponent or not result.match(player, opponent).games:
        return "."
    points = result.points(player, opponent)
    low, high = points.ci95()
    return f"{'~' * (low <= 0 <= high)}{points.mean:+z.3f}"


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
