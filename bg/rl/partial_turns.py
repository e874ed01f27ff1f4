"""A batch of turns, played an action at a time. Every observation and mask comes from here."""

import dataclasses
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bg.compiled.bits import highest_bit, widen
from bg.compiled.jit import brief_kernel, inline
from bg.compiled.simd import Vector
from bg.engine.board import Boards, empty_boards, load_sides, made_points, mirrored, turned
from bg.engine.dice import Rolls
from bg.engine.moves import MAX_PLAYS, is_listed, step_sources, take_step, write_plays, write_result
from bg.engine.rules import Rules
from bg.engine.turn import Turn
from bg.nn.encodings import ROW_SIZE, Counts, Encoding, write_counts
from bg.rl.actions import ACTIONS, FACES, PASS, why_illegal

Actions: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]  # one for each row
Masks: TypeAlias = NDArray[np.int8]  # shape (n, ACTIONS): 1 where the action is legal
Observations: TypeAlias = NDArray[np.float32]
_DiceLeft: TypeAlias = NDArray[np.int8]  # shape (n, FACES): how many 1s, 2s and so on

HIGHEST_INPUT = 8.0  # fifteen checkers on the bar come nearest


class PartialTurns:
    """Each row holds a turn so far. It changes in place, and a finished turn has an empty mask."""

    def __init__(self, count: int, rules: Rules, encoding: Encoding) -> None:
        self.boards = empty_boards(count)  # the mover stays on roll
        self.masks: Masks = np.zeros((count, ACTIONS), np.int8)
        self.observation_size = encoding.size + FACES
        self._dice_left: _DiceLeft = np.zeros((count, FACES), np.int8)
        self._rules = rules
        self._encoding = encoding
        self._scales = encoding.scales

    def begin(self, rows: Flags, boards: Boards, rolls: Rolls) -> None:
        """New turns in some rows, from checked arrays for all. A finished game's roll is zeros."""
        plays = empty_boards(MAX_PLAYS)  # room for the kernel to list one turn's
        _begin(rows, boards, rolls, self._rules.forced_dice, plays, *self._state())

    def step(self, rows: Flags, actions: Actions) -> tuple[Flags, Flags]:
        """Take the actions in some rows.

        Returns:
            The rows whose turn this finished, and those whose action was illegal and did nothing.
        """
        finished = np.zeros(len(rows), np.bool_)
        illegal = np.zeros(len(rows), np.bool_)
        _step(rows, actions, *self._state(), finished, illegal)
        return finished, illegal

    def afterstates(self) -> Boards:
        """Where a turn is finished, its result, with the opponent on roll."""
        return turned(self.boards)

    def observations(self, waiting: Flags | None = None) -> Observations:
        """The network's inputs, then how many of each die are left to play.

        They are the mover's, but in the `waiting` rows the other side's, which has no dice.
        """
        boards = self.boards
        dice_left = self._dice_left
        if waiting is not None and waiting.any():
            boards = boards.copy()
            boards[waiting] = boards[waiting, ::-1]
            dice_left = dice_left * ~waiting[:, None]

        observations = np.empty((len(boards), self.observation_size), np.float32)
        counts = np.empty((len(boards), ROW_SIZE), np.uint8)
        write_counts(boards, self._encoding.extended, counts)
        _write_observations(counts, self._scales, dice_left, observations)
        return observations

    def dice_left(self, row: int) -> tuple[int, ...]:
        """The highest first."""
        counts = self._dice_left[row].tolist()
        return tuple(die for die in range(FACES, 0, -1) for _ in range(counts[die - 1]))

    def refusal(self, row: int, action: Any, boards: Boards, rolls: Rolls) -> str:
        """Why an action is not in a row's mask. `boards` and `rolls` are as its turn began."""
        first, second = rolls[row].tolist()
        start = Turn.begin(boards[row], (first, second), self._rules)
        now = dataclasses.replace(
            start, board=self.boards[row], dice_left=self.dice_left(row), start=start
        )
        return why_illegal(action, now)

    def _state(self) -> tuple[Boards, _DiceLeft, Masks]:
        return self.boards, self._dice_left, self.masks


