"""The network's forward pass, compiled. It gives the same answers as the trainer's torch model.

Two things make it fast. Most inputs and activations are zero, so a layer is a sum of a few weight
rows. And the boards of a batch are mostly plays of one roll, which differ in a few inputs, so the
first layer is updated from the board before.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bg.compiled.bits import count_bits
from bg.compiled.jit import inline, kernel
from bg.compiled.vectors import (
    HAS_AVX512,
    HAS_FLOAT16,
    Vector,
    aligned_zeros,
    bits,
    convert,
    load,
    store,
    total,
    where,
)
from bg.engine.board import Boards, Indices
from bg.evaluation.features import ROW_SIZE, Counts, Encoding, write_counts
from bg.evaluation.outcomes import OUTCOMES, Evaluator, Outcomes, empty_outcomes, possible_mask

Floats: TypeAlias = NDArray[np.float32]
Activation: TypeAlias = Literal["relu2", "relu", "sigmoid"]
ACTIVATIONS: tuple[Activation, ...] = ("relu2", "relu", "sigmoid")
_RELU2, _RELU, _SIGMOID = range(len(ACTIVATIONS))

_NARROW, _MEDIUM = 16, 64  # layers are padded to a multiple of _NARROW
_WIDE = 128 if HAS_AVX512 else 64  # as many sums as the registers hold
_BLOCK = 32  # boards encoded at a time, few enough to stay in the first-level cache
# With the first layer on this grid and whole-number inputs, its sums are exact in float32.
# So updating from the board before gives the same bits as starting afresh.
_GRID = 2.0**-18
# Row b lists the set bits of the byte b.
_SET_BITS = np.array([sorted(range(8), key=lambda i: ~b >> i & 1) for b in range(256)], np.int16)
_OUTCOME_BITS = (1 << np.arange(_NARROW)).astype(np.int32)


class Layer(NamedTuple):
    weight: Floats  # (outputs, inputs), as torch has it
    bias: Floats


class Network(Evaluator):
    def __init__(self, encoding: Encoding, activation: Activation, layers: Sequence[Layer]) -> None:
        self.encoding = encoding
        self._activation = ACTIVATIONS.index(activation)
        first = Layer(layers[0].weight * encoding.scales, layers[0].bias)
        layers = [Layer(*(np.rint(array / _GRID) * _GRID for array in first)), *layers[1:]]
        widths = [ROW_SIZE, *(-(-len(layer.bias) // _NARROW) * _NARROW for layer in layers)]
        self._widths = np.array(widths, np.int64)
        self._weights, self._biases = _pack(layers, widths)

    def estimate(self, boards: Boards) -> Outcomes:
        outcomes = empty_outcomes(len(boards))
        widest = int(self._widths.max()) + _MEDIUM
        counts = np.zeros((_BLOCK + 1, ROW_SIZE), np.uint8)
        sums = aligned_zeros(len(self._biases) + _MEDIUM + widest, np.float32)
        _evaluate(
            boards, self.encoding.extended, self._weights, self._biases, self._widths,
            self._activation, counts, sums[:-widest], sums[-widest:], np.empty(widest, np.int16),
            outcomes,
        )  # fmt: skip
        return outcomes


def _pack(layers: Sequence[Layer], widths: Sequence[int]) -> tuple[NDArray[Any], Floats]:
    """All weights in one array, a row for each input, and all biases in another.

    The kernel waits on the cache more than on arithmetic, so weights are float16. A CPU that cannot
    read those gets the same rounded values as float32.
    """
    shapes = list(pairwise(widths))
    size = sum(rows * columns for rows, columns in shapes)
    weights = aligned_zeros(size, np.float16 if HAS_FLOAT16 else np.float32)
    biases = aligned_zeros(sum(widths[1:]), np.float32)
    start = first_bias = 0
    for (weight, bias), (rows, columns) in zip(layers, shapes, strict=True):
        matrix = weights[start : start + rows * columns].reshape(rows, columns)
        matrix[: weight.shape[1], : len(bias)] = weight.astype(np.float16).T
        biases[first_bias : first_bias + len(bias)] = bias
        start, first_bias = start + rows * columns, first_bias + columns
    return weights.view(np.uint16) if HAS_FLOAT16 else weights, biases


@inline
def _exp(x: Vector) -> Vector:
    """e^x to five digits, as a short series for e^(x/64) squared six times."""
    x = where(x > -40.0, where(x < 40.0, x, 40.0), -40.0) * (1 / 64)
    power = 1.0 + x * (1.0 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120)))))
    for _ in range(6):
        power *= power
    return power


@inline
def _list_bits(mask: int, width: int, first: int, active: NDArray[np.int16], count: int) -> int:
    """Append the indices of a mask's set bits, by table: a loop over them would mispredict."""
    for shift in range(0, width, 8):
        byte = mask >> shift & 0xFF
        store(active, count, load(_SET_BITS, 8 * byte, 8) + (first + shift))
        count += count_bits(byte)
    return count


