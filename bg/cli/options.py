"""Options that several commands share."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from bg.errors import InputError

if TYPE_CHECKING:
    from bg.engine.ids.typed_stake import TypedStake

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
        help="Take the luck of the dice out of the result. Default: where that proves to pay.",
        show_default=False,
    ),
]
JudgeOption = Annotated[
    str | None,
    typer.Option("--judge", metavar="NETWORK", help="The network that judges luck. Default: net."),
]
ModuleOption = Annotated[
    str | None,
    typer.Option(
        "--module", metavar="FILE.py:Class", help="Your torch module, for a network that needs it."
    ),
]
FeaturesOption = Annotated[
    str | None,
    typer.Option(
        "--features",
        metavar="FILE.py:function",
        help="Your input features, for a network that needs them.",
    ),
]
ModulesOption = Annotated[
    list[str] | None,
    typer.Option(
        "--module",
        metavar="FILE.py:Class",
        help="Your torch module. Repeatable: each network takes its own.",
    ),
]
FeatureSetsOption = Annotated[
    list[str] | None,
    typer.Option("--features", metavar="FILE.py:function", help="Your input features, likewise."),
]
CubeOption = Annotated[bool, typer.Option("--cube", help="Use the doubling cube, for money.")]
ToOption = Annotated[
    int | None,
    typer.Option("--to", metavar="POINTS", help="A match to this many points, with the cube."),
]
AwayOption = Annotated[
    str | None,
    typer.Option(
        "--away", metavar="A,B", help="The points that each side needs, the side on roll first."
    ),
]
CrawfordOption = Annotated[
    bool,
    typer.Option("--crawford", help="The Crawford game. Without this, 1 away is post-Crawford."),
]
CubeAtOption = Annotated[
    int | None, typer.Option("--cube-at", metavar="N", help="The cube's value.")
]
CubeOwnerOption = Annotated[
    str | None,
    typer.Option(
        "--cube-owner",
        metavar="me|opponent|centre",
        help="Of a cube above 1. Default: the ID's owner, or else me, the side on roll.",
    ),
]
BookOption = Annotated[
    Path | None,
    typer.Option("--from", metavar="FILE", help="Start games from its positions, one a line."),
]
RayOption = Annotated[
    str | None,
    typer.Option(
        "--ray",
        metavar="[ADDRESS]",
        help="Work on Ray: a private local instance, or the cluster at HOST:PORT or auto.",
    ),
]


def check_cube_options(cube: bool, to: int | None, rules: str = "standard") -> None:
    """Refuse a `--cube` or `--to` that cannot be played, before any other work."""
    from bg.engine.batch import check_cube_rules
    from bg.engine.rules import rules_named
    from bg.engine.stake import checked_length

    if cube and to is not None:
        raise InputError("--cube is for money and --to is a match with the cube: give only one")
    if to is not None:
        checked_length(to)
    if cube or to is not None:
        check_cube_rules(rules_named(rules))


def read_stake_options(
    away: str | None, crawford: bool, cube_at: int | None, cube_owner: str | None, rules: str
) -> "TypedStake | None":
    """The score and cube that were typed beside a position, if any."""
    from bg.engine.ids.typed_stake import TypedStake

    typed = TypedStake.read(away, crawford, cube_at, cube_owner)
    check_cube_options(typed is not None, None, rules)
    return typed


class Commands(TyperGroup):
    """Refuses a second `--module`, or other part of a user's, where a command takes one.

    typer would drop the first in silence.
    """

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[Any, Any, list[str]]:
        name, command, words = super().resolve_command(ctx, args)
        given = [word.partition("=")[0] for word in words]
        parameters = command.params if command else []
        repeatable = [option for each in parameters if each.multiple for option in each.opts]
        for option in ("--module", "--features", "--optimiser", "--targets", "--loss"):
            if given.count(option) > 1 and option not in repeatable:
                ctx.fail(f"{option} is given more than once, and {name} takes only one")
        return name, command, words


class RayCommand(TyperCommand):
    """A command whose `--ray` may go without an address, which typer cannot express itself."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        filled = [
            "--ray=local" if arg == "--ray" and not _RAY_ADDRESS.fullmatch(following) else arg
            for arg, following in zip(args, [*args[1:], ""], strict=False)
        ]
        return super().parse_args(ctx, filled)
