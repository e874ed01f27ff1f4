"""The result of `evaluate`, as text and as JSON."""

from dataclasses import dataclass
from typing import Any

from bg.analysis.benchmark.problems import WrongChoice
from bg.analysis.benchmark.result import TOO_CLOSE, KindRating, PlayerRating
from bg.arena.report import table_text
from bg.arena.statistics import Interval
from bg.errors import plural
from bg.text import escaped

_WIDTH = 80


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The players in the order given. It prints as the command's report."""

    positions: str  # the set's name
    labelled_by: str | None  # None if all the labels are the file's own
    players: list[PlayerRating]

    def __repr__(self) -> str:
        sections = [self._heading(), *map(_player_text, self.players)]
        if len(self.players) > 1:
            sections += [_overall_table(self.players), _verdicts(self.players)]
        return "\n\n".join(sections)

    def as_json(self) -> dict[str, Any]:
        return {
            "positions": self.positions,
            "labelled_by": self.labelled_by,
            "decisions": self.players[0].decisions,
            "players": [_player_json(player) for player in self.players],
        }

    def _heading(self) -> str:
        decisions = plural(self.players[0].decisions, "decision")
        lines = [f"PR on {decisions} of {escaped(self.positions)}. Lower is better."]
        if self.labelled_by:
            lines.append(
                f"It is model-labelled by {self.labelled_by}, which flatters that network."
            )
        return "\n".join(lines)


def _player_text(player: PlayerRating) -> str:
    rows = [["", "decisions", *_headings(player)]]
    ratings: dict[str, KindRating | PlayerRating] = {"overall": player, **player.kinds}
    for kind, rating in ratings.items():
        rows.append([f"  {kind}", f"{rating.decisions:,}", *_cells(rating)])

    lines = [player.name, table_text(rows)]
    if player.worst:
        lines.append("  Worst decisions, by equity lost. `gammon hint` takes the ID and any dice.")
        lines += map(_mistake_text, player.worst)
    return "\n".join(lines)


def _overall_table(players: list[PlayerRating]) -> str:
    headings = _headings(players[-1])
    rows = [["", *headings]]
    for player in players:
        cells = _cells(player)
        rows.append([player.name, *cells, *[""] * (len(headings) - len(cells))])
    return table_text(rows)


def _verdicts(players: list[PlayerRating]) -> str:
    first, *others = players
    lines = []
    for player in others:
        than = "from" if player.verdict == TOO_CLOSE else "than"
        lines.append(f"{player.name} is {player.verdict} {than} {first.name}.")
    return "\n".join(lines)


def _headings(player: PlayerRating) -> list[str]:
    compared = [] if player.difference is None else ["difference", "95% interval"]
    return ["PR", "95% interval", *compared]


def _cells(rating: KindRating | PlayerRating) -> list[str]:
    cells = [f"{rating.pr:.2f}", _interval_text(rating.pr_ci95, ".2f")]
    if rating.difference_ci95:
        cells += [f"{rating.difference:+z.2f}", _interval_text(rating.difference_ci95, "+z.2f")]
    return cells


def _interval_text(interval: Interval, style: str) -> str:
    low, high = interval
    return f"[{low:{style}}, {high:{style}}]"


def _mistake_text(mistake: WrongChoice) -> str:
    dice = "{}{}".format(*mistake.dice) if mistake.dice else ""
    where = f"    {mistake.loss:.3f}  {mistake.id} {dice}".rstrip()
    choices = f"{mistake.choice}, better {mistake.better}"
    fits = len(where) + 2 + len(choices) <= _WIDTH
    return f"{where}  {choices}" if fits else f"{where}\n{'':11}{choices}"


def _player_json(player: PlayerRating) -> dict[str, Any]:
    return _stated(
        {
            **vars(player),
            "verdict": player.verdict,
            "kinds": {kind: _stated(rating._asdict()) for kind, rating in player.kinds.items()},
            "worst": [mistake._asdict() for mistake in player.worst],
        }
    )


def _stated(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}
