"""Gammon: a backgammon engine, bots, and networks trained by self-play."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bg.analysis.benchmark.api import evaluate
    from bg.analysis.hints.api import hint, rollout
    from bg.analysis.review.api import review
    from bg.arena.match import play_match
    from bg.arena.tournament import play_tournament
    from bg.engine.position import Play, Position
    from bg.engine.rules import CASUAL, STANDARD
    from bg.engine.stake import Stake
    from bg.errors import AmbiguousPlayError, GammonError, IllegalPlayError, MalformedPlayError
    from bg.players.arrays import encode, from_boards, to_boards
    from bg.players.base import Player
    from bg.players.evaluator import Evaluator
    from bg.players.names import load_network, load_player

__all__ = [
    "CASUAL",
    "STANDARD",
    "AmbiguousPlayError",
    "Evaluator",
    "GammonError",
    "IllegalPlayError",
    "MalformedPlayError",
    "Play",
    "Player",
    "Position",
    "Stake",
    "encode",
    "evaluate",
    "from_boards",
    "hint",
    "load_network",
    "load_player",
    "play_match",
    "play_tournament",
    "review",
    "rollout",
    "to_boards",
]

# Names load on first use, so that the command line starts without waiting for numba.
_MODULES = {
    "bg.analysis.benchmark.api": ["evaluate"],
    "bg.analysis.hints.api": ["hint", "rollout"],
    "bg.analysis.review.api": ["review"],
    "bg.arena.match": ["play_match"],
    "bg.arena.tournament": ["play_tournament"],
    "bg.engine.position": ["Play", "Position"],
    "bg.engine.rules": ["CASUAL", "STANDARD"],
    "bg.engine.stake": ["Stake"],
    "bg.errors": ["AmbiguousPlayError", "GammonError", "IllegalPlayError", "MalformedPlayError"],
    "bg.players.arrays": ["encode", "from_boards", "to_boards"],
    "bg.players.base": ["Player"],
    "bg.players.evaluator": ["Evaluator"],
    "bg.players.names": ["load_network", "load_player"],
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            globals()[name] = getattr(importlib.import_module(module), name)
            return globals()[name]
    if name in ("rl", "train"):
        return importlib.import_module(f"bg.{name}")
    raise AttributeError(f"module 'bg' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
