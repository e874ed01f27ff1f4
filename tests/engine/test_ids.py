import base64
import contextlib
import gzip
import json
import pickle
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bg import Position
from bg.engine.ids.any_id import read_stake
from bg.engine.ids.gnubg import match_id
from bg.engine.ids.xgid import xgid
from bg.engine.position import read_position
from bg.engine.stake import Stake
from bg.errors import PositionError
from tests.engine.positions import BAR, CLOSED_BOARD, any_dice, any_position, position

START_ID = "4HPwATDgc/ABMA"
# After an opening 3-1 played 8/5 6/5. Unlike the start, it shows if the sides are swapped.
LOPSIDED = position({24: 2, 13: 5, 8: 3, 6: 5}, {1: 2, 12: 5, 17: 2, 19: 4, 20: 2})
LOPSIDED_ID = "sGfwATDgc/ABMA"
LOPSIDED_BOARD = "-b----E-C---eE---b-db---B-"
LOPSIDED_OGID = "11ccccchhjjjjkk:66666888dddddoo"  # Black is on roll
DIAGRAM = "\n | X           O    |   | O              X |  Pips: 167" * 13
MATCH_ID = "cIkWAAAAAAAE"  # a money game with 5-5 rolled


def test_known_ids():
    assert Position.start().id == START_ID
    assert LOPSIDED.id == LOPSIDED_ID
    assert LOPSIDED.xgid == f"XGID={LOPSIDED_BOARD}:0:0:1:00:0:0:0:0:10"


@given(any_position, any_dice)
def test_what_is_written_reads_back(before, dice):
    assert Position.from_id(before.id) == Position.from_xgid(before.xgid) == before
    assert read_position(xgid(before.board, dice)) == (before, dice)
    assert eval(repr(before)) == pickle.loads(pickle.dumps(before)) == before


def test_an_xgid_with_the_top_player_on_roll_is_not_flipped():
    assert Position.from_xgid(f"{LOPSIDED_BOARD}:0:0:-1:00:0:0:0:0:10") == LOPSIDED.turned()


@pytest.mark.parametrize(
    ("text", "dice"),
    [
        (f" {LOPSIDED_ID}\r\n", None),
        (f"{LOPSIDED_ID}==", None),
        (f"\ufeff'{LOPSIDED_ID}'", None),
        (f"Position ID: {LOPSIDED_ID}", None),
        (f"{LOPSIDED_ID}:{MATCH_ID}", (5, 5)),
        (f"{MATCH_ID}:{LOPSIDED_ID}", (5, 5)),
        (f"{LOPSIDED_ID}:cAkAAAAAAAAE", None),
        (f"GNUbg ID: {LOPSIDED_ID}:{MATCH_ID}", (5, 5)),
        (f"Position ID: {LOPSIDED_ID} Match ID: {MATCH_ID}", (5, 5)),
        (f"GNU Backgammon  Position ID: {LOPSIDED_ID}\n      Match ID   : {MATCH_ID}", (5, 5)),
        (f"XGID={LOPSIDED_BOARD}:0:0:1:52:0:0:3:0:10", (5, 2)),
        (f"xgid: {LOPSIDED_BOARD}:1:-1:1:D:2:4:0:7:10", None),
        (f"{LOPSIDED_BOARD}:0:0:1:52:0:0:3:0:10\n", (5, 2)),
        (f"\ufeffXGID={LOPSIDED_BOARD}:0:0:1:52:0:0:3:0:10\r\n\r\nX:Ann   O:Bob{DIAGRAM}", (5, 2)),
        (f" GNU Backgammon  Position ID: {LOPSIDED_ID}\n Match ID : {MATCH_ID}{DIAGRAM}", (5, 5)),
        (f"{LOPSIDED_OGID}:N0N:42:W::0:0:1:", (4, 2)),
        (f"OGID={LOPSIDED_OGID}:N0O::B:D:0:0:0:3", None),
    ],
)
def test_ids_as_people_paste_them(text, dice):
    assert read_position(text) == (LOPSIDED, dice)


