"""Counts the tutor's remarks on a weak bot's costly plays: how many are vague, and on what topics.

A remark is vague unless it names a measured difference between the two positions that the network's
own values bear out. Those that can only name the rolls that matter are counted apart.
"""

import argparse
import collections
import time

import bg
from bg.analysis.decisions import Decision
from bg.analysis.tutor.remarks import explain, reasons
from bg.engine.game import Game
from bg.formats.diagram import diagram
from bg.players.names import load_network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", nargs=2, default=["easy", "normal"])
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", type=int, default=0, help="print this many remarks")
    parser.add_argument("--boards", action="store_true", help="draw their positions")
    args = parser.parse_args()

    games: list[Game] = []
    first, second = args.players
    bg.play_match(
        first, second, args.games, seed=args.seed, workers=1, luck=False, on_game=games.append
    )
    judge = load_network("net@1")
    mistakes = [each for each in bg.review(games).mistakes if isinstance(each, Decision)]

    started = time.process_time()
    firsts = [reasons(mistake, judge)[:1] for mistake in mistakes]
    seconds = time.process_time() - started
    topics = collections.Counter(first[0].topic if first else "vague" for first in firsts)

    step = max(len(mistakes) // max(args.show, 1), 1)
    for mistake in mistakes[::step][: args.show]:
        if args.boards:
            print(diagram(mistake.position))
        print(f"{mistake.position.id} {mistake.dice}: {explain(mistake, judge)}")

    count = len(mistakes)
    print(f"{count:,} remarks, {1000 * seconds / count:.0f} ms of CPU time each")
    print(f"vague: {topics['vague'] / count:.1%}; only the rolls: {topics['rolls'] / count:.1%}")
    print(", ".join(f"{topic} {each / count:.1%}" for topic, each in topics.most_common()))


if __name__ == "__main__":
    main()
