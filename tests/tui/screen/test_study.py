"""The screens for the cube, the options and learning."""

from bg.play import profiles
from bg.play.coach import COACH
from bg.play.settings import PlaySettings
from tests.play.helpers import blundered, three_one
from tests.tui.screen.user import driven, playing


@driven
async def test_a_match_by_mouse_key_and_word():
    async with playing(session := three_one(opponent="human", guest="Bob", to=3)) as user:
        await user.sees("0 of 3", "cube 1, in the middle")
        await user.types("8/5 6/5")
        await user.sees("Bob to roll: Enter rolls, and D doubles.")
        await user.press("h")
        await user.sees("Do not double.", "Double, take")
        await user.click("#double")
        await user.sees("Ann is doubled to 2")
        await user.types("take")
        await user.sees("cube 2, theirs", "x2 take", "Bob to play")
        await user.press("g", "1", "y")
        await user.sees("Bob offers to resign a single game, for 2 points. Accept?")
        await user.click("#yes")
        await user.sees("Match to 3: Ann 2, Bob 0.", "Next game")
        await user.press("n")
        await user.sees("Crawford game", "2 of 3")
    assert len(session.games) == 2 and not profiles.standings()


@driven
async def test_see_both_plays_and_try_again():
    async with playing(session := three_one(opponent="easy"), tutor=True) as user:
        await user.types("8/7 8/5")
        await user.sees("8/5 6/5 was better", "See both", "Ann to play")
        await user.press("s")
        await user.sees("The better play of 3-1: 8/5 6/5.", "163 pips")
        await user.press("space")
        await user.sees("Ann rolls 3-1 and plays 8/7 8/5.")
        await user.click("#inspect")
        await user.sees("Ask:")
        await user.press("h")
        await user.sees("1. 8/5 6/5", "8/7 8/5 (made)")
        await user.press("escape")
        await user.sees("Inspect")
        assert session.prize == 10
        await user.press("a")
        await user.sees("Trying again gives up the 10 ranking points")
        await user.click("#yes")
        await user.sees("Ann to play 3-1", "unranked")


@driven
async def test_the_options_change_the_board_and_are_remembered():
    async with playing(three_one()) as user:
        assert user.text.count("home") == 2
        await user.press("o")
        await user.sees("Roll the dice yourself")
        await user.press("space", "down", "down", "down", "space", "escape")
        await user.until(lambda: user.strips[1].text.split()[:3] == ["24", "23", "22"])
        await user.clicks(8, 5, 6, 5)
        await user.click("#done")
        await user.sees("Ann to roll")
        await user.click("#roll")
        await user.sees("Ann to play")
    assert PlaySettings.load() == PlaySettings(roll_yourself=True, home_left=True)


@driven
async def test_replay_quiz_and_progress_from_the_menu():
    blundered()
    async with playing() as user:
        await user.click("#replay")
        await user.sees("against random, standard rules")
        await user.press("enter")
        await user.sees("Step 1 of", "Blunder: 8/5 6/5")
        await user.press("right", "right")
        await user.sees("Step 3 of")
        await user.press("up")
        await user.sees("Step 1 of", "Space shows the better play")
        await user.press("escape")
        await user.sees("Leaderboard")
        await user.click("#quiz")
        await user.sees("Blunder 1 of")
        asked = user.app.screen.session
        await user.types(str(COACH.hints(asked.position, asked.dice, asked.rules)[0].play))
        await user.sees("Right!", "1 right out of 1")
        await user.press("m")
        await user.sees("Leaderboard")
        await user.click("#progress")
        await user.sees("Ann: PR", "opening")
