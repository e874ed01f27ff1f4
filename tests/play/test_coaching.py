"""The flow of hints, remarks and second tries, with a view that answers when it is told to."""

from unittest.mock import Mock

import pytest

from bg.engine.stake import Stake
from bg.engine.step import Action, Phase
from bg.errors import InputError
from bg.play.coaching import Coaching, CoachingView
from bg.play.settings import PlaySettings
from tests.play.helpers import game_at, play_on, three_one


def coached(session):
    session.settings = PlaySettings(tutor=True)
    view = Mock(CoachingView)
    return Coaching(session, view), view


def agree(view):
    _, then = view.confirm.call_args.args
    then()


def finish(wait):
    find, then = wait.call_args.args
    then(find())


def test_a_hint_costs_the_points_only_once_it_is_agreed_to_and_found():
    session = three_one(opponent="easy")
    coaching, view = coached(session)
    coaching.ask_for_hint()
    assert not view.wait_for_hint.called
    agree(view)
    assert session.prize == 10

    finish(view.wait_for_hint)
    plays, cost = view.show_best_plays.call_args.args
    assert (str(plays[0].play), session.prize) == ("8/5 6/5", 0)
    assert cost.startswith("No ranking points")

    coaching.ask_for_hint()
    finish(view.wait_for_hint)
    assert view.confirm.call_count == 1 and view.show_best_plays.call_args.args[1] == ""


def test_the_tutor_judges_a_choice_once_and_is_silent_if_switched_off_meanwhile():
    session = three_one()
    coaching, view = coached(session)
    session.enter("8/7 8/5")
    coaching.consult_tutor()
    coaching.consult_tutor()
    assert view.wait_for_tutor.call_count == 1

    session.settings.tutor = False
    finish(view.wait_for_tutor)
    assert coaching.remark is None and not view.show_remark.called


def test_a_game_that_ends_during_the_question_is_not_taken_back():
    session = three_one(opponent="easy")
    coaching, view = coached(session)
    session.enter("8/7 8/5")
    coaching.consult_tutor()
    finish(view.wait_for_tutor)
    coaching.ask_to_try_again()

    play_on(session)
    agree(view)
    assert session.is_over and not view.show_second_try.called
    with pytest.raises(InputError, match="result stands"):
        coaching.ask_to_try_again()


def test_the_tutor_judges_cube_actions_and_each_can_be_tried_again():
    session = game_at({5: 1}, {1: 1}, stake=Stake())
    coaching, view = coached(session)

    def remark_on(action):
        session.make(action)
        coaching.consult_tutor()
        finish(view.wait_for_tutor)
        return coaching.remark

    assert remark_on(Action.NO_DOUBLE).judged.best_action == Action.DOUBLE
    coaching.ask_to_try_again()
    assert session.phase == Phase.ROLL

    assert remark_on(Action.DOUBLE) is None
    assert remark_on(Action.TAKE).judged.best_action == Action.PASS
    with pytest.raises(InputError, match="no play to show"):
        coaching.both_plays()
    coaching.ask_to_try_again()
    assert session.phase == Phase.DOUBLED
