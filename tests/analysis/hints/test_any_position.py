"""Hints, remarks and rollouts in positions that no game is likely to reach."""

import dataclasses
import json
import os
import random

import pytest

import bg
from bg.analysis.hints.as_json import hint_json
from tests.helpers import position

CASES = int(os.environ.get("GAMMON_FUZZ_CASES", 8))
STAKES = [
    False,
    True,
    bg.Stake(jacoby=True, beavers=True),
    bg.Stake(4096, owner=0),
    bg.Stake(2, owner=1, length=25, score=(3, 23)),
    bg.Stake.at(away=(1, 6), crawford=True),
    bg.Stake.at(away=(6, 1)),
]


def scattered(rng):
    """Any number of checkers, on any points and on the bar."""
    points = rng.sample(range(1, 25), rng.randint(2, 16))
    sides = [[*points[::2], 25], [*(25 - point for point in points[1::2]), 25]]
    if rng.random() < 0.3:
        sides = [range(1, rng.randint(2, 12))] * 2
    chosen = [rng.choices(side, k=rng.choice([1, 2, 6, 15, 15])) for side in sides]
    return position(*({point: each.count(point) for point in each} for each in chosen))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(CASES))
def test_every_answer_is_finite_and_plain(judge, seed):
    rng = random.Random(seed)
    where = scattered(rng)
    dice = (rng.randint(1, 6), rng.randint(1, 6))
    options = {"network": judge.at_depth(0), "cube": rng.choice(STAKES)}
    if not options["cube"]:
        options["rules"] = rng.choice([bg.STANDARD, bg.CASUAL])
    play = rng.choice(where.legal_plays(dice, options.get("rules", bg.STANDARD)))
    for asked in ({}, {"dice": dice, "plays": play}):
        hint = bg.hint(where, **asked, **options)
        rollout = bg.rollout(where, **asked, **options, games=1, seed=seed, workers=1)
        hint = dataclasses.replace(hint, rollout=rollout)
        assert json.loads(json.dumps(hint_json(hint), allow_nan=False))["position"] == where.id
        assert str(hint).isascii() and "nan" not in str(hint).replace(where.id, "")
