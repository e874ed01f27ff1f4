"""A user's own bot."""

import pickle
import re
import sys
import textwrap
import time
from pathlib import Path

import cloudpickle
import pytest

import bg
from bg.errors import InputError, PlayerError
from bg.players.loading import load_object
from tests.players.turns import random_turns

START = bg.Position.start()
FIRST_PLAY = """
class Bot:
    def play(self, position, dice):
        return position.legal_plays(dice)[0]
"""


@pytest.fixture
def script(tmp_path, monkeypatch):
    """Writes a file in the current folder, and returns the name of its class Bot."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def write(text, name="bot.py", encoding="utf-8"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(textwrap.dedent(text), encoding=encoding)
        return f"{name}:Bot"

    return write


def match(bot, games=4):
    return bg.play_match(bot, "random", games, seed=1, workers=1, luck=False)


def test_the_example_in_the_manual(script):
    page = (Path(__file__).parents[2] / "docs" / "players.md").read_text(encoding="utf-8")
    example, *_ = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(example.splitlines()) <= 10
    script(example, "hitter.py")
    by_file = match("hitter.py:Hitter", games=8)
    by_module = match("hitter:Hitter", games=8)
    assert by_file.points_per_game == by_module.points_per_game > 0


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ("rules", "casual"),
        ("*, rules", "casual"),
        ("rules=None", "casual"),
        ("ruleset", "casual"),
        ("depth=3", 3),
    ],
)
def test_rules_are_passed_to_a_bot_that_wants_them(script, parameters, expected):
    name = script(f"""
        class Bot:
            def play(self, position, dice, {parameters}):
                third = {re.search(r"[a-z]+", parameters)[0]}
                self.got = getattr(third, "name", third)
                return position.legal_plays(dice)[0]
    """)
    player = bg.load_player(name)
    player.play(START, (3, 1), bg.CASUAL)
    assert player.bot.got == expected


@pytest.mark.parametrize("base", [object, bg.Player])
def test_an_instance_needs_no_rules_no_base_class_and_no_lock(base):
    class Careless(base):
        inside = most_inside = 0

        def play(self, position, dice):
            self.inside += 1
            time.sleep(1e-5)
            self.most_inside = max(self.most_inside, self.inside)
            self.inside -= 1
            return position.legal_plays(dice)[0]

        def close(self):
            raise AssertionError("the bot is its owner's to close")

    bot = Careless()
    result = bg.play_match(bot, bot, games=12, seed=1, workers=3, luck=False)
    assert (result.games, result.players[0].name, bot.most_inside) == (12, "Careless", 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_an_editor_saves_it(script, encoding):
    name = script("# caf\u00e9" + FIRST_PLAY.replace("\n", "\r\n"), encoding=encoding)
    assert match(name).games == 4


def test_a_file_can_import_its_neighbours_and_have_any_name(script):
    script(FIRST_PLAY, "my bots/neighbour_of_random.py")
    text = """
        from __future__ import annotations
        import dataclasses, random, neighbour_of_random
        @dataclasses.dataclass
        class Bot(neighbour_of_random.Bot):
            seed: float = random.random()
        if __name__ == "__main__":
            raise SystemExit
    """
    assert match(script(text, "my bots/random.py")).games == 4


def test_a_pickled_bot_finds_its_file_from_another_folder(script, monkeypatch):
    pickled = pickle.dumps(bg.load_player(script(FIRST_PLAY)))
    monkeypatch.chdir("..")
    assert pickle.loads(pickled).play(START, (3, 1)) == START.legal_plays((3, 1))[0]


def test_a_bot_loaded_by_name_is_closed(script):
    match(script(FIRST_PLAY + "    def close(self): open('closed', 'w').close()"))
    assert Path("closed").exists()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return 1 / 0", "ZeroDivisionError: division by zero (bot.py, line 3)"),
        ("import json; json.loads('')", "(char 0) (bot.py, line 3)"),
        ("raise SystemExit(0)", "it called exit"),
        ("return None", "which is not a Play"),
        ("return position.legal_plays((6, 6))[0]", "made an illegal play"),
        ("return position.parse_play('24/1', dice)", "IllegalPlayError"),
        ("return position.parse_play('x', dice)", "8/5 6/5 (bot.py, line 3)"),
    ],
)
def test_a_faulty_turn_stops_the_match_with_the_position_the_dice_and_the_cause(
    script, body, cause
):
    name = script(f"class Bot:\n    def play(self, position, dice):\n        {body}")
    with pytest.raises(
        PlayerError, match=r"bot.py:Bot .*in position \S{14} with dice \d\d"
    ) as error:
        match(name)
    assert cause in str(error.value)


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ("bg.load_player('easy').choose(turns)", None),
        ("turns.boards", "made an illegal play in position"),
        ("turns.boards[1:]", "returned the shape"),
        ("1 / 0", r"ZeroDivisionError: division by zero \(bot.py, line 4\)"),
    ],
)
def test_a_bot_that_takes_whole_batches_is_checked_too(script, result, cause):
    text = (
        f"import bg\nclass Bot(bg.Player):\n    def choose(self, turns):\n        return {result}"
    )
    player = bg.load_player(script(text))
    turns = random_turns(20, bg.STANDARD)
    if cause is None:
        assert (player.choose(turns) == bg.load_player("easy").choose(turns)).all()
    else:
        with pytest.raises(PlayerError, match=cause):
            player.choose(turns)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("class Bot(", r"SyntaxError.*\(bot.py, line 1\)$"),
        ("\nimport nothing_of_the_kind", r"No module named .* \(bot.py, line 2\)$"),
        ("raise SystemExit", "SystemExit"),
        (FIRST_PLAY.replace("Bot", "Robot"), "it has no class Bot, but it has Robot$"),
        ("class Bot: pass", "must define play"),
        ("import bg\nclass Bot(bg.Player): pass", "must define play"),
        ("class Bot:\n    def play(self): pass", "must define play"),
        (FIRST_PLAY + "    def __init__(self, depth): pass", "missing 1 required .* 'depth'$"),
    ],
)
def test_a_bot_that_cannot_be_loaded_says_why(script, text, cause):
    with pytest.raises(InputError, match=cause):
        bg.load_player(script(text))


def test_a_bot_that_takes_batches_can_be_asked_about_one_turn():
    class Batched(bg.Player):
        def choose(self, turns):
            return bg.load_player("normal").choose(turns)

    for player in (Batched(), bg.load_player(Batched())):
        assert str(player.play(START, (3, 1))) == "8/5 6/5"


def test_only_in_a_subclass_of_player_is_choose_the_batch_method():
    class Plain:
        def play(self, position, dice):
            return self.choose(position.legal_plays(dice))

        def choose(self, plays):
            return plays[0]

    assert match(Plain()).games == 4


def test_a_bare_player_cannot_play():
    with pytest.raises(InputError, match="must define play"):
        bg.load_player(bg.Player())
    with pytest.raises(PlayerError, match="must define play"):
        bg.Player().play(START, (3, 1))


def test_a_missing_module():
    with pytest.raises(InputError, match=r"No module named 'no_such_bots'$"):
        bg.load_player("no_such_bots:Bot")


def test_a_class_is_not_an_instance():
    with pytest.raises(InputError, match=r"give an instance .* Player\(\)"):
        bg.load_player(bg.Player)


def test_a_class_from_a_script_can_go_to_a_process_that_never_loaded_it(script):
    loaded = load_object(script(FIRST_PLAY))
    pickled = cloudpickle.dumps(loaded)
    del sys.modules[loaded.__module__]
    assert pickle.loads(pickled)().play(START, (3, 1)) == START.legal_plays((3, 1))[0]
