"""SIMD vectors: short, fixed-width values that live in CPU registers, for use inside kernels.

numba keeps arrays in memory, even tiny ones. A `Vector` is a plain value instead. It takes the
usual operators lane by lane, with another vector or with a number, and LLVM maps it to whatever
the CPU has: AVX-512, AVX2, SSE2 or NEON. Nothing here knows about backgammon.
"""

import operator
import platform
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

from bg.compiled.fingerprint import cpu_features

Vector: TypeAlias = Any

_FEATURES = cpu_features()
HAS_AVX512 = "+avx512bw" in _FEATURES
_HAS_AVX2 = "+avx2" in _FEATURES
_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
CACHE_LINE = 64

# What all the vector registers hold together.
if HAS_AVX512:
    REGISTER_BYTES = 2048
elif _HAS_AVX2 or not _IS_X86:  # or NEON
    REGISTER_BYTES = 512
else:
    REGISTER_BYTES = 256

_I32 = ir.IntType(32)
_I64 = ir.IntType(64)
# x86's instruction for `blend`, and the lanes that it gives.
if HAS_AVX512:
    _BLEND = "avx512.pmaddw.d.512"
    _BLEND_LANES = 16
elif _HAS_AVX2:
    _BLEND = "avx2.pmadd.wd"
    _BLEND_LANES = 8
else:
    _BLEND = "sse2.pmadd.wd"
    _BLEND_LANES = 4


def aligned_zeros(size: int, dtype: DTypeLike) -> NDArray[Any]:
    """An array that starts on a cache line, so that no vector load straddles two."""
    length = size * np.dtype(dtype).itemsize
    raw = np.zeros(length + CACHE_LINE, np.uint8)
    start = -raw.__array_interface__["data"][0] % CACHE_LINE
    return raw[start : start + length].view(dtype)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, lane: Any, width: int) -> None:
        self.lane = lane
        self.width = width
        self.is_float = isinstance(lane, types.Float)
        super().__init__(f"Vector({lane} x {width})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        lane = manager.lookup(kind.lane).get_value_type()
        super().__init__(manager, kind, ir.VectorType(lane, kind.width))


def _address(context: Any, builder: Any, kind: Any, array: Any, start: Any, vector: Any) -> Any:
    view = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for index in (start, builder.add(start, _I64(vector.count - 1))):
            cgutils.do_boundscheck(context, builder, index, view.nitems)
    return builder.bitcast(builder.gep(view.data, [start]), vector.as_pointer())


def _as_vector(context: Any, builder: Any, value: Any, given: Any, kind: _VectorType) -> Any:
    """A vector as it is, or a number repeated in every lane."""
    if isinstance(given, _VectorType):
        return value
    empty = context.get_value_type(kind)(ir.Undefined)
    first = builder.insert_element(empty, context.cast(builder, value, given, kind.lane), _I32(0))
    return _pick(builder, [0] * kind.width, first)


def _pick(builder: Any, lanes: Sequence[int], *vectors: Any) -> Any:
    """These lanes of one vector, or of two laid end to end."""
    chosen = ir.VectorType(_I32, len(lanes))(list(lanes))
    return builder.shuffle_vector(vectors[0], vectors[-1], chosen)


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, start: Any, width: Any) -> Any:
    """`array.flat[start : start + width]`, for a constant width."""
    if not isinstance(width, types.IntegerLiteral) or array.layout != "C":
        return None
    kind = _VectorType(array.dtype, width.literal_value)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        address = _address(context, builder, array, args[0], args[1], context.get_value_type(kind))
        return builder.load(address, align=1)

    return kind(array, types.int64, width), emit


@intrinsic(prefer_literal=True)
def zeros(_: Any, dtype: Any, width: Any) -> Any:
    """A vector of zeros, of a constant width."""
    if not isinstance(width, types.IntegerLiteral):
        return None
    kind = _VectorType(dtype.instance_type, width.literal_value)
    return kind(dtype, width), lambda context, *_: context.get_value_type(kind)(None)


@intrinsic
def store(_: Any, array: Any, start: Any, vector: Any) -> Any:
    """`array.flat[start : start + width] = vector`, for lanes of the array's item size."""
    if array.layout != "C" or array.dtype.bitwidth != vector.lane.bitwidth:
        return None

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        address = _address(context, builder, array, args[0], args[1], args[2].type)
        builder.store(args[2], address, align=1)

    return types.void(array, types.int64, vector), emit


@intrinsic
def convert(_: Any, vector: Any, dtype: Any) -> Any:
    """Integer lanes as wider integers or as floats, or float lanes cut to integers."""
    kind = _VectorType(dtype.instance_type, vector.width)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        if vector.is_float:
            change = builder.fptosi
        elif kind.is_float:
            change = builder.sitofp
        else:
            change = builder.sext if vector.lane.signed else builder.zext
        return change(args[0], context.get_value_type(kind))

    return kind(vector, dtype), emit


