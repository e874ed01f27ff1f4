"""Results as text for people and as JSON for programs."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from rich.cells import cell_len

from bg.arena.results import MatchResult, PlayerResult, lead_unit
from bg.arena.runaway import OUTCLASSED_GAMES, OUTCLASSED_WINS
from bg.arena.sprt import ERROR_RATE, Sprt, Verdict
from bg.arena.statistics import TELLING_GAMES, Estimate, Interval
from bg.arena.tournament import TournamentResult
from bg.errors import plural

_COUNT_KEYS = ("match_wins", "doubles", "takes", "passes")
_NO_INTERVAL = (
    "Points have no interval where the games are too few: rare games with a very high cube may\n"
    f"decide them. A model or bot of your own needs {TELLING_GAMES} games, or"
    f" {OUTCLASSED_GAMES:,} if it wins under {OUTCLASSED_WINS:.0%}."
)
_WILD_CUBE = "Rare games with a very high cube may decide the points, and intervals allow for them."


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
    tables = [rates]
    if keys := _count_keys(result):
        counts = [
            [player.name, *(f"{getattr(player, key):,}" for key in keys)]
            for player in result.players
        ]
        tables.append([["", *(key.replace("_", " ") for key in keys)], *counts])
    lead = [[f"Points a game for {a}", points_text(result.raw.mean, result.raw_ci95)]]
    if result.raw_match_wins:
        lead.append([f"Matches won by {a}, %", _share(result.raw_match_wins)])
    if result.judge:
        lead.append([f"Adjusted for luck by {result.judge}", lead_text(result)])
    played = f" ({plural(result.games_played, 'game')})" if result.to else ""
    return "\n\n".join(
        [
            f"{a} against {b}: {_length(result)}{played}, {_terms(result)}, seed {result.seed}",
            *map(table_text, [*tables, lead]),
            f"Brackets hold 95% intervals. {_conclusion(result)}",
            *_cube_notes([result]),
        ]
    )


def lead_text(result: MatchResult) -> str:
    """A's points a game, or its percentage of matches to a score, with the interval."""
    if result.match_wins:
        return _share(result.match_wins)
    return points_text(result.points_per_game, result.ci95)


def match_json(result: MatchResult) -> dict[str, Any]:
    sprt = result.sprt and {
        "verdict": result.verdict.name.lower(),
        "margin": result.sprt.margin,
        "error_rate": ERROR_RATE,
    }
    raw = {"points_per_game": result.raw.mean, "ci95": result.raw_ci95}
    return {
        "games": result.games,
        **({"games_played": result.games_played} if result.to else {}),
        "points_per_game": result.points_per_game,
        "ci95": result.ci95,
        **_match_wins_json(result.match_wins),
        "raw": raw | _match_wins_json(result.raw_match_wins),
        "judge": result.judge,
        "players": [_player_json(player, _count_keys(result)) for player in result.players],
        "seed": result.seed,
        **_terms_json(result),
        "sprt": sprt,
    }


def tournament_text(result: TournamentResult) -> str:
    ranking = result.ranking()
    labels = [f"{place:>2} {result.entrants[i].name}" for place, i in enumerate(ranking, 1)]
    ratings = [["", "rating", "games trained"]]
    cross = [["", *(str(place) for place in range(1, len(ranking) + 1))]]
    for place, player in enumerate(ranking):
        rating = result.rating(player)
        training = result.entrants[player].training
        trained = f"{training.games:,}" if training else ""
        ratings.append(
            [labels[place], points_text(rating.mean, result.rating_ci95(player)), trained]
        )
        cross.append([f"{place + 1:>2}", *(_cell(result, player, other) for other in ranking)])
    if not any(entrant.training for entrant in result.entrants):
        ratings = [row[:-1] for row in ratings]
    keys = _count_keys(result)
    ratings[0] += [key.replace("_", " ") for key in keys]
    for row, player in zip(ratings[1:], ranking, strict=True):
        row += [f"{result.total(player, key):,}" for key in keys]
    adjusted = sum(match.judge is not None for match in result.matches.values())
    meetings = "Pairings" if result.to else "Matches"
    played = [match for match in result.matches.values() if match.games]
    unknown = "" if all(match.ci95 for match in played) else ", and a ? one that has none"
    return "\n\n".join(
        [
            f"{len(ranking)} players, {_length(result)}, {_terms(result)}, seed {result.seed}",
            table_text(ratings),
            f"{result.unit.capitalize()} for the row against the column:",
            table_text(cross),
            f"A rating is {result.unit} against the field, with its 95% interval in brackets.\n"
            f"A ~ marks a result whose own interval includes zero{unknown}."
            f" {meetings} adjusted for luck: {adjusted} of {len(result.matches)}.",
            *_cube_notes(list(result.matches.values())),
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
                "ci95": result.rating_ci95(player),
                "training": training and training._asdict(),
                **{key: result.total(player, key) for key in _count_keys(result)},
            }
            for player, (name, training) in enumerate(result.entrants)
        ],
        "matches": [
            {"a": a, "b": b, **match_json(match)}
            for (a, b), match in result.matches.items()
            if match.games
        ],
        "seed": result.seed,
        **_terms_json(result),
    }


