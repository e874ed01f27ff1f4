"""`gammon evaluate`."""

import contextlib
import sys
from json import dumps
from pathlib import Path
from typing import Annotated

import typer

from bg.cli.options import FeatureSetsOption, JsonOption, ModulesOption, WorkersOption
from bg.cli.output import show


def evaluate(
    players: Annotated[
        list[str],
        typer.Argument(
            metavar="PLAYER...", help="Names as for match. Each is compared with the first."
        ),
    ],
    positions: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Your own decisions. Default: the shipped benchmark."),
    ] = None,
    module: ModulesOption = None,
    features: FeatureSetsOption = None,
    workers: WorkersOption = None,
    json: JsonOption = False,
) -> None:
    """Give each player's error rate (PR), by kind of position."""
    from bg.analysis.benchmark import api

    with contextlib.redirect_stdout(sys.stderr):  # what a user's bot prints is no result
        result = api.evaluate(
            players,
            positions,
            module=module,
            features=features,
            workers=workers,
            progress=True,
        )
    show(dumps(result.as_json(), indent=2, allow_nan=False) if json else result)
