"""Heat maps and outlines laid over a photo, the same in the window and on paper."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

# Lines mark these levels, so that the map reads without colour.
_LEVELS = (0.5, 0.8)
_STOPS = (0.0, 0.25, 0.6, 1.0)
_RGBA = ((120, 0, 160, 0), (150, 20, 150, 40), (255, 110, 0, 130), (255, 240, 60, 160))


def heat_layer(heat: NDArray[np.float32], size: tuple[int, int]) -> Image.Image:
    """A transparent picture to stretch over the whole photo. Brighter means more weight."""
    values = _stretched(heat, size).clip(0, 1)
    levels = np.linspace(0, 1, 256)
    palette = np.stack([np.interp(levels, _STOPS, band) for band in zip(*_RGBA, strict=True)], 1)
    pixels = palette.astype(np.uint8)[(values * 255).astype(np.uint8)]
    for level in _LEVELS:
        pixels[_edge(values >= level, max(1, max(size) // 400))] = (255, 255, 255, 230)
    return Image.fromarray(pixels)


def outline_layer(mask: NDArray[np.float32], size: tuple[int, int]) -> Image.Image:
    """A transparent picture with a light line, edged in dark so that it shows on any skin."""
    inside, width = _stretched(mask, size) >= 0.5, max(1, max(size) // 500)
    pixels = np.zeros((*inside.shape, 4), np.uint8)
    pixels[_edge(inside, 2 * width)] = (0, 0, 0, 170)
    pixels[_edge(inside, width)] = (120, 255, 235, 255)
    return Image.fromarray(pixels)


def lay_over(photo: Image.Image, layer: Image.Image) -> Image.Image:
    return Image.alpha_composite(photo.convert("RGBA"), layer).convert("RGB")


def _stretched(values: NDArray[np.float32], size: tuple[int, int]) -> NDArray[np.float32]:
    coarse = Image.fromarray(np.asarray(values, np.float32))
    return np.asarray(coarse.resize(size, Image.Resampling.BICUBIC))


def _edge(inside: NDArray[np.bool_], reach: int) -> NDArray[np.bool_]:
    """The points within `reach` of the region's border."""
    padded, far = np.pad(inside, reach, mode="edge"), 2 * reach
    across = padded[reach:-reach, :-far] != padded[reach:-reach, far:]
    return across | (padded[:-far, reach:-reach] != padded[far:, reach:-reach])
