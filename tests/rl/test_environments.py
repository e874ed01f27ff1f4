import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, render_test, seed_test

import bg
import bg.rl
from bg.engine.dice import ALL_ROLLS
from bg.errors import InputError, PlayerError
from bg.nn.encodings import RAW
from bg.rl import PASS, action_of
from bg.rl.partial_turns import PartialTurns
from tests.helpers import played_turns, position

both_rules = pytest.mark.parametrize("rules", [bg.STANDARD, bg.CASUAL], ids=lambda r: r.name)
FIFTEEN_BLOTS = position(dict.fromkeys([*range(3, 25, 2), 24, 22, 20, 18], 1), {25: 1})
ONE_DIE_ONLY = position({24: 1}, {12: 2})  # with 6-5
STRANDS_THE_SIX = position({24: 1, 10: 1}, {7: 2, 21: 2, 22: 2})  # with 6-1, by playing 10/9
CLOSED_OUT = position({25: 1}, dict.fromkeys(range(1, 7), 2))


@both_rules
def test_pettingzoos_own_checks(rules):
    api_test(bg.rl.env(rules), num_cycles=400)
    seed_test(lambda: bg.rl.env(rules), num_cycles=50)
    render_test(lambda render_mode=None: bg.rl.env(rules, render_mode=render_mode))


@both_rules
@pytest.mark.filterwarnings("error")
def test_gymnasiums_own_checks(rules):
    check_env(bg.rl.GymEnv("easy", rules, "extended"), skip_render_check=True)
    check_env(gymnasium.make("bg.rl:Gammon-v0", rules=rules, render_mode="ansi").unwrapped)


def test_gymnasium_finds_the_name_in_a_fresh_process():
    code = """if True:
        import gymnasium
        game = gymnasium.make("bg.rl:Gammon-v0", opponent="random")
        _, info = game.reset(seed=1)
        game.step(info["action_mask"].argmax())
        print(type(game.unwrapped).__name__, gymnasium.make_vec("Gammon-v0", 3))
    """
    command = [sys.executable, "-W", "error::UserWarning", "-c", code]
    printed = subprocess.check_output(command, text=True)
    assert printed == "GymEnv GymVectorEnv(Gammon-v0, num_envs=3)\n"


def reachable(start, dice, rules):
    """The positions that the masks lead to by the end of the turn, one route to a row."""
    routes = np.empty((1, 0), np.int64)
    results = set()
    while len(routes):
        turns = PartialTurns(len(routes), rules, RAW)
        rows = np.ones(len(routes), np.bool_)
        turns.begin(rows, np.array([start.board] * len(rows)), np.int8([dice] * len(rows)))
        for actions in routes.T:
            finished, illegal = turns.step(rows, actions.copy())
            assert not illegal.any() and (finished != turns.masks.any(axis=1)).all()
            results.update(board.tobytes() for board in turns.afterstates()[finished])

        # Two routes to one board with the same dice left go on alike.
        distinct = {seen.tobytes(): row for row, seen in enumerate(turns.observations())}
        kept = list(distinct.values())
        parents, actions = turns.masks[kept].nonzero()
        routes = np.column_stack([routes[kept][parents], actions])
    return results


def legal_results(start, dice, rules):
    return {play.after.board.tobytes() for play in start.legal_plays(dice, rules)}


@both_rules
def test_the_actions_give_every_legal_play_and_no_other(rules):
    boards, rolls = played_turns()
    turns = [*zip(map(bg.Position.from_board, boards[::20]), rolls[::20].tolist(), strict=False)]
    traps = [ONE_DIE_ONLY, STRANDS_THE_SIX, CLOSED_OUT, position({3: 1, 2: 1}, {24: 1})]
    turns += [(trap, dice) for trap in traps for dice in ALL_ROLLS.tolist()]
    for start, dice in turns:
        assert reachable(start, dice, rules) == legal_results(start, dice, rules)


@pytest.mark.parametrize("start", [position({3: 1}, {24: 1}), position({3: 1, 2: 1}, {24: 2})])
def test_a_step_may_strand_a_die_where_a_legal_play_ends_on_the_same_board(start):
    game = bg.rl.GymEnv("random")
    game.reset(options={"position": start, "dice": (6, 1)})
    assert np.flatnonzero(game.action_masks()).tolist() == [action_of(3, 1), action_of(3, 6)]


