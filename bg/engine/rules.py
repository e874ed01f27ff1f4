"""The rule sets, and how a finished game is scored."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bg.compiled.jit import brief_kernel, inline
from bg.engine.board import BAR, CHECKERS, HOME, OFF, ON_ROLL, WAITING, Boards
from bg.errors import InputError, quoted

UNFINISHED = 0
SINGLE = 1
GAMMON = 2
BACKGAMMON = 3
MARGIN_NAMES = {SINGLE: "single", GAMMON: "gammon", BACKGAMMON: "backgammon"}


@dataclass(frozen=True)
class Rules:
    name: str
    opening_roll: bool  # each side rolls one die for the first turn, so doubles cannot open
    forced_dice: bool  # play as many dice as any order allows, and else the larger
    points: tuple[int, int, int]  # for a single game, a gammon and a backgammon

    @property
    def allows_cube(self) -> bool:
        """The cube and matches go with counting gammons."""
        return self.points == (SINGLE, GAMMON, BACKGAMMON)

    def points_for(self, margin: int) -> int:
        return self.points[margin - 1] if margin else 0

    @functools.cached_property
    def payoffs(self) -> NDArray[np.float32]:
        """Points for the six outcomes: a win by each margin, then a loss by each."""
        return np.array([*self.points, *(-points for points in self.points)], np.float32)

    def equity(self, outcomes: NDArray[np.float32]) -> NDArray[np.float32]:
        """Expected points, for the side whose six outcome probabilities these are."""
        # Not a matrix product: BLAS rounds a row differently as the batch changes size.
        return np.asarray((outcomes * self.payoffs).sum(axis=-1))


STANDARD = Rules("standard", opening_roll=True, forced_dice=True, points=(1, 2, 3))
CASUAL = Rules("casual", opening_roll=False, forced_dice=False, points=(1, 1, 1))
RULE_SETS = {rules.name: rules for rules in (STANDARD, CASUAL)}


def rules_named(name: "str | Rules") -> Rules:
    if isinstance(name, Rules):
        return name
    rules = RULE_SETS.get(str(name).strip().lower())
    if rules is None:
        raise InputError(f"unknown rules {quoted(name)}: choose {' or '.join(RULE_SETS)}")
    return rules


@inline
def margin_against(boards: Boards, row: int, loser: int) -> int:
    """The margin by which a side would lose if the game ended now."""
    if boards[row, loser, OFF] > 0:
        return SINGLE
    for point in range(BAR - HOME, BAR + 1):
        if boards[row, loser, point] > 0:
            return BACKGAMMON
    return GAMMON


@inline
def margin_of(boards: Boards, row: int) -> int:
    """The margin by which the waiting side, which has just played, has won, or UNFINISHED."""
    if boards[row, WAITING, OFF] < CHECKERS:
        return UNFINISHED
    return margin_against(boards, row, ON_ROLL)


@brief_kernel
def _fill_margins(boards: Boards, result: NDArray[np.int8]) -> None:
    for row in range(len(boards)):
        result[row] = margin_of(boards, row)


def margins(boards: Boards) -> NDArray[np.int8]:
    """For boards after a play: the margin by which that play won the game, or UNFINISHED."""
    result = np.empty(len(boards), np.int8)
    _fill_margins(boards, result)
    return result
