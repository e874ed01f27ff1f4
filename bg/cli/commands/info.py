"""`gammon info`."""

from json import dumps
from typing import Annotated

import typer

from bg.cli.options import JsonOption
from bg.cli.output import show


def info(
    names: Annotated[
        list[str],
        typer.Argument(metavar="MODEL_OR_RUN...", help="net, a model file or a run folder."),
    ],
    json: JsonOption = False,
) -> None:
    """Say what a model or run is, or how several differ."""
    from bg.train.info.description import describe
    from bg.train.info.report import info_json, info_text

    described = [describe(name) for name in names]
    show(dumps(info_json(described), indent=2, allow_nan=False) if json else info_text(described))
