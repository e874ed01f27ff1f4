"""Writing an ONNX graph as arithmetic on arrays."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import onnx
from numpy.typing import ArrayLike

Operand: TypeAlias = "Value | ArrayLike"


class Graph:
    """The nodes and constants so far."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, dtype: type, *row_shape: int) -> "Value":
        self.inputs.append(_batch(name, dtype, row_shape))
        return Value(self, name)

    def constant(self, array: ArrayLike, dtype: type = np.float32) -> "Value":
        name = f"constant_{len(self.constants)}"
        self.constants.append(onnx.numpy_helper.from_array(np.asarray(array, dtype), name))
        return Value(self, name)

    def apply(self, operator: str, *operands: Operand, **attributes: Any) -> "Value":
        """Add a node. Plain numbers and arrays become float32 constants."""
        inputs = [(x if isinstance(x, Value) else self.constant(x)).name for x in operands]
        name = f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(onnx.helper.make_node(operator, inputs, [name], **attributes))
        return Value(self, name)

    def include(self, other: onnx.GraphProto, given: "Value") -> "Value":
        """Apply a graph of one input and one output. Its names must differ from this one's."""
        self._rename(given, other.input[0].name)
        self.nodes.extend(other.node)
        self.constants.extend(other.initializer)
        return Value(self, other.output[0].name)

    def finished(self, output: "Value", name: str, *row_shape: int) -> onnx.GraphProto:
        self._rename(output, name)
        outputs = [_batch(name, np.float32, row_shape)]
        return onnx.helper.make_graph(self.nodes, "gammon", self.inputs, outputs, self.constants)

    def _rename(self, value: "Value", name: str) -> None:
        self.nodes.append(onnx.helper.make_node("Identity", [value.name], [name]))


def _batch(name: str, dtype: type, row_shape: tuple[int, ...]) -> onnx.ValueInfoProto:
    kind = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return onnx.helper.make_tensor_value_info(name, kind, ["n", *row_shape])


@dataclass(frozen=True)
class Value:
    """A float32 tensor in a graph. A comparison gives ones and zeros, so `*` is its "and"."""

    graph: Graph
    name: str

    def apply(self, operator: str, *operands: Operand, **attributes: Any) -> "Value":
        return self.graph.apply(operator, self, *operands, **attributes)

    def __add__(self, other: Operand) -> "Value":
        return self.apply("Add", other)

    def __sub__(self, other: Operand) -> "Value":
        return self.apply("Sub", other)

    def __mul__(self, other: Operand) -> "Value":
        return self.apply("Mul", other)

    def __matmul__(self, other: Operand) -> "Value":
        return self.apply("MatMul", other)

    def __gt__(self, other: Operand) -> "Value":
        return self.apply("Greater", other).as_floats()

    def __le__(self, other: Operand) -> "Value":
        return self.apply("LessOrEqual", other).as_floats()

    def as_floats(self) -> "Value":
        return self.apply("Cast", to=onnx.TensorProto.FLOAT)

    def where(self, yes: Operand, no: Operand) -> "Value":
        return self.apply("Cast", to=onnx.TensorProto.BOOL).apply("Where", yes, no)

    def reshape(self, *shape: int) -> "Value":
        """A size of 0 keeps the size that the axis has."""
        return self.apply("Reshape", self.graph.constant(shape, np.int64))

    def take(self, indices: ArrayLike, axis: int = -1) -> "Value":
        return self.apply("Gather", self.graph.constant(indices, np.int64), axis=axis)

    def look_up(self, table: Operand) -> "Value":
        """The table's row for each of these whole numbers."""
        return self.graph.apply("Gather", table, self.apply("Cast", to=onnx.TensorProto.INT64))

    def sum(self, axis: int = -1, keepdims: bool = True) -> "Value":
        return self.apply("ReduceSum", self.graph.constant([axis], np.int64), keepdims=keepdims)

    def max(self, axis: int = -1) -> "Value":
        return self.apply("ReduceMax", self.graph.constant([axis], np.int64))

    def cumsum(self, axis: int = -1) -> "Value":
        return self.apply("CumSum", self.graph.constant(axis, np.int64))

    def join(self, *others: "Value") -> "Value":
        """Side by side along the last axis."""
        return self.apply("Concat", *others, axis=-1)
