"""What each ending is worth at every cube and score, worked out once from a match equity table.

A situation is a number that stands for a stake as one side sees it. Stakes that call for the same
play share one: for money, the cube's value matters only near its limit. Every value here is a
normalised equity: a single win at the present cube is 1 and a single loss is -1, for money and at
any score.
"""

import math
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bg.compiled.bits import highest_bit, widen
from bg.compiled.jit import brief_kernel
from bg.engine.board import Indices
from bg.engine.stake import CENTRE, MAX_LENGTH, MONEY, Stake, Stakes, cube_in_play, live_cubes
from bg.errors import InputError
from bg.evaluation.outcomes import LOSE, WIN, Floats

Situations: TypeAlias = NDArray[np.int32]
# [whether the Crawford game is past, points I need, points they need]: my chance before a game.
MatchTable: TypeAlias = NDArray[np.float64]

NONE = -1  # no situation. It indexes a spare last row, which leads to NONE again.
REDOUBLES = 4  # how far a chain of redoubles is followed: the rest move a take point by 0.08%
TABLE_SHAPE = (2, MAX_LENGTH + 1, MAX_LENGTH + 1)

_CENTRED, _MINE, _THEIRS, _FROZEN = range(4)
_LEVELS = 6  # at 32 the cube decides any match
# For money, which needs 0 points, the level's bits mark these rules.
_JACOBY = 1
_BEAVERS = 2
_FAR = 0  # in place of the doublings that are left below the limit, if there are REDOUBLES or more
# The doublings that are left, the points that each side needs, the cube's level and its owner.
_SHAPE = (REDOUBLES, MAX_LENGTH + 1, MAX_LENGTH + 1, _LEVELS, 4)
PLAIN_MONEY = (_CENTRED, _MINE, _THEIRS)  # as situations, since their other coordinates are 0
_MARGINS = np.array([1, 2, 3])


class SituationTable(NamedTuple):
    """One row for each situation."""

    payoffs: Floats  # (n, 6): the equity of each outcome
    turned: Situations  # as the other side sees it
    taken: Situations  # once my double is taken, whether or not I may double
    doubled: Situations  # the same, but NONE unless I have a live cube
    rescale: Floats  # (n, 2): the factor and the offset that bring an equity back from `taken`
    beavers: NDArray[np.bool_]  # whether my double may be beavered
    chain: Situations  # (n, REDOUBLES): this and each redouble after it, as each doubler sees it
    singles: NDArray[np.float64]  # (n, 2): a single loss and win, in cubes or as match chances

    @classmethod
    def build(cls, match_table: MatchTable) -> Self:
        mine, theirs, level, cube = (axis.ravel() for axis in np.indices(_SHAPE[1:]))
        money = (mine == 0) | (theirs == 0)

        worth = _worth(match_table, mine, theirs, level, money)
        singles = worth[:, [LOSE, WIN]]
        middle = singles.mean(axis=1)
        unit = np.maximum(np.diff(singles)[:, 0] / 2, 1e-12)

        higher = np.where(money, 0, np.minimum(level + 1, _LEVELS - 1))
        after = _numbered(_FAR, mine, theirs, higher, _THEIRS)
        factor = np.where(money, 2, unit[after] / unit)
        rescale = np.stack([factor, (middle[after] - middle) / unit], axis=1)
        payoffs = (worth - middle[:, None]) / unit[:, None]

        # Those values are the same however near the limit is, but what may follow is not.
        left = np.arange(REDOUBLES)[:, None]
        other_cube = np.array([_CENTRED, _THEIRS, _MINE, _FROZEN])[cube]
        turned = _numbered(left, theirs, mine, level, other_cube)
        taker = np.where(left == 1, _FROZEN, _THEIRS)
        taken = _numbered(np.maximum(left - 1, _FAR), mine, theirs, higher, taker)
        live = live_cubes(_stakes_like(mine, level, cube, money))
        doubled = np.where(live, taken, NONE)
        beavers = money & (level & _BEAVERS > 0) & (left != 1)

        return cls(
            payoffs=np.tile(payoffs.astype(np.float32), (REDOUBLES, 1)),
            turned=_with_none(turned),
            taken=_with_none(taken),
            doubled=_with_none(doubled),
            rescale=np.tile(rescale.astype(np.float32), (REDOUBLES, 1)),
            beavers=beavers.ravel(),
            chain=_redoubles(_with_none(turned), _with_none(doubled)),
            singles=np.tile(singles, (REDOUBLES, 1)),
        )


