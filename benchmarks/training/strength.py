"""Strength against CPU time: networks against GNU Backgammon, luck-adjusted, on fresh dice.

A name is a preset to train first, a run folder, or any network.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import bg
from bg.arena.results import MatchResult
from bg.players.names import load_network
from bg.train import Run, train
from bg.train.run.config_file import presets

# Against gnubg@0, as its author reports it. The CPU-minutes are our estimate, and leave out a GPU.
PURE_TD = (54_000, 0.054)
RACCOON = 0.047  # its author's figure too. It was distilled, so it has no cost to compare.


class Point(NamedTuple):
    name: str
    cpu_minutes: float | None
    result: MatchResult


def cpu_minutes(name: str) -> float | None:
    if Path(name).is_dir():
        return float(Run(name).metrics()[-1]["cpu_seconds"]) / 60
    seconds = load_network(name).model.recipe.get("cpu_seconds")
    return seconds and seconds / 60


def plot(points: list[Point], opponent: str, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.axhline(0, color="grey", linestyle="--", linewidth=1)
    for name, minutes, result in points:
        if minutes:
            mean = result.points_per_game
            axes.errorbar(minutes, mean, result.ci95[1] - mean, fmt="o", capsize=3, label=name)
    if opponent == "gnubg@0":
        label = "PureTD: its author's figure, at our estimate of its cost"
        axes.plot(*PURE_TD, "s", color="black", fillstyle="none", label=label)
        label = "Raccoon, distilled from GNU Backgammon: its author's figure"
        axes.axhline(RACCOON, color="black", linestyle=":", linewidth=1, label=label)
    axes.set(xscale="log", xlabel="CPU-minutes of training", ylabel=f"points a game v {opponent}")
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right", fontsize="small")
    figure.savefig(path, dpi=120)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["net"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1], help="for each preset")
    parser.add_argument("--opponent", default="gnubg@0")
    parser.add_argument("--games", type=int, default=12_000)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()
    points = []
    for name in args.names:
        networks = [name]
        if name in presets():
            networks = [str(train(name, seed=seed).folder) for seed in args.seeds]
        for network in networks:
            result = bg.play_match(
                network, args.opponent, args.games, workers=args.workers, luck=True
            )
            points.append(Point(Path(network).stem, cpu_minutes(network), result))
            low, high = result.ci95
            took = f", {points[-1].cpu_minutes:.1f} CPU-minutes" if points[-1].cpu_minutes else ""
            print(
                f"{network}{took}: {result.points_per_game:+.4f} [{low:+.4f}, {high:+.4f}]"
                f" over {result.games:,} games, seed {result.seed}",
                flush=True,
            )
    if args.plot:
        plot(points, args.opponent, args.plot)


if __name__ == "__main__":
    main()
