import numpy as np

import bg
from bg.engine.board import in_contact
from bg.players import pubeval
from tests.helpers import played_turns, position


def score(play):
    """The weighted sum of the 122 inputs, built as Tesauro describes them."""
    mine = np.array(play.after.waiting)
    theirs = np.array(play.after.on_roll)
    count = mine[24:0:-1] - theirs[1:25]
    units = [count == -1, count == 1, count >= 2, count == 3, np.maximum(count - 3, 0) / 2]
    inputs = np.append(np.column_stack(units), [theirs[25] / 2, mine[0] / 15])
    phase = int(in_contact(play.before.board))
    weights = np.append(pubeval._POINTS[phase], pubeval._BAR_AND_OFF[phase])
    return np.inf if play.points else weights @ inputs


def test_it_makes_the_play_with_the_highest_score():
    player = bg.load_player("pubeval")
    for board, dice in list(zip(*played_turns(), strict=True))[::5]:
        before = bg.Position.from_board(board)
        best = max(map(score, before.legal_plays(dice)))
        assert score(player.play(before, dice)) >= best - 1e-4


def test_it_takes_a_win():
    assert bg.load_player("pubeval").play(position({6: 1, 1: 1}, {1: 1}), (6, 1)).points


def test_it_is_between_greedy_and_the_network():
    options = {"games": 200, "seed": 1, "luck": False, "workers": 1}
    assert bg.play_match("pubeval", "greedy", **options).ci95[0] > 0
    assert bg.play_match("pubeval", "net", **options).ci95[1] < 0
