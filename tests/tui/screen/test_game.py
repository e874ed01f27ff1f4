"""The full-screen game, driven through Textual's pilot."""

import re
import threading

import pytest

from bg.engine.board import BAR, OFF
from bg.play import profiles, saves
from bg.play.coach import COACH
from bg.play.settings import PlaySettings
from bg.players.base import Player
from bg.players.names import load_player
from bg.tui.screen.dialogs import EndScreen
from bg.tui.screen.game_screen import GameScreen
from tests.play.helpers import game_at, last_turn, new_game, play_on, resumed, sound_play, three_one
from tests.tui.screen.user import driven, playing

SHORT_GAME = {"standard": 87, "casual": 56}  # seeds, with which Ann is hit and still wins


async def by_mouse(user, session, play):
    for count, step in enumerate(play.steps, 1):
        user.click_at(user.spot(step.source))
        user.click_at(user.spot(step.target))
        await user.until(lambda: len(session.turn.steps) == count)  # noqa: B023
    if not session.is_over:
        await user.click("#done")


async def by_arrows(user, session, play):
    for count, step in enumerate(play.steps, 1):
        await user.steers_to(step.source)
        user.tap("space")
        await user.until(lambda: user.app.screen.picker.picked)
        await user.steers_to(step.target)
        user.tap("space")
        await user.until(lambda: len(session.turn.steps) == count)  # noqa: B023
    if not session.is_over:
        user.tap("enter")


async def by_keys(user, session, play):
    if len(session.game.moves) // 2 % 4:
        await by_arrows(user, session, play)
    else:
        await user.types(str(play))


@pytest.mark.parametrize(("hand", "rules"), [(by_mouse, "casual"), (by_keys, "standard")])
@driven
async def test_a_whole_game(hand, rules):
    session = new_game(seed=SHORT_GAME[rules], rules=rules)
    async with playing(session) as user:
        screen = user.app.screen
        while not session.is_over:
            await user.until(lambda: screen.picker.sources or session.is_over)
            if not session.is_over:
                turn = len(session.game.moves)
                await hand(user, session, sound_play(session))
                await user.until(lambda: len(session.game.moves) > turn)  # noqa: B023
        await user.sees("Ann wins", "Error rate", "Luck")
        standard = rules == "standard"
        assert bool(re.search("single game|gammon:", user.text)) == standard
        assert ("Save as .mat" in user.text) == standard
    assert profiles.standings()[0].records == {"random": (1, 0)}
    assert session.game == play_on(new_game(seed=SHORT_GAME[rules], rules=rules)).game


@driven
async def test_picking_marks_the_landings_and_undo_takes_a_move_back():
    async with playing(session := three_one()) as user:
        await user.sees("Opening roll: Ann 3, random 1. Ann starts.", "167 pips")
        await user.clicks(24)
        await user.sees("From 24 you can reach: 23, 21, 20.")
        assert user.text.count("◆") == 3
        await user.clicks(13, 12)
        await user.sees("13/12 is blocked.")
        await user.pilot.mouse_down(offset=user.spot(24))
        await user.pilot.mouse_up(offset=user.spot(20))
        await user.sees("24/20: Enter ends the turn", "163 pips", "○")
        assert all(die.spent for die in user.app.screen.table.board.scene.dice)
        user.click_at(user.spot(3), button=3)
        await user.until(lambda: not session.turn.steps)
        await user.types("6/off")
        await user.sees("Not all your checkers are home.")
        await user.types("8/5 6/5")
        await user.sees("31 8/5 6/5", "random rolls")


@driven
async def test_the_bar_tall_stacks_and_the_tray():
    async with playing(game_at({BAR: 1, 6: 12}, {3: 9}, (6, 1))) as user:
        await user.sees("2 off", "6 off")
        assert re.search(r" 12 ", user.strips[12].text) and " 9 " in user.strips[6].text
        await user.clicks(6)
        await user.sees("Enter from the bar first. From bar you can reach: 24, 19, 18.")
    async with playing(session := game_at({6: 1, 1: 2}, {3: 9}, (6, 1))) as user:
        await user.clicks(6, OFF)
        await user.sees("13 off")
        assert session.turn.dice_left == (1,)


@driven
async def test_the_opponent_moves_a_step_at_a_time_and_never_freezes_the_screen():
    class Slow(Player):
        def play(self, position, dice, rules):
            decided.wait(60)
            return position.legal_plays(dice, rules)[0]

    decided = threading.Event()
    session = three_one()
    session.bot = load_player(Slow())
    async with playing(session, pace=0.3) as user:
        await user.types("8/5 6/5")
        await user.sees("random rolls")
        assert user.strips[1].text.split()[:3] == ["12", "11", "10"]  # the mover's numbers
        await user.press("question_mark")
        await user.sees("With the mouse")
        await user.press("escape")
        decided.set()
        await user.until(lambda: re.search(r"random rolls \d-\d: \d+/\d+ ", user.text))
        assert len(session.game.moves) == 1
        await user.sees("Ann to play")
        assert user.strips[1].text.split()[:3] == ["13", "14", "15"]


