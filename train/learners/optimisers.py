"""From a gradient to a step: the optimisers, and the rate that they follow.

A new optimiser goes in `optimisers_for`, and its name in `Stage.optimiser`.
"""

import math
from abc import ABC, abstractmethod
from typing import Any

import torch
from torch import Tensor

from bg.train.run.config import Stage

# Each step sends a singular value s to a*s + b*s^3 + c*s^5. Together these three minimax fits take
# everything from 0.008 to 1 into 0.64 to 1.36, at three fifths of the cost of the usual five steps.
_NEWTON_SCHULZ = ((7.574, -20.892, 14.758), (3.867, -3.053, 0.627), (2.831, -2.044, 0.433))
_NARROW = 96  # up to this width, a product in bfloat16 takes longer to set up than to do in float32
_STEP_SIZE = 0.2  # the root mean square of a step at a rate of one: about that of Adam's

State = dict[str, Tensor]


class Optimiser(ABC):
    """As much of torch's `Optimizer` as the trainer calls.

    torch's class would import its compiler, which takes 70 MB and a few seconds, and would hold
    the GIL for longer than a small block's step takes.
    """

    def __init__(self, weights: list[Tensor], stage: Stage, dtype: torch.dtype) -> None:
        self.param_groups: list[dict[str, Any]] = [{"params": weights, "lr": stage.rate}]
        self._states: dict[int, State] = {}
        self._momentum = stage.momentum
        self._decay = stage.weight_decay
        self._dtype = dtype

    @abstractmethod
    def new_state(self, weights: Tensor) -> State:
        """What it remembers of one tensor, before the first step."""

    @abstractmethod
    def update(self, weights: Tensor, gradient: Tensor, state: State, rate: float) -> None:
        """One tensor's step, in place."""

    def step(self) -> None:
        (group,) = self.param_groups
        for index, weights in enumerate(group["params"]):
            if index not in self._states:
                self._states[index] = self.new_state(weights)
            self.update(weights, weights.grad, self._states[index], group["lr"])

    def state_dict(self) -> dict[str, Any]:
        return {"state": self._states}

    def load_state_dict(self, stored: dict[str, Any]) -> None:
        for index, state in stored["state"].items():
            self._states[index] = self.new_state(self.param_groups[0]["params"][index])
            for key in self._states[index].keys() & state.keys():
                self._states[index][key].copy_(state[key])


class SGD(Optimiser):
    """Gradient descent with momentum."""

    def new_state(self, weights: Tensor) -> State:
        return {"momentum_buffer": torch.zeros_like(weights)}

    def update(self, weights: Tensor, gradient: Tensor, state: State, rate: float) -> None:
        velocity = state["momentum_buffer"].mul_(self._momentum).add_(gradient)
        weights.sub_(velocity, alpha=rate)


class AdamW(Optimiser):
    """Adam with decoupled weight decay (Loshchilov and Hutter, 2019)."""

    DECAY = 0.99  # of the second moments

    def new_state(self, weights: Tensor) -> State:
        moments = {name: torch.zeros_like(weights) for name in ("exp_avg", "exp_avg_sq")}
        return moments | {"step": torch.zeros(())}

    def update(self, weights: Tensor, gradient: Tensor, state: State, rate: float) -> None:
        steps = int(state["step"].add_(1))
        average = state["exp_avg"].lerp_(gradient, 1 - self._momentum)
        squares = state["exp_avg_sq"].lerp_(gradient.square(), 1 - self.DECAY)
        size = (squares / (1 - self.DECAY**steps)).sqrt_().add_(1e-8)
        if self._decay:
            weights.mul_(1 - rate * self._decay)
        weights.addcdiv_(average, size, value=-rate / (1 - self._momentum**steps))


class Muon(Optimiser):
    """Nesterov momentum, with every direction of a matrix's step made one size (Jordan, 2024)."""

    def new_state(self, weights: Tensor) -> State:
        return {"momentum": torch.zeros_like(weights)}

    def update(self, weights: Tensor, gradient: Tensor, state: State, rate: float) -> None:
        average = state["momentum"].lerp_(gradient, 1 - self._momentum)
        direction = orthogonalised(gradient.lerp(average, self._momentum), self._dtype)
        size = _STEP_SIZE * math.sqrt(max(weights.shape))
        weights.mul_(1 - rate * self._decay).sub_(direction, alpha=rate * size)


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


