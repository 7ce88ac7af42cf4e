"""Trained networks that answer as one, by the mean of their logits and of their maps."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.networks.encoders import STAGES, Encoder, Features
from training.networks.network import Network, answers

Size = tuple[int, int]


class JoinedEncoder(Encoder):
    """Each member's maps and summary in turn, from photos of the first member's size."""

    def __init__(self, members: list[Encoder], sizes: list[Size]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)
        self.summary_sizes = [member.summary_size for member in members]
        self.resizes = nn.ModuleList(Resize.between(sizes[0], size) for size in sizes)
        self.gains_from_int8 = any(member.gains_from_int8 for member in members)

    def forward(self, photos: Tensor) -> Features:
        parts = [
            member(resize(photos))
            for member, resize in zip(self.members, self.resizes, strict=True)
        ]
        maps = [stage for part in parts for stage in part.maps]
        return Features(maps, torch.cat([part.summary for part in parts], dim=1))

    def split(self, features: Features) -> list[Features]:
        summaries = features.summary.split(self.summary_sizes, dim=1)
        return [
            Features(features.maps[STAGES * index : STAGES * (index + 1)], summary)
            for index, summary in enumerate(summaries)
        ]


class Ensemble(nn.Module):
    """Maps lie on the first member's grid. Members have the same outputs, and share encoders."""

    def __init__(self, members: list[Network], sizes: list[Size]) -> None:
        super().__init__()
        self.members, self.paired = nn.ModuleList(members), members[0].paired
        self.encoder = JoinedEncoder([member.encoder for member in members], sizes)

    def encoders(self) -> list[Encoder]:
        return [self.encoder]

    def read(
        self,
        features: Features,
        photos: Tensor,
        clinical: Features | None = None,
        clinical_photos: Tensor | None = None,
        has_clinical: Tensor | None = None,
    ) -> dict[str, Tensor]:
        members, resizes, found = cast(list[Network], self.members), self.encoder.resizes, []
        close_ups = self.encoder.split(clinical) if clinical else [None] * len(members)
        parts = zip(members, resizes, self.encoder.split(features), close_ups, strict=True)
        for member, resize, own, close_up in parts:
            second = None if clinical_photos is None else resize(clinical_photos)
            outputs = member.read(own, resize(photos), close_up, second, has_clinical)
            found.append(answers(outputs))
        return {
            key: first if key == "field" else averaged([own[key] for own in found])
            for key, first in found[0].items()
        }


class Resize(nn.Module):
    """Bicubic, as two matrix products: ONNX Runtime's own cannot shrink pixels in this layout."""

    rows: Tensor
    columns: Tensor

    def __init__(self, source: Size, size: Size) -> None:
        super().__init__()
        for name, old, new in zip(("columns", "rows"), source, size, strict=True):
            shares = functional.interpolate(torch.eye(old)[None, None], (new, old), mode="bicubic")
            self.register_buffer(name, shares[0, 0])

    @staticmethod
    def between(source: Size, size: Size) -> nn.Module:
        return nn.Identity() if size == source else Resize(source, size)

    def forward(self, photos: Tensor) -> Tensor:
        # A constant on the left stays in float when the graph is quantised.
        planes = photos.float().permute(0, 3, 1, 2)
        return (self.columns @ (self.rows @ planes).mT).permute(0, 3, 2, 1)


def averaged(outputs: list[Tensor]) -> Tensor:
    first, *others = outputs
    if first.ndim > 2:
        others = [
            functional.interpolate(
                own.reshape(len(own), -1, *own.shape[-2:]), first.shape[-2:], mode="bilinear"
            ).view(first.shape)
            for own in others
        ]
    return sum(others, first) / len(outputs)
