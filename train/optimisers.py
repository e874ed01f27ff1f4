"""Optimisers, and the rate that they follow."""

import math
from typing import Any

import torch
from torch import Tensor

from bg.train.config import Stage
from bg.train.network import Net

PRUNER_RATE = 0.004


class Muon(torch.optim.Optimizer):
    """Momentum, with every direction of a matrix's update made the same size.

    torch has one too, but always in bfloat16, which crawls on a CPU that lacks it.
    """

    def __init__(self, matrices: list[Tensor], stage: Stage, dtype: torch.dtype) -> None:
        super().__init__(matrices, {"lr": stage.rate})
        self._momentum, self._decay, self._dtype = stage.momentum, stage.weight_decay, dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:
        (group,) = self.param_groups
        for matrix in group["params"]:
            if "momentum" not in self.state[matrix]:
                self.state[matrix]["momentum"] = torch.zeros_like(matrix)
            average = self.state[matrix]["momentum"].lerp_(matrix.grad, 1 - self._momentum)
            direction = orthogonalised(matrix.grad.lerp(average, self._momentum), self._dtype)
            size = 0.2 * math.sqrt(max(matrix.shape))  # as large as Adam's steps at the same rate
            matrix.mul_(1 - group["lr"] * self._decay).sub_(direction, alpha=group["lr"] * size)


def orthogonalised(matrix: Tensor, dtype: torch.dtype) -> Tensor:
    """Push every singular value towards one, by Newton-Schulz steps."""
    tall = matrix.shape[0] > matrix.shape[1]
    x = (matrix / matrix.norm().clamp(min=1e-12)).to(dtype)
    x = x.T if tall else x
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.T if tall else x


def make_optimisers(net: Net, stage: Stage, dtype: torch.dtype) -> dict[str, torch.optim.Optimizer]:
    optimisers: dict[str, torch.optim.Optimizer] = {}
    rest: list[Tensor] = list(net.layers.parameters())
    if stage.optimiser == "muon":
        matrices: list[Tensor] = [layer.weight for layer in net.linears[:-1]]
        rest = [layer.bias for layer in net.linears] + [net.linears[-1].weight]
        optimisers["muon"] = Muon(matrices, stage, dtype)
    if stage.optimiser == "sgd":
        optimisers["sgd"] = torch.optim.SGD(rest, stage.rate, stage.momentum)
    else:
        betas = (stage.momentum, 0.99)
        decay = stage.weight_decay if stage.optimiser == "adam" else 0
        optimisers["adam"] = torch.optim.AdamW(
            rest, stage.rate, betas, weight_decay=decay, fused=True
        )
    if net.pruner:
        optimisers["pruner"] = torch.optim.Adam(net.pruner.parameters(), PRUNER_RATE, fused=True)
    return optimisers


def rate_at(stage: Stage, progress: float) -> float:
    """The learning rate when this share of the stage is done."""
    left = {
        "linear": 1 - progress,
        "cosine": (1 + math.cos(math.pi * progress)) / 2,
        "constant": 1.0,
    }[stage.schedule]
    return stage.final_rate + (stage.rate - stage.final_rate) * left
