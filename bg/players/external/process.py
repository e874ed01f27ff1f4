"""What all outside programs share: a child that cannot outlive us, and one for each thread."""

import contextlib
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from bg.errors import PlayerError
from bg.parallel.stopping import check_stop

_TETHER = Path(__file__).with_name("tether.py")


class Process(Protocol):
    """A running program, for one thread at a time. After an error it is of no more use."""

    def ask(self, question: bytes) -> bytes: ...

    def close(self) -> None: ...


Kind = TypeVar("Kind", bound=Process)


class ProcessPool(Generic[Kind]):
    """Each thread that is asking has a process to itself. They start when first needed."""

    def __init__(self, name: str, start: Callable[[], Kind]) -> None:
        self._name = name
        self._start = start
        self.idle: list[Kind] = []
        self._closings = 0

    def ask(self, questions: Iterable[bytes], where: Callable[[int], str]) -> list[bytes]:
        """A reply to each question. `where` describes the one that failed, by its index."""
        closings = self._closings
        process = self._take()
        replies: list[bytes] = []
        try:
            for question in questions:
                check_stop()
                replies.append(process.ask(question))
        except BaseException as error:
            process.close()  # after Ctrl-C too: its next reply would answer the wrong question
            if isinstance(error, PlayerError):
                raise PlayerError(f"{self._name} {error} {where(len(replies))}") from None
            raise

        self.idle.append(process)
        if closings != self._closings:  # the pool was closed while this one was busy
            self.close()
        return replies

    def close(self) -> None:
        self._closings += 1
        with contextlib.suppress(IndexError):
            while True:
                self.idle.pop().close()

    def _take(self) -> Kind:
        with contextlib.suppress(IndexError):
            return self.idle.pop()
        try:
            return self._start()
        except (PlayerError, OSError) as error:
            cause = error if isinstance(error, PlayerError) else f"could not start ({error})"
            raise PlayerError(f"{self._name} {cause}") from None


def start_tethered(
    command: list[str], folder: Path | None, stderr: int, text: str = ""
) -> "subprocess.Popen[bytes]":
    """Run a command, with no shell. It reads `text` or, with none, what is written to `stdin`."""
    # In a group of its own it misses the terminal's Ctrl-C, which would look like a crash.
    return subprocess.Popen(
        [sys.executable, "-I", "-S", str(_TETHER), text, *command],
        cwd=folder,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def release(tether: "subprocess.Popen[bytes]", farewell: bytes = b"") -> None:
    """End a tethered program, and wait until it has gone."""
    assert tether.stdin
    with contextlib.suppress(OSError), tether.stdin:
        # Closing is not enough if a forked process shares the pipe.
        tether.stdin.write(farewell + b"\0")
    tether.wait()
