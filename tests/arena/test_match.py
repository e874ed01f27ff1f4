import json
import pickle
import threading

import numpy as np
import pytest

import bg
from bg.arena import match
from bg.arena.pairs import Pairing, play_pairs
from bg.arena.report import match_json
from bg.arena.sprt import Verdict
from bg.errors import InputError, PlayerError
from bg.parallel.workers import Workers


def played(*args, **options):
    games = []
    return bg.play_match(*args, **options, on_game=games.append), games


def test_a_pair_has_the_same_dice_with_the_seats_swapped():
    _, (first, second, third) = played("easy", "random", 3, seed=1)
    assert (first.moves[0].seat, second.moves[0].seat) == (0, 1)
    dice = [[move.play.dice for move in game.moves[:20]] for game in (first, second, third)]
    assert dice[0] == dice[1] != dice[2]


@pytest.mark.parametrize("rules", [bg.STANDARD, bg.CASUAL])
@pytest.mark.parametrize("count", [1, 2, 41])
@pytest.mark.usefixtures("long_batches")
def test_the_result_is_what_its_games_add_up_to(rules, count):
    result, games = played("easy", "greedy", count, seed=2, rules=rules)
    assert result.games == len(games) == count
    points = [game.points * (1 - 2 * game.winner) for game in games]
    assert result.points_per_game == pytest.approx(np.mean(points))
    assert result.ci95[0] <= result.points_per_game <= result.ci95[1]
    for seat, player in enumerate(result.players):
        margins = np.array([game.moves[-1].play.margin * (game.winner == seat) for game in games])
        for margin, name in enumerate(("win_rate", "gammon_rate", "backgammon_rate"), 1):
            low, high = getattr(player, f"{name}_ci95")
            assert getattr(player, name) == pytest.approx(np.mean(margins >= margin))
            assert 0 <= low <= getattr(player, name) <= high <= 1
            assert low < high
    for _, play in games[-1].moves:
        assert play in play.before.legal_plays(play.dice, rules)


def test_either_player_may_open_a_lone_game():
    openers = {played("random", "random", 1, seed=seed)[1][0].moves[0].seat for seed in range(8)}
    assert openers == {0, 1}


@pytest.mark.usefixtures("long_batches")
def test_identical_players_cancel_exactly(bad_judge):
    result = bg.play_match("normal", "normal", 20, seed=1, judge=bad_judge)
    assert result.raw.mean == result.adjusted.mean == 0
    assert result.ci95[0] < 0 < result.ci95[1]


@pytest.mark.usefixtures("long_batches")
def test_swapping_the_players_changes_only_the_sign():
    one = bg.play_match("easy", "greedy", 50, seed=3)
    other = bg.play_match("greedy", "easy", 50, seed=3)
    assert one.points_per_game == -other.points_per_game
    assert one.players == other.players[::-1]


@pytest.mark.parametrize("options", [{"games": 13}, {"games": 100, "sprt": 1, "luck": False}])
def test_workers_and_batch_sizes_change_nothing(bad_judge, monkeypatch, options):
    def play(workers):
        return bg.play_match("normal", "easy", seed=4, workers=workers, judge=bad_judge, **options)

    alone = play(1)
    monkeypatch.setattr(match, "_LARGEST_BATCH", 3)
    assert play(3) == alone
    assert alone.games < 100


@pytest.mark.usefixtures("long_batches")
def test_a_fresh_seed_is_reported_and_repeats_the_match():
    result = bg.play_match("easy", "random", 20)
    assert bg.play_match("easy", "random", 20, result.seed) == result
    assert bg.play_match("easy", "random", 20).seed != result.seed


@pytest.mark.parametrize(
    ("a", "b", "verdict"),
    [
        ("normal", "random", Verdict.A_STRONGER),
        ("random", "normal", Verdict.B_STRONGER),
        ("normal", "normal", Verdict.WITHIN_MARGIN),
    ],
)
def test_sprt_stops_at_the_first_pair_that_settles_it(a, b, verdict):
    result, games = played(a, b, 10**9, seed=1, sprt=0.3)
    assert result.verdict == verdict
    assert result.games == len(games) < 200
    assert bg.play_match(a, b, result.games - 2, seed=1, sprt=0.3).verdict == Verdict.UNDECIDED


def test_a_match_keeps_nothing_for_each_game():
    players = bg.load_player("random"), bg.load_player("random")
    under_way = match.Match(Pairing(players, 1, bg.STANDARD, None), 10**9)
    sizes = []
    for _ in range(2):
        under_way.add(play_pairs(*under_way.next_batch(1)))
        sizes.append(len(pickle.dumps(under_way)))
    assert under_way.result.games > 20
    assert sizes[1] < sizes[0] + 20


def test_what_the_caller_made_stays_open():
    class Mine(bg.Player):
        def play(self, position, dice):
            return position.legal_plays(dice)[0]

        def close(self):
            pytest.fail("closed")

    with Workers(2) as workers:
        result = bg.play_match(Mine(), "random", 2, workers=workers)
        assert workers.submit(abs, -1).result() == 1
    assert result.players[0].name == "Mine"


def test_a_players_fault_stops_the_match():
    class Broken(bg.Player):
        def play(self, position, dice, rules):
            return 1 / 0

    with pytest.raises(PlayerError, match=r"in position \S{14} with dice \d\d: ZeroDivisionError"):
        bg.play_match("random", Broken(), 100, workers=2)


@pytest.mark.parametrize(
    "options",
    [
        {"games": 0},
        {"games": 2.5},
        {"games": 10**13},
        {"seed": -1},
        {"rules": "nackgammon"},
        {"workers": 0},
        {"judge": "expert"},
        {"sprt": 0},
    ],
)
def test_bad_arguments_are_refused(options):
    with pytest.raises(InputError):
        bg.play_match("random", "random", **options)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_stopped_match_gives_the_result_so_far(workers):
    stop = threading.Event()
    result = bg.play_match(
        "easy", "random", 10**9, 1, workers=workers, stop=stop, on_progress=lambda _: stop.set()
    )
    assert result == bg.play_match("easy", "random", result.games, 1)
    assert bg.play_match("easy", "random", 10**9, workers=workers, stop=stop).games == 0


def test_numpy_integers_are_counts():
    games, seed, workers = np.array([4, 1, 2])
    result = bg.play_match("easy", "random", games, seed, workers=workers, sprt=np.float32(0.5))
    assert json.dumps(match_json(result))
    assert result == bg.play_match("easy", "random", 4, 1, sprt=0.5)


def test_a_slow_bot_is_stopped_in_the_middle_of_its_batch():
    stop = threading.Event()
    turns = []

    class Slow:
        def play(self, position, dice):
            turns.append(stop.set())
            return position.legal_plays(dice)[0]

    assert bg.play_match(Slow(), "random", 100, workers=3, stop=stop).games == 0
    assert len(turns) == 1
