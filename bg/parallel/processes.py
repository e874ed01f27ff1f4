"""Jobs in other processes, for work that holds the GIL.

`multiprocessing` would run the caller's script again in each process, so a script would need a
main guard. These processes start afresh, and get their jobs by cloudpickle over a pipe.
"""

import _thread
import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any, NamedTuple, Self, TypeVar

import cloudpickle

from bg.errors import GammonError
from bg.parallel.signals import uninterrupted
from bg.parallel.stopping import POLL_SECONDS, check_stop
from bg.parallel.workers import checked_workers

Value = TypeVar("Value")
_GRACE_SECONDS = 30.0  # for an interrupted job to save its work
_AHEAD = 4  # results for each process that may wait for an earlier, slower one
_START = "import sys; sys.path[:] = sys.argv[1:]; from bg.parallel.processes import serve; serve()"


class _Outcome(NamedTuple):
    value: Any = None
    error: BaseException | None = None


class ProcessWorkers:
    """Up to `count` processes, which start when they are needed and never outlive the caller.

    On closing, a job that is still running gets a KeyboardInterrupt. What a job prints goes to
    standard error.

    >>> with ProcessWorkers(2) as workers:
    ...     list(workers.map(pow, [(2, 3), (3, 2)]))
    [8, 9]
    """

    def __init__(self, count: int | None = None) -> None:
        self.count = checked_workers(count)
        self._children: list[_Child] = []
        self._answers: queue.SimpleQueue[tuple[_Child, bytes]] = queue.SimpleQueue()

    def map(
        self, function: Callable[..., Value], calls: Iterable[tuple[Any, ...]]
    ) -> Iterator[Value]:
        """Results in order. Only a few jobs are ahead at a time. A job's error is raised here."""
        waiting = enumerate(calls)
        due = 0
        running: dict[_Child, int] = {}
        done: dict[int, _Outcome] = {}
        try:
            while True:
                while len(running) < self.count and len(done) < _AHEAD * self.count:
                    if (call := next(waiting, None)) is None:
                        break
                    job = cloudpickle.dumps((function, call[1]))
                    child = next((c for c in self._children if c not in running), None)
                    running[child := child or self._new_child()] = call[0]
                    child.send(job)
                if due in done:
                    value, error = done.pop(due)
                    if error:
                        raise error
                    due += 1
                    yield value
                elif running:
                    child, answer = self._next_answer()
                    done[running.pop(child)] = pickle.loads(answer)
                else:
                    return
        finally:
            if running:  # their answers must not reach a later call
                self.close()

    def close(self) -> None:
        children = self._children
        self._children = []
        self._answers = queue.SimpleQueue()
        with uninterrupted():  # they may be saving their work
            for child in children:
                child.hang_up()
            for child in children:
                child.process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _new_child(self) -> "_Child":
        self._children.append(_Child(self._answers))
        return self._children[-1]

    def _next_answer(self) -> tuple["_Child", bytes]:
        while True:
            check_stop()
            with contextlib.suppress(queue.Empty):
                child, answer = self._answers.get(timeout=POLL_SECONDS)
                if not answer:
                    status = child.process.wait()
                    raise GammonError(f"a worker process died ({status}): try fewer --workers")
                return child, answer


class _Child:
    def __init__(self, answers: "queue.SimpleQueue[tuple[_Child, bytes]]") -> None:
        # In a session of its own, so that Ctrl-C reaches it only once, through the caller.
        self.process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        assert self.process.stdin and self.process.stdout
        self._jobs = self.process.stdin
        self._replies = self.process.stdout
        self._answers = answers
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, job: bytes) -> None:
        with contextlib.suppress(OSError):  # the listener reports a process that has died
            _write(self._jobs, job)

    def hang_up(self) -> None:
        with contextlib.suppress(OSError):
            self._jobs.close()

    def _listen(self) -> None:
        with self._replies:
            while answer := _read(self._replies):
                self._answers.put((self, answer))
        self._answers.put((self, b""))


def serve() -> None:
    """A worker process's whole life: run jobs until the caller hangs up or dies."""
    pipe = os.fdopen(os.dup(0), "rb")
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell ignores it
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        while job := _read(pipe):
            jobs.put(job)
        _thread.interrupt_main()
        jobs.put(b"")
        time.sleep(_GRACE_SECONDS)
        os._exit(1)

    try:
        threading.Thread(target=listen, daemon=True).start()
        while job := jobs.get():
            _write(answers, _run(job))
    finally:
        try:
            sys.stdout.flush()
        finally:
            os._exit(0)  # an ordinary exit would wait for the listener's pipe


def _run(job: bytes) -> bytes:
    try:
        function, args = pickle.loads(job)
        return bytes(cloudpickle.dumps(_Outcome(function(*args))))
    except Exception as error:
        if not isinstance(error, GammonError):
            error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return bytes(cloudpickle.dumps(_Outcome(error=error)))


def _write(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8, "little") + message)
    pipe.flush()


def _read(pipe: IO[bytes]) -> bytes:
    """The next message, or nothing once the other end has gone."""
    size = int.from_bytes(pipe.read(8), "little")
    message = pipe.read(size)
    return message if len(message) == size else b""
