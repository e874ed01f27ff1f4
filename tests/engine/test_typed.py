"""Typed positions, and the score and cube that are typed beside one."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bg.engine.ids.any_id import read_stake, split_dice
from bg.engine.ids.typed import is_typed
from bg.engine.ids.typed_stake import TypedStake
from bg.engine.position import Position, read_position
from bg.engine.stake import CENTRE, Stake
from bg.errors import InputError, PositionError
from tests.helpers import played_turns, position

SIDE = "24(2) 13(5) 8(3) 6(5)"
START = f"{SIDE} / {SIDE}"
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)} | {0x20: 0x3000}
CLOSED = "bar 6(2) 5(2) 4(2) 3(2) 2(2) 1(2)"


@pytest.mark.parametrize(
    "text",
    [
        START,
        START.replace(" / ", "/"),
        START.replace(" ", ""),
        START.replace(") ", "), "),
        START.replace("(", " ( ").replace(")", " )"),
        START.replace("(", "[").replace(")", "]"),
        START.replace(" ", "\u00a0"),
        START.replace(" / ", " /\r\n\t"),
        START.translate(FULL_WIDTH),
        f"\ufeff\u201c{START}.\u201d\n",
        f"6(5) 24 13(2) 8(3) 13(3) 24 BAR(0) Off(0) / {SIDE}",
    ],
)
def test_every_spelling_is_the_same_position(text):
    assert read_position(text) == (Position.start(), None)
    assert Position.from_id(text) == Position.start()
    assert read_stake(text) is None


@pytest.mark.parametrize("bar", ["bar(2)", "Bar bar", "b(2)", "25(2)"])
def test_each_side_counts_by_its_own_points_and_the_rest_are_off(bar):
    typed = Position.from_id(f"6(2) 1 off(12) / {bar} 23")
    assert typed == position({6: 2, 1: 1}, {25: 2, 23: 1})


def test_played_positions_read_back_in_any_order_and_no_id_is_taken_for_one():
    rng = random.Random(1)
    for board in played_turns()[0][::3]:
        played = Position.from_board(board)
        sides = []
        for side in (played.on_roll, played.waiting):
            stacks = [f"{point}({side[point]})" for point in range(1, 26) if side[point]]
            sides.append(" ".join(rng.sample(stacks, len(stacks))).replace("(1)", ""))
        assert read_position(" / ".join(sides)) == (played, None)
        assert not is_typed(played.id) and not is_typed(f"{played.xgid} (31)")


@pytest.mark.parametrize("text", ["2/4AAAC2bQcAAA", "/38AAAD/fwAAAA", "b/sAAAC2bQcAAA"])
def test_an_id_may_begin_like_a_typed_position(text):
    found, dice = read_position(f"{text} 21")
    assert (found.id, dice) == (text, (2, 1))


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (SIDE, "one slash .* has none"),
        ("24 13 8 6", "one slash .* has none"),
        ("6 / 5 / 4", "one slash .* has 2"),
        (f"{SIDE} 5 / {SIDE}", "side on roll has 16 checkers"),
        (f"{START} 23", "opponent has 16 checkers"),
        ("6(300) / 6", "side on roll has 300 checkers"),
        ("6(5) off(11) / 6", "side on roll has 16 checkers"),
        ("6 / 6(5) off(9)", "opponent has 5 on the board and 9 off, which makes 14"),
        ("20(2) / 5", "20-point of the side on roll is the opponent's 5-point"),
        ("26(2) / 6", "side on roll has no point 26"),
        ("6 / 5 26", "opponent has no point 26"),
        ("6 / 0(2)", "opponent has no point 0"),
        ("6(2) /", "opponent has no checkers on the board"),
        ("off(15) / 6", "side on roll has no checkers on the board"),
        (f"{CLOSED} / {CLOSED}", "both sides are closed out"),
        ("white 6(2) / 6", "cannot read 'white' for the side on roll"),
        ("6 / 6(2", r"cannot read '6\(2' for the opponent"),
        ("24x2 13x5 / 6x2", "cannot read '24x2'"),
        ("6(-2) / 6", "cannot read"),
        ("6 / 2\u00b2", "cannot read"),
        ("6(2) " * 200 + "/ 6", "at most 500 characters"),
        ("6(2) " * 200_000, "at most"),
    ],
    ids=lambda text: text[:30],
)
def test_an_impossible_position_names_its_fault(text, fault):
    with pytest.raises(PositionError, match=fault):
        read_position(text)


@given(st.lists(st.sampled_from([*"0126/(), -", "bar", "off", "dice", "6(2)", "21"]), max_size=14))
def test_any_such_text_is_read_or_refused(pieces):
    try:
        found, _ = read_position("".join(pieces))
    except PositionError as error:
        assert "\n" not in str(error)
    else:
        assert not found.is_over


@pytest.mark.parametrize(
    ("last", "named", "dice"),
    [
        ("6(2) 31", "6(2)", "31"),
        ("6(2) 2-1", "6(2)", "2-1"),
        ("6(2) dice 21", "6(2)", "21"),
        (f"{SIDE} 21", SIDE, "21"),
        (f"{SIDE} 1 3", SIDE, "1 3"),
        ("24(2) 21", "24(2) 21", ""),
        ("21", "21", ""),
        ("6(2) 3 1", "6(2) 3 1", ""),
        ("13(5) 8(3) 6(5) 24 21", "13(5) 8(3) 6(5) 24 21", ""),
    ],
)
def test_dice_on_the_same_line(last, named, dice):
    assert split_dice(f"3(2) / {last}".split()) == (f"3(2) / {named}", dice)


@pytest.mark.parametrize("side", ["6(2)", "6(5) 5(5) 4(4)"])
def test_a_number_that_could_be_either_is_refused_on_a_line_and_else_a_checker(side):
    text = f"3(2) / {side} 21"
    with pytest.raises(PositionError, match=r"write 21\(1\) or 2-1"):
        split_dice(text.split())
    found, dice = read_position(text)
    assert (found.waiting[21], dice) == (1, None)


MATCH = Stake(2, owner=1, length=7, score=(1, 2))
CRAWFORD = Stake.at(away=(1, 3), crawford=True)


def typed_over(stated, away=None, crawford=False, cube=None, owner=None):
    return TypedStake.read(away, crawford, cube, owner).over(stated)


@pytest.mark.parametrize(
    ("stated", "typed", "stake"),
    [
        (Stake(), {"away": "3,5"}, Stake.at(away=(3, 5))),
        (Stake(), {"away": "\uff13\uff0c \uff15"}, Stake.at(away=(3, 5))),
        (Stake(), {"away": "3-away 5-away"}, Stake.at(away=(3, 5))),
        (Stake(), {"away": "1-1"}, Stake.at(away=(1, 1))),
        (Stake(), {"away": "1,3", "crawford": True}, CRAWFORD),
        (Stake(), {"cube": 2}, Stake(2, 0)),
        (Stake(), {"cube": 4, "owner": "Opponent"}, Stake(4, 1)),
        (Stake(), {"cube": 2, "owner": "center"}, Stake(2, CENTRE)),
        (Stake(jacoby=True, beavers=True), {"away": "3,5"}, Stake.at(away=(3, 5))),
        (Stake(jacoby=True), {"cube": 2}, Stake(2, 0, jacoby=True)),
        (Stake(2, CENTRE), {"cube": 4}, Stake(4, CENTRE)),
        (Stake(2, CENTRE), {"away": "3,5"}, Stake.at(2, (3, 5))),
        (MATCH, {"away": "3,5"}, Stake(2, 1, 7, (4, 2))),
        (MATCH, {"away": "9,5"}, Stake(2, 1, 9, (0, 4))),
        (MATCH, {"cube": 4}, Stake(4, 1, 7, (1, 2))),
        (MATCH, {"cube": 1}, Stake(1, CENTRE, 7, (1, 2))),
        (MATCH, {"owner": "me"}, Stake(2, 0, 7, (1, 2))),
        (CRAWFORD, {"away": "1,3"}, Stake.at(away=(1, 3))),
        (Stake.at(away=(1, 3)), {"crawford": True}, CRAWFORD),
    ],
)
def test_typed_parts_replace_only_what_they_name(stated, typed, stake):
    assert typed_over(stated, **typed) == stake


@pytest.mark.parametrize(
    ("stated", "typed", "fault"),
    [
        (Stake(), {"away": "3"}, "--away takes"),
        (Stake(), {"away": "0,5"}, "from 1 to 25"),
        (Stake(), {"away": "3,26"}, "from 1 to 25"),
        (Stake(), {"crawford": True}, "--crawford needs a score"),
        (Stake(), {"away": "3,5", "crawford": True}, "exactly one side 1 away"),
        (Stake(), {"away": "1,1", "crawford": True}, "exactly one side 1 away"),
        (Stake(), {"away": "1,5", "crawford": True, "cube": 2}, "Crawford game has no cube"),
        (CRAWFORD, {"cube": 2}, "Crawford game has no cube"),
        (Stake(), {"cube": 3}, "1, 2, 4 and so on"),
        (Stake(), {"cube": 0}, "1, 2, 4 and so on"),
        (Stake(), {"owner": "me"}, "--cube-at 2"),
        (Stake(), {"cube": 2, "owner": "bob"}, "me, opponent or centre"),
        (MATCH, {"owner": "centre"}, "must have an owner"),
    ],
)
def test_a_contradiction_is_refused_by_name(stated, typed, fault):
    with pytest.raises(InputError, match=fault):
        typed_over(stated, **typed)
