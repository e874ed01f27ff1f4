"""Both ends of UBGI: our engine, and stand-ins for other people's that misbehave."""

import io
import os
import pickle
import random
import shlex
import sys

import pytest

import bg
from bg.errors import InputError, PlayerError
from bg.players.external import ubgi
from bg.players.external.ubgi_engine import UbgiEngine, play_text
from tests.engine.positions import random_position
from tests.helpers import position
from tests.players.external.test_gnubg import is_running, soon

START = bg.Position.start()
SET_UP = f"position gnubgid {START.id}\ndice 3 1\n"
STAND_IN = """
import os, subprocess, sys, time
log = open(sys.argv[1], "a", buffering=1)
print(os.getpid(), *sys.argv[2:], sep="\\n", file=log)
for line in sys.stdin:
    log.write(line)
    if line.startswith("go"):
        {on_go}
    if line.startswith("set") and not line.endswith(" 2\\n"):
        print("error bad_value engine.ply must_be 1..2")
    print({{"ubgi": "id name X\\nubgiok", "isready": "readyok"}}.get(line.strip(), ""), flush=True)
    if line == "quit\\n":
        break
"""


@pytest.fixture
def talk(gammon, monkeypatch):
    def talk(commands, *args):
        data = commands if isinstance(commands, bytes) else commands.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), "utf-8"))
        ended = gammon("engine", *args)
        assert ended.status == 0
        return ended.out.splitlines()

    return talk


@pytest.fixture
def stand_in(tmp_path):
    """An engine that runs one line of Python on `go`, and a function that reads its log."""
    script = tmp_path / "my engine.py"
    log = tmp_path / "log"

    def load(on_go, rest=""):
        script.write_text(STAND_IN.format(on_go=on_go), encoding="utf-8")
        command = shlex.join([sys.executable, "-S", str(script), str(log)])
        return bg.load_player(f"ubgi:{command}{rest}"), lambda: log.read_text("utf-8").splitlines()

    return load


def test_a_session(talk):
    lines = talk(
        f"ubgi\nset game.variant backgammon\nset engine.ply 2\nget engine.ply\nisready\nnewgame\n"
        f"{SET_UP}go\ndice 6 1\ngo chequer\ngo cube\nposition xgid {START.xgid}\ngo\nquit\ngo\n"
    )
    assert lines[:3] == ["id name Gammon net", "id author Gammon", "proto 0.2"]
    assert lines[3].startswith("key game.variant enum backgammon backgammon ")
    assert lines[4].startswith("key engine.ply int 1..4 1 ")
    assert lines[5:] == [
        *("ubgiok", "value engine.ply 2", "readyok", "bestmove 8/5 6/5", "bestmove 13/7 8/7"),
        *("bestcube nodouble", "bestmove 13/7 8/7"),
    ]


@pytest.mark.parametrize(("name", "domain"), [("expert", "1..4 2"), ("easy", "1..1 1")])
def test_its_depth_counts_from_one(talk, name, domain):
    assert talk("keys", name)[1].startswith(f"key engine.ply int {domain} ")


def test_the_depth_changes_the_play(talk):
    turns = [(random_position(seed), (4, 3)) for seed in range(10)]
    asked = "".join(f"position gnubgid {before.id}\ndice 4 3\ngo\n" for before, _ in turns)
    bots = map(bg.load_player, ("normal", "expert"))
    plays = [f"bestmove {play_text(bot.play(*turn))}" for bot in bots for turn in turns]
    assert talk(f"{asked}set engine.ply 2\n{asked}", "normal") == plays
    assert plays[:10] != plays[10:]


