import numpy as np
import pytest

import bg
from bg.arena import match
from bg.arena.luck import judge_search, roll_luck
from bg.arena.pairs import Pairing, play_pairs
from bg.arena.tournament import play_tournament
from bg.engine.board import START

THROWS = np.array([(a, b) for a in range(1, 7) for b in range(1, 7)], np.int8)


@pytest.fixture
def trial(monkeypatch):
    """The games of a judge's trial. These few tell a good judge from nonsense."""
    monkeypatch.setattr(match, "TRIAL_GAMES", 16)
    return match.TRIAL_GAMES


def luck_of(search, board, throws, opening=False):
    return roll_luck(search, np.repeat(board[None], len(throws), axis=0), throws, opening)


@pytest.mark.parametrize("rules", [bg.STANDARD, bg.CASUAL])
def test_even_a_bad_judges_luck_is_zero_over_the_36_throws(bad_judge, rules):
    games = []
    bg.play_match("random", "random", 1, seed=1, rules=rules, on_game=games.append)
    for move in games[0].moves[::7]:
        luck = luck_of(judge_search(bad_judge, rules), move.play.before.board, THROWS)
        assert abs(luck.mean()) < 1e-6


def test_the_opening_roll_has_its_own_distribution(bad_judge):
    search = judge_search(bad_judge, bg.STANDARD)
    throws = THROWS[THROWS[:, 0] != THROWS[:, 1]]
    assert abs(luck_of(search, START, throws, opening=True).mean()) < 1e-6
    assert abs(luck_of(search, START, throws, opening=False).mean()) > 1e-3


def test_luck_in_a_last_roll_is_exact(bad_judge):
    """A checker on the 6-point comes off with 27 throws, and the opponent never misses."""
    position = bg.Position.from_checkers([0] * 5 + [1] + [0] * 19, [1] + [0] * 24)
    throws = np.array([(6, 1), (2, 1)], np.int8)
    luck = luck_of(judge_search(bad_judge, bg.STANDARD), position.board, throws)
    assert luck == pytest.approx([1 - 0.5, -1 - 0.5], abs=1e-3)


def test_a_bad_judge_adds_noise_to_a_match_but_no_bias(bad_judge):
    players = bg.load_player("normal"), bg.load_player("easy")
    luck = play_pairs(Pairing(players, 1, bg.STANDARD, bad_judge), 0, 60, False).luck.mean(axis=1)
    assert luck.std() > 0.5
    assert abs(luck.mean()) < 3 * luck.std() / np.sqrt(len(luck))


@pytest.mark.usefixtures("long_batches")
def test_a_good_judge_narrows_the_interval_and_leaves_the_games_alone():
    judged = bg.play_match("net", "normal", 100, seed=1, luck=True)
    plain = bg.play_match("net", "normal", 100, seed=1, luck=False)
    assert (judged.raw, judged.players) == (plain.raw, plain.players)
    assert judged.adjusted.error < plain.raw.error / 1.5
    assert abs(judged.points_per_game - plain.points_per_game) < 3 * plain.raw.error


@pytest.mark.parametrize(
    ("a", "b", "options", "judge"),
    [
        ("net", "net@1", {}, "net"),
        ("expert", "net", {}, "net"),
        ("net", "normal", {}, "net"),
        ("easy", "expert", {}, "net"),
        ("net", "easy", {}, None),
        ("normal", "normal", {}, None),
        ("expert", "greedy", {}, None),
        ("net", "random", {}, None),
        ("net", "net", {"luck": False}, None),
        ("easy", "random", {"luck": True}, "net"),
        ("easy", "random", {"judge": "net@0"}, "net@0"),
        ("easy", "random", {"judge": "net", "luck": False}, None),
    ],
)
def test_when_luck_is_judged(a, b, options, judge):
    result = bg.play_match(a, b, 1, seed=1, **options)
    assert result.judge == judge
    assert (result.adjusted is None) == (judge is None)


def test_a_judge_that_does_not_pay_is_dropped_after_its_trial(bad_judge, trial, monkeypatch):
    judged = []

    def counting(pairing, first_pair, count, record, starts):
        judged.append(count if pairing.judge else 0)
        return play_pairs(pairing, first_pair, count, record, starts)

    games = trial + 21
    plain = bg.play_match(bad_judge, "normal", games, seed=1, luck=False)
    monkeypatch.setattr(match, "play_pairs", counting)
    assert bg.play_match(bad_judge, "normal", games, seed=1, workers=1) == plain
    assert trial <= sum(judged) <= trial + 8
    monkeypatch.setattr(match, "_LARGEST_BATCH", 7)
    assert bg.play_match(bad_judge, "normal", games, seed=1, workers=3) == plain


@pytest.mark.usefixtures("long_batches")
def test_a_judge_that_pays_or_was_asked_for_stays(bad_judge, trial):
    result = play_tournament(["net", "normal", bad_judge], trial + 2, seed=1)
    assert [each.judge for each in result.matches.values()] == ["net", None, None]
    strong = result.match(0, 1)
    assert strong == bg.play_match("net", "normal", strong.games, strong.seed, luck=True)
    assert bg.play_match("easy", "normal", trial, seed=1, judge=bad_judge).adjusted
