"""Options that several commands share."""

import re
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

_RAY_ADDRESS = re.compile(r"local|auto|\w+://.*|[^-].*:\d+")

SeedOption = Annotated[
    int | None, typer.Option("--seed", metavar="S", help="Fixes the dice. Default: fresh ones.")
]
RulesOption = Annotated[
    str, typer.Option("--rules", metavar="standard|casual", help="The rule set.")
]
WorkersOption = Annotated[
    int | None, typer.Option("--workers", metavar="N", help="Default: one for each core.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of text.")]
LuckOption = Annotated[
    bool | None,
    typer.Option(
        "--luck/--no-luck",
        help="Take the luck of the dice out of the result. Default: wherever that saves time.",
        show_default=False,
    ),
]
JudgeOption = Annotated[
    str | None,
    typer.Option("--judge", metavar="NETWORK", help="The network that judges luck. Default: net."),
]
RayOption = Annotated[
    str | None,
    typer.Option(
        "--ray",
        metavar="[ADDRESS]",
        help="Work on Ray: a private local instance, or the cluster at HOST:PORT or auto.",
    ),
]


class RayCommand(TyperCommand):
    """A command whose `--ray` may go without an address, which typer cannot express itself."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        filled = [
            "--ray=local" if arg == "--ray" and not _RAY_ADDRESS.fullmatch(following) else arg
            for arg, following in zip(args, [*args[1:], ""], strict=False)
        ]
        return super().parse_args(ctx, filled)
