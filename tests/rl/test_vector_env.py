import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers

import bg
import bg.rl
from bg.errors import InputError
from tests.helpers import position

NAME = "bg.rl:Gammon-v0"
GAMES = 4
A_SHORT_RACE = position({3: 2, 1: 2}, {2: 3})


def native_and_wrapped(mode=AutoresetMode.NEXT_STEP, **settings):
    native = gymnasium.make_vec(NAME, GAMES, autoreset_mode=mode, **settings)
    wrapped = gymnasium.make_vec(NAME, GAMES, "sync", {"autoreset_mode": mode}, **settings)
    return native, wrapped


def legal_actions(masks, random):
    return (masks * random.random(masks.shape)).argmax(axis=1)


def assert_same_resets(native, wrapped, seed=None, **options):
    """Returns all the masks. Gymnasium's own has zeros for the games that it did not reset."""
    ours = native.reset(seed=seed, options=options)
    theirs = wrapped.reset(seed=seed, options=dict(options))
    masks = ours[1]["action_mask"]
    assert np.array_equal(masks, wrapped.call("action_masks"))
    ours[1]["action_mask"] = masks * ours[1]["_action_mask"][:, None]
    assert data_equivalence(ours, theirs, exact=True)
    return masks


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    "settings",
    [
        {"opponent": "normal"},
        {"opponent": "easy", "rules": "casual", "inputs": "extended"},
        {"opponent": "random", "max_episode_steps": 30, "render_mode": "ansi"},
    ],
    ids=lambda settings: settings["opponent"],
)
def test_it_is_a_sync_vector_env_step_for_step(mode, settings):
    native, wrapped = native_and_wrapped(mode, **settings)
    assert native.metadata == wrapped.metadata
    assert native.observation_space == wrapped.observation_space
    assert native.action_space == wrapped.action_space

    random = np.random.default_rng(1)
    masks = assert_same_resets(native, wrapped, seed=5, position=A_SHORT_RACE)
    endings = forfeits = 0
    for step in range(160):
        actions = legal_actions(masks, random)
        if step % 20 == 19:
            actions[0] = random.integers(-5, 160)
        ours = native.step(actions)
        assert data_equivalence(ours, wrapped.step(actions), exact=True)

        _, _, terminated, truncated, info = ours
        masks = info["action_mask"]
        ended = terminated | truncated
        endings += ended.sum()
        forfeits += "illegal_action" in info.get("final_info", info)
        if mode is AutoresetMode.DISABLED and ended.any():
            masks = assert_same_resets(native, wrapped, reset_mask=ended)
    assert endings > forfeits + GAMES and forfeits > 3
    assert native.render() == wrapped.render()
    assert np.array_equal(native.action_masks(), masks)


def test_seeds_and_options_are_gymnasiums():
    native, wrapped = native_and_wrapped(opponent="easy")
    some = np.array([True, False, True, False])
    assert_same_resets(native, wrapped, seed=[9, 9, 3, 0])
    assert_same_resets(native, wrapped, reset_mask=some)
    assert_same_resets(native, wrapped, seed=[None, 1, None, 2])
    assert_same_resets(native, wrapped, seed=20, reset_mask=~some, dice=(4, 4))
    assert_same_resets(native, wrapped, reset_mask=some, position=A_SHORT_RACE.id)
    assert_same_resets(native, wrapped)
    assert native.np_random_seed == wrapped.np_random_seed == (9, 21, 3, 23)


def test_without_a_seed_the_games_differ():
    first, second = (gymnasium.make_vec(NAME, 32).reset()[0] for _ in range(2))
    assert len(np.unique(first, axis=0)) > 5 and not np.array_equal(first, second)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("mode", AutoresetMode)
def test_gymnasiums_wrappers_count_each_episode(mode):
    games = gymnasium.make_vec(NAME, GAMES, opponent="random", autoreset_mode=mode)
    games = wrappers.DictInfoToList(wrappers.RecordEpisodeStatistics(games))
    _, infos = games.reset(seed=1)
    lengths = np.zeros(GAMES, int)
    episodes = 0
    for _ in range(300):
        masks = games.unwrapped.action_masks()
        lengths += masks.any(axis=1)
        _, rewards, ended, _, infos = games.step(masks.argmax(axis=1))
        for row in np.flatnonzero(ended):
            episode = infos[row]["episode"]
            assert (episode["r"], episode["l"]) == (rewards[row], lengths[row])
            lengths[row] = 0
            episodes += 1
        if mode is AutoresetMode.DISABLED and ended.any():
            games.reset(options={"reset_mask": ended})
    assert episodes > GAMES


def test_what_it_returns_is_the_callers_to_keep_or_spoil():
    spoiled, clean = (gymnasium.make_vec(NAME, GAMES, opponent="random") for _ in range(2))
    _, info = clean.reset(seed=1)
    results = spoiled.reset(seed=1)
    for _ in range(150):
        for array in (*results[:-1], *results[-1].values()):
            array[:] = 1
        actions = info["action_mask"].argmax(axis=1)
        results = spoiled.step(actions)
        expected = clean.step(actions)
        assert data_equivalence(results, expected, exact=True)
        info = expected[-1]


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda games: games.step([0, 0, 0]), r"whole numbers of shape \(2,\), not int64 of shape"),
        (lambda games: games.step([0.0, 1.0]), "whole numbers .* not float64"),
        (lambda games: games.reset(seed=[1]), "one for each of the 2 games, not 1"),
        (lambda games: games.reset(seed=[1, -1]), "a seed must be a whole number"),
        (lambda games: games.reset(options={"reset_mask": [0, 1]}), "reset_mask must be booleans"),
        (lambda games: games.reset(options={"reset_mask": [False] * 2}), "at least one"),
        (lambda games: games.reset(options={"dice": (7, 1)}), "dice must be"),
        (lambda _: gymnasium.make_vec(NAME, 0), "num_envs must be"),
        (lambda _: gymnasium.make_vec(NAME, 10**9), "num_envs must be"),
        (lambda _: gymnasium.make_vec(NAME, autoreset_mode="x"), "NextStep, SameStep, Disabled"),
        (lambda _: gymnasium.make_vec(NAME, max_episode_steps=0), "max_episode_steps must be"),
    ],
)
def test_bad_input_is_refused_and_changes_no_game(call, reason):
    games = gymnasium.make_vec(NAME, 2)
    _, info = games.reset(seed=1)
    with pytest.raises(InputError, match=reason):
        call(games)
    assert np.array_equal(games.action_masks(), info["action_mask"])


def test_a_game_that_is_not_there_asks_for_a_reset():
    games = gymnasium.make_vec(NAME, 2, autoreset_mode="Disabled")
    with pytest.raises(bg.GammonError, match="call reset"):
        games.step([0, 0])
    with pytest.raises(bg.GammonError, match="first for all the games"):
        games.reset(options={"reset_mask": np.array([True, False])})

    games.reset(seed=1, options={"dice": (3, 1)})
    games.step([bg.rl.action_of(8, 3), bg.rl.PASS])
    with pytest.raises(bg.GammonError, match=r"game 1 is over: .*reset_mask"):
        games.step([bg.rl.action_of(6, 1), 0])
