"""Running jobs on several cores. The kernels release the GIL, so threads are enough."""

import collections
import contextlib
import math
import numbers
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, wait
from typing import Any, Generic, Protocol, Self, TypeVar

from bg.errors import GammonError, InputError, quoted
from bg.parallel.stopping import (
    POLL_SECONDS,
    Stopped,
    check_stop,
    is_exclusive,
    is_stopped,
    stop_events,
    stopping_on,
)

Answer = TypeVar("Answer", covariant=True)
Value = TypeVar("Value")
MAX_WORKERS = 1024
_PATIENCE_SECONDS = 1.0  # after Ctrl-C, for a job that is stuck in one long call


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def checked_count(value: object, name: str, most: int, least: int = 1) -> int:
    """Any kind of integer from `least` to `most`, numpy's included, as a plain int."""
    if not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise InputError(
            f"{name} must be a whole number from {least:,} to {most:,}, not {quoted(value)}"
        )
    return int(value)


def checked_workers(workers: int | None) -> int:
    """The count itself, or one a core for None."""
    return available_cores() if workers is None else checked_count(workers, "workers", MAX_WORKERS)


def even_pieces(work: range, count: int, least: int, most: int) -> list[range]:
    """Cut work into `count` pieces of one size, if that size is from `least` to `most`.

    >>> even_pieces(range(10), 3, least=1, most=100)
    [range(0, 4), range(4, 8), range(8, 10)]
    """
    size = min(max(math.ceil(len(work) / count), least), most)
    return [work[first : first + size] for first in range(0, len(work), size)]


class Resident:
    """Marks an argument that is slow to set up. Another process keeps it from job to job."""


class Job(Protocol[Answer]):
    def result(self) -> Answer:
        """Wait for the job, and return or raise what it did."""

    def cancel(self) -> None:
        """Say that the result is not wanted. A job that has started ends at its next check."""


class Workers:
    """`count` threads, one of which is the caller's: it runs queued jobs while it waits.

    So the caller can have work of its own, as the learner does, and no core is idle or shared.
    Jobs must be pure functions of their arguments, since another backend may run them anywhere.

    >>> with Workers(2) as workers:
    ...     list(workers.map(pow, [(2, 3), (3, 2)]))
    [8, 9]
    """

    remote_cpu_seconds = 0.0  # that jobs have taken in other processes
    _caller_helps = True
    _jobs_ahead = 2  # for each worker, when `map` is given an iterator

    def __init__(self, count: int | None = None) -> None:
        self.count = checked_workers(count)
        self._most_threads = self.count - 1
        self._queue: collections.deque[_ThreadJob[Any]] = collections.deque()
        self._threads: list[threading.Thread] = []
        self._submitted = threading.Semaphore(0)
        self._closing = threading.Event()

    def submit(self, function: Callable[..., Value], *args: Any) -> Job[Value]:
        if self._closing.is_set():
            raise GammonError("these workers have been closed")
        job = _ThreadJob(self, function, args)
        if not job.is_private and len(self._threads) < self._most_threads:
            self._start_thread()
        self._offer(job)
        return job

    def map(
        self, function: Callable[..., Value], calls: Iterable[tuple[Any, ...]]
    ) -> Iterator[Value]:
        """Results in order. Of an iterator only a few jobs are ahead, so it may be endless."""
        most_ahead = len(calls) if isinstance(calls, Sized) else self._jobs_ahead * self.count
        ahead: collections.deque[Job[Value]] = collections.deque()
        try:
            for args in calls:
                ahead.append(self.submit(function, *args))
                if len(ahead) > most_ahead:
                    yield ahead[0].result()
                    ahead.popleft()
            while ahead:
                yield ahead[0].result()
                ahead.popleft()
        finally:
            for job in ahead:
                job.cancel()

    def pieces(self, work: range, least: int, most: int) -> Iterator[range]:
        """Cut work into jobs. They shrink as it runs out, so that the workers finish together."""
        while work:
            size = len(work) if self.count == 1 else len(work) // (2 * self.count)
            size = min(max(size, least), most)
            yield work[:size]
            work = work[size:]

    def close(self, patience: float | None = None) -> None:
        """Stop all jobs, and wait for those that have started, for `patience` seconds at most."""
        self._closing.set()
        self._queue.clear()
        self._submitted.release(len(self._threads) + 1)
        started = time.monotonic()
        while self._threads:
            left = None if patience is None else max(started + patience - time.monotonic(), 0)
            self._threads.pop().join(left)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        interrupted = kind is not None and not issubclass(kind, Exception)
        self.close(_PATIENCE_SECONDS if interrupted else None)

    def _offer(self, job: "_ThreadJob[Any]") -> None:
        if not job.is_private:
            self._queue.append(job)
            self._submitted.release()

    def _start_thread(self) -> None:
        # A daemon, so that a bot that never returns cannot keep the process from ending.
        thread = threading.Thread(target=self._serve, name="gammon", daemon=True)
        try:
            thread.start()
        except RuntimeError as error:
            raise GammonError(
                f"the system cannot start threads for {self.count:,} workers:"
                f" try --workers {max(len(self._threads) // 2, 1)}"
            ) from error
        self._threads.append(thread)

    def _serve(self) -> None:
        while self._submitted.acquire() and not self._closing.is_set():
            with contextlib.suppress(BaseException):  # whoever waits for the job gets it
                self._run_one(self._queue.popleft)

    def _run_one(self, take: Callable[[], "_ThreadJob[Any]"]) -> bool:
        """Run the job that `take` removes from the queue, unless another thread was first."""
        try:
            job = take()
        except (IndexError, ValueError):
            return False
        job.run()
        return True


class _ThreadJob(Generic[Value]):
    def __init__(self, workers: Workers, function: Callable[..., Value], args: tuple[Any, ...]):
        self.is_private = workers._caller_helps and is_exclusive()  # to the thread that made it
        self._workers = workers
        self._function = function
        self._args = args
        self._future: Future[Value] = Future()
        self._cancelled = threading.Event()
        self._events = (*stop_events(), workers._closing, self._cancelled)

    def run(self) -> None:
        try:
            with stopping_on(*self._events):
                check_stop()
                self._future.set_result(self._function(*self._args))
        except Stopped as error:
            if is_stopped(stop_events()) and not is_stopped(self._events):
                self._workers._offer(self)  # it is still wanted: only its helper was stopped
                raise
            self._future.set_exception(error)
        except BaseException as error:
            self._future.set_exception(error)
            if not isinstance(error, Exception):  # Ctrl-C must not wait its turn
                raise

    def result(self) -> Value:
        if self.is_private and not self._future.done():
            self.run()
        elif self._workers._caller_helps:
            self._help()

        while not self._future.done() and not wait([self._future], POLL_SECONDS).done:
            if is_stopped((*stop_events(), *self._events)):
                raise Stopped
        return self._future.result()

    def cancel(self) -> None:
        self._cancelled.set()
        with contextlib.suppress(ValueError):
            self._withdrawn()

    def _help(self) -> None:
        """Run this job. If another thread has it, fill the time with the jobs that come after."""
        self._workers._run_one(self._withdrawn)
        while not self._future.done():
            if not self._workers._run_one(self._workers._queue.popleft):
                return

    def _withdrawn(self) -> Self:
        self._workers._queue.remove(self)
        return self
