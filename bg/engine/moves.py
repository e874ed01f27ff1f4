"""The move generator.

Three facts keep it small. A step never changes which points are blocked. Any play can be made
with the rearmost checker first, so only that order is tried. And a step never takes another step
away, so with doubles every order plays the same number of dice.
"""

from typing import NamedTuple

import numpy as np

from bg.compiled.bits import highest_bit, up_to, widen
from bg.compiled.jit import brief_kernel, inline, kernel
from bg.compiled.simd import Vector, bits, load, store
from bg.engine.board import (
    BAR,
    BOARD_SIZE,
    HOME,
    OFF,
    SIDE_SIZE,
    Board,
    Boards,
    Indices,
    empty_boards,
    load_sides,
    made_points,
    mirrored,
    occupied,
)
from bg.engine.dice import NO_KEYS, Keys, Rolls, fraction
from bg.engine.rules import Rules

MAX_PLAYS = 3060  # the ways to give four steps to fifteen checkers

_ONE_CHECKER = np.eye(SIDE_SIZE, dtype=np.int8)
# Row p takes the other side's blot from my point p to its bar. Row OFF does nothing.
_HIT = _ONE_CHECKER[BAR] - _ONE_CHECKER[BAR::-1]


class Plays(NamedTuple):
    """The afterstates of a batch of turns: each result, with the next player on roll."""

    after: Boards
    offsets: Indices  # turn i has the results after[offsets[i] : offsets[i + 1]], at least one

    @property
    def turns(self) -> Indices:
        """The turn that each result belongs to."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))


@inline
def step_sources(mine: Vector, blocked: int, die: int) -> int:
    """A mask of the points from which the die can be played."""
    checkers = occupied(mine)
    if checkers >> BAR:
        checkers = 1 << BAR
    movable = checkers & ~(blocked << die) & ~up_to(die)
    if checkers <= up_to(HOME):
        movable |= checkers & 1 << min(die, highest_bit(checkers))
    return movable


@inline
def is_listed(mine: Vector, theirs: Vector, results: Boards, start: int, end: int) -> bool:
    """Whether these two sides, the mover first, are among some rows of afterstates."""
    for row in range(start, end):
        listed_theirs, listed_mine = load_sides(results, row)
        if not bits(listed_mine != mine) | bits(listed_theirs != theirs):
            return True
    return False


@inline
def take_step(mine: Vector, theirs: Vector, source: int, die: int) -> tuple[Vector, Vector]:
    """Both sides after one legal step, the mover first."""
    target = max(source - die, OFF)
    hit = target * (occupied(theirs) >> (BAR - target) & 1)
    mine -= load(_ONE_CHECKER, source * SIDE_SIZE, SIDE_SIZE)
    mine += load(_ONE_CHECKER, target * SIDE_SIZE, SIDE_SIZE)
    return mine, theirs + load(_HIT, hit * SIDE_SIZE, SIDE_SIZE)


@inline
def write_result(after: Boards, row: int, mine: Vector, theirs: Vector) -> int:
    """Write a result with the other side on roll. Like all writers here, return the next row."""
    store(after, row * BOARD_SIZE, theirs)
    store(after, row * BOARD_SIZE + SIDE_SIZE, mine)
    return row + 1


@inline
def _write_if_new(after: Boards, first: int, end: int, mine: Vector, theirs: Vector) -> int:
    if is_listed(mine, theirs, after, first, end):
        return end
    return write_result(after, end, mine, theirs)


@inline
def _write_doubles(
    mine: Vector, theirs: Vector, blocked: int, die: int, after: Boards, end: int
) -> int:
    """Steps go from back to front, which reaches each result exactly once."""
    start = end
    firsts = step_sources(mine, blocked, die)
    while firsts:
        first = highest_bit(firsts)
        firsts ^= 1 << first
        mine1, theirs1 = take_step(mine, theirs, first, die)
        seconds = step_sources(mine1, blocked, die)
        if not seconds:
            end = write_result(after, end, mine1, theirs1)
        seconds &= up_to(first)
        while seconds:
            second = highest_bit(seconds)
            seconds ^= 1 << second
            mine2, theirs2 = take_step(mine1, theirs1, second, die)
            thirds = step_sources(mine2, blocked, die)
            if not thirds:
                end = write_result(after, end, mine2, theirs2)
            thirds &= up_to(second)
            while thirds:
                third = highest_bit(thirds)
                thirds ^= 1 << third
                mine3, theirs3 = take_step(mine2, theirs2, third, die)
                fourths = step_sources(mine3, blocked, die)
                if not fourths:
                    end = write_result(after, end, mine3, theirs3)
                fourths &= up_to(third)
                while fourths:
                    fourth = highest_bit(fourths)
                    fourths ^= 1 << fourth
                    mine4, theirs4 = take_step(mine3, theirs3, fourth, die)
                    end = write_result(after, end, mine4, theirs4)
    return end if end > start else write_result(after, end, mine, theirs)


@inline
def _write_both_dice(
    mine: Vector, theirs: Vector, blocked: int, high: int, low: int, after: Boards, end: int
) -> int:
    by_high = step_sources(mine, blocked, high)
    by_low = step_sources(mine, blocked, low)
    firsts = by_high | by_low
    while firsts:
        first = highest_bit(firsts)
        firsts ^= 1 << first
        twins = end  # equal results start from the same point
        for die, other, allowed in ((high, low, by_high), (low, high, by_low)):
            if not allowed >> first & 1:
                continue
            mine1, theirs1 = take_step(mine, theirs, first, die)
            seconds = step_sources(mine1, blocked, other) & up_to(first)
            while seconds:
                second = highest_bit(seconds)
                seconds ^= 1 << second
                mine2, theirs2 = take_step(mine1, theirs1, second, other)
                # The second order can repeat the first only in these three ways.
                if die == low and (second in (first, first - die) or second <= high):
                    end = _write_if_new(after, twins, end, mine2, theirs2)
                else:
                    end = write_result(after, end, mine2, theirs2)
    return end


@inline
def _write_one_die(
    mine: Vector,
    theirs: Vector,
    blocked: int,
    dice: tuple[int, int],
    after: Boards,
    start: int,
    end: int,
) -> int:
    """The plays of the first die that leave no way to play the second."""
    sources = step_sources(mine, blocked, dice[0])
    while sources:
        source = highest_bit(sources)
        sources ^= 1 << source
        mine1, theirs1 = take_step(mine, theirs, source, dice[0])
        if not step_sources(mine1, blocked, dice[1]):
            end = _write_if_new(after, start, end, mine1, theirs1)
    return end


@inline
def write_plays(
    mine: Vector, theirs: Vector, die: int, other: int, forced_dice: bool, after: Boards, start: int
) -> int:
    """Write every distinct result of one turn from `after[start]` on, and return the end."""
    blocked = mirrored(made_points(theirs))
    high = widen(max(die, other))
    low = widen(min(die, other))
    if high == low:
        return _write_doubles(mine, theirs, blocked, high, after, start)
    end = _write_both_dice(mine, theirs, blocked, high, low, after, start)
    for dice in ((high, low), (low, high)):
        if end == start or not forced_dice:
            end = _write_one_die(mine, theirs, blocked, dice, after, start, end)
    return end if end > start else write_result(after, end, mine, theirs)


@kernel
def _expand(
    boards: Boards,
    rolls: Rolls,
    forced_dice: bool,
    keys: Keys,
    after: Boards,
    offsets: Indices,
    done: int,
) -> int:
    """Go on from turn `done` while there is room. Given `keys`, keep one random result a turn."""
    while done < len(boards) and offsets[done] + MAX_PLAYS <= len(after):
        mine, theirs = load_sides(boards, done)
        start = offsets[done]
        end = write_plays(mine, theirs, rolls[done, 0], rolls[done, 1], forced_dice, after, start)
        if len(keys):
            drawn = start + int(fraction(keys[done], 0) * (end - start))
            theirs, mine = load_sides(after, drawn)
            end = write_result(after, start, mine, theirs)
        done += 1
        offsets[done] = end
    return done


def expand(boards: Boards, rolls: Rolls, rules: Rules) -> Plays:
    """Every distinct afterstate of each board's roll. A turn with no legal move has one."""
    after = empty_boards(32 * len(boards) + MAX_PLAYS)
    offsets = np.zeros(len(boards) + 1, np.int64)
    done = _expand(boards, rolls, rules.forced_dice, NO_KEYS, after, offsets, 0)
    while done < len(boards):  # there was no room for more
        written = after[: offsets[done]]
        after = empty_boards(2 * len(after))
        after[: len(written)] = written
        done = _expand(boards, rolls, rules.forced_dice, NO_KEYS, after, offsets, done)
    return Plays(after[: offsets[-1]], offsets)


def random_afterstates(boards: Boards, rolls: Rolls, rules: Rules, keys: Keys) -> Boards:
    """One of each turn's afterstates, all equally likely, drawn from the turn's stream."""
    after = empty_boards(len(boards) + MAX_PLAYS)
    offsets = np.zeros(len(boards) + 1, np.int64)
    _expand(boards, rolls, rules.forced_dice, keys, after, offsets, 0)
    return after[: len(boards)].copy()


@brief_kernel
def _single_steps(board: Board, die: int, results: Boards) -> int:
    mine, theirs = load_sides(board, 0)
    sources = step_sources(mine, mirrored(made_points(theirs)), die)
    for source in range(1, BAR + 1):
        if sources >> source & 1:
            mine1, theirs1 = take_step(mine, theirs, source, die)
            write_result(results, source, theirs1, mine1)
    return sources


def single_steps(board: Board, die: int) -> dict[int, Board]:
    """Each point that one die can move from, rearmost first, with the mover still on roll after."""
    results = empty_boards(BAR + 1)
    sources = _single_steps(board, die, results)
    return {source: results[source] for source in range(BAR, OFF, -1) if sources >> source & 1}
