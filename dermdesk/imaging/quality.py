"""Faults of a photo that its pixels alone give away."""

import numpy as np
from numpy.typing import NDArray

SMALLEST_SIDE = 150

# In grey levels of 255.
_GREYSCALE, _BLANK, _DARK, _WASHED_OUT = 2.0, 2.5, 45, 245
# The detail that rounding and compression leave in a photo that has none.
_ROUNDING_NOISE = 1.0
_BLURRED = 0.14


def pixel_fault(pixels: NDArray[np.uint8], size: tuple[int, int]) -> str | None:
    """What is wrong, to follow "The photo". `pixels` are a network's input, cut from `size`."""
    if min(size) < SMALLEST_SIDE:
        return f"is too small ({size[0]} × {size[1]} pixels; each side needs {SMALLEST_SIDE})"
    red, green, blue = pixels.transpose(2, 0, 1).astype(np.float32, order="C")
    grey = (red + green + blue) / 3
    if np.percentile(np.maximum(red, grey)[::2, ::2], 95) < _DARK:
        return "is far too dark"
    if max(red.std(), green.std(), blue.std()) < _BLANK:
        return "is blank"
    if np.percentile((np.abs(red - green) + np.abs(green - blue))[::2, ::2], 99) < _GREYSCALE:
        return "has no colour, which the criteria depend on"
    if np.percentile(grey[::2, ::2], 2) > _WASHED_OUT:
        return "is far too bright"
    if sharpness(grey) < _BLURRED:
        return "is far too blurred"
    return None


def sharpness(grey: NDArray[np.float32]) -> float:
    """Fine detail as a share of coarser detail, in the middle of the photo."""
    rows, columns = (length // 6 for length in grey.shape)
    cut = grey[rows:-rows, columns:-columns]
    # Averaging 2 × 2 pixels first keeps sensor noise and JPEG blocks from passing as detail.
    middle = (cut[:-1, :-1] + cut[1:, :-1] + cut[:-1, 1:] + cut[1:, 1:]) / 4

    def detail(step: int) -> float:
        inner, double = slice(step, -step), 2 * step
        across = middle[inner, double:] + middle[inner, :-double]
        down = middle[double:, inner] + middle[:-double, inner]
        return float(np.sqrt(np.mean((across + down - 4 * middle[inner, inner]) ** 2)))

    return max(0.0, detail(2) - _ROUNDING_NOISE) / max(detail(6), 1e-6)
