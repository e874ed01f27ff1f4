"""The answers to a replay's questions, line by line."""

import time

from bg.errors import plural
from bg.parallel.signals import stopping_on_ctrl_c
from bg.play.study.answers import Answer
from bg.play.study.asking import Query
from bg.tui.plain.console import Console

_REPORTS = 4  # of a rollout's progress, if it is quick
_SILENCE = 10.0  # seconds, after which it is reported anyway


def answer(console: Console, query: Query) -> None:
    found = _roll_out(console, query) if query.games else next(query.answers())
    for part in found.wide if found else ():
        if "\n" in part:  # a table
            console.print(part)
        else:
            console.say(part)


def _roll_out(console: Console, query: Query) -> Answer | None:
    """Progress comes in a few whole lines, since a screen reader would read a bar over and over."""
    latest = None
    reported = 0
    reported_at = time.monotonic()
    with stopping_on_ctrl_c():
        games = plural(query.games, "game")
        console.say(f"Rolling out {games}. Ctrl-C stops, and keeps the result so far.")
        for latest in query.answers():
            is_due = _REPORTS * (latest.games - reported) >= query.games
            if latest.games < query.games and (is_due or time.monotonic() > reported_at + _SILENCE):
                console.say(f"{latest.games:,} of {games} so far.")
                reported = latest.games
                reported_at = time.monotonic()

    if latest is None:
        console.print("\nStopped before any game had finished.")
    elif latest.games < query.games:
        console.print(f"\nStopped after {latest.games:,} of {games}.")  # below the terminal's ^C
    return latest
