"""From a photo to a network's input, and back. Training and inference both use this."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

# A photo shrunk to this short side still gives a network all the detail that it uses.
ANALYSIS_SIDE = 700

_BLACK = 40
_SURVEY_SIDE = 256
# A row or column belongs to the border when less than this share of it is lit.
_LIT_SHARE = 0.12
_NEARLY_SQUARE = 1.015


@dataclass(frozen=True)
class Framing:
    """Which part of a photo the network sees, and whether it is turned on its side."""

    photo_size: tuple[int, int]
    box: tuple[int, int, int, int]

    @property
    def size(self) -> tuple[int, int]:
        left, top, right, bottom = self.box
        return right - left, bottom - top

    @property
    def portrait(self) -> bool:
        # A pixel or two more of a round field must not turn it.
        return self.size[1] > _NEARLY_SQUARE * self.size[0]

    def apply(self, image: Image.Image, size: tuple[int, int]) -> NDArray[np.uint8]:
        """The framed pixels at `size`, long side across."""
        # Resizing with a box would blend the black outside it into the edges.
        framed = image.crop(self.box)
        if self.portrait:
            # Turned first: resizing rounds between its two passes, so their order shows.
            framed = framed.transpose(Image.Transpose.TRANSPOSE)
        return np.asarray(framed.resize(size, Image.Resampling.BICUBIC))

    def restore(self, values: NDArray[np.float32], side: int) -> NDArray[np.float32]:
        """Lay a map of the network's input over the whole photo, `side` points along its length."""
        scale = side / max(self.photo_size)
        width, height = (max(1, round(length * scale)) for length in self.photo_size)
        left, top, right, bottom = (round(edge * scale) for edge in self.box)
        framed = Image.fromarray(np.ascontiguousarray(values.T if self.portrait else values))
        size = max(1, right - left), max(1, bottom - top)
        whole = Image.new("F", (width, height))
        whole.paste(framed.resize(size, Image.Resampling.BILINEAR), (left, top))
        return np.asarray(whole)


def frame(image: Image.Image) -> Framing:
    """Trim a black frame, or the black around a dermoscope's round field."""
    step = max(1, min(image.size) // _SURVEY_SIDE)
    # Each edge is found to the pixel: a sliver of black left in would move the result.
    left, right = _lit_span(_lit(image.reduce((1, step))).mean(axis=0))
    top, bottom = _lit_span(_lit(image.reduce((step, 1))).mean(axis=1))
    return Framing(image.size, (left, top, right, bottom))


def _lit(image: Image.Image) -> NDArray[np.bool_]:
    pixels = np.asarray(image)
    return np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2]) > _BLACK


def _lit_span(shares: NDArray[np.float64]) -> tuple[int, int]:
    lit = np.flatnonzero(shares > _LIT_SHARE * shares.max())
    # What is left of a nearly black photo is no field of view.
    if len(lit) < len(shares) / 5:
        return 0, len(shares)
    return int(lit[0]), int(lit[-1]) + 1
