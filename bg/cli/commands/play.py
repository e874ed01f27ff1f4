"""`gammon play`."""

import io
import os
import sys
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from bg.cli.options import (
    AwayOption,
    CrawfordOption,
    CubeAtOption,
    CubeOption,
    CubeOwnerOption,
    FeaturesOption,
    ModuleOption,
    SeedOption,
    ToOption,
    check_cube_options,
    read_stake_options,
)

if TYPE_CHECKING:
    from bg.play.opponents import NetworkCode
    from bg.play.saves import GameSetup
    from bg.play.settings import PlaySettings
    from bg.tui.screen.app import FirstScreen
    from bg.tui.screen.notices import Notices

Text = str | None
PlainOption = Annotated[
    bool, typer.Option("--plain", help="Go line by line, for pipes and screen readers.")
]
ProfileOption = Annotated[
    Text, typer.Option("--profile", metavar="NAME", help="Your name. Default: the last one used.")
]


def play(
    opponent: Annotated[
        Text,
        typer.Argument(
            help="Any player, a run folder, or human for a second person. Default: net.",
            show_default=False,
        ),
    ] = None,
    plain: PlainOption = False,
    seed: SeedOption = None,
    rules: Annotated[
        Text, typer.Option(metavar="standard|casual", help="Default: standard.")
    ] = None,
    colour: Annotated[
        Text,
        typer.Option("--colour", "--color", metavar="white|black", help="Yours. Default: white."),
    ] = None,
    profile: ProfileOption = None,
    guest: Annotated[Text, typer.Option(metavar="NAME", help="The second person's name.")] = None,
    new: Annotated[
        bool, typer.Option("--new", help="Start a new game even if a saved one fits.")
    ] = False,
    cube: CubeOption = False,
    to: ToOption = None,
    start: Annotated[
        Text,
        typer.Option(
            "--from",
            "--position",
            metavar="POSITION",
            help="Start on roll in this ID or typed position, unranked. --cube also takes an ID's"
            " cube and score, and the next four options set them.",
        ),
    ] = None,
    away: AwayOption = None,
    crawford: CrawfordOption = False,
    cube_at: CubeAtOption = None,
    cube_owner: CubeOwnerOption = None,
    module: ModuleOption = None,
    features: FeaturesOption = None,
) -> None:
    """Play a game or a match in the terminal, or go on with a saved one."""
    check_cube_options(cube, to, rules or "standard")
    typed_stake = read_stake_options(away, crawford, cube_at, cube_owner, rules or "standard")

    from bg.play import lobby
    from bg.play.opponents import NetworkCode
    from bg.play.settings import PlaySettings
    from bg.tui.screen.notices import Notices

    plain = plain or not has_terminal()
    plugins = NetworkCode(module, features)
    with Notices() as notices:
        settings = PlaySettings.load()
        name = settings.profile if profile is None else profile
        setup = lobby.checked_setup(
            name,
            opponent,
            guest=guest,
            colour=colour,
            rules=rules,
            seed=seed,
            cube=cube,
            to=to,
            start=start,
            typed_stake=typed_stake,
        )
        session = None
        if plain or new or setup.model_fields_set != {"profile"}:
            session = lobby.start(setup, plugins) if new else lobby.resume_or_start(setup, plugins)
            settings.change("profile", setup.profile)
        if session and plain:
            from bg.tui.plain.game import PlainGame

            PlainGame(session, settings, *plain_streams(), plugins).run()
        else:
            run_screen(setup, settings, session, notices, plugins)


def run_screen(
    setup: "GameSetup",
    settings: "PlaySettings",
    first: "FirstScreen",
    notices: "Notices",
    plugins: "NetworkCode | None" = None,
) -> None:
    # A hint takes two frames, and at Textual's 60 a second they would be seen to lag.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    from bg.play.opponents import NO_PLUGINS
    from bg.tui.screen.app import GammonApp

    app = GammonApp(setup, settings, first, notices, plugins=plugins or NO_PLUGINS)
    app.run()
    raise typer.Exit(app.return_code or 0)


def plain_streams() -> tuple[TextIO, TextIO]:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    return sys.stdin or io.StringIO(), sys.stdout


def has_terminal() -> bool:
    streams = (sys.stdin, sys.stdout, sys.stderr)  # Textual draws on the last
    return all(stream and stream.isatty() for stream in streams) and os.getenv("TERM") != "dumb"
