"""How long commands take from a cold cache (target 20 s) and from a warm one (target 1.5 s)."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

COMMANDS = {
    "import numba (the floor)": ["-c", "import numba"],
    "match net expert": ["-m", "bg", "match", "net", "expert", "--games", "2"],
    "play --plain": ["-m", "bg", "play", "--plain", "--seed", "1"],
    "hint": ["-m", "bg", "hint", "start", "31"],
    "evaluate net": ["-m", "bg", "evaluate", "net"],
}


def seconds(arguments: list[str], cache: str) -> float:
    with tempfile.TemporaryDirectory() as home:
        folders = {"NUMBA_CACHE_DIR": cache, "XDG_CACHE_HOME": cache, "GAMMON_HOME": home}
        started = time.perf_counter()
        subprocess.run(
            [sys.executable, *arguments],
            input=b"hint\n",
            env=os.environ | folders,
            capture_output=True,
            check=True,
        )
        return time.perf_counter() - started


def main() -> None:
    for name, arguments in COMMANDS.items():
        with tempfile.TemporaryDirectory() as cache:
            first = seconds(arguments, cache)
            later = statistics.median(seconds(arguments, cache) for _ in range(5))
        print(f"{name:26} first {first:5.1f} s, later {later:4.2f} s", flush=True)


if __name__ == "__main__":
    main()
