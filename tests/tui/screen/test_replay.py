"""Asking in a replay on screen."""

import contextlib
import threading

from bg.engine.stake import Stake
from bg.play.settings import PlaySettings
from bg.play.study.replay import Replay
from bg.tui.screen.replay_screen import ReplayScreen
from tests.play.study.test_asking import AHEAD, START, game_of
from tests.tui.screen.user import driven, playing

OPENING = game_of(START, (3, 1), "8/7 8/5")
MISSED_DOUBLE = game_of(AHEAD, (6, 5), "6/off 5/off", Stake())


@contextlib.asynccontextmanager
async def replaying(*games):
    async with playing() as user:
        user.app.push_screen(ReplayScreen(Replay(games), PlaySettings()))
        await user.sees("Ask:", "Hint", "Cube", "Deeper", "Rollout", "XGID", "Close (Esc)")
        yield user


@driven
async def test_plays_and_the_cube_are_typed_and_an_answer_stays_on_its_step():
    async with replaying(OPENING, MISSED_DOUBLE) as user:
        await user.press("8")
        await user.sees("Bob to play 3-1.", "numbered from the side of Bob")
        await user.types("/5 6/5")
        await user.sees("Your play of 3-1 for Bob: 8/5 6/5.", "8/5 6/5 is 1st of")
        await user.types("8/2")
        await user.sees("8/2 does not match the dice", "8/5 6/5 is 1st of")
        await user.press("space")
        await user.sees("Blunder: 8/5 6/5 was", "Bob rolls 3-1 and plays 8/7 8/5.")
        await user.click("#hint")
        await user.sees("1. 8/5 6/5 (yours)", "8/7 8/5 (made)")
        await user.click("#xgid")
        await user.sees("Position ID 4HPwATDgc/ABMA", user.app.clipboard)
        assert user.app.clipboard.startswith("XGID=-b----E-C")

        await user.press("right")
        await user.sees("Game 2 of 2", "Doubling")
        await user.types("pass")  # its first letter is the key for the mistake before
        await user.sees("Game 2 of 2", "Your choice for Ann: pass.", "Pass is 1st of 2")
        await user.types("deeper")
        await user.sees("Cube, by net@2", "Best: double, pass.")
        await user.press("question_mark")
        await user.sees("R  rollout")


@driven
async def test_a_rollout_ends_at_esc_or_a_step_and_leaves_no_thread():
    async with replaying(MISSED_DOUBLE, OPENING) as user:
        before = set(threading.enumerate())
        await user.types("rollout 9000000")
        await user.sees("Rolling out: ", "1. 6/off 5/off", "Stop (Esc)")
        await user.press("escape")
        await user.sees("Stopped after ", "1. 6/off 5/off", "Close (Esc)")
        await user.click("#rollout")
        await user.press("right")
        await user.until(lambda: set(threading.enumerate()) <= before)
        await user.sees("Game 2 of 2", "Blunder: 8/5 6/5 was")
        assert "6/off" not in user.text
        await user.press("escape")
        await user.sees("Leaderboard")
