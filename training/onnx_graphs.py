"""A network as ONNX files: its encoders in float and int8, and its heads."""

import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from dermdesk.inference.bundle import CLINICAL_ENCODER, ENCODER, HEADS, QUANTISED_ENCODER
from dermdesk.inference.device import known_photo
from training.networks.encoders import Encoder, Features, VisionTransformer
from training.networks.network import Network, class_logits

_FEATURES = ["map0", "map1", "map2", "summary"]
_MAPS = ("labels", "label_maps", "class_maps", "mask", "field")
# Smaller tensors stay in full precision: they cost nothing and include the sensitive ones.
_HALVED_FROM = 16_384


class _EncoderGraph(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, photo: Tensor) -> tuple[Tensor, ...]:
        features = self.encoder(photo)
        return *features.maps, features.summary


class _HeadsGraph(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> dict[str, Tensor]:
        photo, *maps, summary = inputs[:5]
        second: tuple = ()
        if self.network.paired:
            clinical_photo, *clinical_maps, clinical_summary, has_clinical = inputs[5:]
            second = Features(clinical_maps, clinical_summary), clinical_photo, has_clinical
        return bundle_outputs(self.network.read(Features(maps, summary), photo, *second))


def bundle_outputs(outputs: dict[str, Tensor]) -> dict[str, Tensor]:
    """Of a network's outputs, those that the app reads."""
    logits = {f"{prefix}classes": class_logits(outputs, prefix) for prefix in ("", "clinical_")}
    kept = {key: outputs[key] for key in _MAPS if key in outputs}
    return kept | {key: values for key, values in logits.items() if values is not None}


def write_graphs(network: Network, size: tuple[int, int], folder: Path) -> None:
    photo = torch.tensor(known_photo(size))[None]
    for name, encoder in zip((ENCODER, CLINICAL_ENCODER), network.encoders(), strict=False):
        if isinstance(encoder, VisionTransformer):
            encoder.fix_size(photo)
        model = _export(_EncoderGraph(encoder), (photo,), ["photo"], _FEATURES)
        if name == ENCODER and isinstance(encoder, VisionTransformer):
            _quantise(model, folder / QUANTISED_ENCODER)
        onnx.save(_halved(model), folder / name)

    with torch.no_grad():
        names, inputs = ["photo", *_FEATURES], (photo, *_EncoderGraph(network.encoder)(photo))
        if network.paired:
            names += [*(f"clinical_{name}" for name in names), "has_clinical"]
            inputs = (*inputs, *(tensor.clone() for tensor in inputs), torch.tensor([True]))
        heads = _HeadsGraph(network)
        outputs = list(heads(*inputs))
    onnx.save(_export(heads, inputs, names, outputs), folder / HEADS)


def _export(
    module: nn.Module, inputs: tuple[Tensor, ...], names: list[str], outputs: list[str]
) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(), inputs, input_names=names, output_names=outputs, verbose=False
        )
    assert program is not None
    model = program.model_proto
    # The exporter notes each node's source file, and with it this computer's folders.
    graph = model.graph
    for part in (
        graph,
        *graph.node,
        *graph.input,
        *graph.output,
        *graph.value_info,
        *graph.initializer,
    ):
        del part.metadata_props[:]
    return model


def _halved(model: onnx.ModelProto) -> onnx.ModelProto:
    """Store large weights as fp16. ONNX Runtime widens them once, as it loads the graph."""
    graph, casts = model.graph, []
    for tensor in graph.initializer:
        weights = numpy_helper.to_array(tensor)
        if weights.dtype == np.float32 and weights.size >= _HALVED_FROM:
            name = tensor.name
            tensor.CopyFrom(numpy_helper.from_array(weights.astype(np.float16), f"{name}.half"))
            casts.append(helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
    nodes = [*casts, *graph.node]
    del graph.node[:]
    graph.node.extend(nodes)
    return model


def _quantise(model: onnx.ModelProto, path: Path) -> None:
    from onnxruntime.quantization import QuantType, quantize_dynamic

    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    logging.disable(logging.WARNING)
    try:
        # Weights of 7 bits cannot overflow without VNNI, so every processor gives the same answer.
        quantize_dynamic(
            copy, path, ["MatMul"], per_channel=True, reduce_range=True, weight_type=QuantType.QInt8
        )
    finally:
        logging.disable(logging.NOTSET)
