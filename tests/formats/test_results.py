"""The cube, the score and the result, as `.mat` files write them."""

import pytest

from bg.engine.stake import Stake
from bg.engine.step import Action, Ending
from bg.formats.mat.writer import mat_text
from tests.formats.samples import ROWS, mat, parse_mat, random_match, sample_game

DOUBLED = [ROWS[0], (" Doubles => 2", " Takes"), *ROWS[1:]]
RIGHT = " " * 34


def scored(left, right, rows=ROWS, number=1, length=5):
    text = mat(rows, f"Ann : {left}                        Bob : {right}")
    header = f" {length} point match" if number == 1 else ""
    return text.replace(" 0 point match", header).replace("Game 1", f"Game {number}")


def actions(record):
    return [(cube.seat, cube.action, cube.moves) for cube in record.game.cube_actions]


@pytest.mark.parametrize(
    ("text", "written", "result"),
    [
        (mat(), None, None),
        (mat() + "      Wins 1 point", (0, 1), (0, 1, 1)),
        (mat() + "  Wins 2 points", (0, 2), (0, 2, 2)),
        (mat() + RIGHT + "Wins 3 point and the match", (1, 3), (1, 3, 3)),
        (mat() + "\t\t\t\tWins 1 point", (1, 1), (1, 1, 1)),
        ((mat() + "      Wins 1 point").replace("\n", "\n" + " " * 12), (0, 1), (0, 1, 1)),
        (mat([*ROWS, ("Wins 2 point", "")]), (0, 2), (0, 2, 2)),
        (mat([*ROWS, ("", "Wins 2 point")]), (1, 2), (1, 2, 2)),
        (mat([*ROWS, ("Losses 2 point", "")]), (1, 2), (1, 2, 2)),
        (mat([*ROWS, ("Resigns", "Accepts")]) + RIGHT + "Wins 1 point", (1, 1), (1, 1, 1)),
        (mat([ROWS[0], ("Resigns 1 point", "Rejects"), *ROWS[1:]]), None, None),
        (mat().rstrip() + "   5)  Wins 1 point     Losses 1 point", (0, 1), (0, 1, 1)),
        (mat([*DOUBLED, ("21: ???", "Wins 4 point")]), (1, 4), (1, 4, 2)),
        (mat([*DOUBLED, ("21:", "Wins 3 points")]), (1, 3), (1, 4, 2)),  # capped
        (mat([*DOUBLED, ("21: ????", "Wins 4016 point")]), (1, 2), (1, 2, 1)),
        (scored(0, 0) + "  Wins 4016 points\n" + scored(2, 0, number=2), (0, 2), (0, 2, 2)),
        (scored(0, 0, length=7) + "  Wins 7 points and the match", (0, 7), (0, 1, 1)),
        (scored(0, 0, DOUBLED) + "  Wins 1 point", (0, 2), (0, 2, 1)),
        (scored(0, 0) + scored(0, 2, number=2), (1, 2), (1, 2, 2)),
        (scored(0, 0) + "\tWins 2 points\n" + scored(0, 2, number=2), (1, 2), (1, 2, 2)),
        (scored(0, 0) + scored(0, 2), None, None),  # another match
    ],
    ids=lambda value: " ".join(value.split()[-4:]) if isinstance(value, str) else "",
)
def test_a_resignation(text, written, result):
    record = parse_mat(text)[0]
    assert (record.game.moves, record.faults) == (sample_game().moves, [])
    assert record.result == written
    assert record.game.result == (result and (*result, Ending.RESIGNED))


@pytest.mark.parametrize("answer", ["Drops", "Passes", "Wins 2 points"])
def test_a_pass_gives_the_doubler_the_cubes_value(answer):
    last = [("21: 8/6 6/5", "Doubles => 4"), (answer, "") if " " not in answer else ("", answer)]
    (record,) = parse_mat(mat([*DOUBLED, *last]))
    assert (record.result, record.game.result) == ((1, 2), (1, 2, 1, Ending.PASSED))
    assert actions(record) == [
        (0, Action.DOUBLE, 2),
        (1, Action.TAKE, 2),
        (1, Action.DOUBLE, 11),
        (0, Action.PASS, 11),
    ]
    assert record.cube_lines == [6, 6, 11, 11 if " " in answer else 12]
    assert [record.game.stake_at(move).owner for move in range(4)] == [-1, -1, 1, 0]


