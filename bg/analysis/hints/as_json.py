"""A hint as JSON for programs."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from bg.analysis.hints.hint import Hint
from bg.analysis.rollout import Rollout
from bg.analysis.terms import position_terms
from bg.engine.dice import Dice
from bg.engine.ids.gnubg import fits_match_id, match_id
from bg.engine.ids.xgid import xgid
from bg.engine.position import Play, Position
from bg.engine.stake import Stake
from bg.evaluation.cube.model import CubeDecision
from bg.evaluation.ranked_plays import RankedPlay

_CHANCES = ("win", "win_gammon", "win_backgammon", "lose", "lose_gammon", "lose_backgammon")


def hint_json(hint: Hint) -> dict[str, Any]:
    report: dict[str, Any] = {
        "position": hint.position.id,
        "dice": hint.dice,
        "rules": hint.rules.name,
        "network": hint.network,
        "terms": position_terms(hint.stake),
        "legal_plays": hint.legal_plays,
        "plays": [_ranked_json(each, hint.remarks.get(each.play)) for each in hint.plays],
        "rollout": _rollout_json(hint.rollout) if hint.rollout else None,
    }
    if hint.dice is None:
        report |= _chances_json(hint.chances)
        report["equity"] = hint.equity
    if hint.stake:
        verdict = hint.verdict
        report["stake"] = stake_json(hint.stake, hint.position, hint.dice)
        report["cube"] = cube_json(hint.cube) if hint.cube else None
        report["verdict"] = verdict._asdict() if verdict else None
    return report


def _ranked_json(ranked: RankedPlay, remark: str | None) -> dict[str, Any]:
    report: dict[str, Any] = {
        **_play_json(ranked.play),
        **_chances_json(ranked.chances),
        "equity": ranked.equity,
        "loss": ranked.loss,
        "plies": ranked.plies,
    }
    if remark:
        report["remark"] = remark
    return report


def _chances_json(chances: Sequence[float]) -> dict[str, float]:
    return dict(zip(_CHANCES, chances, strict=True))


def _rollout_json(rollout: Rollout) -> dict[str, Any]:
    report = {
        "network": rollout.network,
        "games": rollout.games,
        "seed": rollout.seed,
        "plays": [{**rolled._asdict(), **_play_json(rolled.play)} for rolled in rollout.plays],
    }
    for name, (equity, interval) in rollout.equities.items():
        key = "equity" if name == "position" else name
        report |= {key: equity, f"{key}_ci95": interval}
    return report


def stake_json(stake: Stake, position: Position, dice: Dice | None) -> dict[str, Any]:
    return {
        "match_id": match_id(dice, stake) if fits_match_id(stake) else None,
        "xgid": xgid(position.board, dice, stake),
        **asdict(stake),
    }


def cube_json(cube: CubeDecision) -> dict[str, Any]:
    return {**cube._asdict(), "double_beaver": cube.double_beaver, "beavers": cube.beavers}


def _play_json(play: Play) -> dict[str, str]:
    return {"play": str(play), "after": play.after.id}