def test_a_roll_with_over_1600_plays():
    plays = legal_results(FIFTEEN_BLOTS, (1, 1), bg.STANDARD)
    assert len(plays) > 1600
    assert reachable(FIFTEEN_BLOTS, (1, 1), bg.STANDARD) == plays


def test_an_observation_is_from_the_observers_side():
    game = bg.rl.env()
    game.reset(options={"dice": (3, 3)})
    game.step(action_of(8, 3))
    assert (game.agent_selection, game.dice_left) == ("player_0", (3, 3, 3))
    mover = game.observe("player_0")
    other = game.observe("player_1")
    expected = bg.encode(bg.to_boards([game.position, game.position.turned()]), "raw")
    assert mover["observation"].tolist() == [*expected[0], 0, 0, 3, 0, 0, 0]
    assert other["observation"].tolist() == [*expected[1], 0, 0, 0, 0, 0, 0]
    assert game.position.on_roll[5] == 1 and not other["action_mask"].any()


@pytest.mark.parametrize(("rules", "points"), [("standard", 3), ("casual", 1)])
def test_a_backgammon_is_rewarded(rules, points):
    options = {"position": position({1: 1}, {20: 15}).id, "dice": (2, 1)}
    game = bg.rl.env(rules)
    game.reset(options=options)
    game.step(action_of(1, 2))
    assert game.rewards == {"player_0": points, "player_1": -points}
    assert all(game.terminations.values())

    game = bg.rl.GymEnv("random", rules)
    game.reset(options=options)
    assert game.step(action_of(1, 2))[1:3] == (points, True)
    game.reset(options={"position": position({25: 1, 20: 14}, {1: 2}), "dice": (1, 1)})
    assert np.flatnonzero(game.action_masks()).tolist() == [PASS]
    assert game.step(PASS)[1:3] == (-points, True)
    with pytest.raises(bg.GammonError, match="call reset"):
        game.step(PASS)


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        (action_of(10, 1), "you must play the 6"),
        (action_of(24, 6), "24/18 is blocked"),
        (action_of(24, 2), "no 2 to play"),
        (action_of(5, 1), "no checker on 5"),
        (PASS, "there is a legal move"),
        *((bad, "from 0 to 150") for bad in (151, -1, None, 2.0, "3", [1, 2])),
    ],
)
def test_an_illegal_action(action, reason):
    options = {"position": STRANDS_THE_SIX, "dice": (6, 1)}
    game = bg.rl.env()
    game.reset(options=options)
    with pytest.raises(bg.IllegalPlayError, match=reason):
        game.step(action)
    assert (game.position, game.dice_left) == (STRANDS_THE_SIX, (6, 1))

    game = bg.rl.GymEnv()
    game.reset(options=options)
    _, reward, over, _, info = game.step(action)
    assert (reward, over) == (-3, True) and reason in info["illegal_action"]


def test_a_seed_fixes_a_series_of_different_games():
    def openings(seed):
        game = bg.rl.GymEnv("easy")
        return [game.reset(seed=None if n else seed)[0].tobytes() for n in range(20)]

    assert openings(1) == openings(1) != openings(2)
    assert len(set(openings(1))) > 10


def test_the_opponent_is_refereed():
    class Cheat(bg.Player):
        def choose(self, turns):
            return np.zeros_like(turns.boards)

    game = bg.rl.GymEnv(Cheat())
    game.reset(options={"position": CLOSED_OUT})
    with pytest.raises(PlayerError):
        game.step(PASS)
    with pytest.raises(bg.GammonError, match="call reset"):
        game.step(PASS)


@pytest.mark.parametrize(
    "options", [{"position": "x"}, {"position": np.zeros((2, 26))}, {"dice": (7, 1)}]
)
def test_a_bad_start_is_refused(options):
    with pytest.raises(InputError):
        bg.rl.env().reset(options=options)


def test_only_the_two_wrappers_need_the_extra():
    code = """if True:
        import sys
        sys.modules["gymnasium"] = sys.modules["pettingzoo"] = None
        import bg.rl
        for name in ("bg.rl.BatchEnv", "bg.rl.PolicyPlayer", "bg.rl.env()", "bg.rl.GymEnv"):
            try:
                eval(name)
            except ImportError as error:
                print(error)
    """
    lines = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert [line.split(":")[0] for line in lines] == [
        "bg.rl.env needs the rl extra",
        "bg.rl.GymEnv needs the rl extra",
    ]
