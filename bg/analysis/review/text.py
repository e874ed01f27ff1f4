"""The lines and tables that a printed review is made of."""

import textwrap
from collections.abc import Sequence

from bg.analysis.decisions import CubeChoice, Judged
from bg.analysis.review.game import GameReview, PlayerReview
from bg.analysis.terms import is_doubled_automatically
from bg.arena.report import table_text
from bg.engine.ids.any_id import whole_id
from bg.engine.rules import MARGIN_NAMES, SINGLE
from bg.engine.stake import Stake
from bg.errors import plural
from bg.formats.record import RecordedGame

_WIDTH = 80


def heading_text(network: str) -> str:
    return (
        f"Reviewed by {network}. Losses are in equity, where a single win is 1."
        "\nTo study a decision, give its ID and any dice to `gammon hint`."
    )


def tallies_text(players: Sequence[PlayerReview]) -> str:
    rows = [["", "decisions", "mean error", "total error", "luck", "PR"]]
    for player in players:
        errors = [f"{player.mean_error:.4f}", f"{player.error:.3f}"]
        luck = f"{player.luck:+z.3f}"
        rating = f"{player.pr:.1f}" if player.decisions else "-"
        rows.append([f"  {player.name}", f"{player.decisions:,}", *errors, luck, rating])
    return table_text(rows)


def ratings_text(players: Sequence[PlayerReview]) -> str:
    """Each player's grade, and the PR and number of decisions in each kind of position."""
    lines = []
    for player in players:
        if player.decisions:
            grade = player.grade or "too few decisions for a grade"
            lines.append(f"  {player.name}: PR {player.pr:.1f}, {grade}")
            lines += [f"    {line}" for line in _kinds_lines(player)]
    heading = "Ratings, then the PR (and decisions) in each kind of position"
    return "\n".join([heading, *lines]) if lines else ""


def _kinds_lines(player: PlayerReview) -> list[str]:
    # An underscore stands for a space at which the line must not break.
    kinds = [
        f"{kind} {tally.pr:.1f} ({tally.decisions:,})".replace(" ", "_")
        for kind, tally in player.by_kind.items()
    ]
    lines = textwrap.wrap(", ".join(kinds), _WIDTH - 4, break_on_hyphens=False)
    return [line.replace("_", " ") for line in lines]


def game_text(record: RecordedGame, review: GameReview) -> str:
    moves = record.game.moves
    summary = plural(len(moves), "turn") if moves else "no plays to review"
    if result := result_text(record):
        summary += f", {result}"
    lines = [f"Game {record.number}{_stake_text(review.stake)}: {summary}"]
    lines += [f"  Fault on line {fault.line}: {fault.message}" for fault in record.faults]
    if record.game.moves:
        lines.append(tallies_text(review.players))
    for player in review.players:
        for title, mistakes in (("Worst plays", player.worst), ("Cube errors", player.cube_errors)):
            if mistakes:
                lines.append(f"  {title} of {player.name}:")
                lines += [_mistake_text(mistake, record) for mistake in mistakes]
    return "\n".join(lines)


def _stake_text(stake: Stake | None) -> str:
    if stake and stake.length:
        crawford = ", Crawford" if stake.crawford else ""
        return f" ({stake.score[0]}-{stake.score[1]} to {stake.length}{crawford})"
    if stake and is_doubled_automatically(stake):
        return f" (the cube starts at {stake.cube})"
    return ""


def result_text(record: RecordedGame) -> str:
    """Such as `North wins a gammon, 4 points`, or nothing for an unfinished game."""
    game = record.game
    margin = game.moves[-1].play.margin if game.moves else 0
    if margin:
        winner = game.moves[-1].seat
        prizes = []
        if margin != SINGLE:
            prizes.append(f" a {MARGIN_NAMES[margin]}")
        if record.result and record.result != (winner, margin):
            prizes.append(f" {plural(record.result.points, 'point')}")
        return f"{game.names[winner]} wins{','.join(prizes)}"
    if record.result:
        winner, points = record.result
        return f"{game.names[winner]} wins {plural(points, 'point')}"
    return ""


def _mistake_text(mistake: Judged, record: RecordedGame) -> str:
    dice = "{}{}".format(*mistake.dice) if mistake.dice else "  "
    named = whole_id(mistake.position.board, mistake.dice, mistake.stake)
    where = f"    {mistake.loss:.3f}  line {line_of(mistake, record):<4} {named} {dice}"
    choices = f"{mistake.choice}, better {mistake.better}"
    if mistake.stake and len(where) + 2 + len(choices) > _WIDTH:
        return f"{where.rstrip()}\n{'':21}{choices}"
    return f"{where}  {choices}"


def line_of(mistake: Judged, record: RecordedGame) -> int:
    """A double or raccoon that was not made has the line of the play that followed."""
    if isinstance(mistake, CubeChoice):
        for cube_move, line in zip(record.game.cube_actions, record.cube_lines, strict=False):
            if cube_move.moves == mistake.move and cube_move.action == mistake.action:
                return line
    return record.lines[mistake.move]
