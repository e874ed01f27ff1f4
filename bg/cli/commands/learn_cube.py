"""`gammon learn-cube`."""

from pathlib import Path
from typing import Annotated

import typer

from bg.cli.output import show
from bg.errors import InputError, needs_torch, quoted

GAMES = 7200
MAX_GAMES = 100_000


def learn_cube(
    file: Annotated[Path, typer.Argument(metavar="FILE.safetensors", help="The file to write.")],
    network: Annotated[
        str, typer.Option(help="The network that plays: net, a model file or a run folder.")
    ] = "net",
    games: Annotated[int, typer.Option(min=1, max=MAX_GAMES, help="Games of self-play.")] = GAMES,
    seed: Annotated[int, typer.Option(help="Fixes the dice and the first weights.")] = 1,
) -> None:
    """Learn the cube's efficiency and the match equity table from self-play."""
    from bg.engine.dice import checked_seed
    from bg.outputs import CUBE, checked_output, finishing, is_stream
    from bg.players.names import load_model

    file = checked_output(file, CUBE)
    if is_stream(file):
        raise InputError(f"cannot write {file}: the cube needs a file, not a device or a pipe")
    seed = checked_seed(seed)
    player = load_model(network)
    if player.plies:
        raise InputError(f"{quoted(network)}: the cube is learned at 0 plies, so leave out the @")

    with needs_torch("gammon learn-cube"):
        from bg.train.cube import learning

    cube = learning.learn_cube(player.model, games, seed)
    with finishing(file):
        cube.save(file.resolve())
    show(f"Wrote {file}.")
