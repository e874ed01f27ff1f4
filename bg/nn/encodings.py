"""A network's inputs.

Every input is a small count, such as checkers, pips or throws out of 36, held in one byte. The
network multiplies it by a fixed scale to bring it near 0 to 1. The `raw` inputs are TD-Gammon's
198, and `extended` adds what a player would count over the board.

Stored models depend on these definitions. To change one, add a new encoding with a new name.
"""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bg.compiled.bits import count_bits, highest_bit, lowest_bit, up_to, widen
from bg.compiled.jit import inline, kernel
from bg.compiled.simd import Vector, bits, load, store, where
from bg.engine.board import (
    BAR,
    BOARD_SIZE,
    HOME,
    OFF,
    ON_ROLL,
    POINTS_MASK,
    SIDE_SIZE,
    SLOTS,
    WAITING,
    Boards,
    has_contact,
    load_sides,
    made_points,
    mirrored,
    occupied,
    weighted,
)
from bg.engine.dice import ALL_ROLLS, ROLL_WAYS
from bg.engine.shots import landings, roll_dice, ways

Counts: TypeAlias = NDArray[np.uint8]

POINTS = 24
# Name -> scale, in the order of the inputs. Each group stands once a side, the side on roll first.
_POINT_UNITS = {"blot": 1, "two or more": 1, "three or more": 1, "excess over three": 1 / 2}
_RAW = {"on the bar": 1 / 2, "borne off": 1 / 15, "on roll": 1}
_RACE = {
    "rearmost checker": 1 / 24,
    "pips": 1 / 128,
    "pips to bring everyone home": 1 / 64,
    "crossovers to bring everyone home": 1 / 16,
    "pips wasted on low points and gaps": 1 / 12,
    "has one off": 1,
    "has one on the bar": 1,
    "pips to leave the enemy's home": 1 / 16,
}
_CONTACT = {
    "throws that hit": 1 / 24,
    "throws that could hit two blots": 1 / 16,
    "pips the hits would cost, times 8": 1 / 96,
    "throws with no move": 1 / 36,
    "throws that make a new point from the 8 down": 1 / 24,
    "closed home points, squared": 1 / 25,
    "longest prime, squared": 1 / 25,
    "enemy blots ahead": 1 / 4,
    "best anchor": 1 / 6,
    "anchors beyond the first": 1,
    "pips to break contact": 1 / 128,
    "spare pips before the back checkers must go": 1 / 96,
    "mobility, over 32": 1 / 64,
    "throws that free the rearmost checker": 1 / 36,
    "fewest throws that free a checker on the enemy's side": 1 / 36,
    "the same, squared, over 8": 1 / 162,
    "checkers from the 11 down to the 3": 1 / 12,
}
# These stand once.
_PAIR = {"contact is over": 1, "race lead, squashed hard": 1 / 255, "race lead": 1 / 255}
_SHOT_SCALE = 1 / 16  # for each point: throws with which the side on roll hits a blot there

_RAW_START = 2 * POINTS * len(_POINT_UNITS)
_RACE_START = _RAW_START + 2 * len(_RAW)
_CONTACT_START = _RACE_START + 2 * len(_RACE)
_PAIR_START = _CONTACT_START + 2 * len(_CONTACT)
_SHOTS_START = _PAIR_START + len(_PAIR)
_UNITS = len(_POINT_UNITS)
_RAW_SIZE = len(_RAW)
_RACE_SIZE = len(_RACE)
_CONTACT_SIZE = len(_CONTACT)
_SCALES = np.concatenate(
    [
        np.repeat([*_POINT_UNITS.values()] * 2, POINTS),
        [*_RAW.values()] * 2,
        [*_RACE.values()] * 2,
        [*_CONTACT.values()] * 2,
        [*_PAIR.values()],
        [_SHOT_SCALE] * POINTS,
    ]
).astype(np.float32)
ROW_SIZE = 320  # the inputs, padded with zeros to whole vectors


@dataclass(frozen=True)
class Encoding:
    name: str
    size: int

    @property
    def extended(self) -> bool:
        return self.size > _RACE_START

    @property
    def scales(self) -> NDArray[np.float32]:
        return _SCALES[: self.size].copy()

    def counts(self, boards: Boards) -> NDArray[Any]:
        """The inputs before scaling, in shape (n, size)."""
        rows = np.empty((len(boards), ROW_SIZE), np.uint8)
        write_counts(boards, self.extended, rows)
        return rows[:, : self.size]


