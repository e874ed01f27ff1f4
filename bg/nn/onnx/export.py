"""A model as ONNX, from its inputs to its six probabilities. docs/export.md is the reference.

The graph does all that `Model.evaluator` does, so that a program elsewhere only has to compute the
inputs. After the layers, tensors have the shape (n, 2, ...): the side on roll, then the other.
"""

from importlib.metadata import version

import numpy as np
import onnx

from bg.engine.board import BAR, CHECKERS, OFF, WAITING
from bg.errors import needs_extra, needs_torch
from bg.evaluation.endgame.bounds import ESCAPED
from bg.evaluation.outcomes import OUTCOMES
from bg.nn.encodings import POINTS, RAW
from bg.nn.model import Model
from bg.nn.network import activations_by_layer
from bg.nn.onnx.endings import other_side, overruled
from bg.nn.onnx.graph import Graph, Value
from bg.nn.own_inputs import OWN
from bg.nn.quantise import dequantised

FORMAT_VERSION = 1
OPSET = 18
_SLOTS = np.arange(BAR + 1)
_MARGINS = np.arange(3)  # single, gammon, backgammon
_ON_ROLL = np.array([[1], [0]])
_RULED_OUT = -1e30  # the logit of what cannot happen


def to_onnx(model: Model, with_bearoff: bool = True) -> onnx.ModelProto:
    """The graph from "inputs", (n, size), to "outcomes", (n, 6), for the side on roll.

    A user's own features need not show the checkers, so then "boards" is a second input.
    """
    graph = Graph()
    with_bearoff = with_bearoff and model.bearoff
    inputs = graph.input("inputs", np.float32, model.encoding.size)
    if model.encoding.name == OWN:
        boards = graph.input("boards", np.int8, 2, BAR + 1).as_floats()
    else:
        boards = _boards(inputs)
    rearmost = ((boards > 0) * _SLOTS).max()  # (n, 2, 1)
    contact = rearmost.sum(axis=1) > BAR
    worst = other_side(_worst_losses(boards, rearmost, contact))  # each side's best win

    logits = _logits(model, inputs).reshape(0, 2, 3)
    logits = (worst > _MARGINS).where(logits, _RULED_OUT)
    outcomes = logits.reshape(0, OUTCOMES).apply("Softmax").reshape(0, 2, 3)
    if with_bearoff:
        outcomes = overruled(outcomes, boards, rearmost, contact)
    over = boards.take([WAITING], axis=1).take([OFF]) > CHECKERS - 1
    result = (worst > _MARGINS) * (worst <= _MARGINS + 1) * (1 - _ON_ROLL)
    outcomes = over.where(result, outcomes).reshape(0, OUTCOMES)

    exported = onnx.helper.make_model_gen_version(  # the oldest file version that has this opset
        graph.finished(outcomes, "outcomes", OUTCOMES),
        opset_imports=[onnx.helper.make_opsetid("", OPSET)],
        producer_name="gammon",
        producer_version=version("gammon-selfplay"),
        model_version=FORMAT_VERSION,
    )
    about = {"inputs": model.encoding.name, "bearoff": "yes" if with_bearoff else "no"}
    onnx.helper.set_model_props(exported, about)
    return exported


def _logits(model: Model, x: Value) -> Value:
    if model.has_module:
        with needs_torch("a network with its own module"), needs_extra("onnx", "gammon export"):
            from bg.nn.onnx.module import module_graph

        outputs = x.graph.include(module_graph(model, OPSET), x)
        return outputs.take(range(OUTCOMES))  # any more are auxiliary
    # A compiled network plays with rounded weights, and in a rare position that shows by 0.004.
    is_compiled = model.encoding.name != OWN
    *hidden, last = dequantised(model.encoding, model.layers) if is_compiled else model.layers
    activations = activations_by_layer(model.activation, len(hidden))
    for layer, activation in zip(hidden, activations, strict=True):
        x = x.apply("Gemm", layer.weight, layer.bias, transB=1)
        x = x.apply("Sigmoid" if activation == "sigmoid" else "Relu")
        if activation == "relu2":
            x = x * x
    return x.apply("Gemm", last.weight, last.bias, transB=1)


def _boards(inputs: Value) -> Value:
    """The checkers, (n, 2, 26), read back from the raw inputs that every encoding starts with."""
    checkers = np.zeros((RAW.size, 2, BAR + 1))  # what each input stands for
    for side in range(2):
        for unit, worth in enumerate((1, 2, 1, 2)):
            first = (4 * side + unit) * POINTS
            checkers[first : first + POINTS, side, 1:BAR] = worth * np.eye(POINTS)
        bar = 8 * POINTS + 3 * side
        checkers[bar, side, BAR] = 2
        checkers[bar + 1, side, OFF] = CHECKERS
    counted = inputs.take(range(RAW.size)) @ checkers.reshape(RAW.size, -1)
    return counted.apply("Round").reshape(0, 2, BAR + 1)


def _worst_losses(boards: Value, rearmost: Value, contact: Value) -> Value:
    """The largest margin, 1 to 3, by which each side can still lose."""
    can_be_caught = contact + (rearmost > ESCAPED) > 0
    return (boards.take([OFF]) <= 0) * (can_be_caught + 1) + 1
