"""`gammon review --keep`: matches from files in the history."""

import functools
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime

import pytest

import bg
from bg.analysis.review import many_files
from bg.engine.stake import Stake
from bg.engine.step import Action
from bg.formats.mat.writer import mat_text
from bg.formats.match_files import read_games
from bg.play import profiles, storage, wording
from bg.play.coach import COACH
from bg.play.study import history, progress
from bg.play.study.keeping import Keeper
from bg.play.study.kept import seated_first
from bg.play.study.quiz import Quiz
from bg.play.study.replay import Replay
from tests.formats.samples import ROWS, mat, random_game, random_match, xg_file
from tests.play.helpers import blundered

ME = "Player"  # the profile of a new data folder
BEAVERS = '; [Jacoby "On"]\n; [Beaver "On"]\n'


@functools.cache
def match():
    """Ann against Bob to 7, in three games that are each resigned after 14 turns."""
    games = []
    for number in range(3):
        text = mat_text([random_game(number, turns=14)]) + "      Wins 1 point\n"
        games.append(text.split(" Game 1\n")[1].replace("Ann : 0", f"Ann : {number}"))
    return [f" Game {number}\n{game}" for number, game in enumerate(games, 1)]


def match_text(*games, head=""):
    return f"{head} 7 point match\n\n" + "\n".join(games)


def renamed(games, names):
    return [replace(game, names=names) for game in games]


@pytest.fixture
def keep(gammon, saved):
    """Keeps a file that is then deleted, and gives what was said of it."""

    def keep(data, name="Ann", *options):
        path = saved(data)
        ended = gammon("review", path, "--keep", name, *options)
        path.unlink()
        assert ended.status == 0, ended.err
        return ended.err

    return keep


def counts(profile=ME):
    return sorted(entry.games for entry in history.entries(profile))


def solve_all():
    for entry in history.entries(ME):
        for report in entry.reports.values():
            for blunder in report.blunders:
                history.note_answer(entry.path, blunder, right=True)
    return solved()


def solved():
    reports = [report for entry in history.entries(ME) for report in entry.reports.values()]
    return sum(blunder.solved for report in reports for blunder in report.blunders)


# What is kept


@pytest.mark.parametrize(
    "stake",
    [
        Stake(length=3, score=(2, 0), crawford=True),
        Stake(length=25, limit=1),
        Stake(cube=2, jacoby=True, beavers=True, raccoons=True, limit=32),
    ],
)
def test_a_kept_match_replays_as_its_file_and_is_asked_at_its_terms(stake, keep, saved):
    text = mat_text(random_match(3, stake, count=1))
    games = [record.game for record in read_games(saved(text))]
    keep(text, "Bob")
    replay = Replay.named("1", ME)
    assert replay.games == [seated_first(game, 1) for game in games]
    assert replay.colours == ("black", "white") and replay.seats == [0]

    mine = [each for each in bg.review(games).decisions if each.seat == 1]
    (entry,) = history.entries(ME)
    assert not entry.unreviewed and entry.tally.decisions == len(mine)
    assert entry.tally.error == pytest.approx(sum(each.loss for each in mine))

    quiz = Quiz(ME)
    worst = max((each for each in mine if each.dice), key=lambda each: each.loss)
    while (quiz.session.position, quiz.session.dice) != (worst.position, worst.dice):
        assert quiz.next_question()
    assert quiz.session.stake == worst.stake
    assert ("This is" in quiz.title()) == (not stake.crawford)
    quiz.session.make(worst.choice)
    assert quiz.mark(quiz.session.attempt).judged.loss == pytest.approx(worst.loss)
    assert not profiles.standings()


