"""What any network and cube model that we ship must get right."""

import numpy as np
import pytest

import bg
from benchmarks.analysis.blind_spots import behind_a_prime
from bg.evaluation.cube.model import CubeModel
from tests.helpers import FROZEN_NET, SHIPPED_CUBE, SHIPPED_NET


@pytest.mark.parametrize(
    ("dice", "text"),
    [
        ((3, 1), "8/5 6/5"),
        ((4, 2), "8/4 6/4"),
        ((6, 1), "13/7 8/7"),
        ((5, 3), "8/3 6/3"),
        ((6, 5), "24/13"),
        ((6, 2), "24/18 13/11"),
        ((6, 6), "24/18(2) 13/7(2)"),
    ],
)
def test_the_shipped_network_knows_the_settled_openings(dice, text):
    assert str(bg.load_player(SHIPPED_NET).play(bg.Position.start(), dice)) == text


@pytest.mark.parametrize("front", range(3, 14))
def test_a_straggler_behind_a_full_prime_is_a_pass_wherever_the_prime_stands(front):
    position = bg.Position.from_board(behind_a_prime(front, {1: 5, 2: 5, 3: 4}, stragglers=1))
    net = bg.load_network(SHIPPED_NET)
    assert net.equity([position])[0] == pytest.approx(0.86, abs=0.1)  # by rollouts
    assert not net.cube_decision(position).takes


def test_the_match_equity_table_has_the_known_values():
    before, after = CubeModel.load(SHIPPED_CUBE).match_table
    known = {(2, 1): 0.32, (3, 1): 0.25, (2, 3): 0.60, (2, 4): 0.67, (1, 1): 0.5}
    assert {away: before[away] for away in known} == pytest.approx(known, abs=0.01)
    assert after[2, 1] == pytest.approx(0.488, abs=0.005)  # the leader has a free drop
    assert np.allclose((before + before.T)[1:, 1:], 1)
    assert (np.diff(before[1:, 1:], axis=1) > 0).all() and (np.diff(after[1, 1:]) > 0).all()


def test_the_shipped_network_beats_the_frozen_one():
    match = bg.play_match(SHIPPED_NET, FROZEN_NET, games=200, seed=1, luck=True, judge=SHIPPED_NET)
    assert match.points_per_game > 0
