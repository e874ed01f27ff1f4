"""`gammon sweep`."""

import contextlib
import sys
from json import dumps
from pathlib import Path
from typing import Annotated

import typer

from bg.cli.commands.train import (
    CpuMinutesOption,
    DeviceOption,
    GamesOption,
    LossOption,
    MinutesOption,
    OptimiserOption,
    SettingsOption,
    TargetsOption,
)
from bg.cli.options import FeaturesOption, JsonOption, ModuleOption, WorkersOption
from bg.cli.output import notify, show
from bg.errors import MissingExtraError, TrainingError, needs_extra, plural


def sweep(
    configs: Annotated[
        list[str],
        typer.Argument(metavar="PRESET|FILE...", help="A config, or several to compare."),
    ],
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=A,B,C",
            help="Such as lambda=0,0.6,1 or loss=default,mine.py:f. Repeat it for a grid.",
        ),
    ] = None,
    seeds: Annotated[int, typer.Option(metavar="N", help="Runs for each arm.")] = 3,
    games: GamesOption = None,
    minutes: MinutesOption = None,
    cpu_minutes: CpuMinutesOption = None,
    init: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Start every run from these weights.")
    ] = None,
    settings: SettingsOption = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The sweep's folder. Default: one in runs/.")
    ] = None,
    opponent: Annotated[
        str | None,
        typer.Option(metavar="PLAYER", help="Measures each run. Default: monitor.final_opponent."),
    ] = None,
    match_games: Annotated[
        int | None,
        typer.Option(metavar="N", help="The games of that match. Default: monitor.final_games."),
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A .png, .svg or .pdf. Default: in the sweep's folder."),
    ] = None,
    workers: WorkersOption = None,
    device: DeviceOption = "auto",
    module: ModuleOption = None,
    features: FeaturesOption = None,
    optimiser: OptimiserOption = None,
    targets: TargetsOption = None,
    loss: LossOption = None,
    json: JsonOption = False,
) -> None:
    """Compare ideas, each over several seeds. The same command resumes a stopped sweep."""
    from bg.outputs import PLOT, checked_output
    from bg.train import sweep
    from bg.train.run.config_file import parse_grid, parse_settings

    if plot:
        with needs_extra("plot", "a plot"):
            import matplotlib  # noqa: F401

        checked_output(plot, PLOT)
    with contextlib.redirect_stdout(sys.stderr):  # what a user's code prints must not spoil JSON
        result = sweep(
            configs,
            parse_grid(vary or []),
            out,
            seeds=seeds,
            games=games,
            minutes=minutes,
            cpu_minutes=cpu_minutes,
            init=init,
            settings=parse_settings(settings or []),
            opponent=opponent,
            match_games=match_games,
            workers=workers,
            device=device,
            module=module,
            features=features,
            optimiser=optimiser,
            targets=targets,
            loss=loss,
        )
    show(dumps(result.as_json(), indent=2) if json else result)
    try:
        notify(f"Plot: {result.plot(plot)}")
    except MissingExtraError as error:
        notify(f"No plot was drawn: {error}")
    if failures := result.failures:
        raise TrainingError(
            f"{plural(len(failures), 'run')} failed. In {failures[0].folder}: {failures[0].error}"
        )
