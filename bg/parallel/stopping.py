"""Ending jobs early, and keeping code that is not thread-safe to one thread at a time.

A thread cannot be stopped from outside. So long work calls `check_stop` now and then, as the game
loop does on every turn.
"""

import contextlib
import threading
from collections.abc import Iterator

POLL_SECONDS = 0.1  # how often a waiting thread looks whether it should stop


class Stopped(BaseException):
    """The work is no longer wanted. Like KeyboardInterrupt, it passes `except Exception`."""


class _ThreadState(threading.local):
    events: tuple[threading.Event, ...] = ()
    exclusive = False


_state = _ThreadState()
# One lock for all users' code, since two bots may share a module's state, or be the same object.
_LOCK = threading.RLock()


def check_stop() -> None:
    """Raise Stopped if the work that this thread is doing is no longer wanted."""
    if is_stopped(_state.events):
        raise Stopped


def is_stopped(events: tuple[threading.Event, ...]) -> bool:
    return any(map(threading.Event.is_set, events))


def stop_events() -> tuple[threading.Event, ...]:
    """The events that stop this thread's work. The jobs that it submits inherit them."""
    return _state.events


@contextlib.contextmanager
def stopping_on(*events: threading.Event) -> Iterator[None]:
    """Work done in here, and jobs submitted from here, raise Stopped once any event is set."""
    before = _state.events
    _state.events = before + events
    try:
        yield
    finally:
        _state.events = before


@contextlib.contextmanager
def one_at_a_time() -> Iterator[None]:
    """Keep other threads out of such blocks.

    Jobs submitted from in here run on this thread, since another would wait for the lock for ever.
    """
    check_stop()
    while not _LOCK.acquire(timeout=POLL_SECONDS):
        check_stop()
    before = _state.exclusive
    _state.exclusive = True
    try:
        yield
    finally:
        _state.exclusive = before
        _LOCK.release()


def is_exclusive() -> bool:
    """Whether this thread is inside `one_at_a_time`."""
    return _state.exclusive
