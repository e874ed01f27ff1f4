"""pubeval, the linear player that Gerald Tesauro published as a benchmark.

The weights are his: one set for contact and one for a race.
"""

import numpy as np

from bg.compiled.jit import kernel
from bg.engine.board import (
    BAR,
    CHECKERS,
    OFF,
    ON_ROLL,
    WAITING,
    Boards,
    Indices,
    has_contact,
    load_sides,
)
from bg.engine.moves import expand
from bg.evaluation.outcomes import Floats
from bg.players.base import Player
from bg.players.turns import Turns

# A row for each point, from the mover's 24 down to its 1. The columns weigh an enemy blot, the
# mover's blot, two checkers or more, exactly three, and half of each checker beyond the third.
_CONTACT = [
    [0.25696, -0.66937, -1.66135, -2.02487, -2.53398],
    [-0.16092, -1.11725, -1.06654, -0.92830, -1.99558],
    [-1.10388, -0.80802, 0.09856, -0.62086, -1.27999],
    [-0.59220, -0.73667, 0.89032, -0.38933, -1.59847],
    [-1.50197, -0.60966, 1.56166, -0.47389, -1.80390],
    [-0.83425, -0.97741, -1.41371, 0.24500, 0.10970],
    [-1.36476, -1.05572, 1.15420, 0.11069, -0.38319],
    [-0.74816, -0.59244, 0.81116, -0.39511, 0.11424],
    [-0.73169, -0.56074, 1.09792, 0.15977, 0.13786],
    [-1.18435, -0.43363, 1.06169, -0.21329, 0.04798],
    [-0.94373, -0.22982, 1.22737, -0.13099, -0.06295],
    [-0.75882, -0.13658, 1.78389, 0.30416, 0.36797],
    [-0.69851, 0.13003, 1.23070, 0.40868, -0.21081],
    [-0.64073, 0.31061, 1.59554, 0.65718, 0.25429],
    [-0.80789, 0.08240, 1.78964, 0.54304, 0.41174],
    [-1.06161, 0.07851, 2.01451, 0.49786, 0.91936],
    [-0.90750, 0.05941, 1.83120, 0.58722, 1.28777],
    [-0.83711, -0.33248, 2.64983, 0.52698, 0.82132],
    [-0.58897, -1.18223, 3.35809, 0.62017, 0.57353],
    [-0.07276, -0.36214, 4.37655, 0.45481, 0.21746],
    [0.10504, -0.61977, 3.54001, 0.04612, -0.18108],
    [0.63211, -0.87046, 2.47673, -0.48016, -1.27157],
    [0.86505, -1.11342, 1.24612, -0.82385, -2.77082],
    [1.23606, -1.59529, 0.10438, -1.30206, -4.11520],
]
_RACE = [
    [0.00000, -0.17160, 0.27010, 0.29906, -0.08471],
    [0.00000, -1.40375, -1.05121, 0.07217, -0.01351],
    [0.00000, -1.29506, -2.16183, 0.13246, -1.03508],
    [0.00000, -2.29847, -2.34631, 0.17253, 0.08302],
    [0.00000, -1.27266, -2.87401, -0.07456, -0.34240],
    [0.00000, -1.34640, -2.46556, -0.13022, -0.01591],
    [0.00000, 0.27448, 0.60015, 0.48302, 0.25236],
    [0.00000, 0.39521, 0.68178, 0.05281, 0.09266],
    [0.00000, 0.24855, -0.06844, -0.37646, 0.05685],
    [0.00000, 0.17405, 0.00430, 0.74427, 0.00576],
    [0.00000, 0.12392, 0.31202, -0.91035, -0.16270],
    [0.00000, 0.01418, -0.10839, -0.02781, -0.88035],
    [0.00000, 1.07274, 2.00366, 1.16242, 0.22520],
    [0.00000, 0.85631, 1.06349, 1.49549, 0.18966],
    [0.00000, 0.37183, -0.50352, -0.14818, 0.12039],
    [0.00000, 0.13681, 0.13978, 1.11245, -0.12707],
    [0.00000, -0.22082, 0.20178, -0.06285, -0.52728],
    [0.00000, -0.13597, -0.19412, -0.09308, -1.26062],
    [0.00000, 3.05454, 5.16874, 1.50680, 5.35000],
    [0.00000, 2.19605, 3.85390, 0.88296, 2.30052],
    [0.00000, 0.92321, 1.08744, -0.11696, -0.78560],
    [0.00000, -0.09795, -0.83050, -1.09167, -4.94251],
    [0.00000, -1.00316, -3.66465, -2.56906, -9.67677],
    [0.00000, -2.77982, -7.26713, -3.40177, -12.32252],
]
_POINTS = np.array([_RACE, _CONTACT], np.float32)
# For half of each enemy checker on the bar, and for the share of the mover's that are off.
_BAR_AND_OFF = np.array([[0.00000, 3.42040], [5.62596, -2.75800]], np.float32)


class PubevalPlayer(Player):
    """The position before the play decides which weights judge it. A win beats every score."""

    name = "pubeval"

    def choose(self, turns: Turns) -> Boards:
        turns.check()
        after, offsets = expand(turns.boards, turns.rolls, turns.rules)
        best = np.empty(len(turns.boards), np.int64)
        _fill_best(turns.boards, after, offsets, _POINTS, _BAR_AND_OFF, best)
        return after.take(best, axis=0)


@kernel
def _fill_best(
    boards: Boards, after: Boards, offsets: Indices, points: Floats, others: Floats, best: Indices
) -> None:
    for turn in range(len(boards)):
        phase = 1 if has_contact(*load_sides(boards, turn)) else 0
        top = -np.inf
        for row in range(offsets[turn], offsets[turn + 1]):
            off = after[row, WAITING, OFF]  # the mover waits in an afterstate
            score = others[phase, 0] * after[row, ON_ROLL, BAR] / 2
            score += others[phase, 1] * off / CHECKERS
            for line in range(BAR - 1):
                mine = after[row, WAITING, BAR - 1 - line]
                if after[row, ON_ROLL, line + 1] == 1:
                    score += points[phase, line, 0]
                if mine:
                    score += points[phase, line, min(mine, 2)]
                if mine == 3:
                    score += points[phase, line, 3]
                if mine > 3:
                    score += points[phase, line, 4] * (mine - 3) / 2
            if off == CHECKERS:
                score = np.inf
            if score > top:
                top = score
                best[turn] = row
