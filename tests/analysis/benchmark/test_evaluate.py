import json
import shutil

import pytest

import bg
from bg.analysis.kinds import KINDS
from bg.errors import InputError, PlayerError
from bg.players.external.gnubg import find_gnubg
from tests.helpers import FROZEN_NET

START = "4HPwATDgc/ABMA"
OWNED_BY_THE_OTHER = "XGID=-b----E-C---eE---c-e----B-:1:-1:1:00:0:0:0:0:10"
OPENING = {"id": START, "dice": [3, 1], "plays": {"8/5 6/5": 0.1, "24/20": 0.2}, "others": -0.1}


class Timid(bg.Player):
    def play(self, position, dice, rules):
        return position.parse_play("24/23 24/21", dice)

    def should_double(self, position, stake):
        return False

    def should_take(self, position, stake):
        return False


@pytest.fixture
def written(tmp_path):
    def write(*lines, encoding="utf-8", newline="\n"):
        text = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
        path = tmp_path / "mine.jsonl"
        path.write_text(text, encoding, newline=newline)
        return path

    return write


def test_the_command_compares_players_with_the_first(gammon):
    first, weaker, same = gammon("evaluate", "net", "normal", "net", "--json").json["players"]
    assert [first["name"], weaker["name"]] == ["net", "normal"]
    assert first["pr_ci95"][0] < first["pr"] < first["pr_ci95"][1]
    assert "difference" not in first
    assert weaker["difference"] == pytest.approx(weaker["pr"] - first["pr"])
    assert 0 < weaker["difference_ci95"][0] < weaker["difference"]
    assert (weaker["verdict"], same["verdict"]) == ("weaker", "too close to tell")
    assert same["difference"] == 0

    kinds = first["kinds"]
    assert tuple(kinds) == KINDS
    total = sum(kind["pr"] * kind["decisions"] for kind in kinds.values())
    assert total / first["decisions"] == pytest.approx(first["pr"])


def test_the_worst_decisions_are_the_players_own_and_open_in_hint():
    player = bg.load_player("normal")
    worst = bg.evaluate(player).players[0].worst
    assert [each.loss for each in worst] == sorted((each.loss for each in worst), reverse=True)
    assert len(worst) == 5
    for each in worst:
        hint = bg.hint(each.id, each.dice, network="net")
        if each.dice:
            assert str(player.play(hint.position, each.dice)) == each.choice
        else:
            assert hint.cube


def test_a_file_of_your_own_gives_the_losses_that_it_states(written):
    cube = {"id": START, "no_double": 0.5, "double_take": 0.75}
    result = bg.evaluate(["net", Timid()], written(OPENING, cube))
    net, timid = result.players
    assert net.kinds["opening"].pr == pytest.approx(500 * 0.1)
    assert net.kinds["cube"].pr == pytest.approx(500 * 0.25 / 2)
    assert timid.pr == pytest.approx(500 * (0.3 + 0.25 + 0.25) / 3)
    assert [(each.choice, each.better) for each in timid.worst] == [
        ("24/23 24/21", "24/20"),
        ("no double", "double"),
        ("pass", "take"),
    ]
    assert timid.verdict == "too close to tell"
    assert result.labelled_by is None
    assert "Timid is too close to tell from net." in str(result)


def test_a_play_may_be_named_by_the_position_that_it_leads_to(written):
    line = {**OPENING, "dice": "13", "plays": {"sGfwATDgc/ABMA": 0.1, "24/20": 0.2}}
    assert bg.evaluate("net", written(line)).players[0].pr == pytest.approx(50)


def test_copies_of_a_decision_count_once(written):
    once = bg.evaluate(Timid(), written(OPENING)).players
    assert bg.evaluate(Timid(), written(*[OPENING] * 50, "start 13")).players == once


