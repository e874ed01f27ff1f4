"""`gammon review` at @1 against GNU Backgammon's 1-ply analysis of the same match.

Both run as whole commands, start-up included, on one thread. GNU Backgammon is set to do the same
work: no cube analysis, cubeless evaluations, the same move filter, and luck at 0 plies.

With `--folder N` it instead reviews a tenth of N files on one worker and on all, and then all N.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bg.arena.match import play_match
from bg.engine.game import Game
from bg.evaluation.search import ROOT_FILTERS
from bg.formats.mat.writer import mat_text
from bg.parallel.workers import available_cores
from bg.players.external.gnubg import find_gnubg

ONE_TURN = b" 0 point match\n\n Game 1\n a : 0     b : 0\n  1) 31: 8/5 6/5\n"
GNUBG_COMMANDS = f"""\
set threads 1
set jacoby off
set display off
set analysis cube off
set analysis chequerplay type evaluation
set analysis chequerplay evaluation plies 1
set analysis chequerplay evaluation cubeful off
set analysis movefilter 1 0 0 {ROOT_FILTERS[0].plays} {ROOT_FILTERS[0].within}
set analysis luckanalysis cubeful off
import mat match.mat
analyse match
show statistics match
"""


def seconds(command: list[str], folder: Path, proof: bytes, commands: str = "") -> float:
    """`proof` is output that shows that the analysis was done."""
    started = time.perf_counter()
    done = subprocess.run(
        command, input=commands.encode(), cwd=folder, capture_output=True, check=True
    )
    if proof not in done.stdout:
        sys.exit(f"{command[0]} did not analyse the match: {done.stderr.decode(errors='replace')}")
    return time.perf_counter() - started


def both_times(match: bytes, gnubg: Path, repeats: int) -> list[float]:
    """Our median time, then GNU Backgammon's."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "match.mat").write_bytes(match)
        ours = [sys.executable, "-m", "bg", "review", "match.mat", "--network", "net@1"]
        theirs = [str(gnubg), "-t", "-q", "-r", "-l", "C", "-s", name]
        runs = [
            (
                seconds(ours, folder, b"mean error"),
                seconds(theirs, folder, b"Unforced moves", GNUBG_COMMANDS),
            )
            for _ in range(repeats)
        ]
    return list(map(statistics.median, zip(*runs, strict=True)))


def played_match(count: int) -> bytes:
    """`expert` is the weaker side, so there are mistakes to find."""
    games: list[Game] = []
    play_match("net", "expert", count, seed=1, workers=1, luck=False, on_game=games.append)
    return mat_text(games).encode()


def folder_run(match: bytes, files: int, workers: int) -> str:
    """The time, and the memory of the largest process."""
    with tempfile.TemporaryDirectory() as name:
        for number in range(files):
            (Path(name) / f"{number}.mat").write_bytes(match)
        command = [sys.executable, "-m", "bg", "review", name, "--json", f"--workers={workers}"]
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        rate = files / (time.perf_counter() - started)
    if status:
        sys.exit("the review failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return f"{files:,} files, --workers {workers}: {rate:.1f} files a second, {megabytes:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help=".mat files, in place of new games")
    parser.add_argument("--games", type=int, nargs="+", default=[7, 25, 100], help="match sizes")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=int, metavar="N", help="files of the first size in games")
    args = parser.parse_args()
    if args.folder:
        match = played_match(args.games[0])
        few = args.folder // 10
        cores = available_cores()
        for files, workers in ((few, 1), (few, cores), (args.folder, cores)):
            print(folder_run(match, files, workers), flush=True)
        return

    gnubg = find_gnubg()
    if not gnubg:
        sys.exit("this benchmark needs GNU Backgammon")
    if args.files:
        matches = {str(path): path.read_bytes() for path in args.files}
    else:
        matches = {f"{count} games": played_match(count) for count in args.games}
    for name, match in {"one turn, which is start-up": ONE_TURN, **matches}.items():
        we, they = both_times(match, gnubg, args.repeats)
        print(f"{name}: gammon {we:.2f} s, GNU Backgammon {they:.2f} s, {they / we:.2f}x as fast")


if __name__ == "__main__":
    main()
