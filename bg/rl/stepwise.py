"""Whole games taken an action at a time, which the PettingZoo and Gymnasium environments wrap."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bg.engine.batch import GameBatch
from bg.engine.board import Boards, turned
from bg.engine.position import Position
from bg.engine.rules import Rules, rules_named
from bg.engine.step import Action
from bg.errors import GammonError, InputError, quoted
from bg.formats.diagram import diagram
from bg.players.arrays import encoding_named
from bg.players.base import Player
from bg.players.turns import Turns
from bg.rl.dealer import Dealer, placeholders
from bg.rl.partial_turns import Actions, Flags, Masks, Observations, PartialTurns

RENDER_MODES = ["ansi", "human"]
_MARKS = ("X", "O")  # by seat
_PLAY = np.int8(Action.PLAY)
_WAIT = np.int8(Action.WAIT)


class StepwiseGames:
    """A batch of games, and the part of each one's present turn that has been played."""

    def __init__(self, count: int, rules: str | Rules, inputs: str, render_mode: Any) -> None:
        encoding = encoding_named(inputs)
        if not isinstance(render_mode, str | None) or render_mode not in (None, *RENDER_MODES):
            raise InputError(f"unknown render_mode {quoted(render_mode)}: choose ansi or human")

        self.rules = rules_named(rules)
        self.all_rows: Flags = np.ones(count, np.bool_)
        self._turns = PartialTurns(count, self.rules, encoding)
        self.observation_size = self._turns.observation_size
        self._dealer = Dealer(count, self.rules)
        self._render_mode = render_mode
        self._batch: GameBatch | None = None

    @property
    def batch(self) -> GameBatch:
        """The games as their present turns began."""
        return self.check_started()

    def check_started(self) -> GameBatch:
        if self._batch is None:
            raise GammonError("call reset() first")
        return self._batch

    def reset(
        self, rows: Flags, randoms: Sequence[np.random.Generator], options: Any = None
    ) -> None:
        """New games in some rows, as the dealer starts them from each row's generator."""
        games = self._batch
        if games is None:
            if not rows.all():
                raise GammonError("call reset() first for all the games")
            games = placeholders(len(rows), self.rules)
        self._dealer.deal(games, rows.nonzero()[0].tolist(), randoms, options)
        self._begin(rows, games)

    def step(self, rows: Flags, actions: Actions) -> Flags:
        """Take the actions in some rows. Returns where one was illegal, and so changed nothing."""
        self.check_started()
        finished, illegal = self._turns.step(rows, actions)
        if finished.any():
            self._play(finished, self._turns.afterstates())
        return illegal

    def let_play(self, player: Player, seat: int) -> None:
        """Have a player from `load_player`, and so a refereed one, take this seat's due turns."""
        games = self.batch
        rows = games.actor == seat
        numbers = rows.nonzero()[0]
        if not len(numbers):
            return
        boards = games.boards.take(numbers, axis=0)
        rolls = games.rolls.take(numbers, axis=0)
        after = games.boards.copy()
        after[numbers] = player.choose(Turns(boards, rolls, self.rules, games.player_keys[numbers]))
        self._play(rows, after)

    def observations(self, seat: int) -> Observations:
        return self._turns.observations(waiting=self.batch.seat != seat)

    def masks(self, seat: int) -> Masks:
        masks = self._turns.masks.copy()
        masks[self.batch.seat != seat] = 0
        return masks

    def rewards(self, seat: int) -> NDArray[np.float64]:
        """The points that the seat has won or lost: 0 until a game is over."""
        points = self.batch.points
        return np.asarray(np.where(self.batch.winner == seat, points, -points), np.float64)

    def position(self, row: int, seat: int) -> Position:
        """The checkers as they stand now, even in mid-turn, with `seat` as the side on roll."""
        is_on_roll = seat == self.batch.seat[row]
        board = self._turns.boards[row]
        return Position.from_board(board if is_on_roll else turned(board))

    def dice_left(self, row: int, seat: int) -> tuple[int, ...]:
        return self._turns.dice_left(row) if seat == self.batch.seat[row] else ()

    def refusal(self, row: int, action: Any) -> str:
        """Why an action is illegal."""
        return self._turns.refusal(row, action, self.batch.boards, self.batch.rolls)

    def render(self, row: int) -> str | None:
        if self._render_mode is None:
            return None
        seat = int(self.batch.seat[row])
        text = diagram(self.position(row, seat), marks=(_MARKS[seat], _MARKS[1 - seat]))
        if dice := self.dice_left(row, seat):
            text += f"\n{_MARKS[seat]} to play {'-'.join(map(str, dice))}"
        if self._render_mode == "ansi":
            return text
        print(text)
        return None

    def _play(self, rows: Flags, after: Boards) -> None:
        self._begin(rows, self.batch.step(np.where(rows, _PLAY, _WAIT), after))

    def _begin(self, rows: Flags, games: GameBatch) -> None:
        self._batch = games
        self._turns.begin(rows, games.boards, games.rolls)
