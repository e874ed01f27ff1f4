"""The CPU time of training alone, so that runs can be compared at equal cost.

Left out is whatever would differ between two runs of one recipe: compiling or loading a kernel,
which only a process's first run pays for, and watching the run, however closely that is done.
"""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from numba.core import event

from bg.parallel.workers import Job, Value, Workers


class _Uncounted(event.Listener):  # type: ignore[misc]
    """Adds up each thread's time from a start to its end. They may be nested."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._lock = threading.Lock()
        self._thread = threading.local()

    def on_start(self, _: object = None) -> None:
        vars(self._thread).setdefault("starts", []).append(time.thread_time())

    def on_end(self, _: object = None) -> None:
        starts = getattr(self._thread, "starts", [])
        if len(starts) == 1:
            with self._lock:
                self.seconds += time.thread_time() - starts[0]
        del starts[-1:]


_uncounted = _Uncounted()
event.register("numba:compiler_lock", _uncounted)  # held both to compile and to load


@contextlib.contextmanager
def uncounted() -> Iterator[None]:
    """What this thread does in here is not training. Other threads' work still is."""
    _uncounted.on_start()
    try:
        yield
    finally:
        _uncounted.on_end()


class UncountedWorkers(Workers):
    """Threads whose jobs are not training."""

    def submit(self, function: Callable[..., Value], *args: Any) -> Job[Value]:
        return super().submit(uncounted()(function), *args)


def training_cpu_seconds(actors: Workers) -> float:
    """Of this process and of the actors' jobs elsewhere. Only differences mean anything."""
    return time.process_time() + actors.remote_cpu_seconds - _uncounted.seconds