class Soap(Optimiser):
    """Adam in the eigenvectors of the gradient's two covariances (Vyas et al., 2024).

    It has Nesterov momentum, and its steps are scaled to the size of Muon's. Unlike Muon, it
    learns as much from a few large batches, which workers can share, as from many small ones.
    """

    DECAY = 0.97  # of the covariances and the second moments
    WARM_UP = 20  # steps
    REFRESH = 32  # steps between new eigenvectors, which at first come at each power of two
    SAMPLE = 4  # from then on, the covariances take one gradient in so many, for twice the weight

    def new_state(self, weights: Tensor) -> State:
        state = {name: torch.zeros_like(weights) for name in ("momentum", "squares")}
        for side, size in zip(("left", "right"), weights.shape, strict=True):
            state[side] = weights.new_zeros(size, size)
            state[f"{side}_basis"] = torch.eye(size, device=weights.device)
        return state | {"step": torch.zeros((), dtype=torch.float64)}

    def update(self, weights: Tensor, gradient: Tensor, state: State, rate: float) -> None:
        steps = int(state["step"].add_(1))
        dtype = self._dtype if min(weights.shape) > _NARROW else torch.float32
        gradient = gradient.to(dtype)  # (outputs, inputs)
        if steps < self.REFRESH:
            self._add_to_covariances(state, gradient, self.DECAY)
        elif steps % self.SAMPLE == 0:
            self._add_to_covariances(state, gradient, self.DECAY**2)
        if steps % self.REFRESH == 0 or self.REFRESH % steps == 0:
            self._refresh(state)

        left = state["left_basis"].to(dtype)
        right = state["right_basis"].to(dtype)
        rotated = (left.T @ gradient @ right).float()
        average = state["momentum"].lerp_(rotated, 1 - self._momentum)
        squares = state["squares"].lerp_(rotated.square(), 1 - self.DECAY)
        direction = rotated.lerp_(average, self._momentum).mul_((squares + 1e-30).rsqrt_())
        size = _STEP_SIZE * math.sqrt(weights.numel()) / max(direction.norm().item(), 1e-12)
        direction = left @ direction.to(dtype) @ right.T
        rate *= min(steps / self.WARM_UP, 1)
        weights.mul_(1 - rate * self._decay).sub_(direction, alpha=rate * size)

    @staticmethod
    def _add_to_covariances(state: State, gradient: Tensor, decay: float) -> None:
        state["left"].lerp_((gradient @ gradient.T).float(), 1 - decay)
        state["right"].lerp_((gradient.T @ gradient).float(), 1 - decay)

    @staticmethod
    def _refresh(state: State) -> None:
        """New eigenvectors. They come in order of size, so the second moments still roughly fit."""
        momentum = state["left_basis"] @ state["momentum"] @ state["right_basis"].T
        for side in ("left", "right"):
            covariance = (state[side] / state[side].trace()).nan_to_num(0, 0, 0)
            covariance.diagonal().add_(1e-6)
            state[f"{side}_basis"] = torch.linalg.eigh(covariance).eigenvectors.contiguous()
        state["momentum"] = state["left_basis"].T @ momentum @ state["right_basis"]


def optimisers_for(
    hidden: list[Tensor], rest: list[Tensor], stage: Stage, dtype: torch.dtype
) -> list[Optimiser]:
    """Muon and SOAP suit the hidden layers' matrices only, so they leave the rest to Adam."""
    if stage.optimiser == "sgd":
        return [SGD(hidden + rest, stage, dtype)]
    if stage.optimiser == "adam":
        return [AdamW(hidden + rest, stage, dtype)]
    optimisers: list[Optimiser] = []
    if hidden:
        kind = Muon if stage.optimiser == "muon" else Soap
        optimisers.append(kind(hidden, stage, dtype))
    if rest:
        optimisers.append(AdamW(rest, stage.model_copy(update={"weight_decay": 0}), dtype))
    return optimisers


def rate_at(stage: Stage, progress: float) -> float:
    """The learning rate when this share of the stage is done."""
    match stage.schedule:
        case "linear":
            left = 1 - progress
        case "cosine":
            left = (1 + math.cos(math.pi * progress)) / 2
        case "constant":
            left = 1.0
    return stage.final_rate + (stage.rate - stage.final_rate) * left
