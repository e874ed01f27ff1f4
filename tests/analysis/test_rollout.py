import functools

import numpy as np
import pytest

import bg
from bg.analysis.rollout import Roller
from bg.engine.position import Position
from bg.engine.rules import STANDARD
from bg.errors import InputError
from bg.evaluation.outcomes import LOSE, WIN, BoardEvaluator
from bg.evaluation.search import Search
from bg.parallel.workers import Workers
from bg.players.base import Player
from bg.players.network import NetworkPlayer
from tests.helpers import position

ROLLS = [((a, b), 1 if a == b else 2) for a in range(1, 7) for b in range(1, a + 1)]
BEAROFFS = [
    (position({5: 1, 4: 1, 3: 1, 1: 1}, {4: 1, 2: 1, 1: 1}), (2, 1)),
    (position({5: 2, 2: 2}, {6: 1, 4: 1}), (4, 1)),
]


def worth(play):
    """A play's exact equity when both sides play perfectly from then on."""
    return play.points or -worth_on_roll(play.after)


@functools.cache
def worth_on_roll(where):
    return sum(ways * max(map(worth, plays_of(where, dice))) for dice, ways in ROLLS) / 36


@functools.cache
def plays_of(where, dice):
    return where.legal_plays(dice)


class Perfect(Player):
    def choose(self, turns):
        asked = zip(map(Position.from_board, turns.boards), turns.rolls.tolist(), strict=True)
        return np.array([perfect_play(where, tuple(dice)).after.board for where, dice in asked])


@functools.cache
def perfect_play(position, dice):
    return max(plays_of(position, dice), key=worth)


class Crank(BoardEvaluator):
    """Thinks that an even pip count wins."""

    def estimate(self, boards):
        outcomes = np.zeros((len(boards), 6), np.float32)
        outcomes[:, WIN] = boards[:, 0, 1::2].sum(axis=1) % 2 == 0
        outcomes[:, LOSE] = 1 - outcomes[:, WIN]
        return outcomes


def rolled(plays, player, judge, games, seed=1, workers=1, **more):
    with Workers(workers) as pool:
        return list(Roller(player, judge, games, seed, pool, **more).plays(plays))[-1]


@pytest.mark.parametrize(("start", "dice"), BEAROFFS)
def test_rollouts_agree_with_bearoffs_solved_for_both_sides(model, start, dice):
    plays = start.legal_plays(dice)
    result = rolled(plays, NetworkPlayer(model), model.search(STANDARD), 400)
    assert worth(result.plays[0].play) == pytest.approx(max(map(worth, plays)), abs=0.005)
    for each in result.plays:
        assert each.equity == pytest.approx(worth(each.play), abs=0.01)
        assert each.loss == pytest.approx(worth(result.plays[0].play) - worth(each.play), abs=0.01)
        # Raw results would give a width of about 0.15.
        assert each.equity_ci95[1] - each.equity_ci95[0] < 0.03


def test_a_rollout_corrects_a_judge_that_only_guesses(model):
    plays = position({7: 1, 5: 1, 2: 1}, {8: 1, 3: 1}).legal_plays((3, 1))  # not in the table yet
    for each in rolled(plays, Perfect(), model.search(STANDARD), 500).plays:
        low, high = each.equity_ci95
        assert abs(each.equity - worth(each.play)) < high - low < 0.06


def test_intervals_cover_the_exact_value_even_with_a_useless_judge():
    start, dice = BEAROFFS[0]
    plays = start.legal_plays(dice)[:2]
    judge = Search(Crank(), STANDARD)
    equities = []
    losses = []
    for seed in range(100):
        best, other = rolled(plays, Perfect(), judge, 64, seed).plays
        equities += [e.equity_ci95[0] <= worth(e.play) <= e.equity_ci95[1] for e in (best, other)]
        low, high = other.loss_ci95
        losses.append(low <= worth(best.play) - worth(other.play) <= high)
    assert 0.89 <= np.mean(equities) < 1
    assert np.mean(losses) >= 0.88


