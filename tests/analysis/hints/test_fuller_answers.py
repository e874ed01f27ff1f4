"""A typed position wherever an ID goes, and a hint's IDs, match winning chances and take point."""

import dataclasses
import re

import pytest

import bg
from bg.analysis.hints.as_json import hint_json
from bg.analysis.rollout import RolledEquity, Rollout
from bg.arena.book import read_book
from bg.engine.ids.typed_stake import TypedStake
from bg.errors import InputError
from bg.play import lobby
from bg.rl.dealer import _set_up

SIDE = "24(2) 13(5) 8(3) 6(5)"
START = f"{SIDE} / {SIDE}"
RACE = "10(3) 8(3) 7(2) 6(4) 5(3) / 11(4) 10(2) 8(3) 6(3) 5(3)"
QUICK = ("--network", "net")


@pytest.mark.parametrize(
    ("words", "typed", "dice"),
    [
        ([START, "31"], START, [3, 1]),
        ([START, "3", "1"], START, [3, 1]),
        ([START, "\uff13\uff11"], START, [3, 1]),
        ([f"{START} 21"], START, [2, 1]),
        ([*START.split(), "21"], START, [2, 1]),
        ([SIDE, "/", SIDE, "2-1"], START, [2, 1]),
        (["6(2)/6(2)", "21"], "6(2) / 6(2)", [2, 1]),
        (["6(2)/6(2)", "5(2)", "43"], "6(2) / 6(2) 5(2)", [4, 3]),
        (["6(2) / 6(2) 21", "21"], "6(2) / 6(2) 21(1)", [2, 1]),
        (["6(2) / 6(2) 21"], "6(2) / 6(2) 21(1)", None),
        (["6", "5", "/", "4", "3"], "6 5 / 4 3", None),
    ],
)
def test_the_command_tells_the_position_from_its_dice(gammon, words, typed, dice):
    hint = gammon("hint", *words, *QUICK, "--json").json
    assert (hint["position"], hint["dice"]) == (bg.Position.from_id(typed).id, dice)


def test_a_typed_position_is_no_file_name_and_a_file_name_is_none(gammon, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "6").mkdir()
    for name in ("5", "notes"):
        (tmp_path / "6" / name).write_text("no position")
    assert gammon("hint", "6/5", *QUICK, "--json").json["position"] == "EAAAgAAAAAAAAA"
    for name in ("./6/5", "6/notes", "6/24 (2).sgf"):
        ended = gammon("hint", name, "21", *QUICK)
        assert ended.status == 1 and name.removeprefix("./") in ended.err
        assert "cannot read '" not in ended.err


@pytest.mark.parametrize(
    ("words", "fault"),
    [
        ([f"{START} 21", "31"], "the opponent has 16 checkers"),
        ([START, "77"], "dice must be"),
        ([START, "--away", "3,5", "--no-cube"], "--no-cube"),
        ([START, "--cube-at", "2", "--rules", "casual"], "casual"),
        ([START, "--away", "3,5", "--crawford"], "1 away"),
    ],
)
def test_a_fault_gets_one_line(gammon, words, fault):
    ended = gammon("hint", *words, *QUICK)
    assert (ended.status, ended.out, ended.err.count("\n")) == (1, "", 1)
    assert fault in ended.err


def test_the_options_set_the_stake_and_post_crawford_is_said(gammon):
    options = ("--away", "5,1", "--cube-at", 2, "--cube-owner", "opponent")
    stake = bg.Stake(2, 1, 5, (0, 4))
    printed = gammon("hint", START, "31", *options, *QUICK).out
    assert printed.rstrip() == str(bg.hint("start", "31", cube=stake, top=5, network="net"))
    assert "post-Crawford" in printed
    assert "post-Crawford" not in gammon("hint", START, "--away", "5,1", "--crawford", *QUICK).out


def test_books_sets_and_environments_take_a_typed_position(tmp_path):
    race = bg.Position.from_id(RACE)
    book = read_book([f"{RACE} 21  # a race", RACE], None)
    assert (book.starts.boards == race.board).all()
    assert book.starts.rolls.tolist() == [[2, 1], [0, 0]]

    path = tmp_path / "set.txt"
    path.write_text(f'{START} 31\n{{"id": "{START}", "dice": 61}}\n')
    assert bg.evaluate("net", path).players[0].decisions == 2

    assert _set_up({"position": f"{RACE} 6-5"}) == (race, (6, 5))


