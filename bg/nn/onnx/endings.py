"""`endgame/bounds.py` in ONNX, with its tables.

Tensors have the shape (n, 2, ...), and each side's row is about that side's wins.
"""

import math

import numpy as np

from bg.engine.board import BAR, CHECKERS, HOME, OFF
from bg.evaluation.endgame import one_sided, saving
from bg.evaluation.endgame.bounds import ESCAPED, STEPS, SURE
from bg.evaluation.endgame.graphs import LARGE, small_table
from bg.evaluation.endgame.storage import CERTAIN
from bg.nn.onnx.graph import Value

_ON_ROLL = np.array([[1], [0]])
_ROLLS = np.arange(one_sided.MAX_ROLLS)


def other_side(value: Value) -> Value:
    return value.take([1, 0], axis=1)


def overruled(outcomes: Value, boards: Value, rearmost: Value, contact: Value) -> Value:
    is_home = rearmost <= HOME
    homes = _home_indices(boards.take(range(1, HOME + 1)))
    within = homes.look_up(one_sided.table())
    # The chance of being off after exactly n of the other side's rolls.
    off = within.take(_ROLLS + 1) * _ON_ROLL + within.take(_ROLLS) * (1 - _ON_ROLL)
    ends = off - off.take(np.maximum(_ROLLS - 1, 0)) * (_ROLLS > 0)

    runner = other_side(boards)
    none_off = runner.take([OFF]) <= 0
    possible = [is_home * 0 + 1, none_off, none_off * (other_side(rearmost) > ESCAPED)]
    saved = outcomes.graph.constant(saving.table().chances, np.uint16)
    chance = is_home * 0
    least: list[Value] = []
    most: list[Value] = []
    for margin, goal in reversed(list(enumerate((OFF, HOME, ESCAPED)))):
        steps = (runner * STEPS[margin, : BAR + 1]).sum() + (goal == HOME)
        bound = (ends * (steps > 4 * _ROLLS)).sum()
        is_counted = is_home * 0
        if goal != OFF:
            row, is_counted = _saving_row(runner, other_side(homes), goal)
            unsaved = (
                row.look_up(saved).as_floats().reshape(0, 2, saving.ROLLS) * (-1 / CERTAIN) + 1
            )
            late = ends.take([0]) + (ends.take(range(1, saving.ROLLS + 1)) * unsaved).sum()
            bound = is_counted.where(late, bound)
        chance = chance.apply("Max", bound * possible[margin] * is_home)
        chance = (chance > SURE).where(1, chance)
        least.insert(0, chance)
        most.insert(0, (possible[margin] > is_counted * is_home).where(1, chance))

    both_home = is_home * other_side(is_home)
    wins = _bearoff_wins(homes, within)
    least[0] = both_home.where(wins, least[0])
    not_lost = other_side(least[0]) * -1 + 1
    highest = most[0].join(*most[1:]).apply("Min", not_lost)

    at_least = outcomes @ np.tri(3)
    at_least = at_least.apply("Min", highest).apply("Max", least[0].join(*least[1:]))
    is_race = (is_home + other_side(is_home) > 0) * (contact <= 0)
    return is_race.where((at_least @ np.linalg.inv(np.tri(3))).apply("Relu"), outcomes)


def _home_indices(points: Value) -> Value:
    """The table's row for the checkers on six points, lowest first: shape (n, 2)."""
    choose = [math.comb(n + k, k + 1) for k in range(HOME) for n in range(CHECKERS + 1)]
    places = points.cumsum() + np.arange(HOME) * (CHECKERS + 1)
    return places.look_up(choose).sum(keepdims=False)


def _bearoff_wins(homes: Value, within: Value) -> Value:
    """Each side's chance if both are home."""
    theirs = other_side(within)
    one_at_a_time = (
        within.take(_ROLLS[1:]) * (theirs.take(_ROLLS[1:]) - theirs.take(_ROLLS[:-1]))
    ).sum()

    node_of, chances = small_table()
    nodes = homes.look_up(node_of)
    are_small = ((nodes > LARGE).sum() > 1).reshape(0, 1, 1)
    pair = (nodes.apply("Relu") * [1, len(chances)]).sum()
    counts = pair.look_up(homes.graph.constant(chances[..., -1].ravel(), np.uint16))
    solved = counts.as_floats().reshape(0, 1, 1) * (1 / CERTAIN)

    win = are_small.where(solved, one_at_a_time.take([0], axis=1))
    return win.join(win * -1 + 1).reshape(0, 2, 1)


def _saving_row(runner: Value, homes: Value, goal: int) -> tuple[Value, Value]:
    """As `saving.saving_row`, and whether there is one."""
    table = saving.table()
    distances = np.arange(BAR - 1 - goal, 0, -1)
    costs = runner.take(goal + distances) * saving.COSTS[distances]
    cost = costs.sum()
    row = cost * 0
    for tier, budget in reversed(list(enumerate(saving.BUDGETS))):
        left = costs.cumsum() * -1 + budget
        before, after = (
            (each.apply("Relu") + distances * saving.SETS.shape[1]).look_up(saving.SETS.ravel())
            for each in (left + costs, left)
        )
        first, kinds = table.tiers[tier]
        kind = homes.look_up(table.kinds[tier]).reshape(0, 2, 1) if goal == HOME else saving.SAVED
        row = (cost <= budget).where((before - after).sum() * kinds + first + kind, row)
    return row, cost <= max(saving.BUDGETS)