@brief_kernel
def _write_observations(
    counts: Counts, scales: NDArray[np.float32], dice_left: _DiceLeft, observations: Observations
) -> None:
    for row in range(len(counts)):
        for index in range(len(scales)):
            observations[row, index] = np.float32(counts[row, index]) * scales[index]
        for face in range(FACES):
            observations[row, len(scales) + face] = dice_left[row, face]


@inline
def _action(source: int, die: int) -> int:
    return (source - 1) * FACES + die - 1


@inline
def _write_mask(mine: Vector, blocked: int, dice_left: _DiceLeft, masks: Masks, row: int) -> bool:
    """Allow every step that one of the dice left can make, and say whether there is any."""
    for action in range(ACTIONS):
        masks[row, action] = 0
    can_move = False
    for die in range(1, FACES + 1):
        sources = step_sources(mine, blocked, die) if dice_left[row, die - 1] else 0
        while sources:
            source = highest_bit(sources)
            sources ^= 1 << source
            masks[row, _action(source, die)] = 1
            can_move = True
    return can_move


@inline
def _forbid_stranding(
    mine: Vector, theirs: Vector, dice: tuple[int, int], plays: Boards, masks: Masks, row: int
) -> None:
    """A step may leave no way to play the other die only if a legal play ends there."""
    blocked = mirrored(made_points(theirs))
    count = 0  # of the legal plays, which are seldom needed
    for die, other in (dice, (dice[1], dice[0])):
        sources = step_sources(mine, blocked, die)
        while sources:
            source = highest_bit(sources)
            sources ^= 1 << source
            next_mine, next_theirs = take_step(mine, theirs, source, die)
            if step_sources(next_mine, blocked, other):
                continue
            if not count:
                count = write_plays(mine, theirs, die, other, True, plays, 0)
            masks[row, _action(source, die)] = is_listed(next_mine, next_theirs, plays, 0, count)


@brief_kernel
def _begin(
    rows: Flags,
    first_boards: Boards,
    rolls: Rolls,
    forced_dice: bool,
    plays: Boards,
    boards: Boards,
    dice_left: _DiceLeft,
    masks: Masks,
) -> None:
    for row in range(len(rows)):
        if not rows[row]:
            continue
        mine, theirs = load_sides(first_boards, row)
        write_result(boards, row, theirs, mine)  # which leaves the mover on roll
        first = widen(rolls[row, 0])
        second = widen(rolls[row, 1])
        steps_a_die = 4 if first == second else 1
        for die in range(1, FACES + 1):
            dice_left[row, die - 1] = steps_a_die if die in (first, second) else 0

        can_move = _write_mask(mine, mirrored(made_points(theirs)), dice_left, masks, row)
        masks[row, PASS] = first > 0 and not can_move
        # Only the first of two different dice can be played so as to strand the other.
        if forced_dice and first != second:
            _forbid_stranding(mine, theirs, (first, second), plays, masks, row)


@brief_kernel
def _step(
    rows: Flags,
    actions: Actions,
    boards: Boards,
    dice_left: _DiceLeft,
    masks: Masks,
    finished: Flags,
    illegal: Flags,
) -> None:
    for row in range(len(rows)):
        if not rows[row]:
            continue
        action = actions[row]
        if not (0 <= action < ACTIONS and masks[row, action]):
            illegal[row] = True
            continue

        mine, theirs = load_sides(boards, row)
        if action != PASS:
            die = action % FACES + 1
            mine, theirs = take_step(mine, theirs, action // FACES + 1, die)
            write_result(boards, row, theirs, mine)
            dice_left[row, die - 1] -= 1
        finished[row] = not _write_mask(mine, mirrored(made_points(theirs)), dice_left, masks, row)
