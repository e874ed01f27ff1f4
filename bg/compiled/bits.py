"""Single CPU instructions on 64-bit masks, for use inside kernels."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from bg.compiled.jit import inline


def _instruction(emit: Any) -> Callable[[int], int]:
    def typing(_: Any, mask: Any) -> Any:
        return types.int64(types.int64), lambda _, builder, __, args: emit(builder, args[0])

    compiled: Callable[[int], int] = intrinsic(typing)
    return compiled


_ZERO_ALLOWED = ir.IntType(1)(0)

widen = _instruction(lambda _, number: number)  # any integer as an int64; `int` keeps an int8 small
count_bits = _instruction(lambda builder, mask: builder.ctpop(mask))
lowest_bit = _instruction(lambda builder, mask: builder.cttz(mask, _ZERO_ALLOWED))
reverse_bits = _instruction(lambda builder, mask: builder.bitreverse(mask))
_leading_zeros = _instruction(lambda builder, mask: builder.ctlz(mask, _ZERO_ALLOWED))


@inline
def highest_bit(mask: int) -> int:
    """The index of the highest set bit, or 0 if there is none."""
    return 63 - _leading_zeros(mask | 1)


@inline
def up_to(bit: int) -> int:
    """A mask of bits 0 to `bit`."""
    return (2 << bit) - 1