@pytest.mark.parametrize(
    ("stake", "gnubg", "fields"),
    [
        (Stake(), "cIkKAAAAAAAE", "0:0:1:52:0:0:0:0:10"),
        (Stake(2, 0, 9, (4, 2)), "UYkqASAAIAAE", "1:1:1:52:4:2:0:9:10"),
        (Stake(8, 1, 25, (0, 13)), "Q4kqA9AAAAAE", "3:-1:1:52:0:13:0:25:10"),
        (Stake(length=5, score=(1, 4), crawford=True), "8ImqAEAACAAE", "0:0:1:52:1:4:1:5:10"),
        (Stake(jacoby=True), "cIkKAAAAAAAA", "0:0:1:52:0:0:1:0:10"),
    ],
)
def test_the_cube_and_score_go_both_ways(stake, gnubg, fields):
    """GNU Backgammon 1.07 gave these Match IDs for these XGIDs."""
    assert match_id((5, 2), stake) == gnubg
    assert xgid(LOPSIDED.board, (5, 2), stake) == f"XGID={LOPSIDED_BOARD}:{fields}"
    assert read_stake(f"{LOPSIDED_ID}:{gnubg}") == read_stake(f"{LOPSIDED_BOARD}:{fields}") == stake


@pytest.mark.parametrize(
    "text",
    [
        f"{LOPSIDED_OGID}:B1N::W::4:2:9:0",
        f"{LOPSIDED_BOARD}:1:-1:-1:52:4:2:0:9:10",
        f"{LOPSIDED_ID}:AYEqASAAIAAE",
    ],
)
def test_a_stake_is_seen_from_the_side_on_roll(text):
    assert read_stake(text) == Stake(2, 0, 9, (2, 4))


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ("1:0:1:00:0:0:0:7:10", "must have an owner"),
        ("0:1:1:00:0:0:0:0:10", "still at 1"),
        ("99:1:1:00:0:0:0:0:10", "up to 4096"),
        ("0:0:1:00:7:0:0:7:10", "already over"),
        ("0:0:1:00:3:0:1:7:10", "cannot be the Crawford game"),
        ("1:1:1:00:6:0:1:7:10", "has no cube"),
        ("0:0:1:00:0:0:0:99:10", "1 to 25 points"),
    ],
)
def test_an_impossible_stake_matters_only_with_the_cube(fields, reason):
    assert read_position(f"{LOPSIDED_BOARD}:{fields}") == (LOPSIDED, None)
    with pytest.raises(PositionError, match=reason):
        read_stake(f"{LOPSIDED_BOARD}:{fields}")


@pytest.mark.parametrize(
    ("stake", "fields"),
    [
        (Stake(2), "1:0:1:52:0:0:0:0:10"),
        (Stake(beavers=True), "0:0:1:52:0:0:2:0:10"),
        (Stake(8, 0, limit=8), "3:1:1:52:0:0:0:0:3"),
        (Stake(length=5, limit=1), "0:0:1:52:0:0:0:5:0"),
        (Stake(1024, 0), "10:1:1:52:0:0:0:0:12"),
        (Stake(1024, 0, limit=1024), "10:1:1:52:0:0:0:0:10"),
    ],
)
def test_an_xgid_holds_the_rules(stake, fields):
    text = f"XGID={LOPSIDED_BOARD}:{fields}"
    assert xgid(LOPSIDED.board, (5, 2), stake) == text
    assert read_stake(text) == stake


@pytest.mark.parametrize("gap", ["    ", "\n"])
def test_bgblitz_labels_its_ids_with_a_hyphen(gap):
    text = f"Position-ID: {LOPSIDED_ID}{gap}Match-ID: UYkqASAAIAAE"
    assert read_position(text) == (LOPSIDED, (5, 2))
    assert read_stake(text) == Stake(2, 0, 9, (4, 2))


