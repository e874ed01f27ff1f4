"""Take points and match winning chances, against the textbooks and GNU Backgammon."""

import itertools
import os
import re
import subprocess

import numpy as np
import pytest

from bg.engine.ids.any_id import whole_id
from bg.engine.position import Position
from bg.engine.rules import STANDARD
from bg.engine.stake import Stake
from bg.evaluation.cube.figures import match_chance, take_point
from bg.evaluation.cube.model import shipped_cube
from bg.players.external.gnubg import find_gnubg
from tests.helpers import frozen_model, played_turns

LAST_ROLL = "5 2 / 1"
LONG_RACE = "10(3) 8(3) 7(2) 6(4) 5(3) / 11(4) 10(2) 8(3) 6(3) 5(2) 4"
STAKES = [
    Stake(),
    Stake(jacoby=True, beavers=True),
    Stake(2, 0, limit=4),
    Stake.at(2, (3, 7)),
    *(Stake.at(away=away) for away in [(2, 2), (2, 4), (4, 2), (3, 1), (4, 1), (25, 2), (2, 25)]),
]


def points(boards, stake, plies=0):
    search = frozen_model().search(STANDARD, plies)
    decisions = search.cube_decisions(boards, stake.repeated(len(boards)))
    for row, board in enumerate(boards):
        decision = decisions.row(row)
        yield take_point(search.cube, board, stake, decisions.outcomes[row], decision), decision


def point_of(typed, stake, plies=0):
    ((point, _),) = points(Position.from_id(typed).board[None], stake, plies)
    return point


@pytest.mark.parametrize("plies", [0, 1, 2])
@pytest.mark.parametrize(
    ("typed", "away", "textbook", "within"),
    [
        (LAST_ROLL, None, 0.25, 1e-5),
        ("1 / 1", None, 0.25, 1e-5),  # the taker has no chance at all
        (LONG_RACE, None, 0.215, 0.007),
        (LONG_RACE, (2, 2), 0.32, 0.005),
        (LONG_RACE, (4, 2), 0.20, 0.005),
        (LONG_RACE, (2, 4), 0.185, 0.005),  # the taker redoubles at once
        (LAST_ROLL, (2, 4), 0.37, 0.005),  # unless it is too late
        (LONG_RACE, (2, 1), 0.5, 1e-5),  # the free drop
        (LONG_RACE, (3, 1), 0.025, 0.005),  # which an odd score does not give
    ],
)
def test_the_textbook_take_points(typed, away, textbook, within, plies):
    point = point_of(typed, Stake.at(away=away), plies)
    assert point.needed == pytest.approx(textbook, abs=within)


def test_gammons_raise_a_dead_cubes_take_point_as_janowski_says():
    board = Position.start().board
    outcomes = np.array([0.4, 0.3, 0, 0.27, 0.03, 0], np.float32)
    mean_win = 0.33 / 0.3  # the taker's
    mean_loss = 1 / 0.7
    searched = frozen_model().search(STANDARD, 0).cube_decisions(board[None], Stake().repeated(1))
    decision = searched.row(0)._replace(double_take=2 * (1 - 0.33), takes=False)
    point = take_point(shipped_cube(), board, Stake(limit=2), outcomes, decision)
    assert point.needed == pytest.approx((mean_loss - 0.5) / (mean_win + mean_loss), abs=1e-5)


def test_a_tie_is_a_take():
    point = point_of("6 / 1", Stake())
    assert point.win == pytest.approx(0.25) and 0 <= point.margin < 1e-6


@pytest.mark.parametrize(("plies", "step"), [(0, 7), (1, 41)])
def test_the_margin_follows_the_equity_of_a_take(plies, step):
    boards = played_turns()[0][::step].copy()
    for stake in STAKES:
        for point, decision in points(boards, stake, plies):
            assert 0 <= point.needed <= 1
            assert (point.margin >= 0) == decision.takes
            if abs(decision.double_take - 1) > 1e-3:  # so it is not merely held on that side
                assert abs(point.margin) > 1e-6


def test_match_chances_are_the_tables_and_money_has_none():
    model = shipped_cube()
    stake = Stake.at(2, (2, 4))
    assert match_chance(model, 1, stake) == 1
    assert match_chance(model, -1, stake) == pytest.approx(0.5)
    assert match_chance(model, 0.2, Stake.at(away=(1, 1))) == pytest.approx(0.6)
    assert match_chance(model, 0.2, Stake()) is match_chance(model, 0.2, None) is None


@pytest.mark.skipif(not find_gnubg(), reason="needs GNU Backgammon")
def test_match_chances_agree_with_gnu_backgammon(tmp_path):
    stakes = [*STAKES[3:], Stake.at(away=(1, 4), crawford=True), Stake(4, 1, 11, (2, 5))]
    cases = list(itertools.product(stakes, [-1, 0.3, 1]))
    commands = ["set automatic roll off", "set player 0 human", "new match 7"]
    for stake, equity in cases:
        named = whole_id(Position.start().board, None, stake)
        commands += [f"set gnubgid {named}", f"eq2mwc {equity}"]
    printed = subprocess.run(
        [find_gnubg(), "--tty", "--quiet", "--no-rc"],
        input="\n".join(commands) + "\n",
        capture_output=True,
        text=True,
        timeout=60,
        env={**os.environ, "HOME": str(tmp_path), "LC_ALL": "C"},
    ).stdout

    # Each answer gives -1 and 1, and then the equity that was asked for.
    theirs = re.findall(r"MWC for equity = +\S+: +([\d.]+)%", printed)[2::3]
    ours = [100 * match_chance(shipped_cube(), equity, stake) for stake, equity in cases]
    assert ours == pytest.approx([float(each) for each in theirs], abs=0.6)
