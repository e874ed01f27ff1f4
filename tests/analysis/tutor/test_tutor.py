import numpy as np
import pytest

from bg.analysis.decisions import CubeToJudge, Decision, PlayToJudge, judge_cubes, judge_plays
from bg.analysis.review.game import review_game
from bg.analysis.tutor import remarks
from bg.analysis.tutor.outlook import Outlook, ReplyFinder
from bg.analysis.tutor.roll_reasons import Shots
from bg.engine.position import Position
from bg.engine.rules import CASUAL, STANDARD
from bg.engine.shots import shots
from bg.engine.stake import Stake
from bg.engine.step import Action
from bg.evaluation.ranked_plays import RankedPlay
from tests.formats.samples import random_game
from tests.helpers import position

START = Position.start()


def remark(judge, where, dice, text):
    where = Position.from_id(where) if isinstance(where, str) else where
    (decision,) = judge_plays(judge.search(STANDARD), [PlayToJudge(where.parse_play(text, dice))])
    return remarks.explain(decision, judge)


@pytest.mark.parametrize(
    ("where", "dice", "play", "reason"),
    [
        (START, (4, 2), "13/11 13/9", "It makes your 4-point"),
        ("4HPkASjgc/ABMA", (6, 2), "24/22 24/18", "builders"),
        ("d78DAACzuwMAAA", (4, 4), "5/1 4/off(3)", "no gap on your 2-point"),
        ("BwBAwN2zCQAAAA", (4, 1), "9/5* 3/2", "13 shots out of 36 at the blot on 5"),
        ("d24DAEJ33AYSAA", (5, 4), "13/4*", "Without the hit, it avoids 11 shots"),
        (position({13: 2, 6: 2}, {15: 1, 6: 2}), (2, 1), "6/4 6/5", "hits on your 10-point"),
        (position({6: 2, 2: 1, 1: 1}, {2: 4}), (2, 1), "6/3", "bears off 2 checkers"),
        (position({6: 1, 1: 1}, {1: 1}), (6, 1), "6/5/off", "wins the game at once"),
    ],
)
def test_the_tutor_names_the_reason_that_a_player_would(judge, where, dice, play, reason):
    assert reason in remark(judge.at_depth(2), where, dice, play)  # as `gammon hint` judges


def test_harmless_hits_on_back_checkers_are_not_counted(judge):
    after = Position.from_id("4HPhASjg68EBMA").parse_play("24/21 8/7", (3, 1)).after
    counted = Shots.of(Outlook.after(after.board, ReplyFinder(judge.at_depth(0).search(STANDARD))))
    assert counted.total == shots(after.board) == 36
    assert 0 < counted.costly <= 18
    assert "36 shots" not in remark(judge, "4HPhASjg68EBMA", (3, 1), "13/10 8/7")


def test_the_blot_next_turn_is_counted_by_its_rolls(judge):
    where = Position.from_id("69YAADzungAAAA")
    again = where.parse_play("6/4 3/off", (3, 2)).after.turned()
    rolls = [(high, low) for high in range(1, 7) for low in range(1, 7)]
    blotting = sum(all(shots(play.after.board) for play in again.legal_plays(r)) for r in rolls)
    text = remark(judge, where, (3, 2), "6/4 3/off")
    assert f"leaves a shot next turn with no roll instead of {blotting}." in text


@pytest.mark.parametrize("rules", [STANDARD, CASUAL])
def test_remarks_on_a_random_game_are_short_and_seldom_vague(judge, rules):
    mistakes = review_game(random_game(3, rules=rules), judge).mistakes[-15:]
    texts = [remarks.explain(mistake, judge) for mistake in mistakes]
    assert len(texts) == 15 and sum(remarks.VAGUE in text for text in texts) <= 1
    assert all(text.isascii() and len(text) < 280 for text in texts)


@pytest.mark.parametrize(
    ("rules", "worse", "odds"),
    [
        (STANDARD, [0.1, 0.1, 0.1, 0.3, 0.3, 0.1], "win 40.0% of the time, not 30.0%"),
        (STANDARD, [0.3, 0.0, 0.1, 0.2, 0.3, 0.1], "win a gammon 20.0% of the time, not 10.0%"),
        (STANDARD, [0.2, 0.2, 0.0, 0.2, 0.3, 0.1], "win a backgammon 10.0% of the time, not 0.0%"),
        (STANDARD, [0.2, 0.1, 0.1, 0.1, 0.4, 0.1], "lose a gammon 40.0% of the time, not 50.0%"),
        (STANDARD, [0.2, 0.1, 0.1, 0.2, 0.1, 0.3], "a backgammon 10.0% of the time, not 30.0%"),
        (CASUAL, [0.19, 0.1, 0.1, 0.21, 0.1, 0.3], "win 40.0% of the time, not 39.0%"),
    ],
)
def test_the_tutor_quotes_the_chance_that_cost_the_most(judge, rules, worse, odds):
    best, played = START.legal_plays((3, 1), rules)[:2]
    decision = Decision(
        RankedPlay(played, np.array(worse), -0.2, 0.2, 1),
        RankedPlay(best, np.array([0.2, 0.1, 0.1, 0.2, 0.3, 0.1]), 0, 0, 1),
        spread=0.2,
    )
    assert remarks.explain(decision, judge).endswith(f"{odds}.")


@pytest.mark.parametrize(
    ("checkers", "action", "words"),
    [
        ({5: 1, 2: 1}, Action.DOUBLE, "Doubling was right. You win 53% of the time."),
        ({5: 1, 2: 1}, Action.NO_DOUBLE, "not after 19 rolls of your 36"),
        ({5: 1, 2: 1}, Action.PASS, "Taking was better than passing, by 0.89. You win 47%"),
        ({5: 1}, Action.TAKE, "A take is worth -1.44 to you, and a pass -1.00."),
        ({5: 1}, Action.NO_DOUBLE, "They would have to pass"),
        ({6: 1, 1: 1}, Action.DOUBLE, "Holding the cube was better than doubling"),
    ],
)
def test_the_tutor_explains_cube_actions(judge, checkers, action, words):
    acted = CubeToJudge(action, position(checkers, {1: 1}), Stake())
    assert words in remarks.explain(judge_cubes(judge.search(STANDARD), [acted])[0], judge)


def test_at_double_match_point_the_tutor_speaks_only_of_winning(judge):
    plays = [PlayToJudge(play, Stake.at(away=(1, 1))) for _, play in random_game(3).moves[20:26]]
    for decision in judge_plays(judge.search(STANDARD), plays):
        assert "gammon" not in remarks.explain(decision, judge)
