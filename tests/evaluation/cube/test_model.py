import numpy as np
import pytest

import bg
from bg.engine.dice import ALL_ROLLS, ROLL_CHANCES
from bg.engine.stake import Stake, stack_stakes
from bg.errors import InputError
from bg.evaluation.cube.model import CubeModel, shipped_cube
from bg.evaluation.cube.situations import situations_of
from bg.evaluation.ranking import Filter
from bg.evaluation.search import Search
from bg.nn.model import shipped_model_path
from tests.engine.positions import random_position
from tests.helpers import frozen_model, played_turns, position

STAKES = [
    Stake(),
    Stake(2, 0),
    Stake(4, 1),
    Stake(jacoby=True),
    Stake.at(1, (2, 4)),
    Stake.at(2, (7, 5)),
    Stake.at(1, (2, 1), crawford=True),
    Stake.at(1, (4, 1)),
    Stake.at(1, (1, 1)),
]
RACE = position({6: 2, 4: 2, 2: 1}, {6: 2, 5: 2, 3: 2})


def search(plies=0):
    return frozen_model().search(bg.STANDARD, plies)


def by_formula(plies=0):
    """With no tables, so that a bear-off is valued as any other position is."""
    return Search(frozen_model().network, bg.STANDARD, plies)


def decision(place, stake, plies=0):
    return search(plies).cube_decisions(place.board[None], stake.repeated(1)).row(0)


def best_play(place, dice, stake):
    after = (
        by_formula().choose(place.board[None], np.array([dice], np.int8), stake.repeated(1)).after
    )
    return bg.Play(place, dice, bg.Position.from_board(after[0]))


@pytest.mark.parametrize(("beavers", "equity"), [(False, -0.2), (True, -0.3)])
def test_a_beaver_can_make_a_double_wrong(beavers, equity):
    """Under the Jacoby rule, a double can gain although its take is worth less than nothing."""
    cube = shipped_cube()
    stakes = Stake(jacoby=True, beavers=beavers).repeated(1)
    held_and_taken = np.array([[-0.3, -0.1]], np.float32)
    choices = cube.choices(situations_of(stakes))
    decided = cube.decide(choices, np.zeros((1, 6), np.float32), held_and_taken)
    assert decided.doubles[0] != beavers
    assert decided.equities[0] == decided.row(0).equity == pytest.approx(equity)
    assert cube.after_cube_decision(choices, held_and_taken)[0, 0] == pytest.approx(-equity)


@pytest.mark.parametrize("plies", [0, 1])
@pytest.mark.parametrize(
    ("mine", "throws"), [({6: 1}, 27), ({5: 1, 2: 1}, 19), ({4: 1, 3: 1}, 17), ({5: 1}, 31)]
)
def test_with_one_roll_left_the_cube_is_dead(mine, throws, plies):
    answer = decision(position(mine, {1: 1}), Stake(), plies)
    equity = throws / 18 - 1
    assert answer[:3] == pytest.approx((equity, 2 * equity, 1), abs=1e-5)
    assert (answer.doubles, answer.takes) == (throws > 18, throws <= 27)


def test_at_double_match_point_only_winning_counts():
    boards = played_turns("net")[0][::9].copy()
    answers = search().cube_decisions(boards, Stake.at(1, (1, 1)).repeated(len(boards)))
    assert not answers.doubles.any()
    np.testing.assert_allclose(answers.no_double, bg.CASUAL.equity(answers.outcomes), atol=1e-5)


def expectimax(place, stake, plies):
    """The equity of rolling on, with both sides' cube decisions spelt out."""
    if plies == 0 or place.is_over:
        boards = place.board[None]
        situations = situations_of(stake.repeated(1))[:, None]
        return shipped_cube().no_double(boards, by_formula().evaluate(boards), situations).item()
    total = 0
    worth = shipped_cube().worth
    for dice, chance in zip(ALL_ROLLS.tolist(), ROLL_CHANCES, strict=True):
        after = best_play(place, dice, stake).after
        theirs = stake.turned()
        equity = expectimax(after, theirs, plies - 1)
        if theirs.may_double:
            taken = np.array([expectimax(after, theirs.taken(), plies - 1)])
            ends = worth(np.array([[-1, 1]]), theirs.repeated(1))[0]
            share = (worth(taken, theirs.taken().repeated(1))[0] - ends[0]) / (ends[1] - ends[0])
            equity = max(equity, min(2 * share - 1, 1))
        total -= chance * equity
    return total


@pytest.mark.parametrize(("stake", "plies"), [*((each, 1) for each in STAKES), (STAKES[4], 2)])
def test_the_look_ahead_carries_the_cube(stake, plies):
    found = by_formula(plies).cube_decisions(RACE.board[None], stake.repeated(1)).no_double[0]
    assert found == pytest.approx(expectimax(RACE, stake, plies), abs=1e-4)


@pytest.mark.parametrize("plies", [0, 1])
def test_each_row_is_judged_at_its_own_stake(plies):
    boards, rolls = (array[40 : 40 + len(STAKES)].copy() for array in played_turns("net"))
    together = search(plies)
    stakes = stack_stakes(STAKES)
    ranking = together.rank(boards, rolls, stakes=stakes)
    answers = together.cube_decisions(boards, stakes)
    for row, stake in enumerate(STAKES):
        alone = search(plies).rank(boards[[row]], rolls[[row]], stakes=stake.repeated(1))
        assert (alone.equities == ranking.equities[ranking.plays.turns == row]).all()
        assert decision(bg.Position.from_board(boards[row]), stake, plies) == answers.row(row)


