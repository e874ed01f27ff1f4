"""Where self-play starts, besides the opening position.

Made-up positions give what good play seldom reaches: stacks, primes far from home, and back games.
Surprises are positions of its own games that the network has yet to understand.
"""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from bg.engine.board import BAR, CHECKERS, HOME, OFF, START, Board, Boards, in_contact
from bg.engine.dice import Keys
from bg.engine.rules import Rules
from bg.evaluation.outcomes import BoardEvaluator, Outcomes
from bg.train.run.config import Stage

_SURPRISING = 0.03  # the share of positions that count as surprises
_LAST_POINT = BAR - 1
_MIDPOINT = 13

_Whole: TypeAlias = int | np.integer[Any]  # as numpy draws them


def starting_boards(keys: Keys, lots: NDArray[np.floating], stage: Stage) -> Boards:
    """Each game's lot, from 0 to 1, gives it a kind of made-up start, or else the usual one."""
    makers = [varied_board, containment_board, back_game_board, shuffled_board]
    shares = [stage.varied, stage.containment, stage.back_games, stage.shuffled]
    kinds = np.searchsorted(np.cumsum(shares), lots, side="right")
    boards = np.repeat(START[None], len(keys), axis=0)
    for game in np.flatnonzero(kinds < len(makers)):
        boards[game] = makers[kinds[game]](np.random.default_rng(keys[game]))
    return boards


def surprises(boards: Boards, targets: Outcomes, network: BoardEvaluator, rules: Rules) -> Boards:
    """The boards with contact whose targets are furthest from the network's own estimates."""
    gaps = np.abs(rules.equity(network.evaluate(boards) - targets)) * in_contact(boards)
    return boards[np.argsort(-gaps, kind="stable")[: math.ceil(_SURPRISING * len(boards))]]


def varied_board(rng: Generator) -> Board:
    """Each side may get anchors and a prime, and scatters the rest. One may be bearing off."""
    board = np.zeros_like(START)
    sides = rng.permutation(2)
    if rng.random() < 0.3:
        board[sides[0], OFF] = rng.integers(13)
        _scatter(board, sides[0], 1, HOME, rng)
    for side in sides:
        for point in rng.choice(range(BAR - HOME + 1, BAR), rng.integers(4), replace=False):
            _place(board, side, point, rng.choice([1, 2, 2, 2, 3]))
    for side in sides:
        front = rng.integers(1, 6) if rng.random() < 0.8 else rng.integers(4, 15)
        for point in range(front, front + rng.integers(7)):
            _place(board, side, point, 2)
    for side in sides:
        _scatter(board, side, 1, rng.choice([8, _MIDPOINT, _MIDPOINT, _LAST_POINT]), rng)
    return board


def containment_board(rng: Generator) -> Board:
    """Up to three stragglers behind a prime, which may stand anywhere and may have a gap."""
    board = np.zeros_like(START)
    holder, trapped = rng.permutation(2)
    length = rng.choice([3, 4, 5, 5, 6, 6, 6])
    front = rng.integers(2, BAR - HOME - length + 1)
    for point in range(front, front + length):
        _place(board, holder, point, 2 if rng.random() < 0.93 else rng.integers(2))
    for _ in range(rng.choice([1, 1, 1, 2, 2, 3])):
        _place(board, trapped, BAR - rng.integers(front), 1)

    if rng.random() < 0.4:
        board[trapped, OFF] = rng.integers(CHECKERS - board[trapped].sum())
    _scatter(board, trapped, 1, rng.choice([2, 3, 4, HOME, HOME, 9]), rng)
    _scatter(board, holder, front, rng.choice([front + length, _LAST_POINT]), rng)
    return board


def back_game_board(rng: Generator) -> Board:
    """Two or three anchors, with anything from no timing to plenty, against a side coming home."""
    board = np.zeros_like(START)
    holder, leader = rng.permutation(2)
    deep_points = range(BAR - HOME + 1, BAR)
    for point in rng.choice(deep_points, rng.choice([2, 2, 2, 3]), replace=False):
        _place(board, holder, point, 2)
    for _ in range(rng.integers(5)):
        _place(board, holder, rng.integers(deep_points.start, BAR + 1), 1)

    for point in range(4, 10):
        if point == HOME or rng.random() < 0.6:
            _place(board, leader, point, 2)
    if rng.random() < 0.35:
        _place(board, leader, rng.integers(18, BAR), rng.integers(1, 3))
    for point in (6, 5, 4, 8)[: rng.integers(1, 5)]:
        _place(board, holder, point, 2)
    _scatter(board, leader, 4, rng.choice([8, _MIDPOINT, _MIDPOINT, 16]), rng)
    _scatter(board, holder, rng.choice([2, 4, HOME]), rng.choice([8, _MIDPOINT, 18]), rng)
    return board


def shuffled_board(rng: Generator) -> Board:
    """Another opening position, the same for both sides. Most have more checkers back."""
    board = np.zeros_like(START)
    point = HOME
    while board[0].sum() < CHECKERS:
        checkers = rng.choice([1, 2, 2, 2, 2, 3, 4])
        _place(board, 0, point, checkers)
        _place(board, 1, point, checkers)
        point = int(rng.integers(HOME, BAR))
    return board


def _place(board: Board, side: _Whole, point: _Whole, checkers: _Whole) -> None:
    """As many of these checkers as the side has left, unless the other side is on that point."""
    if point == BAR or not board[1 - side, BAR - point]:
        board[side, point] += min(checkers, CHECKERS - board[side].sum())


def _scatter(board: Board, side: _Whole, lowest: _Whole, highest: _Whole, rng: Generator) -> None:
    """Place the rest of a side's checkers between these points."""
    tallest = rng.choice([1, 2, 3, 6])
    while board[side].sum() < CHECKERS:
        point = lowest + rng.integers(highest - lowest + 1)
        _place(board, side, point, rng.integers(tallest) + 1)
        highest = min(highest + (rng.random() < 0.03), _LAST_POINT)  # they may all be taken
