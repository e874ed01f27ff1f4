"""What a user's torch module costs against the compiled network of the same shape, on one core."""

import argparse
import tempfile
import time

import torch
from torch import nn

import bg
from bg.train import train

HIDDEN = [256, 128, 64]


def same_shape(inputs: int) -> nn.Module:
    layers: list[nn.Module] = []
    for before, width in zip([inputs, *HIDDEN], HIDDEN, strict=False):
        layers += [nn.Linear(before, width), nn.ReLU()]
    return nn.Sequential(*layers, nn.Linear(HIDDEN[-1], 6))


def cpu_seconds(games: int, module: object) -> dict[str, float]:
    """For each job, less its first use, which loads the kernels."""
    settings: dict[str, object] = {"monitor.games": 0, "monitor.pr_share": 0}
    if not module:
        settings |= {"hidden": HIDDEN, "activation": "relu"}
    with tempfile.TemporaryDirectory() as folder:
        run = train(
            "quick",
            folder,
            games=games,
            settings=settings,
            module=module,
            workers=1,
            device="cpu",
            progress=False,
        )
        rows = run.metrics()
        net = bg.load_network(run, module=module)
    seconds = {}
    stages = sorted({row["stage"] for row in rows})
    for number, stage in enumerate(stages):
        own = [row for row in rows if row["stage"] == stage]
        spent = own[-1]["cpu_seconds"] - own[0]["cpu_seconds"]
        played = own[-1]["games"] - own[0]["games"]
        seconds[f"a game of training in stage {number + 1} of {len(stages)}"] = spent / played

    boards = bg.to_boards([play.after for play in bg.Position.start().legal_plays((4, 4))])
    for name, batch in (
        ("a board in a large batch", boards.repeat(500, axis=0)),
        ("a lone board", boards[:1]),
    ):
        net.evaluate(batch)
        calls = max(20_000 // (len(batch) + 100), 3)
        started = time.process_time()
        for _ in range(calls):
            net.evaluate(batch)
        seconds[name] = (time.process_time() - started) / calls / len(batch)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20_000, help="of training, for each")
    games = parser.parse_args().games
    torch.set_num_threads(1)
    compiled = cpu_seconds(games, None)
    own = cpu_seconds(games, same_shape)
    for name, seconds in compiled.items():
        print(
            f"{name}: {1e6 * seconds:,.1f} microseconds compiled, {1e6 * own[name]:,.1f} in torch"
            f" ({own[name] / seconds:.1f}x)"
        )


if __name__ == "__main__":
    main()
