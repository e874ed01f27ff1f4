"""No cube, a limit, beavers, raccoons and automatic doubles, in each format."""

import dataclasses

import pytest

from bg.engine.game import CubeMove, Result
from bg.engine.stake import Stake
from bg.engine.step import Action, Ending
from bg.formats.mat.writer import mat_text
from bg.formats.match_files import read_games
from tests.formats.samples import ROWS, bgf_file, gnubg_says, mat, sample_game, xg_file

BEAVERS = Stake(beavers=True)
RACCOONS = Stake(beavers=True, raccoons=True)
BEAVER = (Action.DOUBLE, Action.BEAVER)
RACCOON = (*BEAVER, Action.RACCOON)
WRITERS = [mat_text, xg_file, bgf_file]


def game_with(stake, actions=(), turn=2, result=None):
    """The sample game, with cube actions before a turn. A drop ends it there."""
    game = dataclasses.replace(sample_game(), stake=stake, result=result)
    doubler, play = game.moves[turn]
    for index, action in enumerate(actions):
        seat = doubler ^ index % 2
        game.cube_actions.append(CubeMove(seat, action, turn, play.before, stake.seen_by(doubler)))
    if result and result.ending == Ending.PASSED:
        del game.moves[turn:]
    return game


GAMES = {
    "a match with no cube": game_with(Stake(length=5, limit=1)),
    "a limit": game_with(Stake(length=5, limit=2), (Action.DOUBLE, Action.TAKE)),
    "a beaver": game_with(BEAVERS, BEAVER, result=Result(1, 4, 1, Ending.RESIGNED)),
    "a raccoon": game_with(RACCOONS, RACCOON, result=Result(0, 16, 2, Ending.RESIGNED)),
    "a raccoon on the right": game_with(RACCOONS, RACCOON, 3),
    "a dropped beaver": game_with(BEAVERS, BEAVER, 2, Result(1, 2, 1, Ending.PASSED)),
    "a dropped beaver on the right": game_with(BEAVERS, BEAVER, 3, Result(0, 2, 1, Ending.PASSED)),
    "a dropped raccoon": game_with(RACCOONS, RACCOON, 2, Result(0, 4, 1, Ending.PASSED)),
    "an automatic double": game_with(Stake(2), result=Result(0, 4, 2, Ending.RESIGNED)),
    "two, and a double": game_with(Stake(4), (Action.DOUBLE, Action.TAKE)),
}


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("case", GAMES)
def test_the_rules_read_back(read, write, case):
    game = GAMES[case]
    (record,) = read(write([game]))
    assert (record.game, record.faults) == (game, [])
    assert record.result == (game.result and game.result[:2])


@pytest.mark.parametrize("write", WRITERS)
def test_money_that_says_it_has_no_cube_has_no_stake(read, write):
    assert read(write([game_with(Stake(jacoby=True, limit=1))]))[0].game.stake is None


def test_raccoons_that_nobody_made_read_back(read):
    assert read(mat_text([game_with(RACCOONS)]))[0].game.stake == RACCOONS


@pytest.mark.parametrize("word", ["Raccoons", "Beavers", "Doubles"])
@pytest.mark.parametrize("answer", ["", "Takes"])
def test_a_raccoon_in_each_dialect(read, word, answer):
    rows = [ROWS[0], ("Doubles => 2", "Beavers => 4"), (f"{word} => 8", answer), *ROWS[1:]]
    (record,) = read(mat(rows))
    assert (record.game, record.faults) == (game_with(RACCOONS, RACCOON), [])
    assert record.game.stake_at(2) == dataclasses.replace(RACCOONS, cube=8, owner=1)


def test_a_first_double_to_4_shows_an_automatic_double(read):
    (record,) = read(mat([ROWS[0], ("Doubles => 4", "Takes"), *ROWS[1:]]))
    assert record.game == game_with(Stake(2), (Action.DOUBLE, Action.TAKE))


