"""Every script in examples/ runs with no arguments, and the ONNX bot plays as the network does."""

import runpy
import sys
from types import SimpleNamespace

import onnxruntime
import pytest

import bg
from bg.nn.onnx.export import to_onnx
from tests.helpers import ROOT, frozen_model, played_turns, position

EXAMPLES = sorted((ROOT / "examples").glob("*.py"))
ROLLS = [(high, low) for high in range(1, 7) for low in range(1, high + 1)]


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_runs(path, tmp_path, monkeypatch, capfd):
    """In this process, so that torch and the kernels load once for all of them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [str(path)])
    runpy.run_path(str(path), run_name="__main__")
    assert capfd.readouterr().out.strip()


@pytest.fixture(scope="module")
def bot():
    return SimpleNamespace(**runpy.run_path(ROOT / "examples" / "export_onnx.py"))


@pytest.fixture(scope="module")
def session():
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(to_onnx(frozen_model()).SerializeToString(), options)


@pytest.fixture(scope="module")
def turns():
    boards, rolls = played_turns()
    return list(zip(map(bg.Position.from_board, boards), map(tuple, rolls.tolist()), strict=True))


def chosen(bot, session, before, dice):
    steps = bot.best_play(session, before.on_roll, before.waiting, dice)
    return before.parse_play(" ".join(f"{source}/{target}" for source, target in steps), dice)


def test_the_onnx_bot_knows_the_legal_plays(bot, turns):
    awkward = [
        position({24: 1, 1: 14}, {12: 2, 8: 13}),  # either die of 6-5, but not both
        position({25: 2, 6: 13}, {6: 2, 5: 2, 3: 2, 1: 1}),
        position({7: 1, 3: 2}, {24: 2, 23: 1, 19: 2}),
        position({3: 1}, {23: 1, 6: 14}),
    ]
    for before, dice in turns + [(before, dice) for before in awkward for dice in ROLLS]:
        legal = {(play.after.waiting, play.after.on_roll) for play in before.legal_plays(dice)}
        assert set(bot.legal_plays(before.on_roll, before.waiting, dice)) == legal, (before, dice)


def test_the_onnx_bot_makes_the_networks_choices(bot, session, turns):
    net = bg.load_network("net")
    for before, dice in turns[::50]:
        losses = {choice.play: choice.loss for choice in net.rank(before, dice)}
        assert losses[chosen(bot, session, before, dice)] < 0.001, (before, dice)


@pytest.mark.parametrize("loser", [{6: 5}, {12: 15}, {12: 14, 24: 1}])
def test_the_onnx_bot_ends_a_game_that_it_can(bot, session, loser):
    before = position({6: 1, 2: 1}, loser)
    assert {play.after.is_over for play in before.legal_plays((6, 2))} == {True, False}
    assert chosen(bot, session, before, (6, 2)).after.is_over
