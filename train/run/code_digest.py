"""A hash of what a user's class or function does, to tell whether it has changed since a run.

It follows the code to every helper, constant and object of the user's that it names. A hash of the
file would not do: a notebook has none, and a script also holds the grid of the sweep that it runs.
"""

import dis
import hashlib
import importlib.util
import inspect
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from bg.files import is_library

_PLAIN = (type(None), bool, int, float, complex, str, bytes)


def code_digest(part: object) -> str:
    """The same in any process. Comments, docstrings and the rest of its file do not count."""
    digest = hashlib.sha256()
    seen: dict[int, tuple[int, object]] = {}  # holding each object keeps its id from being reused
    waiting = [part, _installed_source(part)]
    while waiting:
        value = _undecorated(waiting.pop())
        if type(value) in _PLAIN:
            digest.update(repr(value).encode() + b"\n")
        elif type(value) is tuple:
            waiting += [*value, len(value)]
        elif id(value) in seen:
            waiting.append(("again", seen[id(value)][0]))
        else:
            seen[id(value)] = len(seen), value
            waiting.append(_contents(value))
    return digest.hexdigest()[:16]


def _contents(value: Any) -> tuple[Any, ...]:
    """What decides how a value acts. A library's classes and functions go by their names."""
    match value:
        case ModuleType():
            return (value.__name__,)
        case type() if _is_library(value.__module__):
            return value.__module__, value.__qualname__
        case type():
            return value.__bases__, tuple(_members(value))
        case FunctionType() if _is_own_function(value):
            defaults = value.__defaults__, value.__kwdefaults__
            return value.__code__, defaults, value.__closure__, tuple(_named_by(value))
        case FunctionType():
            return value.__module__, value.__qualname__, value.__closure__
        case CodeType():
            steps = tuple((step.opname, step.argval) for step in dis.get_instructions(value))
            return value.co_varnames, steps
        case property():
            return value.fget, value.fset
        case Mapping():
            return tuple(value.items())
        case set() | frozenset():
            return tuple(sorted(value, key=repr))
    return _state(value)


def _state(value: Any) -> tuple[Any, ...]:
    """What pickle would store of an object. Of one that it cannot, such as a lock, the type."""
    try:
        if isinstance(value, CellType):
            return (value.cell_contents,)
        if hasattr(type(value), "__torch_function__"):  # a tensor's pickle holds its address
            return str(value.dtype), value.double().numpy(force=True)
        recipe = value.__reduce_ex__(4)
        if isinstance(recipe, str):
            return (recipe,)
        return tuple(tuple(x) if isinstance(x, Iterator) else x for x in recipe)
    except Exception:
        return (type(value),)


def _members(kind: type) -> Iterator[tuple[str, Any]]:
    for name, member in sorted(vars(kind).items()):
        if name.startswith("__") and not callable(member):
            continue  # Python's own notes, some of which it adds later
        # When an optimiser is first used, torch gives it a wrapped copy of the `step` it inherits.
        inherited = (getattr(base, name) for base in kind.__bases__ if hasattr(base, name))
        if not any(_undecorated(member) is _undecorated(other) for other in inherited):
            yield name, member


def _undecorated(value: Any) -> Any:
    """What a library's decorators hold, such as numba's, a cache or `staticmethod`."""
    if isinstance(value, (type, tuple, *_PLAIN)) or _is_own_function(value):
        return value
    is_wrapper = inspect.getattr_static(value, "__wrapped__", None) is not None
    return _undecorated(value.__wrapped__) if is_wrapper else value


def _is_own_function(value: Any) -> bool:
    if not isinstance(value, FunctionType):
        return False
    return not _is_library(value.__globals__.get("__name__", ""))


def _named_by(function: FunctionType) -> Iterator[Any]:
    """The globals that it uses, what it takes from the user's modules, and those it imports."""
    steps = list(_steps(function.__code__))
    names = sorted({step.argval for step in steps if step.opcode in dis.hasname})
    used = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    waiting = _found(function.__globals__, sorted(used))
    modules = set()
    while waiting:
        value = waiting.pop()
        yield value
        if isinstance(value, ModuleType) and value not in modules:
            modules.add(value)
            if not _is_library(value.__name__):
                waiting += _found(vars(value), names)

    for step in steps:
        if step.opname == "IMPORT_NAME":
            package = step.argval.partition(".")[0]
            yield from (path.read_bytes() for path in _own_files(package))


def _found(namespace: Mapping[str, Any], names: list[str]) -> list[Any]:
    return [namespace[name] for name in names if name in namespace and not name.startswith("__")]


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    for step in dis.get_instructions(code):
        yield step
        if isinstance(step.argval, CodeType):
            yield from _steps(step.argval)


def _own_files(package: str) -> list[Path]:
    """The source of a module or package of the user's, which may not have been imported yet."""
    spec = None if package in ("", "__main__") else importlib.util.find_spec(package)
    if not spec or not spec.origin or _is_library(package) or is_library(spec.origin):
        return []
    source = Path(spec.origin)
    return sorted(source.parent.rglob("*.py")) if spec.submodule_search_locations else [source]


def _installed_source(part: object) -> bytes | None:
    """A part that comes straight from a library changes when that is installed again."""
    file = _file_of(getattr(part, "__module__", None) or "")
    return Path(file).read_bytes() if is_library(file) and Path(file).is_file() else None


def _is_library(module: str) -> bool:
    package = module.partition(".")[0]
    return package == "bg" or package in sys.stdlib_module_names or is_library(_file_of(package))


def _file_of(module: str) -> str:
    return getattr(sys.modules.get(module), "__file__", None) or ""