def test_the_word_start():
    assert read_stake("start") is read_stake(START_ID) is None
    assert read_position(" Start ") == (Position.start(), None)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "not a Position ID"),
        (START_ID[:-1], "14 characters"),
        (MATCH_ID, "14 characters"),
        ("/" * 14, "too many checkers"),
        ("A" * 14, "the board is empty"),
        ("A" * 10_000, "at most 200 characters"),
        ("XGID=-b----E-C", "not an XGID"),
        ("XGID=-O----A------------------a:0:0:1:00", "wrong side's bar"),
        ("XGID=-O----A-----------------a-:0:0:1:00", "16 checkers"),
        (None, "is text"),
        (f"{LOPSIDED.xgid}\n{LOPSIDED.xgid}", "several positions"),
        ("1:1:N0N::W", "both sides on one point"),
        ("1:2:N0N:77:W", "not an OpenGammon ID"),
        ("123:mno:N0N::W::0:0:1:0:3", "variant with 3 checkers"),
    ],
)
def test_a_bad_id_says_why(text, reason):
    with pytest.raises(PositionError, match=reason):
        read_position(text)


def test_both_sides_closed_out_is_refused():
    with pytest.raises(PositionError, match="both sides are closed out"):
        position({BAR: 1} | dict.fromkeys(range(1, 7), 2), {BAR: 1} | CLOSED_BOARD)
    with pytest.raises(PositionError, match="both sides are closed out"):
        Position.from_xgid("aBBBBBB------------bbbbbbA:0:0:1:00")


def test_both_sides_on_one_point_is_refused():
    with pytest.raises(PositionError, match="both sides have checkers on point 7"):
        position({7: 1}, {7: 1})


@pytest.mark.parametrize("count", [-1, 1.5, "2", None, float("nan"), float("inf"), 16, 256])
def test_a_bad_checker_count_is_refused(count):
    with pytest.raises(PositionError):
        position({6: count}, {24: 2})


def read_or_refuse(text):
    """Whatever is accepted must be safe to play from. Returns whether it was."""
    with contextlib.suppress(PositionError):
        found, dice = read_position(text)
        assert sum(found.on_roll) == sum(found.waiting) == 15
        assert Position.from_id(found.id) == found
        assert found.is_over or found.legal_plays(dice or (2, 1))
        with contextlib.suppress(PositionError):
            stake = read_stake(text) or Stake()
            assert read_stake(xgid(found.board, dice, stake)) == stake
        return True
    return False


@given(st.text() | st.binary(min_size=10, max_size=10).map(lambda b: base64.b64encode(b).decode()))
def test_any_text_is_read_or_refused(text):
    read_or_refuse(text)


def test_damaged_ids_are_read_or_refused():
    rng = random.Random(1)
    accepted = []
    for _ in range(4000):
        ogid = f"{LOPSIDED_OGID}:B1N:21:W::4:2:9:0"
        text = rng.choice([LOPSIDED_ID, f"{LOPSIDED_ID}:{MATCH_ID}", LOPSIDED.xgid, ogid])
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            new = rng.choice([*"AOPaop/+-:=019 \0\u0663\u674e", ""])
            text = text[:at] + new + text[at + rng.choice([0, 1, 1, 1]) :]
        accepted.append(read_or_refuse(text))
    assert 100 < sum(accepted) < 3900


def test_every_row_of_the_reference_data(shared_data):
    with gzip.open(shared_data / "ids.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    assert rows
    for row in rows:
        expected = Position.from_checkers(row["on_roll"], row["other"])
        dice = tuple(row["dice"])
        assert expected.id == row["position_id"]
        for text in (f"{row['position_id']}:{row['match_id']}", row["xgid"]):
            found, rolled = read_position(text)
            assert (found, sorted(rolled)) == (expected, sorted(dice))
        if row["player"] == 1:  # we always write the side on roll at the bottom
            assert xgid(expected.board, dice) == row["xgid"]
            assert match_id(dice) == row["match_id"]


@pytest.mark.parametrize("value", ["4HPwATDgc/ABMA", b"4HPwATDgc/ABMA", None])
def test_the_bare_constructor_points_to_the_class_methods(value):
    with pytest.raises(ValueError, match=r"Position\.from_id"):
        Position(value)
