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

    def each_photo(self, inputs: int) -> int:
        """How many of so many inputs belong to one photo."""
        return inputs // 2 if self.network.paired else inputs

    def forward(self, *inputs: Tensor) -> dict[str, Tensor]:
        count = self.each_photo(len(inputs))
        photo, *maps, summary = inputs[:count]
        second: tuple = ()
        if self.network.paired:
            clinical_photo, *clinical_maps, clinical_summary, has_clinical = inputs[count:]
            second = Features(clinical_maps, clinical_summary), clinical_photo, has_clinical
        return answers(self.network.read(Features(maps, summary), photo, *second))


def _head_inputs(
    network: Ensemble | Network, photo: Pixels, close_up: Pixels, has_clinical: bool
) -> tuple[Tensor, ...]:
    def encoded(encoder: Encoder, pixels: Pixels) -> tuple[Tensor, ...]:
        batch = torch.tensor(pixels)[None]
        with torch.no_grad():
            return batch, *_EncoderGraph(encoder)(batch)

    first = encoded(network.encoder, photo)
    if not network.paired:
        return first
    return *first, *encoded(network.encoders()[-1], close_up), torch.tensor([has_clinical])


def torch_answers(
    network: Ensemble | Network, photo: Pixels, close_up: Pixels, has_clinical: bool
) -> dict[str, Tensor]:
    """What the graphs must put out for these photos."""
    with torch.no_grad():
        return _HeadsGraph(network)(*_head_inputs(network, photo, close_up, has_clinical))


def write_graphs(network: Ensemble | Network, sample: Pixels, folder: Path) -> onnx.ModelProto:
    """`sample` is a photo at the bundle's size. Gives the first encoder, in full precision."""
    inputs, heads = _head_inputs(network, sample, sample, has_clinical=True), _HeadsGraph(network)
    photo, *maps, _ = inputs[: heads.each_photo(len(inputs))]
    names = ["photo", *(f"map{index}" for index in range(len(maps))), "summary"]
    encoders = [
        _export(_EncoderGraph(own), (photo,), names[:1], names[1:]) for own in network.encoders()
    ]
    for name, model in zip((ENCODER, CLINICAL_ENCODER), encoders, strict=False):
        save_graph(model, folder / name)

    if network.paired:
        names += [*(f"clinical_{name}" for name in names), "has_clinical"]
    with torch.no_grad():
        outputs = list(heads(*inputs))
    save_graph(_export(heads, inputs, names, outputs), folder / HEADS)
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