def test_a_player_may_change_seats_and_a_faulty_turn_leaves_a_gap(keep, saved):
    faulty = mat([("31: 8/5 6/5", "62: 24/18 13/10"), ("43: 24/20 13/10", "21: 6/4 6/5")])
    swapped = mat(names="Bob : 0                        Ann : 0").replace("Game 1", "Game 2")
    first, second = read_games(saved(faulty + swapped))
    assert first.faults
    keep(faulty + swapped)
    assert Replay.named("1", ME).games == [first.game, seated_first(second.game, 1)]


def test_an_opponents_name_stays_text_and_is_cut_only_in_the_list(keep):
    name = "[bold]李 " + "x" * 90
    keep(mat(names=f"Ann : 0     {name} : 0"))
    assert Replay.named("1", ME).game.names == ("Ann", name)
    assert f"against {name[:21]}..., 1 game" in next(iter(wording.finished_games(ME).values()))


def test_a_question_whose_answer_is_a_beaver_counts_but_is_not_asked(keep):
    rows = [("", "31: 8/5 6/5"), (" Doubles => 2", " Takes"), ("62: 24/18 13/11", "")]
    keep(BEAVERS + mat(rows), "Bob")
    (entry,) = history.entries(ME)
    assert entry.reports[0].kinds[0]["cube"].error > 0.1 and not entry.reports[0].blunders


def test_a_wrong_beaver_is_asked_as_take_or_pass(keep):
    rows = [*ROWS[:2], (" Doubles => 2", " Beavers => 4"), (ROWS[2][0], "")]
    keep(BEAVERS + mat(rows), "Bob")
    quiz = Quiz(ME)
    assert "the Jacoby rule and beavers" in quiz.title()
    quiz.session.make(Action.TAKE)
    assert "In the game you chose beaver" in quiz.mark(quiz.session.attempt).text


@pytest.mark.parametrize("options", [["--network", "net@0"], ["--no-cube"]])
def test_the_pr_is_the_coachs_at_the_files_terms(options, keep):
    keep(match_text(match()[0]))
    keep(match_text(match()[0]), "Ann", "--profile", "Other", *options)
    assert next(history.entries("Other")).reports == next(history.entries(ME)).reports


def test_the_review_is_reused_and_a_lost_report_is_made_again(keep, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(COACH, "review", pytest.fail)
        keep(match_text(*match()), "Bob")
        text = progress.text(ME)
    (path,) = history.latest_first(ME)
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"reports": {}}), encoding="utf-8")
    assert progress.text(ME) == text


# Counting once


def test_another_format_with_other_seats_and_names_counts_once(keep, saved):
    text = match_text(*match())
    assert "Kept: " in keep(text)
    answered = solve_all()
    games = [seated_first(record.game, 1) for record in read_games(saved(text))]
    assert "Already kept: " in keep(xg_file(renamed(games, ("B", "A"))), "A")
    assert counts() == [3] and solved() == answered > 0


def test_a_match_that_was_kept_in_part_grows_and_keeps_what_was_solved(keep):
    first, second, third = match()
    keep(match_text(first, "\n".join(second.splitlines()[:7])))
    answered = solve_all()
    assert "Kept more of: " in keep(match_text(first, second, third))
    assert counts() == [3] and solved() == answered > 0
    assert [len(game.moves) for game in Replay.named("1", ME).games] == [14, 14, 14]
    assert "Already kept" in keep(match_text(second))
    assert next(history.entries(ME)).score == (3, 0)


def test_games_that_were_kept_apart_become_one_match(keep):
    keep(match_text(match()[2]))
    keep(match_text(match()[0]))
    answered = solve_all()
    keep(match_text(*match()))
    assert counts() == [3] and solved() == answered
    assert solve_all() > 2 * answered  # so each question knows its game's new number


def test_a_file_with_its_fault_mended_takes_the_place_of_the_faulty_one(keep):
    keep(mat().replace("13/7* 24/20", "13/7* 24/19"))
    assert "Kept more of" in keep(mat())
    assert counts() == [1] and len(Replay.named("1", ME).game.moves) == 10