def test_a_game_starts_from_a_typed_position_and_score(gammon):
    typed = TypedStake(away=(3, 5), cube=2)
    setup = lobby.checked_setup("Ann", start=RACE, to=7, typed_stake=typed)
    assert setup.start.position == bg.Position.from_id(RACE).id
    assert setup.stake == bg.Stake(2, 0, 7, (4, 2))
    assert lobby.checked_setup("Ann", start=RACE, typed_stake=typed).to == 5
    with pytest.raises(InputError, match="5 away in a match to 4"):
        lobby.checked_setup("Ann", start=RACE, to=4, typed_stake=typed)
    assert "add --from" in gammon("play", "--plain", "--away", "3,5").err


@pytest.mark.parametrize("dice", [None, "31"])
@pytest.mark.parametrize(
    "cube", [None, True, bg.Stake.at(2, (3, 5)), bg.Stake.at(away=(1, 4), crawford=True)]
)
def test_each_printed_id_gives_the_same_hint(gammon, dice, cube):
    hint = bg.hint(RACE, dice, cube=cube, top=5, network="net")
    gnubg_line, xgid_line = re.findall(r"(?m)^(?:XGID=|Position ID).*", str(hint))
    report = hint_json(hint)
    pasted = [[gnubg_line], gnubg_line.split(), [xgid_line], [report["xgid"]], [str(hint)]]
    for words in [*pasted, [report["gnubg_id"], *(dice or "")]]:
        assert gammon("hint", *words, *QUICK).out.rstrip() == str(hint)


def test_at_double_match_point_every_mwc_is_the_chance_of_winning(gammon):
    options = ("--away", "1,1", "--rollout", 4, "--seed", 1, "--json", *QUICK)
    plays = gammon("hint", "6 5 / 2(3)", "21", *options).json
    position = gammon("hint", "6 5 / 2(3)", *options).json
    for judged in (*plays["plays"], position):
        assert judged["mwc"] == pytest.approx(judged["win"], abs=1e-5)
    for rolled in (*plays["rollout"]["plays"], position["rollout"]):
        assert rolled["mwc"] == pytest.approx((rolled["equity"] + 1) / 2)


def test_a_cube_decision_at_a_score(gammon):
    options = ("--away", "2,2", "--rollout", 4, "--seed", 1, *QUICK)
    report = gammon("hint", "5 2 / 1", *options, "--json").json
    for judged in (report, report["rollout"]):
        assert judged["double_take_mwc"] == pytest.approx(19 / 36, abs=1e-4)
    assert report["take_point"]["needed"] == pytest.approx(1 - report["double_pass_mwc"], abs=1e-4)
    assert report["take_point"]["win"] == pytest.approx(17 / 36, abs=1e-4)
    assert re.search(r"double, take +\S+ +52.78\n", gammon("hint", "5 2 / 1", *options).out)


def test_money_has_a_take_point_and_no_mwc():
    hint = bg.hint("5 2 / 1", cube=True, network="net")
    assert "O's take point is 25.0%. O wins 47.2%: 22.2% to spare." in str(hint)
    assert hint.mwc is None and "mwc" not in str(hint) + str(hint_json(hint))
    assert "25.0%: just enough." in str(bg.hint("6 / 1", cube=True, network="net"))
    assert "13.9%: 11.1% short." in str(bg.hint("5 / 1", cube=True, network="net"))
    assert bg.hint("5 2 / 1", cube=bg.Stake(2, 1), network="net").take_point is None


@pytest.mark.parametrize("taken", [-9, 0.5, 1 - 1e-9, 1, 1 + 1e-9, 1.3, 9])
def test_after_a_rollout_the_take_point_stays_and_the_margin_is_the_rollouts(taken):
    hint = bg.hint(RACE, cube=True, network="net")
    equities = {"no_double": 0.8, "double_take": taken, "difference": taken - 0.8}
    rolled = {name: RolledEquity(each, (each, each)) for name, each in equities.items()}
    after = dataclasses.replace(hint, rollout=Rollout("net", 1, 36, equities=rolled))
    assert after.take_point.needed == pytest.approx(hint.take_point.needed)
    passes = after.verdict.action.endswith("pass")
    assert (after.take_point.margin < 0) == ("short" in str(after)) == passes == (taken > 1)


def test_the_longest_plays_and_terms_fit_80_columns():
    blots = "bar 24 17 14 6(11) / 4 5 12 15 6(11)"
    options = {"cube": bg.Stake(2, 0, 25, (24, 10), limit=16), "network": "net"}
    options["plays"] = ["bar/21* 24/20* 17/13* 14/10*"]
    rollout = bg.rollout(blots, "44", games=2, top=2, seed=1, workers=1, **options)
    hint = dataclasses.replace(bg.hint(blots, "44", **options), rollout=rollout)
    assert max(map(len, str(hint).splitlines())) <= 80
