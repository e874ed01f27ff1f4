"""A user's own bot: an object with a `play` method, or its class as `module:Class`."""

import contextlib
import hashlib
import importlib
import inspect
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, Self

import numpy as np

from bg.engine.board import Boards
from bg.engine.dice import Dice
from bg.engine.moves import expand
from bg.engine.position import Play, Position
from bg.engine.rules import STANDARD, Rules
from bg.errors import InputError, PlayerError, quoted
from bg.files import read_text, user_path
from bg.players.base import Player, Turns
from bg.players.referee import cause, describe, first_illegal

MAX_SCRIPT_SIZE = 20_000_000
# One lock for all bots, since two of them may share a module's state, or be the same object.
_ONE_AT_A_TIME = threading.RLock()


class CustomPlayer(Player):
    """Checks a bot's plays, and lets only one thread into it at a time."""

    def __init__(self, bot: Any, name: str = "") -> None:
        self.bot = bot
        self.name = name or str(getattr(bot, "name", "") or type(bot).__name__)
        self._origin: tuple[str, str] | None = None
        self._batched = isinstance(bot, Player) and type(bot).choose is not Player.choose
        own_play = getattr(type(bot), "play", None) is not Player.play
        self._rules_by = _how_to_pass_rules(bot) if own_play or self._batched else None
        if self._rules_by is None:
            raise InputError(f"{self} must define play(self, position, dice, rules)")

    @classmethod
    def load(cls, source: str, class_name: str, name: str) -> Self:
        """A new instance of a class in a module or a .py file."""
        with _ONE_AT_A_TIME, _loading(name):
            if source.lower().endswith(".py"):
                source = str(user_path(source).resolve())
                module = _run_script(Path(source))
            else:
                module = _import(source)
            if not callable(factory := getattr(module, class_name, None)):
                raise InputError(f"it has no class {class_name}{_offer_classes(module)}")
            bot = factory()
        player = cls(bot, name)
        player._origin = source, class_name
        return player

    def play(self, position: Position, dice: Dice, rules: Rules = STANDARD) -> Play:
        dice, rules = position.checked_turn(dice, rules)
        args = [rules] if self._rules_by == "position" else []
        keywords = {"rules": rules} if self._rules_by == "name" else {}
        try:
            with _ONE_AT_A_TIME:
                play: Play = self.bot.play(position, dice, *args, **keywords)
        except SystemExit as error:  # or the match would end without a word
            raise RuntimeError(f"it called exit({error})") from error
        return play

    def choose(self, turns: Turns) -> Boards:
        if not self._batched:
            return super().choose(turns)
        copy = turns._replace(boards=turns.boards.copy(), rolls=turns.rolls.copy())
        try:
            with _ONE_AT_A_TIME:
                after = np.array(self.bot.choose(copy), np.int8, order="C")
        except (Exception, SystemExit) as error:
            batch = f"a batch that starts {describe(turns, 0)}"
            raise PlayerError(f"{self} failed on {batch}: {cause(error)}") from error
        if after.shape != turns.boards.shape:
            raise PlayerError(f"{self} returned the shape {after.shape}, not {turns.boards.shape}")
        row = first_illegal(expand(turns.boards, turns.rolls, turns.rules), after)
        if row is not None:
            raise PlayerError(f"{self} made an illegal play {describe(turns, row)}")
        return after

    def close(self) -> None:
        """A bot that was handed in ready-made is for its owner to close."""
        if self._origin and hasattr(self.bot, "close"):
            self.bot.close()

    def __reduce__(self) -> tuple[Any, ...]:
        if self._origin:
            return type(self).load, (*self._origin, self.name)
        return type(self), (self.bot, self.name)


def _how_to_pass_rules(bot: Any) -> str | None:
    """By `name`, by `position` or `not` at all. None if `play` takes no position and dice."""
    try:
        signature = inspect.signature(bot.play)
    except (AttributeError, TypeError, ValueError):
        return None
    # A third parameter with another name and a default is the bot's own business.
    for how, count, keywords in (("name", 2, {"rules": None}), ("not", 2, {}), ("position", 3, {})):
        with contextlib.suppress(TypeError):
            signature.bind(*[None] * count, **keywords)
            return how
    return None


@contextlib.contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        why = error if isinstance(error, InputError) else cause(error)
        raise InputError(f"cannot load {quoted(name, 200)}: {why}") from error


def _import(name: str) -> ModuleType:
    _search_too(Path.cwd())  # as `python -m bg` does, and the `gammon` command does not
    return importlib.import_module(name)


def _run_script(path: Path) -> ModuleType:
    """Under a name of its own, so that a bot in random.py does not replace `random`."""
    module = ModuleType(f"gammon_bot_{hashlib.sha256(bytes(path)).hexdigest()[:12]}")
    module.__file__ = str(path)
    code = compile(read_text(path, MAX_SCRIPT_SIZE), path, "exec")
    _search_too(path.parent)
    sys.modules[module.__name__] = module  # dataclasses and pickle look a class's module up
    exec(code, vars(module))
    return module


def _search_too(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()


def _offer_classes(module: ModuleType) -> str:
    names = [
        name
        for name, value in vars(module).items()
        if isinstance(value, type) and value is not Player and hasattr(value, "play")
    ]
    return f", but it has {', '.join(names)}" if names else ""
