"""Pretrained encoders, from timm or transformers, behind one interface."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from dermdesk.errors import InputError
from training.networks.round_field import RoundField
from training.recipe import Recipe

# "pretrained" or stop; pretrained if it can be had, for a "trial"; or "random", to be overwritten.
Weights = Literal["pretrained", "trial", "random"]
_Model = TypeVar("_Model")

_STAGES = 3
_MEAN, _SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Features(NamedTuple):
    # Three stages, shallow to deep, each [photos, channels, rows, columns].
    maps: list[Tensor]
    # Each stage's mean and spread, and a transformer's class token.
    summary: Tensor

    def rows(self, chosen: slice | list[int]) -> "Features":
        return Features([stage[chosen] for stage in self.maps], self.summary[chosen])


class Encoder(nn.Module):
    """Takes photos as bytes, [photos, rows, columns, 3]."""

    channels: list[int]
    summary_size: int

    def __init__(self) -> None:
        super().__init__()
        self.field: RoundField | None = None

    def blocks(self) -> list[nn.Module]:
        """The parts that hold weights, from the input upwards."""
        raise NotImplementedError

    def repeated_layers(self) -> list[nn.Module]:
        """The parts that are worth compiling."""
        return self.blocks()[1:]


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


def _moments(tokens: Tensor) -> list[Tensor]:
    mean = tokens.mean(dim=1)
    return [mean, ((tokens - mean[:, None]).square().mean(dim=1) + 1e-6).sqrt()]


class VisionTransformer(Encoder):
    """A transformers model with DINOv2's layout. Stages end at 1/2, 3/4 and all of its depth."""

    def __init__(self, model: nn.Module, recipe: Recipe) -> None:
        super().__init__()
        parts, config = dict(model.named_children()), vars(model)["config"]
        self.embeddings, self.norm = parts["embeddings"], parts["layernorm"]
        self.layers = nn.ModuleList(parts["encoder"].get_submodule("layer").children())
        depth = len(self.layers)
        self.taps = [depth // 2, 3 * depth // 4, depth]
        self.patch = config.patch_size
        size = recipe.size[0], recipe.size[1]
        self.field = RoundField(size, self.patch) if recipe.round_field else None
        self.channels = [config.hidden_size] * _STAGES
        self.summary_size = 3 * sum(self.channels)

    def blocks(self) -> list[nn.Module]:
        return [self.embeddings, *self.layers[:-1], nn.ModuleList([self.layers[-1], self.norm])]

    def repeated_layers(self) -> list[nn.Module]:
        return list(self.layers)

    def fix_size(self, photo: Tensor) -> None:
        """Resample the position embeddings now, so that an exported graph does not on every run."""
        parts: Any = self.embeddings
        with torch.no_grad():
            positions = parts.interpolate_pos_encoding(parts(normalise(photo)), *photo.shape[1:3])
        parts.interpolate_pos_encoding = lambda *_: positions

    def forward(self, photos: Tensor) -> Features:
        rows, columns = photos.shape[1] // self.patch, photos.shape[2] // self.patch
        field = self.field
        tokens = self.embeddings(normalise(field.cover(photos) if field else photos))
        tokens = field.keep(tokens) if field else tokens
        maps, summary = [], []
        for depth, layer in enumerate(self.layers, 1):
            tokens = layer(tokens)
            if depth in self.taps:
                normed = self.norm(tokens).float()
                patches = normed[:, -(len(field.kept) if field else rows * columns) :]
                grid = field.spread(patches) if field else patches
                maps.append(grid.transpose(1, 2).unflatten(2, (rows, columns)))
                summary += [normed[:, 0], *_moments(patches)]
        return Features(maps, torch.cat(summary, dim=1))


class TimmEncoder(Encoder):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model
        self.channels = vars(model)["feature_info"].channels()
        self.summary_size = 2 * sum(self.channels)

    def blocks(self) -> list[nn.Module]:
        return [part for part in self.model.children() if any(True for _ in part.parameters())]

    def forward(self, photos: Tensor) -> Features:
        maps = [stage.float() for stage in self.model(normalise(photos))]
        moments = [m for stage in maps for m in _moments(stage.flatten(2).transpose(1, 2))]
        return Features(maps, torch.cat(moments, dim=1))


def download(load: Callable[[bool], _Model], name: str, options: str, weights: Weights) -> _Model:
    """`load(True)` gives pretrained weights, and `load(False)` random ones."""
    if weights != "random":
        try:
            return load(True)
        except Exception as error:  # Each hub and client fails with exceptions of its own.
            cause = f"The weights of {name} could not be loaded ({type(error).__name__})."
            if weights == "pretrained":
                raise InputError(f"{cause} Use {options}.") from error
            print(f"{cause} This trial goes on from random weights.", file=sys.stderr)
    try:
        return load(False)
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{name} is not a known network. Use {options}.") from error


def build_encoder(recipe: Recipe, weights: Weights) -> Encoder:
    name = recipe.encoder.removeprefix("timm/")

    def load(pretrained: bool) -> Encoder:
        if "/" in name or Path(name).is_dir():
            from transformers import AutoConfig, AutoModel

            # Plain attention trains faster on a CPU than the fused kind, and exports as it is.
            plain: dict[str, Any] = {"attn_implementation": "eager"}
            if pretrained:
                return VisionTransformer(AutoModel.from_pretrained(name, **plain), recipe)
            config = AutoConfig.from_pretrained(name)
            return VisionTransformer(AutoModel.from_config(config, **plain), recipe)
        import timm

        return TimmEncoder(
            timm.create_model(
                name,
                pretrained=pretrained,
                pretrained_cfg_overlay={"file": recipe.encoder_file} if recipe.encoder_file else {},
                features_only=True,
                out_indices=tuple(range(-_STAGES, 0)),
            )
        )

    options = "--set encoder=NAME for another encoder, or --set encoder_file=PATH for a local file"
    encoder = download(load, name, options, weights)
    for block in encoder.blocks()[: recipe.frozen_blocks]:
        block.requires_grad_(False)
    return encoder
