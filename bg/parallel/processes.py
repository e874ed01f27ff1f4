"""Jobs in other processes, for work that holds the GIL.

loky runs them. Unlike `multiprocessing`, it does not run the caller's script again, so a script
needs no main guard. It can only kill a job or wait for it, so what is added here is a way to
interrupt one, which lets a run save its checkpoint.
"""

import _thread
import contextlib
import functools
import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import cloudpickle

from bg.errors import GammonError
from bg.parallel.signals import on_signals, stopping_on_signals, uninterrupted
from bg.parallel.stopping import check_stop, stopping_on
from bg.parallel.workers import Job, Value, Workers

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

_GRACE_SECONDS = 30.0  # for an interrupted job to save its work
_WORKER_ENVIRONMENT = {
    "PYTHONFAULTHANDLER": "",  # a crash is reported in one line
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",  # a large run after a small one is no leak
}

# A worker process's own.
_told_to_stop = threading.Event()
_idle = threading.Event()


class ProcessWorkers(Workers):
    """`count` processes, which never outlive the caller.

    On closing, a job that is still running gets a KeyboardInterrupt. What a job prints goes to
    standard error.

    >>> with ProcessWorkers(2) as workers:
    ...     list(workers.map(pow, [(2, 3), (3, 2)]))
    [8, 9]
    """

    _caller_helps = False  # a thread sees each job through
    _jobs_ahead = 5  # these jobs differ much in length

    def __init__(self, count: int | None = None) -> None:
        from multiprocessing import Pipe

        from loky import ProcessPoolExecutor

        super().__init__(count)
        self._most_threads = self.count

        # Nothing is sent down these pipes. They close when we say so, or when this process dies.
        stop, self._stop = Pipe(duplex=False)
        gone, self._gone = Pipe(duplex=False)
        # A process inherits ignored signals, so Ctrl-C cannot break one that is still starting.
        with on_signals(signal.SIG_IGN), _safe_path():
            self._pool = ProcessPoolExecutor(
                self.count,
                initializer=_set_up,
                initargs=(sys.path, stop, gone),
                env=_WORKER_ENVIRONMENT,
            )
            self._pool.submit(int)  # the first job starts all the processes

    def submit(self, function: Callable[..., Value], *args: Any) -> Job[Value]:
        # As bytes, so that a job whose imports fail is an error of that job and not of the pool.
        return super().submit(self._see_through, cloudpickle.dumps((function, args)))

    def close(self, patience: float | None = None) -> None:
        """Interrupt the jobs, and wait for the processes to end: they may be saving their work."""
        with uninterrupted():
            super().close(patience=0)
            self._stop.close()
            self._pool.shutdown()
            self._gone.close()

    def _see_through(self, job: bytes) -> Any:
        from loky import BrokenProcessPool

        try:
            return self._pool.submit(_run, job).result()
        except BrokenProcessPool as error:
            raise GammonError("a worker process died: try fewer --workers") from error
        except SystemExit as error:
            raise GammonError(f"a job called exit({error.code!r}) in a worker process") from error


@contextlib.contextmanager
def _safe_path() -> Iterator[None]:
    """loky's processes would otherwise take a random.py in the working folder for Python's own."""
    before = os.environ.get("PYTHONSAFEPATH", "")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        os.environ["PYTHONSAFEPATH"] = before  # empty means off


def _set_up(path: list[str], stop: "Connection", gone: "Connection") -> None:
    """The first thing that a worker process does."""
    sys.path[:] = path  # loky would pin "" to the folder that the caller began in
    del os.environ["PYTHONSAFEPATH"]  # not for the programs that a job starts
    os.dup2(2, 1)
    gc.set_threshold(100_000)  # collecting while numba loads takes a third of the start-up
    for number in (signal.SIGINT, signal.SIGTERM):  # only a job can be interrupted
        signal.signal(number, lambda *_: None)
    _idle.set()
    threading.Thread(target=_watch_caller, args=(stop, gone), daemon=True).start()


def _watch_caller(stop: "Connection", gone: "Connection") -> None:
    from multiprocessing.connection import wait

    wait([stop])
    _told_to_stop.set()
    _thread.interrupt_main()
    if _idle.wait(_GRACE_SECONDS):
        wait([gone])  # a caller that lives ends this process first, through loky
    os._exit(1)


def _run(job: bytes) -> Any:
    _idle.clear()
    try:
        with stopping_on_signals(), stopping_on(_told_to_stop):
            check_stop()
            function, args = pickle.loads(job)
            result = function(*args)
            _freeze_imports()
            return result
    finally:
        sys.stdout.flush()
        _idle.set()


@functools.cache
def _freeze_imports() -> None:
    """Once. loky collects garbage between jobs, and would go through all of numba each time."""
    gc.collect()
    gc.freeze()
