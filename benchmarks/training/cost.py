"""The time and memory of the whole of `gammon train`, without its closing matches. Needs Linux.

Run it twice on a new machine, since the first run also compiles the kernels.
"""

import argparse
import resource
import shlex
import subprocess
import sys
import time


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other words go to gammon train.")
    parser.add_argument("--gammon", help="another version's command, to compare with")
    args, words = parser.parse_known_args()
    gammon = shlex.split(args.gammon) if args.gammon else [sys.executable, "-m", "bg"]
    started = time.perf_counter()
    subprocess.run([*gammon, "train", *words, "--set", "final_games=0"], check=True)
    seconds = time.perf_counter() - started
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{seconds:.1f} s, {usage.ru_utime + usage.ru_stime:.0f} CPU-seconds,"
        f" {usage.ru_maxrss * 1024 / 1e6:.0f} MB resident at the peak"
    )


if __name__ == "__main__":
    main()
