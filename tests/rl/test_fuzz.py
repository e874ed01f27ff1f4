"""Whatever a caller sends, the answer is a sound game or a GammonError."""

import contextlib

import gymnasium
import numpy as np
import pytest

import bg
import bg.rl
from tests.nn.onnx.test_export import scattered

JUNK = [None, -1, 151, 2**70, 1.5, "8/5", [], [1, 2], np.nan, np.arange(3), np.array(7), True, {}]
JUNK += [[[0], [0, 1]], [0, None], np.array("raw"), np.array([]), b"\0", "\0", object(), {1}]


def test_random_starts_and_actions(count=30):
    random = np.random.default_rng(1)
    for number, board in enumerate(scattered(count, seed=2)):
        rules = ("standard", "casual")[number % 2]
        inputs = ("raw", "extended")[number // 2 % 2]
        game = bg.rl.GymEnv("random", rules, inputs)
        seen, _ = game.reset(seed=number, options={"position": bg.Position.from_board(board)})
        both = bg.rl.env(rules, inputs)
        both.reset(seed=number, options={"position": game.position, "dice": game.dice_left[:2]})
        for _ in range(12):
            assert seen in game.observation_space
            for action in (JUNK[random.integers(len(JUNK))], *random.integers(151, size=8)):
                with contextlib.suppress(bg.GammonError):
                    both.step(action)
            assert both.observe("player_1") in both.observation_space("player_1")
            seen, _, over, _, info = game.step(random.choice(np.flatnonzero(game.action_masks())))
            assert "illegal_action" not in info
            if over:
                break


def test_junk_arguments(tmp_path):
    path = tmp_path / "a.npz"
    both = bg.rl.env()
    single = bg.rl.GymEnv("random")
    both.reset(seed=1)
    games = bg.rl.BatchEnv(2, seed=1)
    turns = games.reset()
    vector = gymnasium.make_vec("bg.rl:Gammon-v0", 2, opponent="random")
    vector.reset(seed=1)
    calls = [
        *(vector.step, type(vector), bg.rl.PolicyPlayer),
        lambda junk: vector.reset(seed=junk),
        lambda junk: vector.reset(options=junk),
        lambda junk: vector.reset(options={"reset_mask": junk}),
        lambda junk: type(vector)(autoreset_mode=junk),
        lambda junk: type(vector)(max_episode_steps=junk),
        lambda junk: bg.rl.PolicyPlayer(lambda *_: junk).play(bg.Position.start(), (3, 1)),
        *(games.step, games.reset, turns.best, bg.rl.BatchEnv, bg.rl.env, bg.rl.GymEnv),
        lambda junk: bg.rl.env(inputs=junk),
        lambda junk: bg.rl.env().reset(junk),
        lambda junk: bg.rl.env().reset(options={"position": junk}),
        lambda junk: bg.rl.env().reset(options={"dice": junk}),
        lambda junk: bg.rl.action_of(junk, 1),
        lambda junk: bg.rl.action_of(1, junk),
        *(both.action_space, both.observation_space, both.observe, both.step),
        lambda junk: next(iter(both.agent_iter(junk)), None),
        lambda junk: both.reset(options=junk),
        lambda junk: bg.rl.env(render_mode=junk),
        lambda junk: single.reset(seed=junk),
        lambda junk: single.reset(options=junk),
        lambda junk: (single.reset(seed=1), single.step(junk)),
        lambda junk: bg.rl.BatchEnv(1, junk),
        lambda junk: bg.rl.BatchEnv(1, seed=junk),
        lambda junk: bg.rl.write_dataset(junk, 1, path),
        lambda junk: bg.rl.write_dataset("random", junk, path, workers=0),
        lambda junk: bg.rl.write_dataset("random", 1, junk),
        *(
            lambda junk, name=name: bg.rl.write_dataset("random", 1, path, **{name: junk})
            for name in ("seed", "rules", "workers", "module", "features", "on_progress")
        ),
    ]
    for call in calls:
        for junk in JUNK:
            with contextlib.suppress(bg.GammonError):
                call(junk)
    assert len(bg.from_boards(games.step([0, 0])[0].boards)) == 2


def test_a_refusal_names_its_cause():
    games = bg.rl.BatchEnv(2, seed=1)
    both = bg.rl.env()
    games.reset()
    with pytest.raises(bg.GammonError, match=r"^plays must be whole numbers of shape \(2,\)"):
        games.step([[0], [0, 1]])
    with pytest.raises(bg.GammonError, match=r"^the agents are player_0 and player_1, not 'x'$"):
        both.action_space("x")


def test_whatever_needs_a_game_asks_for_a_reset():
    both = bg.rl.env(render_mode="ansi")
    single = bg.rl.GymEnv("random", render_mode="ansi")
    for call in [
        *(both.last, both.agent_iter, both.render, single.render, single.action_masks),
        lambda: both.observe("player_0"),
        lambda: both.step(0),
        lambda: both.position,
        lambda: both.dice_left,
        lambda: single.step(0),
        lambda: single.position,
        lambda: single.dice_left,
        lambda: bg.rl.BatchEnv(1).step([0]),
    ]:
        with pytest.raises(bg.GammonError, match="call reset"):
            call()
