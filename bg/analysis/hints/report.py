"""A hint as text for people and as JSON for programs."""

import textwrap
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from bg.analysis.hints.hint import Hint
from bg.analysis.hints.verdict import CubeVerdict, cube_verdict
from bg.analysis.rollout import Rollout
from bg.analysis.terms import position_terms
from bg.analysis.tutor.cube_reasons import double_name
from bg.arena.report import points_text, table_text
from bg.engine.dice import Dice
from bg.engine.ids.gnubg import fits_match_id, match_id
from bg.engine.ids.xgid import xgid
from bg.engine.position import Play, Position
from bg.engine.stake import NO_CUBE, Stake
from bg.errors import plural
from bg.evaluation.cube.model import CubeDecision
from bg.formats.diagram import diagram

_CHANCES = ("win", "win_gammon", "win_backgammon", "lose", "lose_gammon", "lose_backgammon")
_CHANCE_COLUMNS = ("win", "g", "bg", "lose", "g", "bg")
_WIDTH = 80


def hint_text(hint: Hint) -> str:
    parts = [diagram(hint.position, dice=hint.dice, stake=hint.stake), _ids_text(hint)]
    parts += _plays_text(hint) if hint.dice else _position_text(hint)
    if hint.rollout:
        parts += _rollout_text(hint, hint.rollout)
    if verdict := cube_verdict(hint):
        parts.append(_verdict_text(verdict))
    return "\n\n".join(parts)


def _ids_text(hint: Hint) -> str:
    """Whatever gives this hint again when it is pasted."""
    if hint.stake is None:
        return f"Position ID {hint.position.id}"
    if fits_match_id(hint.stake):
        return f"Position ID {hint.position.id}   Match ID {match_id(hint.dice, hint.stake)}"
    return xgid(hint.position.board, hint.dice, hint.stake)


def _plays_text(hint: Hint) -> list[str]:
    rows = [["play", *_CHANCE_COLUMNS, "equity", "loss", "ply"]]
    for ranked in hint.plays:
        worth = [f"{ranked.equity:+z.3f}", f"{ranked.loss:.3f}", str(ranked.plies)]
        rows.append([str(ranked.play), *_percentages(ranked.chances), *worth])
    shown = plural(hint.legal_plays, "legal play")
    if len(hint.plays) < hint.legal_plays:
        shown = f"{'' if hint.remarks else 'The best '}{len(hint.plays)} of {shown}"
    remarks = [textwrap.fill(remark, _WIDTH) for remark in hint.remarks.values()]
    return [f"{shown} {_judge_text(hint)}", table_text(rows), *remarks]


def _position_text(hint: Hint) -> list[str]:
    rows = [
        ["", *_CHANCE_COLUMNS, "equity"],
        ["X", *_percentages(hint.chances), f"{hint.equity:+z.3f}"],
    ]
    if hint.stake:
        rows[0].append("cubeless")
        rows[1].append(f"{hint.cubeless_equity:+z.3f}")
    parts = [f"X before the roll, {_judge_text(hint)}", table_text(rows)]
    if hint.cube and hint.stake:
        parts.append(_cube_text(hint.cube, hint.stake))
    elif hint.stake:
        parts.append(f"X has no double: {_why_no_double(hint.stake)}.")
    return parts


def _judge_text(hint: Hint) -> str:
    lines = [
        f"by {hint.network}, {hint.rules.name} rules. Chances are in %.",
        f"Judged as {position_terms(hint.stake)}.",
    ]
    if hint.stake and hint.stake.away:
        lines.append("Equities are at the score, normalised so that a single win is 1.")
    elif hint.stake:
        lines.append("Equities are for each unit of the cube.")
    return "\n".join(lines)


def _cube_text(cube: CubeDecision, stake: Stake) -> str:
    double = double_name(stake)
    equities = {
        f"no {double}": cube.no_double,
        f"{double}, take": cube.double_take,
        f"{double}, pass": cube.double_pass,
    }
    if cube.double_beaver is not None:
        equities[f"{double}, beaver"] = cube.double_beaver
    rows = [["cube", "equity", "against best"]]
    for name, equity in equities.items():
        gap = "" if equity == cube.equity else f"{equity - cube.equity:+z.3f}"
        rows.append([name, f"{equity:+z.3f}", gap])
    return table_text(rows)


def _verdict_text(verdict: CubeVerdict) -> str:
    text = f"Best: {verdict.action}. This rests on {verdict.rests_on}."
    if verdict.unsettled:
        text += f"\nThese games do not settle {' or '.join(verdict.unsettled)}."
    return text


def _why_no_double(stake: Stake) -> str:
    if stake.limit == NO_CUBE:
        return "this game has no cube"
    if stake.crawford:
        return "this is the Crawford game"
    if stake.owner == 1:
        return "O owns the cube"
    if stake.cube == stake.limit:
        return f"the cube is at its limit of {stake.limit}"
    return "a win already takes the match"


def _percentages(chances: Sequence[float]) -> list[str]:
    return [f"{100 * chance:.1f}" for chance in chances]


def _rollout_text(hint: Hint, rollout: Rollout) -> list[str]:
    if rollout.plays:
        rows = [["play", "equity", "loss"]]
        for place, rolled in enumerate(rollout.plays):
            loss = points_text(rolled.loss, rolled.loss_ci95) if place else ""
            rows.append([str(rolled.play), points_text(rolled.equity, rolled.equity_ci95), loss])
    else:
        double = double_name(hint.stake or Stake())
        names = {"position": "X", "no_double": f"no {double}", "double_take": f"{double}, take"}
        rows = [["", "equity"]]
        rows += [[names.get(k, k), points_text(*each)] for k, each in rollout.equities.items()]
    each = " a play" if rollout.plays else " an action" if hint.cube else ""
    return [
        f"Rollout by {rollout.network}: {plural(rollout.games, 'game')}{each},"
        f" seed {rollout.seed}. Brackets hold 95% intervals.",
        table_text(rows),
    ]


def hint_json(hint: Hint) -> dict[str, Any]:
    report: dict[str, Any] = {
        "position": hint.position.id,
        "dice": hint.dice,
        "rules": hint.rules.name,
        "network": hint.network,
        "terms": position_terms(hint.stake),
        "legal_plays": hint.legal_plays,
        "plays": [
            {
                **_play_json(ranked.play),
                **dict(zip(_CHANCES, ranked.chances, strict=True)),
                "equity": ranked.equity,
                "loss": ranked.loss,
                "plies": ranked.plies,
                **({"remark": hint.remarks[ranked.play]} if ranked.play in hint.remarks else {}),
            }
            for ranked in hint.plays
        ],
        "rollout": hint.rollout and _rollout_json(hint.rollout),
    }
    if hint.dice is None:
        report |= dict(zip(_CHANCES, hint.chances, strict=True), equity=hint.equity)
    if hint.stake:
        verdict = cube_verdict(hint)
        report["stake"] = stake_json(hint.stake, hint.position, hint.dice)
        report["cube"] = hint.cube and cube_json(hint.cube)
        report["verdict"] = verdict and verdict._asdict()
    return report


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
