import dataclasses

import numpy as np
import pytest

import bg
from bg.engine.board import in_contact, turned
from bg.evaluation.endgame.bearoff import WithBearoff, in_table
from bg.evaluation.outcomes import WIN, BoardEvaluator, possible
from tests.evaluation.endgame.reference import rolling, side
from tests.helpers import frozen_model, played_turns, position


def outcomes(on_roll, waiting):
    return frozen_model().evaluator.evaluate(position(on_roll, waiting).board[None])[0]


class Guess(BoardEvaluator):
    def estimate(self, boards):
        allowed = possible(boards).astype(np.float32)
        return allowed / allowed.sum(axis=1, keepdims=True)


@pytest.fixture(scope="module")
def boards():
    played = played_turns("net")[0]
    return np.concatenate([played, turned(played)])


def test_a_last_checker_on_the_six_point_wins_27_times_in_36():
    assert outcomes({6: 1}, {1: 1}) == pytest.approx([27 / 36, 0, 0, 9 / 36, 0, 0])


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        ({6: 2, 3: 1}, {5: 1, 4: 1, 1: 1}),
        ({2: 3, 5: 1}, {1: 2, 3: 1, 6: 1}),
        ({1: 9}, {6: 2, 2: 2}),
    ],
)
def test_a_small_bearoff_is_solved_for_both_sides(mine, theirs):
    equity = bg.STANDARD.equity(outcomes(mine, theirs))
    assert equity == pytest.approx(rolling(side(mine), side(theirs), None), abs=3e-5)


def test_a_large_bearoff_is_close_to_that():
    mine, theirs = {1: 3, 2: 3, 6: 1}, {1: 2, 4: 1, 5: 2}
    equity = bg.STANDARD.equity(outcomes(mine, theirs))
    assert equity == pytest.approx(rolling(side(mine), side(theirs), None), abs=0.003)


def test_a_race_that_cannot_be_lost_is_won():
    assert outcomes({4: 1, 1: 2}, {18: 14}).tolist() == [1, 0, 0, 0, 0, 0]
    assert outcomes({18: 2}, {1: 2}).tolist() == [0, 0, 0, 1, 0, 0]
    assert outcomes({12: 2}, {1: 2})[WIN] > 0  # double sixes would do it


def test_any_estimate_stays_six_chances_and_only_races_change(boards):
    guessed = Guess().evaluate(boards)
    chances = WithBearoff(Guess()).evaluate(boards)
    assert (chances >= 0).all() and not chances[~possible(boards)].any()
    np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-6)
    assert not in_contact(boards[(chances != guessed).any(axis=1)]).any()


def test_the_network_has_no_say_in_what_is_not_taught_or_not_searched(boards):
    evaluator = frozen_model().evaluator
    for chosen in (in_table(boards), evaluator.settles(boards)):
        same = WithBearoff(Guess()).evaluate(boards) == evaluator.evaluate(boards)
        assert chosen.any() and same[chosen].all()


def test_a_board_has_the_same_chances_in_any_batch(boards):
    evaluator = frozen_model().evaluator
    races = np.flatnonzero(~in_contact(boards))
    alone = np.concatenate([evaluator.evaluate(boards[[row]]) for row in races])
    diluted = np.concatenate([boards, boards[:1].repeat(20 * len(races), axis=0)])
    assert (evaluator.evaluate(diluted)[races] == alone).all()
    assert (evaluator.evaluate(boards[races]) == alone).all()


def test_a_model_without_tables_uses_none():
    search = dataclasses.replace(frozen_model(), bearoff=False).search(bg.STANDARD)
    board = position({1: 10}, {1: 10}).board[None]
    assert (search.evaluate(board) == frozen_model().network.evaluate(board)).all()
    assert not search.valuer(bg.Stake().repeated(1)).knows_endings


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
