"""The review of a match file, as text for people and as JSON for programs."""

import textwrap
from collections.abc import Sequence
from typing import Any

from bg.analysis.decisions import CubeChoice, Decision, Judged
from bg.analysis.hints.report import cube_json, stake_json
from bg.analysis.rating import Tally
from bg.analysis.review.game import GameReview, PlayerReview
from bg.analysis.review.match_file import Review
from bg.analysis.terms import is_doubled_automatically
from bg.arena.report import table_text
from bg.engine.ids.any_id import whole_id
from bg.engine.rules import MARGIN_NAMES, SINGLE
from bg.engine.stake import Stake
from bg.errors import plural
from bg.formats.record import RecordedGame

_WIDTH = 80


def review_text(review: Review) -> str:
    return f"{heading_text(review.network)}\n\n{file_text(review)}"


def heading_text(network: str) -> str:
    return (
        f"Reviewed by {network}. Losses are in equity, where a single win is 1."
        "\nTo study a decision, give its ID and any dice to `gammon hint`."
    )


def file_text(review: Review, ratings: bool = True) -> str:
    games = zip(review.records, review.games, strict=True)
    parts = [f"Judged as {review.terms}."]
    parts += [_game_text(record, game) for record, game in games]
    if len(review.games) > 1:
        parts.append(f"All {len(review.games):,} games\n{tallies_text(review.players)}")
    if ratings:
        parts.append(ratings_text(review.players))
    if faults := sum(len(record.faults) for record in review.records):
        parts.append(f"The file has {plural(faults, 'fault')}, listed above by line.")
    return "\n\n".join(filter(None, parts))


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
    for player in filter(lambda player: player.decisions, players):
        # An underscore stands for a space at which the line must not break.
        kinds = (f"{kind} {t.pr:.1f} ({t.decisions:,})" for kind, t in player.by_kind.items())
        listed = ", ".join(kind.replace(" ", "_") for kind in kinds)
        wrapped = textwrap.wrap(listed, _WIDTH - 4, break_on_hyphens=False)
        grade = player.grade or "too few decisions for a grade"
        lines.append(f"  {player.name}: PR {player.pr:.1f}, {grade}")
        lines += [f"    {line.replace('_', ' ')}" for line in wrapped]
    heading = "Ratings, then the PR (and decisions) in each kind of position"
    return "\n".join([heading, *lines]) if lines else ""


def _game_text(record: RecordedGame, review: GameReview) -> str:
    lines = [f"Game {record.number}{_stake_text(review.stake)}: {_result_text(record)}"]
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


def _result_text(record: RecordedGame) -> str:
    game = record.game
    turns = plural(len(game.moves), "turn") if game.moves else "no plays to review"
    if game.moves and (margin := game.moves[-1].play.margin):
        winner = game.moves[-1].seat
        prize = "" if margin == SINGLE else f" a {MARGIN_NAMES[margin]}"
        if record.result and record.result != (winner, margin):
            prize += f"{',' if prize else ''} {plural(record.result.points, 'point')}"
        return f"{turns}, {game.names[winner]} wins{prize}"
    if record.result:
        winner, points = record.result
        return f"{turns}, {game.names[winner]} wins {plural(points, 'point')}"
    return turns


def _mistake_text(mistake: Judged, record: RecordedGame) -> str:
    dice = "{}{}".format(*mistake.dice) if mistake.dice else "  "
    named = whole_id(mistake.position.board, mistake.dice, mistake.stake)
    where = f"    {mistake.loss:.3f}  line {_line(mistake, record):<4} {named} {dice}"
    choices = f"{mistake.choice}, better {mistake.better}"
    if mistake.stake and len(where) + 2 + len(choices) > _WIDTH:
        return f"{where.rstrip()}\n{'':21}{choices}"
    return f"{where}  {choices}"


def _line(mistake: Judged, record: RecordedGame) -> int:
    """A double or raccoon that was not made has the line of the play that followed."""
    if isinstance(mistake, CubeChoice):
        for cube_move, line in zip(record.game.cube_actions, record.cube_lines, strict=False):
            if cube_move.moves == mistake.move and cube_move.action == mistake.action:
                return line
    return record.lines[mistake.move]


def review_json(review: Review) -> dict[str, Any]:
    games = zip(review.records, review.games, strict=True)
    return {
        "network": review.network,
        "terms": review.terms,
        "players": [tally_json(player) for player in review.players],
        "games": [_game_json(record, game, review.cube) for record, game in games],
        **({"cube": True} if review.cube else {}),
    }


def _game_json(record: RecordedGame, review: GameReview, cube: bool) -> dict[str, Any]:
    moves = record.game.moves
    points = moves[-1].play.points if moves else 0
    return {
        "number": record.number,
        "line": record.line,
        "turns": len(moves),
        "winner": moves[-1].seat if points else None,
        "points": points or None,
        "result": record.result._asdict() if record.result else None,
        "players": [_player_json(player, record, cube) for player in review.players],
        "faults": [fault._asdict() for fault in record.faults],
    }


def tally_json(player: PlayerReview) -> dict[str, Any]:
    def figures(tally: Tally) -> dict[str, Any]:
        return {"decisions": tally.decisions, "total_error": tally.error, "pr": tally.pr}

    return {
        "name": player.name,
        "decisions": player.decisions,
        "mean_error": player.mean_error,
        "total_error": player.error,
        "luck": player.luck,
        "pr": player.pr,
        "grade": player.grade,
        "kinds": {kind: figures(tally) for kind, tally in player.by_kind.items()},
    }


def _player_json(player: PlayerReview, record: RecordedGame, cube: bool) -> dict[str, Any]:
    report = {**tally_json(player), "worst": [_play_json(each, record) for each in player.worst]}
    if cube:
        report["cube_errors"] = [_cube_json(each, record) for each in player.cube_errors]
    return report


def _play_json(mistake: Decision, record: RecordedGame) -> dict[str, Any]:
    report = {
        "line": _line(mistake, record),
        "position": mistake.position.id,
        "dice": mistake.dice,
        "play": str(mistake.play),
        "better": str(mistake.better),
        "loss": mistake.loss,
    }
    if mistake.stake:
        report["stake"] = stake_json(mistake.stake, mistake.position, mistake.dice)
    return report


def _cube_json(mistake: CubeChoice, record: RecordedGame) -> dict[str, Any]:
    return {
        "line": _line(mistake, record),
        "position": mistake.position.id,
        "stake": stake_json(mistake.stake, mistake.position, None),
        "action": mistake.choice,
        "better": mistake.better,
        "loss": mistake.loss,
        **cube_json(mistake.equities),
    }
