import numpy as np
import pytest

import bg
from bg.engine.dice import ALL_ROLLS, ROLL_CHANCES
from bg.engine.moves import MAX_PLAYS, expand
from bg.engine.position import read_position
from bg.evaluation.cache import Cached
from bg.evaluation.outcomes import BoardEvaluator
from bg.evaluation.ranking import Filter
from bg.evaluation.search import Lookahead, Search
from bg.evaluation.valuers import Cubeless
from bg.nn.model import Model
from bg.nn.pruner import least_kept
from tests.helpers import DEEP_PRUNER_NET, frozen_model, played_turns, position

EVERYTHING = [Filter(10_000, 10)] * 3


def static_equities(plays, rules):
    """For the side that made each play."""
    boards = np.array([play.after.board for play in plays])
    return -rules.equity(frozen_model().evaluator.evaluate(boards))


def expectimax(play, plies, rules):
    """A play's equity for its mover. A reply is chosen statically, and valued a ply less deep."""
    if play.points:
        return play.points
    if plies == 0:
        return static_equities([play], rules)[0]
    total = 0
    for dice, chance in zip(ALL_ROLLS.tolist(), ROLL_CHANCES, strict=True):
        replies = play.after.legal_plays(dice, rules)
        reply = replies[static_equities(replies, rules).argmax()]
        total -= chance * expectimax(reply, plies - 1, rules)
    return total


@pytest.mark.parametrize("rules", [bg.STANDARD, bg.CASUAL])
@pytest.mark.parametrize("plies", [0, 1, 2])
@pytest.mark.parametrize(
    "place",
    [position({20: 2, 8: 1, 6: 12}, {22: 1, 9: 2, 6: 12}), position({5: 1, 3: 2}, {23: 1, 2: 2})],
)
def test_unfiltered_search_is_plain_expectimax(place, plies, rules, monkeypatch):
    monkeypatch.setattr("bg.evaluation.scores._HASTE", 0.0)  # expectimax breaks no ties
    search = Search(frozen_model().evaluator, rules, plies, root_filters=EVERYTHING)
    ranking = search.rank(place.board[None], np.array([[6, 2]], np.int8))
    expected = [expectimax(play, plies, rules) for play in place.legal_plays((6, 2), rules)]
    np.testing.assert_allclose(rules.equity(ranking.outcomes), expected, atol=1e-4)
    assert (ranking.plies == plies).all()


def test_three_plies_are_plain_expectimax(monkeypatch):
    monkeypatch.setattr("bg.evaluation.scores._HASTE", 0.0)
    place = position({9: 1}, {23: 1})
    search = Search(frozen_model().evaluator, bg.STANDARD, 3, root_filters=EVERYTHING)
    ranking = search.rank(place.board[None], np.array([[2, 2]], np.int8))
    expected = [expectimax(play, 3, bg.STANDARD) for play in place.legal_plays((2, 2))]
    np.testing.assert_allclose(ranking.equities, expected, atol=1e-4)
    assert (ranking.plies == 3).all()


def test_filters_and_the_first_pass_cost_little():
    boards, rolls = (array[::5].copy() for array in played_turns("net"))
    model = frozen_model()
    full = Search(model.evaluator, bg.STANDARD, 1, root_filters=EVERYTHING).rank(boards, rolls)
    chosen = model.search(bg.STANDARD, 1).rank(boards, rolls).best()
    assert (full.scores[full.best()] - full.scores[chosen]).mean() < 0.001


@pytest.mark.parametrize("plies", [0, 1, 2])
def test_a_choice_does_not_depend_on_the_batch(plies):
    boards, rolls = (array[::40].copy() for array in played_turns())
    together = frozen_model().search(bg.STANDARD, plies).choose(boards, rolls)
    for row in range(len(boards)):
        alone = frozen_model().search(bg.STANDARD, plies).choose(boards[[row]], rolls[[row]])
        assert (alone.after == together.after[row]).all()
        assert (alone.outcomes == together.outcomes[row]).all()


def test_an_included_play_is_judged_at_full_depth():
    start = bg.Position.start()
    blunder = start.parse_play("6/3 6/5", (3, 1)).after.board
    search = frozen_model().search(bg.STANDARD, 2)
    ranking = search.rank(start.board[None], np.array([[3, 1]], np.int8), include=blunder[None])
    assert ranking.plies[(ranking.plays.after == blunder).all(axis=(1, 2))] == [2]


