"""Made-up starting positions, for what good play seldom reaches: back games, primes and stacks."""

import numpy as np
from numpy.typing import NDArray

from bg.engine.board import BAR, CHECKERS, HOME, OFF, START, Board, Boards
from bg.engine.dice import Keys


def starting_boards(keys: Keys, varied: NDArray[np.bool_]) -> Boards:
    """The usual start, or a made-up one for the games marked as varied."""
    boards = np.repeat(START[None], len(keys), axis=0)
    for game in np.flatnonzero(varied):
        boards[game] = varied_board(np.random.default_rng(keys[game]))
    return boards


def varied_board(rng: np.random.Generator) -> Board:
    """Each side may get anchors and a prime, and scatters the rest. One may be bearing off."""
    board = np.zeros_like(START)
    sides = rng.permutation(2)

    def place(side: int, point: int, checkers: int) -> None:
        if not board[1 - side, BAR - point]:
            board[side, point] += min(checkers, CHECKERS - board[side].sum())

    def scatter(side: int, reach: int) -> None:
        tallest = rng.choice([1, 2, 3, 6])
        while board[side].sum() < CHECKERS:
            place(side, int(rng.integers(reach)) + 1, int(rng.integers(tallest)) + 1)
            reach = min(reach + (rng.random() < 0.03), BAR - 1)  # the low points may all be taken

    if rng.random() < 0.3:
        board[sides[0], OFF] = rng.integers(13)
        scatter(sides[0], HOME)
    for side in sides:
        for point in rng.choice(range(BAR - HOME + 1, BAR), rng.integers(4), replace=False):
            place(side, point, rng.choice([1, 2, 2, 2, 3]))
    for side in sides:
        front = rng.integers(1, 6) if rng.random() < 0.8 else rng.integers(4, 15)
        for point in range(front, front + rng.integers(7)):
            place(side, point, 2)
    for side in sides:
        scatter(side, rng.choice([8, 13, 13, BAR - 1]))
    return board
