"""What luck adjustment gains: the same interval from how many times fewer games, and seconds?"""

import argparse
import time
from typing import Any

from bg.arena.luck import TRIAL_GAMES
from bg.arena.match import play_match
from bg.arena.results import MatchResult
from bg.engine.dice import checked_seed
from bg.players.names import load_player

MEETINGS = ["net@1,net", "net,expert", "net,normal", "net,easy", "normal,easy", "net,greedy"]


def timed(
    a: str, b: str, games: int, seed: int, luck: bool, **options: Any
) -> tuple[MatchResult, float]:
    """In wall-clock seconds on one worker, since gnubg's time is not this process's."""
    with load_player(a) as first, load_player(b) as second:
        play_match(first, second, 2, workers=1, luck=luck, **options)  # load the kernels
        started = time.perf_counter()
        result = play_match(first, second, games, seed, workers=1, luck=luck, **options)
        return result, time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meetings", nargs="*", default=MEETINGS, metavar="A,B")
    parser.add_argument("--games", type=int, default=4000)
    parser.add_argument("--judge", default="net")
    parser.add_argument("--cube", action="store_true")
    parser.add_argument("--to", type=int, metavar="POINTS")
    args = parser.parse_args()
    options = {"judge": args.judge, "cube": args.cube, "to": args.to}

    print(f"{'':<24} games/s raw  adjusted   fewer games   less time   default")
    for meeting in args.meetings:
        a, b = meeting.split(",")
        seed = checked_seed(None)
        raw, raw_seconds = timed(a, b, args.games, seed, luck=False, **options)
        result, seconds = timed(a, b, args.games, seed, luck=True, **options)
        gain = (raw.lead.error / result.lead.error) ** 2
        trial = play_match(a, b, TRIAL_GAMES, seed, workers=1, cube=args.cube, to=args.to)
        default = "on" if trial.judge else "off"
        print(
            f"{meeting:<24} {args.games / raw_seconds:11,.0f} {args.games / seconds:9,.0f}"
            f" {gain:12.1f}x {gain * raw_seconds / seconds:10.2f}x {default:>9}"
        )


if __name__ == "__main__":
    main()
