"""Products of a matrix that is mostly zeros with a dense one, for use inside kernels.

A row of the product is a sum of the dense matrix's rows, one for each entry that is not zero. The
work goes tile by tile, so that those rows stay in the first-level cache however wide the matrices
are, and a row of a tile needs just one 64-bit mask to say where its entries are.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from bg.compiled.bits import lowest_bit
from bg.compiled.jit import inline
from bg.compiled.simd import (
    CACHE_LINE,
    HAS_AVX512,
    REGISTER_BYTES,
    aligned_zeros,
    bits,
    load,
    store,
    zeros,
)

Matrix: TypeAlias = NDArray[np.float32]  # made by `zero_matrix`, or a run of the rows of one
Masks: TypeAlias = NDArray[np.int64]  # room for one mask for each column of the sparse matrix

TILE = 64
# The columns that are summed at once. Half of the registers hold their sums.
_LANES = min(TILE, REGISTER_BYTES // 8)
# AVX-512 holds a tile's row in only four registers, and each sum would wait for the one before.
_TWO_SUMS = HAS_AVX512
# Rows a power of two apart would all compete for the same few sets of the cache.
_GAP = CACHE_LINE // 4


def padded(size: int) -> int:
    """Rounded up to whole tiles."""
    return size + -size % TILE


def zero_matrix(rows: int, columns: int) -> Matrix:
    """At least this large. Take `[:rows, :columns]` to read or write it from Python."""
    shape = padded(rows), padded(columns) + _GAP
    return aligned_zeros(shape[0] * shape[1], np.float32).reshape(shape)


@inline
def columns_of(matrix: Matrix) -> int:
    return int(matrix.shape[1] - _GAP)


@inline
def add_product(sparse: Matrix, dense: Matrix, out: Matrix, masks: Masks) -> None:
    """`out += sparse @ dense`, where `sparse` has at most TILE rows."""
    stride = sparse.shape[1]
    for first in range(0, columns_of(sparse), TILE):
        _mask_rows(sparse, first, masks)
        for left in range(0, columns_of(dense), _LANES):
            corner = first * dense.shape[1] + left
            for row in range(len(sparse)):
                place = row * out.shape[1] + left
                _add_rows(masks[row], sparse, row * stride + first, 1, dense, corner, out, place)


@inline
def add_transposed_product(sparse: Matrix, dense: Matrix, out: Matrix, masks: Masks) -> None:
    """`out += sparse.T @ dense`, where `sparse` has at most TILE rows."""
    stride = sparse.shape[1]
    for first in range(0, columns_of(sparse), TILE):
        _mask_columns(sparse, first, masks[first:])
    for left in range(0, columns_of(dense), _LANES):
        for column in range(columns_of(sparse)):
            place = column * out.shape[1] + left
            _add_rows(masks[column], sparse, column, stride, dense, left, out, place)


@inline
def _mask_rows(sparse: Matrix, first: int, masks: Masks) -> None:
    """Where each row of the tile that starts at this column is not zero."""
    for row in range(len(sparse)):
        masks[row] = bits(load(sparse, row * sparse.shape[1] + first, TILE) != 0.0)
    for row in range(len(sparse), TILE):
        masks[row] = 0


@inline
def _mask_columns(sparse: Matrix, first: int, masks: Masks) -> None:
    """The same for its columns: transpose the bits, by swapping ever smaller blocks."""
    _mask_rows(sparse, first, masks)
    low_bits = 0xFFFFFFFF
    for size in (32, 16, 8, 4, 2, 1):
        for block in range(0, TILE, 2 * size):
            for row in range(block, block + size):
                upper = np.uint64(row)
                lower = np.uint64(row + size)
                swapped = (masks[upper] >> size ^ masks[lower]) & low_bits
                masks[upper] ^= swapped << size
                masks[lower] ^= swapped
        low_bits ^= low_bits << size // 2


@inline
def _add_rows(
    mask: int,
    sparse: Matrix,
    start: int,
    step: int,
    dense: Matrix,
    corner: int,
    out: Matrix,
    place: int,
) -> None:
    """For each bit k, add row k of a dense tile times `sparse.flat[start + k * step]`."""
    if not mask:
        return
    sums = load(out, place, _LANES)
    others = zeros(np.float32, _LANES)
    while mask:
        k = lowest_bit(mask)
        mask &= mask - 1
        factor = sparse.flat[np.uint64(start + k * step)]
        sums += load(dense, corner + k * dense.shape[1], _LANES) * factor
        if _TWO_SUMS:
            sums, others = others, sums
    store(out, place, sums + others if _TWO_SUMS else sums)
