"""Matches that start from a book of positions."""

import collections
import dataclasses
import itertools

import numpy as np
import pytest

import bg
from benchmarks.book_intervals import SHAPES, coverage
from bg.arena import book, match
from bg.arena.statistics import even_win_rate, running_sums
from bg.engine.ids.xgid import xgid
from bg.errors import InputError
from bg.formats.match_files import read_games

pytestmark = pytest.mark.usefixtures("long_batches")


def race(mine, theirs):
    """Two checkers a side, on these points. Such games are short."""
    sides = [[2 * (point == at) for point in range(1, 26)] for at in (mine, theirs)]
    return bg.Position.from_checkers(*sides)


RACES = [race(mine, theirs) for mine, theirs in itertools.product(range(5, 10), range(5, 9))]
EVEN = RACES[5]


def stating(dice=None, **stake):
    return xgid(EVEN.board, dice, bg.Stake(**stake))


def games_from(lines, games, seed=1, **options):
    played = []
    bg.play_match("normal", "easy", games, seed, book=lines, on_game=played.append, **options)
    return played


def written(tmp_path, *lines):
    path = tmp_path / "book.txt"
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def test_each_side_moves_first_from_each_position_on_the_same_dice():
    games = games_from(RACES, 2 * len(RACES))
    assert {game.start for game in games} == set(RACES)
    for first, second in zip(games[::2], games[1::2], strict=True):
        assert first.moves[0].play.before == first.start == second.start
        assert (first.moves[0].seat, second.moves[0].seat) == (0, 1)
        assert first.moves[0].play.dice == second.moves[0].play.dice


def test_a_short_book_is_gone_round_evenly_on_fresh_dice():
    games = games_from([*RACES[:2], RACES[0]], 120)
    assert collections.Counter(game.start for game in games) == {RACES[0]: 80, RACES[1]: 40}
    assert len({game.moves[0].play.dice for game in games if game.start == RACES[1]}) > 10


def test_the_seed_shuffles_a_long_book_however_long_the_match():
    def starts(games, seed):
        return [game.start for game in games_from(RACES, games, seed)[::2]]

    assert starts(10, seed=1) == starts(20, seed=1)[:5] != RACES[:5]
    assert set(starts(10, seed=1)) != set(starts(10, seed=2))


@pytest.mark.parametrize("options", [{"luck": True}, {"rules": "casual"}, {"to": 2}], ids=str)
def test_a_book_of_the_usual_start_is_the_usual_match(options):
    usual = bg.play_match("normal", "easy", 3, 1, **options)
    from_book = bg.play_match("normal", "easy", 3, 1, book=["start"], **options)
    assert dataclasses.replace(from_book, book=None) == usual


def test_stated_dice_are_played_with_no_double_before_them():
    lines = [stating((2, 1)), f"{race(3, 12).id} 5-5", "start 33", race(8, 11).id]
    games = {game.start: game for game in games_from(lines, 8, cube=True)[::2]}  # normal is on roll
    for start, dice in {EVEN: (2, 1), race(3, 12): (5, 5), bg.Position.start(): (3, 3)}.items():
        assert games[start].moves[0].play.dice == dice
        assert all(cube.moves for cube in games[start].cube_actions)
    assert games[race(8, 11)].cube_actions[0].moves == 0


def test_stated_dice_have_no_luck_and_any_other_first_roll_may_be_a_double():
    last_roll = race(6, 1).id  # only 33 or higher wins
    given = bg.play_match("normal", "easy", 1, 1, luck=True, book=[f"{last_roll} 66"])
    assert given.adjusted.mean == given.raw.mean
    rolled = bg.play_match("normal", "easy", 1, 1, luck=True, book=[last_roll])
    assert abs(rolled.adjusted.mean) == pytest.approx(1 - 2 * 4 / 36, abs=1e-3)


@pytest.mark.parametrize(
    ("stated", "options", "played"),
    [
        ({"cube": 2, "owner": 1}, {}, None),
        ({"cube": 2, "owner": 1, "jacoby": True}, {"cube": True}, bg.Stake(2, 1)),
        ({"cube": 2, "owner": 0, "length": 7, "score": (1, 2)}, {"cube": True}, bg.Stake(2, 0)),
        ({"cube": 2, "owner": 0, "score": (9, 0)}, {"to": 2}, bg.Stake(2, 0, 2)),
        (
            {"length": 3, "score": (2, 1), "crawford": True},
            {"to": 3},
            bg.Stake(length=3, score=(2, 1), crawford=True),
        ),
    ],
)
def test_a_match_takes_the_cube_and_score_that_it_has_a_place_for(stated, options, played):
    games = games_from([stating(**stated)], 2, **options)
    first, second = [game for game in games if game.start]
    assert (first.stake, second.stake) == (played, played and played.turned())


def test_what_goes_unused_is_said(caplog):
    caplog.set_level("INFO", "bg")
    book.read_book([stating(), stating(cube=2, owner=0)], bg.Stake())
    assert not caplog.text
    book.read_book([stating(), stating(cube=2, owner=0)], None)
    assert "Without --cube or --to" in caplog.text and "line 2" in caplog.text


