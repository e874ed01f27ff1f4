"""Analysis follows the score, the cube and the rules that its input states."""

import re

import pytest

import bg
from bg.engine.game import CubeMove, Game, Move
from bg.engine.ids.any_id import whole_id
from bg.engine.ids.xgid import xgid
from bg.engine.stake import Stake
from bg.engine.step import Action
from bg.formats.mat.writer import mat_text
from bg.play.study.replay import Replay, remark
from tests.formats.samples import random_match
from tests.helpers import FROZEN_NET, position

NAMES = ("Ann", "Bob")
BEHIND = position({6: 1, 4: 1}, {1: 1})  # 8 rolls of 36 win at once, and the rest lose
AHEAD = position({5: 1, 2: 1}, {1: 1})  # 19 win
TWO_ROLLS = position({2: 2}, {2: 2})  # a take only because of the redouble
BEAVERS = Stake(beavers=True)
RACCOONS = Stake(beavers=True, raccoons=True)


def stated(where, stake, **options):
    return bg.hint(xgid(where.board, None, stake), network="net@1", **options)


def verdict(hint):
    (found,) = re.findall(r"Best: (.*?)\.", str(hint))
    return found


@pytest.mark.parametrize(
    ("stake", "terms"),
    [
        (Stake(), "money play with the cube"),
        (Stake(2), "money play with the cube and automatic doubles"),
        (Stake(4, 1, jacoby=True), "money play with the cube and the Jacoby rule"),
        (Stake(jacoby=True, beavers=True), "money play with the cube, the Jacoby rule and beavers"),
        (Stake(2, 0, limit=8), "money play with the cube up to 8"),
        (Stake(1024, 0), "money play with the cube"),
        (Stake(length=7, score=(2, 5)), "a match to 7 with the cube, at 2-5"),
        (Stake(length=5, limit=1), "a match to 5 with no cube, at 0-0"),
        (Stake.at(away=(3, 1), crawford=True), "with the cube, at 0-2, in the Crawford game"),
    ],
)
def test_a_hint_uses_what_an_id_states_and_prints_an_id_that_states_it_again(stake, terms):
    hint = stated(TWO_ROLLS, stake)
    text = str(hint)
    assert hint.stake == stake
    assert f"{terms}.\n" in text
    gnubg_line, xgid_line = re.findall(r"(?m)^(?:XGID=|Position ID).*", text)
    assert str(bg.hint(xgid_line, network="net@1")) == text
    assert (str(bg.hint(gnubg_line, network="net@1")) == text) != ("Only the XGID" in text)
    assert bg.hint(text, network="net@1") == hint
    assert bg.hint(whole_id(TWO_ROLLS.board, None, stake), network="net@1") == hint


@pytest.mark.parametrize(
    ("asked", "options"),
    [
        ("start", {}),
        (AHEAD.id, {}),
        (AHEAD, {}),
        (xgid(AHEAD.board, None, Stake(limit=1)), {}),
        (xgid(AHEAD.board, None, Stake(length=5)), {"cube": False}),
        (xgid(AHEAD.board, None, Stake(length=5)), {"rules": "casual"}),
        (AHEAD.xgid.replace(":0:10", ":99:10"), {"cube": False}),
    ],
)
def test_what_states_no_cube_stays_cubeless(asked, options):
    hint = bg.hint(asked, network="net", **options)
    assert hint.stake is None
    assert "Judged as cubeless money play." in str(hint)
    assert bg.hint(str(hint), network="net").position == hint.position


def test_the_score_changes_the_best_play_by_default(gammon):
    """Running saves the backgammon. In this Crawford game only the last chance of a shot counts."""
    where = position({24: 1, 6: 4, 5: 4, 4: 2, 3: 2, 2: 2}, {3: 3})
    asked = xgid(where.board, (4, 4), Stake.at(away=(2, 1), crawford=True))

    def hint(*flags):
        return gammon("hint", asked, "--network", "net@1", "--json", *flags).json

    assert hint() == hint("--cube")
    assert hint()["plays"][0]["play"] != hint("--no-cube")["plays"][0]["play"] == "24/8"


def test_a_rollout_uses_what_an_id_states():
    rolled = bg.rollout(xgid(TWO_ROLLS.board, None, Stake(limit=2)), games=200, seed=1)
    assert rolled.stake == Stake(limit=2)
    assert rolled.equities["double_take"].equity == pytest.approx(97 / 81, abs=0.02)


