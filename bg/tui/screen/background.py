"""Slow work beside the screen."""

import asyncio
import contextlib
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import TypeVar

from bg.parallel.stopping import Stopped, stopping_on

T = TypeVar("T")

_REPORT_SECONDS = 0.2  # results may come far faster than a screen should be drawn


async def in_background(job: Callable[[], T]) -> T:
    """Unlike an executor's thread, this one never makes quitting wait for a slow bot."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job())
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


async def follow_in_background(job: Callable[[], Iterable[T]], report: Callable[[T], None]) -> None:
    """Reports the job's latest result now and then, and its last. Cancelling this stops the job."""
    stop = threading.Event()
    latest: deque[T] = deque(maxlen=1)

    def run() -> None:
        with contextlib.suppress(Stopped), stopping_on(stop):
            latest.extend(job())

    running = asyncio.ensure_future(in_background(run))
    try:
        while not running.done():
            await asyncio.wait([running], timeout=_REPORT_SECONDS)
            if latest:
                report(latest.pop())
        running.result()
    finally:
        stop.set()
        running.cancel()
