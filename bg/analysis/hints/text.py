"""The lines and tables that a printed hint is made of."""

from collections.abc import Sequence

from bg.analysis.hints.ids import HintIds
from bg.analysis.rollout import Rollout
from bg.analysis.tutor.cube_reasons import cube_equities, double_name
from bg.arena.report import points_text, table_text
from bg.engine.dice import Dice
from bg.engine.ids.gnubg import fits_match_id
from bg.engine.position import Position
from bg.engine.stake import NO_CUBE, Stake
from bg.errors import plural
from bg.evaluation.cube.figures import TakePoint, match_chance
from bg.evaluation.cube.model import CubeDecision, shipped_cube
from bg.evaluation.ranked_plays import RankedPlay

WIDTH = 80
_CHANCE_COLUMNS = ("win", "g", "bg", "lose", "g", "bg")


def ids_line(position: Position, dice: Dice | None, stake: Stake | None) -> str:
    """GNU Backgammon's ID, and below it the XGID. Each gives this hint again when it is pasted."""
    ids = HintIds.of(position, dice, stake)
    gnubg = "Position ID " + ids.gnubg_id.replace(":", "   Match ID ")
    if stake is None and dice:
        gnubg += f"   Dice {dice[0]}-{dice[1]}"
    lines = [gnubg, ids.xgid]
    if stake and not fits_match_id(stake):
        lines.append("Only the XGID holds this game's rules for the cube.")
    return "\n".join(lines)


def plays_table(plays: Sequence[RankedPlay], stake: Stake | None = None) -> str:
    rows = [["play", *_CHANCE_COLUMNS, "equity", *_mwc_title(stake), "loss", "ply"]]
    for ranked in plays:
        worth = [*_worth(ranked.equity, stake), f"{ranked.loss:.3f}", str(ranked.plies)]
        rows.append([str(ranked.play), *_percentages(ranked.chances), *worth])
    return _table_of_plays(rows)


def _table_of_plays(rows: list[list[str]]) -> str:
    """Within WIDTH. A play that is too long for that has a line to itself, above its figures."""
    _, *columns = zip(*rows, strict=True)
    room = WIDTH - sum(1 + max(map(len, column)) for column in columns)
    fitted = [[play if len(play) <= room else "", *figures] for play, *figures in rows]
    lines = table_text(fitted, WIDTH).split("\n")
    return "\n".join(
        line if len(play) <= room else f"{play}\n{line}"
        for (play, *_), line in zip(rows, lines, strict=True)
    )


def chances_table(
    chances: Sequence[float],
    equity: float,
    stake: Stake | None = None,
    cubeless: float | None = None,
) -> str:
    titles = ["", *_CHANCE_COLUMNS, "equity", *_mwc_title(stake)]
    figures = ["X", *_percentages(chances), *_worth(equity, stake)]
    if cubeless is not None:
        titles.append("cubeless")
        figures.append(f"{cubeless:+z.3f}")
    return table_text([titles, figures])


def _percentages(chances: Sequence[float]) -> list[str]:
    return [f"{100 * chance:.1f}" for chance in chances]


def _worth(equity: float, stake: Stake | None) -> list[str]:
    return [f"{equity:+z.3f}", *_mwc(equity, stake)]


def _mwc(equity: float, stake: Stake | None) -> list[str]:
    """One cell at a score, and none for money."""
    chance = match_chance(shipped_cube(), equity, stake)
    return [] if chance is None else [f"{100 * chance:.2f}"]


def _mwc_title(stake: Stake | None) -> list[str]:
    return ["mwc"] if stake and stake.away else []


def cube_table(cube: CubeDecision, stake: Stake) -> str:
    rows = [["cube", "equity", *_mwc_title(stake), "against best"]]
    for name, equity in cube_equities(cube, stake).items():
        gap = "" if equity == cube.equity else f"{equity - cube.equity:+z.3f}"
        rows.append([name, *_worth(equity, stake), gap])
    return table_text(rows)


def take_point_text(point: TakePoint, is_rolled: bool) -> str:
    needed = round(100 * point.needed, 1)
    win = round(100 * point.win, 1)
    distance = f"{abs(win - needed):.1f}%"  # of the rounded figures, so that the line adds up
    if point.margin < 0:
        verdict = "just short" if win == needed else f"{distance} short"
    else:
        verdict = "just enough" if win == needed else f"{distance} to spare"
    wins = "By the rollout O wins about" if is_rolled else "O wins"
    return f"O's take point is {needed:.1f}%. {wins} {win:.1f}%: {verdict}."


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
    rows = [["play", "equity", *_mwc_title(rollout.stake), "loss"]]
    for place, rolled in enumerate(rollout.plays):
        loss = points_text(rolled.loss, rolled.loss_ci95) if place else ""
        equity = points_text(rolled.equity, rolled.equity_ci95)
        rows.append([str(rolled.play), equity, *_mwc(rolled.equity, rollout.stake), loss])
    return _table_of_plays(rows)


def _rolled_position_table(rollout: Rollout) -> str:
    double = double_name(rollout.stake or Stake())
    titles = {
        "position": "X",
        "no_double": f"no {double}",
        "double_take": f"{double}, take",
        "difference": "difference",
    }
    rows = [["", "equity", *_mwc_title(rollout.stake)]]
    for name, rolled in rollout.equities.items():
        mwc = _mwc(rolled.equity, rollout.stake)
        if name == "difference":
            mwc = [""] * len(mwc)
        rows.append([titles[name], points_text(rolled.equity, rolled.ci95), *mwc])
    return table_text(rows)
