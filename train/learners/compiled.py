"""The compiled learner, for our own layers on a CPU. `autograd.py` is its plain twin, and its test.

It needs no torch: it reads the weights, and writes their gradient, as numpy arrays.
"""

import threading
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from bg.compiled.sparse import Matrix, padded, zero_matrix
from bg.engine.board import Boards
from bg.evaluation.outcomes import Floats
from bg.nn.encodings import ROW_SIZE, Encoding, write_counts
from bg.nn.network import ACTIVATIONS, Activation
from bg.nn.quantise import Layer
from bg.train.learners import backprop
from bg.train.learners.deltas import add_sparsity_deltas
from bg.train.learners.learner import Data, Figures, Learner, Shard


class CompiledLearner(Learner[Data]):
    def __init__(
        self,
        encoding: Encoding,
        layers: Sequence[Layer],
        activations: Sequence[Activation],
        loss: Callable[[Data, Matrix, float, Matrix], Figures],
        shards: int,
        sparsity: float = 0.0,
    ) -> None:
        """`layers` are the very arrays that the optimisers change. A bias may be empty.

        `loss(data, outputs, share, deltas)` writes its derivative at each output into `deltas`.
        """
        self._extended = encoding.extended
        self._scales = np.pad(encoding.scales, (0, ROW_SIZE - encoding.size))
        self._layers = layers
        self._loss = loss
        self._sparsity = sparsity
        self._widths = [encoding.size, *(len(layer.weight) for layer in layers)]
        self._tape = _Tape(self._widths)
        codes = [*map(ACTIVATIONS.index, activations), backprop.LINEAR]
        self._packed = [
            backprop.Packed(
                weight=zero_matrix(outputs, inputs),
                transposed=zero_matrix(inputs, outputs),
                bias=np.zeros(padded(outputs), np.float32),
                activation=code,
            )
            for (inputs, outputs), code in zip(pairwise(self._widths), codes, strict=True)
        ]
        # The kernels add up a layer's gradient transposed, so the optimisers are given views.
        self._sums = [backprop.Sums.of(shards, *sizes) for sizes in pairwise(self._widths)]
        self.gradients = []
        for layer, sums in zip(layers, self._sums, strict=True):
            outputs, inputs = layer.weight.shape
            self.gradients.append(sums.weight[:, :inputs, :outputs].transpose(0, 2, 1))
            if len(layer.bias):
                self.gradients.append(sums.bias[:, :outputs])
        self.after_step()

    def find_gradient(self, shard: Shard[Data]) -> Figures:
        values = self._forward(shard.data.boards)
        deltas = self._tape.deltas
        figures = self._loss(shard.data, values[-1], shard.share, deltas[-1])
        for number in reversed(range(len(self._layers))):
            if number == 0 and self._sparsity:
                scale = self._sparsity * shard.share / (len(values[1]) * self._widths[1])
                add_sparsity_deltas(values[1], scale, deltas[0])
            backprop.backward(
                self._packed[number].weight,
                values[number],
                deltas[number],
                deltas[number - 1] if number else deltas[0][:0],
                *self._tape.scratch[number],
                self._sums[number].weight[shard.number],
                self._sums[number].bias[shard.number],
            )
        return figures

    def mean_inputs(self, boards: Boards) -> list[Floats | None]:
        inputs = zip(self._forward(boards)[:-1], self._widths, strict=False)
        return [values.mean(axis=0)[:width] for values, width in inputs]

    def after_step(self) -> None:
        for number, (layer, packed) in enumerate(zip(self._layers, self._packed, strict=True)):
            outputs, inputs = layer.weight.shape
            backprop.transpose(layer.weight, packed.transposed)
            packed.bias[: len(layer.bias)] = layer.bias
            if number:  # nothing is passed back through the first layer
                packed.weight[:outputs, :inputs] = layer.weight

    def _forward(self, boards: Boards) -> list[Matrix]:
        """Each layer's inputs, and then the last one's outputs."""
        tape = self._tape
        tape.make_room(len(boards))
        values = [matrix[: len(boards)] for matrix in tape.values]
        counts = tape.counts[: len(boards)]
        write_counts(boards, self._extended, counts)
        backprop.write_inputs(counts, self._scales, values[0])
        for number, layer in enumerate(self._packed):
            backprop.forward(
                layer.transposed,
                layer.bias,
                layer.activation,
                values[number],
                values[number + 1],
                tape.deltas[number],
                tape.scratch[number].masks,
            )
        return values


class _Tape(threading.local):
    """What the way forward keeps for the way back. Each thread has its own."""

    def __init__(self, widths: Sequence[int]) -> None:
        self._widths = widths
        self._capacity = 0
        self.scratch = [backprop.Scratch.of(inputs) for inputs in widths[:-1]]

    def make_room(self, rows: int) -> None:
        if rows > self._capacity:
            self._capacity = padded(rows)
            self.counts = np.empty((self._capacity, ROW_SIZE), np.uint8)
            self.values = [zero_matrix(rows, width) for width in self._widths]
            self.deltas = [zero_matrix(rows, width) for width in self._widths[1:]]