def _worth(
    match_table: MatchTable,
    mine: Indices,
    theirs: Indices,
    level: Indices,
    money: NDArray[np.bool_],
) -> NDArray[np.float64]:
    """Of each outcome: in cubes for money, and else as my chance of winning the match."""
    points = (2**level)[:, None] * _MARGINS
    past_crawford = ((mine == 1) | (theirs == 1)).astype(int)[:, None]
    wins = match_table[past_crawford, np.maximum(mine[:, None] - points, 0), theirs[:, None]]
    losses = match_table[past_crawford, mine[:, None], np.maximum(theirs[:, None] - points, 0)]
    worth = np.hstack([wins, losses])
    worth[money] = [*_MARGINS, *-_MARGINS]
    worth[money & (level & _JACOBY > 0)] = np.sign(worth[0])
    return worth


def _with_none(situations: Situations) -> Situations:
    """As one column, with the spare last row."""
    return np.append(situations, NONE).astype(np.int32)


def _redoubles(turned: Situations, doubled: Situations) -> Situations:
    doublers = [np.arange(len(turned), dtype=np.int32)]
    for _ in range(REDOUBLES - 1):
        doublers.append(turned[doubled[doublers[-1]]])
    chain = np.stack(doublers, axis=1)
    chain[doubled[chain] == NONE] = NONE
    return chain


def situations_of(stakes: Stakes) -> Situations:
    """Each stake's situation, as its side 0 sees it."""
    situations = np.empty(len(stakes), np.int32)
    if not _fill_situations(np.ascontiguousarray(stakes), situations):
        raise InputError("a stake has a cube or a score that cannot happen")
    return situations


@brief_kernel
def _fill_situations(stakes: Stakes, situations: Situations) -> bool:
    for row in range(len(stakes)):
        stake = stakes[row]
        if not 1 <= stake.cube <= stake.limit or not CENTRE <= stake.owner <= 1:
            return False
        mine = theirs = 0
        level = _JACOBY * (stake.jacoby and stake.owner == CENTRE) + _BEAVERS * stake.beavers
        if stake.length != MONEY:
            mine = stake.length - stake.score[0]
            theirs = stake.length - stake.score[1]
            level = min(highest_bit(widen(stake.cube)), _LEVELS - 1)
            if min(mine, theirs) < 0 or max(mine, theirs) > MAX_LENGTH:
                return False
        left = highest_bit(widen(stake.limit)) - highest_bit(widen(stake.cube))
        cube = _MINE + stake.owner if cube_in_play(stake) else _FROZEN
        left = left if left < REDOUBLES else _FAR
        score = (left * _SHAPE[1] + mine) * _SHAPE[2] + theirs
        situations[row] = (score * _SHAPE[3] + level) * _SHAPE[4] + cube
    return True


def scores_of(situations: Situations) -> Situations:
    """Equal for those that differ only in the cube, or in the rules for money."""
    return situations // (_SHAPE[3] * _SHAPE[4])


def without_money_rules(situations: NDArray[np.integer]) -> Situations:
    """With no Jacoby rule and no beavers."""
    left, mine, theirs, level, cube = np.unravel_index(situations % math.prod(_SHAPE), _SHAPE)
    return _numbered(left, mine, theirs, np.where((mine == 0) | (theirs == 0), 0, level), cube)


def _stakes_like(
    needed: Indices, level: Indices, cube: Indices, money: NDArray[np.bool_]
) -> Stakes:
    """For each situation, a stake that is the same in all that decides who may double."""
    stakes = Stake().repeated(len(needed))
    stakes["length"] = np.where(money, MONEY, needed)
    stakes["cube"] = np.where(money, 1, 2**level)
    stakes["owner"] = np.array([CENTRE, 0, 1, CENTRE])[cube]
    stakes["crawford"] = cube == _FROZEN
    return stakes


def _numbered(*coordinates: NDArray[np.integer] | int) -> Situations:
    return np.asarray(np.ravel_multi_index(coordinates, _SHAPE), np.int32)
