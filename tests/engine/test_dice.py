import numpy as np
import pytest

from bg import GammonError, Position
from bg.engine import dice

GAMES = 72_000
KEYS = dice.game_keys(1, np.arange(GAMES))


def assert_uniform(values, cells):
    """A chi-squared test, which fair values fail about once in ten thousand."""
    counts = np.unique(values, return_counts=True)[1]
    assert len(counts) == cells
    chi_squared = ((counts - counts.mean()) ** 2 / counts.mean()).sum()
    assert chi_squared < cells - 1 + 5 * (2 * (cells - 1)) ** 0.5


def throws(rolls):
    return (rolls[:, 0].astype(int) - 1) * 6 + rolls[:, 1] - 1


@pytest.mark.parametrize("turn", [0, 1, 57])
def test_the_36_throws_are_equally_likely(turn):
    rolls = dice.roll(KEYS, turn)
    assert (rolls.min(), rolls.max()) == (1, 6)
    assert_uniform(throws(rolls), 36)


def test_one_long_game_has_fair_dice():
    assert_uniform(throws(np.concatenate([dice.roll(KEYS[:1], turn) for turn in range(7200)])), 36)


def test_the_opening_roll_is_any_of_the_30_throws_but_doubles():
    rolls = dice.roll(KEYS, 0, opening=True)
    assert (rolls[:, 0] != rolls[:, 1]).all()
    assert_uniform(throws(rolls), 30)


def test_a_throw_says_nothing_about_any_other():
    first = throws(dice.roll(KEYS, 0))
    others = {
        "the next turn": throws(dice.roll(KEYS, 1)),
        "the next game": np.roll(first, 1),
        "the next seed": throws(dice.roll(dice.game_keys(2, np.arange(GAMES)), 0)),
        "the player's own luck": (dice.uniform(dice.player_keys(KEYS, 0)) * 36).astype(int),
    }
    for other in others.values():
        assert_uniform(first * 36 + other, 36 * 36)


def test_dice_depend_only_on_seed_game_and_turn():
    assert np.array_equal(dice.roll(dice.game_keys(1, [70, 5]), 9), dice.roll(KEYS, 9)[[70, 5]])


def test_a_seed_gives_the_same_dice_in_every_release():
    keys = dice.game_keys(1, [0])
    assert [dice.roll(keys, turn)[0].tolist() for turn in range(4)] == [
        [2, 3],
        [1, 4],
        [5, 2],
        [6, 2],
    ]


def test_the_mean_roll_is_8_167_pips():
    pips = dice.ALL_ROLLS.sum(axis=1) * np.where(dice.ROLL_WAYS == 1, 2, 1)
    assert pips @ dice.ROLL_CHANCES == pytest.approx(8.167, abs=5e-4)
    assert dice.OPENING_CHANCES.sum() == pytest.approx(1)


def test_roll_indices_ignore_the_order_of_the_dice():
    for rolls in (dice.ALL_ROLLS, dice.ALL_ROLLS[:, ::-1]):
        assert dice.roll_indices(rolls).tolist() == list(range(21))


@pytest.mark.parametrize("text", ["31", "3-1", "3,1", "3 1", " 3, 1 ", "(3, 1)", "31:", "3\u20131"])
def test_dice_as_people_type_them(text):
    assert dice.parse_dice(text) == (3, 1)


@pytest.mark.parametrize("text", ["", "3", "07", "71", "311", "three one"])
def test_unreadable_dice(text):
    with pytest.raises(GammonError, match="from 1 to 6"):
        dice.parse_dice(text)


@pytest.mark.parametrize(
    "bad", [(0, 1), (7, 1), (-1, 3), (3,), (1, 2, 3), (1.5, 2), "31", 31, None, iter([9, 9])]
)
def test_bad_dice_never_reach_a_kernel(bad):
    with pytest.raises(ValueError, match="from 1 to 6"):
        Position.start().legal_plays(bad)


@pytest.mark.parametrize("seed", [-1, 2**63, 1.5, "1"])
def test_bad_seeds(seed):
    with pytest.raises(GammonError, match="a seed must be"):
        dice.checked_seed(seed)
