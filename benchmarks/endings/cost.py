"""What this checkout costs beside another: CPU time for a first start and for play, and disk.

Each plays with its own network, so give both the same. They play at the same time on one core, so
that a busy machine slows them alike. It needs Linux.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
MATCHES = {  # a round of each
    "cubeless": "games=500",
    "with the cube": "games=500, cube=True",
    "to 7 points": "games=100, to=7",
}
# Run in a checkout, this answers each line of arguments with the match's CPU time.
PLAYER = """
import os, sys, time
os.environ["XDG_CACHE_HOME"] = sys.argv[1]
os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
import models
sys.modules["bg.models"] = models
import bg
for line in sys.stdin:
    started = time.process_time()
    eval(f"bg.play_match('net', 'net', workers=1, {line})")
    print(time.process_time() - started, flush=True)
"""


def player(checkout: Path, cache: str) -> subprocess.Popen[str]:
    command = [sys.executable, "-c", PLAYER, cache]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=checkout, stdin=pipe, stdout=pipe, text=True)


def seconds(arguments: str, *players: subprocess.Popen[str]) -> list[float]:
    for each in players:
        print(arguments, file=each.stdin, flush=True)
    return [float(each.stdout.readline()) for each in players if each.stdout]


def start(checkout: Path, cache: str) -> float:
    """The CPU time of a whole process, with enough games to need every table and kernel."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with player(checkout, cache) as process:
        seconds("games=40, to=7, luck=False, seed=0", process)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def megabytes(folder: str) -> float:
    return sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file()) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the other checkout")
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--luck", action="store_true", help="judge the luck, as `match` may")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as our_cache, tempfile.TemporaryDirectory() as their_cache:
        ours = ROOT, our_cache
        theirs = args.other, their_cache
        for name in ("first start", "later start"):
            print(f"{name}: {start(*ours):.2f} s against {start(*theirs):.2f} s", flush=True)
        print(f"cache: {megabytes(our_cache):.1f} MB against {megabytes(their_cache):.1f} MB")

        for name, arguments in MATCHES.items():
            with player(*ours) as first, player(*theirs) as second:
                # Loading the kernels and the tables belongs to the start.
                seconds("games=4, to=7, luck=False, seed=0", first, second)
                seconds(f"games=10, cube=True, luck={args.luck}, seed=0", first, second)
                seconds(f"games=10, luck={args.luck}, seed=0", first, second)
                rounds = [
                    seconds(f"{arguments}, luck={args.luck}, {seed=}", first, second)
                    for seed in range(1, args.rounds + 1)
                ]
            spent, other = map(sum, zip(*rounds, strict=True))
            print(f"{name}: {spent:.1f} s, which is {spent / other:.3f} of the other's", flush=True)


if __name__ == "__main__":
    main()
