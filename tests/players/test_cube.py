"""The cube and the score, for our players and for users' bots."""

import numpy as np
import pytest

import bg
from bg.engine.board import in_contact
from bg.engine.dice import game_keys
from bg.errors import InputError, PlayerError
from bg.players.external.gnubg import find_gnubg
from bg.players.turns import Offers
from tests.helpers import played_turns, position

START = bg.Position.start()
MONEY = bg.Stake()
# Last rolls: the side on roll is off with 19, 34 and 17 throws of the 36, and loses otherwise.
CLOSE = position({5: 1, 2: 1}, {1: 1})
CASH = position({3: 1, 1: 1}, {1: 1})
BEHIND = position({4: 1, 3: 1}, {1: 1})
# Staying back keeps a last chance of a shot, but risks a backgammon.
LAST_SHOT = position({24: 1, 13: 2, 6: 2, 5: 2, 4: 2, 3: 2, 2: 2, 1: 2}, {2: 2})


class First:
    def play(self, position, dice):
        return position.legal_plays(dice)[0]


def some_offers(stake=MONEY, games=12, every=1):
    boards = played_turns("net", games)[0][::every].copy()
    return Offers(boards, stake.repeated(len(boards)), game_keys(0, range(len(boards))))


def answers(player, offers):
    return np.array([player.choose_doubles(offers), player.choose_takes(offers)])


@pytest.mark.parametrize("name", ["net", "net@1", "net@2", "expert", "gnubg"])
def test_the_last_roll(name):
    if name == "gnubg" and not find_gnubg():
        pytest.skip("GNU Backgammon is not installed")
    with bg.load_player(name) as player:
        doubles = [player.should_double(each, MONEY) for each in (CLOSE, CASH, BEHIND)]
        takes = [player.should_take(each, MONEY) for each in (CLOSE, CASH)]
        assert (doubles, takes) == ([True, True, False], [True, False])


@pytest.mark.parametrize("name", ["normal", "net"])
def test_the_score_decides_the_cube(name):
    player = bg.load_player(name)
    at = bg.Stake.at
    assert not player.should_double(START, MONEY)
    assert player.should_double(START, at(away=(4, 1)))
    assert not player.should_double(START, at(away=(4, 1), crawford=True))
    assert not player.should_double(CASH, at(away=(1, 4)))
    assert not player.should_double(CASH, at(cube=2).turned())


def test_the_network_plays_to_the_score():
    net = bg.load_network("net@1")
    one_away = bg.Stake.at(away=(1, 1))
    assert net.play(LAST_SHOT, (6, 5), stake=MONEY).after.waiting[24] == 0
    assert net.play(LAST_SHOT, (6, 5), stake=one_away).after.waiting[24] == 1
    assert net.rank(LAST_SHOT, (6, 5), stake=one_away)[0].play.after.waiting[24] == 1


def test_a_cube_decision_is_per_unit_of_the_cube():
    answer = bg.load_network("net").cube_decision(CLOSE, cube=4)
    assert answer[:3] == pytest.approx((2 / 36, 4 / 36, 1), abs=1e-3)
    assert (answer.doubles, answer.takes) == (True, True)


@pytest.mark.parametrize("name", ["easy", "normal", "expert"])
def test_a_closed_board_is_no_redouble_against_a_side_that_is_nearly_off(name):
    player = bg.load_player(name)
    stake = bg.Stake.at(cube=2)
    for text in ("BwAAaG3bBgAAAA", "AQAA2nY3AgAAAA", "HgAA0M22BwAAAA", "BwAAxLZtIAYAAA"):
        assert not player.should_double(bg.Position.from_id(text), stake)


def test_only_a_network_redoubles_a_high_cube_while_there_is_contact():
    offers = some_offers(bg.Stake.at(cube=4))
    contact = in_contact(offers.boards)
    for name in ("easy", "normal", "net"):
        doubles = bg.load_player(name).choose_doubles(offers)
        assert doubles[~contact].any() and doubles[contact].any() == (name == "net")


def mean_errors(names, offers):
    """What each player's doubles and takes cost it, in the network's eyes."""
    judge = bg.load_network("net").search(bg.STANDARD).cube_decisions(offers.boards, offers.stakes)
    doubled = np.minimum(judge.double_take, judge.double_pass)
    errors = []
    for name in names:
        doubles, takes = answers(bg.load_player(name), offers)
        doubling = judge.equities - np.where(doubles, doubled, judge.no_double)
        taking = np.where(takes, judge.double_take, 1) - doubled
        errors.append((doubling + taking).mean())
    return errors


