import json
from pathlib import Path

import pytest
from rich.cells import cell_len

from bg import cli
from bg.analysis.review import many_files
from bg.engine.position import Position
from bg.engine.stake import Stake
from bg.formats.mat.writer import mat_text
from tests.formats.samples import FIRST_ROW_LINE, ROWS, mat, random_match
from tests.helpers import FROZEN_NET, position

XGID = "XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:0:10"
BEAROFF = position({5: 2, 2: 2}, {6: 1, 4: 1}).id


@pytest.mark.parametrize(
    "args",
    [
        ["start", "31"],
        ["start", "3", "1"],
        ["4HPwATDgc/ABMA", "3-1"],
        ["4HPwATDgc/ABMA:MIEFAAAAAAAA"],
        ["4HPwATDgc/ABMA", "MIEFAAAAAAAA"],
        ["Position", "ID:", "4HPwATDgc/ABMA", "3", "1"],
        [XGID],
        [XGID.replace(":31:", ":66:"), "31"],
    ],
)
def test_hint_reads_every_kind_of_position(gammon, args):
    status, out, _ = gammon("hint", *args, "--network", "net", "--json")
    hint = json.loads(out)
    assert (status, hint["position"], hint["dice"]) == (0, Position.start().id, [3, 1])
    assert (hint["legal_plays"], len(hint["plays"]), hint["rollout"]) == (16, 5, None)
    assert hint["plays"][0]["play"] == "8/5 6/5"


@pytest.mark.parametrize("where", [Position.start(), position({20: 2}, {6: 1})])
def test_an_xgid_without_its_label_is_no_option(gammon, where):
    args = ["--top", "1", where.xgid.removeprefix("XGID="), "31", "--json", "--network", "net"]
    assert gammon("hint", *args).json["position"] == where.id


def test_hint_shows_the_board_and_the_plays_within_80_columns(gammon):
    status, out, err = gammon("hint", "start", "11", "--top", "99")
    assert (status, err) == (0, "")
    assert "X to play 1-1" in out and "42 legal plays by net@2" in out
    assert out.isascii() and max(map(len, out.splitlines())) <= 80


def test_hint_json_keys(gammon):
    hint = json.loads(gammon("hint", BEAROFF, "41", "--rollout", 20, "--seed", 7, "--json")[1])
    assert " ".join(hint) == (
        "position dice rules network terms legal_plays plays rollout gnubg_id xgid interrupted"
    )
    assert " ".join(hint["plays"][0]) == (
        "play after win win_gammon win_backgammon lose lose_gammon lose_backgammon"
        " equity loss plies"
    )
    plays = hint["rollout"].pop("plays")
    assert hint["rollout"] == {"network": "net", "games": 20, "seed": 7}
    assert " ".join(plays[0]) == "play equity equity_ci95 loss loss_ci95 after"
    assert plays[0]["equity"] == pytest.approx(hint["plays"][0]["equity"], abs=0.01)


def test_a_rollout_uses_the_depth_that_is_named(gammon):
    out = gammon("hint", BEAROFF, "41", "--rollout", 1, "--seed", 7, "--network", "net@1")[1]
    assert "Rollout by net@1: 1 game a play, seed 7" in out


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["hint", "start", "--play", "8/5 6/5"], "needs its dice"),
        (["hint", "start", "31", "--play", "13/12 13/10"], "13/12 is blocked"),
        (["hint", "start", "31", "--top", "0"], "from 1"),
        (["hint", "start", "--cube", "--rules", "casual"], "no cube"),
        (["hint", XGID.replace(":0:0:0:0:10", ":7:0:0:5:10")], "already over at 7-0; --no-cube"),
        (["hint", "gone.sgf"], "cannot read gone.sgf"),
        (["hint", "start", "71"], "from 1 to 6"),
        (["hint", "start", "many"], "from 1 to 6"),
        (["hint", "nonsense", "31"], "not a Position ID"),
        (["hint", position({}, {1: 1}).id, "31"], "game is over"),
        (["hint", "start", "31", "--network", "expert"], "not a network"),
        (["hint", "start", "31", "--rollout", "0"], "--rollout"),
        (["hint", "start", "31", "--rollout", 10**9], "from 1 to 10,000,000"),
        (["hint", "start", "11", "--rollout", "9", "--top", "40"], "at most 32 plays"),
        (["review", "no-such.mat"], "cannot read"),
        (["review", Path(cli.__file__).parent], "there are no match files"),
        (["review", cli.__file__], "no games"),
    ],
)
def test_bad_input_gets_one_line(gammon, args, cause):
    status, out, err = gammon(*args)
    assert status and not out
    assert cause in err and err.count("\n") == 1


