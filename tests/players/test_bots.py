import collections

import numpy as np
import pytest

import bg
from bg import CASUAL, STANDARD, Position, load_player
from bg.engine.board import turned
from bg.engine.turn import Turn
from bg.evaluation.heuristic import Heuristic
from bg.evaluation.outcomes import possible
from tests.engine.positions import BAR, ROLLS, position
from tests.players.turns import random_turns, repeated

START = Position.start()


def play(name, mine, theirs, dice, rules=STANDARD):
    return str(load_player(name).play(position(mine, theirs), dice, rules))


def tally(name, before, dice, count=300):
    after = load_player(name).choose(repeated(before, dice, STANDARD, count))
    return collections.Counter(map(Position.from_board, after))


def test_random_makes_every_play_about_as_often():
    counts = tally("random", START, (3, 1), 3200)
    assert set(counts) == {play.after for play in START.legal_plays((3, 1))}
    assert all(abs(count - 200) < 60 for count in counts.values())


def liking(turn):
    mine, theirs = turn.board[:, 1:BAR].tolist()
    points = sum(count > 1 for count in mine)
    off = int(turn.board[0, 0])
    on_bar = int(turn.board[0, BAR])
    return 10 * off + 3 * points - 2 * mine.count(1) - 5 * on_bar + theirs.count(1)


@pytest.mark.parametrize("rules", [STANDARD, CASUAL], ids=["standard", "casual"])
def test_greedy_takes_the_legal_step_that_it_likes_best_each_time(rules):
    turns = random_turns(1500, rules)
    chosen = load_player("greedy").choose(turns)
    for board, dice, after in zip(turns.boards, turns.rolls.tolist(), chosen, strict=True):
        turn = Turn.begin(board, (max(dice), min(dice)), rules)
        while following := turn.legal_steps():
            turn = max(following, key=liking)
        assert np.array_equal(turned(after), turn.board)


def test_greedy_does_not_plan_both_dice():
    assert str(load_player("greedy").play(START, (3, 1))) != "8/5 6/5"


def test_greedy_is_slow_to_hit():
    assert play("greedy", {20: 1}, {14: 1}, (6, 5)) == "20/9"


def test_easy_picks_among_a_few_plays_that_include_the_best():
    counts = tally("easy", START, (6, 5))
    assert 2 <= len(counts) <= 6
    assert START.parse_play("24/13", (6, 5)).after in counts


def test_easy_never_passes_up_a_win():
    [after] = tally("easy", position({6: 1, 1: 1}, {13: 15}), (6, 1))
    assert after.is_over


@pytest.mark.parametrize("name", ["normal", "expert"])
class TestTheHandWrittenEvaluation:
    @pytest.mark.parametrize(
        ("dice", "settled"),
        [
            ((3, 1), "8/5 6/5"),
            ((4, 2), "8/4 6/4"),
            ((6, 1), "13/7 8/7"),
            ((5, 3), "8/3 6/3"),
            ((6, 5), "24/13"),
            ((6, 6), "24/18(2) 13/7(2)"),
        ],
    )
    def test_openings(self, name, dice, settled):
        assert str(load_player(name).play(START, dice)) == settled

    def test_it_hits(self, name):
        mine = {24: 2, 13: 5, 8: 3, 6: 5}
        theirs = {1: 2, 12: 4, 17: 3, 19: 5, 20: 1}
        assert "20*" in play(name, mine, theirs, (4, 3))

    def test_it_leaves_no_needless_shot(self, name):
        theirs = {1: 2} | dict.fromkeys(range(19, 25), 2)
        before = position({8: 2, 6: 4, 5: 3, 4: 2, 3: 2, 2: 2}, theirs)
        assert 1 not in load_player(name).play(before, (2, 1)).after.waiting[1:]

    def test_it_bears_off_in_a_race(self, name):
        assert play(name, {6: 3, 5: 3, 2: 2, 1: 2}, {19: 5, 20: 5}, (2, 1)) == "2/off 1/off"

    def test_it_runs_from_a_backgammon(self, name):
        assert play(name, {21: 1, 7: 2, 6: 12}, {24: 2}, (2, 1)) == "21/18"

    def test_it_saves_a_gammon(self, name):
        assert play(name, {7: 1, 6: 14}, {24: 2}, (6, 1)) in ("7/off", "7/6 6/off")


def test_the_heuristic_gives_chances_only_to_what_can_happen():
    boards = random_turns(1500, STANDARD).boards
    outcomes = Heuristic().evaluate(boards)
    assert outcomes.min() >= 0
    assert np.allclose(outcomes.sum(axis=1), 1, atol=1e-5)
    assert not outcomes[~possible(boards)].any()


@pytest.mark.parametrize(
    ("stronger", "weaker", "games"),
    [("greedy", "random", 1000), ("easy", "greedy", 200), ("normal", "easy", 200)],
)
def test_the_ladder(stronger, weaker, games):
    assert bg.play_match(stronger, weaker, games, seed=1, workers=1, luck=False).ci95[0] > 0


def test_expert_improves_on_normal_by_the_opponents_best_answers():
    def value(after):
        """For the side that just played."""
        total = 0
        for dice in ROLLS:
            replies = np.array([reply.after.board for reply in after.legal_plays(dice)])
            worst = STANDARD.equity(Heuristic().evaluate(replies)).min()
            total += worst * (1 if dice[0] == dice[1] else 2) / 36
        return total

    expert = load_player("expert")
    normal = load_player("normal")
    before = START
    gains = []
    for dice in ROLLS[1:] * 2:
        chosen = expert.play(before, dice).after
        gains.append(value(chosen) - value(normal.play(before, dice).after))
        before = chosen
    assert min(gains) > -1e-3
    assert max(gains) > 0.01
