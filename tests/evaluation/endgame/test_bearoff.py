import numpy as np
import pytest

import bg
from bg.evaluation.endgame import bearoff
from bg.evaluation.outcomes import LOSE_BACKGAMMON, LOSE_GAMMON, WIN, WIN_BACKGAMMON, WIN_GAMMON
from tests.helpers import frozen_model, position


def outcomes(on_roll, waiting):
    return frozen_model().evaluator.evaluate(position(on_roll, waiting).board[None])[0]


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
    board = position(dict(enumerate(home, 1)), {1: 1}).board
    assert bearoff.mean_rolls(board[None], 0)[0] == pytest.approx(rolls, abs=6e-4)


def test_every_position_has_a_whole_distribution():
    table = bearoff.table()
    assert len(table) == 54_264
    np.testing.assert_allclose(table[:, : bearoff.MAX_ROLLS].sum(axis=1), 1, atol=1e-5)
    first_checker = table[:, bearoff._FIRST : bearoff._MEAN_LAST]
    np.testing.assert_allclose(first_checker.sum(axis=1), 1, atol=1e-5)


def test_a_last_checker_on_the_six_point_wins_27_times_in_36():
    assert outcomes({6: 1}, {1: 1}) == pytest.approx([27 / 36, 0, 0, 9 / 36, 0, 0])


def test_a_gammon_needs_the_last_checker_off_before_their_first():
    chances = outcomes({1: 3}, {1: 15})
    assert (chances[WIN_GAMMON], chances[WIN]) == pytest.approx((1 / 6, 5 / 6))
    assert outcomes({6: 15}, {1: 1})[LOSE_GAMMON] == pytest.approx(19 / 36)


def test_a_backgammon_needs_the_last_checker_off_before_the_stragglers_are_out():
    assert outcomes({23: 1, 8: 14}, {1: 2})[LOSE_BACKGAMMON] == pytest.approx(5 / 36)
    assert outcomes({1: 3}, {19: 1, 8: 14})[WIN_BACKGAMMON] == pytest.approx(1 / 6)
    assert outcomes({1: 3}, {19: 1, 8: 13})[WIN_BACKGAMMON] == 0


def test_a_race_that_cannot_be_lost_is_won():
    assert outcomes({4: 1, 1: 2}, {18: 14}).tolist() == [1, 0, 0, 0, 0, 0]
    assert outcomes({18: 2}, {1: 2}).tolist() == [0, 0, 0, 1, 0, 0]
    assert outcomes({12: 2}, {1: 2})[WIN] > 0  # double sixes would do it


def test_a_damaged_cache_is_computed_again(tmp_path, monkeypatch):
    expected = bearoff.table()
    monkeypatch.setattr(bearoff, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(bearoff, "compute_table", lambda: expected)
    bearoff.table.__wrapped__()
    (path,) = tmp_path.glob("bearoff-*")
    path.write_bytes(bytes(1000) + path.read_bytes()[1000:])
    assert (bearoff.table.__wrapped__() == expected).all()


@pytest.mark.parametrize("name", ["net", "net@1", "net@2"])
class TestDecidedGames:
    def test_a_lost_game_saves_the_gammon(self, name):
        play = bg.load_player(name).play(position({7: 1, 6: 14}, {1: 2}), (6, 1))
        assert play.after.waiting[0] == 1

    def test_a_lost_game_saves_the_backgammon(self, name):
        play = bg.load_player(name).play(position({21: 1, 8: 4, 6: 10}, {1: 2}), (2, 1))
        assert str(play) == "21/18"

    @pytest.mark.parametrize("rules", [bg.STANDARD, bg.CASUAL])
    def test_a_won_game_is_finished_the_shortest_way(self, name, rules):
        play = bg.load_player(name).play(position({4: 1, 2: 1, 1: 2}, {18: 14}), (2, 1), rules)
        assert str(play) == "2/off 1/off"
