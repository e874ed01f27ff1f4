"""The network's forward pass, compiled. It gives the same answers as the trainer's torch model.

Most inputs and activations are zero, so a layer is a sum of some of its weight rows. Neighbours in
a batch are mostly plays of one roll, and so nearly alike, which pays twice. They go through four
at a time and share each row that is fetched. And the first layer is not summed afresh, but updated
from the board before them, like the accumulator of an NNUE (Nasu, 2018).

Rows are quantised: they are summed as 16-bit whole numbers, which SIMD multiplies twice as fast as
floats. Such sums are exact, so a board gets the same bits whatever its neighbours are.
"""

import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bg.compiled.bits import count_bits
from bg.compiled.jit import inline, kernel
from bg.compiled.simd import (
    Vector,
    bits,
    blend,
    convert,
    load,
    store,
    take,
    total,
    where,
    zeros,
)
from bg.engine.board import Boards, Indices
from bg.evaluation.outcomes import (
    OUTCOMES,
    WIN,
    BoardEvaluator,
    Floats,
    Outcomes,
    empty_outcomes,
    possible_mask,
)
from bg.nn.encodings import ROW_SIZE, Counts, Encoding, write_counts
from bg.nn.quantise import LENGTH, NARROW, TINY, WIDE, Layer, Quantised, Shorts, quantised

# `mixed` is relu2 in the first SQUARED_LAYERS layers and relu after them.
Activation: TypeAlias = Literal["relu2", "relu", "sigmoid", "mixed"]
ACTIVATIONS: tuple[Activation, ...] = ("relu2", "relu", "sigmoid", "mixed")
SQUARED_LAYERS = 3
# Kernels know an activation by its place in ACTIVATIONS.
RELU2 = ACTIVATIONS.index("relu2")
SIGMOID = ACTIVATIONS.index("sigmoid")

_GROUP = 4  # boards that go through together
_BLOCK = 32  # boards encoded at a time, few enough to stay in the first-level cache
# Row b lists the set bits of the byte b.
_SET_BITS = np.array([sorted(range(8), key=lambda i: ~b >> i & 1) for b in range(256)], np.int16)
_OUTCOME_BITS = (1 << np.arange(NARROW)).astype(np.int32)


class _Group(NamedTuple):
    """Room to work on a group of boards, with a row for each where they differ."""

    sums: NDArray[np.int32]  # of every layer
    values: Floats  # one layer's activations
    inputs: Shorts  # the same as whole numbers
    steps: Floats  # what an input of 1 stands for
    active: Shorts  # the inputs that are not zero, for any board
    factors: Shorts  # each board's values of those


def activations_by_layer(activation: Activation, layers: int) -> list[Activation]:
    if activation != "mixed":
        return [activation] * layers
    return ["relu2" if layer < SQUARED_LAYERS else "relu" for layer in range(layers)]


class Network(BoardEvaluator):
    def __init__(self, encoding: Encoding, activation: Activation, layers: Sequence[Layer]) -> None:
        self._quantised = quantised(encoding, layers)
        self._extended = encoding.extended
        names = activations_by_layer(activation, len(layers) - 1)
        self._activations = np.array([ACTIVATIONS.index(name) for name in names], np.int64)
        self._widest = int(self._quantised.widths.max())

    def estimate(self, boards: Boards) -> Outcomes:
        outcomes = empty_outcomes(len(boards))
        shape = (_GROUP, self._widest + NARROW)
        group = _Group(
            sums=np.zeros((_GROUP, len(self._quantised.biases)), np.int32),
            values=np.empty(shape, np.float32),
            inputs=np.empty(shape, np.int16),
            steps=np.empty(_GROUP, np.float32),
            active=np.empty(shape[1], np.int16),
            factors=np.empty(shape, np.int16),
        )
        counts = np.zeros((_BLOCK + 1, ROW_SIZE), np.uint8)
        _evaluate(
            boards, self._quantised, self._extended, self._activations, group, counts, outcomes
        )
        return outcomes


@inline
def _exp(x: Vector) -> Vector:
    """e^x to five digits, as a short series for e^(x/64) squared six times."""
    x = where(x > -40.0, where(x < 40.0, x, 40.0), -40.0) * (1 / 64)
    power = 1.0 + x * (1.0 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120)))))
    for _ in range(6):
        power *= power
    return power


@inline
def activated(x: Vector, activation: int) -> Vector:
    if activation == SIGMOID:
        x = 1.0 / (1.0 + _exp(0.0 - x))
    return where(x > 0.0, x * x if activation == RELU2 else x, 0.0)


@inline
def _write_changes(counts: Counts, row: int, boosts: Shorts, group: _Group) -> None:
    """The first layer's inputs: how each of the group differs from the row before them all."""
    for board in range(_GROUP):
        group.steps[board] = 1
        for first in range(0, len(boosts), NARROW):
            before = convert(load(counts, (row - 1) * ROW_SIZE + first, NARROW), np.int16)
            now = convert(load(counts, (row + board) * ROW_SIZE + first, NARROW), np.int16)
            change = (now - before) * load(boosts, first, NARROW)
            store(group.inputs, board * group.inputs.shape[1] + first, change)


