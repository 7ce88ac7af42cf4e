"""Distillation: finished networks answer for each photo just as the student is shown it."""

from pathlib import Path
from typing import cast

import torch
from torch import Tensor, nn

from training.design import trained_network
from training.networks.encoders import resized
from training.networks.ensemble import Resize, averaged
from training.networks.network import Network, answers
from training.photos import Batch
from training.recipe import Recipe
from training.run import Run

_LOGITS = ("labels", "classes", "clinical_classes")
# The share of the photos that are blended with another. No teacher has learned those by heart.
_BLENDED = 1 / 3


class Teacher(nn.Module):
    """The networks of the run that a recipe names as its teacher, and of that run's partners."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        runs = Run(Path(recipe.teacher)).members
        self.members = nn.ModuleList(trained_network(run) for run in runs).requires_grad_(False)
        self.resizes = nn.ModuleList(
            Resize.between(recipe.photo_size, run.recipe.photo_size) for run in runs
        )

    @property
    def networks(self) -> list[Network]:
        return cast(list[Network], list(self.members))

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """The mean of the members' logits, and their deepest maps side by side."""
        found, maps = [], []
        for network, resize in zip(self.networks, self.resizes, strict=True):
            shown = {key: batch[key] for key in batch.keys() & {"has_clinical"}}
            with torch.autocast(batch["class"].device.type, enabled=False):
                shown |= {k: resize(batch[k]) for k in batch.keys() & {"dermoscopic", "clinical"}}
            outputs = network(shown)
            found.append(answers(outputs))
            maps.append(outputs["features"])
        logits = {key: averaged([own[key] for own in found]) for key in _LOGITS if key in found[0]}
        return logits | {"features": torch.cat([resized(own, maps[0]) for own in maps], dim=1)}


def blended(batch: Batch) -> Batch:
    """Some photos laid over their neighbours (Zhang et al. 2018, mixup). These lose their truth."""
    photos = batch["dermoscopic"]
    chosen = torch.rand(len(photos), device=photos.device) < _BLENDED
    if "has_twin" in batch:
        chosen &= ~batch["has_twin"]
    share = chosen * torch.rand(len(photos), device=photos.device) / 2
    mixed = photos.float().lerp(photos.roll(1, 0).float(), share[:, None, None, None])
    changed = {
        "dermoscopic": mixed.round().to(photos.dtype),
        "class": batch["class"].masked_fill(chosen, -1),
    }
    for key in "labels", "typical", "extras", "melanoma", "mask":
        rows = chosen.view(-1, *[1] * (batch[key].ndim - 1))
        changed[key] = batch[key].masked_fill(rows, torch.nan)
    return batch | changed