@pytest.mark.parametrize(
    ("stake", "most"), [(None, 3), (Stake.at(away=(1, 1)), 1), (Stake(2, 1, limit=2), 3)]
)
def test_no_interval_of_a_rollout_passes_what_is_possible(stake, most):
    best, second = bg.rollout("start", "31", games=1, top=2, cube=stake, seed=1).plays
    assert -most <= best.equity_ci95[0] < best.equity_ci95[1] <= most
    assert -2 * most <= second.loss_ci95[0] < second.loss_ci95[1] <= 2 * most


@pytest.mark.parametrize(
    ("stake", "action", "taken"),
    [
        (Stake(), "double, take", 77 / 81),
        (Stake(2), "double, take", 77 / 81),
        (Stake(2, 0, limit=8), "redouble, take", 77 / 81),
        (Stake(4, 0, limit=8), "redouble, pass", 97 / 81),
    ],
)
def test_a_take_that_needs_a_redouble_is_a_pass_at_the_limit(stake, action, taken):
    hint = bg.hint(xgid(TWO_ROLLS.board, None, stake), network="net@2")
    assert hint.cube.double_take == pytest.approx(taken, abs=1e-4)
    assert verdict(hint) == action


@pytest.mark.parametrize(
    ("stake", "why"),
    [(Stake(8, 0, limit=8), "at its limit of 8"), (Stake(length=5, limit=1), "has no cube")],
)
def test_a_cube_at_its_limit_cannot_be_turned(stake, why):
    hint = stated(AHEAD, stake)
    assert hint.cube is None
    assert why in str(hint)


def test_a_beaver_is_weighed_only_where_it_is_allowed():
    hint = stated(BEHIND, BEAVERS)
    held = 8 / 18 - 1
    equities = hint.cube.no_double, hint.cube.double_take, hint.cube.double_beaver
    assert equities == pytest.approx((held, 2 * held, 4 * held), abs=1e-5)
    assert verdict(hint) == "no double, beaver"
    assert verdict(stated(AHEAD, BEAVERS)) == "double, take"
    assert verdict(stated(BEHIND, Stake())) == "no double, take"
    assert verdict(stated(BEHIND, Stake(beavers=True, limit=2))) == "no double, take"


@pytest.mark.parametrize("stake", [Stake(2, 0), Stake(2, 0, beavers=True)])
def test_a_rollout_gives_the_one_verdict(gammon, stake):
    args = "hint", xgid(BEHIND.board, None, stake), "--rollout", 200, "--seed", 1
    out = gammon(*args).out
    action = f"no redouble, {'beaver' if stake.beavers else 'take'}"
    assert re.findall("Best: .*", out) == [f"Best: {action}. This rests on the rollout."]
    assert out.count("no redouble ") == 2
    assert not re.search(r"\bdouble", out)
    assert gammon(*args, "--json").json["verdict"]["action"] == action


def doubled_game(where, stake, *answers):
    """Ann doubles, these answers follow, and she rolls 2-1."""
    seats = [0, 1, 0]
    actions = [
        CubeMove(seat, action, 0, where, stake)
        for seat, action in zip(seats, [Action.DOUBLE, *answers], strict=False)
    ]
    moves = [Move(0, where.legal_plays((2, 1))[0])]
    return Game(NAMES, moves=moves, stake=stake, cube_actions=actions, start=where)


@pytest.mark.parametrize(
    ("where", "stake", "answers", "errors"),
    [
        (BEHIND, Stake(), [Action.TAKE], [("double", "no double", 20)]),
        (BEHIND, BEAVERS, [Action.TAKE], [("double", "no double", 60), ("take", "beaver", 40)]),
        (
            BEHIND,
            RACCOONS,
            [Action.BEAVER, Action.RACCOON],
            [("double", "no double", 60), ("raccoon", "no raccoon", 80)],
        ),
        (AHEAD, BEAVERS, [Action.BEAVER], [("beaver", "take", 4)]),
        (AHEAD, RACCOONS, [Action.BEAVER], [("beaver", "take", 12), ("no raccoon", "raccoon", 8)]),
    ],
)
def test_beavers_and_raccoons_are_judged(judge, where, stake, answers, errors):
    review = bg.review(doubled_game(where, stake, *answers), network=judge)
    cube_errors = [each for each in review.mistakes if each.dice is None]
    assert [(each.choice, each.better, round(36 * each.loss)) for each in cube_errors] == errors

    replay = Replay([doubled_game(where, stake, *answers)])
    replay.judge(0)
    shown = []
    for step in range(replay.steps):
        replay.go_to(0, step)
        shown += [each for each in replay.verdicts() if each.dice is None]
        assert replay.board_state().seat == 0
    assert [each.choice for each in shown] == [choice for choice, _, _ in errors]
    for each in shown:
        assert f"by {each.loss:.2f}." in remark(each)
        assert f"{each.options[each.best_action]:+.2f}" in remark(each)


