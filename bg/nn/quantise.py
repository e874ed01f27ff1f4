"""Quantisation: a network's weights as 16-bit whole numbers, laid out for the SIMD kernel.

This is the one place that decides how a layer is cut into strips: runs of columns whose sums fit
in the CPU's registers. Each strip lies together in memory, with a row for every input.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bg.compiled.simd import HAS_AVX512, aligned_zeros, blend_order
from bg.engine.board import Indices
from bg.evaluation.outcomes import Floats
from bg.nn.encodings import Encoding

Shorts: TypeAlias = NDArray[np.int16]

NARROW = 16  # the columns of a narrow strip; layers are padded to a multiple of this
WIDE = 64 if HAS_AVX512 else NARROW
# A unit's weights, and a layer's inputs, are scaled to this length as vectors. Then each number
# fits in 16 bits, and no sum of their products can overflow 32.
LENGTH = 32_000
TINY = np.float32(1e-24)  # added to a squared length, so that it is never zero
_ONE = 127  # what a first-layer input of one becomes; a count of 255 must still fit


class Layer(NamedTuple):
    weight: Floats  # (outputs, inputs), as torch has it
    bias: Floats


class Quantised(NamedTuple):
    """A network as the kernel reads it. Arrays hold layer after layer."""

    widths: Indices  # of the inputs and of each layer, with padding
    wide_columns: Indices  # for each of those, how many lie in wide strips; the rest are narrow
    boosts: Shorts  # by input: turns its count into a whole number on the scale of _ONE
    weights: Shorts  # strip after strip
    steps: Floats  # by unit: what a weight of 1 stands for
    biases: Floats


def quantised(encoding: Encoding, layers: Sequence[Layer]) -> Quantised:
    boosts = _padded(_boosts(encoding))
    strips = []
    steps = []
    biases = []
    wide_columns = [0]
    for (whole, step), layer in zip(_rounded(encoding, layers), layers, strict=True):
        matrix = _padded(whole.T)
        width = matrix.shape[1]
        wide = width - width % WIDE
        strip_starts = [*range(0, wide, WIDE), *range(wide, width, NARROW)]
        for strip in np.hsplit(matrix, strip_starts[1:]):
            strips.append(strip[:, blend_order(strip.shape[1]).argsort()])
        wide_columns.append(wide)
        steps.append(_padded(step))
        biases.append(_padded(layer.bias))

    weights = aligned_zeros(sum(strip.size for strip in strips), np.int16)
    np.concatenate(strips, axis=None, out=weights)
    return Quantised(
        widths=np.array([len(boosts), *map(len, biases)], np.int64),
        wide_columns=np.array(wide_columns, np.int64),
        boosts=boosts,
        weights=weights,
        steps=np.concatenate(steps, dtype=np.float32),
        biases=np.concatenate(biases, dtype=np.float32),
    )


def dequantised(encoding: Encoding, layers: Sequence[Layer]) -> list[Layer]:
    """The weights that really play. In a rare position, those as trained answer 0.004 apart."""
    weights = [whole * step[:, None] for whole, step in _rounded(encoding, layers)]
    weights[0] *= _boosts(encoding) / encoding.scales
    return [Layer(weight, layer.bias) for weight, layer in zip(weights, layers, strict=True)]


def _boosts(encoding: Encoding) -> Shorts:
    return np.ceil(encoding.scales * _ONE).astype(np.int16)


def _rounded(encoding: Encoding, layers: Sequence[Layer]) -> list[tuple[Shorts, Floats]]:
    """Each layer's whole numbers, (outputs, inputs), and what 1 stands for in each unit."""
    first = layers[0].weight * (encoding.scales / _boosts(encoding)).astype(np.float32)
    rounded = []
    for weight in (first, *(layer.weight for layer in layers[1:])):
        step = np.sqrt(np.square(weight).sum(axis=1) + TINY) / LENGTH
        rounded.append((np.rint(weight / step[:, None]).astype(np.int16), step))
    return rounded


def _padded(array: NDArray[Any]) -> NDArray[Any]:
    padded = np.zeros([size + -size % NARROW for size in array.shape], array.dtype)
    padded[tuple(map(slice, array.shape))] = array
    return padded
