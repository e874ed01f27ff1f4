"""Ctrl-C and SIGTERM: both stop the work, and neither cuts a final write short.

Python gives signals to the main thread alone, so on any other these blocks catch none.
"""

import contextlib
import logging
import math
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence

from bg.parallel.stopping import Stopped, stopping_on

# One request can arrive twice, as `timeout` signals a process and then its group. A later signal
# interrupts again, for a clean-up that is stuck.
_REPEAT_SECONDS = 2.0
_log = logging.getLogger("bg")


class _Interrupter:
    def __init__(self) -> None:
        self.stop = threading.Event()
        self._raised_at = -math.inf

    def __call__(self, *_: object) -> None:
        if time.monotonic() - self._raised_at >= _REPEAT_SECONDS:
            self._raised_at = time.monotonic()
            self.stop.set()
            raise KeyboardInterrupt


@contextlib.contextmanager
def stopping_on_signals() -> Iterator[None]:
    """Either signal raises KeyboardInterrupt in here. Such blocks may be nested.

    It also stops the jobs on other threads, and work whose own code swallows the exception.
    """
    outer = signal.getsignal(signal.SIGTERM)
    interrupter = outer if isinstance(outer, _Interrupter) else _Interrupter()
    try:
        with on_signals(interrupter), stopping_on(interrupter.stop):
            yield
    except Stopped:
        raise KeyboardInterrupt from None


@contextlib.contextmanager
def stopping_on_ctrl_c() -> Iterator[None]:
    """Ctrl-C ends only this block, at its next `check_stop`. SIGTERM still ends the program."""
    stop = threading.Event()
    with on_signals(lambda *_: stop.set(), [signal.SIGINT]):
        try:
            with stopping_on(stop):
                yield
        except Stopped:
            if not stop.is_set():
                raise


@contextlib.contextmanager
def uninterrupted(notice: str = "") -> Iterator[None]:
    """A signal takes effect only once this block has ended. `notice` is logged if one has to wait.

    If the block fails, its error ends the work in the signal's place.
    """
    waiting: list[int] = []

    def postpone(number: int, _: object) -> None:
        waiting.append(number)
        if notice and len(waiting) == 1:
            _log.warning("%s", notice)

    with on_signals(postpone):
        yield
    if waiting:
        signal.raise_signal(waiting[0])


@contextlib.contextmanager
def on_signals(
    handler: Callable[[int, object], object] | signal.Handlers,
    numbers: Sequence[int] = (signal.SIGINT, signal.SIGTERM),
) -> Iterator[None]:
    """Each of these signals calls `handler` in here."""
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in numbers:
                before = signal.getsignal(number)
                if before is not None:  # else C code has it
                    stack.callback(signal.signal, number, before)
                    signal.signal(number, handler)
        yield
