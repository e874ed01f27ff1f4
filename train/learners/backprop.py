"""Backpropagation through our own layers, compiled.

Four fifths of the inputs and over half of the activations are zero, and so is the derivative at a
unit that did not fire. So each of a layer's three products skips the zeros of one side.
"""

from typing import NamedTuple

import numpy as np

from bg.compiled.jit import inline, kernel
from bg.compiled.simd import Vector, convert, load, store, where, zeros
from bg.compiled.sparse import (
    TILE,
    Masks,
    Matrix,
    add_product,
    add_transposed_product,
    columns_of,
    padded,
    zero_matrix,
)
from bg.evaluation.outcomes import Floats
from bg.nn.encodings import ROW_SIZE, Counts
from bg.nn.network import RELU2, SIGMOID, activated

LINEAR = -1  # the last layer's activation
_LANES = 16


class Packed(NamedTuple):
    """A layer, laid out for the kernels."""

    weight: Matrix  # (outputs, inputs), for the way back
    transposed: Matrix  # (inputs, outputs), for the way forward
    bias: Floats
    activation: int


class Sums(NamedTuple):
    """A layer's gradient, for each shard."""

    weight: Floats  # (shards, inputs, outputs)
    bias: Floats  # (shards, outputs)

    @classmethod
    def of(cls, shards: int, inputs: int, outputs: int) -> "Sums":
        weight = zero_matrix(shards * padded(inputs), outputs).reshape(shards, padded(inputs), -1)
        return cls(weight, np.zeros((shards, padded(outputs)), np.float32))


class Scratch(NamedTuple):
    """Room for one thread to work on one layer."""

    masks: Masks
    passed_back: Matrix  # (TILE, inputs)

    @classmethod
    def of(cls, inputs: int) -> "Scratch":
        return cls(np.zeros(padded(inputs), np.int64), zero_matrix(TILE, inputs))


@kernel
def write_inputs(counts: Counts, scales: Floats, inputs: Matrix) -> None:
    for row in range(len(counts)):
        for first in range(0, columns_of(inputs), _LANES):
            whole = convert(load(counts, row * ROW_SIZE + first, _LANES), np.int32)
            scaled = convert(whole, np.float32) * load(scales, first, _LANES)
            store(inputs, row * inputs.shape[1] + first, scaled)


@kernel
def forward(
    transposed: Matrix,
    bias: Floats,
    activation: int,
    inputs: Matrix,
    outputs: Matrix,
    slopes: Matrix,
    masks: Masks,
) -> None:
    """Fill a row of `outputs` for each input, and of `slopes` with the activation's derivative."""
    stride = outputs.shape[1]
    for top in range(0, len(inputs), TILE):
        bottom = min(top + TILE, len(inputs))
        for row in range(top, bottom):
            for first in range(0, columns_of(outputs), _LANES):
                store(outputs, row * stride + first, load(bias, first, _LANES))
        add_product(inputs[top:bottom], transposed, outputs[top:bottom], masks)
        if activation == LINEAR:
            continue
        for place in range(top * stride, bottom * stride, _LANES):
            x = load(outputs, place, _LANES)
            y = activated(x, activation)
            store(outputs, place, y)
            store(slopes, place, _slope(x, y, activation))


@inline
def _slope(x: Vector, y: Vector, activation: int) -> Vector:
    """The derivative of y = activated(x)."""
    if activation == SIGMOID:
        return y * (1.0 - y)
    ones = zeros(np.float32, _LANES) + 1.0
    return where(x > 0.0, x + x if activation == RELU2 else ones, 0.0)


@kernel
def backward(
    weight: Matrix,
    inputs: Matrix,
    deltas: Matrix,
    slopes_below: Matrix,
    masks: Masks,
    passed_back: Matrix,
    weight_sums: Matrix,
    bias_sums: Floats,
) -> None:
    """From `deltas`, the loss's derivatives at this layer's sums, to its gradient.

    `slopes_below` become the deltas of the layer below. The first layer is given no rows of them.
    """
    _clear(weight_sums)
    _clear(bias_sums)
    for top in range(0, len(inputs), TILE):
        band = slice(top, min(top + TILE, len(inputs)))
        add_transposed_product(inputs[band], deltas[band], weight_sums, masks)
        _add_columns(deltas[band], bias_sums)
        if len(slopes_below):
            _clear(passed_back)
            add_product(deltas[band], weight, passed_back, masks)
            _multiply(slopes_below[band], passed_back)


@kernel
def transpose(matrix: Floats, out: Matrix) -> None:
    rows, columns = matrix.shape
    for top in range(0, rows, _LANES):  # a cache line of `out` at a time
        for column in range(columns):
            for row in range(top, min(top + _LANES, rows)):
                value = matrix.flat[np.uint64(row * columns + column)]
                out.flat[np.uint64(column * out.shape[1] + row)] = value


@inline
def _clear(array: Floats) -> None:
    for place in range(0, array.size, _LANES):
        store(array, place, zeros(np.float32, _LANES))


@inline
def _add_columns(matrix: Matrix, totals: Floats) -> None:
    for first in range(0, len(totals), TILE):
        sums = load(totals, first, TILE)
        for row in range(len(matrix)):
            sums += load(matrix, row * matrix.shape[1] + first, TILE)
        store(totals, first, sums)


@inline
def _multiply(matrix: Matrix, factors: Matrix) -> None:
    for place in range(0, matrix.size, _LANES):
        store(matrix, place, load(matrix, place, _LANES) * load(factors, place, _LANES))
