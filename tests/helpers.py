"""Positions and models that several test files need."""

import functools
import subprocess
import sys
from pathlib import Path

import numpy as np

import bg
from bg.arena.games import play_games
from bg.engine.dice import game_keys
from bg.nn.model import Model

GAMMON = [sys.executable, "-m", "bg"]
ROOT = Path(__file__).parents[1]
FROZEN_NET = ROOT / "tests" / "frozen" / "net.safetensors"
DEEP_PRUNER_NET = ROOT / "tests" / "fixtures" / "model-v3.safetensors"  # tiny, and hardly trained
SHIPPED_NET = ROOT / "models" / "net.safetensors"
SHIPPED_CUBE = ROOT / "models" / "cube.safetensors"


def position(on_roll, waiting):
    """From {point: checkers} for each side, in its own numbering. The rest are borne off."""
    sides = [[side.get(point, 0) for point in range(1, 26)] for side in (on_roll, waiting)]
    return bg.Position.from_checkers(*sides)


@functools.cache
def frozen_model():
    return Model.load(FROZEN_NET)


@functools.cache
def played_turns(player="easy", games=12):
    """The boards and rolls of a few whole games."""
    both = (bg.load_player(player),) * 2
    plies = list(play_games(both, game_keys(7, range(games)), bg.STANDARD))
    return np.concatenate([p.boards for p in plies]), np.concatenate([p.rolls for p in plies])


def run_gammon(*args, **options):
    command = [*GAMMON, *map(str, args)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)


@functools.cache
def sources():
    """The text of every module of the product, by the name that it is imported as."""
    found = {}
    for folder, package in (("bg", "bg"), ("train", "bg.train")):
        for path in sorted((ROOT / folder).rglob("*.py")):
            parts = path.relative_to(ROOT / folder).with_suffix("").parts
            name = ".".join([package, *parts]).removesuffix(".__init__")
            found[name] = path.read_text("utf-8")
    return found
