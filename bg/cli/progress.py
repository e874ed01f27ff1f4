"""What a command that plays many games shows while it runs, and when it ends."""

import json
import sys
from collections.abc import Callable
from typing import Any, Generic, Protocol, Self, TypeVar

from bg.cli.output import notify, show
from bg.errors import GammonError
from bg.parallel.signals import uninterrupted
from bg.parallel.stopping import Stopped
from bg.text import escaped


class _Counted(Protocol):
    @property
    def games(self) -> int: ...


Result = TypeVar("Result", bound=_Counted)


class ProgressBar(Generic[Result]):
    """A bar on a terminal's stderr. It keeps the latest result, so that Ctrl-C can print that."""

    def __init__(
        self,
        games: int | None,
        as_json: Callable[[Result], dict[str, Any]] | None,
        as_text: Callable[[Result], str],
        to: int | None = None,
    ) -> None:
        from tqdm import tqdm

        tqdm.monitor_interval = 0  # the bar needs no thread of its own, and one may be refused
        self._as_json = as_json
        self._as_text = as_text
        self._stdout = sys.stdout  # from before a command diverts what bots print
        self._noun = "match" if to else "game"
        unit = " matches" if to else " games"
        self._bar = tqdm(total=games, unit=unit, leave=False, disable=None, delay=0.3, miniters=1)
        self._faults: list[str] = []
        self._latest: Result | None = None
        self.printed: Result | None = None

    def update(self, result: Result, note: str = "", total: int | None = None) -> None:
        """`total` is for games whose number was not known at the start."""
        self._latest = result
        self._bar.total = total or self._bar.total
        self._bar.set_postfix_str(escaped(note), refresh=False)
        self._bar.update(result.games - self._bar.n)

    def postpone(self, error: GammonError) -> None:
        """Keep an error that leaves the result good, to raise it once that is printed."""
        self._faults.append(str(error))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        """Print the result, unless an error ended the run."""
        interrupted = kind in (KeyboardInterrupt, Stopped)
        with uninterrupted():
            self._bar.close()
            if interrupted or not kind:
                self._report(interrupted)

    def _report(self, interrupted: bool) -> None:
        if interrupted:
            so_far = (
                "This is the result so far." if self._latest else f"No {self._noun} had finished."
            )
            notify(f"Interrupted. {so_far}")
        if self._latest:
            self._print(self._latest, interrupted)
        if self._faults:
            raise GammonError("; ".join(dict.fromkeys(self._faults)))

    def _print(self, result: Result, interrupted: bool) -> None:
        if self._as_json:
            report = {**self._as_json(result), "interrupted": interrupted}
            text = json.dumps(report, indent=2, allow_nan=False)
        else:
            text = self._as_text(result)
        show(text, file=self._stdout)
        self.printed = result
