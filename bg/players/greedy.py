"""The bot that moves one die at a time, without planning the next or counting the race."""

import numpy as np

from bg.compiled.bits import count_bits, highest_bit, widen
from bg.compiled.jit import inline, kernel
from bg.compiled.simd import Vector
from bg.engine.board import (
    BAR,
    OFF,
    POINTS_MASK,
    SLOTS,
    Boards,
    Indices,
    empty_boards,
    load_sides,
    made_points,
    mirrored,
    occupied,
    weighted,
)
from bg.engine.dice import Rolls
from bg.engine.moves import expand, is_listed, step_sources, take_step, write_result
from bg.players.base import Player
from bg.players.turns import Turns

# What it likes, and by how much.
_BORNE_OFF = 10
_MADE_POINT = 3
_OWN_BLOT = -2
_OWN_ON_BAR = -5
_ENEMY_BLOT = 1
_OFF_THE_BOARD = (_BORNE_OFF * (SLOTS == OFF) + _OWN_ON_BAR * (SLOTS == BAR)).astype(np.int16)
_NO_STEP = -1000


class GreedyPlayer(Player):
    """Of equally good steps it takes the one with the larger die, then the rearmost."""

    name = "greedy"

    def choose(self, turns: Turns) -> Boards:
        turns.check()
        legal = expand(turns.boards, turns.rolls, turns.rules)
        chosen = empty_boards(len(turns.boards))
        _choose(turns.boards, turns.rolls, legal.after, legal.offsets, chosen)
        return chosen


@inline
def _blots(side: Vector) -> int:
    return count_bits(occupied(side) & ~made_points(side) & POINTS_MASK)


@inline
def _liking(mine: Vector, theirs: Vector) -> int:
    liking = weighted(mine, _OFF_THE_BOARD) + _MADE_POINT * count_bits(made_points(mine))
    return liking + _OWN_BLOT * _blots(mine) + _ENEMY_BLOT * _blots(theirs)


@kernel
def _choose(boards: Boards, rolls: Rolls, legal: Boards, offsets: Indices, chosen: Boards) -> None:
    for row in range(len(boards)):
        mine, theirs = load_sides(boards, row)
        blocked = mirrored(made_points(theirs))
        first = widen(rolls[row, 0])
        second = widen(rolls[row, 1])
        high = max(first, second)
        low = min(first, second)

        for _ in range(4 if high == low else 2):
            best = _NO_STEP
            best_source = 0
            best_die = 0
            for die, other in ((high, low), (low, high)):
                sources = step_sources(mine, blocked, die)
                while sources:
                    source = highest_bit(sources)
                    sources ^= 1 << source
                    next_mine, next_theirs = take_step(mine, theirs, source, die)
                    liking = _liking(next_mine, next_theirs)
                    # A step may strand the other die only if the rules let the turn end there.
                    if liking > best and (
                        step_sources(next_mine, blocked, other)
                        or is_listed(next_mine, next_theirs, legal, offsets[row], offsets[row + 1])
                    ):
                        best = liking
                        best_source = source
                        best_die = die

            if best == _NO_STEP:
                break
            mine, theirs = take_step(mine, theirs, best_source, best_die)
            high = low = high + low - best_die  # only the other die is left

        write_result(chosen, row, mine, theirs)