def test_a_wildcard_stands_for_the_models_that_it_matches(written, tmp_path):
    for name in "ab":
        shutil.copy(FROZEN_NET, tmp_path / f"{name}.safetensors")
    assert len(bg.evaluate(f"{tmp_path}/*.safetensors", written(OPENING)).players) == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_bare_ids_are_labelled_for_you(written, encoding):
    lines = ["# openings", f" {START} 3-1  # make a point", "", "start"]
    result = bg.evaluate(["net", Timid()], written(*lines, encoding=encoding, newline="\r\n"))
    net, timid = result.players
    assert (net.decisions, net.pr, net.worst) == (3, 0, [])
    assert {each.better for each in timid.worst} == {"8/5 6/5", "take"}
    assert "model-labelled by net" in str(result)


def test_a_play_is_asked_at_the_score_that_its_id_states(written):
    class Watcher(Timid):
        def play(self, position, dice, rules, stake=None):
            seen.append(stake and stake.away)
            return super().play(position, dice, rules)

    seen = []
    at_a_score = "XGID=-b----E-C---eE---c-e----B-:0:0:1:31:3:1:0:5:10"
    worst = bg.evaluate(Watcher(), written(at_a_score, OPENING)).players[0].worst
    assert seen == [None, (2, 4)]
    assert {bg.hint(each.id, network="net").stake for each in worst} == {
        None,
        bg.Stake(length=5, score=(3, 1)),
    }


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("nonsense 31", "not a Position ID"),
        (f"{START} 71", "dice"),
        ("AAAAEAAAAAAAAA 31", "the game is over"),
        ('{"id": ', "not a whole JSON object"),
        ([OPENING], "not a whole JSON object"),
        ({**OPENING, "dice": [True, 3]}, "'dice'"),
        ({"dice": 31}, "'id': field required"),
        ({**OPENING, "away": [1, 2]}, "unknown key 'away'"),
        ({**OPENING, "dice": [3, 1, 2]}, "dice"),
        ({**OPENING, "dice": None}, "needs 'dice'"),
        ({**OPENING, "others": None}, "leaves out 14 legal plays"),
        ({**OPENING, "others": float("nan")}, "'others'"),
        ({**OPENING, "plays": {}}, "lists no play"),
        ({**OPENING, "plays": {"13/12 13/10": 0}}, "blocked"),
        ({**OPENING, "plays": {START: 0}}, "no legal play leads to"),
        ({**OPENING, "plays": {"8/5 6/5": 0, "6/5 8/5": 1}}, "listed twice"),
        ({**OPENING, "no_double": 0}, "has no dice"),
        ({"id": START, "no_double": 0}, "needs both"),
        (OWNED_BY_THE_OTHER, "no cube to turn"),
        pytest.param("x" * 300_000, "limit", id="long"),
    ],
)
def test_a_bad_line_is_refused_by_its_number(gammon, written, line, cause):
    ended = gammon("evaluate", "net", "--positions", written(OPENING, "", line))
    assert (ended.status, ended.out, ended.err.count("\n")) == (1, "", 1)
    assert "line 3: " in ended.err
    assert cause in ended.err


def test_there_must_be_a_player_and_a_decision(written):
    with pytest.raises(InputError, match="at least one player"):
        bg.evaluate([])
    with pytest.raises(InputError, match="has no positions"):
        bg.evaluate("net", written("# nothing"))
    with pytest.raises(InputError, match="has no decision"):
        bg.evaluate("net", written({**OPENING, "plays": {"24/20": -0.1}}))
    with pytest.raises(InputError, match="100,000 lines"):
        bg.evaluate("net", written(*["start"] * 100_001))


def test_a_bot_that_fails_is_named():
    with pytest.raises(PlayerError, match="Timid failed in position"):
        bg.evaluate(Timid())


@pytest.mark.skipif(not find_gnubg(), reason="needs GNU Backgammon")
def test_another_program_is_scored_too(written):
    assert bg.evaluate("gnubg@0", written("start 31", "start")).players[0].pr == 0
