"""GNU Backgammon: the real program where it is installed, and a stand-in that misbehaves."""

import gc
import itertools
import os
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import bg
from bg.engine.ids.gnubg import match_id, position_id
from bg.errors import PlayerError
from bg.players.external import gnubg_process
from bg.players.external.gnubg import board_lines, find_gnubg
from tests.engine.positions import position
from tests.helpers import played_turns
from tests.players.turns import repeated

START = bg.Position.start()
STAND_IN = """
import socket, sys, time
port = int(sys.stdin.read().rsplit("localhost:")[1])
server = socket.create_server(("127.0.0.1", port))
print("Waiting for a connection", flush=True)
connection, _ = server.accept()
while connection.recv(1000):
    for piece in {pieces!r}:
        connection.sendall(piece)
        time.sleep(0.01)
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a shell command on PATH as gnubg. Returns a function that lists the ids it ran under."""
    if os.name != "posix":
        pytest.skip("needs a shell and signals")
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    (tmp_path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))
    monkeypatch.setattr("tempfile.tempdir", None)
    started = tmp_path / "started"
    program = tmp_path / "gnubg-cli"
    started.touch()

    def install(command):
        program.write_text(f"#!/bin/sh\necho $$ >> '{started}'\n{command}\n", encoding="utf-8")
        program.chmod(0o755)
        return lambda: [int(pid) for pid in started.read_text(encoding="utf-8").split()]

    return install


@pytest.fixture
def pids(install):
    """The real program, with a list of its processes."""
    if not (program := find_gnubg()):
        pytest.skip("GNU Backgammon is not installed")
    return install(f"exec '{program}' \"$@\"")


@pytest.fixture
def replying(install, tmp_path):
    def stand_in(*pieces):
        (tmp_path / "stand_in.py").write_text(STAND_IN.format(pieces=pieces), encoding="utf-8")
        install(f"exec '{sys.executable}' -S '{tmp_path / 'stand_in.py'}'")
        return bg.load_player("gnubg")

    return stand_in


def is_running(pid):
    try:
        os.kill(pid, 0)
        stat = Path(f"/proc/{pid}/stat")  # an orphan stays a zombie until the system reaps it
        return sys.platform != "linux" or b") Z" not in stat.read_bytes()
    except (ProcessLookupError, FileNotFoundError):
        return False


