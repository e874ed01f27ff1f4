"""Asking a network, or a user's own evaluator, what it thinks."""

import pickle
import random

import numpy as np
import pytest

import bg
from bg.errors import GammonError, InputError, PlayerError
from bg.evaluation.heuristic import Heuristic
from bg.players.arrays import engine_boards
from bg.players.hand_written import play_search
from bg.players.names import load_model, names_code
from tests.engine.positions import random_position
from tests.helpers import played_turns, position

START = bg.Position.start()
POSITIONS = [random_position(index) for index in range(20)]
SCRIPT = """
import bg
class Mine(bg.Evaluator):
    def estimate(self, boards):
        return bg.load_network("net").evaluate(boards)
class Bot:
    def play(self, position, dice): ...
class Forgetful:
    def estimate(self, boards): ...
"""


class HandWritten(bg.Evaluator):
    def estimate(self, boards):
        assert boards.shape[1:] == (2, 26) and boards.dtype == np.int8 and len(boards)
        assert (boards[:, :, 0] < 15).all()
        outcomes = Heuristic().evaluate(engine_boards(boards))
        boards[:] = 0  # it is the evaluator's own copy
        return outcomes.tolist()


@pytest.fixture(scope="module")
def net():
    return bg.load_network("net")


def test_boards_go_both_ways():
    boards = bg.to_boards(iter(POSITIONS))
    assert (boards.shape, boards.dtype) == ((20, 2, 26), np.int8)
    assert boards.tolist() == [[list(each.on_roll), list(each.waiting)] for each in POSITIONS]
    assert bg.from_boards(boards) == bg.from_boards(boards.tolist()) == POSITIONS
    assert bg.to_boards([]).shape == (0, 2, 26)


def test_the_raw_inputs_are_td_gammons():
    [inputs] = bg.encode([position({6: 5, 3: 1, 25: 2}, {1: 2})], "raw")
    assert (inputs.shape, inputs.dtype) == ((198,), np.float32)
    mine, theirs = inputs[:192].reshape(2, 4, 24)
    assert (mine[:, 5].tolist(), mine[:, 2].tolist()) == ([0, 1, 1, 1], [1, 0, 0, 0])
    assert theirs[:, 0].tolist() == [0, 1, 0, 0]
    assert inputs[192:195].tolist() == pytest.approx([1, 7 / 15, 1])


def test_positions_and_arrays_get_the_same_answers(net):
    outcomes = net.evaluate(POSITIONS)
    assert (outcomes.shape, outcomes.dtype) == ((20, 6), np.float32)
    assert outcomes.sum(axis=1) == pytest.approx(1, abs=1e-5)
    boards = bg.to_boards(POSITIONS)
    for same in (boards, boards.astype(float), np.asfortranarray(boards), np.array(POSITIONS)):
        assert np.array_equal(net.evaluate(same), outcomes)
    assert net.equity(boards) == pytest.approx(outcomes @ [1, 2, 3, -1, -2, -3], abs=1e-5)
    assert net.equity(boards, bg.CASUAL) == pytest.approx(2 * outcomes[:, :3].sum(1) - 1, abs=1e-5)
    assert net.evaluate([]).shape == net.at_depth(2).evaluate([]).shape == (0, 6)


@pytest.mark.parametrize("plies", [0, 1, 2])
def test_a_finished_game_has_its_result_from_either_side(net, plies):
    lost = position({24: 15}, {})
    assert net.at_depth(plies).equity([lost, lost.turned()]).tolist() == [-3, 3]


def test_a_look_ahead_is_the_mean_of_the_best_plays(net):
    rolls = [(first, second) for first in range(1, 7) for second in range(1, 7)]
    mean = np.mean([net.rank(START, roll)[0].equity for roll in rolls])
    assert bg.load_network("net@1").equity(START) == pytest.approx([mean], abs=1e-3)


def test_rank_has_every_play_best_first(net):
    ranked = net.rank(START, (3, 1))
    assert {each.play for each in ranked} == set(START.legal_plays((3, 1)))
    assert (str(ranked[0].play), ranked[0].loss) == ("8/5 6/5", 0)
    assert [each.loss for each in ranked] == sorted(each.loss for each in ranked)
    assert ranked[5].equity == pytest.approx(-net.equity([ranked[5].play.after])[0], abs=1e-6)


def test_no_spoiled_board_gets_through(net):
    rng = random.Random(1)
    boards = bg.to_boards(POSITIONS)
    for _ in range(100):
        spoiled = boards.astype(rng.choice([np.int8, np.int64]))
        row = rng.randrange(20)
        spoiled[row, rng.randrange(2), rng.randrange(26)] += rng.choice([-16, -1, 1, 100])
        for call in (net.evaluate, net.equity, bg.from_boards, bg.encode):
            with pytest.raises(ValueError, match=f"row {row} "):
                call(spoiled)


