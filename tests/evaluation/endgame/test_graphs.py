import numpy as np
import pytest

import bg
from bg.evaluation.cube.bearoffs import family_of
from bg.evaluation.cube.model import shipped_cube
from bg.evaluation.cube.situations import PLAIN_MONEY, situations_of
from bg.evaluation.endgame import graphs, one_sided, two_sided


@pytest.mark.parametrize("make", [graphs.small_graph, graphs.stand_in_graph])
def test_every_play_leads_to_an_earlier_node(make):
    graph = make()
    assert graph.nodes[0] == 0
    for node, home in list(enumerate(graph.nodes))[1:]:
        plays = slice(*graph.offsets[home : home + 2])
        assert graph.after[plays].max() < node
        assert graph.ways[plays].sum() == 36


def test_a_small_home_has_one_off_so_that_it_loses_no_gammon():
    checkers = one_sided.all_homes()[graphs.small_graph().nodes].sum(axis=1)
    assert (checkers <= 6).sum() == 924 and checkers.max() == 14


def test_a_stand_in_needs_about_the_same_rolls():
    graph = graphs.stand_in_graph()
    means = one_sided.table()[:, one_sided.MEAN]
    np.testing.assert_allclose(means[graph.nodes[graph.node_of]], means, rtol=0.04)


@pytest.mark.parametrize("stake", [bg.Stake(), bg.Stake.at(away=(3, 7))])
def test_the_plays_that_are_left_out_change_no_equity(stake):
    situations = frozenset(situations_of(stake.repeated(1)).tolist())
    cubes = family_of(shipped_cube().table, situations).cubes
    graph = graphs.small_graph()
    every_play = graphs.graph_of(np.sort(graph.nodes))
    assert len(graph.after) < len(every_play.after)
    found, true = (two_sided.solve(each, cubes).equities for each in (graph, every_play))
    assert abs(found - true).max() < 1e-6


def test_the_stored_cubes_are_those_of_money():
    family = family_of(shipped_cube().table, frozenset(PLAIN_MONEY))
    assert tuple(family.situations) == PLAIN_MONEY
    for found, stored in zip(family.cubes, graphs.MONEY_CUBES, strict=True):
        assert (found == stored).all()
