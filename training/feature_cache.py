"""A frozen encoder's features, computed once, and the stand-ins that let heads train on them."""

import hashlib
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import Dataset
from tqdm import tqdm

from dermdesk.datasets.case import Case
from training.calibration.observations import network_input
from training.hardware import Hardware
from training.labels import LabelSpace
from training.networks.encoders import Encoder, Features
from training.photos import Batch, shows_clinical, targets
from training.recipe import Recipe

# Rows and columns that each map is averaged down to.
_GRID = (6, 8)
_BATCH = 8


def cached_features(
    encoder: Encoder, recipe: Recipe, photos: list[Path], folder: Path, hardware: Hardware
) -> Features:
    identity = recipe.encoder, recipe.encoder_file, recipe.start_from, recipe.size, photos
    path = folder / f"features-{hashlib.sha256(repr(identity).encode()).hexdigest()[:12]}.pt"
    if not path.exists():
        rows, size = [], recipe.photo_size
        encoder.to(hardware.device).eval()
        for start in tqdm(range(0, len(photos), _BATCH), "Caching features", unit="batch"):
            pixels = np.stack(
                [network_input(photo, size) for photo in photos[start : start + _BATCH]]
            )
            with torch.no_grad(), hardware.autocast():
                maps, summary = encoder(torch.tensor(pixels, device=hardware.device))
            parts = *(functional.adaptive_avg_pool2d(stage, _GRID) for stage in maps), summary
            rows.append([part.half().cpu() for part in parts])
        folder.mkdir(parents=True, exist_ok=True)
        torch.save(
            [torch.cat(column) for column in zip(*rows, strict=True)], path.with_suffix(".partial")
        )
        path.with_suffix(".partial").replace(path)
    *maps, summary = torch.load(path, weights_only=True)
    return Features(maps, summary)


class CachedEncoder(Encoder):
    """Takes each photo's row in the cache in place of its pixels."""

    def __init__(self, features: Features) -> None:
        super().__init__()
        self.features = features
        self.channels = [stage.shape[1] for stage in features.maps]
        self.summary_size = features.summary.shape[1]

    def blocks(self) -> list[nn.Module]:
        return []

    def forward(self, rows: Tensor) -> Features:
        parts = *self.features.maps, self.features.summary
        *maps, summary = (part[rows.cpu()].to(rows.device, torch.float32) for part in parts)
        return Features(maps, summary)


class CachedCases(Dataset[Batch]):
    """As `Photos`, for a `CachedEncoder` of `photos`."""

    def __init__(
        self, cases: list[Case], recipe: Recipe, space: LabelSpace, photos: list[Path]
    ) -> None:
        self.cases, self.recipe, self.space = cases, recipe, space
        self.rows = {path: row for row, path in enumerate(photos)}

    def __getitem__(self, key: tuple[int, int | None]) -> Batch:
        index, draw = key
        case = self.cases[index]
        random = None if draw is None else np.random.default_rng([self.recipe.seed, draw])
        return targets(case, self.space) | {
            "index": torch.tensor(index),
            "dermoscopic": torch.tensor(self.rows[case.dermoscopic]),
            "clinical": torch.tensor(self.rows[case.clinical or case.dermoscopic]),
            "has_clinical": torch.tensor(shows_clinical(case, self.recipe, random)),
        }