@pytest.mark.parametrize(
    "call",
    [
        lambda net: net.evaluate(START.id),
        lambda net: net.evaluate([START, START.id]),
        lambda net: net.evaluate(None),
        lambda net: net.evaluate(bg.to_boards([START])[0]),
        lambda net: net.evaluate([[1], [2, 3]]),
        lambda net: net.rank(START.id, (3, 1)),
        lambda net: net.rank(START, (0, 7)),
        lambda net: net.rank(START, (3, 1), stake=2),
        lambda net: net.rank(START, (3, 1), bg.CASUAL, bg.Stake()),
        lambda net: net.cube_decision(START, cube=3),
        lambda net: net.cube_decision(START, away=(0, 26)),
        lambda net: net.cube_decision(position({6: 1}, {})),
        lambda net: net.at_depth(4),
        lambda net: bg.encode([START], "rich"),
        lambda net: bg.load_network("net", plies=-1),
        lambda net: bg.load_network(bg.load_player("easy")),
        lambda net: bg.load_network(HandWritten),
    ],
)
def test_bad_input_is_a_value_error(net, call):
    with pytest.raises(InputError):
        call(net)


def test_an_evaluator_gets_our_search():
    boards, rolls = played_turns()
    ours = play_search(bg.STANDARD, 0).choose(boards, rolls).after
    assert np.array_equal(
        bg.load_player(HandWritten()).search(bg.STANDARD).choose(boards, rolls).after, ours
    )
    deeper = pickle.loads(pickle.dumps(bg.load_network(HandWritten(), plies=1)))
    assert (str(deeper), deeper.rank(START, (3, 1))[0].plies) == ("HandWritten@1", 1)
    assert deeper.cube_decision(position({1: 2}, {6: 5}))[3:] == (True, False)


def test_an_evaluator_plays_matches_and_judges_their_luck():
    options = {"games": 4, "seed": 1, "workers": 2, "judge": HandWritten()}
    by_class = bg.play_match(HandWritten(), "easy", **options)
    by_name = bg.play_match("normal", "easy", **options)
    assert by_class.points_per_game == by_name.points_per_game


def test_an_evaluator_by_name(tmp_path):
    (tmp_path / "mine.py").write_text(SCRIPT, encoding="utf-8")
    name = f"{tmp_path / 'mine.py'}:"
    judge = pickle.loads(pickle.dumps(bg.load_network(f"{name}Mine@1")))
    assert (judge.plies, str(judge.at_depth(0))) == (1, f"{name}Mine@0")
    assert str(judge.play(START, (6, 1))) == "13/7 8/7"
    for load, rest, message in [
        (bg.load_player, "Bot@1", "only a bg.Evaluator looks ahead"),
        (bg.load_player, "Forgetful", "must inherit from bg.Evaluator"),
        (bg.load_network, "Bot", "is not a network"),
    ]:
        with pytest.raises(InputError, match=message):
            load(name + rest)


@pytest.mark.parametrize("name", ["trap.py:Mine", "trap.py:Mine@1", "trap:Mine", " UBGI:trap x"])
def test_a_stored_name_runs_no_code(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "trap.py").write_text("open('ran', 'w').close()", encoding="utf-8")
    with pytest.raises(GammonError, match="is not a network"):
        load_model(name)
    assert names_code(name) and not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda n: np.full(n, 0.5), r"returned the shape \(16,\) .* shape \(16, 6\)"),
        (lambda n: np.full((n + 1, 6), 1 / 6), r"returned the shape \(17, 6\)"),
        (lambda n: None, "returned 'None'"),
        (lambda n: [["a"] * 6] * n, "returned .*not numbers"),
        (lambda n: np.full((n, 6), np.nan), r"estimated \[NaN, .* in position \S{14}"),
        (lambda n: np.full((n, 6), np.inf), r"estimated \[inf, "),
        (lambda n: np.full((n, 6), 0.5), "estimated .* not six chances that sum to 1"),
        (lambda n: [[2, 0, 0, -1, 0, 0]] * n, "estimated .* not six chances"),
        (lambda n: 1 / 0, r"failed .* ZeroDivisionError.*test_judges.py, line"),
    ],
)
def test_a_wrong_answer_is_one_clear_error(answer, message):
    class Wrong(bg.Evaluator):
        def estimate(self, boards):
            return answer(len(boards))

    with pytest.raises(PlayerError, match=f"^Wrong {message}"):
        bg.load_player(Wrong()).play(START, (3, 1))
