"""The key of whatever is compiled or computed once and kept on disk.

numba checks only a kernel's own file. But machine code also holds the constants and pieces that the
file imports, so after an edit to one of those it would give stale answers and no error.
"""

import ast
import functools
import hashlib
import importlib.util
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from pathlib import Path

import llvmlite
import numba
import numpy as np
from llvmlite.binding import get_host_cpu_name
from numba.core.codegen import get_host_cpu_features


def cpu_name() -> str:
    """The CPU that kernels are compiled for, as LLVM names it."""
    return str(numba.config.CPU_NAME or get_host_cpu_name())


def cpu_features() -> list[str]:
    """Its instruction sets, such as `+avx2`."""
    chosen = numba.config.CPU_FEATURES
    return str(get_host_cpu_features() if chosen is None else chosen).split(",")


def fingerprint(module: str) -> str:
    """A hash of a module, of all that it imports from its own project, and of the compiler."""
    digests: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        if (name := waiting.pop()) not in digests:
            digests[name], imported = _read(name)
            waiting += imported
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    target = cpu_name(), cpu_features(), bool(numba.config.BOUNDSCHECK)
    whole = repr((sorted(digests.items()), versions, target))
    return hashlib.sha256(whole.encode()).hexdigest()[:16]


@functools.cache
def _read(module: str) -> tuple[bytes, list[str]]:
    """A module's own hash, and the names in its project that may be modules that it imports."""
    spec = _find(module)
    if not spec or not spec.origin:
        return b"", []  # a function or a constant
    source = Path(spec.origin).read_bytes()
    project = module.partition(".")[0]
    names = _imports(ast.parse(source), spec.parent or "")
    ours = [name for name in names if name.partition(".")[0] == project]
    return hashlib.sha256(source).digest(), ours


@functools.cache
def _find(name: str) -> ModuleSpec | None:
    """Only packages are searched, so that looking for a module never runs one."""
    package = name.rpartition(".")[0]
    if package and not getattr(_find(package), "submodule_search_locations", None):
        return None
    return importlib.util.find_spec(name)


def _imports(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        for alias in node.names:  # `import a.b` binds `a` too
            parts = alias.name.split(".")
            yield from (".".join(parts[: depth + 1]) for depth in range(len(parts)))
    elif isinstance(node, ast.ImportFrom):
        source = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
        yield from (source, *(f"{source}.{alias.name}" for alias in node.names))
    elif not isinstance(node, ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _imports(child, package)
