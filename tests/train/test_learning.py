"""Training makes a network better, by the frozen network's judgement of fixed positions.

That has far less noise in it than a match, so a second or two of training is enough to tell.
"""

import dataclasses

import numpy as np
import pytest

import bg
from bg.engine.checks import checked_boards
from bg.nn.model import Model
from bg.train import train
from bg.train.run.config import Config
from bg.train.run.config_file import load_config
from tests.helpers import frozen_model, played_turns
from tests.train.run.tiny import QUIET

UNWATCHED = {"games": 0, "final_games": 0, "checks": 1}
RELEARNING = {"batch": 256, "replay": 1024, "rate": 0.004, "reuse": 3, "lessons": 0}
EXACT = {"kind": "exact", "games": 96, "replies": 1}


def trained(folder, stages, network, rules="standard", **more):
    table = {"rules": rules, "network": network, "monitor": UNWATCHED, "stages": stages}
    run = train(Config.model_validate(table), folder, **more, **QUIET)
    return Model.load(run.model_path)


def value_error(model):
    """The root mean square error of its equities."""
    boards, _ = played_turns("normal")
    gaps = model.evaluator.evaluate(boards) - frozen_model().evaluator.evaluate(boards)
    return np.sqrt(np.square(bg.STANDARD.equity(gaps)).mean())


def decision_error(model, rules=bg.STANDARD):
    """The equity that its plays lose, as a share of what random plays lose."""
    boards, rolls = played_turns("normal")
    judged = frozen_model().search(rules).rank(boards, rolls)
    chosen = model.search(rules).rank(boards, rolls).best()
    offsets = judged.plays.offsets
    at_random = np.add.reduceat(judged.scores, offsets[:-1]) / np.diff(offsets)
    best = judged.scores[judged.best()]
    return (best - judged.scores[chosen]).sum() / (best - at_random).sum()


@pytest.mark.parametrize(
    ("stage", "most_error"),
    [
        pytest.param({"games": 192, "lambda": 0.8}, 0.23, id="sampled"),
        pytest.param(EXACT | {"games": 192, "positions": 0.5}, 0.31, id="exact"),
        pytest.param(EXACT | {"chain": 0.9, "final_chain": 0.9}, 0.21, id="chained"),
    ],
)
def test_td_targets_restore_values_that_were_flattened(tmp_path, stage, most_error):
    """The guard on the targets' sides, signs and reach.

    With its last layer scaled down, the frozen network still plays well, but takes every game for
    nearly even. In so few rounds, only targets that carry results a long way back can mend that.
    """
    tensors = dict(frozen_model().tensors)
    for name in ("layers.3.weight", "layers.3.bias"):
        tensors[name] = tensors[name] / 4
    flattened = dataclasses.replace(frozen_model(), tensors=tensors)
    flattened.save(tmp_path / "flattened.safetensors")

    network = {"hidden": flattened.hidden}
    init = tmp_path / "flattened.safetensors"
    model = trained(tmp_path / "run", [RELEARNING | stage], network, init=init)
    assert value_error(model) < most_error < value_error(flattened)


@pytest.mark.parametrize("rules", [bg.STANDARD, bg.CASUAL], ids=lambda rules: rules.name)
def test_self_play_learns_to_play_from_random_weights(tmp_path, rules):
    stage = {"games": 640, "batch": 256, "replay": 2048, "rate": 0.01, "lambda": 0.8}
    model = trained(tmp_path, [stage], {"hidden": [40]}, rules.name)
    assert decision_error(model, rules) < 0.4


@pytest.mark.parametrize(
    ("network", "optimiser", "rate"),
    [
        ({"inputs": "raw", "hidden": [40], "activation": "sigmoid"}, "adam", 0.01),
        ({"hidden": [40], "activation": "relu"}, "sgd", 0.03),
        ({"hidden": [48] * 4}, "muon", 0.008),
        ({"hidden": [48] * 8}, "muon", 0.008),
    ],
)
def test_other_networks_and_optimisers_learn(tmp_path, network, optimiser, rate):
    """The frozen network gives the targets, which teach many times faster than TD's."""

    def targets(games):
        return frozen_model().evaluator.evaluate(checked_boards(games.boards))

    stage = {"games": 128, "batch": 256, "reuse": 4, "optimiser": optimiser, "rate": rate}
    model = trained(tmp_path, [stage], network | {"pruner": False}, targets=targets)
    assert decision_error(model) < 0.5


def test_a_network_grows_from_init_and_between_stages(tmp_path):
    trained(tmp_path / "small", [{"games": 2}], {"inputs": "raw", "hidden": [8, 24]})
    stages = [{"games": 2}, {"games": 2, "grow_to": [40, 4]}]
    model = trained(tmp_path / "large", stages, {"hidden": [16, 8]}, init=tmp_path / "small")
    assert (model.hidden, model.encoding.name) == ([40, 24], "extended")
    assert model.recipe["init"]["games"] == 2


def test_a_deep_pruner_can_replace_a_shallow_one_and_is_then_kept(tmp_path):
    stages = [{"games": 2}]
    shallow = trained(tmp_path / "a", stages, {"hidden": [8]})
    deep = trained(
        tmp_path / "b", stages, {"hidden": [8], "deep_pruner": True}, init=tmp_path / "a"
    )
    kept = trained(
        tmp_path / "c", [{"games": 2, "lessons": 0}], {"hidden": [8]}, init=tmp_path / "b"
    )
    assert [model.has_deep_pruner for model in (shallow, deep, kept)] == [False, True, True]
    assert (kept.tensors["pruner.middle.weight"] == deep.tensors["pruner.middle.weight"]).all()


@pytest.mark.parametrize("preset", ["medium", "strong"])
def test_a_long_preset_runs_every_stage_scaled_down(tmp_path, preset):
    stages = load_config(preset).stages
    run = train(preset, tmp_path, settings={"monitor.games": 0, "stages.games": 2}, **QUIET)
    assert {row["stage"] for row in run.metrics()} == set(range(len(stages)))
    widest = [stage.grow_to for stage in stages if stage.grow_to][-1]
    assert Model.load(run.model_path).hidden == widest
