"""The `gammon` command: the list of its commands, and how every one of them ends."""

import gc
import io
import logging
import os
import sys
from typing import Annotated

import typer

from bg.cli.commands import (
    dataset,
    engine,
    evaluate,
    export,
    hint,
    info,
    leaderboard,
    learn_cube,
    match,
    play,
    review,
    study,
    sweep,
    tournament,
    train,
)
from bg.cli.options import Commands, RayCommand
from bg.cli.output import NoticeFormatter, notify
from bg.errors import GammonError
from bg.parallel.signals import stopping_on_signals

INTERRUPTED = 130

app = typer.Typer(
    name="gammon",
    cls=Commands,
    help="Train a backgammon network by self-play, match it against bots, and play it.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(cls=RayCommand)(train.train)
app.command()(sweep.sweep)
app.command()(info.info)
app.command()(evaluate.evaluate)
app.command(cls=RayCommand)(match.match)
app.command(cls=RayCommand)(tournament.tournament)
app.command()(play.play)
app.command()(study.replay)
app.command()(study.quiz)
app.command()(study.stats)
app.command()(leaderboard.leaderboard)
app.command(cls=hint.HintCommand)(hint.hint)
app.command()(review.review)
app.command()(engine.engine)
app.command()(dataset.dataset)
app.command()(export.export)
app.command()(learn_cube.learn_cube)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("gammon", version("gammon-selfplay"))
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.set_threshold(100_000)  # collecting while numba loads takes a third of the start-up
    # The workers fill the cores. A pool of torch's threads under each would only fight for them.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a name must not crash an ASCII console
            stream.reconfigure(errors="backslashreplace")
    _show_notices()
    try:
        with stopping_on_signals():
            status = app(sys.argv[1:] or ["--help"], prog_name="gammon", standalone_mode=False)
    except (KeyboardInterrupt, typer.Abort):
        status = INTERRUPTED
    except GammonError as error:
        status = _fail(str(error), 1)
    except OSError as error:
        status = _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except Exception as error:
        # typer's usage errors: it has moved their classes between releases, but not this method.
        if not hasattr(error, "format_message"):
            raise
        status = _fail(error.format_message(), 2)
    gc.freeze()  # and as long again on the way out
    sys.exit(status)


def _fail(message: str, status: int) -> int:
    notify(f"gammon: {' '.join(message.splitlines())}")
    return status


def _show_notices() -> None:
    """The library logs notices, such as the first compile. A command shows them."""
    logger = logging.getLogger("bg")
    logger.setLevel(logging.INFO)
    handler = logging.StreamHandler()
    handler.setFormatter(NoticeFormatter())
    logger.addHandler(handler)
