"""Arms that are configs or a user's own parts, and runs that start from a model."""

import functools
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from torch import nn

from bg.errors import InputError
from bg.nn.model import Model
from bg.train import Run, sweep
from bg.train.run.provenance import Provenance
from bg.train.sweep.grid import Recipe, arms_of
from bg.train.sweep.trial import Trial
from tests.train.run.tiny import QUIET, contents

STORED = Path(__file__).parent / "stored"
SMALL = STORED / "small.toml"
MODEL = STORED / "folder" / "lambda=0" / "seed-1" / "model.safetensors"
OTHER_MODEL = STORED / "folder" / "lambda=1" / "seed-1" / "model.safetensors"
ONE_SEED = {"seeds": 1, **QUIET}
LOSS = (
    "def f(logits, targets, boards):\n    return (logits.softmax(1) - targets).abs().pow({}).mean()"
)


def arms(vary, sources=(SMALL,)):
    return arms_of(Recipe(sources[0], {}, {"games": None, "minutes": None}, {}), sources, vary, 1)


def first_runs(result):
    return [Run(arm.runs[0].folder) for arm in result.settings]


def linear(inputs, bias=True):
    return nn.Linear(inputs, 6, bias)


def test_an_optimiser_is_a_setting_or_a_part():
    ours, adam, own = arms({"optimiser": ["default", "adam", "torch.optim:RMSprop"]})
    assert [arm.config.stages[0].optimiser for arm in (ours, adam)] == ["muon", "adam"]
    assert (ours.recipe.parts, adam.recipe.parts, adam.folder_name) == ({}, {}, "optimiser=adam")
    assert own.recipe.parts["optimiser"].name == "RMSprop"


def test_objects_have_names_and_safe_folders_of_their_own():
    unbiased = functools.partial(linear, bias=False)
    listed = arms({"module": [None, linear, lambda n: linear(n), lambda n: linear(n, False)]})
    named = arms({"module": {"../$x$ \x1b": unbiased}})
    names = [arm.values["module"] for arm in listed + named]
    assert names == ["default", "linear", "<lambda>#3", "<lambda>#4", "../$x$ \x1b"]
    folders = {arm.folder_name for arm in listed + named}
    assert len(folders) == 5 and all(re.fullmatch("module=[a-z0-9-]+", name) for name in folders)


def test_parts_go_by_their_code_and_an_edit_trains_only_its_arm(gammon, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.py").write_text(LOSS.format(1), encoding="utf-8")
    Path("b.py").write_text(LOSS.format(2), encoding="utf-8")
    options = ["--vary", "loss=default,a.py:f,b.py:f", "--seeds", 1, "--workers", 1, "--json"]

    def runs():
        report = gammon("sweep", SMALL, *options).json
        return [arm["runs"][0] for arm in report["settings"]]

    before = runs()
    [folder] = Path("runs").iterdir()
    trained = [Run(folder / run["folder"]) for run in before]
    assert [Provenance.read(run).plugins for run in trained] == [{}, {"loss": "f"}, {"loss": "f"}]
    assert len({run.model_path.read_bytes() for run in trained}) == 3

    Path("b.py").write_text(LOSS.format(3), encoding="utf-8")
    after = runs()
    assert after[:2] == before[:2] and after[2]["folder"] != before[2]["folder"]


def test_configs_share_the_first_ones_seeds_and_one_budget(tmp_path):
    other = tmp_path / "small.toml"
    text = SMALL.read_text("utf-8").replace("hidden = [2]", "hidden = [3]")
    other.write_text(f'seed = 7\nrules = "casual"\n{text}', encoding="utf-8")
    result = sweep([SMALL, other], out=tmp_path / "sweep", cpu_minutes=0.0005, **ONE_SEED)

    configs = [run.config for run in first_runs(result)]
    shown = [(each.network.hidden, each.seed, each.stages[0].cpu_minutes) for each in configs]
    assert shown == [([2], 1, 0.0005), ([3], 1, 0.0005)]
    standard, casual = result.settings
    assert casual.values == {"config": str(other)}
    assert (casual.pr, casual.pr_minus(standard), casual.points_minus(standard)) == (None,) * 3


def test_an_init_goes_by_its_weights(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    narrower = {"vary": {"hidden": [[1]]}, **ONE_SEED}
    shutil.copy(MODEL, "a.safetensors")
    result = sweep(SMALL, init="a.safetensors", **narrower)
    kept = Model.load(first_runs(result)[0].init_path)
    np.testing.assert_equal(kept.tensors, Model.load(MODEL).tensors)

    before = contents(result.folder)
    shutil.copy(OTHER_MODEL, "a.safetensors")
    for init, said in [("a.safetensors", "another --init model"), (None, "--init")]:
        with pytest.raises(InputError, match=f"was trained with {said}:"):
            sweep(SMALL, out=result.folder, init=init, **narrower)
    assert contents(result.folder) == before
    assert sweep(SMALL, init="a.safetensors", **narrower).folder != result.folder

    monkeypatch.delattr(Trial, "run")
    assert sweep(SMALL, init=MODEL.parent, **narrower) == result


@pytest.mark.parametrize(
    ("vary", "init", "said"),
    [
        ({"hidden": [[2], [2, 2]]}, MODEL, "^hidden=2,2: the --init model does not fit"),
        ({"hidden": [[1], [2]]}, MODEL, "would be the same run"),
        ({"module": [None, linear]}, MODEL, "^module=linear: the --init model must have"),
        ({"loss": {"ours": None, "mine": lambda *given: given[0]}}, None, "^loss=mine: your loss"),
    ],
)
def test_an_arm_that_cannot_train_is_refused_before_any_does(tmp_path, vary, init, said):
    with pytest.raises(InputError, match=said):
        sweep(SMALL, vary, tmp_path / "sweep", init=init, **ONE_SEED)
    assert not (tmp_path / "sweep").exists()


def test_an_arm_with_our_own_loss_is_tried_first_if_it_shares_a_module(tmp_path):
    def wide(inputs):
        return nn.Linear(inputs, 8)

    losses = {"mine": lambda logits, targets, boards, usual_loss: usual_loss, "ours": None}
    with pytest.raises(InputError, match=r"^loss=ours: your module has 8 outputs"):
        sweep(SMALL, {"loss": losses}, tmp_path / "out", module=wide, workers=1, progress=False)
    assert not list(tmp_path.glob("out/*/seed-*"))