def test_a_play_that_ends_the_game_is_exact(model):
    plays = position({6: 1, 1: 1}, {2: 1, 1: 1}).legal_plays((6, 1))
    win, loss = rolled(plays, NetworkPlayer(model), model.search(STANDARD), 10).plays
    assert (win.equity, win.equity_ci95, win.loss_ci95) == (1, (1, 1), (0, 0))
    assert (loss.equity, loss.loss) == pytest.approx((-1, 2), abs=1e-6)


def test_a_seed_gives_the_same_rollout_on_any_workers_and_batches(model):
    plays = position({13: 2, 8: 1}, {15: 1, 13: 2}).legal_plays((3, 1))[:2]
    args = plays, NetworkPlayer(model), model.search(STANDARD)
    result = rolled(*args, 5)
    assert result.games == 5
    assert result == rolled(*args, 5, workers=2, games_at_once=2)
    assert result != rolled(*args, 5, seed=2)
    with pytest.raises(InputError, match="from 1 to"):
        rolled(*args, 0)


@functools.cache
def before_roll(where, owner):
    """No double's exact equity for money. `owner` is 1 for the side on roll, -1, or 0."""
    turns = ((ways, plays_of(where, dice)) for dice, ways in ROLLS)
    return sum(ways * max(cubeful(play, owner) for play in plays) for ways, plays in turns) / 36


def cubeful(play, owner):
    if play.points:
        return play.points
    held = before_roll(play.after, -owner)
    return -held if owner == 1 else -max(held, min(2 * before_roll(play.after, -1), 1))


@pytest.mark.parametrize(("stake", "owner"), [(bg.Stake(), 0), (bg.Stake(4, owner=0), 1)])
def test_cubeful_rollouts_agree_with_bearoffs_solved_with_the_cube(stake, owner):
    start, dice = BEAROFFS[0]
    options = {"cube": stake, "games": 128, "seed": 1, "network": "net@1", "workers": 1}
    held, taken, difference = bg.rollout(start, **options).equities.values()
    assert held.equity == pytest.approx(before_roll(start, owner), abs=0.03)
    assert taken.equity == pytest.approx(2 * before_roll(start, -1), abs=0.03)
    assert difference.equity == pytest.approx(taken.equity - held.equity)
    for each in bg.rollout(start, dice, top=2, **options).plays:
        assert each.equity == pytest.approx(cubeful(each.play, owner), abs=0.03)
        assert each.equity_ci95[0] < cubeful(each.play, owner) < each.equity_ci95[1]


def test_a_rollout_at_a_score_is_in_the_same_equity_as_a_hint():
    # One roll decides, so the search is exact. The leader of 2-away 4-away gains less by doubling.
    where = position({5: 1, 2: 1}, {1: 1})
    stake = bg.Stake.at(away=(2, 4))
    exact = bg.hint(where, cube=stake, network="net@1").cube
    rolled = bg.rollout(where, cube=stake, games=8, seed=1, workers=1).equities
    assert exact.no_double == pytest.approx(2 / 36, abs=1e-5)
    assert rolled["no_double"].equity == pytest.approx(exact.no_double, abs=1e-4)
    assert rolled["double_take"].equity == pytest.approx(exact.double_take, abs=1e-4)
    assert exact.double_take != pytest.approx(2 * exact.no_double, abs=0.01)


def test_a_position_is_rolled_out_before_its_dice():
    start, _ = BEAROFFS[0]
    (rolled,) = bg.rollout(start, games=64, seed=1, workers=1).equities.values()
    assert rolled.equity == pytest.approx(worth_on_roll(start), abs=0.01)


@pytest.mark.parametrize("stake", [None, bg.Stake(2, owner=0), bg.Stake.at(away=(3, 5))])
@pytest.mark.parametrize("turns", [1, 2])
def test_a_truncated_rollout_tends_to_a_look_ahead_of_as_many_turns(model, stake, turns):
    net = NetworkPlayer(model)
    roller = Roller(net, model.search(STANDARD), 64, 1, Workers(1), truncation=turns)
    ranked = net.at_depth(turns).rank(Position.start(), (4, 3), stake=stake)[0]
    *_, rollout = roller.plays([ranked.play], stake)
    # After one turn, a result less its luck is the mean over the rolls, whatever the dice were.
    # The look-ahead prunes its replies, and picks them for one cube, so it is not quite the same.
    assert rollout.plays[0].equity == pytest.approx(ranked.equity, abs=0.002 * turns**2)
