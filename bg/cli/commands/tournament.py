"""`gammon tournament`."""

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


def tournament(
    players: Annotated[
        list[str],
        typer.Argument(
            metavar="PLAYER...",
            help="Names as for match. RUN/snapshots, or RUN alone, enters a run's snapshots.",
        ),
    ],
    games: Annotated[
        int, typer.Option(metavar="N", help="Between each two players. Matches, with --to.")
    ] = 1000,
    seed: SeedOption = None,
    rules: RulesOption = "standard",
    cube: CubeOption = False,
    to: ToOption = None,
    book: BookOption = None,
    workers: WorkersOption = None,
    luck: LuckOption = None,
    judge: JudgeOption = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the ratings: .png, .svg or .pdf.")
    ] = None,
    module: ModulesOption = None,
    features: FeatureSetsOption = None,
    ray: RayOption = None,
    json: JsonOption = False,
) -> None:
    """Play everyone against everyone, and rate them."""
    from bg.arena.report import tournament_json, tournament_text
    from bg.arena.tournament import play_tournament
    from bg.outputs import PLOT, checked_output

    check_cube_options(cube, to, rules)
    if plot:
        from bg.arena.plot import save_plot

        plot = checked_output(plot, PLOT)

    progress = ProgressBar(None, tournament_json if json else None, tournament_text, to)
    try:
        with progress, contextlib.redirect_stdout(sys.stderr):
            play_tournament(
                players,
                games=games,
                seed=seed,
                rules=rules,
                workers=workers,
                luck=luck,
                judge=judge,
                on_progress=lambda now: progress.update(now, total=games * len(now.matches)),
                cube=cube,
                to=to,
                book=book,
                module=module,
                features=features,
                ray=ray,
                on_fault=progress.postpone,
            )
    finally:
        if plot and progress.printed:
            save_plot(progress.printed, plot)
