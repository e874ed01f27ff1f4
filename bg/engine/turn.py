"""A turn made one step at a time, as a person makes it."""

from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from bg.engine.board import BAR, CHECKERS, HOME, OFF, ON_ROLL, WAITING, Board, turned
from bg.engine.dice import Dice
from bg.engine.moves import expand, single_steps
from bg.engine.rules import Rules


class Step(NamedTuple):
    """One checker moved by one die, in the mover's numbering."""

    source: int
    target: int
    die: int
    hit: bool


def point_name(point: int) -> str:
    return {BAR: "bar", OFF: "off"}.get(point, str(point))


@dataclass(frozen=True, eq=False)
class Turn:
    """A turn so far. The mover stays on roll in `board`. Taking a step gives a new Turn."""

    board: Board
    dice_left: tuple[int, ...]  # the highest first
    steps: tuple[Step, ...]
    results: frozenset[bytes]  # the boards that a legal play can end on, the mover still on roll
    start: "Turn | None" = None  # the turn before its first step

    @classmethod
    def begin(cls, board: Board, dice: Dice, rules: Rules) -> Self:
        board = board.copy()
        after = expand(board[None], np.array([dice], np.int8), rules).after
        left = dice * 2 if dice[0] == dice[1] else tuple(sorted(dice, reverse=True))
        return cls(board, left, (), frozenset(result.tobytes() for result in turned(after)))

    @property
    def is_complete(self) -> bool:
        """Whether the board is the result of a legal play.

        A step may be left even so: with 6-1, 3/off by the 6 looks just like 3/2/off by both dice.
        """
        return self.board.tobytes() in self.results

    def any_steps(self, sources: Container[int] = range(BAR + 1)) -> list[Self]:
        """The turn after each step that one die allows, even if no legal play has it."""
        start = self.start or self
        turns = []
        for die in dict.fromkeys(self.dice_left):
            left = list(self.dice_left)
            left.remove(die)
            for source, board in single_steps(self.board, die).items():
                if source not in sources:
                    continue
                hit = bool(board[WAITING, BAR] > self.board[WAITING, BAR])
                steps = (*self.steps, Step(source, max(source - die, OFF), die, hit))
                turns.append(type(self)(board, tuple(left), steps, self.results, start))
        return turns

    def legal_steps(self) -> list[Self]:
        """The turn after each step that is part of some legal play."""
        return [turn for turn in self.any_steps() if turn.can_complete()]

    def can_complete(self) -> bool:
        return self.is_complete or any(turn.can_complete() for turn in self.any_steps())

    def route_to(self, goal: Board) -> Self | None:
        """Steps that end on `goal`, rearmost checker first. The mover is on roll in `goal`."""
        surplus = np.flatnonzero(self.board[ON_ROLL] > goal[ON_ROLL])
        if not len(surplus):
            return self if np.array_equal(self.board, goal) else None
        for turn in self.any_steps([int(surplus[-1])]):
            if route := turn.route_to(goal):
                return route
        return None

    def why_incomplete(self) -> str:
        """The rule that these steps break, if the turn were to end here."""
        if following := self.legal_steps():
            dice = {turn.steps[-1].die for turn in following}
            if len(dice) > 1:
                return "you must play the dice: there is a legal move"
            again = self.steps and self.steps[-1].die in dice
            return f"you must play {'another' if again else 'the'} {dice.pop()}"
        stranded = self.dice_left[0]
        if self.start and not any(turn.any_steps() for turn in self.start.any_steps()):
            return f"you must play the {stranded}, the larger die: only one can be played"
        return f"you must play the {stranded}, and that move leaves no way to play it"

    def why_not(self, source: int, target: int) -> str:
        """The rule that stops a checker going from `source` to `target` with the dice left."""
        mine = self.board[ON_ROLL]
        move = f"{point_name(source)}/{point_name(target)}"
        if not self.dice_left:
            return f"no dice are left for {move}"
        if mine[BAR] and source != BAR:
            return "enter from the bar first"
        if source == OFF or not mine[source]:
            place = {BAR: "on the bar", OFF: "to bring back"}.get(source, f"on {source}")
            left = " left" if self.start and self.start.board[ON_ROLL, source] and source else ""
            return f"you have no checker{left} {place}"
        if target >= source:
            return f"{move} does not go forward: your checkers move from 24 down to 1"
        if self._is_blocked(target):
            return f"{move} is blocked"
        if target == OFF and mine[: HOME + 1].sum() + (source > HOME) < CHECKERS:
            return "not all your checkers are home"
        for order in (self.dice_left, self.dice_left[::-1]):
            path = source - np.cumsum(order)
            if target in path or (target == OFF and path[-1] < OFF):
                if any(self._is_blocked(point) for point in path[path > target]):
                    return f"{move} is blocked on the way"
                if mine[BAR] > 1:
                    return "enter from the bar first"
                if target not in path:
                    return "a larger die bears off only from your highest point"
                return self._why_stranded()
        dice = " and ".join(str(die) for die in dict.fromkeys(self.dice_left))
        return f"{move} does not match the dice: you have {dice} to play"

    def _why_stranded(self) -> str:
        """The step fits a die, but no legal play has it."""
        stuck = [turn for turn in self.any_steps() if not turn.can_complete()]
        return stuck[0].why_incomplete() if stuck else "not all your checkers are home"

    def _is_blocked(self, point: int) -> bool:
        return point != OFF and bool(self.board[WAITING, BAR - point] >= 2)
