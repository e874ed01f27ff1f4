"""Many finished games, their grades, and those that format 1 counted."""

import json
import logging
import re
import shutil
import tracemalloc

import pytest

from bg.analysis.rating import Tally
from bg.play import wording
from bg.play.coach import COACH
from bg.play.study import history, progress, reports
from bg.play.study.quiz import Quiz
from bg.play.study.replay import Replay
from tests.play.helpers import FIXTURES, resumed


@pytest.fixture
def old_game(gammon_home):
    """In format 1: a game with the cube, an idle bear-off, and two blunders with one solved."""
    shutil.copytree(FIXTURES / "idle-plays", gammon_home)
    (path,) = history.latest_first("Ann")
    return path


def multiply(path, count):
    for number in range(1, count):
        shutil.copy(path, path.with_stem(str(number)))


def test_format_1_gets_the_count_of_a_fresh_review_and_loses_nothing(old_game):
    before = json.loads(old_game.read_bytes())
    (old,) = history.entries("Ann")
    (new,) = history.reviewed_entries("Ann")
    fresh = COACH.review(history.match_at(old_game).game).players[0]
    for kind, tally in new.reports[0].tallies(0).items():
        expected = old.reports[0].tallies(0) if kind == "cube" else fresh.by_kind
        assert tally.decisions == expected[kind].decisions
        assert tally.error == pytest.approx(expected[kind].error)
    assert set(new.reports[0].kinds[0]) == set(fresh.by_kind)
    assert new.tally.decisions < old.tally.decisions
    assert list(history.entries("Ann")) == [new]

    after = json.loads(old_game.read_bytes())
    assert (before.pop("version"), after.pop("version")) == (1, 2)
    assert after["reports"]["0"].pop("counts_idle_plays") is False
    del before["reports"]["0"]["kinds"], after["reports"]["0"]["kinds"]
    assert after == before


def test_a_recount_leaves_out_aided_turns_and_keeps_first_tries(gammon_home):
    shutil.copytree(FIXTURES / "format-2", gammon_home)
    (old,) = history.entries("Ann")
    (new,) = history.reviewed_entries("Ann")
    assert old.unreviewed == [0] and new.unreviewed == []
    assert new.reports[0].kinds == old.reports[0].kinds


def test_a_recount_is_done_once_and_goes_on_where_it_was_stopped(old_game, monkeypatch, caplog):
    multiply(old_game, 3)
    monkeypatch.setattr(history, "_QUICKLY_JUDGED", 1)
    caplog.set_level(logging.INFO)
    counted = []
    recounted = reports.recounted
    monkeypatch.setattr(reports, "recounted", lambda *game: counted.append(1) or recounted(*game))
    next(history.reviewed_entries("Ann"))
    assert len(counted) == 1
    assert progress.text("Ann") == progress.text("Ann")
    assert len(counted) == 3 and "2 finished games to go" in caplog.text


def test_an_old_count_is_not_taken_for_new_when_its_file_is_written_again(old_game):
    (old,) = history.entries("Ann")
    history.note_answer(old_game, old.reports[0].blunders[1], right=True)
    _, report = history.review(history.match_at(old_game), 0)
    assert report.tally(0).decisions < old.tally.decisions
    assert [blunder.solved for blunder in report.blunders] == [1, 1]


def test_a_match_that_goes_on_has_its_earlier_games_recounted(gammon_home):
    shutil.copytree(FIXTURES / "format-2", gammon_home)
    history.keep(resumed())
    assert next(history.entries("Ann")).unreviewed == [0, 1]


def test_a_game_that_cannot_be_recounted_keeps_its_number_and_gives_no_pr(old_game, caplog):
    stored = json.loads(old_game.read_bytes())
    stored["game"]["turns"][0]["moves"] = []
    old_game.write_text(json.dumps(stored), encoding="utf-8")
    (line,) = wording.finished_games("Ann").values()
    assert "PR" not in line and "holds no legal game" in caplog.text
    assert json.loads(old_game.read_bytes()) == stored


@pytest.mark.parametrize(
    "use", [progress.text, wording.finished_games, Quiz, lambda name: Replay.named("1", name)]
)
def test_memory_holds_no_more_than_each_games_sums(use, old_game):
    def peak():
        tracemalloc.start()
        use("Ann")
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    progress.text("Ann")
    use("Ann")
    one = peak()
    multiply(old_game, 101)
    assert (peak() - one) / 100 < 5_000  # bytes; this game's moves take ten times as many


def test_a_grade_takes_twenty_decisions(old_game):
    assert [Tally(decisions=count).grade for count in (19, 20)] == [None, "world champion"]
    multiply(old_game, 3)
    rows = re.findall(r"^  [a-z -]{13} *(\d+) +[\d.]+  (\S+)", progress.text("Ann"), re.MULTILINE)
    assert {(int(count) >= 20, grade != "-") for count, grade in rows} == {
        (True, True),
        (False, False),
    }


def test_the_trend_of_many_games_fits_its_page(old_game):
    progress.text("Ann")
    multiply(old_game, 140)
    text = progress.text("Ann")
    assert "4th" in text and max(map(len, text.splitlines())) <= 75
