"""The share of a run's time that its learning curve takes, and the points that this buys."""

import argparse
import tempfile

from bg.train import train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", nargs="?", default="quick")
    parser.add_argument("--games", type=int)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--module", help="such as benchmarks.training.own_module:same_shape")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        run = train(args.config, folder, games=args.games, workers=args.workers, module=args.module)
        rows = run.metrics()

    points = [row for row in rows if "pr" in row]
    for row in points:
        print(
            f"{row['games']:>9,} games, {row['cpu_seconds']:>6,.0f} CPU-seconds:"
            f" PR {row['pr']:6.2f}, measured in {row['pr_seconds']:.2f} s"
        )
    measuring = sum(row["pr_seconds"] for row in points)
    whole = rows[-1]["seconds"] + rows[-1]["pr_seconds"]  # a row's time ends before its PR
    print(f"{len(points)} points in {measuring:.1f} s of {whole:.0f}: {measuring / whole:.2%}")


if __name__ == "__main__":
    main()
