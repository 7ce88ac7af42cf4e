"""The optimiser and its learning rates."""

import torch
from torch import nn

from training.networks.network import Network
from training.recipe import Recipe

_WARM_UP = 0.05


def build_optimizer(network: Network, recipe: Recipe) -> torch.optim.Optimizer:
    parts: list[tuple[nn.Module, float]] = [(network.heads, recipe.learning_rate)]
    for encoder in network.encoders():
        parts += [
            (block, recipe.encoder_learning_rate * recipe.layer_decay**height)
            for height, block in enumerate(reversed(encoder.blocks()))
        ]
    groups = [
        {"params": chosen, "full_rate": rate, "weight_decay": recipe.weight_decay * matrices}
        for part, rate in parts
        for matrices in (True, False)
        if (
            chosen := [p for p in part.parameters() if p.requires_grad and (p.ndim > 1) == matrices]
        )
    ]
    kind = torch.optim.AdamW if recipe.optimizer == "adamw" else torch.optim.Adam
    return kind(groups, fused=True)


def set_rates(optimizer: torch.optim.Optimizer, recipe: Recipe, step: int, steps: int) -> None:
    done = (step + 0.5) / steps
    share = min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP)) if recipe.optimizer == "adamw" else 1
    for group in optimizer.param_groups:
        group["lr"] = group["full_rate"] * share
