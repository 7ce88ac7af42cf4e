"""Store ONNX graphs in little room."""

import copy
from pathlib import Path

import numpy as np
import onnx
from onnx import external_data_helper, helper, numpy_helper

from dermdesk.inference.bundle import ENCODER_WEIGHTS

# Smaller tensors stay as they are: they cost nothing and include the sensitive ones.
_LARGE = 4096


def set_nodes(graph: onnx.GraphProto, nodes: list[onnx.NodeProto]) -> None:
    del graph.node[:]
    graph.node.extend(nodes)


def save_graph(model: onnx.ModelProto, path: Path) -> None:
    """Large float weights are stored as fp16. ONNX Runtime widens them once, as it loads them."""
    model = copy.deepcopy(model)
    graph, casts = model.graph, []
    for tensor in graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT and np.prod(tensor.dims) >= _LARGE:
            name, weights = tensor.name, numpy_helper.to_array(tensor)
            tensor.CopyFrom(numpy_helper.from_array(weights.astype(np.float16), f"{name}.half"))
            casts.append(helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
    set_nodes(graph, [*casts, *graph.node])
    onnx.save(model, path)


def save_sharing_weights(models: dict[str, onnx.ModelProto], folder: Path) -> None:
    """Graphs by their file names. Their int8 matrices go into one file, each of them once."""
    offsets: dict[bytes, int] = {}
    with (folder / ENCODER_WEIGHTS).open("wb") as file:
        for model in models.values():
            for tensor in model.graph.initializer:
                if tensor.data_type != onnx.TensorProto.INT8 or len(tensor.dims) != 2:
                    continue
                if (content := tensor.raw_data) not in offsets:
                    offsets[content] = file.tell()
                    file.write(content)
                external_data_helper.set_external_data(
                    tensor, ENCODER_WEIGHTS, offsets[content], len(content)
                )
                tensor.ClearField("raw_data")
    for name, model in models.items():
        save_graph(model, folder / name)
