import contextlib
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bg import CASUAL, STANDARD, AmbiguousPlayError, IllegalPlayError, MalformedPlayError, Position
from bg.engine.notation import follow_hops, read_hops
from bg.engine.turn import Turn
from tests.engine import reference
from tests.engine.positions import BAR, CLOSED_BOARD, ROLLS, position, random_position

START = Position.start()
ON_THE_BAR = position({BAR: 1, 13: 2}, {19: 2})
BEARING_OFF = position({6: 2, 5: 2, 2: 1}, {24: 2})
BLOT_ON_18 = position({24: 2}, {18: 1})
BLOTS_BOTH_WAYS = position({24: 2}, {18: 1, 19: 1})
CLOSED_OUT = position({BAR: 1}, CLOSED_BOARD)
PLAY_ERRORS = (MalformedPlayError, IllegalPlayError, AmbiguousPlayError)

# A position, the dice, the play as we write it, and other ways to type it.
SPELLINGS = [
    (
        START,
        (3, 1),
        "8/5 6/5",
        [
            "6/5 8/5",
            "8-5 6-5",
            "8 5 6 5",
            "8/5, 6/5",
            "8/5,6/5",
            "31: 8/5 6/5",
            "1-3: 8/5 6/5",
            "  8 / 5\t6 / 5\r\n",
            "8->5 6->5",
            "8\u20135 6\u20135",
            "\uff18/\uff15 6/5",
            "8/5 6/5.",
            "\ufeff8/5 6/5",
            "'8/5 6/5'",
        ],
    ),
    (START, (6, 5), "24/13", ["24/18/13", "24/18 18/13", "18/13 24/18", "24 13", "24-18-13"]),
    (START, (3, 3), "13/7(2)", ["13/7x2", "13/7 X2", "13/7 (2)", "13/7 13/7", "13/10(2) 10/7(2)"]),
    (START, (2, 2), "6/4(4)", ["6/4x4", "6/4(3) 6/4", "6 4 6 4 6 4 6 4"]),
    (
        ON_THE_BAR,
        (3, 1),
        "bar/22 13/12",
        [
            "BAR/22 13/12",
            "b/22 13/12",
            "13/12 25/22",
            "bar 22 13 12",
        ],
    ),
    (BEARING_OFF, (6, 5), "6/off 5/off", ["6/o 5/o", "6/0 5/0", "6/OFF 5/Off", "6 off 5 off"]),
    (BLOT_ON_18, (6, 5), "24/18*/13", ["24/18/13", "24/18* 18/13", "24/13*"]),
    (BLOT_ON_18, (6, 5), "24/13", ["24/19/13", "24-13"]),
    (
        BLOT_ON_18,
        (6, 6),
        "24/18*/12 24/12",
        [
            "24/12(2)",
            "24/18*(2) 18/12(2)",
            "24/18(2)* 18/12(2)",
            "24/18*/12(2)",
        ],
    ),
    (position({24: 1}, {18: 1, 19: 2}), (6, 5), "24/18*/13", ["24/13", "24/13*"]),
    (position({24: 1}, {18: 1, 13: 1}), (6, 5), "24/13*", ["24/13"]),
    (BLOTS_BOTH_WAYS, (6, 5), "24/19*/13", ["24/19/13"]),
    (CLOSED_OUT, (6, 5), "pass", ["", "Cannot Move", "65:", "no move"]),
]


@pytest.mark.parametrize(
    ("before", "dice", "written", "typed"),
    [(*turn, written, typed) for *turn, written, ways in SPELLINGS for typed in [written, *ways]],
)
def test_a_spelling(before, dice, written, typed):
    assert str(before.parse_play(typed, dice)) == written


def test_only_real_doubt_is_asked_about():
    with pytest.raises(AmbiguousPlayError, match=r"24/18\*/13 or 24/19\*/13"):
        BLOTS_BOTH_WAYS.parse_play("24/13", (6, 5))


