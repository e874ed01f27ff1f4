"""The losses, in torch. docs/equations.md has the equations.

The compiled learner does not run these: it has their derivatives, in `learners/deltas.py`.
So to try a change to `value_loss`, train with `--set autograd=true`. A user's own loss needs no
change here: see `learners/own_loss.py`.
"""

import torch
from torch import Tensor

from bg.nn.pruner import TEMPERATURE
from bg.train.run.config import SILENT, SMALL_MISS, Stage


def value_loss(
    logits: Tensor, targets: Tensor, compared: Tensor, payoffs: Tensor, stage: Stage
) -> tuple[Tensor, Tensor]:
    """The loss, and for the log its cross-entropy and the mean error of the equity.

    `logits` and `targets` are (n, 6), and `payoffs` (6,) gives each outcome's points.
    `compared` (n,) marks the rows that come from the same turn as the row before.
    """
    log_chances = logits.log_softmax(dim=1)
    cross_entropy = -(targets * log_chances).sum(dim=1)
    gaps = log_chances.exp() - targets
    errors = gaps @ payoffs  # (n,), in equity
    losses = cross_entropy + stage.equity_loss * errors.square()
    if stage.huber:
        losses = losses * robust_weights(gaps.detach(), errors.detach(), stage.huber)
    loss = losses.mean()
    if stage.comparison_loss:
        loss = loss + stage.comparison_loss * comparison_loss(errors, compared)
    return loss, torch.stack([cross_entropy.mean(), errors.abs().mean()]).detach()


def robust_weights(gaps: Tensor, errors: Tensor, huber: float) -> Tensor:
    """Pseudo-Huber weights: a position pulls no harder once its error is well past `huber`.

    The largest errors are mostly the targets' own: a best reply that was pruned, or a long chain.
    """
    squares = gaps.square().sum(dim=1) / 2 + errors.square()
    return (1 + squares / huber**2).rsqrt()


def comparison_loss(errors: Tensor, compared: Tensor) -> Tensor:
    """A choice of play depends only on differences, as in comparison training (Tesauro, 1989)."""
    misses = (1 + (errors.diff() / SMALL_MISS).square()).sqrt() - 1  # pseudo-Huber
    return 2 * SMALL_MISS**2 * (misses * compared[1:]).sum() / len(errors)


def sparsity_loss(sums: Tensor) -> Tensor:
    """Roughly the share of a layer's units that fire: the Hoyer-Square measure (Yang et al., 2020).

    The next layer skips the others, so a sparser network is a faster one.
    """
    fired = sums.relu()  # (n, units)
    measures = fired.sum(dim=1).square() / (fired.square().sum(dim=1) + SILENT)
    return measures.mean() / sums.shape[1]


def distillation_loss(scores: Tensor, equities: Tensor) -> Tensor:
    """Over one turn's plays: the cross-entropy from the main network's softmax to the pruner's."""
    return -(equities / TEMPERATURE).softmax(dim=0) @ scores.log_softmax(dim=0)
