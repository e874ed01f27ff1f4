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
        "plays": [_ranked_json(each, hint) for each in hint.plays],
        "rollout": _rollout_json(hint.rollout) if hint.rollout else None,
        **hint.ids._asdict(),
    }
    if hint.dice is None:
        report |= _chances_json(hint.chances)
        report["equity"] = hint.equity
        report |= _mwc_json(hint, mwc=hint.equity)
    if hint.stake:
        verdict = hint.verdict
        point = hint.take_point
        report["stake"] = stake_json(hint.stake, hint.position, hint.dice)
        report["cube"] = cube_json(hint.cube) if hint.cube else None
        report["verdict"] = verdict._asdict() if verdict else None
        report["take_point"] = {**point._asdict(), "margin": point.margin} if point else None
    if hint.cube:
        report |= _mwc_json(
            hint,
            no_double_mwc=hint.cube.no_double,
            double_take_mwc=hint.cube.double_take,
            double_pass_mwc=hint.cube.double_pass,
        )
    return report


def _mwc_json(judged: Hint | Rollout, **equities: float) -> dict[str, float]:
    """Each equity as a match winning chance, under the same key. For money there are none."""
    chances = {key: judged.mwc_of(equity) for key, equity in equities.items()}
    return {key: chance for key, chance in chances.items() if chance is not None}


def _ranked_json(ranked: RankedPlay, hint: Hint) -> dict[str, Any]:
    report: dict[str, Any] = {
        **_play_json(ranked.play),
        **_chances_json(ranked.chances),
        "equity": ranked.equity,
        **_mwc_json(hint, mwc=ranked.equity),
        "loss": ranked.loss,
        "plies": ranked.plies,
    }
    if remark := hint.remarks.get(ranked.play):
        report["remark"] = remark
    return report


def _chances_json(chances: Sequence[float]) -> dict[str, float]:
    return dict(zip(_CHANCES, chances, strict=True))


def _rollout_json(rollout: Rollout) -> dict[str, Any]:
    report = {
        "network": rollout.network,
        "games": rollout.games,
        "seed": rollout.seed,
        "plays": [
            rolled._asdict() | _play_json(rolled.play) | _mwc_json(rollout, mwc=rolled.equity)
            for rolled in rollout.plays
        ],
    }
    for name, (equity, interval) in rollout.equities.items():
        key = "equity" if name == "position" else name
        report |= {key: equity, f"{key}_ci95": interval}
        if name != "difference":
            mwc_key = "mwc" if name == "position" else f"{name}_mwc"
            report |= _mwc_json(rollout, **{mwc_key: equity})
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