def test_a_last_dance_that_only_one_file_writes_changes_nothing(keep):
    keep(mat([ROWS[0], (ROWS[1][0], "")]) + "      Wins 1 point\n")
    assert "Already kept" in keep(mat(ROWS[:2]) + "      Wins 1 point\n")


@pytest.mark.parametrize(
    "other",
    [
        mat([*ROWS[:4], ("42: 25/21 13/11", "")]),
        mat(ROWS[:1], names="Ann : 0       Cid : 0"),
        '; [EventDate "2020.01.01"]\n' + mat(ROWS[:1]),
        mat(ROWS[:3]) + "      Wins 1 point\n",
        mat().replace("0 point", "5 point"),
    ],
    ids=["play", "opponent", "day", "resigned", "length"],
)
def test_matches_that_only_begin_alike_both_count(other, keep):
    keep('; [EventDate "2024.01.01"]\n' + mat())
    keep(other)
    assert counts() == [1, 1]


def test_matches_with_the_same_first_game_both_count(keep):
    first, second, third = match()
    keep(match_text(first, second) + match_text(first, third.replace("Ann : 2", "Ann : 1")))
    assert counts() == [2, 2]


def test_each_profile_and_each_side_has_its_own(keep):
    keep(mat())
    assert "gammon replay 1 --profile 'Ann B'" in keep(mat(), "Ann", "--profile", "Ann B")
    assert "other player's side is kept too" in keep(mat(), "Bob")
    assert (counts(), counts("Ann B")) == ([1, 1], [1])


def test_commands_at_once_keep_a_match_once(saved):
    review = bg.review(saved(mat()))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: Keeper("Ann", None, "net@1").keep(review), range(4)))
    assert counts() == [1]


def test_games_played_here_count_once_and_apart(keep, gammon):
    session = blundered()
    board = profiles.leaderboard_text()
    assert "no kept games" in gammon("stats", "--kept", "--profile", "Ann").out
    alone = progress.text("Ann")
    assert list(progress.pages("Ann")) == ["progress", "dice"]
    assert "as played here" in keep(mat_text(session.games), "Ann", "--profile", "Ann")

    keep(match_text(*match()), "Ann", "--profile", "Ann")
    both, played, kept = (
        gammon("stats", "--profile", "Ann", *only).out for only in ([], ["--played"], ["--kept"])
    )
    assert "over 4 games\n  Played here: PR " in both and "Kept from files: PR " in both
    assert played.rstrip() == alone and "over 3 kept games" in kept
    assert progress.pages("Ann")["kept"]() == kept.rstrip()
    assert profiles.leaderboard_text() == board


def test_matches_go_by_their_date_or_else_by_the_order_of_keeping(keep):
    def dated(seed, tags=""):
        return tags + mat_text([random_game(seed, ("Ann", f"No{seed}"), turns=10)])

    keep(dated(1))
    keep(dated(2, '; [EventDate "2024.05.11"]\n'))
    keep(dated(3, '; [EventDate "2024.05.11"]\n'))
    said = keep(dated(4, '; [EventDate "2023.11.26"]\n; [EventTime "09.30"]\n'))
    assert "2023-11-26 kept" in said and "gammon replay 4\n" in said
    keep(dated(5, '; [EventDate "0001.01.01"]\n'))
    rivals = [Replay.named(str(number), ME).game.names[1] for number in range(1, 6)]
    assert rivals == ["No5", "No1", "No3", "No2", "No4"]


def test_files_give_their_dates(saved):
    tags = '; [EventDate "2023.11.26"]\n; [EventTime "09.30"]\n'
    joined = read_games(saved(tags + mat() + mat()))
    assert [record.date for record in joined] == [datetime(2023, 11, 26, 9, 30), None]
    (record,) = read_games(saved("(;GM[6]DT[2025-11-08];W[31hefe];B[31qtst])"))
    assert record.date == datetime(2025, 11, 8)


# The command


