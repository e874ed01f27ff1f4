"""Loading a user's class or function from a name that they typed, such as `mine.py:Mine`."""

import contextlib
import hashlib
import importlib
import importlib.abc
import importlib.util
import pkgutil
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, Self

import cloudpickle

from bg.errors import InputError, quoted
from bg.files import read_text, user_path
from bg.nn.own_code import listed
from bg.parallel.stopping import one_at_a_time
from bg.players import referee

MAX_SCRIPT_SIZE = 20_000_000

_added_folders: set[str] = set()  # to sys.path, for users' code


class Origin(NamedTuple):
    """Where a user's code is. Another process can load it from this, in any folder."""

    source: str  # a module's name, or the full path of a script
    attribute: str

    @classmethod
    def parse(cls, text: str) -> Self | None:
        r"""From `bots:Mine` or `C:\bots\mine.py:Mine`. None for other text, like `C:\runs\a`."""
        source, _, attribute = text.rpartition(":")
        is_module = all(part.isidentifier() for part in source.split("."))
        if attribute.isidentifier() and (_is_script(source) or is_module):
            return cls(source, attribute)
        return None

    def resolved(self) -> Self:
        if not _is_script(self.source):
            return self
        return self._replace(source=str(user_path(self.source).resolve()))

    def load(self, kind: str = "class", ready_made: tuple[type, ...] = ()) -> Any:
        """A class or function, or an instance of one of the `ready_made` classes."""
        module = _run_script(Path(self.source)) if _is_script(self.source) else _import(self.source)
        found = getattr(module, self.attribute, None)
        if not (callable(found) or isinstance(found, ready_made)):
            raise InputError(f"it has no {kind} {self.attribute}{_what_it_has(module)}")
        return found


def load_object(name: Any) -> Any:
    """The class or function that `FILE.py:Name` or `module:Name` names. Others pass unchanged."""
    if not isinstance(name, str):
        return name
    origin = Origin.parse(name.strip())
    if origin is None:
        raise InputError(f"name your code as FILE.py:Name or module:Name, not {quoted(name, 200)}")
    with loading(name):
        return origin.resolved().load("class or function")


def load_objects(given: Any) -> list[Any]:
    """`load_object` for None, one or a list. A name that is given twice is loaded once."""
    names = listed(given)
    return [load_object(name) for at, name in enumerate(names) if name not in names[:at]]


@contextlib.contextmanager
def loading(name: str) -> Iterator[None]:
    """Whatever a user's code raises as it loads becomes one line."""
    try:
        with one_at_a_time():
            yield
    except (Exception, SystemExit) as error:
        why = error if isinstance(error, InputError) else referee.cause(error)
        raise InputError(f"cannot load {quoted(name, 200)}: {why}") from error


class _ScriptLoader(importlib.abc.ExecutionLoader):
    """Unlike the standard loader, it reads a file as editors save it, and keeps no bytecode."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def get_filename(self, fullname: str) -> str:
        return str(self._path)

    def get_source(self, fullname: str) -> str:
        return read_text(self._path, MAX_SCRIPT_SIZE)


def _is_script(source: str) -> bool:
    return source.lower().endswith(".py")


def _import(name: str) -> ModuleType:
    _add_to_path(Path.cwd())  # as `python -m bg` does, and the `gammon` command does not
    return importlib.import_module(name)


def _run_script(path: Path) -> ModuleType:
    """Under a name of its own, so that a bot in random.py does not replace `random`."""
    name = f"gammon_bot_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    loader = _ScriptLoader(path)
    spec = importlib.util.spec_from_loader(name, loader)
    assert spec
    _add_to_path(path.parent)
    _prefer_neighbours(path.parent)
    module = importlib.util.module_from_spec(spec)
    sys.modules[name] = module  # dataclasses and pickle look a class's module up
    loader.exec_module(module)
    cloudpickle.register_pickle_by_value(module)  # another process cannot import it by this name
    return module


def _add_to_path(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
        _added_folders.add(str(folder))
    importlib.invalidate_caches()


def _prefer_neighbours(folder: Path) -> None:
    """Two experiments may each have a `blocks.py` beside their script. Each must get its own."""
    others = [each for each in sys.path if each in _added_folders and each != str(folder)]
    if not others:
        return
    sys.path[:] = [each for each in sys.path if each not in others] + others

    for neighbour in pkgutil.iter_modules([str(folder)]):
        file = Path(getattr(sys.modules.get(neighbour.name), "__file__", None) or "")
        home = file.parent.parent if file.name == "__init__.py" else file.parent
        if str(home) in others:
            for name in list(sys.modules):
                if name.partition(".")[0] == neighbour.name:
                    del sys.modules[name]


def _what_it_has(module: ModuleType) -> str:
    names = [
        name
        for name, value in vars(module).items()
        if callable(value) and getattr(value, "__module__", "") == module.__name__
    ]
    return f", but it has {', '.join(names[:10])}" if names else ""
