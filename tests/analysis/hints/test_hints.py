import pytest

import bg
from bg.analysis.hints.api import hint
from bg.engine.position import Position
from bg.engine.rules import CASUAL, STANDARD
from bg.errors import IllegalPlayError, PositionError
from bg.evaluation.ranked_plays import rank_plays
from tests.helpers import position

START = Position.start()


@pytest.mark.parametrize("plies", [0, 1, 2])
def test_every_legal_play_is_ranked_from_the_movers_side(model, plies):
    ranked = rank_plays(model.search(STANDARD, plies), START, (3, 1))
    assert {each.play for each in ranked} == set(START.legal_plays((3, 1)))
    best = ranked[0]
    assert (str(best.play), best.loss, best.plies) == ("8/5 6/5", 0, plies)
    assert best.win > 0.5 and best.equity > 0
    for each in ranked:
        assert each.loss == pytest.approx(best.equity - each.equity, abs=1e-6)
        assert sum(each.chances[:3]) - sum(each.chances[3:]) == pytest.approx(each.equity, abs=1e-5)


def test_an_included_play_is_judged_at_full_depth(model):
    search = model.search(STANDARD, 2)
    poor = START.parse_play("6/3 6/5", (3, 1))
    for include, deep in ((None, False), (poor, True)):
        (judged,) = (e for e in rank_plays(search, START, (3, 1), include) if e.play == poor)
        assert (judged.plies == 2) == deep
    with pytest.raises(IllegalPlayError):
        rank_plays(search, START, (6, 5), poor)


def test_including_the_worst_play_moves_no_other(model):
    search = model.search(STANDARD, 1)
    *others, worst = [each.play for each in rank_plays(search, START, (3, 1))]
    order = [each.play for each in rank_plays(search, START, (3, 1), worst)]
    assert [play for play in order if play != worst] == others
    assert order.index(worst) >= len(others) - 2


@pytest.mark.parametrize(("rules", "points"), [(STANDARD, 2), (CASUAL, 1)])
def test_a_winning_play_is_scored_exactly(model, rules, points):
    search = model.search(rules, 1)
    (only,) = rank_plays(search, position({1: 1}, {8: 15}), (2, 1))
    assert (only.equity, only.chances, only.gammon) == (points, [1, 1, 0, 0, 0, 0], 1)
    with pytest.raises(PositionError, match="over"):
        rank_plays(search, only.play.after, (2, 1))


def test_named_plays_are_listed_at_full_depth_beside_the_best():
    named = ["6/3 6/5", START.parse_play("24/20", (3, 1))]
    found = hint(START, "31", plays=named, network="net@1")
    assert [(str(each.play), each.plies) for each in found.plays] == [
        ("8/5 6/5", 1),
        ("24/20", 1),
        ("6/5 6/3", 1),
    ]
    assert all("8/5 6/5 was better" in remark for remark in found.remarks.values())
    assert len(found.remarks) == 2 and "3 of 16 legal plays" in str(found)


def test_without_dice_a_hint_gives_the_chances():
    found = hint(position({1: 4}, {1: 1}))  # any double wins, and every other roll loses
    assert (found.dice, found.plays, found.cube) == (None, (), None)
    assert (found.win, found.equity) == pytest.approx((1 / 6, -2 / 3), abs=1e-6)
    assert found.cubeless_equity == pytest.approx(found.equity, abs=1e-6)


@pytest.mark.parametrize(
    ("checkers", "action"),
    [({6: 1, 1: 1}, "no double, take"), ({5: 1, 2: 1}, "double, take"), ({5: 1}, "double, pass")],
)
def test_a_last_roll_is_a_double_above_a_half_and_a_pass_above_three_quarters(checkers, action):
    found = hint(position(checkers, {1: 1}), cube=True, network="net@1")
    assert found.cube.double_take == pytest.approx(2 * (2 * found.win - 1), abs=1e-5)
    assert str(found).endswith(f"Best: {action}. This rests on net@1.")


def test_gammons_count_for_nothing_at_double_match_point():
    for each in hint(START, (3, 1), cube=bg.Stake.at(away=(1, 1)), network="net").plays:
        assert each.equity == pytest.approx(2 * each.win - 1, abs=1e-5)


@pytest.mark.parametrize(
    "bad",
    [
        {"position": 3},
        {"position": START.board},
        {"dice": (0, 7)},
        {"dice": 31},
        {"top": 0},
        {"top": 1.5},
        {"plays": [7]},
        {"plays": "8/4 6/4"},
        {"plays": START.legal_plays((6, 5))},
        {"plays": "8/5 6/5", "dice": None},
        {"cube": 2},
        {"cube": True, "rules": "casual"},
        {"network": "expert"},
    ],
)
def test_bad_arguments_are_value_errors(bad):
    with pytest.raises(ValueError):
        hint(**{"position": START, "dice": (3, 1), "network": "net", **bad})
