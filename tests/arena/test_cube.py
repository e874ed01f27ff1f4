import itertools

import numpy as np
import pytest

import bg
from benchmarks.error_rates import Redoubler
from bg.arena import match
from bg.arena.luck import judge_search, result_luck
from bg.arena.report import match_json, match_text
from bg.engine.stake import Stake
from bg.engine.state import GameState
from bg.engine.step import Action
from bg.errors import InputError
from bg.formats.match_files import read_games
from bg.players.bots import RandomPlayer


def played(*args, **options):
    games = []
    return bg.play_match(*args, **options, on_game=games.append), games


def replayed(game):
    """The state after the record's every action, by the rules."""
    state = GameState.start(stake=game.stake, opener=game.moves[0].seat)
    for index in range(len(game.moves) + 1):
        for cube in game.cube_actions:
            if cube.moves == index:
                assert (cube.seat, cube.position) == (state.actor, state.position)
                state = state.step(cube.action)
        for seat, play in game.moves[index : index + 1]:
            assert seat == state.actor
            state = state.roll(play.dice).play(play)
    return state


def assert_counts(result, games):
    actions = [(cube.seat, cube.action) for game in games for cube in game.cube_actions]
    for seat, player in enumerate(result.players):
        counted = [actions.count((seat, it)) for it in (Action.DOUBLE, Action.TAKE, Action.PASS)]
        assert [player.doubles, player.takes, player.passes] == counted
        assert player.win_rate == pytest.approx(np.mean([game.winner == seat for game in games]))
    assert result.games_played == len(games)
    assert {action for _, action in actions} == {Action.DOUBLE, Action.TAKE, Action.PASS}


@pytest.mark.usefixtures("long_batches")
def test_a_money_session_is_what_its_games_add_up_to():
    result, games = played("net", "normal", 15, seed=1, cube=True, luck=False)
    assert result.games == 15 and result.match_win_rate is None
    assert [replayed(game).result for game in games] == [game.result for game in games]
    points = [game.points * (1 - 2 * game.winner) for game in games]
    assert result.points_per_game == pytest.approx(np.mean(points))
    assert_counts(result, games)


@pytest.mark.usefixtures("long_batches")
def test_matches_to_a_score_are_what_their_games_add_up_to():
    result, games = played("net", "normal", 7, seed=1, to=4, luck=False)
    ends = [replayed(game) for game in games]
    for end, following in zip(ends, games[1:], strict=False):
        expected = Stake(length=4) if end.match_over else end.next_game().seat_stake
        assert following.stake == expected
    scores = np.array([end.score for end in ends if end.match_over])
    assert result.games == len(scores) == 7
    assert [player.match_wins for player in result.players] == list((scores == 4).sum(axis=0))
    assert result.match_win_rate == pytest.approx(result.players[0].match_wins / 7)
    assert result.points_per_game == pytest.approx((scores @ [1, -1]).sum() / len(games))
    assert_counts(result, games)


@pytest.mark.parametrize("options", [{"cube": True}, {"to": 3}])
def test_identical_players_cancel_exactly(bad_judge, options):
    result = bg.play_match("normal", "normal", 2, seed=1, judge=bad_judge, **options)
    assert result.lead.mean == pytest.approx(0, abs=1e-12) and result.raw.mean == 0


@pytest.mark.usefixtures("long_batches")
def test_nobody_doubles_in_the_crawford_game():
    class Timid(RandomPlayer):
        """Doubles only when the other side needs one point."""

        def choose_doubles(self, offers):
            return offers.stakes["score"][:, 1] == 1

    _, games = played(Timid(), Timid(), 8, seed=1, to=2, luck=False)
    crawford = [game for game in games if game.stake.crawford]
    assert crawford and not any(game.cube_actions for game in crawford)


def test_either_player_may_open_a_later_game():
    _, games = played("normal", "normal", 1, seed=1, to=11)
    openers = [(a.moves[0].seat, b.moves[0].seat) for a, b in itertools.pairwise(games)]
    assert {a == b for a, b in openers} == {True, False}


