"""A network as ONNX files: its encoders and its heads."""

import logging
import warnings
from pathlib import Path

import onnx
import torch
from onnxscript import optimizer
from torch import Tensor, nn

from dermdesk.inference.bundle import CLINICAL_ENCODER, ENCODER, HEADS
from dermdesk.inference.engine import Pixels
from training.networks.encoders import Encoder, Features
from training.networks.ensemble import Ensemble
from training.networks.network import Network, answers
from training.onnx_files import save_graph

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


def torch_answers(
    network: Ensemble | Network, photo: Pixels, close_up: Pixels, has_clinical: bool
) -> dict[str, Tensor]:
    """What the graphs must put out for these photos."""
    encoders, inputs = network.encoders(), []
    with torch.no_grad():
        for encoder, pixels in [(encoders[0], photo), (encoders[-1], close_up)][
            : 1 + network.paired
        ]:
            inputs += [batch := torch.tensor(pixels)[None], *_EncoderGraph(encoder)(batch)]
        return _HeadsGraph(network)(*inputs, *[torch.tensor([has_clinical])] * network.paired)


def write_graphs(network: Ensemble | Network, sample: Pixels, folder: Path) -> onnx.ModelProto:
    """`sample` is a photo at the bundle's size. Gives the first encoder, in full precision."""
    photo = torch.tensor(sample)[None]
    with torch.no_grad():
        features = _EncoderGraph(network.encoder)(photo)
    names = ["photo", *(f"map{index}" for index in range(len(features) - 1)), "summary"]
    encoders = [
        _export(_EncoderGraph(own), (photo,), names[:1], names[1:]) for own in network.encoders()
    ]
    for name, model in zip((ENCODER, CLINICAL_ENCODER), encoders, strict=False):
        save_graph(model, folder / name)

    inputs = (photo, *features)
    if network.paired:
        names += [*(f"clinical_{name}" for name in names), "has_clinical"]
        inputs = (*inputs, *(tensor.clone() for tensor in inputs), torch.tensor([True]))
    outputs = list(torch_answers(network, sample, sample, has_clinical=True))
    save_graph(_export(_HeadsGraph(network), inputs, names, outputs), folder / HEADS)
    return encoders[0]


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
