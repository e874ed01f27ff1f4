"""Opening the players of a match and their judge, and closing them again."""

import contextlib
import logging
import math
from collections.abc import Callable, Sequence
from typing import Any, Self

from bg.arena.luck import Judging, least_gain
from bg.errors import PlayerError
from bg.players.base import Player
from bg.players.names import Name, load_network, load_player
from bg.players.referee import cause
from bg.players.search_player import SearchPlayer

_log = logging.getLogger("bg")


class PlayerLoader:
    """Closes the players that it loaded. One that the caller made stays open.

    `module` and `features` may be lists, from which each network takes its own.

    A player that fails to close must not cost the result, so its error goes to `on_fault`, which
    by default logs it.
    """

    def __init__(
        self,
        module: Any = None,
        features: Any = None,
        on_fault: Callable[[PlayerError], object] | None = None,
    ) -> None:
        self._module = module
        self._features = features
        self._on_fault = on_fault or _log.warning
        self._stack = contextlib.ExitStack()

    def open(self, player: Name | Player) -> Player:
        loaded = load_player(player, self._module, self._features)
        if loaded is not player:
            self._stack.callback(self._close, loaded)
        return loaded

    def judges(
        self,
        meetings: Sequence[tuple[Player, Player]],
        luck: bool | None,
        judge: Name | SearchPlayer | None,
    ) -> list[Judging]:
        """Who judges the luck of each two players, if anyone. To name a judge is to ask for one."""
        if luck is None and judge is not None:
            luck = True
        if luck is None:
            gains = [least_gain(*players) for players in meetings]
        else:
            gains = [0.0 if luck else math.inf] * len(meetings)
        if all(map(math.isinf, gains)):
            return [Judging()] * len(meetings)

        network = load_network("net" if judge is None else judge, self._module, self._features)
        return [Judging(network, gain) if math.isfinite(gain) else Judging() for gain in gains]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _close(self, player: Player) -> None:
        try:
            player.close()
        except PlayerError as error:
            self._on_fault(error)
        except (Exception, SystemExit) as error:
            self._on_fault(PlayerError(f"{player} failed to close: {cause(error)}"))
