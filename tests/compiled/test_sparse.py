import numpy as np
import pytest

from bg.compiled.jit import kernel
from bg.compiled.sparse import add_product, add_transposed_product, padded, zero_matrix


@kernel
def both_products(sparse, dense, product, tall, transposed_product, masks):
    add_product(sparse, dense, product, masks)
    add_transposed_product(sparse, tall, transposed_product, masks)


def matrix_of(values):
    matrix = zero_matrix(*values.shape)
    matrix[: values.shape[0], : values.shape[1]] = values
    return matrix


@pytest.mark.parametrize("density", [0, 0.2, 1])
@pytest.mark.parametrize(("rows", "inner", "columns"), [(1, 1, 1), (64, 64, 64), (37, 275, 130)])
def test_sparse_products_add_what_numpy_finds(rows, inner, columns, density):
    rng = np.random.default_rng(rows)
    sparse = rng.integers(-9, 10, (rows, inner)) * (rng.random((rows, inner)) < density)
    dense = rng.integers(-9, 10, (inner, columns))
    tall = rng.integers(-9, 10, (rows, columns))
    product = matrix_of(np.ones((rows, columns)))
    transposed_product = matrix_of(np.ones((inner, columns)))
    both_products(
        matrix_of(sparse)[:rows],
        matrix_of(dense),
        product,
        matrix_of(tall),
        transposed_product,
        np.zeros(padded(inner), np.int64),
    )
    assert np.array_equal(product, matrix_of(1 + sparse @ dense))
    assert np.array_equal(transposed_product, matrix_of(1 + sparse.T @ tall))