@inline
def _list_changes(counts: Counts, row: int, values: Floats, active: NDArray[np.int16]) -> int:
    """List the inputs that differ from the row before, and by how much."""
    count = 0
    for first in range(0, ROW_SIZE, _NARROW):
        now = load(counts, row * ROW_SIZE + first, _NARROW)
        before = load(counts, (row - 1) * ROW_SIZE + first, _NARROW)
        store(values, first, convert(now, np.float32) - convert(before, np.float32))
        count = _list_bits(bits(now != before), _NARROW, first, active, count)
    return count


@inline
def _activate(
    sums: Floats, start: int, width: int, activation: int, values: Floats, active: NDArray[np.int16]
) -> int:
    """List the units that fire, and their values."""
    count = 0
    for first in range(0, width, _NARROW):
        x = load(sums, start + first, _NARROW)
        if activation == _SIGMOID:
            x = 1.0 / (1.0 + _exp(0.0 - x))
        store(values, first, x * x if activation == _RELU2 else x)
        count = _list_bits(bits(x > 0.0), _NARROW, first, active, count)
    return count


def _row_adder(lanes: int) -> Callable[..., int]:
    """A kernel piece that sums weight rows for as many runs of `lanes` columns as fit."""

    @inline
    def add_rows(
        weights: NDArray[Any], matrix: int, width: int, column: int, values: Floats,
        active: NDArray[np.int16], count: int, base: Floats, sums: Floats, start: int,
    ) -> int:  # fmt: skip
        while column + lanes <= width:
            running = load(base, start + column, lanes)
            for index in range(count):
                row = np.uint16(active[index])
                running += load(weights, matrix + row * width + column, lanes) * values[row]
            store(sums, start + column, running)
            column += lanes
        return column

    return add_rows


_add_wide, _add_medium, _add_narrow = map(_row_adder, (_WIDE, _MEDIUM, _NARROW))


@inline
def _write_softmax(sums: Floats, start: int, possible: int, outcomes: Outcomes, row: int) -> None:
    allowed = load(_OUTCOME_BITS, 0, _NARROW) & possible != 0
    highest = sums[start]
    for outcome in range(1, OUTCOMES):
        if possible >> outcome & 1:
            highest = max(highest, sums[start + outcome])
    odds = where(allowed, _exp(load(sums, start, _NARROW) - highest), 0.0)
    store(sums, start, odds / total(odds))
    for outcome in range(OUTCOMES):
        outcomes[row, outcome] = sums[start + outcome]


@kernel
def _evaluate(
    boards: Boards, extended: bool, weights: NDArray[Any], biases: Floats, widths: Indices,
    activation: int, counts: Counts, sums: Floats, values: Floats, active: NDArray[np.int16],
    outcomes: Outcomes,
) -> None:  # fmt: skip
    """`sums` has every layer's units end to end. Row 0 of `counts` is the board before a block."""
    for unit in range(widths[1]):
        sums[unit] = biases[unit]
    for row in range(len(boards)):
        if row % _BLOCK == 0:
            for index in range(ROW_SIZE):
                counts[0, index] = counts[_BLOCK, index]
            write_counts(boards[row : row + _BLOCK], extended, counts[1:])
        count = _list_changes(counts, row % _BLOCK + 1, values, active)
        matrix = start = 0
        for layer in range(1, len(widths)):
            width = widths[layer]
            base = sums if layer == 1 else biases
            at = _add_wide(weights, matrix, width, 0, values, active, count, base, sums, start)
            at = _add_medium(weights, matrix, width, at, values, active, count, base, sums, start)
            _add_narrow(weights, matrix, width, at, values, active, count, base, sums, start)
            if layer < len(widths) - 1:
                count = _activate(sums, start, width, activation, values, active)
                matrix, start = matrix + widths[layer - 1] * width, start + width
        _write_softmax(sums, start, possible_mask(boards, row), outcomes, row)
