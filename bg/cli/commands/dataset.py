"""`gammon dataset`."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from bg.cli.options import (
    FeaturesOption,
    JsonOption,
    ModuleOption,
    RulesOption,
    SeedOption,
    WorkersOption,
)
from bg.cli.progress import ProgressBar
from bg.errors import plural


def dataset(
    player: Annotated[
        str, typer.Argument(metavar="PLAYER", help="A bot, net, a model, or file.py:Class.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE.npz", help="The file to write.")],
    games: Annotated[int, typer.Option(metavar="N", help="Each has its own dice.")] = 1000,
    seed: SeedOption = None,
    rules: RulesOption = "standard",
    workers: WorkersOption = None,
    module: ModuleOption = None,
    features: FeaturesOption = None,
    json: JsonOption = False,
) -> None:
    """Write a player's games against itself as numpy arrays."""
    from bg.rl.dataset import Dataset, write_dataset

    def as_text(done: Dataset) -> str:
        size = f"{plural(done.turns, 'turn')} of {plural(done.games, 'game')}"
        return f"Wrote {size} to {out}, with seed {done.seed}: {', '.join(done.arrays)}."

    progress = ProgressBar(games, Dataset._asdict if json else None, as_text)
    with contextlib.redirect_stdout(sys.stderr), progress:  # what a user's bot prints
        write_dataset(
            player,
            games=games,
            path=out,
            seed=seed,
            rules=rules,
            workers=workers,
            module=module,
            features=features,
            on_progress=progress.update,
        )
