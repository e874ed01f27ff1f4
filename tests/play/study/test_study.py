"""Trying again, finished games, replays, the quiz and the trend."""

import re

import pytest

from bg.engine.stake import Stake
from bg.engine.step import Action
from bg.errors import IllegalPlayError, InputError
from bg.play import wording
from bg.play.coach import COACH
from bg.play.settings import PlaySettings
from bg.play.study import history, progress
from bg.play.study.quiz import Quiz
from bg.play.study.replay import BEFORE, BETTER, PLAYED, Replay
from tests.helpers import ROOT
from tests.play.helpers import blundered, game_at, new_game, play_on, resumed, three_one, to_move


def test_trying_again_unranks_the_game_and_the_first_try_still_counts():
    session = three_one(opponent="easy")
    session.enter("8/7 8/5")
    attempt = session.attempt
    to_move(session).try_again(attempt, attempt.judged())
    assert (session.game.moves, session.dice, session.prize) == ([], (3, 1), 0)
    session.close()
    session = resumed()
    session.enter("8/5 6/5")
    play_on(session)
    with pytest.raises(IllegalPlayError, match="result stands"):
        session.try_again(attempt, attempt.judged())
    (entry,) = history.reviewed_entries("Ann")
    assert "8/7 8/5" in [blunder.choice for blunder in entry.reports[0].blunders]
    assert entry.reports[0].tally(0).decisions == COACH.review(session.game).players[0].decisions


def test_a_replay_steps_through_a_kept_game_and_stops_at_each_mistake():
    game = blundered().game
    replay = Replay.named("1", "Ann")
    assert replay.game == game and not replay.go(-1)
    found = [0]
    while place := replay.find_mistake(1):
        replay.go_to(*place)
        found.append(replay.step)
    assert found == [each.move for each in COACH.review(game).mistakes if each.seat == 0]
    replay.go_to(0, 1)
    replay.go_to(*replay.find_mistake(-1))
    shown = {}
    for view in (PLAYED, BETTER, BEFORE):
        assert replay.view == view
        shown[view] = replay.board_state().position_for(0).on_roll[5:9]
        replay.next_view()
    assert shown == {PLAYED: (1, 5, 1, 1), BETTER: (2, 4, 0, 2), BEFORE: (0, 5, 0, 3)}
    while replay.go(1):
        pass
    assert replay.ending() == wording.result(game)
    with pytest.raises(InputError, match="Ann has 1 finished game"):
        Replay.named("2", "Ann")


def test_a_match_file_replays():
    replay = Replay.named(str(ROOT / "tests" / "formats" / "short.mat"), "Ann")
    assert replay.game.names[replay.actor] in replay.caption() and replay.go(1)


def test_the_quiz_asks_a_solved_blunder_last():
    with pytest.raises(InputError, match="no blunders"):
        Quiz("Ann")
    for mine in ({24: 2, 13: 5, 8: 3, 6: 5}, {24: 2, 13: 4, 8: 4, 6: 5}):
        session = game_at(mine, mine, (3, 1), opponent="random", stake=Stake())
        session.enter("8/7 8/5")
        to_move(session).make(Action.RESIGN_BACKGAMMON)
        play_on(session)
    quiz = Quiz("Ann")
    first = quiz.session.position
    quiz.session.enter("8/5 6/5")
    assert quiz.mark(quiz.session.attempt).text.startswith("Right! ")
    quiz.next_question().enter("8/7 8/5")
    assert quiz.mark(quiz.session.attempt).text.startswith("No. ")
    assert quiz.next_question() is None and quiz.tally() == "1 right out of 2."
    assert Quiz("Ann").session.position != first and len(history.latest_first("Ann")) == 2


def test_the_trend_has_the_reviews_pr_by_kind_and_the_dice_add_up():
    assert "no finished games" in progress.text("Ann")
    games = [blundered().game, play_on(new_game(seed=4)).game]
    reviews = [COACH.review(game).players[0] for game in games]
    text = progress.text("Ann")
    both = reviews[0] + reviews[1]
    assert f"Ann: PR {both.pr:.1f}, {both.grade}, over 2 games" in text
    assert re.search(rf"all +{both.decisions} .* {reviews[0].pr:.1f} +{reviews[1].pr:.1f}\n", text)
    assert re.search(rf"opening .* {reviews[0].by_kind['opening'].pr:.1f} ", text)
    mine = [play.dice for game in games for seat, play in game.moves[1:] if seat == 0]
    assert re.search(rf"You +{len(mine)} +{sum(a == b for a, b in mine) / len(mine):.1%}", text)
    assert text.isascii() and max(map(len, text.splitlines())) <= 75


def test_fixed_numbers_give_a_bots_play_in_your_own():
    session = three_one()
    session.settings = PlaySettings(fixed_numbers=True)
    assert wording.moves("bar/22* 13/7(2) 6/off", 1, session) == "bar/3* 12/18(2) 19/off"
    assert wording.moves("8/5", 0, session) == "8/5"
