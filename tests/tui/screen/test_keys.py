"""Nothing that is typed by mistake costs a game or its points."""

from bg.engine.stake import Stake
from bg.engine.step import Action, Phase
from bg.play import saves
from bg.play.settings import PlaySettings
from tests.play.helpers import blundered, game_at, new_game, play_on, three_one
from tests.tui.screen.user import driven, playing


@driven
async def test_no_word_fires_its_first_letter_for_good():
    async with playing(session := three_one(opponent="easy", cube=True)) as user:
        screen = user.app.screen
        for word in ("roll", "ready", "rye", "try", "cry", "hyper", "r", "h", "g1", "look", "dy"):
            await user.types(word)
        await user.types("help")
        await user.sees("With the mouse")
        assert screen.session is session and session.prize == 10 and not session.is_over
        assert user.app.current_theme.dark
    assert PlaySettings.load() == PlaySettings(theme="dark")


@driven
async def test_a_word_does_once_what_its_key_does():
    async with playing(session := three_one(), tutor=True) as user:
        await user.types("tutor")
        await user.sees("Tutor off")
        await user.clicks(8, 5, 6, 5)
        await user.types("undo")
        await user.sees("8/5, with 1 left")
        await user.types("hint")
        await user.sees("Hint: win, gammon")
        assert len(session.turn.steps) == 1


@driven
async def test_a_double_is_answered_only_on_purpose():
    session = game_at({6: 4}, {6: 8}, stake=Stake())
    session.make(Action.DOUBLE)
    async with playing(session) as user:
        await user.sees("Guest is doubled to 2", "Take", "Pass")
        await user.press("enter", "space", "p", "enter", "t", "enter")
        await user.types("play")
        await user.types("pass")
        await user.sees("Pass, and lose 1 point?")
        assert session.phase == Phase.DOUBLED
        await user.click("#yes")
        await user.sees("Ann wins 1 point: the double was passed.")


@driven
async def test_enter_does_not_drop_a_saved_game():
    new_game().close()
    async with playing() as user:
        for keys in (["enter"], "ey"):
            await user.press("delete")
            await user.sees("Drop this saved game?")
            await user.press(*keys)
            await user.sees("Leaderboard")
        await user.pilot.pause(0.05)
    assert len(list(saves.unfinished())) == 1


async def no_key_waits(user):
    screen = user.app.screen
    keyboard = getattr(screen, "typed", screen).keyboard
    await user.until(lambda: keyboard._waiting is None)
    await user.pilot.pause()


@driven
async def test_no_word_fires_a_key_at_the_end_of_a_game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with playing(session := play_on(three_one())) as user:
        end = user.app.screen
        for word in ("no", "nice", "review", "stats", "quiz", "more", "play"):
            await user.types(word)
            await user.sees(f"'{word}' is no command here.")
        await no_key_waits(user)
        assert user.app.screen is end and not list(tmp_path.glob("*.mat"))
        await user.press(*"replax", "backspace", "y")
        await user.sees("> replay")
        await user.press("enter")
        await user.sees("Step 1 of")
        await user.types("close")
        await user.sees("New game")
        await user.press("escape")
        await user.sees("Enter shows the review")
        await user.types("replay")
        await user.sees("Step 1 of")
        assert user.app.screen_stack[1].session is session


@driven
async def test_a_key_that_waits_acts_after_a_moment_or_enter_or_a_second_press():
    async with playing(play_on(three_one())) as user:
        for keys in (["r"], ["r", "enter"], ["r", "r"]):
            await user.sees("New game")
            await user.press(*keys)
            await user.sees("Step 1 of")
            await user.press("escape")


@driven
async def test_no_word_fires_a_key_in_the_menu_the_help_a_replay_or_the_quiz():
    blundered()
    async with playing() as user:
        await user.types("lucky")
        await user.sees("'lucky' is no command here.", "Enter starts.")
        await user.types("help")
        await user.sees("With the mouse")
        await user.types("question")
        await user.sees("With the mouse", "'question' is no command here.")
        await user.press("escape")
        await user.sees("Leaderboard")
        await user.types("replay")
        await user.sees("Enter replays one.")
        await user.press("enter")
        await user.sees("Step 1 of", "Blunder: ")
        for word in ("nope", "slow", "quiz"):
            await user.types(word)
            await user.sees(f"'{word}' is no command here.")
        await user.sees("Step 1 of", "Space shows the better play")
        await user.press("escape")
        await user.sees("Leaderboard")
        await user.types("quiz")
        await user.sees("Blunder 1 of")
        for word in ("nothing", "move", "query"):
            await user.types(word)
            await user.sees(f"'{word}' is no play")
        await no_key_waits(user)
        await user.sees("Blunder 1 of")
        assert user.app.current_theme.dark and not list(saves.unfinished())


@driven
async def test_a_word_goes_on_in_the_options_that_its_first_letter_opened():
    async with playing(three_one()) as user:
        await user.press("o")
        await user.sees("Roll the dice yourself")
        await user.press(*"pen it")
        await user.sees("pen it")
        await user.press("enter")
        await user.sees("Roll the dice yourself", "is no command here.")
    assert PlaySettings.load() == PlaySettings()