def test_the_play_after_a_raccoon_has_the_cube_at_8_on_the_other_side():
    game = doubled_game(BEHIND, RACCOONS, Action.BEAVER, Action.RACCOON)
    assert (game.stake_at(0).cube, game.stake_at(0).owner) == (8, 1)


def test_the_id_of_a_missed_beaver_leads_to_a_beaver(judge):
    text = str(bg.review(doubled_game(BEHIND, BEAVERS, Action.TAKE), network=judge))
    (printed,) = re.findall(r"(XGID=\S+)\s+take, better beaver", text)
    assert verdict(bg.hint(printed)) == "no double, beaver"


def test_a_match_without_a_cube_has_no_cube_decisions(judge):
    play = AHEAD.legal_plays((2, 1))[0]
    for limit, kinds in ((1, set()), (4, {"cube"})):
        game = Game(NAMES, moves=[Move(0, play)], stake=Stake(length=5, limit=limit), start=AHEAD)
        for cube in (None, True):
            review = bg.review(game, network=judge, cube=cube)
            assert {each.kind for each in review.decisions} == kinds


def test_a_review_follows_each_file(gammon, tmp_path):
    match = random_match(1, Stake(length=3), count=1)
    plain = []
    bg.play_match("normal", "normal", games=2, seed=1, luck=False, on_game=plain.append)
    (tmp_path / "match.mat").write_text(mat_text(match), "utf-8")
    (tmp_path / "plain.mat").write_text(mat_text(plain), "utf-8")

    def terms(*flags):
        out = gammon("review", tmp_path, "--network", "net", *flags).out
        return re.findall(r"Judged as (.*)\.", out)

    assert terms() == ["a match to 3 with the cube", "cubeless money play"]
    assert terms("--cube") == ["a match to 3 with the cube", "money play with the cube"]
    assert terms("--no-cube") == ["cubeless money play"] * 2

    mixed = bg.review([*match, *plain], network="net")
    apart = [bg.review(games, network="net") for games in (match, plain)]
    assert [(each.stake, each.loss) for each in mixed.decisions] == [
        (each.stake, each.loss) for review in apart for each in review.decisions
    ]


def test_a_play_that_makes_no_difference_is_no_decision(judge):
    lost = position({6: 3, 5: 3, 3: 2}, {1: 1})
    open_race = position({6: 1, 2: 1, 1: 1}, {2: 4})
    for where, decisions in ((lost, 0), (open_race, 1)):
        plays = where.legal_plays((2, 1))
        game = Game(NAMES, moves=[Move(0, plays[0])], start=where)
        assert len(plays) > 1
        assert bg.review(game, network=judge).players[0].decisions == decisions
    (remark,) = bg.hint(lost, "21", plays="6/3", network=judge).remarks.values()
    assert "forced" not in remark


def test_hint_takes_a_saved_position(gammon, tmp_path):
    saved = tmp_path / "last roll"
    saved.write_text(
        "(;FF[4]GM[6]MI[length:5][game:0][ws:2][bs:1];PL[W]AE[a:y]AW[e][b]AB[x];PL[W]DI[21])",
        "utf-8",
    )
    hint = bg.hint(saved, network="net")
    assert (hint.position, hint.dice) == (AHEAD, (2, 1))
    assert hint.stake == Stake(length=5, score=(2, 1))
    assert gammon("hint", saved, "65", "--no-cube", "--json").json["terms"] == "cubeless money play"
    status, _, err = gammon("review", saved)
    assert status and "gammon hint" in err


def test_a_files_name_cannot_steer_the_terminal(gammon, tmp_path):
    games = mat_text(random_match(1, Stake(length=1)))
    try:
        (tmp_path / "a\x1b[2J\u202e.mat").write_text(games, "utf-8")
    except OSError:
        pytest.skip("this system allows no such name")
    (tmp_path / "b\x1b[2J.mat").write_text("no match", "utf-8")
    for asked in (tmp_path, tmp_path / "b\x1b[2J.mat"):
        _, out, err = gammon("review", asked, "--network", "net")
        assert "\\x1b[2J" in out + err
        assert not {"\x1b", "\u202e"} & set(out + err)


def test_nor_can_it_from_python(tmp_path):
    model = tmp_path / "a\u202eb.safetensors"
    model.write_bytes(FROZEN_NET.read_bytes())
    with pytest.raises(bg.GammonError) as missing:
        bg.review(tmp_path / "a\u202eb.mat")
    player = bg.play_match(model, "random", games=2, seed=1).players[0]
    for shown in (bg.hint("start", network=model), player.name, missing.value):
        assert "a\\u202eb" in str(shown)
        assert "\u202e" not in str(shown)