@driven
async def test_quitting_while_the_opponent_moves_loses_nothing():
    async with playing(three_one(), pace=0.01, tutor=True, chances=True) as user:
        await user.press(*"8/5 6/5", "enter", "q")
        await user.until(lambda: user.app.return_code == 0)
    assert str(resumed().game.moves[0].play) == "8/5 6/5"


@driven
async def test_a_pass_is_shown_and_needs_no_key():
    session = new_game("human")
    while not session.must_pass:
        session.make(sound_play(session))
    turns = len(session.game.moves)
    async with playing(session, pace=0.2) as user:
        await user.sees("so the turn passes")
        await user.until(lambda: len(session.game.moves) > turns)
    assert not session.game.moves[turns].play.steps


@driven
async def test_a_bot_that_fails_leaves_the_game_saved():
    session = three_one()
    session.bot = Player()
    async with playing(session) as user:
        await user.types("8/5 6/5")
        await user.sees("must define play")
    assert [len(saved.turns) for _, saved in saves.unfinished()] == [2]


@driven
async def test_hint_tutor_and_chances():
    async with playing(session := three_one(opponent="easy")) as user:
        await user.sees("a win earns 10")
        await user.press("c", "t")
        await user.sees("Wins  50%", "Tutor on", "a win earns 10")
        await user.press("h")
        await user.sees("A hint gives up the 10 ranking points")
        await user.press("y")
        await user.sees("Hint: win, gammon", "▸8/5 6/5", "unranked")
        await user.press("enter")
        await user.sees("8/5 6/5: Enter ends the turn")
        await user.press("u")
        await user.until(lambda: not session.turn.steps)
        await user.types("8/7 8/5")
        await user.sees("8/5 6/5 was better")
    assert PlaySettings.load() == PlaySettings(tutor=True, chances=True)


@driven
async def test_a_slow_hint_says_so_and_can_be_called_off(monkeypatch):
    ready = threading.Event()
    hints = COACH.hints
    monkeypatch.setattr(COACH, "hints", lambda *turn: ready.wait(30) and hints(*turn))
    async with playing(three_one(opponent="easy")) as user:
        await user.press("h", "y")
        await user.sees("Looking for the best plays")
        await user.press("escape")
        await user.sees("Pick a checker", "a win earns 10")
        await user.press("h", "y")
        await user.sees("Looking for the best plays")
        ready.set()
        await user.sees("▸8/5 6/5", "puts a hint on the board", "unranked")


@driven
async def test_a_long_list_of_plays_follows_the_game_and_scrolls():
    session = play_on(new_game("normal"), lambda session: len(session.game.moves) > 24)
    async with playing(session) as user:
        plays = user.app.screen.table.plays
        await user.until(lambda: plays.scroll_y == plays.max_scroll_y > 0)
        height = plays.size.height
        end = plays.scroll_y
        await user.press("h", "y")
        await user.sees("Hint: win, gammon")
        await user.until(lambda: plays.scroll_y == plays.max_scroll_y > end)
        await user.press("escape")
        await user.until(lambda: plays.size.height == height)
        turn = session.state.turn
        await user.types(str(sound_play(session)))
        await user.until(lambda: session.state.turn > turn and session.awaits_person)
        await user.until(lambda: plays.scroll_y == plays.max_scroll_y > end)
        await user.press("pageup", "pageup")
        await user.until(lambda: plays.scroll_y == 0)


@driven
async def test_restart_asks_first_and_records_no_loss():
    async with playing(session := three_one()) as user:
        screen = user.app.screen
        for answer in "ny":
            assert screen.session is session
            await user.press("r")
            await user.sees("No loss is recorded")
            await user.press(answer)
            await user.sees("Quit")
        await user.until(lambda: screen.session is not session)
    assert not profiles.standings() and len(list(saves.unfinished())) == 1


@driven
async def test_the_end_screen_saves_a_mat_file_and_offers_a_new_game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    session = last_turn(new_game("easy", profile="[red]x 李"))
    async with playing(session) as user:
        await user.types(str(sound_play(session)))
        await user.sees("[red]x 李 wins a", "[red]x 李 earns 10 ranking points", "Worst plays")
        await user.click("#save")
        await user.sees("Saved as")
        assert "[red]x 李" in next(tmp_path.glob("*.mat")).read_text(encoding="utf-8")
        await user.click("#web")
        await user.sees(".html")
        assert "[red]x 李" in next(tmp_path.glob("*.html")).read_text(encoding="utf-8")
        await user.press("escape")
        await user.sees("Enter shows the review")
        await user.press("enter")
        await user.until(lambda: isinstance(user.app.screen, EndScreen))
        await user.sees("New game")
        await user.press("n")
        await user.sees("Opening roll: [red]x 李")
        await user.press("m")
        await user.sees("Leaderboard")
        await user.click("#ranks")
        await user.sees("easy 1-0", "[red]x 李")