def blend_order(width: int) -> NDArray[np.int64]:
    """The input lane that each lane of a `blend` comes from. x86 interleaves 8 lanes at a time."""
    lanes = np.arange(width)
    if not _IS_X86 or width == _BLEND_LANES:
        return lanes
    return lanes.reshape(-1, _BLEND_LANES // 4, 2, 4).swapaxes(1, 2).ravel()


@intrinsic
def blend(_: Any, first: Any, second: Any, factors: Any) -> Any:
    """`first * factors[0] + second * factors[1]`, from int16 lanes to int32 in `blend_order`.

    x86 does both products and the sum in one instruction, once the two vectors are interleaved.
    """
    width = first.width

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        if not _IS_X86:
            products = []
            for side in (0, 1):
                operands = args[side], _pick(builder, [side] * width, args[2])
                wide = (builder.sext(value, ir.VectorType(_I32, width)) for value in operands)
                products.append(builder.mul(*wide))
            return builder.add(*products)
        repeated = _pick(builder, [0, 1] * _BLEND_LANES, args[2])
        kind = ir.FunctionType(ir.VectorType(_I32, _BLEND_LANES), [repeated.type] * 2)
        instruction = cgutils.get_or_insert_function(builder.module, kind, f"llvm.x86.{_BLEND}")
        pairs = blend_order(width)[:, None] + np.array([0, width])
        parts = [
            builder.call(instruction, [_pick(builder, lanes, *args[:2]), repeated])
            for lanes in pairs.reshape(-1, 2 * _BLEND_LANES).tolist()
        ]
        while len(parts) > 1:
            both = range(2 * parts[0].type.count)
            parts = [_pick(builder, both, *parts[i : i + 2]) for i in range(0, len(parts), 2)]
        return parts[0]

    return _VectorType(types.int32, width)(first, second, factors), emit


@intrinsic
def take(_: Any, vector: Any, lanes: Any) -> Any:
    """`vector[lanes]`, for as many lanes as the vector has."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        result = args[0]
        for lane in map(_I32, range(vector.width)):  # LLVM sees one shuffle in this
            value = builder.extract_element(args[0], builder.extract_element(args[1], lane))
            result = builder.insert_element(result, value, lane)
        return result

    return vector(vector, lanes), emit


@intrinsic
def bits(_: Any, condition: Any) -> Any:
    """A comparison's lanes as a mask: bit i is set where lane i is true."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(condition.width)), _I64)

    return types.int64(condition), emit


@intrinsic
def where(_: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    """Lanes of the vector `chosen` where the condition holds, else of `otherwise`."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.select(
            args[0], args[1], _as_vector(context, builder, args[2], otherwise, chosen)
        )

    return chosen(condition, chosen, otherwise), emit


@intrinsic
def roots(_: Any, vector: Any) -> Any:
    """The square root of each float32 lane."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        kind = ir.FunctionType(args[0].type, [args[0].type])
        name = f"llvm.sqrt.v{vector.width}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return vector(vector), emit


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes, by adding halves. The width is a power of two."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        add = builder.fadd if vector.is_float else builder.add
        value = args[0]
        width = vector.width
        while width := width // 2:
            value = add(*(_pick(builder, range(i, i + width), value) for i in (0, width)))
        return builder.extract_element(value, _I32(0))

    return vector.lane(vector), emit


_COMPARISONS = {operator.gt: ">", operator.lt: "<", operator.ne: "!="}
_ARITHMETIC = {  # Python's operators -> LLVM's instructions for integers and for floats
    (operator.add, operator.iadd): ("add", "fadd"),
    (operator.sub, operator.isub): ("sub", "fsub"),
    (operator.mul, operator.imul): ("mul", "fmul"),
    (operator.truediv,): (None, "fdiv"),
    (operator.and_, operator.iand): ("and_", None),
    (operator.or_, operator.ior): ("or_", None),
    (operator.rshift,): ("lshr", None),
}


def _define(operation: Any, for_integers: Any, for_floats: Any) -> None:
    """Teach numba one operator, between two vectors or a vector and a number."""
    compares = operation in _COMPARISONS

    def signature(left: Any, right: Any) -> Any:
        kinds = {kind for kind in (left, right) if isinstance(kind, _VectorType)}
        if len(kinds) != 1:
            return None
        kind = kinds.pop()
        return _VectorType(types.boolean, kind.width) if compares else kind

    def emit(context: Any, builder: Any, call: Any, args: Any) -> Any:
        kind = next(kind for kind in call.args if isinstance(kind, _VectorType))
        a, b = (_as_vector(context, builder, args[i], call.args[i], kind) for i in (0, 1))
        if compares:
            compare = builder.fcmp_ordered if kind.is_float else builder.icmp_signed
            return compare(_COMPARISONS[operation], a, b)
        if kind.is_float:  # "contract" lets a multiply and an add fuse
            return getattr(builder, for_floats)(a, b, flags=["contract"])
        return getattr(builder, for_integers)(a, b)

    type_callable(operation)(lambda _: signature)
    lower_builtin(operation, _VectorType, _VectorType)(emit)
    lower_builtin(operation, _VectorType, types.Number)(emit)
    lower_builtin(operation, types.Number, _VectorType)(emit)


for _operation in _COMPARISONS:
    _define(_operation, None, None)
for _operations, _instructions in _ARITHMETIC.items():
    for _operation in _operations:
        _define(_operation, *_instructions)
