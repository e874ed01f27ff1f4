"""The decorators that compile kernels, and their disk cache.

Kernels never allocate: a Python wrapper passes in the arrays to fill. That lets numba drop its
reference counting, which otherwise doubles the cost of a small call.
"""

import contextlib
import functools
import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from bg.compiled.fingerprint import fingerprint
from bg.files import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def inline(function: Function) -> Function:
    """A piece of a kernel. Only compiled code can call it."""
    return cast(
        Function, numba.njit(function, forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
    )


def kernel(function: Function) -> Function:
    """A batch job that Python calls. Other threads run meanwhile."""
    return _cached(function, nogil=True)


def brief_kernel(function: Function) -> Function:
    """A kernel so short that handing over the GIL would cost more than running it."""
    return _cached(function, nogil=False)


def _cached(function: Function, nogil: bool) -> Function:
    dispatcher = numba.njit(function, nogil=nogil, **_OPTIONS)
    if folder := _kernel_folder(function.__module__):
        usual = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(folder)
        try:
            dispatcher._cache = _KernelCache(function)
        finally:
            numba.config.CACHE_DIR = usual
    return cast(Function, dispatcher)


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """numba's cache, but it never stops the program, and loads half a second sooner."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first load its whole compiler, which finished machine code does not need.
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except Exception:  # a damaged file can fail in any way
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):  # such as a full disk
            super().save_overload(signature, compiled)


@functools.cache
def _kernel_folder(module: str) -> Path | None:
    """Where to cache this module's kernels, or None if that place cannot be written."""
    root = Path(numba.config.CACHE_DIR or cache_folder() / "kernels")
    folder = root / f"{module}-{fingerprint(module)}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


class _FirstCompile(event.Listener):  # type: ignore[misc]
    """Explains the pause, once."""

    announced = False

    def on_start(self, started: Any) -> None:
        if not self.announced and started.data["dispatcher"].py_func.__module__.startswith("bg."):
            self.announced = True
            logging.getLogger("bg").info("Compiling for this CPU. Later runs start at once.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _FirstCompile())
