"""A tournament's ratings as a picture."""

import math
from collections.abc import Sequence
from pathlib import Path

from bg.arena.ratings import TournamentResult
from bg.errors import needs_extra
from bg.outputs import PLOT, checked_output, writing

with needs_extra("plot", "a plot"):
    import matplotlib
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LONGEST_LABEL = 40
_RATING = "{} against the field (95% intervals)"


def save_plot(result: TournamentResult, path: Path) -> None:
    with writing(checked_output(path, PLOT)) as file:
        tournament_figure(result).savefig(file, format=path.suffix[1:].lower(), dpi=150)


def tournament_figure(result: TournamentResult) -> Figure:
    """Strength over training if there are snapshots among the players, and else a ranking."""
    with matplotlib.rc_context({"text.parse_math": False}):  # a $ in a name is only a $
        figure = Figure(figsize=(8, 5), layout="constrained")
        axes = figure.subplots()
        axes.grid(alpha=0.3)
        if sum(entrant.training is not None for entrant in result.entrants) > 1:
            _draw_training(result, axes)
        else:
            _draw_ranking(result, axes)
            figure.set_figheight(1.5 + 0.35 * len(result.entrants))
    return figure


def _draw_ranking(result: TournamentResult, axes: Axes) -> None:
    players = result.ranking()[::-1]
    means = [result.rating(player).mean for player in players]
    rows = range(len(players))
    axes.errorbar(means, rows, xerr=_bars(result, players), fmt="o", capsize=3)
    axes.set_yticks(rows, [_label(result.entrants[player].name) for player in players])
    axes.set_ylim(-0.5, len(players) - 0.5)
    axes.set_xlabel(_RATING.format(result.unit))


def _draw_training(result: TournamentResult, axes: Axes) -> None:
    """A curve for each run, and a level line for each other player."""
    runs: dict[str, list[tuple[int, int]]] = {}
    for player, (name, training) in enumerate(result.entrants):
        rating = result.rating(player)
        if training:
            runs.setdefault(training.run, []).append((training.games, player))
        else:
            if interval := result.rating_ci95(player):
                axes.axhspan(*interval, color="grey", alpha=0.15, linewidth=0)
            axes.axhline(rating.mean, color="grey", linestyle="--", linewidth=1)
            left_edge = axes.get_yaxis_transform()
            axes.text(0.01, rating.mean, _label(name), transform=left_edge, va="bottom")

    curves = []
    for points in runs.values():
        games, players = zip(*sorted(points), strict=True)
        means = [result.rating(player).mean for player in players]
        bars = _bars(result, players)
        curves.append(axes.errorbar(games, means, yerr=bars, marker="o", capsize=3))

    axes.legend(curves, list(map(_label, runs)), loc="lower right")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set_xlabel("games of training")
    axes.set_ylabel(_RATING.format(result.unit))


def _bars(result: TournamentResult, players: Sequence[int]) -> list[list[float]]:
    """How far each rating's interval reaches below it, and above. NaN draws no bar."""
    below = []
    above = []
    for player in players:
        mean = result.rating(player).mean
        low, high = result.rating_ci95(player) or (math.nan, math.nan)
        below.append(abs(mean - low))
        above.append(abs(high - mean))
    return [below, above]


def _label(name: str) -> str:
    """It is the end of a long path that tells it from the others."""
    return name if len(name) <= _LONGEST_LABEL else "..." + name[3 - _LONGEST_LABEL :]
