"""Whom you can play, and what beating them is worth."""

import os
from pathlib import Path
from typing import NamedTuple

from bg.files import user_path
from bg.nn.run_folder import RunFolder
from bg.players.base import Player
from bg.players.names import BUILT_IN, load_model, load_player, split_plies

HUMAN = "human"  # a second person on the same screen
DEFAULT = "net"
FOR_NEWCOMERS = "easy"
_NET_POINTS = 300  # at any depth


class NetworkCode(NamedTuple):
    """The user's own code that a network needs, as they have just typed it. It is never saved."""

    module: str | None = None
    features: str | None = None


NO_PLUGINS = NetworkCode()


class Opponent(NamedTuple):
    description: str
    strength: str = ""  # from `easy` up, the grade of its PR
    points: int = 0  # ranking points for a win


MENU = {
    "random": Opponent("any legal play", "hopeless"),
    "greedy": Opponent("one die at a time", "very weak"),
    "easy": Opponent("for a first win", "beginner", 10),
    "normal": Opponent("sound and steady", "intermediate", 30),
    "expert": Opponent("weighs your replies", "advanced", 100),
    "net": Opponent("the trained network", "world class", _NET_POINTS),
    "net@1": Opponent("looks one roll ahead", "world class", _NET_POINTS),
    "net@2": Opponent("looks two rolls ahead", "world class", _NET_POINTS),
    "gnubg": Opponent("GNU Backgammon", "world class"),
    HUMAN: Opponent("a second person"),
}
_OURS = {*MENU, *BUILT_IN}


def ranking_points(name: str) -> int:
    if _base(name) == "net":
        return _NET_POINTS
    return MENU[name].points if name in MENU else 0


def lasting_name(name: str) -> str:
    """One spelling for each opponent, which means the same from any folder."""
    name = name.strip()
    if _base(name.lower()) in _OURS:
        name = name.lower()
    base, plies = split_plies(name)
    if (base, plies) == ("net", 0):
        return base
    if base and base not in _OURS:
        path = user_path(base)
        if os.path.exists(path):  # noqa: PTH110 (never raise)
            base = os.path.abspath(path)  # noqa: PTH100 (unlike resolve, it keeps a link's name)
    return base if plies is None else f"{base}@{plies}"


def short_name(name: str) -> str:
    """A network is known by its file, or by its run folder if it is the run's latest."""
    path = Path(name)
    latest = RunFolder(".").model_path.name
    if path.name.startswith(latest):
        return path.parent.name + path.name.removeprefix(latest)
    return path.name or name


def loads_unasked(name: str) -> bool:
    """Whether a saved game's word is enough: for our own players and for networks, it is."""
    return _base(name) in _OURS or any(map(os.path.exists, (name, _base(name))))


def load_opponent(name: str, typed: bool, plugins: NetworkCode = NO_PLUGINS) -> Player | None:
    """None for a second person. Only a name that the user has just `typed` can run their code."""
    if name == HUMAN:
        return None
    load = load_player if typed or _base(name) in _OURS else load_model
    return load(name, *plugins)


def _base(name: str) -> str:
    base, _, plies = name.rpartition("@")
    return base if base and plies.isdigit() else name
