"""How near the ONNX file's answers are to Gammon's, and what its tables of endings add."""

import argparse

import numpy as np
import onnxruntime

import bg
from bg.arena.games import play_games
from bg.engine.dice import game_keys
from bg.engine.moves import expand
from bg.nn.onnx.export import to_onnx


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", nargs="?", default="net")
    parser.add_argument("--games", type=int, default=400)
    args = parser.parse_args()
    net = bg.load_player(args.network)
    model = net.model
    plies = list(play_games((net, net), game_keys(1, range(args.games)), bg.STANDARD))
    boards = np.concatenate([ply.boards for ply in plies])
    plays = expand(boards, np.concatenate([ply.rolls for ply in plies]), bg.STANDARD)
    ours = model.evaluator.evaluate(plays.after)
    inputs = model.encoding.counts(plays.after) * model.encoding.scales
    print(f"{len(ours):,} afterstates of {args.games:,} self-play games")

    equities = -bg.STANDARD.equity(ours)  # for the side that played
    best = np.maximum.reduceat(equities, plays.offsets[:-1])
    games = np.concatenate([ply.games for ply in plies])
    for table in (True, False):
        session = onnxruntime.InferenceSession(to_onnx(model, table).SerializeToString())
        batches = np.array_split(inputs, len(inputs) // 4096 + 1)
        theirs = np.concatenate([session.run(None, {"inputs": x})[0] for x in batches])
        gaps = np.abs(theirs - ours).max(axis=1)
        chosen = np.lexsort((bg.STANDARD.equity(theirs), plays.turns))[plays.offsets[:-1]]
        lost = np.bincount(games, best - equities[chosen]) / 2  # for one side
        print(
            f"{'with' if table else 'without'} the table: largest gap {gaps.max():.4f}, "
            f"{(gaps > 0.002).mean():.1%} over 0.002; its plays lose {lost.mean():.4f} "
            f"+/- {1.96 * lost.std() / len(lost) ** 0.5:.4f} points a game"
        )


if __name__ == "__main__":
    main()
