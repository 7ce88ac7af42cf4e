"""What every encoder gives, and how its maps are brought onto one grid."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.networks.round_field import RoundField

STAGES = 3
_MEAN, _SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Features(NamedTuple):
    # Three stages, shallow to deep, each [photos, channels, rows, columns].
    maps: list[Tensor]
    # Each stage's mean and spread, and a transformer's class token.
    summary: Tensor

    def rows(self, chosen: slice | list[int] | Tensor) -> Features:
        return Features([stage[chosen] for stage in self.maps], self.summary[chosen])


class Encoder(nn.Module):
    """Takes photos as bytes, [photos, rows, columns, 3]."""

    channels: list[int]
    summary_size: int
    # Whether most of its time goes on linear layers, which a bundle also holds in int8.
    gains_from_int8 = True

    def __init__(self) -> None:
        super().__init__()
        self.field: RoundField | None = None

    def blocks(self) -> list[nn.Module]:
        """The parts that hold weights, from the input upwards."""
        raise NotImplementedError

    def repeated_layers(self) -> list[nn.Module]:
        """The parts that are worth compiling."""
        return self.blocks()[1:]

    def fuse_attention(self) -> None:
        """Use the kernels that are faster on a GPU, but slower on a CPU and harder to export."""

    def fix_size(self, size: tuple[int, int]) -> None:
        """Do now whatever an exported graph for photos of `size` would repeat on every run."""


def normalise(photos: Tensor) -> Tensor:
    mean, spread = (torch.tensor(values, device=photos.device) for values in (_MEAN, _SPREAD))
    return ((photos.float() / 255 - mean) / spread).permute(0, 3, 1, 2)


def resized(features: Tensor, like: Tensor) -> Tensor:
    """`features` on the grid of `like`."""
    (rows, columns), grid = features.shape[2:], like.shape[2:]
    if (rows, columns) == grid:
        return features
    if rows % grid[0] == 0 and columns % grid[1] == 0:
        return functional.avg_pool2d(features, (rows // grid[0], columns // grid[1]))
    return functional.interpolate(features, grid, mode="bilinear")


def stacked(maps: list[Tensor]) -> Tensor:
    """All stages' channels on the deepest stage's grid."""
    return torch.cat([resized(stage, maps[-1]) for stage in maps], dim=1)