def test_each_bot_doubles_at_its_own_level():
    offers = some_offers(games=100)  # in fewer, one odd game can decide the order
    easy, normal, expert = mean_errors(["easy", "normal", "expert"], offers)
    assert easy > normal > expert


@pytest.mark.parametrize("bot", [First(), type("Bot", (First, bg.Player), {})(), "random"])
def test_a_bot_with_only_play_handles_the_cube_as_normal_does(bot):
    offers = some_offers(bg.Stake.at(away=(3, 5)), every=12)
    expected = answers(bg.load_player("normal"), offers)
    assert expected.any(axis=1).all() and not expected.all(axis=1).any()
    assert np.array_equal(answers(bg.load_player(bot), offers), expected)


@pytest.mark.parametrize("base", [object, bg.Player])
def test_a_bot_may_have_its_own_policy_and_be_told_the_score(base):
    seen = []

    class Bold(base):
        def play(self, position, dice, stake):
            seen.append(stake)
            return position.legal_plays(dice)[0]

        def should_double(self, position, stake):
            seen.append(stake)
            return np.True_

        def should_take(self, position, stake):
            return False

    player = bg.load_player(Bold())
    stake = bg.Stake.at(cube=2, away=(3, 5))
    assert player.should_double(START, stake) and not player.should_take(START, stake)
    assert not player.should_double(START, stake.turned())  # it is not even asked
    player.play(START, (3, 1), stake=stake)
    player.play(START, (3, 1))
    assert seen == [stake, stake, None]


def test_a_bot_may_build_on_the_cube_that_it_inherits():
    class Contrary(First, bg.Player):
        def should_double(self, position, stake):
            return not super().should_double(position, stake)

        def should_take(self, position, stake):
            return not super().should_take(position, stake)

    offers = some_offers(every=12)
    usual = answers(bg.load_player("normal"), offers)
    assert np.array_equal(answers(bg.load_player(Contrary()), offers), ~usual)


@pytest.mark.parametrize(
    ("method", "answer", "message"),
    [
        ("should_take", lambda *_: "pass", "returned 'pass' from .* in position 4HPwATDgc/ABMA"),
        ("should_take", lambda *_: None, "returned 'None' from .* not True or False"),
        ("should_take", lambda *_: 0.3, "returned '0.3' from"),
        ("should_take", lambda self: True, "failed in position .* with the cube at 1: TypeError"),
        ("choose_takes", lambda *_: [True, True], "returned .* for each of 1 cube decision"),
        ("choose_takes", lambda *_: [2], "returned .* not True or False"),
    ],
)
def test_a_bots_cube_answers_are_refereed(method, answer, message):
    player = bg.load_player(type("Bot", (First, bg.Player), {method: answer})())
    with pytest.raises(PlayerError, match=f"^Bot {message}"):
        player.should_take(START, MONEY)


@pytest.mark.parametrize("bot", ["net", "normal", First()])
def test_a_resignation_must_be_worth_as_much_as_playing_on(bot):
    player = bg.load_player(bot)
    gammoned = position({13: 15}, {1: 2})
    assert [player.accepts_resignation(gammoned, margin) for margin in (1, 2, 3)] == [0, 1, 1]
    assert player.accepts_resignation(gammoned, 1, rules=bg.CASUAL)
    assert player.accepts_resignation(gammoned, 1, bg.Stake.at(away=(1, 1)))
    one_to_go = position({7: 1, 6: 14}, {1: 2})
    assert player.accepts_resignation(one_to_go, 1, MONEY, (6, 1))
    assert not player.accepts_resignation(one_to_go, 1, MONEY, (2, 1))


def test_the_cube_is_refused_where_it_cannot_be():
    player = bg.load_player("normal")
    with pytest.raises(InputError, match="casual rules have no cube"):
        player.play(START, (3, 1), bg.CASUAL, MONEY)
    with pytest.raises(InputError, match=r"as a bg\.Stake"):
        player.should_double(START, 2)
    with pytest.raises(InputError, match="the game is over"):
        player.should_take(position({6: 1}, {}), MONEY)
