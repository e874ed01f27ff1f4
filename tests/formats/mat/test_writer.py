from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bg.engine.game import Game, Move, Result
from bg.engine.rules import CASUAL
from bg.engine.stake import Stake
from bg.engine.step import Ending
from bg.errors import InputError
from bg.formats.mat.writer import MAX_NAME_BYTES, mat_text
from bg.formats.match_files import read_games
from tests.formats.samples import gnubg_says, parse_mat, random_game, random_match, sample_game

ODD_NAMES = [
    ("net", "net"),
    ("", " \n"),
    ("bot.py:Mine", "C:\\runs\\a@1"),
    ("two\nlines", "tab\tand\x1b\u2028\udc80"),
    ("; [Site", "#1 <b>&%s%n"),
    ("x" * 500 + "1", "x" * 500 + "2"),
    ("李" * 40, "Zoë 🎲"),
    ("Game 2", "7 point match"),
    ("1) 31", "Wins 3 points"),
    ("007", "12 monkeys"),
    ("a,b", "c, d"),
    ("run,100", "run,"),
    ("a b", "a_b"),
    ("both", "BOTH"),
]


def test_the_format():
    fixture = Path(__file__).parents[1] / "short.mat"
    games = [sample_game(), Game(("Ann", "Bob"), moves=[Move(1, sample_game().moves[0].play)])]
    assert mat_text(games) == fixture.read_text("utf-8")
    assert [record.game for record in read_games(fixture)] == games


@settings(max_examples=8)
@given(st.lists(st.tuples(st.integers(0, 10**6), st.sampled_from([0, 1, 9, 999])), max_size=3))
def test_what_is_written_reads_back(recipes):
    games = [random_game(seed, turns=turns) for seed, turns in recipes]
    records = parse_mat(mat_text(games))
    assert [record.game for record in records] == games
    assert not any(record.faults for record in records)
    for record, game in zip(records, games, strict=True):
        read, played = ([sorted(m.play.dice) for m in each.moves] for each in (record.game, game))
        assert read == played


@given(st.sampled_from(ODD_NAMES) | st.tuples(st.text(), st.text()))
def test_no_name_breaks_the_file(names):
    game = Game(names, moves=sample_game().moves[:2])
    records = parse_mat(mat_text([game, game]).encode().decode())
    assert [(record.game.moves, record.faults) for record in records] == [(game.moves, [])] * 2
    left, right = records[0].game.names
    assert left != right
    assert all(0 < len(name.encode()) <= MAX_NAME_BYTES for name in (left, right))


def test_players_keep_their_columns_and_scores_when_they_swap_seats():
    first = random_game(1)
    second = Game(("Bob", "Ann"), moves=first.moves)
    text = mat_text([first, second, first])
    assert parse_mat(text)[1].game.winner == 1 - first.winner
    assert f"Ann : {first.points}  " in text and f"Bob : {first.points}\n" in text


def test_games_that_the_format_cannot_hold_are_refused():
    with pytest.raises(InputError, match="only standard"):
        mat_text([Game(("Ann", "Bob"), CASUAL)])
    with pytest.raises(InputError, match="same two players"):
        mat_text([Game(("Ann", "Bob")), Game(("Ann", "Cy"))])
    match = random_match(0, Stake(length=1))
    for games in (match * 2, [Game(("Ann", "Bob")), *match]):
        with pytest.raises(InputError, match="only one match"):
            mat_text(games)


def test_a_match_keeps_its_score_when_the_players_swap_seats():
    first = Game(("Ann", "Bob"), stake=Stake(length=5, score=(3, 1)))
    second = Game(("Bob", "Ann"), stake=first.stake.turned())
    assert [record.game for record in parse_mat(mat_text([first, second]))] == [first] * 2


def through_gnubg(tmp_path, matches):
    """Import each match without a warning, and return the files exported from them."""
    commands = []
    for number, games in enumerate(matches):
        (tmp_path / f"{number}.mat").write_text(mat_text(games), "utf-8")
        commands += [f"import mat {number}.mat", f"export match mat {number}.out"]
    gnubg_says(tmp_path, commands)
    return [tmp_path / f"{number}.out" for number in range(len(matches))]


def test_gnubg_imports_the_same_games_and_results(tmp_path):
    games = [random_game(seed) for seed in range(8)]
    games += [
        Game(game.names, moves=[Move(1 - s, play) for s, play in game.moves]) for game in games
    ]
    assert {(game.winner, game.points) for game in games} == {
        (seat, points) for seat in (0, 1) for points in (1, 2, 3)
    }
    (exported,) = through_gnubg(tmp_path, [[*games, random_game(0, turns=5)]])
    records = read_games(exported)
    assert [record.game for record in records[:-1]] == games
    assert not any(record.faults for record in records)
    # The last game's line of names has the score that GNU Backgammon worked out for itself.
    scores = [sum(game.points for game in games if game.winner == seat) for seat in (0, 1)]
    line = exported.read_text("utf-8").splitlines()[records[-1].line]
    assert line.split() == f"Ann : {scores[0]} Bob : {scores[1]}".split()


def test_gnubg_imports_odd_names(tmp_path):
    resigned = {"moves": sample_game().moves, "result": Result(1, 1, 1, Ending.RESIGNED)}
    matches = [[Game(names, **resigned)] * 2 for names in ODD_NAMES]
    for games, exported in zip(matches, through_gnubg(tmp_path, matches), strict=True):
        ours = parse_mat(mat_text(games))
        assert [record.game for record in read_games(exported)] == [record.game for record in ours]
