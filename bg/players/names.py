"""From the name that a user types to a player."""

import difflib
import os
import re
from typing import Any, TypeAlias

from bg.errors import InputError, quoted
from bg.evaluation.search import MAX_PLIES
from bg.files import user_path
from bg.nn.model import Model, shipped_model_path
from bg.players.base import Player
from bg.players.bots import EasyPlayer, HeuristicPlayer, RandomPlayer
from bg.players.custom import CustomPlayer, EvaluatorPlayer, load_custom
from bg.players.evaluator import Evaluator
from bg.players.external import ubgi
from bg.players.external.gnubg import GnubgPlayer
from bg.players.greedy import GreedyPlayer
from bg.players.loading import Origin, load_objects
from bg.players.network import NetworkPlayer
from bg.players.pubeval import PubevalPlayer
from bg.players.search_player import SearchPlayer

Name: TypeAlias = str | os.PathLike[str]

_WITHOUT_LOOKAHEAD: dict[str, type[Player]] = {
    "random": RandomPlayer,
    "greedy": GreedyPlayer,
    "pubeval": PubevalPlayer,
    "easy": EasyPlayer,
}
_HEURISTIC_PLIES = {"normal": 0, "expert": 1}
BUILT_IN = (*_WITHOUT_LOOKAHEAD, *_HEURISTIC_PLIES, "net", "gnubg")
# These need no referee around them. A user's subclass of one still does.
_OURS = {
    *_WITHOUT_LOOKAHEAD.values(),
    HeuristicPlayer,
    NetworkPlayer,
    GnubgPlayer,
    ubgi.UbgiPlayer,
    CustomPlayer,
    EvaluatorPlayer,
}


def load_player(
    name: Name | Player | Evaluator, module: Any = None, features: Any = None
) -> Player:
    """The player of that name. Close it, or use `with`, to end any process that it starts.

    An `Evaluator`, or any object with a `play` method, can stand for its own name, and comes back
    behind the referee. `module` and `features` are as for `load_network`.

    >>> print(bg.load_player("expert").play(bg.Position.start(), (6, 1)))
    13/7 8/7
    """
    if isinstance(name, Player) and type(name) in _OURS:
        return name
    if isinstance(name, type) and (hasattr(name, "play") or issubclass(name, Evaluator)):
        raise InputError(f"give an instance as the player: {name.__name__}(), with brackets")
    if isinstance(name, Evaluator):
        return EvaluatorPlayer(name)
    if hasattr(name, "play"):
        return CustomPlayer(name)
    return _named_player(name_text(name), module, features)


def load_network(
    name: Name | SearchPlayer | Evaluator = "net",
    module: Any = None,
    features: Any = None,
    *,
    plies: int | None = None,
    device: str = "cpu",
) -> SearchPlayer:
    """A player that can also say what it thinks: see `evaluate`, `equity` and `rank`.

    `name` is `net`, a model file, a run folder or an `Evaluator`, which may be an instance or
    `mine.py:Mine`. `@N` after the name, or `plies`, sets the look-ahead. A network that was trained
    with your own `module` or `features` needs them again, as objects or as `FILE.py:Name`. From
    a list it takes its own. Such a network runs in torch, and `device="cuda"` puts it on a GPU.

    >>> bg.load_network("net@1").rank(bg.Position.start(), (3, 1))[0].play
    <Play 31: 8/5 6/5>
    """
    if isinstance(name, str | os.PathLike) and not _origin(split_plies(name_text(name))[0]):
        player: Player = load_model(name, module, features)
    else:
        player = load_player(name, module, features)
    if not isinstance(player, SearchPlayer):
        raise _not_a_network(player, "a model file, a run folder or a bg.Evaluator")

    if device != "cpu":
        if not isinstance(player, NetworkPlayer):
            raise InputError("an evaluator of your own chooses its own device")
        player = NetworkPlayer(player.model.on(device), player.plies, player.name)
    return player if plies is None else player.at_depth(plies)


def load_model(name: Name, module: Any = None, features: Any = None) -> NetworkPlayer:
    """`net`, a model file or a run folder, perhaps with `@N`. The name cannot make it run code."""
    name = name_text(name)
    base, _ = split_plies(name)
    if base != "net" and (base in BUILT_IN or names_code(base)):
        raise _not_a_network(name, "a model file or a run folder")
    return _network(name, ("net",), module, features)


