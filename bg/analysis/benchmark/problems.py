"""Batches of decisions with their answers, and what a player loses on them."""

from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bg.analysis.kinds import CUBE, kind_of
from bg.arena.statistics import Values
from bg.engine.board import Boards, Indices
from bg.engine.dice import Dice, Keys, Rolls
from bg.engine.ids.any_id import whole_id
from bg.engine.moves import expand
from bg.engine.position import Position
from bg.engine.rules import STANDARD
from bg.engine.stake import Stake, Stakes
from bg.engine.step import Action
from bg.players.base import Player
from bg.players.turns import Offers, Turns

# The columns of a cube problem's losses: the doubler's two options, then the other side's.
CUBE_ACTIONS = (Action.NO_DOUBLE, Action.DOUBLE, Action.TAKE, Action.PASS)


class WrongChoice(NamedTuple):
    """`gammon hint` takes its `id` and `dice`. A cube decision has no dice."""

    id: str
    dice: Dice | None
    kind: str
    choice: str
    better: str
    loss: float


class PlayProblems(NamedTuple):
    """Turns to play. Each is one decision, and its options are its legal plays."""

    boards: Boards
    rolls: Rolls
    stakes: Stakes | None
    losses: Values  # of every option, turn after turn, in the order that `expand` gives
    offsets: Indices  # turn i has losses[offsets[i] : offsets[i + 1]]

    def ask(self, player: Player, rows: slice, keys: Keys) -> Indices:
        """The options that the player takes in these rows, as indices into `losses`."""
        stakes = None if self.stakes is None else self.stakes[rows]
        turns = Turns(self.boards[rows], self.rolls[rows], STANDARD, keys, stakes)
        legal = expand(turns.boards, turns.rolls, STANDARD)
        chosen = player.choose(turns)
        is_chosen = (legal.after == chosen[legal.turns]).all(axis=(1, 2))
        return np.asarray(self.offsets[rows.start] + np.flatnonzero(is_chosen))

    def mistake(self, option: int) -> WrongChoice:
        row = int(np.searchsorted(self.offsets, option, side="right")) - 1
        first, last = self.offsets[row : row + 2]
        position = Position.from_board(self.boards[row])
        high, low = self.rolls[row].tolist()
        dice = (high, low)
        stake = None if self.stakes is None else Stake.from_record(self.stakes[row])
        plays = position.legal_plays(dice)
        return WrongChoice(
            id=whole_id(self.boards[row], dice, stake),
            dice=dice,
            kind=kind_of(position),
            choice=str(plays[option - first]),
            better=str(plays[self.losses[first:last].argmin()]),
            loss=float(self.losses[option]),
        )


class CubeProblems(NamedTuple):
    """Positions before the roll. Each is two decisions: whether to double, and whether to take."""

    boards: Boards
    stakes: Stakes
    losses: Values  # of the four CUBE_ACTIONS, position after position

    @classmethod
    def from_equities(cls, boards: Boards, stakes: Stakes, equities: NDArray[np.floating]) -> Self:
        """From rows of the doubler's equities: no double, double and take, double and pass."""
        no_double, taken, passed = equities.astype(np.float64).T
        doubled = np.minimum(taken, passed)
        best = np.maximum(no_double, doubled)
        losses = [best - no_double, best - doubled, taken - doubled, passed - doubled]
        return cls(boards, stakes, np.stack(losses, axis=1).ravel())

    def ask(self, player: Player, rows: slice, keys: Keys) -> Indices:
        """The options that the player takes in these rows, as indices into `losses`."""
        offers = Offers(self.boards[rows], self.stakes[rows], keys)
        doubles = player.choose_doubles(offers)
        passes = ~player.choose_takes(offers)
        firsts = len(CUBE_ACTIONS) * np.arange(rows.start, rows.start + len(keys))
        return np.stack([firsts + doubles, firsts + 2 + passes], axis=1).ravel()

    def mistake(self, option: int) -> WrongChoice:
        row, column = divmod(option, len(CUBE_ACTIONS))
        return WrongChoice(
            id=whole_id(self.boards[row], None, Stake.from_record(self.stakes[row])),
            dice=None,
            kind=CUBE,
            choice=CUBE_ACTIONS[column].word,
            better=CUBE_ACTIONS[column ^ 1].word,  # the same side's other option
            loss=float(self.losses[option]),
        )


Problems: TypeAlias = PlayProblems | CubeProblems
