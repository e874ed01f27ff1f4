"""What each choice of the search's filters costs in time, and loses against a wide search.

Decisions are from fresh money games, and are judged with the cube. A wide search scores the plays
once at every depth. Each set of filters is then replayed on those scores, at a play's mean time.
"""

import argparse
import time

import numpy as np

import bg
from benchmarks.decisions import fresh_turns
from bg.engine.moves import Plays, expand
from bg.evaluation.ranking import Filter
from bg.evaluation.search import ROOT_FILTERS
from bg.players.search_player import SearchPlayer

WIDE = (Filter(12, 0.24), Filter(6, 0.08), Filter(4, 0.035))
TRIED = (
    [Filter(4, 0.04), Filter(5, 0.08), Filter(8, 0.16), WIDE[0]],
    [Filter(2, 0.02), Filter(3, 0.035), Filter(4, 0.05), WIDE[1]],
    [Filter(1, 0), Filter(2, 0.005), Filter(2, 0.01), Filter(3, 0.015), Filter(3, 0.025), WIDE[2]],
)


def scored(network: SearchPlayer, plays: Plays) -> tuple[np.ndarray, list[float]]:
    """Each play's score at each depth, or -inf if it did not get there, and a play's seconds."""
    scores = np.full((len(WIDE) + 1, len(plays.after)), -np.inf)
    seconds = []
    turns = np.split(np.arange(len(plays.after)), plays.offsets[1:-1])
    for plies in range(len(scores)):
        rows = np.concatenate([turn for turn in turns if len(turn) > 1])
        search = network.at_depth(plies).search(bg.STANDARD)
        valuer = search.valuer(bg.Stake().repeated(len(rows)))
        started = time.process_time()
        scores[plies, rows] = valuer.equities(valuer.appraise_plays_by(plays.after[rows], search))
        seconds.append((time.process_time() - started) / len(rows))
        if plies < len(WIDE):
            turns = [WIDE[plies].passing(scores[plies], turn) for turn in turns if len(turn) > 1]
    return scores, seconds


def replayed(
    plays: Plays, scores: np.ndarray, seconds: list[float], filters: list[Filter]
) -> tuple[float, float]:
    """The seconds and the loss of a decision. A play loses what its deepest score says."""
    spent = 0.0
    lost = 0.0
    for turn in np.split(np.arange(len(plays.after)), plays.offsets[1:-1]):
        rows = turn
        for plies, keep in enumerate([*filters, Filter(1, 0)]):
            spent += seconds[plies] * len(rows)
            rows = keep.passing(scores[plies], rows)
            if len(rows) == 1 or not np.isfinite(scores[plies + 1, rows[0]]):
                break
        deepest = scores[np.isfinite(scores[:, rows[0]])][-1]
        lost += deepest[turn].max() - deepest[rows[0]]
    decisions = len(plays.offsets) - 1
    return spent / decisions, lost / decisions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--network", default="net")
    parser.add_argument("--decisions", type=int, default=1500)
    args = parser.parse_args()

    turns = fresh_turns(args.decisions)
    plays = expand(turns.boards, turns.rolls, bg.STANDARD)
    scores, seconds = scored(bg.load_network(args.network), plays)
    for depth, tried in enumerate(TRIED):
        print(f"On to {depth + 1} plies, with the other filters as shipped:")
        for keep in tried:
            filters = [*ROOT_FILTERS[:depth], keep, *ROOT_FILTERS[depth + 1 :]]
            spent, lost = replayed(plays, scores, seconds, filters)
            print(
                f"  {keep.plays} within {keep.within}: {1000 * spent:.0f} ms, PR {500 * lost:.3f}"
            )


if __name__ == "__main__":
    main()
