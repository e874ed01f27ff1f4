"""One named case for each rule."""

import numpy as np
import pytest

from bg import CASUAL, STANDARD, GammonError, Position
from bg.engine.game import Game, Move
from bg.engine.rules import rules_named
from tests.engine.positions import BAR, CLOSED_BOARD, ROLLS, position

FAR = {24: 2}  # an opponent who is out of the way

# Name: my checkers, theirs, the dice, and every legal play.
IN_BOTH_RULE_SETS = {
    "each die moves one checker": ({13: 1, 8: 1}, FAR, (2, 1), "13/10, 8/5, 13/11 8/7, 13/12 8/6"),
    "doubles give four moves": ({20: 1}, FAR, (3, 3), "20/8"),
    "doubles stop at a block": ({20: 1}, {11: 2}, (3, 3), "20/14"),
    "two checkers block a point": ({13: 1}, {7: 2, 8: 5}, (6, 5), "pass"),
    "a block on the way stops both dice together": ({13: 1}, {10: 2, 12: 2}, (3, 1), "pass"),
    "one open point on the way is enough": ({13: 1}, {10: 2}, (3, 1), "13/9"),
    "any number of my own can share a point": ({13: 1, 1: 14}, FAR, (6, 6), "13/off 1/off"),
    "landing on a blot hits it": ({13: 1}, {9: 1}, (3, 1), "13/9*"),
    "a hit on the way is a different play": ({13: 1}, {10: 1}, (3, 1), "13/9, 13/10*/9"),
    "jumping over a blot does not hit it": ({13: 1}, {11: 1}, (3, 1), "13/9"),
    "one checker can hit four times": (
        {13: 1},
        {11: 1, 9: 1, 7: 1, 5: 1},
        (2, 2),
        "13/11*/9*/7*/5*",
    ),
    "the bar comes first": ({BAR: 1, 13: 1}, {19: 2}, (6, 1), "bar/18, bar/24 13/7"),
    "two on the bar take both dice": ({BAR: 2, 13: 1}, {1: 2}, (6, 1), "bar/24 bar/19"),
    "nothing else moves while one is on the bar": ({BAR: 2, 13: 1}, {19: 2}, (6, 1), "bar/24"),
    "a checker that cannot enter passes": ({BAR: 1, 13: 1}, {19: 2, 24: 2}, (6, 1), "pass"),
    "entering can hit": ({BAR: 1}, {22: 1, 21: 2, 18: 2}, (4, 3), "bar/22*"),
    "doubles enter four": ({BAR: 5, 13: 1}, {1: 2}, (2, 2), "bar/23(4)"),
    "no bearing off until all are home": ({13: 1, 6: 1}, {7: 2}, (6, 6), "pass"),
    "the last one home can start the bear-off": (
        {7: 1, 3: 1},
        FAR,
        (3, 1),
        "7/3, 7/6 3/off, 7/4 3/2",
    ),
    "an exact die bears off from any point": ({6: 1, 2: 4}, {4: 2}, (2, 2), "2/off(4)"),
    "a larger die bears off the highest checker": ({4: 1, 3: 1, 1: 1}, FAR, (6, 5), "4/off 3/off"),
    "a larger die does not bear off below a higher checker": ({6: 1, 2: 1}, {1: 2}, (5, 5), "pass"),
    "a die may move instead of bearing off": (
        {6: 2, 1: 1},
        FAR,
        (6, 1),
        "6/off 1/off, 6/5 6/off",
    ),
    "a hit stops the bear-off": ({BAR: 1, 2: 2}, {21: 2}, (2, 2), "bar/23"),
    "the last checker off ends the turn": ({2: 1}, FAR, (6, 6), "2/off"),
}

# Name: my checkers, theirs, the dice, the standard plays, and the further ones that casual allows.
WHERE_THEY_DIFFER = {
    "both dice if any order allows, or else one may be stranded": (
        {24: 1, 9: 1},
        {18: 2, 17: 2, 2: 2},
        (6, 1),
        "24/23 9/3",
        "9/8",
    ),
    "the larger die if only one": ({13: 1}, {2: 2}, (6, 5), "13/7", "13/8"),
    "the larger die even if the smaller hits": ({13: 1}, {2: 2, 8: 1}, (5, 6), "13/7", "13/8*"),
    "the larger die when entering": ({BAR: 1}, {14: 2}, (6, 5), "bar/19", "bar/20"),
    "both dice even for the last checker": ({6: 1}, {1: 1}, (6, 5), "6/1*/off", "6/off"),
    "the smaller die if the larger cannot be played": ({13: 1}, {7: 2, 2: 2}, (6, 5), "13/8", ""),
}