STRANDING = position({24: 1, 9: 1}, {18: 2, 17: 2, 2: 2})
ILLEGAL = [
    (position({13: 2}, {7: 2}), (6, 1), "13/7 13/12", "13/7 is blocked"),
    (START, (5, 5), "24/14(2)", "24/14 is blocked on the way"),
    (START, (6, 5), "24/19/13", "24/19 is blocked"),
    (ON_THE_BAR, (6, 1), "bar/19 13/12", "bar/19 is blocked"),
    (ON_THE_BAR, (3, 1), "13/10 13/12", "enter from the bar first"),
    (position({BAR: 2}, {1: 2}), (3, 1), "bar/21", "enter from the bar first"),
    (position({BAR: 2}, {1: 2}), (3, 1), "bar/22/21", "enter from the bar first"),
    (START, (6, 1), "8/7", "you must play the 6"),
    (START, (6, 1), "13/7", "you must play the 1"),
    (START, (6, 6), "13/7(3)", "you must play another 6"),
    (START, (6, 1), "pass", "you must play the dice: there is a legal move"),
    (STRANDING, (6, 1), "9/8", "you must play the 6, and that move leaves no way to play it"),
    (
        position({13: 1}, {2: 2}),
        (6, 5),
        "13/8",
        "you must play the 6, the larger die: only one can be played",
    ),
    (START, (6, 1), "6/off 6/5", "not all your checkers are home"),
    (position({8: 1, 6: 1}, {24: 2}), (6, 1), "8/7 6/off", "not all your checkers are home"),
    (position({7: 2}, {24: 2}), (6, 1), "7/off", "not all your checkers are home"),
    (BEARING_OFF, (4, 3), "2/off 6/3", "a larger die bears off only from your highest point"),
    (BEARING_OFF, (2, 1), "6/off", "6/off does not match the dice: you have 2 and 1 to play"),
    (START, (3, 1), "13/8", "13/8 does not match the dice: you have 3 and 1 to play"),
    (START, (3, 1), "8/5 13/10", "8/5 does not match the dice: you have 1 to play"),
    (START, (3, 1), "9/6 6/5", "you have no checker on 9"),
    (ON_THE_BAR, (3, 1), "bar/22 bar/24", "you have no checker left on the bar"),
    (position({5: 1, 2: 1, 1: 1}, {24: 2}), (4, 3), "5/off 2/off", "no dice are left for 2/off"),
    (START, (3, 1), "bar/22 6/5", "you have no checker on the bar"),
    (START, (3, 1), "6/9 6/5", "6/9 does not go forward: your checkers move from 24 down to 1"),
    (START, (3, 1), "13/10 8/7 6/5", "no dice are left for 6/5"),
    (START, (1, 1), "6/5(4) 8/7", "that is 5 moves, and no roll gives more than four"),
    (START, (3, 1), "42: 8/4 6/4", "the dice are 3-1, not 4-2"),
]


@pytest.mark.parametrize(("before", "dice", "text", "message"), ILLEGAL)
def test_an_illegal_play_names_the_rule(before, dice, text, message):
    with pytest.raises(IllegalPlayError) as refusal:
        before.parse_play(text, dice)
    assert str(refusal.value) == message


def test_casual_accepts_a_stranded_die():
    assert str(STRANDING.parse_play("9/8", (6, 1), CASUAL)) == "9/8"


@pytest.mark.parametrize(
    "text",
    ["hello", "8/", "/5", "8", "8/5 6", "85", "26/23", "8/5(0)", "8/5(9)", "8/5 " * 99, None],
)
def test_text_that_is_no_play(text):
    with pytest.raises(MalformedPlayError):
        START.parse_play(text, (3, 1))


def test_part_of_a_turn_can_be_typed():
    turn = Turn.begin(START.board, (3, 1), STANDARD)
    turn = follow_hops(turn, read_hops("8/5", (3, 1)), whole=False)
    assert (turn.dice_left, turn.is_complete) == ((1,), False)
    assert follow_hops(turn, read_hops("6/5", (3, 1))).is_complete


def some_turns(count):
    for seed in range(count):
        yield random_position(seed), ROLLS[seed % 21], CASUAL if seed % 2 else STANDARD


def test_every_play_reads_back_as_itself():
    for before, dice, rules in some_turns(500):
        plays = before.legal_plays(dice, rules)
        for play in plays[:: len(plays) // 8 + 1]:
            assert before.parse_play(str(play), dice, rules) == play, (before, play)


def test_any_legal_steps_can_be_typed_without_stars():
    for before, dice, rules in some_turns(500):
        found = reference.legal_sequences(before, dice, rules)
        for taken, end in found[:: len(found) // 8 + 1]:
            text = " ".join(f"{source}/{max(source - die, 0)}" for source, die in taken)
            play = before.parse_play(text, dice, rules)
            assert reference.state_after(play) == end, (before, text)


def read_or_refuse(before, text, dice, rules=STANDARD):
    with contextlib.suppress(*PLAY_ERRORS):
        assert before.parse_play(text, dice, rules) in before.legal_plays(dice, rules)
        return True
    return False


@given(st.text() | st.text("0123456789/*()x-:, barof", max_size=20))
def test_any_text_is_read_or_refused(text):
    read_or_refuse(START, text, (3, 1))


def test_damaged_plays_are_read_or_refused():
    rng = random.Random(1)
    accepted = []
    for before, dice, rules in some_turns(400):
        for _ in range(8):
            text = str(rng.choice(before.legal_plays(dice, rules)))
            at = rng.randrange(len(text))
            new = rng.choice([*"0123456789/*( bo", "", "(2)", " 6/off"])
            text = text[:at] + new + text[at + rng.randint(0, 1) :]
            accepted.append(read_or_refuse(before, text, dice, rules))
    assert 100 < sum(accepted) < 3000


@pytest.mark.parametrize("text", ["Bar/24 Pass", "pass bar/24"])
def test_a_die_that_cannot_be_played_may_be_called_a_pass(text):
    assert str(Position.from_id("YAP/BwB/fwAAQA").parse_play(text, (6, 1))) == "bar/24"
    with pytest.raises(IllegalPlayError, match="must play the 6"):
        Position.start().parse_play(text.lower().replace("bar/24", "24/23"), (6, 1))
