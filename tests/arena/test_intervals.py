"""Where there is no interval, and how far one may reach."""

from pathlib import Path

import pytest

import bg
from benchmarks.error_rates import Redoubler
from bg.arena.plot import tournament_figure
from bg.arena.report import match_json, match_text, tournament_json, tournament_text
from bg.arena.runaway import is_untried
from bg.arena.sprt import Verdict
from bg.arena.tournament import play_tournament
from bg.players.network import NetworkPlayer
from bg.train.sweep.arms import RunResult, SettingResult
from bg.train.sweep.result import SweepResult

pytestmark = pytest.mark.usefixtures("long_batches")


def test_only_the_players_that_gammon_brings_are_tried(bad_judge):
    names = ("net", "net@1", "expert", "normal", "easy", "pubeval", "greedy", "random")
    assert not any(is_untried(bg.load_player(name)) for name in names)
    assert is_untried(NetworkPlayer(bad_judge.model, name="net"))
    assert is_untried(Redoubler())


def test_too_few_games_for_money_give_no_interval_and_no_verdict(bad_judge, gammon, tmp_path):
    path = tmp_path / "weak.safetensors"
    bad_judge.model.save(path)
    args = "match", path, "normal", "--cube", "--games", 20, "--seed", 1
    report = gammon(*args, "--json").json
    assert report["ci95"] is None and report["raw"]["ci95"] is None
    assert report["players"][0]["win_rate_ci95"][1] < 0.5
    text = gammon(*args, "--no-luck").out
    assert "[no interval]" in text and "no verdict" in text and "very high cube" in text
    assert "stronger" not in text


@pytest.mark.parametrize("seat", [0, 1])
def test_an_outclassed_player_needs_more_games_even_for_the_sprt(bad_judge, seat):
    players = [bad_judge, "normal"][:: 1 - 2 * seat]
    result = bg.play_match(*players, 210, seed=1, cube=True, luck=False, sprt=1)
    assert (result.games, result.ci95, result.verdict) == (210, None, Verdict.UNDECIDED)


def test_built_in_players_get_an_interval_from_a_short_match():
    result = bg.play_match("normal", "random", 40, seed=1, cube=True)
    assert 0 < match_json(result)["ci95"][0] < result.points_per_game
    assert "normal is stronger" in match_text(result)


def test_a_rating_has_no_interval_if_one_of_its_matches_has_none(bad_judge):
    result = play_tournament(["easy", "normal", bad_judge], 4, seed=1, cube=True, luck=False)
    report = tournament_json(result)
    assert [player["ci95"] for player in report["players"]] == [None] * 3
    assert [match["ci95"] is None for match in report["matches"]] == [False, True, True]
    text = tournament_text(result)
    assert text.count("[no interval]") == 3
    assert text.count("?+") + text.count("?-") == 4
    bars = tournament_figure(result).axes[0].containers[0].lines[2][0]
    assert not any(len(segment) for segment in bars.get_segments())


@pytest.mark.parametrize(
    ("options", "most"), [({}, 3), ({"rules": "casual"}, 1), ({"to": 2}, 1)], ids=str
)
def test_nothing_reaches_past_the_possible_scores(bad_judge, options, most):
    result = play_tournament(["easy", "random"], 2, seed=1, judge=bad_judge, **options)
    match = result.match(0, 1)
    assert match.lead_ci95 == (-most, most) and abs(match.lead.mean) <= most
    assert match.ci95 == match.raw_ci95 == (-options.get("to", most), options.get("to", most))
    for player in tournament_json(result)["players"]:
        assert player["ci95"] == (-most / 2, most / 2)
    bars = tournament_figure(result).axes[0].containers[0].lines[2][0]
    assert list(bars.get_segments()[0][:, 0]) == pytest.approx([-most / 2, most / 2])


@pytest.mark.parametrize(("rules", "most"), [(bg.STANDARD, 3), (bg.CASUAL, 1)])
def test_nor_does_a_sweep(rules, most):
    runs = [RunResult(folder=Path(), seed=0, points_per_game=value) for value in (-0.9, -0.1)]
    setting = SettingResult({"rate": 1}, runs, rules)
    assert setting.ci95 == (-most, most)
    bars = SweepResult(Path(), "net", 2, [setting]).figure().axes[0].containers[0].lines[2][0]
    assert list(bars.get_segments()[0][:, 0]) == pytest.approx([-most, most])
