"""Results as text for people and as JSON for programs."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from rich.cells import cell_len

from bg.arena.ratings import TournamentResult
from bg.arena.results import BookResult, MatchResult, PlayerResult, lead_unit
from bg.arena.runaway import OUTCLASSED_GAMES, OUTCLASSED_WINS
from bg.arena.sprt import ERROR_RATE, Sprt, Verdict
from bg.arena.statistics import TELLING_GAMES, Estimate, Interval
from bg.errors import plural
from bg.text import escaped_lines

_COUNT_KEYS = ("match_wins", "doubles", "takes", "passes")
_NO_INTERVAL = (
    "Points have no interval where the games are too few: rare games with a very high cube may\n"
    f"decide them. A model or bot of your own needs {TELLING_GAMES} games, or"
    f" {OUTCLASSED_GAMES:,} if it wins under {OUTCLASSED_WINS:.0%}."
)
_WILD_CUBE = "Rare games with a very high cube may decide the points, and intervals allow for them."


class _Printed:
    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        """Jupyter shows this."""
        printer.text(str(self))


class MatchReport(_Printed, MatchResult):
    """A result that prints as the command's."""

    def __str__(self) -> str:
        return escaped_lines(match_text(self))


class TournamentReport(_Printed, TournamentResult):
    """A result that prints as the command's."""

    def __str__(self) -> str:
        return escaped_lines(tournament_text(self))


def match_text(result: MatchResult) -> str:
    a, b = result.players
    length = _length(result)
    if result.to:
        length += f" ({plural(result.games_played, 'game')})"

    paragraphs = [
        f"{a.name} against {b.name}: {length}, {_terms(result)}, seed {result.seed}",
        _rates_table(result),
    ]
    if result.cube:
        paragraphs.append(_counts_table(result))
    paragraphs.append(_lead_table(result))
    scope = " over this book" if result.book else ""
    paragraphs.append(f"Brackets hold 95% intervals{scope}. {_conclusion(result)}")
    if result.book and 2 * result.book.played < result.games:  # else the intervals are the same
        paragraphs.append(_beyond_text(result, result.book))
    return "\n\n".join(paragraphs + _cube_notes([result]))


def lead_text(result: MatchResult) -> str:
    """A's points a game, or its percentage of matches to a score, with the interval."""
    if result.match_wins:
        return _share(result.match_wins)
    return points_text(result.points_per_game, result.ci95)


def match_json(result: MatchResult) -> dict[str, Any]:
    length = {"games": result.games}
    if result.to:
        length["games_played"] = result.games_played

    sprt = None
    if result.sprt:
        sprt = {
            "verdict": result.verdict.name.lower(),
            "margin": result.sprt.margin,
            "error_rate": ERROR_RATE,
        }

    return {
        **length,
        "points_per_game": result.points_per_game,
        "ci95": result.ci95,
        **_match_wins_json(result.match_wins),
        "raw": {
            "points_per_game": result.raw.mean,
            "ci95": result.raw_ci95,
            **_match_wins_json(result.raw_match_wins),
        },
        "judge": result.judge,
        "players": [_player_json(player, _count_keys(result)) for player in result.players],
        "seed": result.seed,
        **_terms_json(result),
        "sprt": sprt,
        **({"book": dataclasses.asdict(result.book)} if result.book else {}),
    }


def tournament_text(result: TournamentResult) -> str:
    matches = list(result.matches.values())
    adjusted = sum(match.judge is not None for match in matches)
    meetings = "Pairings" if result.to else "Matches"
    have_intervals = all(match.ci95 for match in matches if match.games)
    scope = " from this book" if result.book else ""
    unknown = "" if have_intervals else ", and a ? one that has none"

    paragraphs = [
        f"{len(result.entrants)} players, {_length(result)}, {_terms(result)}, seed {result.seed}",
        _ratings_table(result),
        f"{result.unit.capitalize()} for the row against the column:",
        _cross_table(result),
        f"A rating is {result.unit} against the field{scope}, with its 95% interval in brackets.\n"
        f"A ~ marks a result whose own interval includes zero{unknown}."
        f" {meetings} adjusted for luck: {adjusted} of {len(matches)}.",
    ]
    return "\n\n".join(paragraphs + _cube_notes(matches))


