import pytest

from bg.engine.game import Game
from bg.engine.position import Position
from bg.engine.rules import CASUAL, STANDARD
from bg.play.coach import COACH
from bg.play.coaching import remark_on
from bg.play.session import Attempt
from tests.helpers import position
from tests.play.helpers import last_turn, new_game, play_on, sound_play

START = Position.start()


@pytest.mark.parametrize("rules", [STANDARD, CASUAL])
def test_the_tutor_explains_a_costly_play_and_lets_a_good_one_be(rules):
    good, bad = (START.parse_play(text, (3, 1), rules) for text in ("8/5 6/5", "8/7 8/5"))
    assert remark_on(Attempt(0, 0, START, None, good)) is None
    assert COACH.explain(COACH.judge_play(good)) == "8/5 6/5 was best."
    remark = remark_on(Attempt(0, 0, START, None, bad)).text
    assert remark.startswith("8/5 6/5 was better than 8/7 8/5")
    assert "5-point" in remark and "out of 36" in remark and remark.isascii()


def test_chances_follow_the_game_but_not_the_open_turn():
    session = play_on(new_game(), lambda session: len(session.game.moves) > 4)
    before = COACH.winning_chances(session.game, 0)
    session.make(sound_play(session), confirmed=False)
    assert COACH.winning_chances(session.game, 0) == before
    assert COACH.winning_chances(session.game, 1) == pytest.approx(1 - before)
    assert COACH.winning_chances(last_turn(session).game, 0) > 0.9
    assert COACH.winning_chances(play_on(session).game, 0) == 1


def test_a_set_up_position_has_its_own_chances():
    game = Game(("Ann", "Bob"), start=position({1: 4}, {1: 1}))  # only a double wins
    assert [COACH.winning_chances(game, seat) for seat in (0, 1)] == pytest.approx([1 / 6, 5 / 6])
