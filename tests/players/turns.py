"""Batches of turns for tests."""

import functools

import numpy as np

from bg.engine.dice import game_keys
from bg.players.turns import Turns
from tests.engine.positions import ROLLS, random_position

_random_position = functools.cache(random_position)


def random_turns(count, rules, seed=0):
    boards = np.array([_random_position(index).board for index in range(count)])
    rolls = np.array([ROLLS[index % 21][:: (-1) ** index] for index in range(count)], np.int8)
    return Turns(boards, rolls, rules, game_keys(seed, range(count)))


def repeated(position, dice, rules, count=300):
    """One turn many times, each with its own random stream."""
    boards = np.array([position.board] * count)
    rolls = np.array([dice] * count, np.int8)
    return Turns(boards, rolls, rules, game_keys(0, range(count)))