def test_checker_play_goes_for_the_gammon_that_wins_the_match():
    boards, rolls = played_turns("net")
    going, careful = (
        search().choose(boards, rolls, stake.repeated(len(boards))).outcomes.mean(axis=0)
        for stake in (Stake.at(1, (2, 1), crawford=True), Stake.at(1, (1, 1)))
    )
    assert going[1] > careful[1] and going[:3].sum() < careful[:3].sum()


def test_a_finished_game_has_its_exact_worth():
    last = position({1: 1}, {10: 15}).board[None]
    stakes = stack_stakes([Stake(4, 1), Stake(jacoby=True), Stake.at(1, (2, 3))])
    deep = Search(frozen_model().evaluator, bg.STANDARD, 2, root_filters=[Filter(9, 9)] * 2)
    ranking = deep.rank(last.repeat(3, axis=0), np.full((3, 2), 2, np.int8), stakes=stakes)
    assert shipped_cube().worth(ranking.equities, stakes) == pytest.approx([8, 1, 1], abs=1e-5)


def taken(cube, stake, win):
    """The doubler's equity after a take, in a game with no gammons."""
    outcomes = np.float32([[win, 0, 0, 1 - win, 0, 0]])
    choices = cube.choices(situations_of(stake.repeated(1)))
    equities = cube.no_double(RACE.board[None], outcomes, choices)
    return cube.decide(choices, outcomes, equities).double_take.item()


def test_the_formula_has_the_known_take_points():
    formula = CubeModel(shipped_cube().match_table)
    # Two thirds of the way from a dead cube's 25% to a live one's 20%.
    assert taken(formula, Stake(), 1 - 0.5 / (2 + 1 / 3)) == pytest.approx(1, abs=0.003)
    # At 2-away 2-away a take plays for the match, and a pass leaves the Crawford game.
    passed = formula.match_table[0, 1, 2]
    assert taken(formula, Stake.at(1, (2, 2)), passed) == pytest.approx(1, abs=1e-5)


def test_after_the_crawford_game_the_trailer_doubles_at_once():
    after = bg.Position.start().parse_play("24/13", (6, 5)).after
    assert all(decision(after, Stake.at(1, (away, 1))).doubles for away in (2, 4, 6))
    assert not decision(after, Stake.at(1, (1, 4))).doubles
    assert not decision(after, Stake.at(1, (4, 1), crawford=True)).doubles
    good = bg.Position.start().parse_play("8/5 6/5", (3, 1)).after.turned()
    assert not decision(good, Stake.at(1, (2, 1))).takes  # the free drop


def test_a_cube_is_more_efficient_in_a_long_race_than_a_short_one():
    boards = np.stack([position({6: count}, {6: count}).board for count in (3, 15)])
    outcomes = np.float32([[0.3, 0, 0, 0.7, 0, 0]] * 2)
    owned = situations_of(Stake(2, 0).repeated(2))[:, None]
    short, long = shipped_cube().no_double(boards, outcomes, owned)[:, 0]
    assert -0.4 < short < long - 0.01 < -0.25  # between a dead cube and a live one


def test_strange_positions_at_any_stake_stay_within_what_can_be_won():
    random = np.random.default_rng(1)
    places = [place for place in map(random_position, range(200)) if not place.is_over]
    boards = np.stack([place.board for place in places])
    stakes = stack_stakes(
        Stake.at(2 ** (random.integers(13) * (row % 2)), random.geometric(0.3, 2).clip(1, 25))
        if row % 5
        else STAKES[row % len(STAKES)]
        for row in range(len(boards))
    )
    payoffs = shipped_cube().payoffs(stakes)
    rolls = ALL_ROLLS[random.integers(21, size=len(boards))]
    answers = search().cube_decisions(boards, stakes)
    ranking = search().rank(boards, rolls, stakes=stakes)
    for equities in (answers.equities, ranking.equities[ranking.best()]):
        assert (equities >= payoffs[:, 5] - 1e-5).all() and (equities <= payoffs[:, 2] + 1e-5).all()


def test_an_impossible_batch_of_stakes_is_refused():
    stakes = Stake(length=5).repeated(1)
    stakes["length"] = 100
    with pytest.raises(InputError, match="cannot happen"):
        search().cube_decisions(RACE.board[None], stakes)
    with pytest.raises(InputError, match="needs a stake"):
        search().cube_decisions(RACE.board[None], Stake().repeated(0))


def test_a_cube_file_reads_back_and_no_other_file_does(tmp_path):
    path = tmp_path / "cube.safetensors"
    shipped_cube().save(path)
    assert all(map(np.array_equal, CubeModel.load(path).weights, shipped_cube().weights))
    path.write_bytes(path.read_bytes()[:-9])
    for other in (path, shipped_model_path(), tmp_path, tmp_path / "none"):
        with pytest.raises(InputError, match="not a cube file"):
            CubeModel.load(other)