def test_workers_and_batch_sizes_change_nothing(monkeypatch):
    alone = bg.play_match("easy", "normal", 5, seed=1, to=3, workers=1)
    monkeypatch.setattr(match, "_FIRST_BATCH", 1)
    monkeypatch.setattr(match, "_LARGEST_BATCH", 1)
    assert bg.play_match("easy", "normal", 5, seed=1, to=3, workers=3) == alone


@pytest.mark.parametrize(
    ("stake", "worth"), [(Stake(4, 1), 4), (Stake(length=1), 1), (Stake(2, 1, length=2), 1)]
)
def test_luck_in_a_last_roll_is_worth_what_is_at_stake(bad_judge, stake, worth):
    """A checker on the 6-point comes off with 27 throws, and the opponent never misses."""
    position = bg.Position.from_checkers([0] * 5 + [1] + [0] * 19, [1] + [0] * 24)
    boards = np.array([position.board] * 2)
    throws = np.array([(6, 1), (2, 1)], np.int8)
    luck = result_luck(
        judge_search(bad_judge, bg.STANDARD), boards, throws, False, stake.repeated(2)
    )
    assert luck == pytest.approx([0.5 * worth, -1.5 * worth], abs=1e-2)


@pytest.mark.usefixtures("long_batches")
def test_a_good_judge_narrows_the_interval_for_matches():
    result = bg.play_match("net", "normal", 20, seed=1, to=2, luck=True)
    raw = result.raw_match_wins
    adjusted = result.adjusted_match_wins
    assert adjusted.error < raw.error and abs(adjusted.mean - raw.mean) < 3 * raw.error
    assert match_json(result)["match_win_rate"] == adjusted.mean


@pytest.mark.usefixtures("long_batches")
def test_a_cube_that_runs_wild_widens_the_interval():
    result = bg.play_match(Redoubler(), "normal", 200, seed=1, cube=True, luck=False)
    assert result.ci95[1] - result.ci95[0] > 400
    assert match_json(result)["wild_cube"] and "very high cube" in match_text(result)
    assert not bg.play_match("net", "random", 4, seed=1, cube=True).wild_cube


def test_the_sprt_judges_matches_to_a_score():
    result = bg.play_match("random", "normal", 1000, seed=1, to=2, sprt=0.5)
    assert result.verdict.name == "B_STRONGER" and result.games < 100


@pytest.mark.usefixtures("long_batches")
def test_the_command_reports_and_saves_each_match(gammon, tmp_path):
    args = "match", "normal", "easy", "--to", 3, "--games", 2, "--seed", 1
    report = gammon(*args, "--json", "--save", tmp_path / "m.mat").json
    result, games = played("normal", "easy", 2, seed=1, to=3)
    assert (report["games"], report["games_played"], report["to"]) == (2, len(games), 3)
    assert report["match_win_rate_ci95"] == list(result.match_win_rate_ci95)
    assert report["players"][1]["takes"] == result.players[1].takes
    read = [it.game for name in ("m", "m-match-2") for it in read_games(tmp_path / f"{name}.mat")]
    assert [(it.stake, it.cube_actions, it.points) for it in read] == [
        (it.stake, it.cube_actions, it.points) for it in games
    ]
    assert "2 matches to 3" in gammon(*args).out


def test_a_tournament_ranks_by_matches_won(gammon):
    args = "tournament", "random", "normal", "--to", 2, "--games", 4, "--seed", 1
    report = gammon(*args, "--json").json
    assert [(it["rating"], it["match_wins"]) for it in report["players"]] == [(-0.5, 0), (0.5, 4)]
    assert "doubles" in gammon(*args).out


def test_without_the_cube_nothing_mentions_it(gammon):
    for extra in ([], ["--json"]):
        out = gammon("match", "easy", "random", "--games", 2, *extra).out
        assert not any(word in out for word in ("cube", "doubles", "match_win"))


@pytest.mark.parametrize(
    "options", [{"to": 0}, {"to": 26}, {"to": 2.5}, {"cube": 2}, {"cube": True, "rules": "casual"}]
)
def test_bad_arguments_are_refused(options):
    with pytest.raises(InputError):
        bg.play_match("random", "random", **options)