def soon(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def test_the_board_line():
    [line] = board_lines(repeated(START, (3, 1), bg.STANDARD, 1))
    assert line == (
        b"board:me:opp:0:0:0:0:-2:0:0:0:0:5:0:3:0:0:0:-5:5:0:0:0:-3:0:-5:0:0:0:0:2:0"
        b":1:3:1:0:0:1:1:1:0:1:-1:0:25:0:0:0:0:0:0:0:0\n"
    )


def test_a_missing_program_gets_an_install_hint(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    with pytest.raises(PlayerError, match="apt install gnubg"):
        bg.load_player("gnubg@1")


def test_it_beats_normal_with_one_process_a_worker_and_leaves_none(pids, tmp_path):
    assert bg.play_match("gnubg", "normal", 60, seed=1, workers=2, luck=False).ci95[0] > 0
    assert 1 <= len(pids()) <= 2
    assert not any(map(is_running, pids()))
    assert not any((tmp_path / "temp").iterdir())


def test_it_minds_gammons_only_under_standard(pids):
    # Staying back keeps a last chance of a shot, but risks a backgammon.
    before = position({24: 1, 13: 2, 6: 2, 5: 2, 4: 2, 3: 2, 2: 2, 1: 2}, {23: 2})
    with bg.load_player("gnubg") as player:
        assert player.play(before, (6, 5), bg.STANDARD).after.waiting[24] == 0
        assert player.play(before, (6, 5), bg.CASUAL).after.waiting[24] == 1


def test_its_answers_with_the_cube_are_those_of_its_own_hint(pids, tmp_path):
    at = bg.Stake.at
    scores = [at(1, (2, 6)), at(1, (6, 2)), at(2, (3, 7)), at(2, (7, 3)), at(1, (4, 1))]
    stakes = [at(), at(2), *scores]
    others = [at(2).turned(), at(1, (1, 2), True), at(1, (2, 1), True), at(1, (1, 2))]
    cases = list(zip(*played_turns(), itertools.cycle(stakes), itertools.cycle(stakes + others)))
    cases = cases[::9]
    script = ["jacoby off", "beavers 0", "confirm new off", "evaluation sameasanalysis off"]
    script += ["player 0 human", "player 1 human", "display off"]
    script += [f"evaluation {kind} evaluation plies 0" for kind in ("chequerplay", "cubedecision")]
    for board, dice, stake, other in cases:
        script.append(f"gnubgid {position_id(board)}:{match_id(None, stake)}\nhint")
        script.append(f"gnubgid {position_id(board)}:{match_id(dice.tolist(), other)}\nhint 999")
    command = [find_gnubg(), "-t", "-q", "-r", "-l", "C", "-s", tmp_path]
    text = "".join(f"set {line}\n" for line in script)
    said = subprocess.run(command, input=text, capture_output=True, encoding="utf-8").stdout
    with bg.load_player("gnubg") as player:
        for case, hint in zip(cases, said.split("Proper cube action: ")[1:], strict=True):
            board, dice, stake, other = case
            action = hint.splitlines()[0].lower()
            before = bg.Position.from_board(board)
            doubles = not action.startswith(("no ", "too good"))
            assert player.should_double(before, stake) == doubles or "optional" in action
            assert player.should_take(before, stake) == ("pass" not in action)
            if ranked := re.findall(r"Cubeful 0-ply +(.+?) +Eq\.: +(\S+)", hint):
                best = [before.parse_play(play, dice) for play, of in ranked if of == ranked[0][1]]
                assert player.play(before, dice, stake=other) in best


def test_a_player_that_is_dropped_ends_its_process(pids):
    bg.load_player("gnubg").play(START, (3, 1))
    gc.collect()
    assert [is_running(pid) for pid in pids()] == [False]


@pytest.mark.parametrize(
    ("harm", "message"), [("SIGKILL", r"crashed \('signal 9'\)"), ("SIGSTOP", "gave no answer in")]
)
def test_a_crash_or_a_hang_is_an_error_and_the_next_turn_starts_afresh(pids, harm, message):
    with bg.load_player("gnubg@0") as player:
        player.play(START, (3, 1))
        player._cubeless.idle[0]._socket.settimeout(0.3 if harm == "SIGSTOP" else 30)
        os.kill(pids()[0], getattr(signal, harm))
        with pytest.raises(PlayerError, match=f"gnubg@0 {message}.* 4HPwATDgc/ABMA with dice 42"):
            player.play(START, (4, 2))
        assert not is_running(pids()[0])
        assert str(player.play(START, (4, 2))) == "8/4 6/4"


@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_no_process_outlives_its_parent(pids, ending, tmp_path):
    script = """if True:
        import pathlib, signal, sys
        from bg.players.external.gnubg_process import GnubgProcess
        from bg.players.external.process import ProcessPool
        signal.signal(signal.SIGINT, signal.default_int_handler)
        pool = ProcessPool("gnubg", lambda: GnubgProcess(pathlib.Path(sys.argv[1]), 0, False))
        while True:
            [reply] = pool.ask([sys.argv[2].encode()], str)
            print(reply.decode().strip(), flush=True)
    """
    [question] = board_lines(repeated(START, (3, 1), bg.STANDARD, 1))
    command = [sys.executable, "-c", script, find_gnubg(), question]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **pipes) as parent:
        assert parent.stdout.readline().strip() == b"8/5 6/5"
        parent.send_signal(getattr(signal, ending))
        parent.communicate(timeout=30)
    [pid] = pids()
    assert soon(lambda: not is_running(pid))
    assert soon(lambda: not any((tmp_path / "temp").iterdir()))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can promise this")
def test_no_process_outlives_its_tether(pids):
    with bg.load_player("gnubg") as player:
        player.play(START, (3, 1))
        player._cubeless.idle[0]._tether.kill()
        assert soon(lambda: not is_running(pids()[0]))


def test_a_reply_may_come_in_pieces(replying):
    with replying(b"8/5 ", b"6/5 \n") as player:
        assert str(player.play(START, (3, 1))) == "8/5 6/5"


@pytest.mark.parametrize(
    "reply", [b"8/5", b"", b"9/6 6/5", b"13/12 8/5", b"99/96 6/5", b"Error: syntax", b"\xff" * 2000]
)
def test_a_reply_that_is_no_legal_play(replying, reply):
    message = "gnubg made an illegal play in position 4HPwATDgc/ABMA with dice 31"
    with replying(reply + b"\n") as player, pytest.raises(PlayerError, match=message):
        player.play(START, (3, 1))


def test_a_program_that_fails_to_start_is_quoted(install):
    install("echo 'cannot open gnubg.wd' >&2; exit 3")
    with pytest.raises(PlayerError, match=r"could not start.*cannot open gnubg.wd; exit status 3"):
        bg.load_player("gnubg").play(START, (3, 1))


def test_a_program_that_cannot_be_run(install):
    install("")
    Path(find_gnubg()).write_bytes(b"\0 not a program")
    with pytest.raises(PlayerError, match=r"could not start \('Exec format error'\)"):
        bg.load_player("gnubg").play(START, (3, 1))


def test_a_program_that_never_listens(install, monkeypatch):
    pids = install("exec sleep 600")
    monkeypatch.setattr(gnubg_process, "TIMEOUT", 0.3)
    with pytest.raises(PlayerError, match=r"did not start in 0\.3 seconds"):
        bg.load_player("gnubg").play(START, (3, 1))
    assert not any(map(is_running, pids()))


def test_a_port_that_is_taken_is_tried_again(install, tmp_path):
    if not (program := find_gnubg()):
        pytest.skip("GNU Backgammon is not installed")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        redirect = f"sed 's/localhost:.*/localhost:{taken.getsockname()[1]}/'"
        first_time = (
            f"if mkdir '{tmp_path}/once' 2>&-; then {redirect} | '{program}' \"$@\"; exit; fi"
        )
        pids = install(f"{first_time}\nexec '{program}' \"$@\"")
        with bg.load_player("gnubg") as player:
            assert str(player.play(START, (3, 1))) == "8/5 6/5"
    assert len(pids()) == 2
