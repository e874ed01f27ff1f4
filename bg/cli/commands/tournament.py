"""`gammon tournament`."""

import contextlib
import math
import sys
from pathlib import Path
from typing import Annotated

import typer

from bg.cli.options import (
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
    from bg.arena.loader import PlayerLoader
    from bg.arena.report import tournament_json, tournament_text
    from bg.arena.tournament import check_field, play_tournament, with_snapshots, with_wildcards
    from bg.outputs import PLOT, checked_output
    from bg.parallel.backends import open_workers

    check_cube_options(cube, to, rules)
    if plot:
        from bg.arena.plot import save_plot

        plot = checked_output(plot, PLOT)

    names = with_snapshots(with_wildcards(players))
    check_field(names)

    total = games * math.comb(len(names), 2)
    progress = ProgressBar(total, tournament_json if json else None, tournament_text, to)
    try:
        with progress, contextlib.redirect_stdout(sys.stderr), contextlib.ExitStack() as stack:
            loader = stack.enter_context(PlayerLoader(module, features, progress.postpone))
            play_tournament(
                [loader.open(name) for name in names],
                games=games,
                seed=seed,
                rules=rules,
                workers=stack.enter_context(open_workers(workers, ray)),
                luck=luck,
                judge=judge,
                on_progress=progress.update,
                cube=cube,
                to=to,
                module=module,
                features=features,
            )
    finally:
        if plot and progress.printed:
            save_plot(progress.printed, plot)