@pytest.mark.parametrize("typed", [" le\u0301a  B ", "LÉA B"])
def test_a_name_is_matched_as_people_type_it(typed, keep):
    keep(mat(names="Bob : 0      Léa B : 0"), typed)
    assert Replay.named("1", ME).game.names == ("Léa B", "Bob")


def test_the_exact_spelling_tells_two_players_apart(keep):
    keep(mat(names="Ann : 0      ann : 0"), "ann")
    assert Replay.named("1", ME).game.names == ("ann", "Ann")


@pytest.mark.parametrize("files", [1, 2])
@pytest.mark.parametrize(
    ("names", "typed", "cause"),
    [
        ("Ann : 0      Bob : 0", "Cid", "only 'Ann' and 'Bob'"),
        ("Ann : 0      Bob : 0", "", "only 'Ann' and 'Bob'"),
        ("Ann : 0      Ann : 0", "Ann", "both players"),
        ("Ann : 0      ann : 0", "ANN", "fits 'Ann' and 'ann'"),
    ],
)
def test_a_name_that_is_no_one_player_is_refused(
    files, names, typed, cause, gammon, saved, gammon_home
):
    paths = [saved(mat(names=names), f"{number}.mat") for number in range(files)]
    ended = gammon("review", *paths, "--keep", typed)
    assert (ended.status, ended.out) == (1, "") and cause in ended.err
    assert ended.err.count("\n") == 1 and not gammon_home.exists()


def test_many_files_are_kept_beside_pure_json(gammon, saved):
    paths = [
        saved(mat(names="Cid : 0      Bob : 0"), "a.mat"),
        saved("nothing", "b.mat"),
        saved(mat(), "c.mat"),
        saved(mat(), "d.mat"),
    ]
    ended = gammon("review", *paths, "--keep", "ann", "--json")
    assert ended.json == gammon("review", *paths, "--json").json
    assert f"Not kept: there is no player 'ann' in {paths[0]}" in ended.err
    assert f"Kept: {paths[2]}" in ended.err and f"Already kept: {paths[3]}" in ended.err
    (path,) = history.latest_first(ME)
    assert f"delete {path}" in ended.err


def test_ctrl_c_keeps_the_files_that_were_done(gammon, saved, monkeypatch):
    def read(path):
        if path.name == "b.mat":
            raise KeyboardInterrupt
        return read_games(path)

    monkeypatch.setattr(many_files, "read_games", read)
    ended = gammon("review", saved(mat(), "a.mat"), saved(mat(), "b.mat"), "--keep", "Ann")
    assert ended.status == 130 and "Kept: " in ended.err and counts() == [1]


def test_a_folder_that_cannot_be_written_is_refused_before_the_review(gammon, saved, gammon_home):
    gammon_home.touch()
    ended = gammon("review", saved(mat()), "--keep", "Ann")
    assert (ended.status, ended.out) == (1, "") and "cannot write to" in ended.err


def test_a_failure_to_write_leaves_the_review_whole(gammon, saved, monkeypatch):
    def write(path, document):
        raise storage.StorageError("the disk is full")

    monkeypatch.setattr(storage, "write", write)
    ended = gammon("review", saved(mat()), "--keep", "Ann", "--json")
    assert ended.status == 1 and json.loads(ended.out)["games"]
    assert ended.err.endswith("gammon: the disk is full\n")


def test_a_profile_needs_keep_and_an_empty_match_is_refused(gammon, saved):
    assert "needs --keep" in gammon("review", saved(mat()), "--profile", "Ann").err
    assert "with a play in it" in gammon("review", saved(mat([])), "--keep", "Ann").err


def test_real_files_of_one_match_count_once(shared_data, gammon):
    for name, player in (("match_7pt.sgf", "alphaal1"), ("match_7pt.xg", "charlot1")):
        assert gammon("review", shared_data / "cases" / name, "--keep", player).status == 0
    (entry,) = history.entries(ME)
    assert (entry.games, entry.score) == (4, (9, 2))
