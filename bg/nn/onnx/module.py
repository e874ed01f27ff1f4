"""A user's own torch module as ONNX, by torch's exporter."""

import contextlib
import io
import logging
import warnings

import onnx
import onnxscript  # noqa: F401  (torch imports it too late to give an install hint)
import torch

from bg.errors import InputError
from bg.nn.model import Model
from bg.nn.own_code import failing_as


def module_graph(model: Model, opset: int) -> onnx.GraphProto:
    """From the inputs, (n, size), to all its outputs. Its names start with "module/"."""
    module = model.as_net().module
    assert module is not None
    # torch reports on its own workings, at length, even when all goes well.
    with (
        failing_as("your module", faults=()),
        warnings.catch_warnings(),
        contextlib.redirect_stderr(io.StringIO()),
    ):
        warnings.simplefilter("ignore")
        logging.disable(logging.ERROR)
        try:
            program = torch.onnx.export(
                module.eval(),
                (torch.zeros(3, model.encoding.size),),
                dynamic_shapes=({0: "n"},),
                opset_version=opset,
                verbose=False,
            )
        except torch.onnx.OnnxExporterError as error:
            cause = str(error.__cause__ or error).strip().splitlines()[0]
            raise InputError(f"torch cannot export your module: {cause[:300]}") from error
        finally:
            logging.disable(logging.NOTSET)
    assert program is not None
    graph = program.model_proto.graph
    if not graph.input[0].type.tensor_type.shape.dim[0].dim_param:  # torch does not object to this
        raise InputError("torch cannot export your module: it works for only one size of batch")
    return onnx.compose.add_prefix_graph(graph, "module/")
