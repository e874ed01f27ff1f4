import numpy as np
import pytest
import torch

import bg
from bg.engine.board import START, in_contact, make_board
from bg.engine.dice import ALL_ROLLS, ROLL_CHANCES
from bg.evaluation.ranking import Filter
from bg.train.distillation import rankings_from
from bg.train.loss import value_loss
from bg.train.replay import ReplayBuffer
from bg.train.run.config import Stage
from bg.train.selfplay import self_play
from bg.train.starts import starting_boards, surprises
from bg.train.targets import (
    Examples,
    chained_targets,
    exact_backups,
    examples_from,
    lambda_returns,
)
from tests.helpers import frozen_model, played_turns


def examples(stage, games, progress=0.0):
    turns = self_play(frozen_model(), stage, bg.STANDARD, 1, games)
    return examples_from(turns, frozen_model(), stage, bg.STANDARD, progress)


def seen_after(outcomes, turns):
    return np.roll(outcomes, 3) if turns % 2 else outcomes


@pytest.mark.parametrize("lambda_", [0, 0.6, 1])
def test_lambda_returns_are_the_weighted_mean_of_n_step_returns(lambda_):
    rng = np.random.default_rng(1)
    games = [rng.dirichlet(np.ones(6), length).astype(np.float32) for length in (1, 7, 2, 12)]
    expected = []
    for game in games:
        for turn in range(len(game)):
            last = len(game) - 1 - turn
            target = lambda_**last * seen_after(game[-1], last)
            for n in range(last):
                target = target + (1 - lambda_) * lambda_**n * seen_after(game[turn + n], n)
            expected.append(target)
    lambdas = np.concatenate(
        [[lambda_] * (len(game) - 1) + [0] for game in games], dtype=np.float32
    )
    np.testing.assert_allclose(lambda_returns(np.concatenate(games), lambdas), expected, atol=1e-6)


def test_with_lambda_one_every_turn_is_taught_its_own_games_result():
    stage = Stage.model_validate({"lambda": 1})
    for game in range(6):
        both = examples(stage, range(game, game + 2))
        targets = examples(stage, range(game, game + 1)).targets
        assert sorted(targets[-1]) == [0, 0, 0, 0, 0, 1]
        assert targets[-1, :3].sum() == 1  # the side that moved last has won
        for back, target in enumerate(both.targets[len(targets) - 1 :: -1]):
            np.testing.assert_allclose(target, seen_after(targets[-1], back), atol=1e-6)


def test_an_exact_backup_is_the_mean_of_each_rolls_best_play():
    model = frozen_model()
    boards = played_turns()[0][100:400:60].copy()
    backups = exact_backups(model, boards, bg.STANDARD, Filter(1000, np.inf))
    for board, backup in zip(boards, backups, strict=True):
        equity = 0
        for dice, chance in zip(ALL_ROLLS.tolist(), ROLL_CHANCES, strict=True):
            after = np.array(
                [p.after.board for p in bg.Position.from_board(board).legal_plays(dice)]
            )
            equity -= chance * bg.STANDARD.equity(model.evaluator.evaluate(after)).min()
        assert bg.STANDARD.equity(backup) == pytest.approx(equity, abs=1e-4)


@pytest.mark.parametrize("lambda_", [0, 0.7, 1])
def test_a_chained_target_is_its_backup_and_the_decayed_residuals_of_later_turns(lambda_):
    rng = np.random.default_rng(1)
    lengths = (1, 6, 2, 9)
    backups, values = rng.dirichlet(np.ones(6), (2, sum(lengths))).astype(np.float32)
    expected = backups.copy()
    ends = np.repeat(np.cumsum(lengths), lengths)
    for turn, end in enumerate(ends):
        for n in range(1, end - turn):
            expected[turn] += lambda_**n * seen_after(backups[turn + n] - values[turn + n], n)
    lambdas = np.float32(lambda_) * (np.arange(len(ends)) < ends - 1)
    np.testing.assert_allclose(chained_targets(backups, values, lambdas), expected, atol=1e-5)


