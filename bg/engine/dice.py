"""Rolls, and the random streams that they come from.

A stream is a 64-bit key, and its n-th number is a hash of the key and n. Nothing is carried from
one draw to the next, so a game's dice depend only on (seed, game number, turn): not on the batch,
the worker, or what any player drew.
"""

import itertools
import numbers
import re
import secrets
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bg.compiled.jit import brief_kernel, inline
from bg.errors import InputError, quoted

Dice: TypeAlias = tuple[int, int]
Rolls: TypeAlias = NDArray[np.int8]  # shape (n, 2)
Keys: TypeAlias = NDArray[np.uint64]

ALL_ROLLS = np.array([(high, low) for high in range(1, 7) for low in range(1, high + 1)], np.int8)
ROLL_WAYS = np.where(ALL_ROLLS[:, 0] == ALL_ROLLS[:, 1], 1, 2)  # out of 36
ROLL_CHANCES = (ROLL_WAYS / 36).astype(np.float32)
OPENING_CHANCES = ((ROLL_WAYS - 1) / 15).astype(np.float32)  # no doubles
MAX_SEED = 2**63 - 1
NO_KEYS = np.empty(0, np.uint64)


def checked_dice(dice: Sequence[int]) -> Dice:
    try:
        both = tuple(itertools.islice(dice, 3))
        first, second = both
        if all(isinstance(die, numbers.Integral) and 1 <= int(die) <= 6 for die in both):
            return int(first), int(second)
    except (TypeError, ValueError):
        pass
    raise InputError(f"dice must be two whole numbers from 1 to 6, not {quoted(dice)}")


def parse_dice(text: str) -> Dice:
    """Read `31`, `3-1`, `3,1` or `3 1`."""
    match = re.fullmatch(r"\(?([1-6])[-\u2013,/ ]{0,3}([1-6])\)?:?", text.strip())
    if not match:
        raise InputError(f"dice must be two numbers from 1 to 6, such as 31, not {quoted(text)}")
    return int(match[1]), int(match[2])


def roll_indices(rolls: Rolls) -> NDArray[np.int64]:
    """Where each roll stands in ALL_ROLLS."""
    high = rolls.max(axis=-1).astype(np.int64)
    low = rolls.min(axis=-1)
    return np.asarray(high * (high - 1) // 2 + low - 1)


def checked_seed(seed: int | None) -> int:
    """The seed itself, or a fresh one for None."""
    if seed is None:
        return secrets.randbelow(2**31)
    if not isinstance(seed, numbers.Integral) or not 0 <= seed <= MAX_SEED:
        raise InputError(f"a seed must be a whole number from 0 to 2^63 - 1, not {quoted(seed)}")
    return int(seed)


@inline
def draw(key: np.uint64, index: int) -> np.uint64:
    """The stream's number at `index`, which can serve as the key of a new stream.

    It is SplitMix64 (Steele, Lea and Flood, 2014).
    """
    value = key + np.uint64(index + 1) * np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ value >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ value >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return value ^ value >> np.uint64(31)


@inline
def fraction(key: np.uint64, index: int) -> float:
    """The stream's number at `index`, as a fraction in [0, 1)."""
    return float((draw(key, index) >> np.uint64(11)) * 2.0**-53)


@brief_kernel
def _fill_fractions(keys: Keys, index: int, result: NDArray[np.float64]) -> None:
    for row in range(len(keys)):
        result[row] = fraction(keys[row], index)


@brief_kernel
def _fill_draws(keys: Keys, index: int, result: Keys) -> None:
    for row in range(len(keys)):
        result[row] = draw(keys[row], index)


def draws(keys: Keys, index: int) -> Keys:
    """Each stream's number at `index`."""
    result = np.empty(len(keys), np.uint64)
    _fill_draws(keys, index, result)
    return result


def uniform(keys: Keys, index: int = 0) -> NDArray[np.float64]:
    """Each stream's `fraction` at `index`."""
    result = np.empty(len(keys))
    _fill_fractions(keys, index, result)
    return result


def game_keys(seed: ArrayLike, games: ArrayLike) -> Keys:
    """One stream for each game number, or for each of several seeds."""
    seeds = np.array(seed, np.uint64, ndmin=1)
    return draws(draws(seeds, 0) + np.array(games, np.uint64, ndmin=1), 0)


@inline
def dice_of(key: np.uint64, turn: int, doubles: bool) -> tuple[np.int64, np.int64]:
    """A stream's dice on a turn."""
    number = np.int64(draw(key, 2 * turn) >> np.uint64(1))
    first = number % 6
    second = number // 6 % 6 if doubles else (first + 1 + number // 6 % 5) % 6
    return first + 1, second + 1


@brief_kernel
def _fill_rolls(keys: Keys, turn: int, doubles: bool, rolls: Rolls) -> None:
    for row in range(len(keys)):
        rolls[row, 0], rolls[row, 1] = dice_of(keys[row], turn, doubles)


def roll(keys: Keys, turn: int, opening: bool = False) -> Rolls:
    """Each game's dice on a turn. An opening roll is one die a side, and never a double."""
    rolls = np.empty((len(keys), 2), np.int8)
    _fill_rolls(keys, turn, not opening, rolls)
    return rolls


def player_keys(keys: Keys, turn: int) -> Keys:
    """Streams for a player's own choices on a turn. The dice take the even draws, these the odd."""
    return draws(keys, 2 * turn + 1)
