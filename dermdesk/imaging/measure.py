"""A lesion's size and colour, from its photo and its mask."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from dermdesk.errors import InputError
from dermdesk.imaging.align import Map, Region, field_of_view

Point = tuple[float, float]

_SIDE = 256
# A shorter drag makes a slip of one pixel matter.
_SHORTEST_RULER = 0.05
_FEWEST_POINTS = 100
_GAMMA = 2.2


@dataclass(frozen=True)
class LesionSize:
    length_mm: float
    width_mm: float
    area_mm2: float
    # The lesion runs out of the photo, so it is at least this large.
    cut_off: bool

    def describe(self) -> str:
        size = f"{self.length_mm:.1f} × {self.width_mm:.1f} mm"
        return f"at least {size}" if self.cut_off else size


def scale_from_ruler(start: Point, end: Point, mm: float, full_size: tuple[int, int]) -> float:
    """Millimetres for each pixel. The points run from 0 to 1 across the photo and down it."""
    pixels = math.hypot((end[0] - start[0]) * full_size[0], (end[1] - start[1]) * full_size[1])
    if not mm > 0:
        raise InputError("Give the length of the line in millimetres.")
    if pixels < _SHORTEST_RULER * max(full_size):
        raise InputError("The line is too short to give a scale. Drag along more of the ruler.")
    return mm / pixels


def lesion_size(mask: Map, full_size: tuple[int, int], mm_per_pixel: float) -> LesionSize | None:
    """The longest diameter and the width across it. None if the mask shows no lesion."""
    lesion = lesion_region(mask, full_size)
    if not lesion.any():
        return None
    step = mm_per_pixel * max(full_size) / max(lesion.shape)
    corners = cv2.convexHull(np.argwhere(lesion).astype(np.float32))[:, 0]
    spans = (corners[:, None] - corners[None]).reshape(-1, 2)
    longest = spans[np.linalg.norm(spans, axis=1).argmax()]
    length = float(np.linalg.norm(longest))
    width = float(np.ptp(corners @ (-longest[1], longest[0]))) / max(length, 1)
    area = int(lesion.sum()) * step**2
    return LesionSize((length + 0.5) * step, (width + 0.5) * step, area, cut_off(lesion))


def lesion_region(mask: Map, size: tuple[int, int]) -> Region:
    """The mask's largest part, on a small grid in the shape of a photo of this size."""
    grid = [max(1, round(side * _SIDE / max(size))) for side in size]
    inside = (cv2.resize(mask, grid) >= 0.5).astype(np.uint8)
    count, parts, statistics, _ = cv2.connectedComponentsWithStats(inside)
    if count < 2:
        return inside.astype(bool)
    return np.asarray(parts == 1 + statistics[1:, cv2.CC_STAT_AREA].argmax())


def cut_off(lesion: Region, field: Region | None = None) -> bool:
    """Whether the lesion reaches the edge of the photo, or of the part of it that is `field`."""
    field = np.ones_like(lesion) if field is None else field
    return bool((lesion & ~_shrunk(field, 1)).any())


def visible(image: Image.Image, shape: tuple[int, ...]) -> Region:
    return field_of_view(np.asarray(image.convert("RGB").resize((shape[1], shape[0]))))


def colour_against_skin(
    first: Image.Image, second: Image.Image, lesions: tuple[Region, Region], field: Region
) -> tuple[Map, Map] | None:
    """The lesion's mean CIELAB colour in two aligned pictures. None if too little skin shows.

    The second is corrected until its skin matches the first's, which cancels exposure and tint.
    """
    skin = _shrunk(field & ~lesions[0] & ~lesions[1], 4)
    if min(skin.sum() / 10, *((lesion & field).sum() for lesion in lesions)) < _FEWEST_POINTS:
        return None
    before, after = (
        (np.asarray(image.convert("RGB").resize(field.shape[::-1]), np.float32) / 255) ** _GAMMA
        for image in (first, second)
    )
    after *= np.median(before[skin], axis=0) / np.median(after[skin], axis=0).clip(1e-4)
    means = [
        cv2.cvtColor(light.clip(0, 1) ** (1 / _GAMMA), cv2.COLOR_RGB2Lab)[lesion & field].mean(0)
        for light, lesion in zip((before, after), lesions, strict=True)
    ]
    return means[0].astype(np.float32), means[1].astype(np.float32)


def _shrunk(region: Region, by: int) -> Region:
    kernel = np.ones((2 * by + 1, 2 * by + 1), np.uint8)
    return np.asarray(cv2.erode(region.astype(np.uint8), kernel, borderValue=0) > 0)
