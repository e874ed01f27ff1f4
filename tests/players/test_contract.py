"""What every player promises."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bg
from bg.errors import InputError
from bg.players.external.gnubg import find_gnubg
from bg.players.turns import Turns
from tests.engine.positions import BAR, CLOSED_BOARD, position
from tests.players.turns import random_turns

BOTS = ["random", "greedy", "pubeval", "easy", "normal", "expert", "normal@2"]
NETWORKS = ["net", "net@1", "net@2"]
NAMES = [*BOTS, *NETWORKS, "gnubg@0", "gnubg@1", "gnubg@2", f"{__name__}:FirstPlay"]
both_rules = pytest.mark.parametrize("rules", [bg.STANDARD, bg.CASUAL], ids=["standard", "casual"])


class FirstPlay:
    def play(self, position, dice, rules):
        return position.legal_plays(dice, rules)[0]


@pytest.fixture(scope="module", params=NAMES)
def player(request):
    if request.param.startswith("gnubg") and not find_gnubg():
        pytest.skip("GNU Backgammon is not installed")
    with bg.load_player(request.param) as player:
        assert str(player) == request.param
        yield player


def some_turns(player, rules=bg.STANDARD):
    count_by_depth = (126, 42, 6)
    return random_turns(count_by_depth[getattr(player, "plies", 0)], rules)


def rows(turns, index):
    return Turns(turns.boards[index], turns.rolls[index], turns.rules, turns.keys[index])


@both_rules
def test_every_play_is_legal_and_the_turns_are_left_alone(player, rules):
    turns = some_turns(player, rules)
    after = player.choose(turns)
    assert (after.dtype, after.shape) == (np.int8, turns.boards.shape)
    assert after.flags.c_contiguous
    assert all(map(np.array_equal, turns, some_turns(player, rules)))
    for board, dice, result in zip(turns.boards, turns.rolls, after, strict=True):
        plays = bg.Position.from_board(board).legal_plays(dice, rules)
        assert bg.Position.from_board(result) in [play.after for play in plays]


def test_a_choice_does_not_depend_on_the_batch_or_the_thread(player):
    turns = some_turns(player)
    together = player.choose(turns)
    parts = np.array_split(np.arange(len(together))[::-1], 5)
    with ThreadPoolExecutor(2) as pool:
        apart = pool.map(player.choose, [rows(turns, part) for part in parts])
    assert np.array_equal(np.concatenate(list(apart))[::-1], together)


def test_a_pickled_copy_plays_the_same(player):
    turns = some_turns(player)
    expected = player.choose(turns)
    with pickle.loads(pickle.dumps(player)) as copy:
        assert str(copy) == str(player)
        assert np.array_equal(copy.choose(turns), expected)


def test_an_empty_batch(player):
    assert player.choose(rows(some_turns(player), slice(0))).shape == (0, 2, 32)


@both_rules
def test_one_turn_gives_a_play(player, rules):
    start = bg.Position.start()
    assert player.play(start, (1, 3), rules) in start.legal_plays((3, 1), rules)
    assert str(player.play(position({BAR: 1}, CLOSED_BOARD), (6, 6), rules)) == "pass"
    assert player.play(position({1: 2}, {24: 15}), (2, 1), rules).points == rules.points[1]


def test_a_spoiled_batch_is_refused(player):
    turns = rows(some_turns(player), slice(4))
    spoiled = [
        turns._replace(boards=turns.boards + np.int8(1)),
        turns._replace(boards=turns.boards[:, :, :26].copy()),
        turns._replace(rolls=turns.rolls * np.int8(7)),
        turns._replace(rolls=turns.rolls[1:]),
        turns._replace(keys=turns.keys[1:]),
        turns._replace(stakes=bg.Stake().repeated(3)),
    ]
    for each in spoiled:
        with pytest.raises(InputError):
            player.choose(each)


def test_bad_dice_and_finished_games_are_refused(player):
    with pytest.raises(ValueError, match="from 1 to 6"):
        player.play(bg.Position.start(), (7, 1))
    with pytest.raises(ValueError, match="the game is over"):
        player.play(position({6: 1}, {}), (2, 1))
