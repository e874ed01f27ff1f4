import numpy as np
import pytest

import bg
from bg.errors import InputError
from bg.rl import BatchEnv


@pytest.mark.parametrize("rules", [bg.STANDARD, bg.CASUAL], ids=lambda rules: rules.name)
def test_games_follow_the_rules_and_start_again(rules):
    games = BatchEnv(6, rules, seed=1)
    random = np.random.default_rng(1)
    turns = games.reset()
    points = []
    for _ in range(250):
        picks = random.integers(turns.counts)
        following, rewards, ended = games.step(picks)
        for row, before in enumerate(bg.from_boards(turns.boards)):
            plays = before.legal_plays(turns.dice[row], rules)
            offered = turns.afterstates[turns.offsets[row] : turns.offsets[row + 1]]
            assert offered.tolist() == [p.after.board[:, :26].tolist() for p in plays]
            play = plays[picks[row]]
            assert (rewards[row], ended[row]) == (play.points, play.after.is_over)
            now = bg.Position.start() if ended[row] else play.after
            assert bg.from_boards(following.boards[row : row + 1]) == [now]
        assert (following.seats != turns.seats)[~ended].all()
        turns = following
        points += rewards[ended].tolist()
    assert len(points) > 6 and set(points) <= set(rules.points)


def test_every_game_has_its_own_dice_and_a_seed_fixes_them():
    def dice(games, seed=None):
        rolls = [games.reset(seed).dice]
        rolls += [games.step(np.zeros(games.games, int))[0].dice for _ in range(8)]
        return [row.tobytes() for row in np.hstack(rolls)]

    games = BatchEnv(200, seed=3)
    first = dice(games)
    second = dice(games)
    assert len({*first, *second}) == 400
    assert dice(games, seed=3) == first and dice(BatchEnv(5, seed=3)) == first[:5]
    assert set(games.reset().seats) == {0, 1}


def test_best_is_each_games_argmax():
    turns = BatchEnv(50, seed=1).reset()
    scores = np.random.default_rng(1).integers(4, size=len(turns.afterstates)).astype(float)
    assert turns.best(scores).tolist() == [
        s.argmax() for s in np.split(scores, turns.offsets[1:-1])
    ]
    scores[turns.offsets[7]] = np.nan
    with pytest.raises(InputError, match="NaN in game 7"):
        turns.best(scores)
    with pytest.raises(InputError, match="one for each afterstate"):
        turns.best(scores[:, None])


@pytest.mark.parametrize("plays", [[0, 99], [-1, 0], [0], [0.0, 0.0], None, [[0, 0]], [2**63, 0]])
def test_a_bad_step_changes_nothing(plays):
    games = BatchEnv(2, seed=1)
    twin = BatchEnv(2, seed=1)
    games.reset()
    twin.reset()
    with pytest.raises(InputError):
        games.step(plays)
    assert np.array_equal(games.step([0, 1])[0].afterstates, twin.step([0, 1])[0].afterstates)


def test_what_the_caller_scribbles_reaches_no_kernel():
    games = BatchEnv(2, seed=1)
    turns = games.reset()
    turns.boards[:] = turns.dice[:] = turns.offsets[:] = turns.seats[:] = 99
    turns = games.step([0, 0])[0]
    assert turns.boards.max() <= 15
    turns.afterstates.flags.writeable = True
    turns.afterstates[:] = 99
    with pytest.raises(ValueError, match="row 0"):
        games.step([0, 0])