def points_text(mean: float, interval: Interval | None) -> str:
    if interval is None:
        return f"{mean:+z.3f} [no interval]"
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


def _cell(result: TournamentResult, player: int, opponent: int) -> str:
    if player == opponent or not result.match(player, opponent).games:
        return "."
    mark = "?"
    if interval := result.match(player, opponent).lead_ci95:
        mark = "~" if interval[0] <= 0 <= interval[1] else ""
    return f"{mark}{result.points(player, opponent).mean:+z.3f}"


def _length(result: MatchResult | TournamentResult) -> str:
    if result.to:
        return f"{plural(result.games, 'match', 'matches')} to {result.to}"
    return plural(result.games, "game")


def _terms(result: MatchResult | TournamentResult) -> str:
    if result.cube:
        return "with the cube" if result.to else "for money with the cube"
    return f"{result.rules.name} rules"


def _terms_json(result: MatchResult | TournamentResult) -> dict[str, Any]:
    cube = {"cube": True, "to": result.to, "wild_cube": result.wild_cube} if result.cube else {}
    return {"rules": result.rules.name, **cube}


def _cube_notes(matches: Sequence[MatchResult]) -> list[str]:
    advice = "Matches to a score (--to) need fewer games."
    if not all(match.ci95 for match in matches):
        return [f"{_NO_INTERVAL}\n{advice}"]
    return [f"{_WILD_CUBE}\n{advice}"] if any(match.wild_cube for match in matches) else []


def _count_keys(result: MatchResult | TournamentResult) -> tuple[str, ...]:
    """The counts in a PlayerResult that mean something here."""
    if result.to:
        return _COUNT_KEYS
    return _COUNT_KEYS[1:] if result.cube else ()


def _player_json(player: PlayerResult, counts: tuple[str, ...]) -> dict[str, Any]:
    fields = dataclasses.asdict(player)
    return {key: fields[key] for key in fields if key in counts or key not in _COUNT_KEYS}


def _match_wins_json(wins: Estimate | None) -> dict[str, Any]:
    return {"match_win_rate": wins.mean, "match_win_rate_ci95": wins.ci95(0.0, 1.0)} if wins else {}


def _share(share: Estimate) -> str:
    return _rate(share.mean, share.ci95(0.0, 1.0))


def _rate(rate: float, interval: Interval) -> str:
    return f"{100 * rate:.1f} [{100 * interval[0]:.1f}, {100 * interval[1]:.1f}]"


def _conclusion(result: MatchResult) -> str:
    if result.sprt:
        return _sprt_conclusion(result, result.sprt)
    if result.lead_ci95 is None:
        return "There is no verdict."
    low, high = result.lead_ci95
    if low <= 0 <= high:
        return f"These {'matches' if result.to else 'games'} do not tell the two apart."
    return f"{result.players[high < 0].name} is stronger."


def _sprt_conclusion(result: MatchResult, sprt: Sprt) -> str:
    margin = f"{sprt.margin:g} {lead_unit(result.to)}"
    verdict = {
        Verdict.UNDECIDED: "not settled yet",
        Verdict.A_STRONGER: f"{result.players[0].name} is stronger",
        Verdict.B_STRONGER: f"{result.players[1].name} is stronger",
        Verdict.WITHIN_MARGIN: f"neither leads by as much as {margin}",
    }[result.verdict]
    return (
        f"SPRT: {verdict}.\nThe test calls equal players different at most {ERROR_RATE:.0%} of the"
        f" time,\nand misses a lead of {sprt.margin:g} at most {ERROR_RATE:.0%} of the time."
    )
