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
from training.onnx_files import set_nodes

# A channel that is nearly silent on the sample photos may speak up on others.
_QUIETEST = 0.1


def quantised(
    model: onnx.ModelProto, photos: Sequence[Pixels]
) -> tuple[onnx.ModelProto, onnx.ModelProto]:
    """A graph that multiplies in float and one that does in int8, with the same 8-bit weights.

    `photos` show how large each layer's inputs get.
    """
    model = balanced(model, photos)
    logging.disable(logging.WARNING)
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "int8.onnx")
            quantize_dynamic(
                levelled(model), path, ["MatMul"], per_channel=True, weight_type=QuantType.QInt8
            )
            integer = onnx.load(path)
    finally:
        logging.disable(logging.NOTSET)

    graph, widenings = model.graph, []
    rounded = {tensor.name: tensor for tensor in integer.graph.initializer}
    for tensor in list(graph.initializer):
        levels, scale, wide = (f"{tensor.name}_{part}" for part in ("quantized", "scale", "wide"))
        if levels in rounded:
            own = rounded_weights(numpy_helper.to_array(tensor))
            for name, values in zip((levels, scale), own, strict=True):
                rounded[name].CopyFrom(numpy_helper.from_array(values, name))
            # ONNX Runtime works these out once, as it loads the graph.
            widenings += [
                helper.make_node("Cast", [levels], [wide], to=onnx.TensorProto.FLOAT),
                helper.make_node("Mul", [wide, scale], [tensor.name]),
            ]
            tensor.CopyFrom(rounded[levels])
            graph.initializer.append(rounded[scale])
    set_nodes(graph, [*widenings, *graph.node])
    return model, integer


def rounded_weights(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[inputs, outputs] as int8, and each output's scale.

    Without VNNI, an x86 processor adds the products of two neighbouring inputs in 16 bits. No two
    neighbours' weights add up to over 128, so nothing overflows, and every processor agrees.
    """
    pairs = np.pad(weights, ((0, len(weights) % 2), (0, 0))).reshape(-1, 2, weights.shape[1])
    reach = np.maximum(np.abs(pairs).max(axis=1), np.abs(pairs.sum(axis=1))).max(axis=0)
    scales = np.maximum(reach / 127, 1e-12)
    return (weights / scales).round().astype(np.int8), scales


def levelled(model: onnx.ModelProto) -> onnx.ModelProto:
    """The same function, with each token scaled to one size on its way into a narrowing layer.

    There, a few tokens are hundreds of times as large as the rest (Sun et al. 2024).
    """
    model = copy.deepcopy(model)
    graph, nodes = model.graph, []
    shapes = {tensor.name: tensor.dims for tensor in graph.initializer}
    constants: dict[str, np.ndarray] = {
        "last_axis": np.array([-1]),
        "tiny": np.array(1e-6, np.float32),
    }
    graph.initializer.extend(numpy_helper.from_array(v, name) for name, v in constants.items())
    for node in graph.node:
        shape = shapes.get(node.input[1]) if node.op_type == "MatMul" else None
        if not shape or shape[0] <= shape[1]:
            nodes.append(node)
            continue
        (given, weights), out = node.input, node.output[0]
        steps = (
            ("Abs", [given], f"{out}.sizes"),
            ("ReduceMax", [f"{out}.sizes", "last_axis"], f"{out}.peak"),
            ("Max", [f"{out}.peak", "tiny"], f"{out}.scale"),
            ("Div", [given, f"{out}.scale"], f"{out}.level"),
            ("MatMul", [f"{out}.level", weights], f"{out}.product"),
            ("Mul", [f"{out}.product", f"{out}.scale"], out),
        )
        nodes += [helper.make_node(kind, inputs, [name], name) for kind, inputs, name in steps]
    set_nodes(graph, nodes)
    return model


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
    set_nodes(graph, nodes)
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
