"""A sweep's figure: the learning curves, and under them where each arm ended."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from bg.errors import needs_extra
from bg.text import escaped
from bg.train.sweep.arms import Interval, SettingResult, label

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.typing import ColorType

_COLOURS = 10  # in matplotlib's cycle. More arms take a colour map, and their rows are the legend
_LONGEST_LABEL = 48
_CURVES_HEIGHT = 3.8  # inches


def sweep_figure(arms: Sequence[SettingResult], opponent: str) -> "Figure":
    with needs_extra("plot", "a plot"):
        import matplotlib
        from matplotlib.figure import Figure

    colours: list[ColorType] = [f"C{number}" for number in range(len(arms))]
    if len(arms) > _COLOURS:
        colours = [matplotlib.colormaps["turbo"](x) for x in np.linspace(0, 1, len(arms))]

    with matplotlib.rc_context({"text.parse_math": False}):  # a $ in a name is only a $
        names = [_name(arm).split("\n") for arm in arms]
        lines = max(map(len, names))
        letters = max(len(line) for name in names for line in name)
        width = max(7.5 + 0.08 * letters, 9)
        rows_height = min(1 + (0.15 + 0.2 * lines) * len(arms), 100)
        figure = Figure(figsize=(width, rows_height + 0.5), layout="constrained")
        if all(arm.pr is None for arm in arms):
            points = figure.subplots()
        else:
            figure.set_figheight(rows_height + _CURVES_HEIGHT)
            grid = figure.add_gridspec(2, 2, height_ratios=[_CURVES_HEIGHT, rows_height])
            points = figure.add_subplot(grid[1, 0])
            _draw_differences(figure.add_subplot(grid[1, 1], sharey=points), arms, colours)
            _draw_curves(figure.add_subplot(grid[0, :]), arms, colours)
        _draw_points(points, arms, colours, opponent)
    return figure


def _draw_curves(axes: "Axes", arms: Sequence[SettingResult], colours: list["ColorType"]) -> None:
    from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

    for arm, colour in zip(arms, colours, strict=True):
        curves = [np.array(run.curve) for run in arm.runs if run.curve]
        if not curves:
            continue
        seconds, prs = _aligned(curves)
        axes.fill_between(seconds, prs.min(0), prs.max(0), color=colour, alpha=0.2, linewidth=0)
        axes.plot(seconds, prs.mean(0), "-o", markevery=[-1], color=colour, label=_name(arm))

    # Most of the fall comes at once, and on a plain scale it would flatten the rest.
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    axes.yaxis.set_major_locator(
        LogLocator(subs=(1, 2, 3, 5)) if high > 8 * low else MaxNLocator(6)
    )
    axes.yaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set_xlim(left=0)
    axes.set_xlabel("CPU-seconds of training")
    axes.set_ylabel("PR (lower is better)")
    axes.set_title("The mean of the seeds, in a band from the best to the worst", fontsize="medium")
    axes.grid(alpha=0.3)
    if len(arms) <= _COLOURS:
        axes.legend(fontsize="small")


def _aligned(curves: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """CPU-seconds, and each seed's PR at each.

    Seeds are checked at different times, and end at different times. So they are read at the same
    shares of their own lengths, and the curve ends at the figures of the table.
    """
    ends = [max(curve[-1, 0], 1e-9) for curve in curves]
    own_shares = [curve[:, 0] / end for curve, end in zip(curves, ends, strict=True)]
    shares = np.unique(np.concatenate(own_shares))
    shares = shares[shares >= max(own[0] for own in own_shares)]
    prs = [np.interp(shares, own, c[:, 1]) for own, c in zip(own_shares, curves, strict=True)]
    return shares * np.mean(ends), np.array(prs)


def _draw_points(
    axes: "Axes", arms: Sequence[SettingResult], colours: list["ColorType"], opponent: str
) -> None:
    for row, arm in enumerate(arms):
        axes.plot(arm.points, [row] * len(arm.points), ".", color="grey", zorder=3)
        if arm.points_per_game is not None:
            _draw_interval(axes, row, arm.points_per_game, arm.ci95, colours[row])
    axes.set_yticks(range(len(arms)), [_name(arm) for arm in arms])
    axes.set_ylim(len(arms) - 0.5, -0.5)
    axes.set_xlabel(f"points a game against {_shortened(opponent)}")
    axes.set_title("Each seed, the mean and its 95% interval", fontsize="medium")
    axes.locator_params(axis="x", nbins=5)
    axes.grid(axis="x", alpha=0.3)


def _draw_differences(
    axes: "Axes", arms: Sequence[SettingResult], colours: list["ColorType"]
) -> None:
    axes.axvline(0, color=colours[0])
    for row, arm in enumerate(arms[1:], start=1):
        if difference := arm.pr_minus(arms[0]):
            _draw_interval(axes, row, difference.mean, difference.ci95, colours[row])
    axes.tick_params(labelleft=False)
    axes.set_xlabel("PR less the first arm's (left is better)")
    axes.set_title("Paired by seed, with its 95% interval", fontsize="medium")
    axes.locator_params(axis="x", nbins=5)
    axes.grid(axis="x", alpha=0.3)


def _draw_interval(
    axes: "Axes", row: int, mean: float, interval: Interval | None, colour: "ColorType"
) -> None:
    bar = [[abs(end - mean)] for end in interval] if interval else None
    axes.errorbar(mean, row, xerr=bar, fmt="o", capsize=3, color=colour)


def _name(arm: SettingResult) -> str:
    """On one line if that is short, and else with a line for each value."""
    words = [_shortened(label({key: value})) for key, value in arm.values.items()]
    return ("\n" if len(" ".join(words)) > _LONGEST_LABEL else " ").join(words)


def _shortened(name: str) -> str:
    """Long paths differ at their ends."""
    text = escaped(name)
    return text if len(text) <= _LONGEST_LABEL else f"{text[:12]}…{text[13 - _LONGEST_LABEL :]}"
