"""Gradient descent, shared between threads, with the same bits however many there are.

The config fixes a batch's shards and the weights' blocks. Each shard's gradient is one job. Then
each block is one: it adds up its part of the shards' gradients, in order, and takes its step.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Generic

import numpy as np
import torch
from torch import Tensor, nn

from bg.engine.board import Indices
from bg.engine.rules import Rules
from bg.evaluation.outcomes import OUTCOMES
from bg.nn.encodings import RAW
from bg.nn.network import activations_by_layer
from bg.nn.quantise import Layer
from bg.nn.torch_net import Net, PrunerNet, join_torch_threads
from bg.parallel.workers import Workers
from bg.train.distillation import Rankings, pruner_settings
from bg.train.learners.autograd import AutogradLearner
from bg.train.learners.blocks import (
    Block,
    Means,
    blocks_of,
    optimiser_state,
    restore_optimisers,
)
from bg.train.learners.compiled import CompiledLearner
from bg.train.learners.deltas import distillation_deltas, value_deltas
from bg.train.learners.hardware import Hardware
from bg.train.learners.learner import Data, Learner, Shard
from bg.train.learners.optimisers import rate_at
from bg.train.run.checkpoint import Arrays
from bg.train.run.config import Stage
from bg.train.targets import Examples

_MEAN_OVER = 1024  # positions, to find the mean input of each layer
_FIGURES = ("loss", "equity_error", "own_loss")


class Descent(Generic[Data]):
    def __init__(
        self, module: nn.Module, learner: Learner[Data], blocks: list[Block], stage: Stage
    ) -> None:
        self._learner = learner
        self._blocks = blocks
        self._stage = stage
        self._layers = [layer for layer in module.modules() if isinstance(layer, nn.Linear)]
        learned = (weights for weights in module.parameters() if weights.requires_grad)
        by_shard: dict[Tensor, Tensor] = dict(
            zip(learned, map(torch.as_tensor, learner.gradients), strict=True)
        )
        # The costliest blocks go first, so that the threads finish together.
        self._gradients = [
            (block, [by_shard[piece.parameter][:, piece.rows] for piece in block.pieces])
            for block in sorted(blocks, key=lambda block: -block.cost)
        ]

    def learn(
        self, data: Data, batches: Sequence[Indices], progress: float, workers: Workers
    ) -> dict[str, float]:
        """Step on each batch of rows, with this share of the stage done. Returns mean losses."""
        if not batches:
            return {}
        rate = rate_at(self._stage, progress)
        means = self._mean_inputs(data, np.concatenate(batches[:4])[:_MEAN_OVER])
        figures: list[list[float]] = []
        for batch in batches:
            shards = np.array_split(batch, min(self._stage.shards, len(batch)))
            jobs = [(data, rows, number, len(batch)) for number, rows in enumerate(shards)]
            figures += workers.map(self._find_gradient, jobs)
            steps = [(*gradients, len(shards), rate, means) for gradients in self._gradients]
            list(workers.map(_step, steps))
            self._learner.after_step()
        losses = np.sum(figures, axis=0) / len(batches)
        return {"rate": rate} | dict(zip(_FIGURES, losses.tolist(), strict=False))

    def state(self, prefix: str) -> Arrays:
        return {prefix + label: x for label, x in optimiser_state(self._blocks).items()}

    def restore(self, arrays: Arrays, prefix: str) -> None:
        own = {
            name.removeprefix(prefix): x for name, x in arrays.items() if name.startswith(prefix)
        }
        restore_optimisers(self._blocks, own)

    def _find_gradient(self, data: Data, rows: Indices, number: int, batch: int) -> list[float]:
        join_torch_threads()
        shard = Shard(data.take(rows), number, len(rows) / batch)
        return [shard.share * figure for figure in self._learner.find_gradient(shard)]

    def _mean_inputs(self, data: Data, rows: Indices) -> Means:
        if not self._stage.centring:
            return {}
        means = self._learner.mean_inputs(data.take(rows).boards[:_MEAN_OVER])
        found = zip(self._layers, means, strict=True)
        return {layer: torch.as_tensor(mean) for layer, mean in found if mean is not None}


def _step(block: Block, by_shard: list[Tensor], shards: int, rate: float, means: Means) -> None:
    join_torch_threads()
    block.step([gradients[:shards].sum(dim=0).contiguous() for gradients in by_shard], rate, means)


def value_descent(
    net: Net,
    stage: Stage,
    rules: Rules,
    hardware: Hardware,
    optimiser: Callable[..., Any] | None,
    own_loss: Callable[..., Any] | None = None,
) -> Descent[Examples]:
    """Moves the value network to the device. The pruner stays on the CPU."""
    net.to(hardware.device)
    if net.pruner:
        net.pruner.cpu()
    learner: Learner[Examples]
    if hardware.compiled:
        layers = [_arrays_of(layer) for layer in net.linears]
        activations = activations_by_layer(net.activation, len(net.hidden))
        loss = functools.partial(value_deltas, stage, rules)
        learner = CompiledLearner(
            net.encoding, layers, activations, loss, stage.shards, stage.sparsity
        )
    else:
        learner = AutogradLearner(net, stage, rules, hardware, own_loss)
    outputs = net.count_outputs() if own_loss else OUTCOMES
    blocks = blocks_of(net.value_network, stage, hardware.dtype, optimiser, outputs)
    return Descent(net.value_network, learner, blocks, stage)


def pruner_descent(pruner: PrunerNet, stage: Stage) -> Descent[Rankings]:
    stage = pruner_settings(stage, deep=pruner.middle is not None)
    layers = [_arrays_of(layer) for layer in pruner.linears]
    activations = activations_by_layer("relu2", len(layers) - 1)
    learner = CompiledLearner(RAW, layers, activations, distillation_deltas, stage.shards)
    return Descent(pruner, learner, blocks_of(pruner, stage, torch.float32), stage)


def _arrays_of(layer: nn.Linear) -> Layer:
    """They share the layer's memory."""
    bias = torch.zeros(0) if layer.bias is None else layer.bias
    return Layer(layer.weight.detach().numpy(), bias.detach().numpy())
