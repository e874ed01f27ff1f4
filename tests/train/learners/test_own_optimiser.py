"""Whatever a user's optimiser remembers comes back from a checkpoint."""

import collections
import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from bg.errors import InputError
from bg.nn.model import Model
from bg.train import Run, resume, train
from bg.train.learners.plain_state import packed, unpacked
from tests.train.run.tiny import QUIET, SHARDED, assert_same, in_round, press_ctrl_c

FIXTURES = Path(__file__).parents[2] / "fixtures"
PARTS = runpy.run_path(str(FIXTURES / "own_parts.py"))["PARTS"]


class Hoarder(torch.optim.Optimizer):
    """Each step depends on something from every place where state can be kept."""

    def __init__(self, parameters, rate):
        settings = {"lr": rate, "squash": torch.tanh, "betas": (0.9, 0.5), "best": float("inf")}
        groups = [{"params": parameters[:1]}, {"params": parameters[1:]}]
        for group in groups:
            group |= {"k": 0, "norms": [], "mean": torch.zeros((), dtype=torch.float64)}
        super().__init__(groups, settings)
        self.calls = 0

    def step(self):
        self.calls += 1
        self.state["total"] = self.state.get("total", 0) + 1
        for group in self.param_groups:
            norm = sum(weights.grad.norm().item() for weights in group["params"])
            group["k"] += 1
            group["best"] = min(group["best"], norm)
            group["norms"].append(norm)
            group["mean"].add_(norm).mul_(group["betas"][1])
            count = group["k"] + self.calls + self.state["total"]
            size = group["best"] + np.mean(group["norms"]) + group["mean"].item() + 1 / count
            for weights in group["params"]:
                state = self.state[weights]
                state.setdefault("past", collections.deque(maxlen=3)).append(weights.grad.clone())
                state["sum"] = 0.9 * state.get("sum", 0) + weights.grad.double()
                direction = group["squash"](state["sum"] + sum(state["past"])).float()
                weights.sub_(direction, alpha=group["lr"] / size)


def test_it_resumes_to_the_same_bits(tmp_path):
    own = {"optimiser": Hoarder, **QUIET}
    whole = train(SHARDED, tmp_path / "whole", **own)
    with in_round(5, press_ctrl_c), pytest.raises(KeyboardInterrupt):
        train(SHARDED, tmp_path / "broken", **own)
    assert_same(resume(tmp_path / "broken", **own), whole)


@pytest.mark.parametrize(
    "tensor",
    [
        torch.arange(6.0).reshape(2, 3).T,
        torch.arange(6.0)[::2],
        torch.tensor(0.1, dtype=torch.bfloat16),
        torch.tensor([True, False]),
        torch.zeros(0, 3),
    ],
)
def test_state_keeps_its_types_and_its_order_in_memory(tensor):
    plain = {1: (None, "text", 2**70, [-0.1, True]), "n": np.float32(0.1), "a": np.arange(3)}
    arrays = []
    text = json.dumps(packed([tensor, plain], arrays))
    again, plain_again = unpacked(json.loads(text), arrays, torch.device("cpu"))
    assert repr(plain_again) == repr(plain)
    torch.testing.assert_close(again, tensor, rtol=0, atol=0)
    assert again.dim_order() == tensor.dim_order()


def test_state_that_cannot_be_stored_is_refused_in_the_first_round(tmp_path):
    class Odd(torch.optim.SGD):
        def step(self):
            self.param_groups[0]["last"] = object()

    with pytest.raises(InputError, match="state holds a value of type object"):
        train(SHARDED, tmp_path / "run", optimiser=Odd, **QUIET)
    assert not Run(tmp_path / "run").metrics()


@pytest.mark.parametrize(("name", "group_steps"), [("own-v2", False), ("own-v3", True)])
def test_a_stored_run_with_own_parts_comes_back_whole(tmp_path, name, group_steps):
    made = []

    class Momentum(PARTS["optimiser"]):
        def step(self):
            state = self.state[self.param_groups[0]["params"][0]]
            made.append((state["steps"], self.param_groups[0]["steps"], state["velocity"].shape))
            super().step()

    run = Run(shutil.copytree(FIXTURES / name, tmp_path / "run"))
    assert bool(Model.load(run.folder, PARTS["module"], PARTS["features"]).probes) == group_steps
    resume(run, **PARTS | {"optimiser": Momentum}, **QUIET)
    steps, in_group, shape = made[0]
    assert steps > 0
    assert (in_group, shape) == (steps if group_steps else 0, (4, 52))
    assert [row["games"] for row in run.metrics()] == [16, 32, 48, 64]
