"""`gammon hint`."""

import contextlib
import dataclasses
import re
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from bg.cli.options import (
    AwayOption,
    CrawfordOption,
    CubeAtOption,
    CubeOwnerOption,
    FeaturesOption,
    JsonOption,
    ModuleOption,
    RulesOption,
    SeedOption,
    WorkersOption,
    check_cube_options,
    read_stake_options,
)
from bg.cli.progress import ProgressBar
from bg.errors import InputError

NETWORK = "net@2"
ROLLOUT_NETWORK = "net"
TOP = 5
_BARE_XGID = re.compile(r"-[-a-oA-O]{15}")  # how one starts, and no option does


class HintCommand(TyperCommand):
    """An XGID without its label usually starts with a dash, which must not make it an option."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        labelled = [f"XGID={arg}" if _BARE_XGID.match(arg) else arg for arg in args]
        return super().parse_args(ctx, labelled)


def hint(
    position: Annotated[
        str,
        typer.Argument(
            metavar="POSITION",
            help="A Position ID, POSITION:MATCH, an XGID, start, a saved .sgf or .xgp file, or each"
            ' side by its own points, the side on roll first: "6(2) 5 / bar 24(2) 13".',
        ),
    ],
    dice: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="DICE", help="Such as 31. Default: the dice in the ID, or else the chances."
        ),
    ] = None,
    network: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="net, a model file, a run folder or an evaluator as FILE.py:Class, with @0 to @3"
            f" for the depth. Default: {NETWORK}, and {ROLLOUT_NETWORK} for a rollout.",
        ),
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=0, help=f"How many plays to list. Default: {TOP}, or 1 with --play."
        ),
    ] = None,
    play: Annotated[
        list[str] | None,
        typer.Option(
            "--play", metavar="PLAY", help='Judge this play too, such as "8/5 6/5". Repeatable.'
        ),
    ] = None,
    rollout: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="Play each listed play, or the position, out N times."
        ),
    ] = None,
    cube: Annotated[
        bool | None,
        typer.Option(
            "--cube/--no-cube",
            help="Use a centred money cube even if the position states none, or give cubeless"
            " figures. Default: the score, cube and rules that it states.",
            show_default=False,
        ),
    ] = None,
    away: AwayOption = None,
    crawford: CrawfordOption = False,
    cube_at: CubeAtOption = None,
    cube_owner: CubeOwnerOption = None,
    module: ModuleOption = None,
    features: FeaturesOption = None,
    seed: SeedOption = None,
    workers: WorkersOption = None,
    rules: RulesOption = "standard",
    json: JsonOption = False,
) -> None:
    """Rank the plays of a roll, or give a position's chances and its cube decision."""
    from bg.analysis.hints import api
    from bg.analysis.hints.as_json import hint_json
    from bg.analysis.hints.judging import roll_out
    from bg.engine.dice import checked_seed
    from bg.parallel.workers import Workers
    from bg.players.names import load_network

    check_cube_options(bool(cube), None, rules)
    typed_stake = read_stake_options(away, crawford, cube_at, cube_owner, rules)
    if typed_stake and cube is False:
        raise InputError("--no-cube is money play with no cube, so it takes no score or cube")
    text, roll = _position_and_dice(position, dice or [])
    seed = checked_seed(seed)
    if top is None and not play:
        top = TOP

    progress = ProgressBar(rollout, hint_json if json else None, str)
    # What a user's evaluator prints is no result.
    with Workers(workers) as pool, progress, contextlib.redirect_stdout(sys.stderr):
        judge = load_network(NETWORK if network is None else network, module, features)
        result = api.hint(
            text,
            roll or None,
            network=judge,
            top=top,
            plays=play or (),
            cube=typed_stake or cube,
            rules=rules,
        )
        progress.update(result)
        if rollout:
            player = load_network(ROLLOUT_NETWORK) if network is None else judge
            for so_far in roll_out(result, player, rollout, seed, pool):
                progress.update(dataclasses.replace(result, rollout=so_far))


def _position_and_dice(first: str, rest: list[str]) -> tuple[str, str]:
    """A position is one argument, unless it was left without its quotes."""
    from bg.analysis.hints.api import names_a_file
    from bg.engine.ids.any_id import dice_text, split_dice
    from bg.engine.ids.typed import is_typed

    has_both_sides = is_typed(first) and first.partition("/")[2].strip()
    has_more_stacks = re.search(r"\w ?\(", " ".join(rest))
    if not rest or names_a_file(first) or (has_both_sides and not has_more_stacks):
        return first, dice_text(rest)
    return split_dice([first, *rest])