@pytest.mark.parametrize("rules", [bg.STANDARD, bg.CASUAL])
def test_a_shortlist_is_the_head_of_all_legal_plays(rules):
    boards, rolls = played_turns()
    pruner = frozen_model().pruner
    legal = expand(boards, rolls, rules)
    everything = Filter(np.diff(legal.offsets).max(), np.inf)
    whole = pruner.shortlist(boards, rolls, rules, everything, prunes_endings=True)
    assert (whole.offsets == legal.offsets).all()
    pairs = [
        set(zip(p.turns, map(np.ndarray.tobytes, p.after), strict=True)) for p in (whole, legal)
    ]
    assert pairs[0] == pairs[1]
    pruned = least_kept(boards) == 0
    first = pruner.shortlist(
        boards[pruned], rolls[pruned], rules, Filter(1, 0), prunes_endings=True
    )
    assert (first.after == whole.after[whole.offsets[:-1][pruned]]).all()


@pytest.mark.parametrize(
    ("left", "kept"), [({2: 2, 1: 2}, MAX_PLAYS), ({3: 8}, 6), ({3: 9}, 0), ({24: 2, 1: 1}, 0)]
)
def test_plays_are_spared_by_how_soon_the_other_side_can_finish(left, kept):
    assert least_kept(position({20: 1, 13: 14}, left).board[None]) == [kept]


@pytest.mark.parametrize("left", [{1: 1}, {2: 1, 1: 1}, {3: 2, 2: 2}])
@pytest.mark.parametrize("straggler", [19, 20, 21, 25])
def test_no_reply_is_pruned_when_a_backgammon_is_at_stake(left, straggler):
    boards = position({straggler: 1, 13: 3, 8: 3, 6: 4, 5: 4}, left).board[None]
    pruned, whole = (
        Lookahead(frozen_model().search(bg.STANDARD, first_pass=keep)).evaluate(boards)
        for keep in (Filter(1, 0), None)
    )
    assert pruned == pytest.approx(whole, abs=1e-6)  # tied plays come in another order


ENDINGS = [
    "YwEAQNV3ogAAAA",  # saving a gammon, with a tiny chance to win
    "9w0AAKh6D2IAAA",
    "7 6(5) 5(5) 4 3 2 1 / 1",
    "6(3) 5(3) 4(2) / 6(2) 5(3) 4(3) 2",
]


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_bad_pruner_changes_nothing_in_an_ending(ending):
    boards = read_position(ending)[0].board[None]
    evaluator = frozen_model().evaluator
    pruner = Model.load(DEEP_PRUNER_NET).pruner
    harsh = Filter(1, 0)
    for plies in (0, 1):
        pruned = Search(evaluator, bg.STANDARD, plies, pruner, harsh, reply_filter=harsh)
        whole = Search(evaluator, bg.STANDARD, plies)
        assert (pruned.equities(boards) == whole.equities(boards)).all()
        assert (pruned.equities_by_roll(boards) == whole.equities_by_roll(boards)).all()


def test_the_cache_asks_once_for_each_board():
    class Counting(BoardEvaluator):
        asked = 0

        def estimate(self, boards):
            self.asked += len(boards)
            return frozen_model().evaluator.estimate(boards)

    boards = np.unique(played_turns()[0], axis=0)[:50]
    slow = Counting()
    cached = Cached(Search(slow, bg.STANDARD))
    cached.appraise(np.concatenate([boards[:20], boards[:20]]), Cubeless(bg.STANDARD))
    assert (
        cached.appraise(boards, Cubeless(bg.STANDARD)).outcomes
        == frozen_model().evaluator.evaluate(boards)
    ).all()
    assert slow.asked == 50


def test_finished_games_are_scored_exactly():
    for waiting, margin in (({6: 14}, 1), ({6: 15}, 2), ({6: 14, 25: 1}, 3)):
        (play,) = position({1: 1}, waiting).legal_plays((6, 5))
        outcomes = frozen_model().evaluator.evaluate(play.after.board[None])[0]
        assert outcomes.tolist() == [outcome == 2 + margin for outcome in range(6)]


@pytest.mark.parametrize("plies", [1, 2])
def test_a_certain_result_stays_exact_in_a_look_ahead(plies):
    search = frozen_model().search(bg.STANDARD, plies)
    boards = bg.Position.from_id("/w0AAHAAAAAAAA").board[None]
    assert search.equities(boards).tolist() == [1]
    assert set(search.rank(boards, np.array([[2, 1]], np.int8)).equities.tolist()) == {1}


@pytest.mark.parametrize("straggler", [19, 20, 21, 25])
def test_a_backgammon_two_rolls_off_still_widens_the_shortlist(straggler):
    boards = position({straggler: 1, 13: 3, 8: 3, 6: 4, 5: 4}, {2: 4, 1: 4}).board[None]
    pruned, whole = (
        Lookahead(frozen_model().search(bg.STANDARD, first_pass=keep)).evaluate(boards)
        for keep in (Filter(1, 0), None)
    )
    assert bg.STANDARD.equity(pruned) == pytest.approx(bg.STANDARD.equity(whole), abs=0.01)
