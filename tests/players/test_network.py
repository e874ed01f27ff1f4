"""Where a network at 0 plies lets its pruner drop plays."""

import numpy as np
import pytest

import bg
from bg.engine.board import in_contact
from bg.engine.dice import game_keys
from bg.evaluation.ranking import Filter
from bg.players.turns import Turns
from tests.helpers import DEEP_PRUNER_NET, FROZEN_NET, played_turns

ONLY_ONE = Filter(1, 0)


def choices(path, stake, monkeypatch):
    """The player's plays, the network's own favourites, and the pruner's."""
    monkeypatch.setattr("bg.players.network.SHORTLIST", ONLY_ONE)
    player = bg.load_network(path)
    boards, rolls = played_turns()
    stakes = stake and stake.repeated(len(boards))
    chosen = player.choose(
        Turns(boards, rolls, bg.STANDARD, game_keys(0, range(len(boards))), stakes)
    )
    full, pruned = (
        player.search(bg.STANDARD, keep).choose(boards, rolls, stakes).after
        for keep in (None, ONLY_ONE)
    )
    assert (full != pruned)[in_contact(boards)].any()
    return chosen, full, pruned


@pytest.mark.parametrize("stake", [None, bg.Stake()])
def test_a_deep_pruner_serves_while_there_is_contact(stake, monkeypatch):
    chosen, full, pruned = choices(DEEP_PRUNER_NET, stake, monkeypatch)
    contact = in_contact(played_turns()[0])
    assert (full != pruned)[~contact].any()
    assert (chosen == np.where(contact[:, None, None], pruned, full)).all()


@pytest.mark.parametrize(
    ("path", "stake"), [(FROZEN_NET, None), (DEEP_PRUNER_NET, bg.Stake.at(away=(3, 5)))]
)
def test_every_play_is_judged_with_a_shallow_pruner_or_at_a_score(path, stake, monkeypatch):
    chosen, full, _ = choices(path, stake, monkeypatch)
    assert (chosen == full).all()