def test_the_chain_fades_over_the_stage_and_lambda_means_nothing_to_it():
    plain = examples(Stage(kind="exact"), range(2)).targets
    other_lambda = Stage.model_validate({"kind": "exact", "lambda": 1})
    assert np.array_equal(examples(other_lambda, range(2)).targets, plain)
    stage = Stage(kind="exact", chain=0.9)
    early, late, last = (examples(stage, range(2), done).targets for done in (0, 0.9, 1))
    assert np.abs(early - plain).mean() > np.abs(late - plain).mean() > np.abs(last - plain).max()
    assert early.min() >= 0
    np.testing.assert_allclose(early.sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize(
    "settings", [{}, {"kind": "exact", "chain": 0.5, "runners_up": 2, "strays": 0.5}]
)
def test_experience_does_not_depend_on_how_a_round_is_cut_up(settings):
    stage = Stage(explore=0.2, openings=0.5, races=0.5, varied=0.3, positions=0.5, **settings)
    model = frozen_model()

    def columns(games):
        turns = self_play(model, stage, bg.STANDARD, 1, games)
        return *examples(stage, games), *rankings_from(turns, model, stage, bg.STANDARD)

    for whole, *pieces in zip(*map(columns, [range(7), range(2), range(2, 7)]), strict=True):
        assert np.array_equal(whole, np.concatenate(pieces))


def test_runners_up_are_the_best_plays_not_made_if_they_are_close():
    model = frozen_model()
    stage = Stage(runners_up=2, explore=0.3, plays=64, within=6, races=0)
    turns = self_play(model, stage, bg.STANDARD, 1, range(1))
    assert not turns.close[0].any()
    assert not turns.was_best.all() and 0 < turns.close.mean() < 1
    for turn, made in enumerate(turns.boards[1:]):
        plays = bg.Position.from_board(turns.boards[turn]).legal_plays(turns.rolls[turn].tolist())
        after = np.array([play.after.board for play in plays])
        if not in_contact(after).all():
            continue  # the bear-off table breaks ties in a race
        costs = bg.STANDARD.equity(model.evaluator.evaluate(after))
        wanted = (costs <= costs.min() + 0.04) & (after != made).any(axis=(1, 2))
        expected = after[wanted][np.argsort(costs[wanted])][:2]
        assert np.array_equal(turns.others[turn + 1, turns.close[turn + 1]], expected)


@pytest.mark.parametrize("chain", [0, 0.8])
def test_plays_of_one_turn_differ_as_their_backups_do_whatever_the_chain(chain):
    stage = Stage(kind="exact", chain=chain, races=0)
    alone = examples(stage, range(3))
    boards, targets, compared = examples(stage.model_copy(update={"runners_up": 2}), range(3))
    assert np.array_equal(boards[~compared], alone.boards) and not alone.compared.any()
    np.testing.assert_allclose(targets[~compared], alone.targets, atol=1e-6)

    pairs = compared[1:]
    assert pairs.sum() > 20
    backups = exact_backups(frozen_model(), boards, bg.STANDARD, Filter(2, stage.within))
    td_errors = bg.STANDARD.equity(targets - backups)
    assert np.abs(np.diff(td_errors)[pairs]).mean() < 1e-4
    assert (np.abs(td_errors).mean() > 1e-3) == bool(chain)


def test_strays_are_plays_of_doubles_that_self_play_would_never_make():
    model = frozen_model()
    stage = Stage(kind="exact", chain=0.8, races=0)
    turns = self_play(model, stage, bg.STANDARD, 1, range(8))
    alone = examples(stage, range(8))
    boards, targets, compared = examples(stage.model_copy(update={"strays": 1}), range(8))
    assert not compared.any()
    assert {row.tobytes() for row in alone.targets} < {row.tobytes() for row in targets}

    played = {board.tobytes() for board in turns.boards}
    strays = [row for row, board in enumerate(boards) if board.tobytes() not in played]
    assert len(strays) > 20 and in_contact(boards[strays]).all()
    backups = exact_backups(model, boards[strays], bg.STANDARD, Filter(2, stage.within))
    np.testing.assert_allclose(targets[strays], backups, atol=1e-5)

    losses = []
    for row in strays:  # each follows the position that it was played from
        position = bg.Position.from_board(boards[row - 1])
        (turn, *_) = np.flatnonzero((turns.boards == position.board).all(axis=(1, 2)))
        die, other_die = turns.rolls[turn].tolist()
        after = [play.after.board.tobytes() for play in position.legal_plays((die, die))]
        assert die == other_die and boards[row].tobytes() in after
        pair = np.array([boards[row], turns.best[turn]])
        stray, best = -bg.STANDARD.equity(model.evaluator.evaluate(pair))
        losses.append(best - stray)
    assert np.mean(losses) > 0.1


@pytest.mark.parametrize(
    ("errors", "cost"),
    [((0.3, 0.3), 0), ((0.3, 0.302), 0.002**2), ((0.3, -0.3), 2 * 0.02 * (0.6 - 0.02))],
)
def test_a_comparison_costs_the_square_of_a_small_miss_and_nothing_for_a_shared_one(errors, cost):
    wins = 0.5 - torch.tensor([*errors, 0.9], dtype=torch.float64) / 2  # the network says 0.5
    given = torch.zeros(3, 2).double(), torch.stack([wins, 1 - wins], 1), torch.tensor([1.0, -1])
    logits, targets, payoffs = (tensor.double() for tensor in given)
    compared = torch.tensor([False, True, False])
    plain, _ = value_loss(logits, targets, compared, payoffs, Stage())
    loss, _ = value_loss(logits, targets, compared, payoffs, Stage(comparison_loss=3))
    assert float(loss - plain) == pytest.approx(cost, rel=0.01)


def test_with_huber_a_large_error_pulls_no_harder_than_a_middling_one():
    def pulls(stage):
        logits = torch.zeros(3, 2, requires_grad=True)
        wins = 0.5 + torch.tensor([0.0001, 0.1, 0.4])
        targets = torch.stack([wins, 1 - wins], dim=1)
        compared = torch.zeros(3, dtype=torch.bool)
        loss, _ = value_loss(logits, targets, compared, torch.tensor([1.0, -1]), stage)
        return torch.autograd.grad(loss, logits)[0][:, 1].tolist()

    small, middling, large = pulls(Stage(huber=0.02))
    assert small == pytest.approx(pulls(Stage())[0], rel=0.01)
    assert large == pytest.approx(middling, rel=0.01)


def test_revisits_start_where_the_network_and_its_targets_disagree_most():
    model = frozen_model()
    boards = played_turns()[0]
    boards = np.concatenate([boards[in_contact(boards)][:60], boards[~in_contact(boards)][:5]])
    targets = model.evaluator.evaluate(boards)
    for row, shift in ((20, 0.3), (33, -0.5), (40, 0.1), (62, 0.9)):  # the last is a race
        targets[row, 0] += shift
    found = surprises(boards, targets, model.evaluator, bg.STANDARD)
    assert np.array_equal(found, boards[[33, 20]])

    turns = self_play(model, Stage(revisits=0.5), bg.STANDARD, 1, range(60), found)
    firsts = turns.boards[np.diff(turns.games, prepend=-1) > 0]
    counts = [(firsts == board).all(axis=(1, 2)).sum() for board in (*found, START)]
    assert sum(counts) == 60 and min(counts) > 5


def test_a_game_that_stops_at_the_race_keeps_the_races_first_position():
    for game in range(8):
        boards = self_play(
            frozen_model(), Stage(races=0), bg.STANDARD, 1, range(game, game + 1)
        ).boards
        assert in_contact(boards[:-1]).all()
        assert not in_contact(boards[-1]) or boards[-1, 0, 0] >= 11


def test_a_game_that_skips_its_opening_keeps_the_rest_and_a_made_up_start():
    whole, cut = (
        self_play(frozen_model(), Stage(openings=share, varied=0.3), bg.STANDARD, 1, range(5, 45))
        for share in (1, 0.3)
    )
    skipped = []
    for game in range(5, 45):
        before, after = (turns.of_games(range(game, game + 1)).boards for turns in (whole, cut))
        assert np.array_equal(before[-len(after) :], after)
        skipped.append((np.array_equal(before[0], START), len(before) - len(after)))
    assert set(skipped) == {(True, 3), (True, 0), (False, 0)}


def has_two_anchors(boards):
    return ((boards[:, :, 20:25] >= 2).sum(axis=2) >= 2).any(axis=1)


def has_a_prime_outside_home(boards):
    points = np.lib.stride_tricks.sliding_window_view(boards[:, :, 7:25] >= 2, 5, axis=2)
    return points.all(axis=3).any(axis=(1, 2))


def is_another_opening(boards):
    return (boards[:, 0] == boards[:, 1]).all(axis=1) & (boards != START).any(axis=(1, 2))


@pytest.mark.parametrize(
    "setting, mark, least",
    [
        ("varied", has_two_anchors, 0.2),
        ("containment", has_a_prime_outside_home, 0.2),
        ("back_games", has_two_anchors, 1),
        ("shuffled", is_another_opening, 1),
    ],
)
def test_made_up_starts_are_legal_and_unlike_ordinary_play(setting, mark, least):
    lots = np.linspace(0, 1, 600, endpoint=False)
    boards = starting_boards(np.arange(600, dtype=np.uint64), lots, Stage(**{setting: 0.5}))
    for board in boards:
        assert (make_board(board[0, 1:26].tolist(), board[1, 1:26].tolist()) == board).all()
        assert not bg.Position.from_board(board).is_over
    assert mark(boards[:300]).mean() >= least
    assert (boards[300:] == START).all()


def test_the_shares_of_made_up_starts_cannot_pass_one():
    with pytest.raises(ValueError, match="add up to more than 1"):
        Stage(varied=0.6, back_games=0.6)


def numbered(start, stop):
    targets = np.arange(start, stop, dtype=np.float32)[:, None].repeat(6, axis=1)
    return Examples.unrelated(played_turns()[0][start:stop], targets)


def test_the_replay_keeps_the_newest_positions_and_never_changes_what_it_gave_out():
    replay = ReplayBuffer(Stage(replay=10, batch=500))
    given = {}
    for start, stop in ((0, 4), (4, 5), (5, 13), (13, 40), (40, 41), (41, 43), (43, 44)):
        (batch,) = replay.batches(numbered(start, stop), np.random.default_rng(1))
        given[stop] = replay.examples
        assert set(given[stop].take(batch).targets[:, 0]) == set(range(max(stop - 10, 0), stop))
    for stop, examples in given.items():
        assert all(map(np.array_equal, examples, numbered(max(stop - 10, 0), stop)))


def test_the_replay_draws_each_position_as_often_as_reuse_says():
    replay = ReplayBuffer(Stage(batch=20, reuse=3))
    rng = np.random.default_rng(1)
    assert sum(len(replay.batches(numbered(0, 25), rng)) for _ in range(8)) == 8 * 25 * 3 / 20


def test_the_replay_draws_runs_of_neighbours_and_favours_no_age():
    replay = ReplayBuffer(Stage(replay=50, batch=32_001, comparison_loss=1))
    (rows,) = replay.batches(numbered(0, 60), np.random.default_rng(1))
    assert len(rows) == 32_001 and (np.diff(rows[:-1].reshape(-1, 32)) % 50 == 1).all()
    np.testing.assert_allclose(np.bincount(rows), 640, rtol=0.1)


def test_only_rows_that_stay_neighbours_are_compared():
    examples = numbered(0, 6)._replace(compared=np.array([0, 1, 1, 0, 1, 1], bool))
    assert examples.take(np.array([1, 2, 4, 5, 0, 1])).compared.tolist() == [0, 1, 0, 1, 0, 1]
