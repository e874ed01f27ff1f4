"""`gammon match`."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from bg.cli.options import (
    BookOption,
    CubeOption,
    FeatureSetsOption,
    JsonOption,
    JudgeOption,
    LuckOption,
    ModulesOption,
    RayOption,
    RulesOption,
    SeedOption,
    ToOption,
    WorkersOption,
    check_cube_options,
)
from bg.cli.progress import ProgressBar
from bg.errors import InputError

GAMES = 1000
SPRT_MARGIN = 0.02


def match(
    a: Annotated[str, typer.Argument(metavar="A", help="A bot, net, a model, or file.py:Class.")],
    b: Annotated[str, typer.Argument(metavar="B", help="Its opponent.")],
    games: Annotated[
        int | None,
        typer.Option(
            metavar="N", help=f"Matches, with --to. Default: {GAMES}, or as many as --sprt needs."
        ),
    ] = None,
    seed: SeedOption = None,
    rules: RulesOption = "standard",
    cube: CubeOption = False,
    to: ToOption = None,
    book: BookOption = None,
    workers: WorkersOption = None,
    luck: LuckOption = None,
    judge: JudgeOption = None,
    sprt: Annotated[
        bool, typer.Option("--sprt", help="Stop as soon as it is clear who is stronger, if anyone.")
    ] = False,
    margin: Annotated[
        float | None,
        typer.Option(
            metavar="POINTS",
            help=f"The smallest lead a game that --sprt must find. Default: {SPRT_MARGIN}.",
        ),
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the games to a .mat file.")
    ] = None,
    module: ModulesOption = None,
    features: FeatureSetsOption = None,
    ray: RayOption = None,
    json: JsonOption = False,
) -> None:
    """Play two players against each other, and measure the difference."""
    from bg.arena.loader import PlayerLoader
    from bg.arena.match import MAX_GAMES, play_match
    from bg.arena.report import lead_text, match_json, match_text
    from bg.engine.rules import STANDARD, rules_named

    check_cube_options(cube, to, rules)
    if margin is not None and not sprt:
        raise InputError("--margin belongs to --sprt: give both")
    if save and rules_named(rules) != STANDARD:
        raise InputError("--save needs the standard rules: a .mat file cannot hold others")

    if sprt and margin is None:
        margin = SPRT_MARGIN
    if games is None and not sprt:
        games = GAMES
    most = MAX_GAMES if games is None else games

    progress = ProgressBar(games, match_json if json else None, match_text, to)
    with progress, contextlib.redirect_stdout(sys.stderr), contextlib.ExitStack() as stack:
        loader = stack.enter_context(PlayerLoader(module, features, progress.postpone))
        players = (loader.open(a), loader.open(b))
        saver = None
        if save:
            from bg.arena.saver import Saver

            saver = stack.enter_context(Saver(save, most if to else 1, progress.postpone))

        play_match(
            *players,
            games=most,
            seed=seed,
            rules=rules,
            workers=workers,
            luck=luck,
            judge=judge,
            sprt=margin,
            on_progress=lambda now: progress.update(now, lead_text(now)),
            on_game=saver.save if saver else None,
            cube=cube,
            to=to,
            book=book,
            module=module,
            features=features,
            ray=ray,
        )
