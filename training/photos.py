"""Cases as tensors: the photos and the targets."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor
from torch.utils.data import Dataset

from dermdesk.datasets.case import Case
from dermdesk.datasets.public import TYPICAL
from dermdesk.imaging.photo import read_photo
from dermdesk.imaging.preprocess import ANALYSIS_SIDE, frame
from training import augment
from training.labels import LabelSpace, class_index
from training.recipe import Recipe
from training.shelf import Shelf

Batch = dict[str, Tensor]
_Masked = tuple[NDArray[np.uint8], NDArray[np.uint8] | None]


def targets(case: Case, space: LabelSpace) -> Batch:
    """What is unknown is NaN, or -1 for the class."""
    return {
        "class": torch.tensor(class_index(case, space.classes)),
        "labels": torch.tensor([case.labels.get(key, np.nan) for key in space.labels]),
        "typical": torch.tensor([case.labels.get(TYPICAL + key, np.nan) for key in space.labels]),
        "extras": torch.tensor([case.labels.get(key, np.nan) for key in space.extras]),
        "melanoma": torch.tensor(float(case.diagnosis == "mel") if case.diagnosis else np.nan),
        "melanocytic": torch.tensor(case.diagnosis in ("mel", "nv")),
    }


def shows_clinical(case: Case, recipe: Recipe, random: np.random.Generator | None) -> bool:
    dropped = random is not None and random.random() < recipe.clinical_dropout
    return case.clinical is not None and not dropped


class Photos(Dataset[Batch]):
    """Indexed by (case, draw). A draw seeds the augmentation, and None means none."""

    def __init__(self, cases: list[Case], recipe: Recipe, space: LabelSpace) -> None:
        self.cases, self.recipe, self.space = cases, recipe, space
        held = cases if recipe.preload and not recipe.max_steps else []
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            self._kept = Shelf({k: v for own in pool.map(self._preload, held) for k, v in own})

    def _preload(self, case: Case) -> list[tuple[tuple[Path, bool], NDArray[np.uint8]]]:
        moved = case.split == "train" and self.recipe.augmentation == "camera"
        pixels, mask = self._read(case.dermoscopic, case.mask, case.aspect, moved)
        found = {case.dermoscopic: pixels}
        if case.mask and mask is not None:
            found[case.mask] = mask
        if case.clinical and self.recipe.clinical != "none":
            found[case.clinical], _ = self._read(case.clinical, None, None, moved)
        return [((path, moved), own) for path, own in found.items()]

    def __getitems__(self, keys: list[tuple[int, int | None]]) -> list[Batch]:
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            return list(pool.map(self.__getitem__, keys))

    def __getitem__(self, key: tuple[int, int | None]) -> Batch:
        index, draw = key
        case, recipe = self.cases[index], self.recipe
        random = None if draw is None else np.random.default_rng([recipe.seed, draw])
        pixels, mask = self._load(case.dermoscopic, case.mask, case.aspect, random)
        outline = np.full(pixels.shape[:2], np.nan) if mask is None else mask / 255
        item = targets(case, self.space) | {
            "index": torch.tensor(index),
            "dermoscopic": torch.tensor(pixels),
            "mask": torch.from_numpy(outline).bfloat16(),
        }
        if recipe.clinical != "none":
            item["has_clinical"] = torch.tensor(shows_clinical(case, recipe, random))
            item["clinical"] = torch.zeros_like(item["dermoscopic"])
            if case.clinical and item["has_clinical"]:
                close_up, _ = self._load(case.clinical, None, None, random)
                item["clinical"] = torch.tensor(close_up)
        if recipe.twin_every and draw is not None and random is not None:
            item["has_twin"] = torch.tensor(draw % recipe.twin_every == 0)
            twin = augment.saved_again(pixels, random) if item["has_twin"] else pixels
            item["twin"] = torch.tensor(twin)
        return item

    def _load(
        self,
        path: Path,
        mask_path: Path | None,
        aspect: float | None,
        random: np.random.Generator | None,
    ) -> _Masked:
        moved = random is not None and self.recipe.augmentation == "camera"
        pixels, mask = self._kept.get((path, moved)), self._kept.get((mask_path, moved))
        if pixels is None:
            pixels, mask = self._read(path, mask_path, aspect, moved)
        if random is None:
            return pixels, mask
        if moved:
            return augment.camera(pixels, mask, self.recipe.photo_size, random)
        return augment.flips(pixels, mask, random)

    def _read(
        self, path: Path, mask_path: Path | None, aspect: float | None, moved: bool
    ) -> _Masked:
        image = read_photo(path, at_least=ANALYSIS_SIDE).image
        framing, size = frame(image), self.recipe.photo_size
        if moved:
            # Keep the photo's own shape, and a little detail in hand for zooming in.
            width = round(size[0] * 1.15)
            size = width, round(width / (aspect or max(framing.size) / min(framing.size)))
        mask = None
        if mask_path:
            with Image.open(mask_path) as outline:
                mask = framing.apply(outline.convert("L").resize(image.size), size)
        return framing.apply(image, size), mask
