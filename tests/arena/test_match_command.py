import errno
import json
import os
import signal
import subprocess
import sys
import time

import pytest

import bg
from bg.formats.mat.writer import mat_text
from bg.parallel.workers import Workers

OLD_MATCH = b" 0 point match\n\n Game 1\n"


@pytest.mark.parametrize("games", [1, 2, 31])
@pytest.mark.usefixtures("long_batches")
def test_json_is_the_librarys_result(gammon, games):
    report = gammon("match", "easy", "random", "--games", games, "--seed", 1, "--json").json
    result = bg.play_match("easy", "random", games, seed=1)
    assert report["games"] == games
    assert report["points_per_game"] == result.points_per_game
    assert report["ci95"] == list(result.ci95)
    for shown, player in zip(report["players"], result.players, strict=True):
        for key in ("name", "win_rate", "gammon_rate", "backgammon_rate"):
            assert shown[key] == getattr(player, key)


def test_the_adjusted_figure_stands_beside_the_raw_one(gammon):
    args = "match", "easy", "random", "--games", 4, "--seed", 1
    judged = gammon(*args, "--luck", "--json").json
    plain = gammon(*args, "--json").json
    assert (judged["judge"], plain["judge"]) == ("net", None)
    assert judged["raw"] == {key: plain[key] for key in ("points_per_game", "ci95")}
    text = gammon(*args, "--luck").out
    assert judged["points_per_game"] != plain["points_per_game"]
    assert f"{judged['points_per_game']:+.3f}" in text
    assert f"{plain['points_per_game']:+.3f}" in text


@pytest.mark.usefixtures("long_batches")
def test_sprt_states_its_verdict_and_error_rates(gammon):
    assert gammon("match", "random", "normal", "--sprt", "--seed", 1, "--json").json["sprt"] == {
        "verdict": "b_stronger",
        "margin": 0.02,
        "error_rate": 0.05,
    }
    text = gammon("match", "normal", "normal", "--sprt", "--margin", 0.2).out
    assert "neither leads by as much as 0.2" in text and "5%" in text
    assert "not settled" in gammon("match", "easy", "easy", "--sprt", "--games", 4).out


@pytest.mark.parametrize("command", ["match", "tournament"])
def test_what_a_bot_prints_stays_out_of_the_result(gammon, tmp_path, monkeypatch, command):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "chatty.py").write_text(
        "print('loading')\n"
        "class Bot:\n"
        "    def play(self, position, dice):\n"
        "        print('thinking')\n"
        "        return position.legal_plays(dice)[0]\n"
    )
    ended = gammon(command, f"{tmp_path / 'chatty.py'}:Bot", "random", "--games", 2, "--json")
    assert ended.json["games"] == 2
    assert ended.err.startswith("loading\nthinking\n")


