"""From the name that a user types to a player."""

import os
import re
from pathlib import Path

from bg.errors import InputError, quoted
from bg.evaluation.model import Model, shipped_model_path
from bg.evaluation.search import MAX_PLIES
from bg.players.base import Player
from bg.players.network import NetworkPlayer


def load_player(name: "str | os.PathLike[str] | Player") -> Player:
    """The player of that name. A Player is returned as it is."""
    if isinstance(name, Player):
        return name
    return load_network(name)


def load_network(name: "str | os.PathLike[str]") -> NetworkPlayer:
    """`net`, a model file or a run folder, perhaps with `@N` plies."""
    name = os.fspath(name)
    base, plies = split_plies(name)
    path = shipped_model_path() if base == "net" else Path(base).expanduser()
    return NetworkPlayer(Model.load(path), plies or 0, name)


def split_plies(name: str) -> tuple[str, int | None]:
    if not (match := re.fullmatch(r"(.+)@(\d{1,9})", name)):
        return name, None
    if int(match[2]) > MAX_PLIES:
        raise InputError(f"{quoted(name)}: the look-ahead after @ runs from 0 to {MAX_PLIES}")
    return match[1], int(match[2])