@pytest.mark.parametrize("after", [[], [("Takes", "")]])
def test_a_beaver(after):
    (record,) = parse_mat(mat([ROWS[0], ("Doubles => 2", "Beavers => 4"), *after, *ROWS[1:]]))
    assert (actions(record), record.faults) == ([(0, Action.DOUBLE, 2), (1, Action.BEAVER, 2)], [])
    assert record.game.stake_at(3) == Stake(cube=4, owner=0, beavers=True)


def test_a_double_against_the_rules_is_left_out_with_its_answer():
    (record,) = parse_mat(mat([*DOUBLED[:3], ("Doubles => 4", "Takes"), *DOUBLED[3:]]))
    assert (record.game.moves, len(actions(record))) == (sample_game().moves, 2)
    assert record.faults == [
        (8, "Ann's double is illegal (the other side owns the cube); it is left out")
    ]


@pytest.mark.parametrize(
    ("tag", "expected"), [("", [False, True, False]), ('; [Crawford "Off"]\n', [False] * 3)]
)
def test_the_crawford_game_is_the_first_at_match_point(tag, expected):
    text = tag + scored(3, 0) + scored(4, 0, number=2) + scored(4, 1, number=3)
    assert [record.game.stake.crawford for record in parse_mat(text)] == expected


def test_a_file_may_begin_at_or_after_the_crawford_game():
    stakes = [parse_mat(scored(1, 4, rows))[0].game.stake for rows in (ROWS, DOUBLED)]
    assert stakes == [Stake(length=5, score=(1, 4), crawford=flag) for flag in (True, False)]


@pytest.mark.parametrize(
    ("tags", "stake"),
    [
        ("", None),
        ('; [CubeLimit "1"]\n; [Jacoby "Off"]\n', None),
        ('; [CubeLimit "64"]\n', Stake(limit=64)),
        ('; [CubeLimit "100"]\n', Stake(limit=64)),
        ('; [CubeLimit "1024"]\n', Stake()),
        ('; [CubeLimit "65536"]\n', Stake()),
        ('; [CubeLimit "0"]\n', Stake()),
        ('; [CubeLimit "None"]\n', Stake()),
        ('; [CubeLimit "1"]\n; [Jacoby "On"]\n', None),
        ('; [Beaver "On"]\n', Stake(beavers=True)),
        ('; [Raccoons "On"]\n', Stake(beavers=True, raccoons=True)),
        ('; [Jacoby "On"]\n; [Beaver "On"]\n', Stake(jacoby=True, beavers=True)),
    ],
)
def test_money_has_only_the_rules_that_the_file_names(tags, stake):
    assert parse_mat(tags + mat())[0].game.stake == stake


@pytest.mark.parametrize("text", [scored(5, 0), scored(-1, 0), scored(0, 0, length=99)])
def test_a_score_that_cannot_be_judged_is_reported(text):
    (record,) = parse_mat(text)
    assert (record.game.moves, record.game.stake) == (sample_game().moves, Stake())
    assert "taking this for a money game" in record.faults[0].message


@pytest.mark.parametrize(("written", "points"), [(1, 1), (2, 2), (3, 3), (4016, None)])
def test_points_that_a_game_cannot_score_give_way_to_its_worth(written, points):
    game = random_match(0, Stake(length=9, limit=1), 1)[0]
    assert game.result.ending == Ending.BORNE_OFF
    text = mat_text([game]).replace(f"Wins {game.points}", f"Wins {written}")
    expected = points if points and points <= game.points else game.points
    assert parse_mat(text)[0].result == (game.winner, expected)


def test_points_may_be_capped_at_what_the_winner_needed():
    rows = [*DOUBLED, ("21: 8/6 6/5", "Doubles => 4"), ("Drops", "Wins 1 point")]
    results = [parse_mat(scored(0, right, rows))[0].result for right in (4, 0)]
    assert results == [(1, 1), (1, 2)]


@pytest.mark.parametrize(("points", "result"), [(4, (0, 4)), (4016, None)])
def test_a_game_that_is_cut_short_keeps_only_possible_points(points, result):
    (record,) = parse_mat(mat([*ROWS[:4], ("42: what", "53: 8/3 6/3")]) + f"  Wins {points} points")
    assert (record.result, len(record.faults)) == (result, 1)


def test_the_points_alone_may_show_an_automatic_double():
    assert parse_mat(mat() + "  Wins 4 points")[0].result == (0, 4)
