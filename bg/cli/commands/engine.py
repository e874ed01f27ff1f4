"""`gammon engine`."""

import contextlib
import sys
from typing import Annotated

import typer

from bg.cli.options import FeaturesOption, ModuleOption


def engine(
    player: Annotated[str, typer.Argument(metavar="[PLAYER]", help="Any player's name.")] = "net",
    module: ModuleOption = None,
    features: FeaturesOption = None,
) -> None:
    """Play for another program, by UBGI on standard input and output."""
    from bg.players.base import Player
    from bg.players.external.ubgi_engine import UbgiEngine
    from bg.players.names import load_player, split_plies

    def deepen(plies: int) -> Player:
        return load_player(f"{split_plies(player.strip())[0]}@{plies}", module, features)

    replies = sys.stdout.buffer
    with contextlib.redirect_stdout(sys.stderr):  # what a bot prints is no part of the protocol
        loaded = load_player(player, module, features)
        looks_ahead = getattr(loaded, "plies", None) is not None
        UbgiEngine(loaded, deepen if looks_ahead else None).serve(sys.stdin.buffer, replies)