@pytest.mark.parametrize("options", [[], ["--cube"], ["--to", 3]], ids=str)
def test_saved_games_are_read_back_with_their_starts(gammon, tmp_path, options):
    lines = [stating((2, 1), cube=2, owner=1, length=3, score=(1, 0)), race(8, 11).id]
    args = "--from", written(tmp_path, *lines), "--save", tmp_path / "games.mat", *options
    assert gammon("match", "normal", "easy", "--games", 4, "--seed", 1, *args).status == 0

    files = sorted(tmp_path.glob("*.mat"))
    assert len(files) == (4 if "--to" in options else 1)
    starts = [recorded.game.start for file in files for recorded in read_games(file)]
    assert collections.Counter(filter(None, starts)) == {EVEN: 2, race(8, 11): 2}


def test_workers_and_batches_change_nothing_even_for_the_sprt(monkeypatch):
    options = {"seed": 1, "sprt": 0.3, "book": RACES[:7], "luck": True}
    alone = bg.play_match("normal", "random", 999, **options)
    assert 14 < alone.games < 999
    monkeypatch.setattr(match, "_FIRST_BATCH", 3)
    monkeypatch.setattr(match, "_LARGEST_BATCH", 5)
    assert bg.play_match("normal", "random", 999, workers=3, **options) == alone


@pytest.mark.parametrize("shape", ["3 positions", "20, one of them 80 times", "5,000 positions"])
def test_intervals_hold_the_mean_of_a_sorted_book_and_the_mean_beyond_it(shape):
    assert coverage(SHAPES[shape], 600, 200, np.random.default_rng(1)).min() > 0.92


def test_more_games_tell_more_of_the_book_but_not_of_other_positions():
    def widths(lines, games):
        result = bg.play_match("normal", "random", games, 1, book=lines)
        return np.ptp(result.ci95), np.ptp(result.book.beyond_ci95)

    once = widths(RACES, 40)
    often = widths(RACES, 800)
    assert once[1] == pytest.approx(once[0])
    assert often[0] < once[0] / 4 and often[1] > 0.8 * once[1]
    assert widths(RACES * 20, 800)[1] > 0.8 * once[1]


def test_lopsided_starts_do_not_hide_an_outclassed_player():
    wins_a_pair = np.repeat([0.0, 1.0, 2.0], [90, 900, 10])
    assert even_win_rate(running_sums(wins_a_pair)[-1]) == pytest.approx(0.26, abs=0.01)


def test_the_commands(gammon, tmp_path):
    path = written(tmp_path, *(position.id for position in RACES[:3]))
    args = "normal", "random", "--from", path, "--games", 20
    table = gammon("tournament", *args, "--seed", 1, "--json").json
    assert table["book"] == {"name": str(path), "positions": 3}

    [meeting] = table["matches"]
    report = gammon("match", *args, "--seed", meeting["seed"], "--json").json
    assert report | {"a": 0, "b": 1} == meeting | {"interrupted": False}
    assert report["book"]["played"] == 3 and report["book"]["beyond_ci95"][1] > report["ci95"][1]
    text = gammon("match", *args).out
    assert "book.txt (3 positions)" in text and "On other positions like the 3 played" in text


def test_a_book_reads_the_same_however_it_was_saved(tmp_path):
    text = f"# races\r\n\r\n  {RACES[0].id}  # long\r\n{RACES[1].xgid}\r\n\r\n"
    (tmp_path / "book").write_bytes(text.encode("utf-16"))
    boards = book.read_book(tmp_path / "book", None).starts.boards
    assert list(map(bg.Position.from_board, boards)) == RACES[:2]


def test_the_containment_book_can_be_played(shared_data):
    result = bg.play_match("pubeval", "random", 20, 1, book=shared_data / "containment.txt")
    assert (result.book.positions, result.book.played) == (1000, 10)


@pytest.mark.parametrize("command", ["match", "tournament"])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("hello", "is not a Position ID"),
        ("//////////////", "too many checkers"),
        (bg.Position.from_checkers([0] * 25, [2] + [0] * 24).id, "the game is over"),
        (stating(length=7), "a match to 7, not to 5"),
        (stating(cube=2), "must have an owner"),
    ],
)
def test_a_bad_line_is_refused_by_its_number(gammon, tmp_path, monkeypatch, command, line, cause):
    monkeypatch.setattr(match, "play_pairs", pytest.fail)
    path = written(tmp_path, "start", "", line)
    status, out, err = gammon(command, "easy", "random", "--from", path, "--to", 5, "--games", 1)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert "book.txt, line 3: " in err and cause in err


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (["# nothing"], "has no positions"),
        (itertools.repeat("start"), "more than 100,000"),
        ("no/such/book", "cannot read"),
        (3, "a file or a list"),
        ([EVEN, None], "line 2: give an ID"),
    ],
)
def test_what_is_no_book_is_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        bg.play_match("easy", "random", book=given)
