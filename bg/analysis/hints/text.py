"""The lines and tables that a printed hint is made of."""

from collections.abc import Sequence

from bg.analysis.rollout import Rollout
from bg.analysis.tutor.cube_reasons import double_name
from bg.arena.report import points_text, table_text
from bg.engine.dice import Dice
from bg.engine.ids.any_id import whole_id
from bg.engine.ids.xgid import is_xgid
from bg.engine.position import Position
from bg.engine.stake import NO_CUBE, Stake
from bg.errors import plural
from bg.evaluation.cube.model import CubeDecision
from bg.evaluation.ranked_plays import RankedPlay

WIDTH = 80
_CHANCE_COLUMNS = ("win", "g", "bg", "lose", "g", "bg")


def ids_line(position: Position, dice: Dice | None, stake: Stake | None) -> str:
    """Whatever gives this hint again when it is pasted."""
    named = whole_id(position.board, dice, stake)
    if is_xgid(named):
        return named
    return "Position ID " + named.replace(":", "   Match ID ")


def plays_table(plays: Sequence[RankedPlay]) -> str:
    rows = [["play", *_CHANCE_COLUMNS, "equity", "loss", "ply"]]
    for ranked in plays:
        worth = [f"{ranked.equity:+z.3f}", f"{ranked.loss:.3f}", str(ranked.plies)]
        rows.append([str(ranked.play), *_percentages(ranked.chances), *worth])
    return table_text(rows)


def chances_table(chances: Sequence[float], equity: float, cubeless: float | None = None) -> str:
    titles = ["", *_CHANCE_COLUMNS, "equity"]
    figures = ["X", *_percentages(chances), f"{equity:+z.3f}"]
    if cubeless is not None:
        titles.append("cubeless")
        figures.append(f"{cubeless:+z.3f}")
    return table_text([titles, figures])


def _percentages(chances: Sequence[float]) -> list[str]:
    return [f"{100 * chance:.1f}" for chance in chances]


def cube_table(cube: CubeDecision, stake: Stake) -> str:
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


def why_no_double(stake: Stake) -> str:
    if stake.limit == NO_CUBE:
        return "this game has no cube"
    if stake.crawford:
        return "this is the Crawford game"
    if stake.owner == 1:
        return "O owns the cube"
    if stake.cube == stake.limit:
        return f"the cube is at its limit of {stake.limit}"
    return "a win already takes the match"


def rollout_text(rollout: Rollout) -> str:
    games = plural(rollout.games, "game")
    if rollout.plays:
        games += " a play"
    elif "double_take" in rollout.equities:
        games += " an action"

    table = _rolled_plays_table(rollout) if rollout.plays else _rolled_position_table(rollout)
    return (
        f"Rollout by {rollout.network}: {games}, seed {rollout.seed}."
        f" Brackets hold 95% intervals.\n\n{table}"
    )


def _rolled_plays_table(rollout: Rollout) -> str:
    rows = [["play", "equity", "loss"]]
    for place, rolled in enumerate(rollout.plays):
        loss = points_text(rolled.loss, rolled.loss_ci95) if place else ""
        rows.append([str(rolled.play), points_text(rolled.equity, rolled.equity_ci95), loss])
    return table_text(rows)


def _rolled_position_table(rollout: Rollout) -> str:
    double = double_name(rollout.stake or Stake())
    titles = {
        "position": "X",
        "no_double": f"no {double}",
        "double_take": f"{double}, take",
        "difference": "difference",
    }
    rows = [["", "equity"]]
    for name, rolled in rollout.equities.items():
        rows.append([titles[name], points_text(rolled.equity, rolled.ci95)])
    return table_text(rows)