@pytest.fixture
def match_file(tmp_path):
    """A good game, one that is faulty from its first play, and an empty one."""
    cube = mat([ROWS[0], (" Doubles => 2", " Takes"), *ROWS[1:]], "[red]A : 0   李 : 0")
    rest = mat([("31: what", "")], "李 : 0   [red]A : 2") + " Game 3\n"
    (tmp_path / "match.mat").write_text(cube + rest, "utf-8")
    return tmp_path / "match.mat"


def test_review_lists_every_game(gammon, match_file):
    status, out, err = gammon("review", match_file)
    assert (status, err) == (0, "")
    assert out.count("Judged as money play with the cube.") == 1
    assert out.count("\nGame ") == 3
    assert "Worst plays of [red]A" in out and "Fault on line 15: cannot read 李's 31" in out


def test_columns_line_up_under_a_wide_name(gammon, match_file):
    table = gammon("review", match_file)[1].split("All 3 games\n")[1].splitlines()[:3]
    assert table[2].startswith("  李 ") and len(set(map(cell_len, table))) == 1


def test_review_json_leads_back_to_hint(gammon, match_file):
    review = json.loads(gammon("review", match_file, "--no-cube", "--json")[1])
    assert " ".join(review) == "network terms players games"
    first, faulty, empty = review["games"]
    assert " ".join(first) == "number line turns winner points result players faults"
    assert [game["turns"] for game in (first, faulty, empty)] == [10, 0, 0]
    assert " ".join(faulty["faults"][0]) == "line message"
    player = first["players"][0]
    worst = player.pop("worst")[0]
    assert player == review["players"][0] and len(review["players"]) == 2
    assert " ".join(player) == "name decisions mean_error total_error luck pr grade kinds"
    assert " ".join(worst) == "line position dice play better loss"
    dice = "{}{}".format(*worst["dice"])
    assert worst["line"] >= FIRST_ROW_LINE
    assert f"{dice}:" in match_file.read_text("utf-8").splitlines()[worst["line"] - 1]
    hint = gammon("hint", worst["position"], dice, "--network", review["network"], "--json")[1]
    assert json.loads(hint)["plays"][0]["play"] == worst["better"]


def test_hint_without_dice_gives_the_chances(gammon):
    xgid = "XGID=--A--A------------------a-:1:1:1:00:3:1:0:7:10"
    plain = gammon("hint", xgid, "--no-cube", "--json").json
    assert (plain["dice"], plain["plays"], "cube" in plain) == (None, [], False)
    assert (plain["win"], plain["equity"]) == pytest.approx((19 / 36, 2 / 36), abs=1e-5)
    cubeful = gammon("hint", xgid, "--cube", "--rollout", 4, "--json").json
    assert [cubeful["stake"][key] for key in ("cube", "owner", "score")] == [2, 0, [3, 1]]
    assert cubeful["rollout"]["double_take"] == pytest.approx(cubeful["cube"]["double_take"], 1e-3)
    out = gammon("hint", xgid, "--cube", "--rollout", 4).out
    assert "redouble, take" in out and max(map(len, out.splitlines())) <= 80


def test_hint_rolls_out_the_plays_that_are_named(gammon):
    args = "--play", "5/4 5/1", "--play", "5/off", "--top", 0, "--rollout", 4, "--json"
    hint = gammon("hint", BEAROFF, "41", *args).json
    assert {each["play"] for each in hint["rollout"]["plays"]} == {"5/4 5/1", "5/off"}
    assert all(each["remark"] for each in hint["plays"])


