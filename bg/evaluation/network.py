"""The network's forward pass, compiled. It gives the same answers as the trainer's torch model.

Most inputs and activations are zero, so a layer is a sum of some of its weight rows. Neighbours in
a batch are mostly plays of one roll, and so nearly alike, which pays twice. They go through four
at a time and share each row that is fetched. And the first layer is not summed afresh, but updated
from the board before them.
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
from bg.evaluation.outcomes import OUTCOMES, WIN, Evaluator, Outcomes, empty_outcomes, possible_mask

Floats: TypeAlias = NDArray[np.float32]
Active: TypeAlias = NDArray[np.int16]  # the inputs of a layer that are not zero
Activation: TypeAlias = Literal["relu2", "relu", "sigmoid"]
ACTIVATIONS: tuple[Activation, ...] = ("relu2", "relu", "sigmoid")
_RELU2, _RELU, _SIGMOID = range(len(ACTIVATIONS))

_GROUP = 4  # boards that go through together
_NARROW = 16  # layers are padded to a multiple of this
_WIDE = 64 if HAS_AVX512 else _NARROW  # columns for which a group's sums fit in the registers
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
        self._widths, self._widest = np.array(widths, np.int64), max(widths)
        self._weights, self._biases = _pack(layers, widths)

    def estimate(self, boards: Boards) -> Outcomes:
        outcomes = empty_outcomes(len(boards))
        counts = np.zeros((_BLOCK + 1, ROW_SIZE), np.uint8)
        sums = aligned_zeros(_GROUP * len(self._biases), np.float32).reshape(_GROUP, -1)
        values = aligned_zeros(_GROUP * self._widest, np.float32).reshape(_GROUP, -1)
        _evaluate(
            boards, self.encoding.extended, self._weights, self._biases, self._widths,
            self._activation, counts, sums, values, np.empty(self._widest, np.int16), outcomes,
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
def _list_bits(mask: int, first: int, active: Active, count: int) -> int:
    """Append the indices of a mask's set bits, by table: a loop over them would mispredict."""
    for shift in range(0, _NARROW, 8):
        byte = mask >> shift & 0xFF
        store(active, count, load(_SET_BITS, 8 * byte, 8) + (first + shift))
        count += count_bits(byte)
    return count


@inline
def _list_changes(counts: Counts, row: int, values: Floats, active: Active) -> int:
    """List the inputs in which any of the group differs from the row before it, and by how much."""
    count = 0
    for first in range(0, ROW_SIZE, _NARROW):
        before = convert(load(counts, (row - 1) * ROW_SIZE + first, _NARROW), np.float32)
        changed = 0
        for board in range(_GROUP):
            now = convert(load(counts, (row + board) * ROW_SIZE + first, _NARROW), np.float32)
            store(values, board * values.shape[1] + first, now - before)
            changed |= bits(now != before)
        count = _list_bits(changed, first, active, count)
    return count


@inline
def _activate(
    sums: Floats, start: int, width: int, activation: int, values: Floats, active: Active
) -> int:
    """List the units that fire for any of the group, and their values."""
    count = 0
    for first in range(0, width, _NARROW):
        fired = 0
        for board in range(_GROUP):
            x = load(sums, board * sums.shape[1] + start + first, _NARROW)
            x = 1.0 / (1.0 + _exp(0.0 - x)) if activation == _SIGMOID else where(x > 0.0, x, 0.0)
            store(values, board * values.shape[1] + first, x * x if activation == _RELU2 else x)
            fired |= bits(x > 0.0)
        count = _list_bits(fired, first, active, count)
    return count


def _row_adder(lanes: int) -> Callable[..., int]:
    """A kernel piece that sums weight rows for as many runs of `lanes` columns as fit."""

    @inline
    def add_rows(
        matrix: NDArray[Any], width: int, column: int, values: Floats, active: Active,
        base: Floats, sums: Floats, start: int,
    ) -> int:  # fmt: skip
        while column + lanes <= width:
            a = b = c = d = load(base, start + column, lanes)
            for index in range(len(active)):
                row = np.uint16(active[index])  # unsigned, to skip the check for a negative index
                weights = load(matrix, row * width + column, lanes)
                a += weights * values[0, row]
                b += weights * values[1, row]
                c += weights * values[2, row]
                d += weights * values[3, row]
            for board, result in enumerate((a, b, c, d)):
                store(sums, board * sums.shape[1] + start + column, result)
            column += lanes
        return column

    return add_rows


_add_wide, _add_narrow = _row_adder(_WIDE), _row_adder(_NARROW)


@inline
def _write_softmax(logits: Floats, possible: int, outcomes: Outcomes, row: int) -> None:
    highest = logits[WIN]
    for outcome in range(OUTCOMES):
        if possible >> outcome & 1:
            highest = max(highest, logits[outcome])
    allowed = load(_OUTCOME_BITS, 0, _NARROW) & possible != 0
    odds = where(allowed, _exp(load(logits, 0, _NARROW) - highest), 0.0)
    store(logits, 0, odds / total(odds))
    for outcome in range(OUTCOMES):
        outcomes[row, outcome] = logits[outcome]


@kernel
def _evaluate(
    boards: Boards, extended: bool, weights: NDArray[Any], biases: Floats, widths: Indices,
    activation: int, counts: Counts, sums: Floats, values: Floats, active: Active,
    outcomes: Outcomes,
) -> None:  # fmt: skip
    """A row of `sums` has one board's units, layer after layer.

    Row 0 of `counts` is the board before a block. A last, short group fills up with stale rows.
    """
    for unit in range(widths[1]):
        sums[-1, unit] = biases[unit]
    for row in range(0, len(boards), _GROUP):
        if row % _BLOCK == 0:
            for index in range(ROW_SIZE):
                counts[0, index] = counts[_BLOCK, index]
            write_counts(boards[row : row + _BLOCK], extended, counts[1:])
        count = _list_changes(counts, row % _BLOCK + 1, values, active)
        offset = start = 0
        for layer in range(1, len(widths)):
            matrix, width, rows = weights[offset:], widths[layer], active[:count]
            base = sums[-1] if layer == 1 else biases
            column = _add_wide(matrix, width, 0, values, rows, base, sums, start)
            _add_narrow(matrix, width, column, values, rows, base, sums, start)
            if layer < len(widths) - 1:
                count = _activate(sums, start, width, activation, values, active)
                offset, start = offset + widths[layer - 1] * width, start + width
        for board in range(min(_GROUP, len(boards) - row)):
            possible = possible_mask(boards, row + board)
            _write_softmax(sums[board, start:], possible, outcomes, row + board)
