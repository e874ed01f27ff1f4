"""`gammon replay`, `gammon quiz` and `gammon stats`: learning from finished games."""

import contextlib
from typing import TYPE_CHECKING, Annotated

import typer

from bg.cli.commands.play import PlainOption, ProfileOption, has_terminal, plain_streams, run_screen
from bg.cli.output import show

if TYPE_CHECKING:
    from bg.play.saves import GameSetup
    from bg.play.settings import PlaySettings


def replay(
    game: Annotated[
        str,
        typer.Argument(
            metavar="[FILE|N]",
            help="A match file, or your Nth latest finished or kept game. Default: the latest.",
            show_default=False,
        ),
    ] = "1",
    plain: PlainOption = False,
    profile: ProfileOption = None,
) -> None:
    """Go through a game on the board, step by step or from mistake to mistake."""
    from bg.play.study.replay import Replay
    from bg.tui.plain import study
    from bg.tui.plain.console import Console
    from bg.tui.screen.notices import Notices

    with Notices() as notices, contextlib.suppress(EOFError):
        settings, setup = _remembered(profile)
        shown = Replay.named(game, setup.profile)
        if plain or not has_terminal():
            study.replay(Console(settings, *plain_streams()), shown)
        else:
            run_screen(setup, settings, shown, notices)


def quiz(plain: PlainOption = False, profile: ProfileOption = None) -> None:
    """Play the positions of your past blunders again."""
    from bg.play.study.quiz import Quiz
    from bg.tui.plain import study
    from bg.tui.plain.console import Console
    from bg.tui.screen.notices import Notices

    with Notices() as notices, contextlib.suppress(EOFError):
        settings, setup = _remembered(profile)
        questions = Quiz(setup.profile)
        if plain or not has_terminal():
            study.quiz(Console(settings, *plain_streams()), questions)
        else:
            run_screen(setup, settings, questions, notices)


def stats(
    kept: Annotated[
        bool | None,
        typer.Option(
            "--kept/--played",
            help="Only the games kept from match files, or only those played here. Default: both.",
            show_default=False,
        ),
    ] = None,
    profile: ProfileOption = None,
) -> None:
    """Show your PR and its trend by kind of position, and check your dice."""
    from bg.play.study import progress

    _, setup = _remembered(profile)
    show(progress.text(setup.profile, kept))


def _remembered(profile: str | None) -> tuple["PlaySettings", "GameSetup"]:
    from bg.play import lobby
    from bg.play.settings import PlaySettings

    settings = PlaySettings.load()
    return settings, lobby.checked_setup(settings.profile if profile is None else profile)
