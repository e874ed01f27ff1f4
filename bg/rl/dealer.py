"""The start of each new game in an environment: its dice, and any position that was asked for."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bg.engine.batch import GameBatch
from bg.engine.dice import Dice, checked_dice, game_keys
from bg.engine.position import Position, read_position
from bg.engine.rules import Rules
from bg.errors import InputError, quoted


class Dealer:
    """Each row's games take their dice from that row's own generator.

    Starting many games costs little more than starting one, and games end one by one. So when a row
    needs a game, every row that has none waiting is dealt its next.
    """

    def __init__(self, count: int, rules: Rules) -> None:
        self._rules = rules
        self._waiting = placeholders(count, rules)
        # The generator behind each waiting game. A row that is seeded anew has another.
        self._sources: list[np.random.Generator | None] = [None] * count

    def deal(
        self,
        games: GameBatch,
        rows: list[int],
        randoms: Sequence[np.random.Generator],
        options: Any,
    ) -> None:
        """Write these rows' next games into `games`.

        With a `position` or `dice` among the options, seat 0 is on roll.
        """
        position, dice = _set_up(options)
        if any(self._sources[row] is not randoms[row] for row in rows):
            self._refill(randoms)

        new = self._waiting
        if position is not None:
            boards = np.repeat(position.board[None], new.size, axis=0)
            rolls = None if dice is None else np.array([dice] * new.size, np.int8)
            new = GameBatch.start(new.keys, self._rules, boards=boards, rolls=rolls)

        for row in rows:  # `put` would copy the whole batch, at ten times the cost
            games.boards[row] = new.boards[row]
            games.rolls[row] = new.rolls[row]
            games.keys[row] = new.keys[row]
            games.player_keys[row] = new.player_keys[row]
            games.status[row] = new.status[row]
            self._sources[row] = None

    def _refill(self, randoms: Sequence[np.random.Generator]) -> None:
        rows = [row for row, random in enumerate(randoms) if self._sources[row] is not random]
        seeds = [randoms[row].integers(2**63) for row in rows]
        games = GameBatch.start(game_keys(seeds, 0), self._rules)
        self._waiting = self._waiting.put(np.array(rows), games)
        self._sources = list(randoms)


def placeholders(count: int, rules: Rules) -> GameBatch:
    """A batch for games to be dealt into."""
    return GameBatch.start(np.zeros(count, np.uint64), rules)


def _set_up(options: Any) -> tuple[Position | None, Dice | None]:
    if options is None:
        return None, None
    if not isinstance(options, Mapping):
        raise InputError(f"options must be a dict, not {quoted(options)}")
    position = options.get("position")
    dice = None
    if isinstance(position, str):
        position, dice = read_position(position)
    if position is not None and not isinstance(position, Position):
        raise InputError(f"the option position is a Position or an ID, not {quoted(position)}")
    if position is not None and position.is_over:
        raise InputError(f"the game is over in position {position.id}")

    if options.get("dice") is not None:
        dice = checked_dice(options["dice"])
    if dice and position is None:
        position = Position.start()
    return position, dice
