"""A user's own loss: what it is given, and its faults in one line."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from bg.errors import InputError
from bg.evaluation.outcomes import OUTCOMES
from bg.nn.own_code import failing_as
from bg.train.run.plugins import takes_usual_loss

_PART = "your loss"


def check_six_outputs(outputs: int) -> None:
    """For a run with our loss, which would leave any further outputs untrained."""
    if outputs > OUTCOMES:
        raise InputError(
            f"your module has {outputs} outputs, and Gammon's loss trains only {OUTCOMES}:"
            " give a --loss of your own, which to leave the rest untrained can return usual_loss"
        )


class OwnLoss:
    def __init__(self, function: Callable[..., Any]) -> None:
        if isinstance(function, nn.Module) and any(w.requires_grad for w in function.parameters()):
            raise InputError("your loss has weights that would not learn: put them in your module")
        self._function = function
        self._takes_usual_loss = takes_usual_loss(function)

    def with_gradient(
        self, logits: Tensor, targets: Tensor, boards: Tensor, usual_loss: Tensor
    ) -> tuple[float, Tensor]:
        """The loss, and its gradient by the logits, from which ours, `usual_loss`, was made."""
        is_sound = bool(logits.isfinite().all())  # or the fault is the network's
        extra = {"usual_loss": usual_loss} if self._takes_usual_loss else {}
        with failing_as(_PART):  # it gets copies, which it may change in place
            loss = self._function(logits.clone(), targets.clone(), boards, **extra)
        _check_is_loss(loss)
        with failing_as(f"the gradient of {_PART}"):
            (gradient,) = torch.autograd.grad(loss, logits, allow_unused=True)

        if gradient is None:
            raise InputError("your loss does not depend on the logits, so nothing would learn")
        if is_sound and not loss.isfinite():
            raise InputError(f"your loss is {loss.item()}, although the logits are finite")
        if is_sound and not gradient.isfinite().all():
            raise InputError("the gradient of your loss holds a NaN or an infinity")
        return loss.item(), gradient


def _check_is_loss(loss: object) -> None:
    if not isinstance(loss, Tensor):
        raise InputError(f"your loss must return a torch tensor, not {type(loss).__name__}")
    if loss.numel() != 1:
        raise InputError(
            f"your loss must be one number, the mean over the boards, not shape {tuple(loss.shape)}"
        )
    if not loss.requires_grad:
        raise InputError("your loss has no gradient: compute it from the logits, in torch")