def tournament_json(result: TournamentResult) -> dict[str, Any]:
    """Players come in the order given, and a match names its two by their indices."""
    book = {}
    if result.book:
        book["book"] = {"name": result.book.name, "positions": result.book.positions}

    return {
        "games": result.games,
        "players": [
            {
                "name": name,
                "rating": result.rating(player).mean,
                "ci95": result.rating_ci95(player),
                "training": training._asdict() if training else None,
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
        **book,
    }


def points_text(mean: float, interval: Interval | None) -> str:
    if interval is None:
        return f"{mean:+z.3f} [no interval]"
    low, high = interval
    decimals = 4 if high - low < 0.02 else 3
    style = f"+z.{decimals}f"
    return f"{mean:{style}} [{low:{style}}, {high:{style}}]"


def table_text(rows: Sequence[Sequence[str]], width: int | None = None) -> str:
    """Columns of plain text: the first set to the left, and the others to the right.

    They move closer together if that brings them within `width`.
    """
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    gap = 3
    while width and gap > 1 and sum(widths) + gap * (len(widths) - 1) > width:
        gap -= 1
    lines = []
    for name, *figures in rows:
        padding = " " * (widths[0] - cell_len(name))  # a name's letters may be two columns wide
        cells = [name + padding, *map(str.rjust, figures, widths[1:])]
        lines.append((" " * gap).join(cells).rstrip())
    return "\n".join(lines)


def _rates_table(result: MatchResult) -> str:
    rows = [["", "wins %", "gammons %", "backgammons %"]]
    for player in result.players:
        wins = _rate(player.win_rate, player.win_rate_ci95)
        gammons = _rate(player.gammon_rate, player.gammon_rate_ci95)
        backgammons = _rate(player.backgammon_rate, player.backgammon_rate_ci95)
        rows.append([player.name, wins, gammons, backgammons])
    return table_text(rows)


def _counts_table(result: MatchResult) -> str:
    keys = _count_keys(result)
    rows = [["", *_headings(keys)]]
    for player in result.players:
        counts = [f"{getattr(player, key):,}" for key in keys]
        rows.append([player.name, *counts])
    return table_text(rows)


def _lead_table(result: MatchResult) -> str:
    name = result.players[0].name
    rows = [[f"Points a game for {name}", points_text(result.raw.mean, result.raw_ci95)]]
    if result.raw_match_wins:
        rows.append([f"Matches won by {name}, %", _share(result.raw_match_wins)])
    if result.judge:
        rows.append([f"Adjusted for luck by {result.judge}", lead_text(result)])
    return table_text(rows)


def _beyond_text(result: MatchResult, book: BookResult) -> str:
    if result.match_wins and book.beyond_ci95:
        lead = f"{_rate(result.match_wins.mean, book.beyond_ci95)} per cent of matches"
    else:
        lead = f"{points_text(result.points_per_game, book.beyond_ci95)} points a game"
    name = result.players[0].name
    return f"On other positions like the {book.played:,} played, {name} can expect {lead}."


def _ratings_table(result: TournamentResult) -> str:
    keys = _count_keys(result)
    has_snapshots = any(entrant.training for entrant in result.entrants)
    heading = ["", "rating", "games trained"] if has_snapshots else ["", "rating"]
    rows = [heading + _headings(keys)]

    for place, player in enumerate(result.ranking(), 1):
        name, training = result.entrants[player]
        rating = points_text(result.rating(player).mean, result.rating_ci95(player))
        row = [f"{place:>2} {name}", rating]
        if has_snapshots:
            row.append(f"{training.games:,}" if training else "")
        counts = [f"{result.total(player, key):,}" for key in keys]
        rows.append(row + counts)
    return table_text(rows)


def _cross_table(result: TournamentResult) -> str:
    ranking = result.ranking()
    places = range(1, len(ranking) + 1)
    rows = [["", *map(str, places)]]
    for place, player in zip(places, ranking, strict=True):
        cells = [_cell(result, player, opponent) for opponent in ranking]
        rows.append([f"{place:>2}", *cells])
    return table_text(rows)


def _cell(result: TournamentResult, player: int, opponent: int) -> str:
    if player == opponent or not result.match(player, opponent).games:
        return "."

    lead = f"{result.points(player, opponent).mean:+z.3f}"
    interval = result.match(player, opponent).lead_ci95
    if interval is None:
        return f"?{lead}"
    low, high = interval
    return f"~{lead}" if low <= 0 <= high else lead


def _headings(keys: Sequence[str]) -> list[str]:
    return [key.replace("_", " ") for key in keys]


def _length(result: MatchResult | TournamentResult) -> str:
    if result.to:
        return f"{plural(result.games, 'match', 'matches')} to {result.to}"
    return plural(result.games, "game")


def _terms(result: MatchResult | TournamentResult) -> str:
    terms = f"{result.rules.name} rules"
    if result.cube:
        terms = "with the cube" if result.to else "for money with the cube"
    if book := result.book:
        terms += f", from {book.name or 'a book'} ({plural(book.positions, 'position')})"
    return terms


def _terms_json(result: MatchResult | TournamentResult) -> dict[str, Any]:
    terms: dict[str, Any] = {"rules": result.rules.name}
    if result.cube:
        terms.update(cube=True, to=result.to, wild_cube=result.wild_cube)
    return terms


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
    stronger = result.players[0 if low > 0 else 1]
    return f"{stronger.name} is stronger."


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
