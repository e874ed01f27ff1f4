"""From a gradient to a step: the optimisers, and the rate that they follow.

A new optimiser goes in `optimisers_for`, and its name in `Stage.optimiser`.
"""

import math
from typing import Any

import torch
from torch import Tensor
from torch.optim import SGD, AdamW, Optimizer

from bg.train.run.config import Stage

# Each step sends a singular value s to a*s + b*s^3 + c*s^5. Together these three minimax fits take
# everything from 0.008 to 1 into 0.64 to 1.36, at three fifths of the cost of the usual five steps.
_NEWTON_SCHULZ = ((7.574, -20.892, 14.758), (3.867, -3.053, 0.627), (2.831, -2.044, 0.433))
_NARROW = 96  # up to this width, a product in bfloat16 takes longer to set up than to do in float32
_STEP_SIZE = 0.2  # the root mean square of a step at a rate of one: about that of Adam's


class Muon(Optimizer):
    """Nesterov momentum, with every direction of a matrix's step made one size (Jordan, 2024).

    torch has one too, but always in bfloat16, which crawls on a CPU that lacks it.
    """

    def __init__(self, matrices: list[Tensor], stage: Stage, dtype: torch.dtype) -> None:
        super().__init__(matrices, {"lr": stage.rate})
        self._momentum, self._decay, self._dtype = stage.momentum, stage.weight_decay, dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in group["params"]:
            if "momentum" not in self.state[matrix]:
                self.state[matrix]["momentum"] = torch.zeros_like(matrix)
            average = self.state[matrix]["momentum"].lerp_(matrix.grad, 1 - self._momentum)
            direction = orthogonalised(matrix.grad.lerp(average, self._momentum), self._dtype)
            size = _STEP_SIZE * math.sqrt(max(matrix.shape))
            matrix.mul_(1 - group["lr"] * self._decay).sub_(direction, alpha=group["lr"] * size)


def orthogonalised(matrix: Tensor, dtype: torch.dtype) -> Tensor:
    """Push every singular value towards one, by Newton-Schulz steps."""
    tall = matrix.shape[0] > matrix.shape[1]
    dtype = dtype if min(matrix.shape) > _NARROW else torch.float32
    x: Tensor = (matrix / matrix.norm().clamp(min=1e-12)).to(dtype)
    x = x.T if tall else x
    for a, b, c in _NEWTON_SCHULZ:
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.T if tall else x


class Soap(Optimizer):
    """Adam in the eigenvectors of the gradient's two covariances (Vyas et al., 2024).

    It has Nesterov momentum, and its steps are scaled to the size of Muon's. Unlike Muon, it
    learns as much from a few large batches, which workers can share, as from many small ones.
    """

    DECAY = 0.97  # of the covariances and the second moments
    WARM_UP = 20  # steps
    REFRESH = 32  # steps between new eigenvectors, which at first come at each power of two
    SAMPLE = 4  # from then on, the covariances take one gradient in so many, for twice the weight

    def __init__(self, matrices: list[Tensor], stage: Stage, dtype: torch.dtype) -> None:
        super().__init__(matrices, {"lr": stage.rate})
        self._momentum, self._decay, self._dtype = stage.momentum, stage.weight_decay, dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in group["params"]:  # (outputs, inputs)
            state = self.state[matrix] = self.state[matrix] or self._new_state(matrix)
            steps = int(state["step"].add_(1))
            gradient = matrix.grad.to(self._dtype if min(matrix.shape) > _NARROW else torch.float32)
            if steps < self.REFRESH:
                self._add_to_covariances(state, gradient, self.DECAY)
            elif steps % self.SAMPLE == 0:
                self._add_to_covariances(state, gradient, self.DECAY**2)
            if steps % self.REFRESH == 0 or self.REFRESH % steps == 0:
                self._refresh(state)

            left, right = (state[side].to(gradient.dtype) for side in ("left_basis", "right_basis"))
            rotated = (left.T @ gradient @ right).float()
            average = state["momentum"].lerp_(rotated, 1 - self._momentum)
            squares = state["squares"].lerp_(rotated.square(), 1 - self.DECAY)
            direction = rotated.lerp_(average, self._momentum).mul_((squares + 1e-30).rsqrt_())
            size = _STEP_SIZE * math.sqrt(matrix.numel()) / max(direction.norm().item(), 1e-12)
            direction = left @ direction.to(gradient.dtype) @ right.T
            rate = group["lr"] * min(steps / self.WARM_UP, 1)
            matrix.mul_(1 - rate * self._decay).sub_(direction, alpha=rate * size)

    @staticmethod
    def _new_state(matrix: Tensor) -> dict[str, Tensor]:
        state = {name: torch.zeros_like(matrix) for name in ("momentum", "squares")}
        for side, size in zip(("left", "right"), matrix.shape, strict=True):
            state[side] = matrix.new_zeros(size, size)
            state[f"{side}_basis"] = torch.eye(size, device=matrix.device)
        return state | {"step": torch.zeros((), dtype=torch.float64)}

    @staticmethod
    def _add_to_covariances(state: dict[str, Tensor], gradient: Tensor, decay: float) -> None:
        state["left"].lerp_((gradient @ gradient.T).float(), 1 - decay)
        state["right"].lerp_((gradient.T @ gradient).float(), 1 - decay)

    @staticmethod
    def _refresh(state: dict[str, Tensor]) -> None:
        """New eigenvectors. They come in order of size, so the second moments still roughly fit."""
        momentum = state["left_basis"] @ state["momentum"] @ state["right_basis"].T
        for side in ("left", "right"):
            covariance = (state[side] / state[side].trace()).nan_to_num(0, 0, 0)
            covariance.diagonal().add_(1e-6)
            state[f"{side}_basis"] = torch.linalg.eigh(covariance).eigenvectors.contiguous()
        state["momentum"] = state["left_basis"].T @ momentum @ state["right_basis"]


def optimisers_for(
    hidden: list[Tensor], rest: list[Tensor], stage: Stage, dtype: torch.dtype
) -> list[Optimizer]:
    """Muon and SOAP suit the hidden layers' matrices only, so they leave the rest to Adam."""
    betas = (stage.momentum, 0.99)
    if stage.optimiser == "sgd":
        return [SGD(hidden + rest, stage.rate, stage.momentum)]
    if stage.optimiser == "adam":
        decay = stage.weight_decay
        return [AdamW(hidden + rest, stage.rate, betas, weight_decay=decay, fused=True)]
    optimisers: list[Optimizer] = []
    if hidden:
        optimisers.append({"muon": Muon, "soap": Soap}[stage.optimiser](hidden, stage, dtype))
    if rest:
        optimisers.append(AdamW(rest, stage.rate, betas, weight_decay=0, fused=True))
    return optimisers


def rate_at(stage: Stage, progress: float) -> float:
    """The learning rate when this share of the stage is done."""
    left = {
        "linear": 1 - progress,
        "cosine": (1 + math.cos(math.pi * progress)) / 2,
        "constant": 1.0,
    }[stage.schedule]
    return stage.final_rate + (stage.rate - stage.final_rate) * left