def plays(mine, theirs, dice, rules):
    return sorted(map(str, position(mine, theirs).legal_plays(dice, rules)))


def listed(*texts):
    return sorted(play for text in texts if text for play in text.split(", "))


@pytest.mark.parametrize("rules", [STANDARD, CASUAL], ids=["standard", "casual"])
@pytest.mark.parametrize("rule", IN_BOTH_RULE_SETS)
def test_a_rule_of_both_sets(rule, rules):
    mine, theirs, dice, expected = IN_BOTH_RULE_SETS[rule]
    assert plays(mine, theirs, dice, rules) == listed(expected)
    assert plays(mine, theirs, dice[::-1], rules) == listed(expected)


@pytest.mark.parametrize("rule", WHERE_THEY_DIFFER)
def test_a_rule_on_playing_the_dice(rule):
    mine, theirs, dice, standard, casual_too = WHERE_THEY_DIFFER[rule]
    assert plays(mine, theirs, dice, STANDARD) == listed(standard)
    assert plays(mine, theirs, dice, CASUAL) == listed(standard, casual_too)


def test_casual_never_lets_a_die_be_declined():
    start = Position.start()
    for play in start.legal_plays((3, 1), CASUAL):
        assert play.after.pips == (167, 163)


def test_the_start_position():
    start = Position.start()
    assert start == position({24: 2, 13: 5, 8: 3, 6: 5}, {1: 2, 12: 5, 17: 3, 19: 5})
    assert start.pips == (167, 167)


def test_a_hit_checker_goes_to_the_bar_and_counts_25_pips():
    [play] = position({13: 1}, {9: 1}).legal_plays((3, 1))
    assert play.after.on_roll[BAR] == 1
    assert play.after.pips == (25, 9)


def test_a_pass_only_changes_the_side_on_roll():
    closed_out = position({BAR: 1, 6: 5}, CLOSED_BOARD)
    for dice in ROLLS:
        [play] = closed_out.legal_plays(dice)
        assert (play.after, play.steps, play.points) == (closed_out.turned(), (), 0)


@pytest.mark.parametrize(
    ("theirs", "points"),
    [
        pytest.param({24: 14}, 1, id="single: the loser has one off"),
        pytest.param({24: 13, BAR: 1}, 1, id="single even from the bar"),
        pytest.param({24: 15}, 2, id="gammon: the loser has none off"),
        pytest.param({24: 14, 7: 1}, 2, id="gammon: the bar point is not home"),
        pytest.param({24: 14, 6: 1}, 3, id="backgammon: one in the winner's home"),
        pytest.param({24: 14, 1: 1}, 3, id="backgammon: one on the ace point"),
        pytest.param({24: 14, BAR: 1}, 3, id="backgammon: one on the bar"),
    ],
)
def test_the_result(theirs, points):
    last_checker = position({2: 1}, theirs)
    assert [play.points for play in last_checker.legal_plays((6, 5), STANDARD)] == [points]
    assert [play.points for play in last_checker.legal_plays((6, 5), CASUAL)] == [1]


def test_a_game_knows_its_winner():
    game = Game(("a", "b"))
    assert (game.position, game.points, game.winner) == (Position.start(), 0, None)
    [win] = position({2: 1}, {24: 15}).legal_plays((6, 5))
    game.moves.append(Move(1, win))
    assert (game.position.is_over, game.points, game.winner) == (True, 2, 1)


def test_a_finished_game_has_no_more_turns():
    [win] = position({2: 1}, FAR).legal_plays((6, 5))
    with pytest.raises(ValueError, match="the game is over"):
        win.after.legal_plays((3, 1))


def test_only_standard_counts_gammons_in_equity():
    outcomes = np.array([0.3, 0.2, 0.1, 0.25, 0.1, 0.05], np.float32)
    assert STANDARD.equity(outcomes) == pytest.approx(0.4)
    assert CASUAL.equity(outcomes) == pytest.approx(0.2)


def test_rules_by_name():
    assert rules_named(" Casual ") is CASUAL
    with pytest.raises(GammonError, match="choose standard or casual"):
        rules_named("nackgammon")
