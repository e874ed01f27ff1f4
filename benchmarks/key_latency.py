"""How long a key press takes to show in `gammon play`.

The real command runs in a pseudo-terminal and saves to a real folder. A press is timed from the
write of its key to the last byte of the frames that it causes. The peer, the floor for any Textual
program, is an app with nothing but a text field. POSIX only.
"""

import argparse
import contextlib
import os
import pty
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

QUIET = 0.15  # seconds without output, after which a press has had its whole effect
SIZES = ((80, 24), (160, 50))
RIGHT = "\x1b[C"
LEFT = "\x1b[D"
UP = "\x1b[A"
DOWN = "\x1b[B"
BACKSPACE = "\x7f"
ESCAPE = "\x1b[27u"  # in a form that cannot be the start of another key, so that nothing waits
MATCH_FILE = Path(__file__).parents[1] / "tests" / "formats" / "short.mat"


class Scenario(NamedTuple):
    command: list[str]
    first: tuple[str, ...]  # keys that load the network and lead to the place
    round: tuple[tuple[str, str], ...]  # labelled keys, which leave the game as it was


SCENARIOS = (
    Scenario(
        ["play", "human", "--seed", "1"],
        ("c", "h", ESCAPE),  # the chances bar is on, since it adds to every frame
        (
            ("move the cursor", RIGHT),
            ("pick a checker", " "),
            ("move it, and save", " "),
            ("undo, and save", "u"),
            ("type a digit", "8"),
            ("type a digit", BACKSPACE),
            ("hint", "h"),
            ("close a hint", ESCAPE),
            ("open the options", "o"),
            ("close a screen", ESCAPE),
            ("open the help", "?"),
            ("close a screen", ESCAPE),
        ),
    ),
    Scenario(
        ["play", "human", "--to", "5", "--seed", "67"],
        ("t", "8/7 8/5\r", "h", ESCAPE, "\r", "8/3 6/5\r"),
        (
            ("ask about a double", "d"),
            ("answer a question", ESCAPE),
            ("see both plays", "s"),
            ("see the other play", " "),
            ("close a screen", ESCAPE),
        ),
    ),
    Scenario(
        ["replay", str(MATCH_FILE)],
        (DOWN, UP),
        (
            ("step in a replay", RIGHT),
            ("step in a replay", LEFT),
            ("go to a mistake", DOWN),
            ("go to a mistake", UP),
        ),
    ),
)
PEER = """
from textual.app import App
from textual.widgets import Input

class Bare(App):
    def compose(self):
        yield (field := Input(placeholder="Quit"))
        field.cursor_blink = False

Bare().run()
"""


@contextlib.contextmanager
def terminal(arguments: list[str], size: tuple[int, int]) -> Iterator[Callable[[str], float]]:
    """Runs Python with these arguments, and gives a function that times a key in milliseconds."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, size[::-1])

    def drain(patience: float) -> float:
        last = float("nan")
        while select.select([ours], [], [], patience)[0]:
            os.read(ours, 1 << 16)
            last = time.perf_counter()
            patience = QUIET
        return last

    def press(key: str) -> float:
        start = time.perf_counter()
        os.write(ours, key.encode())
        return 1000 * (drain(patience=2) - start)

    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"GAMMON_HOME": home, "TERM": "xterm-256color", "COLORTERM": "truecolor"}
        command = [sys.executable, *arguments]
        with subprocess.Popen(
            command, stdin=theirs, stdout=theirs, stderr=theirs, env=env
        ) as child:
            os.close(theirs)
            try:
                shown = b""
                while b"uit" not in shown:  # of the Quit button, whose Q is underlined
                    shown += os.read(ours, 1 << 16)
                drain(patience=1)
                yield press
            finally:
                child.kill()
                os.close(ours)


def report(label: str, times: list[float]) -> None:
    median = statistics.median(times)
    high = statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(f"  {label:22}{median:8.1f}{high:8.1f}{max(times):8.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    rounds = max(parser.parse_args().rounds, 2)
    for size in SIZES:
        title = f"{size[0]}x{size[1]}, in ms"
        print(f"{title:24}  median     95%    most")
        times: dict[str, list[float]] = defaultdict(list)
        for scenario in SCENARIOS:
            with terminal(["-m", "bg", *scenario.command], size) as press:
                for key in scenario.first:
                    press(key)
                    time.sleep(1)
                for label, key in scenario.round * rounds:
                    times[label].append(press(key))
        with terminal(["-c", PEER], size) as press:
            times["peer: a bare field"] = [press(key) for key in ("8", BACKSPACE) * rounds]
        for label, each in times.items():
            report(label, each)


if __name__ == "__main__":
    main()