def test_a_cube_error_leads_back_to_hint(gammon, tmp_path):
    (tmp_path / "m.mat").write_text(mat_text(random_match(1, Stake(length=3), count=2)), "utf-8")
    args = "--cube", "--network", "net"
    status, out, err = gammon("review", tmp_path / "m.mat", *args)
    assert (status, err) == (0, "") and "Cube errors of" in out and "(0-0 to 3)" in out
    games = gammon("review", tmp_path / "m.mat", *args, "--json").json["games"]
    errors = [error for game in games for p in game["players"] for error in p["cube_errors"]]
    asked = f"{errors[0]['position']}:{errors[0]['stake']['match_id']}"
    cube = gammon("hint", asked, *args, "--json").json["cube"]
    assert asked in out and cube == pytest.approx({key: errors[0][key] for key in cube}, abs=1e-5)


@pytest.fixture
def folder(match_file):
    root = match_file.parent / "club [2024]"
    (root / "old").mkdir(parents=True)
    for name in ("a.mat", "old/B.MAT", "._a.mat", "notes.doc"):
        (root / name).write_bytes(match_file.read_bytes())
    (root / "bad.sgf").write_text("(;GM[1]", "utf-8")
    return root


def test_a_folder_is_summed_up_and_a_bad_file_is_skipped(gammon, folder):
    ended = gammon("review", folder, folder / "a.mat", "gone.mat", "--json")
    review = ended.json
    single = gammon("review", folder / "a.mat", "--json").json
    names = [Path(each.pop("file")).name for each in review["files"] + review["skipped"]]
    assert names == ["a.mat", "B.MAT", "bad.sgf", "gone.mat"]
    assert review["files"] == [single, single]
    assert "bad.sgf" in ended.err and "gone.mat" in ended.err
    for twice, once in zip(review["players"], single["players"], strict=True):
        assert twice["decisions"] == 2 * once["decisions"]
        assert twice["pr"] == pytest.approx(once["pr"])
    out = gammon("review", folder).out
    assert "Summary of 6 games in 2 files, and 1 skipped" in out and out.count("==> ") == 2


def test_a_pattern_is_expanded_for_shells_that_do_not(gammon, folder):
    assert len(gammon("review", folder / "a*.mat", "--json").json["files"]) == 1
    status, out, err = gammon("review", folder / "*.sgf", folder / "*.xg", "--json")
    assert status and not out and err.count("Skipped") == 2


@pytest.mark.usefixtures("same_cube_as_children")
def test_processes_give_the_same_review(gammon, folder, monkeypatch):
    args = "review", folder, "--network", FROZEN_NET, "--json"
    alone = gammon(*args, "--workers", 1).json
    monkeypatch.setattr(many_files, "_BYTES_A_PROCESS", 1)
    assert gammon(*args, "--workers", 2).json == alone


def test_an_interrupted_review_prints_whole_json(gammon, folder, monkeypatch):
    def report(path, options, report=many_files._report):
        if path.name != "a.mat":
            raise KeyboardInterrupt
        return report(path, options)

    monkeypatch.setattr(many_files, "_report", report)
    status, out, _ = gammon("review", folder, "--json")
    assert status == 130 and json.loads(out)["interrupted"] and len(json.loads(out)["files"]) == 1


def test_a_users_evaluator_can_be_the_judge(gammon, match_file, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import bg, numpy as np\n"
        "class Mine(bg.Evaluator):\n"
        "    def estimate(self, boards):\n"
        "        print('thinking')\n"
        "        pips = boards @ np.arange(26)\n"
        "        win = 1 / (1 + np.exp((pips[:, 0] - pips[:, 1] - 4) / 10))\n"
        "        return np.outer(win, [1, 0, 0, -1, 0, 0]) + [0, 0, 0, 1, 0, 0]\n",
        "utf-8",
    )
    args = "--network", f"{tmp_path / 'mine.py'}:Mine@1", "--cube", "--json"
    hint = gammon("hint", BEAROFF, "41", "--play", "5/4 5/1", "--rollout", 2, *args).json
    assert hint["network"] == hint["rollout"]["network"] == args[1]
    assert gammon("review", match_file, *args).json["network"] == args[1]
