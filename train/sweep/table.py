"""A sweep's report as text: each arm's figures, and then its differences from the first arm."""

from collections.abc import Sequence

from bg.errors import plural
from bg.text import escaped
from bg.train.sweep.arms import ArmDifference, Interval, SettingResult, label, value_text

_UNEQUAL_COST = 1.2  # the dearest arm's CPU time, over the cheapest's


def sweep_table(arms: Sequence[SettingResult], opponent: str, match_games: int) -> str:
    first, *others = arms
    lines = [
        f"Each run played {plural(match_games, 'game')} against {escaped(opponent)}.",
        "PR is on the model-labelled benchmark, and lower is better.",
        "",
    ]
    figures = ["seeds", "PR", "95% interval", "points a game", "95% interval", "CPU-seconds"]
    lines.append(_aligned([[*first.values, *figures], *map(_figures, arms)]))

    if others:
        lines += ["", f"Differences from {escaped(label(first.values))}, paired by seed:", ""]
        differences = ["PR", "95% interval", "verdict", "points a game", "95% interval", "verdict"]
        rows = [_differences(arm, first) for arm in others]
        lines.append(_aligned([[*first.values, *differences], *rows]))

    lines += ["", "Intervals are over the seeds, and for PR over the benchmark's decisions too."]
    costs = [arm.cpu_seconds for arm in arms if arm.cpu_seconds]
    if costs and (ratio := max(costs) / min(costs)) > _UNEQUAL_COST:
        lines.append(f"One arm took {ratio:.1f} times the CPU time of another: see --cpu-minutes.")
    return "\n".join(lines)


def _figures(arm: SettingResult) -> list[str]:
    finished = len(arm.points)
    tried = len(arm.runs)
    return [
        *map(value_text, arm.values.values()),
        str(finished) if finished == tried else f"{finished} of {tried}",
        _number(arm.pr, ".2f"),
        _interval(arm.pr_ci95, ".2f"),
        _number(arm.points_per_game, "+.3f"),
        _interval(arm.ci95, "+.3f"),
        _number(arm.cpu_seconds, ",.0f"),
    ]


def _differences(arm: SettingResult, first: SettingResult) -> list[str]:
    return [
        *map(value_text, arm.values.values()),
        *_difference(arm.pr_minus(first), "+.2f"),
        *_difference(arm.points_minus(first), "+.3f"),
    ]


def _difference(difference: ArmDifference | None, form: str) -> list[str]:
    if difference is None:
        return ["-", "-", "-"]
    return [_number(difference.mean, form), _interval(difference.ci95, form), difference.verdict]


def _number(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def _interval(interval: Interval | None, form: str) -> str:
    return "-" if interval is None else f"[{interval[0]:{form}}, {interval[1]:{form}}]"


def _aligned(rows: list[list[str]]) -> str:
    from bg.arena.report import table_text

    return table_text([list(map(escaped, row)) for row in rows])
