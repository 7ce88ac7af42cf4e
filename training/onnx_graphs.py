"""A network as ONNX files: its encoders in float and int8, and its heads."""

import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from onnxscript import optimizer
from torch import Tensor, nn

from dermdesk.inference.bundle import CLINICAL_ENCODER, ENCODER, HEADS, QUANTISED_ENCODER
from dermdesk.inference.engine import Pixels
from training.networks.encoders import Encoder, Features
from training.networks.ensemble import Ensemble
from training.networks.network import Network, answers
from training.quantise import quantised

# Smaller tensors stay in full precision: they cost nothing and include the sensitive ones.
_HALVED_FROM = 4096
_FOLDED_UP_TO = 2**20


class _EncoderGraph(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, photo: Tensor) -> tuple[Tensor, ...]:
        features = self.encoder(photo)
        return *features.maps, features.summary


class _HeadsGraph(nn.Module):
    def __init__(self, network: Ensemble | Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> dict[str, Tensor]:
        count = len(inputs) // 2 if self.network.paired else len(inputs)
        photo, *maps, summary = inputs[:count]
        second: tuple = ()
        if self.network.paired:
            clinical_photo, *clinical_maps, clinical_summary, has_clinical = inputs[count:]
            second = Features(clinical_maps, clinical_summary), clinical_photo, has_clinical
        return answers(self.network.read(Features(maps, summary), photo, *second))


def write_graphs(network: Ensemble | Network, samples: list[Pixels], folder: Path) -> None:
    """`samples` are a few training photos, at the bundle's size."""
    photo = torch.tensor(samples[0])[None]
    with torch.no_grad():
        features = _EncoderGraph(network.encoder)(photo)
    names = ["photo", *(f"map{index}" for index in range(len(features) - 1)), "summary"]
    for name, encoder in zip((ENCODER, CLINICAL_ENCODER), network.encoders(), strict=False):
        model = _export(_EncoderGraph(encoder), (photo,), names[:1], names[1:])
        if name == ENCODER and encoder.gains_from_int8:
            onnx.save(_halved(quantised(model, samples)), folder / QUANTISED_ENCODER)
        onnx.save(_halved(model), folder / name)

    inputs, heads = (photo, *features), _HeadsGraph(network)
    if network.paired:
        names += [*(f"clinical_{name}" for name in names), "has_clinical"]
        inputs = (*inputs, *(tensor.clone() for tensor in inputs), torch.tensor([True]))
    with torch.no_grad():
        outputs = list(heads(*inputs))
    onnx.save(_halved(_export(heads, inputs, names, outputs)), folder / HEADS)


def _export(
    module: nn.Module, inputs: tuple[Tensor, ...], names: list[str], outputs: list[str]
) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(), inputs, input_names=names, output_names=outputs, verbose=False
        )
    assert program is not None
    # What depends on the labels' names alone is worked out now, and its weights are left out.
    optimizer.optimize(program.model, input_size_limit=_FOLDED_UP_TO)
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
