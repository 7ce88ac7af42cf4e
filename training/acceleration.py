"""Make a network's encoders train as fast as the hardware allows."""

import torch

from training.hardware import Hardware
from training.networks.integer import multiply_in_int8
from training.networks.network import Network


def accelerate(network: Network, hardware: Hardware, compiled: bool) -> None:
    gpu = hardware.device.type == "cuda"
    for encoder in network.encoders():
        if gpu:
            encoder.fuse_attention()
        if not compiled:
            continue
        # Layers share their code, which is compiled again for each width and dropout.
        torch._dynamo.config.recompile_limit = 64
        for layer in encoder.repeated_layers():
            if hardware.fastest_in_int8:
                multiply_in_int8(layer)
            # The number of clinical photos differs from batch to batch.
            layer.compile(dynamic=gpu or None)
