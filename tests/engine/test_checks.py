import numpy as np
import pytest

from bg.engine.board import START, make_board
from bg.engine.checks import checked_boards, public_boards
from bg.engine.position import Play, Position
from bg.errors import PositionError

GOOD = public_boards(np.stack([START] * 3))


@pytest.mark.parametrize("form", [np.int8, np.uint8, np.int64, np.float32])
def test_boards_go_both_ways(form):
    assert (checked_boards(GOOD.astype(form)[::-1]) == START).all()
    assert checked_boards(GOOD.tolist()).shape == (3, 2, 32)
    assert checked_boards(GOOD[:0]).shape == (0, 2, 32)


@pytest.mark.parametrize("count", [-1, 4, 5.5, 261, np.nan, np.inf])
def test_an_impossible_count_names_its_row(count):
    boards = GOOD.astype(float)
    boards[2, 1, 6] = count
    with pytest.raises(ValueError, match="row 2"):
        checked_boards(boards)


@pytest.mark.parametrize("boards", [None, "x", GOOD[0], START[None], [[1], [1, 2]], GOOD > 0])
def test_what_is_no_batch_is_refused(boards):
    with pytest.raises(PositionError, match="shape"):
        checked_boards(boards)


def test_damaged_boards_are_judged_as_typed_ones_are():
    random = np.random.default_rng(1)
    verdicts = set()
    for _ in range(1000):
        board = START.copy()
        for side, target in random.integers(0, (2, 28), (random.integers(1, 4), 2)):
            board[side, random.choice([6, 8, 13, 24])] -= 1
            board[side, target] += random.choice([1] * 9 + [-5, 40])
        try:
            sound = (make_board(*board[:, 1:26].tolist()) == board).all()
        except PositionError:
            sound = False
        verdicts.add(bool(sound))
        if sound:
            assert (Position.from_board(board).board == board).all()
        else:
            with pytest.raises(PositionError):
                Position.from_board(board)
    assert verdicts == {True, False}


@pytest.mark.parametrize("side", [[15] + [0] * 25, [2] * 7 + [0] * 18 + [1]])
def test_a_game_that_nobody_can_play_is_refused(side):
    with pytest.raises(PositionError, match=r"empty|closed out"):
        checked_boards([[side, side]])


@pytest.mark.parametrize("dice", [(0, 0), (100, -100), (1, 2, 3)])
def test_a_made_up_play_has_its_dice_checked(dice):
    with pytest.raises(ValueError, match="dice must be"):
        str(Play(Position.start(), dice, Position.start()))
