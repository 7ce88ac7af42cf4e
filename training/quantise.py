"""An encoder's graph with its linear layers in int8."""

import copy
import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic

from dermdesk.inference.engine import Pixels

# A channel that is nearly silent on the sample photos may speak up on others.
_QUIETEST = 0.1


def quantised(model: onnx.ModelProto, photos: Sequence[Pixels]) -> onnx.ModelProto:
    """`photos` show how large each layer's inputs get."""
    logging.disable(logging.WARNING)
    try:
        with tempfile.TemporaryDirectory() as folder:
            # Weights of 7 bits cannot overflow without VNNI, so every processor gives one answer.
            quantize_dynamic(
                balanced(model, photos),
                path := Path(folder, "int8.onnx"),
                ["MatMul"],
                per_channel=True,
                reduce_range=True,
                weight_type=QuantType.QInt8,
            )
            return onnx.load(path)
    finally:
        logging.disable(logging.NOTSET)


def balanced(model: onnx.ModelProto, photos: Sequence[Pixels]) -> onnx.ModelProto:
    """The same function, with each channel's range shared evenly by an input and its weights.

    An input has one scale for all its channels, so a few large ones would leave the rest with
    hardly any levels (Xiao et al. 2023, SmoothQuant).
    """
    model = copy.deepcopy(model)
    graph = model.graph
    stored = {tensor.name: tensor for tensor in graph.initializer}
    readers: dict[str, list[onnx.NodeProto]] = {}
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in stored:
            readers.setdefault(node.input[0], []).append(node)

    scalings = {}
    for name, peaks in _peaks(model, list(readers), photos).items():
        weights = [numpy_helper.to_array(stored[node.input[1]]) for node in readers[name]]
        scale = np.sqrt(_floored(peaks) / _floored(np.abs(np.hstack(weights)).max(axis=1)))
        for node, own in zip(readers[name], weights, strict=True):
            stored[node.input[1]].CopyFrom(
                numpy_helper.from_array(own * scale[:, None], node.input[1])
            )
            node.input[0] = f"{name}.balanced"
        graph.initializer.append(numpy_helper.from_array(1 / scale, f"{name}.balance"))
        scalings[name] = helper.make_node("Mul", [name, f"{name}.balance"], [f"{name}.balanced"])

    nodes = []
    for node in graph.node:
        nodes += [node, *(scalings[name] for name in node.output if name in scalings)]
    del graph.node[:]
    graph.node.extend(nodes)
    return model


def _floored(sizes: np.ndarray) -> np.ndarray:
    return np.maximum(sizes, _QUIETEST * np.median(sizes) + 1e-12)


def _peaks(
    model: onnx.ModelProto, names: list[str], photos: Sequence[Pixels]
) -> dict[str, np.ndarray]:
    """The largest size of each channel of the named values."""
    opened = copy.deepcopy(model)
    opened.graph.output.extend(helper.make_empty_tensor_value_info(name) for name in names)
    session = onnxruntime.InferenceSession(
        opened.SerializeToString(), providers=["CPUExecutionProvider"]
    )
    peaks: dict[str, np.ndarray] = {}
    for photo in photos:
        for name, values in zip(names, session.run(names, {"photo": photo[None]}), strict=True):
            largest = np.abs(values).reshape(-1, values.shape[-1]).max(axis=0)
            peaks[name] = np.maximum(largest, peaks.get(name, largest))
    return peaks