def test_save_writes_every_game(gammon, tmp_path):
    games = []
    path = tmp_path / "games.mat"
    bg.play_match("normal", "easy", 5, seed=1, on_game=games.append)
    assert gammon("match", "normal", "easy", "--games", 5, "--seed", 1, "--save", path).status == 0
    assert path.read_text(encoding="utf-8") == mat_text(games)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--games", "0"], "games must be"),
        (["--games", "many"], "--games"),
        (["--seed", "-1"], "a seed must be"),
        (["--workers", "0"], "workers must be"),
        (["--rules", "casual"], "--save needs the standard rules"),
        (["--rules", "other"], "unknown rules"),
        (["--to", "0"], "1 to 25"),
        (["--cube", "--rules", "casual"], "no cube"),
        (["--margin", "0.1"], "--margin belongs to --sprt"),
        (["--sprt", "--margin", "nan"], "margin must be"),
        (["--judge", "expert"], "is not a network"),
        (["--save", "no/such/games.mat"], "games.mat"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(gammon, tmp_path, args, cause):
    old = tmp_path / "old.mat"
    old.write_bytes(OLD_MATCH)
    saving = [] if "--save" in args else ["--save", old]
    status, out, err = gammon("match", "easy", "random", *saving, *args)
    assert status and not out
    assert cause in err and err.count("\n") == 1
    assert old.read_bytes() == OLD_MATCH


@pytest.fixture
def bots(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    path = tmp_path / "bots.py"
    path.write_text(
        "import bg\n"
        "class First:\n"
        "    def play(self, position, dice): return position.legal_plays(dice)[0]\n"
        "class Untidy(First):\n"
        "    def close(self): raise KeyError('log')\n"
        "class Nested(First):\n"
        "    result = None\n"
        "    def play(self, position, dice):\n"
        "        self.result = self.result or bg.play_match(First(), 'random', 8, workers=3)\n"
        "        return super().play(position, dice)\n"
    )
    return path


@pytest.mark.parametrize("command", ["match", "tournament"])
def test_a_bot_that_fails_to_close_does_not_cost_the_result(gammon, bots, command):
    status, out, err = gammon(command, f"{bots}:Untidy", "random", "--games", 2, "--json")
    assert status == 1 and json.loads(out)["games"] == 2
    assert "KeyError" in err and err.count("\n") == 1


def test_nor_does_it_from_python(bots, caplog):
    assert bg.play_match(f"{bots}:Untidy", "random", 2).games == 2
    assert "KeyError" in caplog.text


def test_a_bot_may_play_a_match_of_its_own(gammon, bots):
    assert gammon("match", f"{bots}:Nested", "random", "--games", 2, "--workers", 2).status == 0


@pytest.mark.parametrize("broken", ["bg.formats.mat.writer.MatWriter.write", "os.fsync"])
def test_a_failed_save_costs_neither_the_result_nor_the_old_file(
    gammon, tmp_path, monkeypatch, broken
):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    old = tmp_path / "saved" / "old.mat"
    old.parent.mkdir()
    old.write_bytes(OLD_MATCH)
    monkeypatch.setattr(broken, full_disk)
    status, out, err = gammon("match", "easy", "random", "--games", 6, "--save", old, "--json")
    assert status == 1 and json.loads(out)["games"] == 6
    assert "old.mat: No space left" in err and err.count("\n") == 1
    assert old.read_bytes() == OLD_MATCH and list(old.parent.iterdir()) == [old]


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_prints_the_result_so_far(tmp_path):
    saved = tmp_path / "games.mat"
    command = [sys.executable, "-m", "bg", "match", "greedy", "random", "--json", "--seed", "1"]
    with subprocess.Popen(
        [*command, "--games", "100000000", "--save", saved],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A background job ignores SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not any(
            draft.stat().st_size > 30_000 for draft in tmp_path.glob(".games.mat.*")
        ):
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    report = json.loads(out)
    assert process.returncode == 130 and report["interrupted"]
    assert "result so far" in err and "Traceback" not in err
    assert report["ci95"] == list(bg.play_match("greedy", "random", report["games"], seed=1).ci95)
    assert saved.read_text(encoding="utf-8").count(" Game ") >= report["games"]


@pytest.mark.parametrize(
    ("words", "address"),
    [
        ("easy random", None),
        ("easy random --ray", "local"),
        ("--ray easy random", "local"),
        ("easy random --ray --json", "local"),
        ("--ray auto easy random", "auto"),
        ("easy --ray head:6379 random", "head:6379"),
        ("easy random --ray=head", "head"),
    ],
)
@pytest.mark.parametrize("command", ["match", "tournament"])
def test_the_ray_address_is_optional(gammon, monkeypatch, command, words, address):
    asked = []
    monkeypatch.setattr(
        "bg.arena.match.open_workers", lambda _, ray: asked.append(ray) or Workers(1)
    )
    assert gammon(command, *words.split(), "--games", 1).status == 0
    assert asked == [address]


def test_without_ray_there_is_a_hint(gammon, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    for module in ("cluster", "connection"):
        monkeypatch.delitem(sys.modules, f"bg.parallel.{module}", raising=False)
    status, _, err = gammon("match", "easy", "random", "--ray")
    assert status == 1
    assert "--ray needs the ray extra" in err