RAW = Encoding("raw", _RACE_START)
EXTENDED = Encoding("extended", len(_SCALES))
ENCODINGS = {encoding.name: encoding for encoding in (RAW, EXTENDED)}


def _escape_table() -> NDArray[np.uint8]:
    """Throws with which one checker can play both dice, by the blocks in the 12 pips ahead.

    Bit i of the index is set if the point 12 - i pips ahead is blocked.
    """
    masks = np.arange(1 << 12)
    table = np.zeros(len(masks), np.uint8)

    def is_open(pips: int) -> NDArray[np.bool_]:
        return np.asarray((masks >> (12 - pips)) & 1 == 0)

    for (high, low), throws in zip(ALL_ROLLS.tolist(), ROLL_WAYS.tolist(), strict=True):
        table += np.uint8(throws) * ((is_open(high) | is_open(low)) & is_open(high + low))
    return table


_ESCAPES = _escape_table()
_PIPS_TO_HOME = np.maximum(SLOTS - HOME, 0)
_CROSSOVERS = np.maximum(SLOTS - 1, 0) // 6
_PIPS_TO_LEAVE = np.maximum(SLOTS - (POINTS - HOME), 0)
_IN_THE_ZONE = ((SLOTS >= 3) & (SLOTS <= 11)).astype(np.int16)
# Row p: each slot's pips to reach point p.
_PIPS_TO_REACH = np.maximum(SLOTS - SLOTS[:, None], 0)
_SLOT_BYTES = SLOTS.astype(np.int8)
_HOME_MASK = (1 << HOME + 1) - 2
_ANCHOR_MASK = 0b1111111 << 18  # the enemy's home and bar point
_LEAD_STEPS = 512  # of the two squashing curves, which span -8 to 8
_LEADS = np.linspace(-8, 8, _LEAD_STEPS + 1)
_SQUASHED = np.rint(255 / (1 + np.exp(-np.outer([2.0, 0.6], _LEADS)))).astype(np.uint8)


@inline
def _write(counts: Counts, row: int, start: int, values: tuple[int, ...]) -> None:
    for index in range(len(values)):
        counts[row, start + index] = min(values[index], 255)


@inline
def _write_raw(boards: Boards, row: int, side: int, counts: Counts) -> None:
    start = row * ROW_SIZE + side * _UNITS * POINTS
    for first in (0, POINTS - 16):  # two overlapping vectors cover the 24 points
        checkers = load(boards, row * BOARD_SIZE + side * SIDE_SIZE + 1 + first, 16)
        one = checkers * 0 + 1
        store(counts, start + first, where(checkers < 2, checkers, 0))
        store(counts, start + first + POINTS, where(checkers > 1, one, 0))
        store(counts, start + first + 2 * POINTS, where(checkers > 2, one, 0))
        store(counts, start + first + 3 * POINTS, where(checkers > 3, checkers - 3, 0))
    values = (widen(boards[row, side, BAR]), widen(boards[row, side, OFF]), 1 - side)
    _write(counts, row, _RAW_START + side * _RAW_SIZE, values)


@inline
def _write_race(boards: Boards, row: int, side: int, mine: Vector, counts: Counts) -> int:
    """Returns the side's pips with the waste added."""
    checkers = occupied(mine)
    pips = weighted(mine, SLOTS)
    rearmost = highest_bit(checkers)
    # As in the Keith count: stacks on the low points, and gaps on the high ones.
    waste = 2 * max(boards[row, side, 1] - 1, 0) + max(boards[row, side, 2] - 1, 0)
    waste += max(boards[row, side, 3] - 3, 0) + count_bits(~checkers & 0b1110000)
    values = (
        rearmost,
        pips,
        weighted(mine, _PIPS_TO_HOME),
        weighted(mine, _CROSSOVERS),
        waste,
        min(boards[row, side, OFF], 1),
        checkers >> BAR,
        weighted(mine, _PIPS_TO_LEAVE),
    )
    _write(counts, row, _RACE_START + side * _RACE_SIZE, values)
    return int(pips + waste)