@pytest.mark.parametrize(
    ("commands", "errors"),
    [
        ("hello", ["bad_command"]),
        ("set engine.ply", ["bad_command"]),
        ("set engine.ply 5", ["bad_value"]),
        ("set game.variant nackgammon", ["bad_value"]),
        ("get nothing", ["unsupported"]),
        ("go turn", ["unsupported"]),
        ("position fen x", ["unsupported"]),
        ("go", ["bad_state"]),
        (f"{SET_UP}newgame\ngo", ["bad_state"]),
        (f"{SET_UP}dice 0 7\ngo", ["bad_value", "bad_state"]),
        (f"{SET_UP}position gnubgid //////////////\ngo", ["bad_value", "bad_state"]),
        (f"{SET_UP}position gnubgid {position({6: 1}, {}).id}\ngo", ["bad_state"]),
        ("x" * 100_000, ["bad_command"]),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_bad_input_gets_an_error_and_the_engine_goes_on(talk, commands, errors):
    *refusals, last = talk(f"{commands}\nisready\n", "normal")
    assert [line.split()[:2] for line in refusals] == [["error", code] for code in errors]
    assert last == "readyok"


def test_lines_as_other_systems_write_them(talk):
    lines = talk(b"\xef\xbb\xbfisready\r\n\r\n\xff\xfe\r\n \tisready", "easy")
    assert [line.split()[0] for line in lines] == ["readyok", "error", "readyok"]


def test_what_a_bot_prints_stays_out_of_the_protocol(talk, tmp_path):
    bot = "print(1)\nclass B:\n  def play(self, p, dice): return print(2) or p.legal_plays(dice)[0]"
    (tmp_path / "bot.py").write_text(bot, encoding="utf-8")
    [line] = talk(f"{SET_UP}go", f"{tmp_path / 'bot.py'}:B")
    assert line.startswith("bestmove ")


def test_no_sequence_of_words_upsets_it():
    rng = random.Random(1)
    engine = UbgiEngine(bg.load_player("normal"))
    starts = ["position gnubgid", "position xgid", "dice", "dice 3", "go", "set", "get", ""]
    for _ in range(1500):
        text = rng.choice([START.id, START.xgid, "1", "cube", "", "engine.ply \u0663"])
        text = "".join(rng.choice("Aa/-:0") if rng.random() < 0.04 else each for each in text)
        for reply in engine.answer(f"{rng.choice(starts)} {text}"):
            assert reply.startswith(("error ", "bestmove ", "bestcube "))


@pytest.mark.parametrize(
    ("before", "dice", "play", "text"),
    [
        (START, (6, 6), "24/18(2) 13/7(2)", "24/18 24/18 13/7 13/7"),
        (position({25: 1}, {3: 1, 1: 1}), (3, 1), "bar/22*/21", "bar/22 22/21"),
        (position({3: 1, 2: 1}, {1: 1}), (6, 1), "3/2/off", "3/2 2/off"),
        (position({25: 1}, {6: 2}), (6, 6), "pass", "pass"),
    ],
)
def test_a_play_has_one_plain_token_a_die(before, dice, play, text):
    assert play_text(before.parse_play(play, dice)) == text


def test_what_an_engine_is_sent(stand_in):
    player, log = stand_in("print('info depth 1\\r\\nbestmove 8/5 6/5\\r')", " '$HOME; x' *@1")
    with pickle.loads(pickle.dumps(player)) as copy:
        assert str(copy.play(START, (3, 1))) == "8/5 6/5"
    pid, *lines = log()
    assert lines == [
        *("$HOME; x", "*", "ubgi", "set engine.ply 2", "isready", "newgame", "isready"),
        *(*SET_UP.splitlines(), "go chequer", "quit"),
    ]
    assert not is_running(int(pid))


@pytest.mark.parametrize(
    ("on_go", "message"),
    [
        ("print('bestmove 24/1')", "made an illegal play .*dice 31: 'bestmove 24/1'"),
        ("print('bestmove pass')", "made an illegal play"),
        ("print('bestmove', 'x' * 10**6)", "made an illegal play"),
        ("print('error bad_state lost')", "answered 'error bad_state lost' in position"),
        ("sys.exit('no weights')", r"crashed \('no weights; exit status 1'\) in position"),
        ("sys.exit()", "quit in position"),
        ("while not print('info nodes 1', flush=True): time.sleep(0.01)", "gave no answer in"),
    ],
)
def test_a_bad_reply_a_crash_or_a_hang_is_a_clear_error(stand_in, on_go, message, monkeypatch):
    player, log = stand_in(on_go)
    with player, pytest.raises(PlayerError, match=message):
        player._pool.ask([], str)  # start it with all the time that it needs
        monkeypatch.setattr(ubgi, "TIMEOUT", 0.3 if "while" in on_go else 30)
        player.play(START, (3, 1))
    assert not is_running(int(log()[0]))


def test_a_depth_that_the_engine_lacks(stand_in):
    player, _ = stand_in("pass", "@2")
    with pytest.raises(PlayerError, match=r"did not start: .*'set engine.ply 3'.*must_be 1\.\.2"):
        player.play(START, (3, 1))


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_an_engines_own_children_end_with_it(stand_in):
    start_one = "print(subprocess.Popen(['sleep', '600']).pid, file=log)"
    player, log = stand_in(f"{start_one}; print('bestmove 8/5 6/5')")
    with player:
        player.play(START, (3, 1))
    assert soon(lambda: not is_running(int(log()[-2])))


@pytest.mark.parametrize(("reply", "doubles"), [("bestcube double", 1), ("error unsupported", 0)])
def test_an_engine_doubles_for_money_if_it_can(stand_in, reply, doubles):
    player, log = stand_in(f"print({reply!r})")
    with player:
        assert player.should_double(START, bg.Stake()) == doubles
        assert not player.should_double(START, bg.Stake(length=7))
    assert log().count("go cube") == 1


@pytest.mark.parametrize(
    ("name", "message"),
    [("ubgi:", "needs a command"), ("ubgi:'x", "no closing"), ("ubgi:no_such_one", "no program")],
)
def test_a_command_that_cannot_run(name, message):
    with pytest.raises(InputError, match=message):
        bg.load_player(name)
