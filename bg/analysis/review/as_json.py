"""The review of a match file as JSON for programs."""

from typing import Any

from bg.analysis.decisions import CubeChoice, Decision
from bg.analysis.hints.as_json import cube_json, stake_json
from bg.analysis.rating import Tally
from bg.analysis.review.game import GameReview, PlayerReview
from bg.analysis.review.match_file import Review
from bg.analysis.review.text import line_of
from bg.formats.record import RecordedGame


def review_json(review: Review) -> dict[str, Any]:
    games = zip(review.records, review.games, strict=True)
    report: dict[str, Any] = {
        "network": review.network,
        "terms": review.terms,
        "players": [tally_json(player) for player in review.players],
        "games": [_game_json(record, game, review.cube) for record, game in games],
    }
    if review.cube:
        report["cube"] = True
    return report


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
        "line": line_of(mistake, record),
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
        "line": line_of(mistake, record),
        "position": mistake.position.id,
        "stake": stake_json(mistake.stake, mistake.position, None),
        "action": mistake.choice,
        "better": mistake.better,
        "loss": mistake.loss,
        **cube_json(mistake.equities),
    }
