"""The move generator against a plain one, and against outside answers."""

import gzip
import json

import numpy as np
import pytest
from hypothesis import given

from bg import CASUAL, STANDARD, Position
from bg.engine.board import empty_boards, in_contact
from bg.engine.dice import draws, game_keys
from bg.engine.moves import MAX_PLAYS, expand, random_afterstates
from tests.engine import reference
from tests.engine.positions import ROLLS, any_dice, any_position, position, random_position
from tests.helpers import played_turns

both_rules = pytest.mark.parametrize("rules", [STANDARD, CASUAL], ids=["standard", "casual"])
FIFTEEN_BLOTS = position(dict.fromkeys([*range(24, 6, -2), 23, 19, 15, 11, 7, 5], 1), {1: 2})


@both_rules
def test_each_result_of_the_plain_generator_comes_exactly_once(rules):
    for seed in range(400):
        before = random_position(seed)
        for dice in ROLLS:
            if dice[0] == dice[1] and seed % 4:  # the plain generator is slow at doubles
                continue
            found = sorted(map(reference.state_after, before.legal_plays(dice, rules)))
            assert found == sorted(reference.results(before, dice, rules)), (before, dice)


@given(any_position, any_dice)
def test_casual_allows_every_standard_play(before, dice):
    assert set(before.legal_plays(dice, STANDARD)) <= set(before.legal_plays(dice, CASUAL))


@given(any_position, any_dice)
def test_a_play_keeps_every_checker_and_moves_only_forward(before, dice):
    for play in before.legal_plays(dice, CASUAL):
        assert sum(play.after.on_roll) == sum(play.after.waiting) == 15
        assert play.after.pips[1] == before.pips[0] - sum(s.source - s.target for s in play.steps)
        assert play.after.on_roll[25] == before.waiting[25] + sum(s.hit for s in play.steps)


@both_rules
def test_a_batch_gives_what_its_turns_give_alone(rules):
    befores = [random_position(seed) for seed in range(200)] + [FIFTEEN_BLOTS] * 8
    dice = [ROLLS[index % 21] for index in range(200)] + [(1, 1)] * 8  # outgrows the first buffer
    plays = expand(np.array([before.board for before in befores]), np.array(dice, np.int8), rules)
    for turn, before in enumerate(befores):
        alone = [play.after.board for play in before.legal_plays(dice[turn], rules)]
        assert np.array_equal(plays.after[plays.turns == turn], alone)


def test_an_empty_batch():
    after, offsets = expand(empty_boards(0), np.empty((0, 2), np.int8), STANDARD)
    assert (len(after), offsets.tolist()) == (0, [0])


def test_one_roll_can_have_over_1600_plays():
    plays = FIFTEEN_BLOTS.legal_plays((1, 1))
    assert 1600 < len(set(plays)) == len(plays) <= MAX_PLAYS


@pytest.mark.parametrize(
    ("mine", "theirs", "contact"),
    [
        ({13: 1}, {12: 1}, True),
        ({12: 1}, {13: 1}, False),
        ({1: 1}, {25: 1}, True),
        ({25: 1}, {24: 1}, True),
    ],
)
def test_contact_ends_when_the_last_checkers_pass(mine, theirs, contact):
    assert in_contact(position(mine, theirs).board) == contact


def test_every_row_of_the_reference_data(shared_data):
    with gzip.open(shared_data / "legal_plays.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    assert rows
    for row in rows:
        plays = Position.from_id(row["id"]).legal_plays(row["dice"])
        assert sorted(play.after.id for play in plays) == sorted(row["after"]), row
        assert {play.after.id: play.points for play in plays if play.points} == row.get(
            "points", {}
        )


def test_a_random_afterstate_is_the_one_that_its_stream_names():
    boards, rolls = played_turns()
    keys = game_keys(1, range(len(boards)))
    after, offsets = expand(boards, rolls, STANDARD)
    picks = ((draws(keys, 0) >> np.uint64(11)) * 2.0**-53 * np.diff(offsets)).astype(int)
    assert (random_afterstates(boards, rolls, STANDARD, keys) == after[offsets[:-1] + picks]).all()
