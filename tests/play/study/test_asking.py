import re

import pytest

import bg
from bg.engine.game import CubeMove, Game, Move
from bg.engine.position import Position
from bg.engine.rules import CASUAL, STANDARD
from bg.engine.stake import Stake
from bg.engine.step import Action
from bg.errors import InputError
from bg.play.study.answers import ordinal
from bg.play.study.asking import Asker
from bg.play.study.replay import Replay, remark
from tests.helpers import position

START = Position.start()
AHEAD = position({6: 3, 5: 3, 4: 3, 3: 3}, {8: 2, 6: 4, 5: 3, 4: 3})  # a double, and a pass
SHUT_OUT = position({25: 1, 6: 5}, dict.fromkeys(range(1, 7), 2))


def game_of(before, dice, text, stake=None, rules=STANDARD, cube=()):
    """Bob is on roll, and `cube` is what was done before his play."""
    play = before.parse_play(text, dice, rules)
    actions = [
        CubeMove(int(action in (Action.DOUBLE, Action.RACCOON)), action, 0, before, stake)
        for action in cube
    ]
    by_seats = stake and stake.seen_by(1)
    return Game(("Ann", "Bob"), rules, [Move(1, play)], by_seats, actions, start=before)


def asking(*games):
    replay = Replay(games)
    return replay, Asker(replay, workers=1)


def answer(asker, line):
    *_, last = asker.ask(line).answers()
    assert "".join(last.wide).isascii()
    return "\n".join(last.wide)


@pytest.mark.parametrize(
    ("stake", "rules"),
    [(None, STANDARD), (None, CASUAL), (Stake(length=5, score=(3, 1)), STANDARD)],
)
def test_a_typed_play_is_judged_as_hint_and_the_replay_judge_it(stake, rules):
    replay, asker = asking(game_of(START, (3, 1), "8/7 8/5", stake, rules))
    hint = bg.hint(asker.ids().xgid, network="net@1", rules=rules, plays="13/9", top=99)
    (typed,) = (each for each in hint.plays if str(each.play) == "13/9")
    rank = ordinal(1 + sum(each.equity > typed.equity for each in hint.plays))
    assert f"{rank} of {hint.legal_plays}, and loses {typed.loss:.3f}." in answer(asker, "13/10/9")
    assert f"8/5 6/5 is 1st of {hint.legal_plays}, and loses nothing" in answer(asker, "6-5, 8-5")

    replay.judge(0)
    (verdict,) = replay.verdicts()
    said = answer(asker, "8/5 8/7")
    assert f"loses {verdict.loss:.3f}" in said and remark(verdict).split(": ", 1)[1] in said


def test_the_worst_play_ranks_last_although_it_is_judged_as_deeply_as_the_best():
    worst = bg.hint("start", "31", network="net").plays[-1].play
    _, asker = asking(game_of(START, (3, 1), "8/5 6/5"))
    assert f"{worst} is 16th of 16" in answer(asker, str(worst))
    assert asker.ask(str(worst)).sketch.state.position_for(0) == worst.after


def test_a_deeper_look_lasts_for_its_turn_and_a_rollout_has_every_play_in_question():
    before = position({8: 1, 6: 1, 5: 1, 4: 1, 3: 1, 2: 1}, {6: 2, 5: 2, 3: 2})
    *best, typed, made = (each.play for each in bg.hint(before, "21", network="net@1").plays)
    game = game_of(before, (2, 1), str(made))
    replay, asker = asking(game, game)
    assert "net@1" in answer(asker, str(typed))
    assert f"The play made, {made}, is" in answer(asker, "Deeper")
    deep = bg.hint(before, "21", plays=typed).plays[-1]
    assert re.search(f"loses {deep.loss:.3f}.*net@2", answer(asker, str(typed)), re.S)

    rolled = answer(asker, "roll out 3")
    assert "3 games a play" in rolled and rolled.count("[") == 2 * 7 - 1
    assert all(f"\n{play}  " in rolled for play in (best[0], typed, made))
    assert asker.ask("rollout 1,000").games == 1000
    replay.go(1)
    assert "net@1" in answer(asker, "hint") and "Your play" not in answer(asker, "hint")


def test_a_missed_double_is_asked_about_at_its_roll():
    replay, asker = asking(game_of(AHEAD, (6, 5), "6/off 5/off", Stake(length=7, score=(2, 1))))
    replay.judge(0)
    (missed,) = replay.verdicts()
    assert f"No double is 2nd of 2, and loses {missed.loss:.3f}" in answer(asker, "No double")
    assert "Double is 1st of 2" in answer(asker, "double")
    assert "Pass is 1st of 2" in answer(asker, "drop") == answer(asker, "pass")
    assert "Ann's take point" in answer(asker, "cube")

    deep = bg.hint(asker.ids().xgid).cube
    assert f"{deep.double_take:+.3f}" in answer(asker, "deeper")
    assert "2 games an action" in answer(asker, "rollout 2")
    asker.leave_step()
    assert "2 games a play" in answer(asker, "rollout 2")


def test_each_step_of_a_beaver_is_answered_for_the_side_that_chose():
    stake = Stake(beavers=True, raccoons=True)
    cube = (Action.DOUBLE, Action.BEAVER)
    replay, asker = asking(game_of(AHEAD.turned(), (2, 1), "8/5", stake, cube=cube))
    for made in ("Bob chose double, which is 2nd of 2", "Ann chose beaver, which is 1st of 3"):
        assert made in answer(asker, "hint")
        assert "Take is 2nd of 3" in answer(asker, "take")
        with pytest.raises(InputError, match="no roll to play"):
            asker.ask("8/5")
        replay.go(1)
    assert "Bob chose no raccoon, which is 1st of 2" in answer(asker, "cube")
    assert "Raccoon is 2nd of 2" in answer(asker, "raccoon")


def test_no_legal_move_and_a_forced_last_play():
    last = game_of(position({1: 1}, {6: 1}), (2, 1), "1/off")
    replay, asker = asking(game_of(SHUT_OUT, (6, 6), "pass", Stake()), last)
    assert "pass is the only choice" in answer(asker, "pass")
    assert "Bob has no legal move" in answer(asker, "hint")
    assert "Pass is 2nd of 2" in answer(asker, "drop")
    replay.go(1)
    asker.leave_step()
    assert "1/off was forced" in answer(asker, "deeper")
    assert "+1.000" in answer(asker, "rollout 2")


@pytest.mark.parametrize(
    ("line", "stake", "fault"),
    [
        ("13/12 8/5", None, "13/12 is blocked"),
        ("8/5", None, "must play the 1"),
        ("17/20 19/20", None, "use the numbers of Bob"),
        ("eight to five", None, "cannot read"),
        ("rollout 0", None, "from 1 to 10,000,000"),
        ("rollout 1.5", None, "whole number"),
        ("rollout 99999999999", None, "whole number"),
        ("deeper 3", None, "say deeper alone"),
        ("double", None, "this game has no cube"),
        ("cube", Stake(), "this is the opening roll"),
        ("cube", Stake(cube=2, owner=1), "Ann owns the cube"),
        ("take", Stake(length=3, score=(2, 0), crawford=True), "the Crawford game"),
    ],
)
def test_a_bad_question_names_its_fault(line, stake, fault):
    _, asker = asking(game_of(START, (3, 1), "8/5 6/5", stake))
    with pytest.raises(InputError, match=fault):
        asker.ask(line)
    assert asker.ask("nonsense") is None
