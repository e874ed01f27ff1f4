"""`gammon learn-cube`."""

from pathlib import Path
from typing import Annotated

import typer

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
    from bg.evaluation.cube import CubeModel
    from bg.files import user_path
    from bg.players.names import load_model

    file, seed, player = user_path(file), checked_seed(seed), load_model(network)
    if player.plies:
        raise InputError(f"{quoted(network)}: the cube is learned at 0 plies, so leave out the @")
    if not file.parent.is_dir():
        raise InputError(f"cannot write {file}: there is no folder {file.parent}")
    if file.exists():
        CubeModel.load(file)  # a slip must not replace a network

    with needs_torch("gammon learn-cube"):
        from bg.train.cube.learning import learn_cube as learn

    learn(player.model, games, seed).save(file)
    print(f"Wrote {file}.")
