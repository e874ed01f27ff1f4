"""The loops behind `CubeModel`. Each fills the arrays that come last in its arguments."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bg.compiled.jit import brief_kernel, inline, kernel
from bg.compiled.simd import zeros
from bg.engine.board import ON_ROLL, WAITING, Boards, has_contact, load_sides
from bg.evaluation.cube.efficiency import (
    WIDE,
    Weights,
    describe_position,
    describe_situation,
    position_sums,
    shifts,
)
from bg.evaluation.cube.janowski import Bounds, bounds_of
from bg.evaluation.cube.situations import NONE, Situations, SituationTable
from bg.evaluation.endgame import one_sided
from bg.evaluation.outcomes import LOSE_BACKGAMMON, OUTCOMES, WIN_BACKGAMMON, Floats, Outcomes

EFFICIENCY = 2 / 3  # Janowski's figure for a typical position
_ROUNDING = 1e-6


@inline
def _is_last_roll(boards: Boards, row: int, bearoffs: Floats) -> bool:
    """Whether a side is sure to be off with its next roll, which leaves the cube no use."""
    mine, theirs = load_sides(boards, row)
    if has_contact(mine, theirs):
        return False
    my_rolls = one_sided.rolls_to_finish(boards, row, ON_ROLL, bearoffs)
    return min(my_rolls, one_sided.rolls_to_finish(boards, row, WAITING, bearoffs)) < 1.001


@inline
def _terms(bounds: Bounds, last_roll: bool) -> tuple[float, float, float]:
    if last_roll:
        return bounds.dead, 0.0, 0.0
    formula = bounds.dead + EFFICIENCY * (bounds.live - bounds.dead)
    return formula, bounds.my_gain, -bounds.their_gain


@kernel
def fill_no_double(
    columns: Any,
    layers: Any,
    bearoffs: Floats,
    boards: Boards,
    outcomes: Outcomes,
    off_roll: Outcomes,
    situations: Situations,
    scratch: Floats,
    equities: Floats,
) -> None:
    """Janowski's formula, between a dead cube and a live one, plus the learned correction."""
    table = SituationTable(*columns)
    weights = Weights(*layers)
    for row in range(len(boards)):
        last_roll = _is_last_roll(boards, row, bearoffs)
        is_described = False  # with no cube alive, it never has to be
        sums = zeros(np.float32, WIDE)
        for column in range(situations.shape[1]):
            situation = situations[row, column]
            same = 0
            while situations[row, same] != situation:
                same += 1
            if situation == NONE or same < column:
                equities[row, column] = equities[row, same]
                continue
            bounds = bounds_of(table, situation, outcomes, row)
            equity, my_gain, their_gain = _terms(bounds, last_roll)
            if abs(my_gain) + abs(their_gain) > _ROUNDING:
                if not is_described:
                    describe_position(boards, outcomes, off_roll, row, bearoffs, scratch)
                    sums = position_sums(weights, scratch)
                    is_described = True
                describe_situation(table, situation, bounds, scratch)
                mine, theirs = shifts(weights, sums, scratch)
                equity += mine * my_gain + theirs * their_gain
            best = table.payoffs[situation, WIN_BACKGAMMON]
            worst = table.payoffs[situation, LOSE_BACKGAMMON]
            equities[row, column] = min(max(equity, worst), best)


@kernel
def fill_terms(
    columns: Any,
    bearoffs: Floats,
    boards: Boards,
    outcomes: Outcomes,
    off_roll: Outcomes,
    situations: Situations,
    features: Floats,
    terms: Floats,
) -> None:
    table = SituationTable(*columns)
    for row in range(len(boards)):
        bounds = bounds_of(table, situations[row], outcomes, row)
        describe_position(boards, outcomes, off_roll, row, bearoffs, features[row])
        describe_situation(table, situations[row], bounds, features[row])
        last_roll = _is_last_roll(boards, row, bearoffs)
        terms[row, 0], terms[row, 1], terms[row, 2] = _terms(bounds, last_roll)


@inline
def dead_equity(payoffs: Floats, situation: int, outcomes: Outcomes, row: int) -> float:
    equity = 0.0
    for outcome in range(OUTCOMES):
        equity += outcomes[row, outcome] * payoffs[situation, outcome]
    return equity


@brief_kernel
def fill_next_situations(
    turned: Situations,
    doubled: Situations,
    payoffs: Floats,
    rescale: Floats,
    situations: Situations,
    outcomes: Outcomes,
    ahead: Situations,
) -> None:
    count = situations.shape[1]
    for row in range(len(situations)):
        for column in range(count):
            theirs = turned[situations[row, column]]
            taken = doubled[theirs]
            if taken != NONE and len(outcomes):
                # A double that is wrong with a dead cube is worse with a live one.
                equity = dead_equity(payoffs, taken, outcomes, row) * rescale[theirs, 0]
                if equity + rescale[theirs, 1] < dead_equity(payoffs, theirs, outcomes, row):
                    taken = NONE
            ahead[row, column] = theirs
            ahead[row, count + column] = taken


@inline
def _beavered(taken: float, may_beaver: bool) -> float:
    """The doubler's equity after a beaver. One that is not allowed is never the best answer."""
    return 2 * taken if may_beaver else np.inf


@brief_kernel
def fill_after_cube_decision(
    rescale: Floats,
    beavers: NDArray[np.bool_],
    ahead: Situations,
    no_double: Floats,
    equities: Floats,
) -> None:
    """They double if that gains, even after my best answer: a take, a pass or a beaver."""
    count = equities.shape[1]
    for row in range(len(ahead)):
        for column in range(count):
            theirs = no_double[row, column]
            situation = ahead[row, column]
            if ahead[row, count + column] != NONE:
                taken = no_double[row, count + column] * rescale[situation, 0]
                taken += rescale[situation, 1]
                theirs = max(theirs, min(taken, 1, _beavered(taken, beavers[situation])))
            equities[row, column] = -theirs


@brief_kernel
def fill_decisions(
    doubled: Situations,
    rescale: Floats,
    beavers: NDArray[np.bool_],
    choices: Situations,
    no_double: Floats,
    equities: Floats,
    actions: NDArray[np.bool_],
) -> None:
    for row in range(len(choices)):
        situation = choices[row, 0]
        held = no_double[row, 0]
        taken = no_double[row, 1] * rescale[situation, 0] + rescale[situation, 1]
        beavered = _beavered(taken, beavers[situation])
        equities[0, row] = held
        equities[1, row] = taken
        equities[2, row] = beavered
        gains = min(taken, 1, beavered) >= held - _ROUNDING
        actions[0, row] = doubled[situation] != NONE and gains
        actions[1, row] = taken <= 1 + _ROUNDING
