import pytest

from bg.engine.shots import shots
from tests.engine import reference
from tests.engine.positions import BAR, position, random_position

THROWS = [(first, second) for first in range(1, 7) for second in range(1, 7)]


def test_shots_at_a_blot_on_an_open_board():
    counts = [shots(position({20: 1}, {20 - pips: 1}).board) for pips in range(1, 13)]
    assert counts == [11, 12, 14, 15, 15, 17, 6, 6, 5, 3, 2, 3]


@pytest.mark.parametrize("closed", range(7))
def test_k_closed_points_keep_a_checker_on_the_bar_with_k_squared_throws(closed):
    before = position({BAR: 1}, {1: 1} | dict.fromkeys(range(19, 19 + closed), 2))
    assert sum(before.legal_plays(dice)[0].after.waiting[BAR] for dice in THROWS) == closed**2


def test_shots_at_one_of_two_blots():
    board = position({20: 1}, {19: 1, 9: 1}).board
    assert (shots(board, 19), shots(board, 9), shots(board, 15), shots(board)) == (11, 2, 0, 13)


def test_shots_agree_with_trying_every_throw():
    for seed in range(150):
        before = random_position(seed)
        hits = 0
        for dice in THROWS:
            state = (before.on_roll, before.waiting)
            dice = dice * 2 if dice[0] == dice[1] else dice
            hits += any(end[1][BAR] > state[1][BAR] for _, end in reference.sequences(state, dice))
        assert shots(before.board) == hits, before