@inline
def _escapes(blocked: int, point: int) -> int:
    return widen(_ESCAPES[blocked << 12 >> point & 0xFFF])


@inline
def _longest_run(points: int) -> int:
    length = 0
    for _ in range(6):
        length += points != 0
        points &= points >> 1
    return length


@inline
def _write_contact(
    boards: Boards, row: int, side: int, mine: Vector, theirs: Vector, counts: Counts
) -> None:
    """All masks are in this side's numbering."""
    checkers = occupied(mine)
    points = made_points(mine)
    enemies = mirrored(occupied(theirs))
    blocked = mirrored(made_points(theirs))
    rearmost = highest_bit(checkers)
    last_enemy = lowest_bit(enemies)
    blots = enemies & POINTS_MASK & ~blocked & up_to(rearmost)

    reach = landings(checkers, boards[row, side, BAR], blocked)
    hits = reach & blots
    hitting = 0
    pips_lost = 0
    remaining = blots
    while remaining:  # the blot with the most to lose first
        point = highest_bit(remaining)
        remaining ^= 1 << point
        rolls = bits(hits & 1 << point != 0)
        pips_lost += point * ways(rolls & ~hitting)
        hitting |= rolls
        if side == ON_ROLL:
            counts[row, _SHOTS_START + point - 1] = ways(rolls)

    # A point is made by covering a blot, or by bringing two checkers at once.
    high, low, _ = roll_dice()
    wanted = up_to(8) & ~points
    together = checkers >> high & checkers >> low & where(high != low, reach, 0)
    together |= points >> high & where(high != low, reach * 0, reach)
    making = (reach & checkers | together * (1 - (checkers >> BAR))) & wanted

    mobility = 0
    outside = checkers & ~up_to(HOME)
    while outside:
        point = lowest_bit(outside)
        outside &= outside - 1
        mobility += boards[row, side, point] * (point - HOME) * _escapes(blocked, point)
    fewest = 36
    for point in range(15, BAR + 1):
        fewest = min(fewest, _escapes(blocked, point))

    anchors = points & _ANCHOR_MASK
    back = min(lowest_bit(anchors), rearmost)
    free_to_move = where(load(_SLOT_BYTES, 0, SIDE_SIZE) < back, mine, 0)
    values = (
        ways(hitting),
        ways(bits(hits & hits - 1 != 0)),
        pips_lost * 8 // 36,
        (36 - ways(bits(reach != 0))) * (rearmost > HOME),
        ways(bits(making != 0)),
        count_bits(points & _HOME_MASK) ** 2,
        _longest_run(points) ** 2,
        count_bits(blots),
        max(BAR - lowest_bit(anchors), 0),
        max(count_bits(anchors) - 1, 0),
        weighted(mine, _PIPS_TO_REACH[max(last_enemy - 1, 0)]),
        weighted(free_to_move, _PIPS_TO_REACH[4]),
        mobility // 32,
        _escapes(blocked, rearmost),
        fewest,
        fewest * fewest // 8,
        weighted(mine, _IN_THE_ZONE),
    )
    _write(counts, row, _CONTACT_START + side * _CONTACT_SIZE, values)


@kernel
def write_counts(boards: Boards, extended: bool, counts: Counts) -> None:
    """Fill one row of ROW_SIZE counts for each board."""
    for row in range(len(boards)):
        for index in range(_RAW_START, ROW_SIZE):
            counts[row, index] = 0
        mine, theirs = load_sides(boards, row)
        contact = has_contact(mine, theirs)
        lead = 4  # being on roll is worth half a roll
        total = 8
        for side in (ON_ROLL, WAITING):
            _write_raw(boards, row, side, counts)
            if extended:
                pips = _write_race(boards, row, side, mine, counts)
                lead += pips if side == WAITING else -pips
                total += pips
                if contact:
                    _write_contact(boards, row, side, mine, theirs, counts)
            mine, theirs = theirs, mine
        if extended:
            spread = lead / math.sqrt(total)  # a race's luck grows with the root of its length
            step = min(max(round((spread + 8) * (_LEAD_STEPS / 16)), 0), _LEAD_STEPS)
            counts[row, _PAIR_START] = not contact
            counts[row, _PAIR_START + 1] = _SQUASHED[0, step]
            counts[row, _PAIR_START + 2] = _SQUASHED[1, step]
