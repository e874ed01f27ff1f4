"""A turn taken one step at a time."""

import pytest

from bg import CASUAL, STANDARD, Position
from bg.engine.turn import Step, Turn
from tests.engine import reference
from tests.engine.positions import ROLLS, position, random_position


def offered(turn):
    """Every way to follow the offered steps until there are none, as (source, die) pairs."""
    following = turn.legal_steps()
    if not following:
        assert turn.is_complete, "a dead end"
        yield tuple((step.source, step.die) for step in turn.steps)
    for next_turn in following:
        yield from offered(next_turn)


@pytest.mark.parametrize("rules", [STANDARD, CASUAL], ids=["standard", "casual"])
def test_the_steps_offered_are_exactly_those_of_legal_plays(rules):
    for seed in range(200):
        before = random_position(seed)
        for dice in ROLLS[seed % 3 :: 3]:
            if dice[0] != dice[1] or seed % 5 == 0:
                expected = {taken for taken, _ in reference.legal_sequences(before, dice, rules)}
                assert set(offered(Turn.begin(before.board, dice, rules))) == expected, (
                    before,
                    dice,
                )


def test_a_step_that_strands_a_die_is_offered_only_under_casual():
    board = position({24: 1, 9: 1}, {18: 2, 17: 2, 2: 2}).board
    for rules in (STANDARD, CASUAL):
        steps = [turn.steps[0] for turn in Turn.begin(board, (6, 1), rules).legal_steps()]
        assert (Step(9, 8, 1, False) in steps) == (rules is CASUAL)


def test_a_step_leaves_the_earlier_turn_as_it_was():
    turn = Turn.begin(Position.start().board, (1, 3), STANDARD)
    following = turn.legal_steps()[0]
    assert (following.steps, following.dice_left) == ((Step(24, 21, 3, False),), (1,))
    assert (Position.from_board(turn.board), turn.dice_left) == (Position.start(), (3, 1))