def test_a_double_past_the_limit_is_a_fault(read):
    rows = [ROWS[0], ("Doubles => 2", "Takes"), (ROWS[1][0], "Doubles => 4"), ("Takes", ROWS[1][1])]
    (record,) = read('; [CubeLimit "2"]\n' + mat(rows))
    assert "at its limit of 2" in record.faults[0].message


def test_a_cube_that_is_used_outweighs_a_tag(read):
    text = '; [CubeLimit "1"]\n' + mat([ROWS[0], ("Doubles => 2", "Takes"), *ROWS[1:]])
    assert read(text)[0].game == game_with(Stake(), (Action.DOUBLE, Action.TAKE))


@pytest.mark.parametrize(
    ("root", "turns", "stake"),
    [
        ("", "", None),
        ("RU[NoCube:Jacoby]", "", None),
        ("RU[Jacoby]", "", Stake(jacoby=True)),
        ("", ";B[double];W[take]", Stake()),
        ("", ";B[double];W[double];B[take]", BEAVERS),
        ("", ";B[double];W[double];B[double];W[take]", RACCOONS),
        ("MI[length:3]", "", Stake(length=3)),
        ("MI[length:3]RU[NoCube:Crawford]", "", Stake(length=3, limit=1)),
    ],
)
def test_the_last_game_of_a_file_shows_the_rules_of_the_first(read, root, turns, stake):
    records = read(f"(;GM[6]{root};W[31hefe])(;GM[6]{root};W[31hefe]{turns})")
    assert [(record.game.stake, record.faults) for record in records] == [(stake, [])] * 2


def test_one_automatic_double_gives_a_whole_session_its_cube(read):
    records = read("(;GM[6];W[31hefe])(;GM[6]CV[2];W[31hefe])")
    assert [record.game.stake for record in records] == [Stake(), Stake(2)]


def test_what_gnubg_writes(tmp_path):
    opening = ["new session", "31", "8/5 6/5"]
    reply = ["roll", "62", "24/18 13/11", "resign 1", "accept"]
    sessions = {
        "beaver": [*opening, "double", "redouble", "drop"],
        "raccoon": [*opening, "double", "redouble", "redouble", "take", *reply],
        "dropped": [*opening, "double", "redouble", "redouble", "drop"],
        "otter": [*opening, "double", *["redouble"] * 3, "take", *reply],
        "automatic": ["set automatic doubles 1", "new session", "33", *opening[1:], *reply],
        "cubeless": ["set cube use off", "new match 5", *opening[1:], *reply],
    }
    commands = ["set player both human", "set rng manual", "set beavers 3"]
    commands += ["set automatic game off", "set automatic roll off"]
    for name, session in sessions.items():
        commands += [*session, f"save match {name}.sgf"]
    gnubg_says(tmp_path, commands)
    found = {}
    for name in sessions:
        (record,) = read_games(tmp_path / f"{name}.sgf")
        game = record.game
        found[name] = (game.stake, len(game.cube_actions), game.points, len(record.faults))
    assert found == {
        "beaver": (BEAVERS, 2, 2, 0),
        "raccoon": (RACCOONS, 3, 8, 0),
        "dropped": (RACCOONS, 3, 4, 0),
        "otter": (RACCOONS, 3, 16, 1),
        "automatic": (Stake(2), 0, 2, 0),
        "cubeless": (Stake(length=5, limit=1), 0, 1, 0),
    }


@pytest.mark.parametrize("case", [case for case in GAMES if GAMES[case].stake.beavers])
def test_gnubg_imports_our_beavers_and_raccoons(tmp_path, case):
    (tmp_path / "ours.mat").write_text(mat_text([GAMES[case]]), "utf-8")
    gnubg_says(tmp_path, ["set beavers 3", "import mat ours.mat", "save match theirs.sgf"])
    assert read_games(tmp_path / "theirs.sgf")[0].game == GAMES[case]