@driven
async def test_a_game_that_ends_behind_the_help_shows_its_result_afterwards():
    class Waiting(Player):
        def play(self, position, dice, rules):
            reading.wait(60)
            return winning

    reading = threading.Event()
    session = new_game("expert")
    while not (session.seat == 1 and (winning := session.automatic_choice()).points):
        plays = session.game.position.legal_plays(session.dice)
        session.make(winning if session.seat == 1 else min(plays, key=str))
    session.bot = load_player(Waiting())
    async with playing(session) as user:
        await user.press("f1")
        await user.sees("With the mouse")
        reading.set()
        await user.until(lambda: session.is_over)
        await user.press("escape")
        await user.sees("expert wins a", "The result is on the record")
    assert profiles.standings()[0].records == {"expert": (0, 1)}


@driven
async def test_the_menu_starts_resumes_and_drops_games():
    async with playing() as user:
        await user.press("end", "enter")
        await user.sees("Type a run folder")
        await user.types("[b]nobody")
        await user.sees("Unknown player '[b]nobody'")
        await user.click("#opponent", offset=(4, 10))
        await user.sees("Second person's name")
        await user.press("tab", "down", "tab", "down", "tab")
        await user.until(lambda: getattr(user.app.focused, "selected_text", "") == "Ann")
        await user.press(*"Zoe", "tab")
        await user.until(lambda: user.app.focused.id == "guest")
        await user.pilot.pause(0.05)
        await user.types("Bob")
        await user.sees("Coin flip")
        setup = user.app.screen.session.setup
        assert (setup.names, setup.colour, setup.rules) == (("Zoe", "Bob"), "black", "casual")
        await user.press("m")
        await user.sees("Zoe against Bob, casual rules, turn 1")
        await user.press("enter")
        await user.sees("Resuming your saved game")
        await user.press("m")
        await user.sees("Zoe against Bob")
        await user.press("delete")
        await user.sees("Drop this saved game?")
        await user.press("y")
        await user.until(lambda: not list(saves.unfinished()))
    assert PlaySettings.load().profile == "Zoe"


@driven
async def test_a_newcomer_is_offered_easy_and_a_damaged_file_is_mentioned(gammon_home):
    (gammon_home / "games").mkdir(parents=True)
    (gammon_home / "games" / "[red].json").write_bytes(b"{")
    async with playing() as user:
        await user.sees("damaged", "Start with easy", "world class")
        await user.press("enter")
        await user.until(lambda: isinstance(user.app.screen, GameScreen))
        assert user.app.screen.session.setup.opponent == "easy"
    play_on(resumed())
    async with playing() as user:
        await user.sees("▸ net ")


@driven
async def test_every_help_page_opens():
    async with playing() as user:
        await user.press("f1")
        pages = ("With the keys", "The aim", "Know the race", "Rolls of 36", "3-1   8/5 6/5")
        for phrase in (*pages, "What is a gammon?"):
            await user.sees(phrase)
            await user.press("right")


@driven
async def test_it_survives_any_resize():
    async with playing(session := three_one(), chances=True) as user:
        await user.clicks(8)
        for size, width in [((150, 45), 85), ((110, 25), 85), ((80, 23), 59), ((80, 24), 59)]:
            await user.pilot.resize_terminal(3, 2)
            await user.pilot.resize_terminal(60, 20)
            await user.sees("needs 80 columns")
            await user.pilot.resize_terminal(*size)
            await user.sees("Quit", "From 8 you can reach", "Wins", "OFF")
            assert user.app.screen.table.board.size.width == width
        await user.clicks(5)
        await user.until(lambda: session.turn.steps)


@driven
async def test_without_colour_the_sides_differ_by_letter(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with playing(three_one()) as user:
        assert user.text.count("(O)") == user.text.count("(X)") == 15
        styles = [segment.style for strip in user.strips for segment in strip if segment.style]
        colours = [colour for style in styles for colour in (style.color, style.bgcolor) if colour]
        assert all(colour.is_default for colour in colours)


@driven
async def test_sixteen_colours_are_too_few_for_the_painted_board(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    async with playing(three_one()) as user:
        assert user.text.count("(X)") == 15


@driven
async def test_the_theme_follows_the_terminal_until_it_is_switched(monkeypatch):
    monkeypatch.setenv("COLORFGBG", "0;15")
    async with playing(three_one()) as user:
        assert not user.app.current_theme.dark
        await user.press("l")
        await user.until(lambda: user.app.current_theme.dark)
    assert PlaySettings.load().theme == "dark"
