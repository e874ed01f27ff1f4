"""What a player is asked, a batch at a time."""

from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from bg.compiled.jit import brief_kernel
from bg.engine.batch import check_cube_rules
from bg.engine.board import SIDE_SIZE, Boards
from bg.engine.checks import board_fault, first_fault
from bg.engine.dice import Dice, Keys, Rolls
from bg.engine.ids.gnubg import position_id
from bg.engine.moves import Plays
from bg.engine.position import Play, Position
from bg.engine.rules import STANDARD, Rules
from bg.engine.stake import STAKE, Stake, Stakes
from bg.errors import InputError, PositionError, quoted

Answers: TypeAlias = NDArray[np.bool_]  # yes or no, for each of a batch of offers


class Turns(NamedTuple):
    """One turn in each of a batch of games."""

    boards: Boards
    rolls: Rolls
    rules: Rules
    keys: Keys  # a random stream a turn, so that a player's luck is the same in any batch
    stakes: Stakes | None = None  # the cube and score for the side on roll; None in a plain game

    @classmethod
    def one(
        cls, position: Position, dice: Dice, rules: Rules, keys: Keys, stake: Stake | None
    ) -> Self:
        """A checked batch of one."""
        dice, rules = checked_position(position).checked_turn(dice, rules)
        stakes = None if stake is None else checked_stake(stake, rules).repeated(1)
        return cls(position.board[None], np.array([dice], np.int8), rules, keys, stakes)

    def check(self) -> None:
        """Refuse what a kernel could not take. A user's bot may ask ours about turns of its own."""
        count = _checked_count(self.boards, self.keys, self.stakes)
        if not _is_array(self.rolls, np.int8, (count, 2)) or not _are_dice(self.rolls):
            raise InputError(f"rolls must be an int8 array of shape {count, 2}, from 1 to 6")

    def play(self, row: int, after: Boards) -> Play:
        """A row's turn, with its board in `after` as the result."""
        first, second = self.rolls[row].tolist()
        before = Position.from_board(self.boards[row])
        result = Position.from_board(after[row])
        return Play(before, (first, second), result, self.rules)

    def describe(self, row: int) -> str:
        """Enough of a turn to look at it again with `gammon hint`."""
        first, second = self.rolls[row]
        return f"in position {position_id(self.boards[row])} with dice {first}{second}"


class Offers(NamedTuple):
    """A double in each of a batch of games, as it is weighed or answered.

    Both sides are shown the doubler's view: it is on roll, and the cube is not yet turned.
    """

    boards: Boards
    stakes: Stakes
    keys: Keys

    @classmethod
    def one(cls, position: Position, stake: Stake, keys: Keys) -> Self:
        """A checked batch of one."""
        return cls(unfinished(position).board[None], checked_stake(stake).repeated(1), keys)

    def check(self) -> None:
        """As `Turns.check`."""
        _checked_count(self.boards, self.keys, self.stakes)

    def describe(self, row: int) -> str:
        cube = self.stakes["cube"][row]
        return f"in position {position_id(self.boards[row])} with the cube at {cube}"


def forced_plays(legal: Plays) -> tuple[Boards, list[int]]:
    """Each turn's first afterstate, and the rows that have others: only those need asking."""
    firsts = legal.after.take(legal.offsets[:-1], axis=0)
    unforced = np.flatnonzero(np.diff(legal.offsets) > 1)
    return firsts, unforced.tolist()


def checked_position(position: Position) -> Position:
    if not isinstance(position, Position):
        raise InputError(f"give a bg.Position, not {quoted(position)}")
    return position


def unfinished(position: Position) -> Position:
    if checked_position(position).is_over:
        raise PositionError(f"the game is over in position {position.id}")
    return position


def checked_stake(stake: Stake, rules: Rules = STANDARD) -> Stake:
    if not isinstance(stake, Stake):
        raise InputError(f"give the cube and score as a bg.Stake, not {quoted(stake)}")
    check_cube_rules(rules)
    return stake


def _checked_count(boards: Boards, keys: Keys, stakes: Stakes | None) -> int:
    count = len(boards)
    if not _is_array(boards, np.int8, (count, 2, SIDE_SIZE)):
        raise PositionError(f"boards must be a contiguous int8 array of shape (n, 2, {SIDE_SIZE})")
    row, fault = first_fault(boards)
    if fault:
        raise PositionError(f"row {row} is no position: {board_fault(boards[row])}")
    has_stakes = stakes is None or _is_array(stakes, STAKE, (count,))
    if not (has_stakes and _is_array(keys, np.uint64, (count,))):
        raise InputError("a batch needs a key for each board, and with the cube a stake")
    return count


def _is_array(array: object, dtype: DTypeLike, shape: tuple[int, ...]) -> bool:
    if not isinstance(array, np.ndarray) or array.dtype != dtype or array.shape != shape:
        return False
    return array.ndim < 3 or array.flags.c_contiguous  # boards are read as whole vectors


@brief_kernel
def _are_dice(rolls: Rolls) -> bool:
    wrong = False
    for row in range(len(rolls)):
        wrong |= not (1 <= rolls[row, 0] <= 6 and 1 <= rolls[row, 1] <= 6)
    return not wrong
