"""A small learned network that says how efficient each side's cube is.

Janowski's formula has one efficiency for all positions. In truth a cube is worth more when the
game changes slowly, since a double can then come close to the take point. This network sees the
board, the chances and the situation, and moves each side's efficiency up or down. It does not see
inside the evaluator, so it serves any of them.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from bg.compiled.bits import count_bits, highest_bit, up_to
from bg.compiled.jit import inline
from bg.compiled.simd import Vector, aligned_zeros, bits, load, store, total, where
from bg.engine.board import (
    BAR,
    CHECKERS,
    HOME,
    OFF,
    ON_ROLL,
    POINTS_MASK,
    SLOTS,
    WAITING,
    Boards,
    load_sides,
    made_points,
    mirrored,
    occupied,
    weighted,
)
from bg.engine.shots import landings, ways
from bg.evaluation.cube.janowski import Bounds
from bg.evaluation.cube.situations import NONE, SituationTable
from bg.evaluation.endgame.one_sided import rolls_to_finish
from bg.evaluation.outcomes import LOSE, OUTCOMES, WIN, Floats, Outcomes

# The two hidden layers, of ReLU units.
WIDE = 64
NARROW = 32
_SIDE_FEATURES = 11
POSITION_FEATURES = 2 * _SIDE_FEATURES + 12
FEATURES = POSITION_FEATURES + 14
OFF_ROLL_FEATURES = slice(POSITION_FEATURES - 4, POSITION_FEATURES)  # all 0 without `off_roll`
SCRATCH = FEATURES + WIDE
MAX_SHIFT = 2 / 3
_TRAPPED = (SLOTS > BAR - HOME - 1).astype(np.int16)


class Weights(NamedTuple):
    """Each layer has a row for each input, and then a row of biases."""

    first: Floats  # (FEATURES + 1, WIDE)
    second: Floats  # (WIDE + 1, NARROW)
    last: Floats  # (2, NARROW): my shift and theirs, with no bias

    @classmethod
    def zeros(cls) -> Self:
        """No correction, which leaves the plain formula."""
        shapes = (FEATURES + 1, WIDE), (WIDE + 1, NARROW), (2, NARROW)
        return cls(*(np.zeros(shape, np.float32) for shape in shapes))

    def aligned(self) -> Self:
        """A copy whose rows start on cache lines."""
        copies = [aligned_zeros(layer.size, np.float32).reshape(layer.shape) for layer in self]
        for copy, layer in zip(copies, self, strict=True):
            copy[:] = layer
        return type(self)(*copies)


@inline
def _describe_side(
    boards: Boards,
    row: int,
    side: int,
    mine: Vector,
    theirs: Vector,
    bearoffs: Floats,
    features: Floats,
) -> None:
    at = side * _SIDE_FEATURES
    points = made_points(mine)
    on_bar = boards[row, side, BAR]
    blocked = mirrored(made_points(theirs))
    blots = mirrored(occupied(theirs)) & POINTS_MASK & ~blocked
    blots &= up_to(highest_bit(occupied(mine) | 1))
    shots = ways(bits(landings(occupied(mine), on_bar, blocked) & blots != 0)) if blots else 0
    fours = points & points >> 1 & points >> 2 & points >> 3
    features[at] = 1 / (1 + rolls_to_finish(boards, row, side, bearoffs))
    features[at + 1] = weighted(mine, SLOTS) / 167
    features[at + 2] = boards[row, side, OFF] / CHECKERS
    features[at + 3] = min(on_bar, 3) / 2
    features[at + 4] = count_bits(points & up_to(HOME)) / HOME
    features[at + 5] = count_bits(fours) / 3
    features[at + 6] = count_bits(points & ~up_to(BAR - HOME - 2)) / 2
    features[at + 7] = weighted(mine, _TRAPPED) / 4
    features[at + 8] = highest_bit(occupied(mine) | 1) / BAR
    features[at + 9] = count_bits(blots) / 4
    features[at + 10] = shots / 36


@inline
def _log_odds(outcomes: Outcomes, row: int) -> float:
    win = outcomes[row, WIN] + outcomes[row, WIN + 1] + outcomes[row, WIN + 2]
    loss = outcomes[row, LOSE] + outcomes[row, LOSE + 1] + outcomes[row, LOSE + 2]
    return math.log((win + 0.01) / (loss + 0.01))


@inline
def describe_position(
    boards: Boards,
    outcomes: Outcomes,
    off_roll: Outcomes,
    row: int,
    bearoffs: Floats,
    features: Floats,
) -> None:
    """`off_roll` is empty, or has the outcomes of each board with the other side on roll.

    Where it matters much who rolls next, much is about to happen.
    """
    mine, theirs = load_sides(boards, row)
    _describe_side(boards, row, ON_ROLL, mine, theirs, bearoffs, features)
    _describe_side(boards, row, WAITING, theirs, mine, bearoffs, features)
    at = 2 * _SIDE_FEATURES
    for outcome in range(OUTCOMES):
        features[at + outcome] = outcomes[row, outcome]
    at += OUTCOMES
    overlap = highest_bit(occupied(mine) | 1) + highest_bit(occupied(theirs) | 1) - BAR
    features[at] = overlap > 0
    features[at + 1] = _log_odds(outcomes, row) / 2
    features[at + 2] = features[at + 3] = features[at + 4] = features[at + 5] = 0
    if len(off_roll):
        features[at + 2] = 1
        features[at + 3] = min(max(2 * features[at + 1] + _log_odds(off_roll, row), -1), 4)
        features[at + 4] = 5 * (outcomes[row, WIN + 1] - off_roll[row, LOSE + 1])
        features[at + 5] = 5 * (outcomes[row, LOSE + 1] - off_roll[row, WIN + 1])


@inline
def describe_situation(
    table: SituationTable, situation: int, bounds: Bounds, features: Floats
) -> None:
    at = POSITION_FEATURES
    for seen, chance, point, worth in (
        (situation, bounds.win, bounds.cash_point, bounds.mean_win),
        (table.turned[situation], 1 - bounds.win, 1 - bounds.take_point, -bounds.mean_loss),
    ):
        live = table.doubled[seen] != NONE
        factor = table.rescale[seen, 0]
        offset = table.rescale[seen, 1]
        features[at] = live
        features[at + 1] = table.chain[seen, 1] != NONE
        features[at + 2] = live * 4 * (point - 0.75)
        features[at + 3] = live * max(8 * (chance - point), -3)
        features[at + 4] = min(worth - 1, 2)
        # What doubling risks, if the doubler goes on to lose, and what it gains.
        features[at + 5] = live * min(factor - offset - 1, 3)
        features[at + 6] = live * min(factor + offset - 1, 3)
        at += 7


@inline
def position_sums(weights: Weights, features: Floats) -> Vector:
    """The part of the first layer that all of a board's situations share."""
    sums = load(weights.first, FEATURES * WIDE, WIDE)
    for feature in range(POSITION_FEATURES):
        sums += features[feature] * load(weights.first, feature * WIDE, WIDE)
    return sums


@inline
def shifts(weights: Weights, sums: Vector, scratch: Floats) -> tuple[float, float]:
    """What to add to my cube's efficiency, and to theirs. `scratch` begins with the features."""
    for feature in range(POSITION_FEATURES, FEATURES):
        sums += scratch[feature] * load(weights.first, feature * WIDE, WIDE)
    store(scratch, FEATURES, where(sums > 0, sums, 0))
    even = load(weights.second, WIDE * NARROW, NARROW)
    odd = even * 0  # two sums, so that neither waits for the other
    for unit in range(0, WIDE, 2):
        even += scratch[FEATURES + unit] * load(weights.second, unit * NARROW, NARROW)
        odd += scratch[FEATURES + unit + 1] * load(weights.second, (unit + 1) * NARROW, NARROW)
    fired = where(even + odd > 0, even + odd, 0)
    mine = total(fired * load(weights.last, 0, NARROW))
    theirs = total(fired * load(weights.last, NARROW, NARROW))
    return min(max(mine, -MAX_SHIFT), MAX_SHIFT), min(max(theirs, -MAX_SHIFT), MAX_SHIFT)
