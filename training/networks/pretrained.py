"""Pretrained networks, from timm or transformers, as encoders."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Literal

import torch
from torch import Tensor, nn

from dermdesk.errors import InputError
from training.networks.encoders import STAGES, Encoder, Features, normalise, resized
from training.networks.round_field import RoundField
from training.recipe import Recipe

# "pretrained" or stop; pretrained if it can be had, for a "trial"; or "random", to be overwritten.
Weights = Literal["pretrained", "trial", "random"]


def _moments(tokens: Tensor) -> list[Tensor]:
    mean = tokens.mean(dim=1)
    return [mean, ((tokens - mean[:, None]).square().mean(dim=1) + 1e-6).sqrt()]


def _summary(maps: list[Tensor]) -> Tensor:
    return torch.cat([m for stage in maps for m in _moments(stage.flatten(2).mT)], dim=1)


class VisionTransformer(Encoder):
    """A transformers model with DINOv2's layout. Stages end at 1/2, 3/4 and all of its depth."""

    def __init__(self, model: nn.Module, recipe: Recipe) -> None:
        super().__init__()
        parts, config = dict(model.named_children()), vars(model)["config"]
        self.embeddings, self.norm = parts["embeddings"], parts["layernorm"]
        self.layers = nn.ModuleList(parts["encoder"].get_submodule("layer").children())
        depth = len(self.layers)
        self.taps = [depth // 2, 3 * depth // 4, depth]
        self.config, self.patch = config, config.patch_size
        self.field = RoundField(recipe.photo_size, self.patch) if recipe.round_field else None
        self.channels = [config.hidden_size] * STAGES
        self.summary_size = 3 * sum(self.channels)

    def blocks(self) -> list[nn.Module]:
        return [self.embeddings, *self.layers[:-1], nn.ModuleList([self.layers[-1], self.norm])]

    def repeated_layers(self) -> list[nn.Module]:
        return list(self.layers)

    def fuse_attention(self) -> None:
        self.config._attn_implementation = "sdpa"

    def fix_size(self, size: tuple[int, int]) -> None:
        parts: Any = self.embeddings
        photo = torch.zeros(1, *size[::-1], 3)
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
    gains_from_int8 = False

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model
        self.channels = vars(model)["feature_info"].channels()
        self.summary_size = 2 * sum(self.channels)

    def blocks(self) -> list[nn.Module]:
        return [part for part in self.model.children() if any(True for _ in part.parameters())]

    def forward(self, photos: Tensor) -> Features:
        maps = [stage.float() for stage in self.model(normalise(photos))]
        return Features(maps, _summary(maps))


class ConvNeXt(Encoder):
    """A timm ConvNeXt. Its last three stages are normalised and set on the middle one's grid."""

    _PATCH = 16

    def __init__(self, model: Any, recipe: Recipe) -> None:
        super().__init__()
        self.stem, self.stages, self.norm = model.stem, model.stages, model.head.norm
        # The last block holds a sixth of the weights. The shipped model has none.
        del self.stages[-1].blocks[-1]
        for layer in self.repeated_layers():
            # On a CPU, these few weights' gradients would take a quarter of each step.
            layer.get_submodule("conv_dw").requires_grad_(False)
        self.field = RoundField(recipe.photo_size, self._PATCH) if recipe.round_field else None
        self.channels = [stage["num_chs"] for stage in model.feature_info[-STAGES:]]
        self.summary_size = 2 * sum(self.channels)

    def blocks(self) -> list[nn.Module]:
        parts = [part for stage in self.stages for part in (stage.downsample, *stage.blocks)]
        return [self.stem, *parts[1:-1], nn.ModuleList([parts[-1], self.norm])]

    def repeated_layers(self) -> list[nn.Module]:
        return [block for stage in self.stages for block in stage.blocks]

    def forward(self, photos: Tensor) -> Features:
        grid = self.stem(normalise(self.field.cover(photos) if self.field else photos))
        maps: list[Tensor] = []
        # The norm that opens the next stage has learned to damp this one's huge channels.
        norms = [*(stage.downsample[0] for stage in self.stages[1:]), self.norm]
        for stage, norm in zip(self.stages, norms, strict=True):
            grid = stage.blocks(stage.downsample[1](grid) if maps else grid)
            maps.append(grid := norm(grid))
        maps = [stage.float() for stage in maps[-STAGES:]]
        return Features([resized(stage, maps[1]) for stage in maps], _summary(maps))


def download[Model](
    load: Callable[[bool], Model], name: str, options: str, weights: Weights
) -> Model:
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

            config = AutoConfig.from_pretrained(name, drop_path_rate=recipe.block_dropout)
            build = (
                partial(AutoModel.from_pretrained, name) if pretrained else AutoModel.from_config
            )
            model = build(config=config, attn_implementation="eager", dtype=torch.float32)
            return VisionTransformer(model, recipe)
        import timm

        create = partial(
            timm.create_model,
            name,
            pretrained=pretrained,
            pretrained_cfg_overlay={"file": recipe.encoder_file} if recipe.encoder_file else {},
            drop_path_rate=recipe.block_dropout or None,
        )
        if "convnext" in name:
            return ConvNeXt(create(), recipe)
        return TimmEncoder(create(features_only=True, out_indices=tuple(range(-STAGES, 0))))

    options = "--set encoder=NAME for another encoder, or --set encoder_file=PATH for a local file"
    encoder = download(load, name, options, weights)
    for block in encoder.blocks()[: recipe.frozen_blocks]:
        block.requires_grad_(False)
    return encoder
