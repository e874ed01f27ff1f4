"""Where self-play starts, besides the opening position.

Made-up positions give what good play seldom reaches: back games, primes and stacks. Surprises are
positions of its own games that the network has yet to understand.
"""

import math

import numpy as np
from numpy.typing import NDArray

from bg.engine.board import BAR, CHECKERS, HOME, OFF, START, Board, Boards, in_contact
from bg.engine.dice import Keys
from bg.engine.rules import Rules
from bg.evaluation.outcomes import Evaluator, Outcomes

_SURPRISING = 0.03  # the share of positions that count as surprises


def starting_boards(keys: Keys, varied: NDArray[np.bool_]) -> Boards:
    """The usual start, or a made-up one for the games marked as varied."""
    boards = np.repeat(START[None], len(keys), axis=0)
    for game in np.flatnonzero(varied):
        boards[game] = varied_board(np.random.default_rng(keys[game]))
    return boards


def surprises(boards: Boards, targets: Outcomes, network: Evaluator, rules: Rules) -> Boards:
    """The boards with contact whose targets are furthest from the network's own estimates."""
    gaps = np.abs(rules.equity(network.evaluate(boards) - targets)) * in_contact(boards)
    return boards[np.argsort(-gaps, kind="stable")[: math.ceil(_SURPRISING * len(boards))]]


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