def split_plies(name: str) -> tuple[str, int | None]:
    """The name before `@N`, and N. A file whose own name has an @ keeps it."""
    base, at, plies = name.rpartition("@")
    if _is_ubgi(name):  # an engine may look further than we do, and any other @ is the command's
        return (base, int(plies)) if re.fullmatch("[0-9]", plies) else (name, None)
    if not (base and at) or (base not in BUILT_IN and _exists(name)):
        return name, None
    if plies in map(str, range(MAX_PLIES + 1)):
        return base, int(plies)
    if base in BUILT_IN or plies.isdecimal() or _exists(base):
        raise InputError(f"{quoted(name)}: the look-ahead after @ runs from 0 to {MAX_PLIES}")
    return name, None


def _named_player(name: str, module: Any, features: Any) -> Player:
    base, plies = split_plies(name)
    if _is_ubgi(base):
        command = ubgi.split_command(base[len(ubgi.PREFIX) :])
        return ubgi.UbgiPlayer(command, plies, name)
    if base in _HEURISTIC_PLIES:
        return HeuristicPlayer(_HEURISTIC_PLIES[base] if plies is None else plies, name)
    if base == "gnubg":
        return GnubgPlayer(plies or 0, name)
    if base in _WITHOUT_LOOKAHEAD:
        if plies is not None:
            why = f"this player cannot look ahead, so leave out @{plies}"
            raise InputError(f"{quoted(name)}: {why}")
        return _WITHOUT_LOOKAHEAD[base]()
    if origin := _origin(base):
        return load_custom(origin, plies, name)
    return _network(name, BUILT_IN, module, features)


def name_text(name: object) -> str:
    """The name as text, with a built-in one in lower case."""
    if isinstance(name, os.PathLike):
        name = os.fsdecode(name)
        if name.lower() in BUILT_IN and _exists(name):  # pathlib drops the ./ that marks a path
            return f".{os.sep}{name}"
    if not isinstance(name, str):
        raise InputError(f"a player is a name or an instance of bg.Player, not {quoted(name)}")
    tidy = name.strip()
    if tidy.partition("@")[0].lower() in BUILT_IN:
        return tidy.lower()
    return name if _exists(name) else tidy


def _exists(path: str) -> bool:
    # Unlike pathlib's, these never raise: not for an unknown ~user, nor for an overlong name.
    return bool(path) and os.path.exists(user_path(path))  # noqa: PTH110


def names_code(name: str) -> bool:
    """Whether loading the player of this name would run code that the name points to."""
    base, _ = split_plies(name.strip())
    return _is_ubgi(base) or _origin(base) is not None


def _origin(name: str) -> Origin | None:
    return None if _is_ubgi(name) or _exists(name) else Origin.parse(name)


def _is_ubgi(name: str) -> bool:
    return name.lower().startswith(ubgi.PREFIX)


def _not_a_network(name: object, others: str) -> InputError:
    return InputError(f"{quoted(name)} is not a network: give net, {others}")


def _network(name: str, known: tuple[str, ...], module: Any, features: Any) -> NetworkPlayer:
    base, plies = split_plies(name)
    if base.lower().endswith((".py", ".py:")) and not os.path.isdir(base):  # noqa: PTH112
        raise InputError(f"{quoted(name)} needs the name of a class, as in bot.py:MyBot")
    if base != "net" and not _exists(base):
        raise InputError(_why_unknown(base, known))
    path = shipped_model_path() if base == "net" else user_path(base)
    model = Model.load(path, load_objects(module), load_objects(features))
    return NetworkPlayer(model, plies or 0, name)


def _why_unknown(name: str, known: tuple[str, ...]) -> str:
    if re.search(r"[/\\]|\.safetensors$", name):
        return f"there is no model file or run folder at {quoted(name, 200)}"
    if nearest := difflib.get_close_matches(name.lower()[:60], known, n=1):
        return f"unknown player {quoted(name)}: did you mean {nearest[0]}?"
    others = "a model file, a run folder, file.py:Class or ubgi:COMMAND"
    if known != BUILT_IN:
        others = "a model file or a run folder"
    return f"unknown player {quoted(name)}: choose {', '.join(known)}, {others}"
