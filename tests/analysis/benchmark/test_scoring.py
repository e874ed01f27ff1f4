import numpy as np
import pytest

import bg
from benchmarks.analysis import make_benchmark
from bg.analysis.benchmark.decision_set import (
    DecisionSet,
    pack,
    shipped_set,
    shipped_set_path,
    unpack,
)
from bg.analysis.benchmark.labels import Labeller
from bg.analysis.benchmark.scoring import pr_estimate, score
from bg.analysis.kinds import KINDS, kind_of
from bg.engine.moves import expand
from bg.parallel.workers import Workers
from tests.helpers import SHIPPED_NET, position

START = bg.Position.start()


def test_the_shipped_set_is_small_and_has_every_kind():
    decisions = shipped_set()
    plays, cubes = decisions.batches
    assert shipped_set_path().stat().st_size < 2_000_000
    assert min(decisions.of_kind(kind).sum() for kind in KINDS) >= 400
    assert len(cubes.boards) >= 400
    turns = {board.tobytes() + roll.tobytes() for board, roll in zip(*plays[:2], strict=True)}
    assert len(turns) == len(plays.boards)
    for row in range(0, len(plays.boards), 20):
        assert KINDS[decisions.kinds[row]] == kind_of(bg.Position.from_board(plays.boards[row]))


def test_the_shipped_labels_are_in_the_order_of_the_move_generator():
    plays, _ = shipped_set().batches
    assert (expand(plays.boards, plays.rolls, bg.STANDARD).offsets == plays.offsets).all()
    assert not np.minimum.reduceat(plays.losses, plays.offsets[:-1]).any()
    assert score(bg.load_network(SHIPPED_NET), shipped_set()).pr < 1.5


def test_a_player_that_plays_by_chance_scores_the_same_on_any_workers():
    with Workers(3) as workers:
        together = score(bg.load_player("random"), shipped_set(), workers)
    alone = score(bg.load_player("random"), shipped_set())
    assert (together.losses == alone.losses).all()
    assert alone.pr > 50


@pytest.mark.parametrize("name", ["normal", "net"])
def test_the_intervals_of_small_sets_cover_the_pr_of_the_whole(name):
    whole = score(bg.load_player(name), shipped_set())
    truth = whole.pr
    for size in (10, 50, 300):
        samples = np.random.default_rng(1).choice(whole.losses, (400, size))
        intervals = [pr_estimate(each, np.arange(size)).ci95() for each in samples]
        assert np.mean([low <= truth <= high for low, high in intervals]) > 0.93


def test_decisions_of_one_game_say_less_than_those_of_many():
    losses = np.repeat([0.0, 0.1, 0.0, 0.2], 25)
    apart = pr_estimate(losses, np.arange(100))
    together = pr_estimate(losses, np.arange(100) // 25)
    assert apart.mean == pytest.approx(37.5) == together.mean
    assert together.error > 3 * apart.error


@pytest.mark.parametrize("stake", [None, bg.Stake.at(away=(2, 4))])
def test_labels_of_the_leading_plays_are_those_of_a_hint(stake):
    equities = Labeller(bg.load_network("net")).equities(START, (4, 3), stake)
    label = dict(zip(START.legal_plays((4, 3)), equities, strict=True))
    best, second = bg.load_network("net@2").rank(START, (4, 3), stake=stake)[:2]
    assert label[best.play] == equities.max() == pytest.approx(best.equity, abs=1e-5)
    assert label[second.play] == pytest.approx(second.equity, abs=1e-5)


def test_only_close_decisions_are_rolled_out():
    net = bg.load_network("net")

    def is_rolled_out(where, dice):
        searched = Labeller(net).equities(where, dice, None)
        rolled = Labeller(net, games=8).equities(where, dice, None)
        assert rolled == pytest.approx(searched, abs=0.1)
        return bool((rolled != searched).any())

    assert is_rolled_out(START, (4, 3))
    assert not is_rolled_out(START, (3, 1))
    assert is_rolled_out(position({6: 5, 5: 5, 4: 5}, {7: 3, 6: 2, 5: 5, 4: 5}), None)
    assert not is_rolled_out(START, None)


def test_the_script_makes_a_set_that_survives_packing(tmp_path):
    net = bg.load_network("net")
    chosen = make_benchmark.choose(net, seed=1, scale=0.001)
    made = DecisionSet.of("", [make_benchmark.label(Labeller(net), each, 0) for each in chosen])
    pack(made, tmp_path / "set.npz")
    player = bg.load_player("easy")
    losses = score(player, unpack(tmp_path / "set.npz")).losses
    assert losses.any()
    assert losses == pytest.approx(score(player, made).losses, rel=1e-3, abs=1e-7)
