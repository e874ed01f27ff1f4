"""A network's weights, cut into blocks that can each take their step on another thread.

The cut depends on the network and the stage alone, never on the number of workers.
"""

import collections
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from bg.evaluation.outcomes import OUTCOMES
from bg.train.learners.optimisers import Optimiser, optimisers_for
from bg.train.learners.own_optimiser import OWN_STATE, OwnOptimiser
from bg.train.run.checkpoint import Arrays
from bg.train.run.config import Stage

SOAP_ROWS = 128  # SOAP takes a layer this many units at a time, as distributed Shampoo does
_NUMBER = "-number"  # in a version 2 checkpoint, marks optimiser state that is no tensor

Means = dict[nn.Linear, Tensor]  # the mean input of each layer, (inputs,)


class Piece(NamedTuple):
    """Some rows of a parameter."""

    parameter: Tensor
    rows: Any
    weights: Tensor  # a view of them

    @classmethod
    def of(cls, parameter: Tensor, rows: Any = ...) -> "Piece":
        return cls(parameter, rows, parameter.data[rows])


class Block(NamedTuple):
    pieces: list[Piece]
    optimisers: Sequence[Optimiser | OwnOptimiser]
    units: list[tuple[nn.Linear, Tensor, Tensor]]  # a layer, and its weights and biases in here
    cost: int  # roughly the time of a step

    @torch.no_grad()
    def step(self, gradients: Sequence[Tensor], rate: float, means: Means) -> None:
        """Step as if the inputs of each layer were centred on zero (LeCun et al., 1998).

        Inputs and activations are never negative, so much of a raw step only shifts a unit on all
        boards at once. Leaving that to the bias lets the weights learn what tells boards apart.
        """
        for piece, gradient in zip(self.pieces, gradients, strict=True):
            piece.weights.grad = gradient
        centred = [(w, b, means[layer]) for layer, w, b in self.units if layer in means]
        for weight, bias, mean in centred:  # from Wx + b to W(x - mean) + b'...
            assert weight.grad is not None and bias.grad is not None
            weight.grad.addr_(bias.grad, mean, alpha=-1)
            bias.addmv_(weight, mean)
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = rate
            optimiser.step()
        for weight, bias, mean in centred:  # ...and back
            bias.addmv_(weight, mean, alpha=-1)


def blocks_of(
    module: nn.Module,
    stage: Stage,
    dtype: torch.dtype,
    own: Callable[..., Any] | None = None,
    outputs: int = OUTCOMES,
) -> list[Block]:
    """A block for each linear layer, or part of one. A user's own optimiser takes all as one."""
    learned = [weights for weights in module.parameters() if weights.requires_grad]
    left: dict[Tensor, None] = dict.fromkeys(learned)  # a set that keeps its order
    heads = _heads(module, outputs)
    blocks = []
    for layer in module.modules():
        if isinstance(layer, nn.Linear) and layer.weight in left:
            parameters = [weights for weights in (layer.weight, layer.bias) if weights in left]
            for weights in parameters:
                del left[weights]
            size = (
                _soap_rows(layer) if stage.optimiser == "soap" and not own else layer.out_features
            )
            for first in range(0, layer.out_features, size):
                pieces = [Piece.of(weights, slice(first, first + size)) for weights in parameters]
                blocks.append(_block_of_layer(layer, pieces, stage, dtype, layer in heads))

    if left:
        pieces = [Piece.of(weights) for weights in left]
        views = [piece.weights for piece in pieces]
        blocks.append(Block(pieces, optimisers_for([], views, stage, dtype), units=[], cost=0))
    return blocks if own is None else [_as_one_block(blocks, own, stage.rate)]


def _heads(module: nn.Module, outputs: int) -> list[nn.Linear]:
    """The layers that give the outputs, by their widths. Auxiliary outputs may have their own."""
    layers = [layer for layer in module.modules() if isinstance(layer, nn.Linear)]
    narrow = [layer for layer in layers if layer.out_features <= OUTCOMES]
    auxiliary = [layer for layer in layers if layer.out_features in (outputs, outputs - OUTCOMES)]
    return narrow + auxiliary[-1:]


def _soap_rows(layer: nn.Linear) -> int:
    """Each block has its own covariance of the inputs, so a wide layer takes fewer blocks."""
    return SOAP_ROWS if layer.in_features <= 4 * SOAP_ROWS else layer.in_features // 2


def _block_of_layer(
    layer: nn.Linear, pieces: list[Piece], stage: Stage, dtype: torch.dtype, is_head: bool
) -> Block:
    """`pieces` are some rows of its weights, and then of its bias if that is learned."""
    weight = pieces[0].weights
    biases = [piece.weights for piece in pieces[1:]]
    units = [(layer, weight, bias) for bias in biases]
    if is_head:
        return Block(pieces, optimisers_for([], [weight, *biases], stage, dtype), units, cost=0)
    cost = weight.numel() * sum(weight.shape)
    return Block(pieces, optimisers_for([weight], biases, stage, dtype), units, cost)


def _as_one_block(blocks: list[Block], own: Callable[..., Any], rate: float) -> Block:
    pieces = [piece for block in blocks for piece in block.pieces]
    units = [unit for block in blocks for unit in block.units]
    optimiser = OwnOptimiser(own, [piece.weights for piece in pieces], rate)
    return Block(pieces, [optimiser], units, cost=0)


def optimiser_state(blocks: Sequence[Block]) -> Arrays:
    """Every optimiser's `state_dict`, as plain arrays. One that has never stepped has none."""
    arrays: Arrays = {}
    for optimiser, labels in _labelled(blocks):
        if isinstance(optimiser, OwnOptimiser):
            arrays |= optimiser.state(labels)
            continue
        for index, state in optimiser.state_dict()["state"].items():
            for key, value in state.items():
                arrays[f"{labels[index]}.{key}"] = value.numpy(force=True).copy()
    return arrays


def restore_optimisers(blocks: Sequence[Block], arrays: Arrays) -> None:
    """State that was made under another config is passed over."""
    for optimiser, labels in _labelled(blocks):
        if isinstance(optimiser, OwnOptimiser) and OWN_STATE in arrays:
            optimiser.restore(arrays, labels)
            continue
        state: dict[int, dict[str, Any]] = collections.defaultdict(dict)
        for name, array in arrays.items():
            label, _, key = name.rpartition(".")
            if label in labels:
                value = array.item() if key.endswith(_NUMBER) else torch.tensor(array)
                state[labels.index(label)][key.removesuffix(_NUMBER)] = value
        optimiser.load_state_dict({"state": state})


def _labelled(blocks: Sequence[Block]) -> Iterator[tuple[Optimiser | OwnOptimiser, list[str]]]:
    """Each optimiser, and a label for each of its tensors, such as `Muon.0.256x275`."""
    seen: collections.Counter[str] = collections.Counter()
    optimisers = [optimiser for block in blocks for optimiser in block.optimisers]
    for optimiser in optimisers:
        kind = type(optimiser.theirs if isinstance(optimiser, OwnOptimiser) else optimiser).__name__
        labels = []
        for group in optimiser.param_groups:
            for weights in group["params"]:
                labels.append(f"{kind}.{seen[kind]}.{'x'.join(map(str, weights.shape))}")
                seen[kind] += 1
        yield optimiser, labels
