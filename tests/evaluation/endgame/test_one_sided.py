import numpy as np
import pytest

from bg.evaluation.endgame import one_sided
from tests.helpers import position


def board(home):
    return position(dict(enumerate(home, 1)), {1: 1}).board[None]


@pytest.mark.parametrize(
    ("home", "rolls"),
    [
        ((0, 0, 0, 0, 0, 1), 1.250),
        ((0, 0, 0, 0, 0, 2), 2.110),
        ((2, 2, 2, 2, 2, 2), 6.360),
        ((2, 2, 2, 3, 3, 3), 8.139),
        ((0, 0, 0, 3, 5, 7), 10.539),
        ((15, 0, 0, 0, 0, 0), 6.980),
        ((0, 0, 0, 0, 0, 15), 12.266),
    ],
)
def test_mean_rolls(home, rolls):
    assert one_sided.mean_rolls(board(home), 0)[0] == pytest.approx(rolls, abs=6e-4)


def test_every_home_has_its_own_row():
    indices = one_sided.home_indices(one_sided.boards_with(one_sided.all_homes()), 0)
    assert indices.tolist() == list(range(54_264))


def test_every_home_is_off_in_the_end():
    within = one_sided.table()[:, : one_sided.MEAN]
    assert (np.diff(within) >= 0).all()
    assert (within[:, -1] == 1).all()


def test_the_chances_of_being_off_within_n_rolls():
    row = one_sided.table()[one_sided.home_indices(board((5,)), 0)[0]]
    assert row[:4] == pytest.approx([0, 0, 11 / 36, 1])
