"""Positions for tests: written out by hand, or drawn at random."""

import random

from hypothesis import strategies as st

from bg import GammonError, Position

BAR = 25
ROLLS = [(high, low) for high in range(1, 7) for low in range(1, high + 1)]
CLOSED_BOARD = dict.fromkeys(range(19, 25), 2)


def position(mine, theirs):
    """Checkers by point, both in the numbering of the side on roll. 25 is either side's bar."""
    theirs = {BAR if point == BAR else BAR - point: count for point, count in theirs.items()}
    sides = ([side.get(point, 0) for point in range(1, BAR + 1)] for side in (mine, theirs))
    return Position.from_checkers(*sides)


def random_position(seed):
    """Far stranger than real games, with bars, primes and contact in the bear-off all common."""
    rng = random.Random(seed)
    while True:
        mine = {}
        theirs = {}
        reach = rng.choice([3, 6, 6, 7, 9, 13, 24, 24, 24])
        for _ in range(rng.randint(1, 7)):
            point = rng.randint(1, rng.choice([reach, 24]))
            theirs[point] = rng.choice([1, 1, 2, 2, 2, 3])
        free = [point for point in range(1, reach + 1) if point not in theirs]
        for point in rng.choices(free or [BAR], k=rng.choice([1, 2, 2, 3, 3, 5, 9, 13, 15])):
            mine[point] = mine.get(point, 0) + 1
        for side in (mine, theirs):
            if rng.random() < 0.2:
                side[BAR] = rng.choice([1, 1, 2, 3, 5])
        try:
            return position(mine, theirs)
        except GammonError:
            continue


any_position = st.integers(0, 2**32).map(random_position)
any_dice = st.tuples(st.integers(1, 6), st.integers(1, 6))
