"""The dual-track paper's network above its encoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.networks.encoders import Features, normalise, resized
from training.recipe import Recipe

_REDUCTION = 16
# The paper's C2 to C5.
_PYRAMID_CHANNELS = (64, 256, 512, 1024)


class CoordinateAttention(nn.Module):
    """Reweights each channel by row and by column (Equations 1 to 6)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        narrow = max(8, channels // _REDUCTION)
        self.shared = nn.Sequential(
            nn.Conv1d(channels, narrow, 1), nn.GroupNorm(1, narrow), nn.Hardswish()
        )
        self.rows, self.columns = nn.Conv1d(narrow, channels, 1), nn.Conv1d(narrow, channels, 1)

    def forward(self, features: Tensor) -> Tensor:
        profiles = self.shared(torch.cat([features.mean(dim=3), features.mean(dim=2)], dim=2))
        rows, columns = profiles.split(list(features.shape[2:]), dim=2)
        return (
            features
            * self.rows(rows).sigmoid()[..., None]
            * self.columns(columns).sigmoid()[:, :, None]
        )


class GlobalContext(nn.Module):
    """Sets one attention-pooled vector of the whole map beside every place in it (Equation 7)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        narrow = max(8, channels // 4)
        self.attention = nn.Conv2d(channels, 1, 1)
        self.transform = nn.Sequential(
            nn.Linear(channels, narrow),
            nn.LayerNorm(narrow),
            nn.ReLU(),
            nn.Linear(narrow, channels),
        )

    def forward(self, features: Tensor) -> Tensor:
        weights = self.attention(features).flatten(2).softmax(dim=2)
        context = self.transform((features.flatten(2) * weights).sum(dim=2))
        return torch.cat([features, context[..., None, None].expand_as(features)], dim=1)


class FeaturePyramid(nn.Module):
    """The top-down pathway. Its levels are averaged on the deepest level's grid."""

    def __init__(self, channels: list[int], width: int) -> None:
        super().__init__()
        self.lateral = nn.ModuleList(nn.Conv2d(size, width, 1) for size in channels)
        self.smooth = nn.ModuleList(nn.Conv2d(width, width, 3, padding=1) for _ in channels)

    def forward(self, maps: list[Tensor]) -> Tensor:
        levels, above = [], None
        for stage, lateral, smooth in reversed(
            list(zip(maps, self.lateral, self.smooth, strict=True))
        ):
            merged = lateral(stage)
            above = merged if above is None else merged + resized(above, merged)
            levels.append(resized(functional.relu(smooth(above)), maps[-1]))
        return torch.stack(levels).mean(dim=0)


class BottomUp(nn.Module):
    """The second track's own CNN: a stem and three residual stages, each at half the size."""

    def __init__(self) -> None:
        from timm.models.resnet import Bottleneck, downsample_conv

        super().__init__()
        first, *deeper = _PYRAMID_CHANNELS
        stem = nn.Sequential(
            nn.Conv2d(3, first, 7, 2, 3, bias=False), nn.BatchNorm2d(first), nn.ReLU()
        )
        stages = [
            Bottleneck(before, size // 4, stride=2, downsample=downsample_conv(before, size, 1, 2))
            for before, size in zip(_PYRAMID_CHANNELS, deeper, strict=False)
        ]
        self.stages = nn.ModuleList([stem, *stages])

    def forward(self, photos: Tensor) -> list[Tensor]:
        maps = [normalise(photos)]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return maps[1:]


class DualTrackHead(nn.Module):
    def __init__(self, recipe: Recipe, channels: list[int], classes: int) -> None:
        super().__init__()
        tracks, width = set(recipe.tracks), recipe.pyramid_width
        self.local = self.bottom_up = self.pyramid = None
        fused = 0
        if "encoder" in tracks:
            self.local = (
                CoordinateAttention(channels[-1]) if "attention" in tracks else nn.Identity()
            )
            fused += channels[-1]
        if "pyramid" in tracks:
            self.bottom_up = BottomUp() if recipe.pyramid == "separate" else None
            self.pyramid = nn.Sequential(
                FeaturePyramid(list(_PYRAMID_CHANNELS) if self.bottom_up else channels, width),
                GlobalContext(width) if "context" in tracks else nn.Identity(),
            )
            fused += width * (2 if "context" in tracks else 1)
        self.dropout = nn.Dropout(recipe.dropout)
        self.hidden, self.out = nn.Linear(fused, 4 * width), nn.Linear(4 * width, classes)

    def forward(self, features: Features, photos: Tensor) -> dict[str, Tensor]:
        tracks = []
        if self.local is not None:
            tracks.append(self.local(features.maps[-1]))
        if self.pyramid is not None:
            tracks.append(self.pyramid(self.bottom_up(photos) if self.bottom_up else features.maps))
        fused = torch.cat([resized(track, tracks[0]) for track in tracks], dim=1)
        hidden = self.hidden(self.dropout(fused.mean(dim=(2, 3))))
        outputs = {"classes": self.out(self.dropout(functional.relu(hidden)))}
        if not self.training:
            # With its active units fixed the classifier is linear, so each place's share is exact.
            slopes = (self.out.weight * (hidden > 0)[:, None]) @ self.hidden.weight
            outputs["class_maps"] = (slopes @ fused.flatten(2)).unflatten(2, fused.shape[2:])
        return outputs