@inline
def _weighted_sums(net: Quantised, group: _Group, board: int, unit: int) -> Vector:
    """From whole numbers back to what they stand for, for NARROW units."""
    sums = convert(load(group.sums, board * group.sums.shape[1] + unit, NARROW), np.float32)
    steps = load(net.steps, unit, NARROW) * group.steps[board]
    return sums * steps + load(net.biases, unit, NARROW)


@inline
def _activate(net: Quantised, activation: int, group: _Group, start: int, width: int) -> None:
    """Turn the sums of one layer into the inputs of the next."""
    stride = group.inputs.shape[1]
    for board in range(_GROUP):
        squares = zeros(np.float32, NARROW)
        for first in range(0, width, NARROW):
            x = activated(_weighted_sums(net, group, board, start + first), activation)
            store(group.values, board * stride + first, x)
            squares += x * x
        group.steps[board] = math.sqrt(total(squares) + TINY) * np.float32(1 / LENGTH)
    for board in range(_GROUP):
        scale = np.float32(1) / group.steps[board]
        for index in range(board * stride, board * stride + width, NARROW):
            whole = convert(load(group.values, index, NARROW) * scale + 0.5, np.int16)
            store(group.inputs, index, whole)


@inline
def _list_active(group: _Group, width: int) -> int:
    """List the inputs that any of the group has. By table, since a loop would mispredict."""
    count = 0
    stride = group.inputs.shape[1]
    for first in range(0, width, 8):
        a = load(group.inputs, first, 8)
        b = load(group.inputs, first + stride, 8)
        c = load(group.inputs, first + 2 * stride, 8)
        d = load(group.inputs, first + 3 * stride, 8)
        mask = bits(a | b | c | d != 0)
        lanes = load(_SET_BITS, 8 * mask, 8)
        store(group.active, count, lanes + first)
        for board, inputs in enumerate((a, b, c, d)):
            store(group.factors, board * stride + count, take(inputs, lanes))
        count += count_bits(mask)
    # Rows are added in pairs, so an odd one out gets a partner that counts for nothing.
    group.active[count] = 0
    for board in range(_GROUP):
        group.factors[board, count] = 0
    return count


def _row_adder(lanes: int) -> Callable[..., None]:
    """A kernel piece that sums weight rows for the strips of `lanes` columns from `left` on."""

    @inline
    def add_rows(
        matrix: Shorts, rows: int, left: int, right: int, group: _Group, count: int, start: int
    ) -> None:
        sums = group.sums
        factors = group.factors
        stride = group.factors.shape[1]
        for column in range(left, right, lanes):
            # The first layer goes on from the last board of the group before.
            before = load(sums, (_GROUP - 1) * sums.shape[1] + start + column, lanes)
            a = b = c = d = before if start == 0 else before * 0
            for index in range(0, count, 2):
                pair = np.uint32(index)  # unsigned, to skip the check for a negative index
                first = load(matrix, column * rows + group.active[pair] * lanes, lanes)
                second = load(matrix, column * rows + group.active[pair + 1] * lanes, lanes)
                a += blend(first, second, load(factors, index, 2))
                b += blend(first, second, load(factors, index + stride, 2))
                c += blend(first, second, load(factors, index + 2 * stride, 2))
                d += blend(first, second, load(factors, index + 3 * stride, 2))
            for board, result in enumerate((a, b, c, d)):
                store(sums, board * sums.shape[1] + start + column, result)

    return add_rows


_add_wide = _row_adder(WIDE)
_add_narrow = _row_adder(NARROW)


@inline
def _write_softmax(logits: Floats, possible: int, outcomes: Outcomes, row: int) -> None:
    highest = logits[WIN]
    for outcome in range(OUTCOMES):
        if possible >> outcome & 1:
            highest = max(highest, logits[outcome])
    allowed = load(_OUTCOME_BITS, 0, NARROW) & possible != 0
    odds = where(allowed, _exp(load(logits, 0, NARROW) - highest), 0.0)
    store(logits, 0, odds / total(odds))
    for outcome in range(OUTCOMES):
        outcomes[row, outcome] = logits[outcome]


@kernel
def _evaluate(
    boards: Boards,
    net: Quantised,
    extended: bool,
    activations: Indices,
    group: _Group,
    counts: Counts,
    outcomes: Outcomes,
) -> None:
    """Row 0 of `counts` is the board before a block. A last, short group fills with stale rows."""
    for row in range(0, len(boards), _GROUP):
        if row % _BLOCK == 0:
            for index in range(ROW_SIZE):
                counts[0, index] = counts[_BLOCK, index]
            write_counts(boards[row : row + _BLOCK], extended, counts[1:])
        _write_changes(counts, row % _BLOCK + 1, net.boosts, group)

        offset = 0  # of the layer's weights
        start = 0  # of its units
        for layer in range(1, len(net.widths)):
            matrix = net.weights[offset:]
            rows = net.widths[layer - 1]
            width = net.widths[layer]
            count = _list_active(group, rows)
            _add_wide(matrix, rows, 0, net.wide_columns[layer], group, count, start)
            _add_narrow(matrix, rows, net.wide_columns[layer], width, group, count, start)
            if layer < len(net.widths) - 1:
                _activate(net, activations[layer - 1], group, start, width)
                offset += rows * width
                start += width

        for board in range(min(_GROUP, len(boards) - row)):
            store(group.values, 0, _weighted_sums(net, group, board, start))
            possible = possible_mask(boards, row + board)
            _write_softmax(group.values[0], possible, outcomes, row + board)
