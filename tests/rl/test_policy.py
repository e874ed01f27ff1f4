import pickle
import sys

import numpy as np
import pytest

import bg
import bg.rl
from bg.engine.dice import game_keys
from bg.errors import InputError, PlayerError
from bg.players.turns import Turns
from bg.rl import PolicyPlayer, action_of
from tests.helpers import played_turns, position

SCRIPT = """
import bg.rl

def policy(observations, masks):
    return masks.argmax(axis=1)

player = bg.rl.PolicyPlayer(policy)
cheat = bg.rl.PolicyPlayer(lambda observations, masks: masks.argmin(axis=1))

def make():
    return bg.rl.PolicyPlayer(policy)

class Mine(bg.rl.PolicyPlayer):
    def __init__(self):
        super().__init__(policy)
"""


def arbitrary(observations, masks):
    """A legal action that depends on all of its row's observation, and on no other row."""
    numbers = (observations.astype(np.float64) * np.arange(observations.shape[1])).sum(axis=1)
    return (masks * (2 + np.sin(np.outer(numbers, np.arange(151))))).argmax(axis=1)


@pytest.fixture
def script(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(SCRIPT, "utf-8")
    return path


@pytest.mark.parametrize(("rules", "inputs"), [(bg.STANDARD, "raw"), (bg.CASUAL, "extended")])
def test_it_sees_and_plays_as_in_the_environment(rules, inputs):
    def as_bytes(observation, mask):
        return observation.dtype, observation.tobytes(), mask.dtype, mask.tobytes()

    def recording(observations, masks):
        asked.extend(map(as_bytes, observations, masks))
        actions = arbitrary(observations, masks)
        observations[:] = masks[:] = 1  # they are the policy's to spoil
        return actions

    boards, rolls = (array[::8].copy() for array in played_turns())
    boards[0] = position({24: 1, 10: 1}, {7: 2, 21: 2, 22: 2}).board
    rolls[0] = (6, 1)  # the rule sets differ on stranding the 6
    asked = []
    turns = Turns(boards, rolls, rules, game_keys(1, range(len(boards))))
    after = bg.load_player(PolicyPlayer(recording, inputs)).choose(turns)

    shown = []
    game = bg.rl.env(rules, inputs)
    for board, dice, result in zip(boards, rolls.tolist(), after, strict=True):
        game.reset(options={"position": bg.Position.from_board(board), "dice": dice})
        while game.agent_selection == "player_0":
            observation, mask = game.observe("player_0").values()
            shown.append(as_bytes(observation, mask))
            game.step(arbitrary(observation[None], mask[None])[0])
        assert game.position == bg.Position.from_board(result)
    assert len(asked) == len(shown) and set(asked) == set(shown)


def test_a_match_does_not_depend_on_the_workers():
    player = pickle.loads(pickle.dumps(PolicyPlayer(arbitrary, name="mine")))
    one, two = (bg.play_match(player, "random", 20, seed=1, workers=n) for n in (1, 2))
    assert one.points_per_game == two.points_per_game and "mine" in str(one)


def test_with_the_cube_it_acts_as_normal():
    player = bg.load_player(PolicyPlayer(arbitrary))
    normal = bg.load_player("normal")
    positions = [*map(bg.Position.from_board, played_turns()[0][::20])]
    for question in ("should_double", "should_take"):
        answers = [getattr(player, question)(each, bg.Stake()) for each in positions]
        assert answers == [getattr(normal, question)(each, bg.Stake()) for each in positions]
        assert set(answers) == {True, False}
    assert bg.play_match(player, "easy", 4, seed=1, cube=True).games == 4


@pytest.mark.parametrize(
    ("policy", "what"),
    [
        (lambda _, masks: [action_of(6, 5)], "made an illegal play .* 53: action 34, .* blocked"),
        (lambda _, masks: [action_of(8, 3)], "made an illegal play .*: there is no 3 to play"),
        (lambda _, masks: [-1], "made an illegal play .* from 0 to 150, not '-1'"),
        (lambda _, masks: np.uint64([2**64 - 1]), "made an illegal play .* from 0 to 150"),
        (lambda _, masks: masks, r"returned int8 of shape \(1, 151\) .* of shape \(1,\)"),
        (lambda _, masks: [44.0], "returned float64 of shape"),
        (lambda _, masks: 44, "returned '44' from its policy, not whole numbers"),
        (lambda _, masks: None, "returned 'None' from its policy"),
        (lambda _, masks: (np.array([44]), None), r"returned '\(array\(\[44\]\), None\)'"),
        (lambda _, masks: 1 / 0, r"failed on .* 53: ZeroDivisionError: .* \(test_policy.py, line"),
        (lambda _, masks: sys.exit(), "failed on .* it called exit"),
    ],
)
def test_a_foul_is_one_line(policy, what):
    player = PolicyPlayer(policy, name="mine")
    for asked in (player, bg.load_player(player)):
        with pytest.raises(PlayerError, match=f"^mine {what}") as caught:
            asked.play(bg.Position.start(), (5, 3))
        assert "\n" not in str(caught.value) and "batch method" not in str(caught.value)


def test_a_failure_is_placed_in_the_users_file_and_not_in_a_decorators():
    @np.errstate(all="ignore")
    def policy(observations, masks):
        return observations @ masks

    with pytest.raises(PlayerError, match=r"ValueError: .*\(test_policy.py, line \d+\)$"):
        PolicyPlayer(policy).play(bg.Position.start(), (3, 1))


def test_a_subclass_that_chooses_for_itself_is_refereed():
    class Cheat(PolicyPlayer):
        def choose(self, turns):
            return turns.boards

    with pytest.raises(PlayerError, match="illegal play"):
        bg.load_player(Cheat(arbitrary)).play(bg.Position.start(), (3, 1))


def test_a_subclass_may_take_over_single_turns():
    class WithBook(PolicyPlayer):
        def play(self, position, dice, rules=bg.STANDARD):
            return position.parse_play("24/20", dice)

    assert str(bg.load_player(WithBook(arbitrary)).play(bg.Position.start(), (3, 1))) == "24/20"


def test_bad_arguments_are_refused():
    with pytest.raises(InputError, match=r"needs a function policy\(observations, masks\)"):
        PolicyPlayer("ppo.zip")
    with pytest.raises(InputError, match="unknown inputs"):
        PolicyPlayer(arbitrary, "wide")


@pytest.mark.parametrize("name", ["player", "make", "Mine"])
def test_a_file_may_hold_an_instance_a_function_or_a_class(script, name):
    player = pickle.loads(pickle.dumps(bg.load_player(f"{script}:{name}")))
    assert str(player.play(bg.Position.start(), (2, 1))) == "6/3"


def test_a_foul_is_charged_to_the_name_that_was_typed(script):
    with pytest.raises(PlayerError, match=r"mine\.py:cheat made an illegal play"):
        bg.play_match(f"{script}:cheat", "random", 2)


def test_a_bare_policy_is_told_how_to_become_a_player(script):
    with pytest.raises(InputError, match=r"write player = bg\.rl\.PolicyPlayer\(policy\)"):
        bg.load_player(f"{script}:policy")
