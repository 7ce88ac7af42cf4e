"""Charts as data. The window and the PDF each draw these four kinds of mark, and nothing else."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

# Tones 0 to 4 tell series apart, each by colour, dash and symbol. This one is for guide lines.
GUIDE = 5
DASHES: tuple[tuple[float, ...], ...] = ((), (4, 2), (1, 1.5), (5, 1.5, 1, 1.5), (8, 2), (3, 3))
# Each tone's symbol, as the corners of a shape one unit across.
SYMBOLS = tuple(
    tuple(
        (reach * math.sin(angle), reach * math.cos(angle))
        for angle in 2 * np.pi * (np.arange(corners) + turn) / corners
    )
    for corners, turn, reach in (
        (16, 0, 0.5),
        (3, 0, 0.7),
        (4, 0.5, 0.6),
        (4, 0, 0.62),
        (3, 0.5, 0.7),
        (16, 0, 0.5),
    )
)


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    # An axis with no ticks is not drawn.
    ticks: tuple[tuple[float, str], ...] = ()
    # Whether each tick has a grid line.
    grid: bool = True


@dataclass(frozen=True)
class Line:
    """A NaN breaks it. A mark with a `label` is in the legend."""

    x: ArrayLike
    y: ArrayLike
    label: str = ""
    tone: int = 0
    width: float = 1.5
    dashed: bool = True


@dataclass(frozen=True)
class Points:
    x: ArrayLike
    y: ArrayLike
    label: str = ""
    tone: int = 0
    size: float = 5
    filled: bool = True
    # Whose point each is, so that a click can open that patient.
    ids: Sequence[str] = ()


@dataclass(frozen=True)
class Boxes:
    left: ArrayLike
    bottom: ArrayLike
    right: ArrayLike
    top: ArrayLike
    label: str = ""
    tone: int = 0
    # From 0 (the background) to 1 (the tone's full colour).
    strength: ArrayLike = 1.0

    @property
    def strongest(self) -> float:
        return float(np.asarray(self.strength).max())

    def each(self) -> list[list[float]]:
        sides = np.broadcast_arrays(self.left, self.bottom, self.right, self.top, self.strength)
        return np.column_stack(sides).tolist()


@dataclass(frozen=True)
class Words:
    x: float
    y: float
    text: str
    # The share of the text's width that lies left of `x`.
    anchor: float = 0.5


Mark = Line | Points | Boxes | Words


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    caption: str = ""

    @property
    def legend(self) -> list[Line | Points | Boxes]:
        return [mark for mark in self.marks if not isinstance(mark, Words) and mark.label]


def number_axis(label: str, *values: ArrayLike, percent: bool = False) -> Axis:
    """Round ticks, on a range that holds all of the values."""
    every = np.concatenate([np.ravel(each) for each in values]).astype(float)
    every = every[np.isfinite(every)]
    low, high = (float(every.min()), float(every.max())) if len(every) else (0.0, 1.0)
    if high - low < 1e-9:
        low, high = low - 0.5, high + 0.5
    power = 10 ** math.floor(math.log10((high - low) / 6))
    step = next(power * k for k in (1, 2, 5, 10) if (high - low) / (power * k) <= 6.5)
    pad = 0.03 * (high - low)
    steps = range(math.ceil((low - pad) / step), math.floor((high + pad) / step) + 1)
    places = [round(k * step, 12) for k in steps]
    ticks = tuple(
        (at, (f"{100 * at:g}%" if percent else f"{at:,g}").replace("-", "−")) for at in places
    )
    return Axis(label, low - pad, high + pad, ticks)


def name_axis(names: Sequence[str], label: str = "", downwards: bool = True) -> Axis:
    """Name number i stands at -i, so that the first is on top, or else at i."""
    places = np.arange(len(names)) * (-1 if downwards else 1)
    ticks = tuple(zip(places.tolist(), names, strict=True))
    return Axis(label, places.min() - 0.6, places.max() + 0.6, ticks, grid=False)


def vertical(x: float, axis: Axis, label: str = "", tone: int = GUIDE) -> Line:
    """A line at `x`, along the whole of the y `axis`."""
    return Line(
        [x, x], [axis.low, axis.high], label, tone, 1 if tone == GUIDE else 2, tone == GUIDE
    )


def segments(x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, tone: int = 0) -> Line:
    """Many separate strokes as one mark."""
    x, y = (
        np.column_stack(np.broadcast_arrays(a, b, np.nan)).ravel() for a, b in ((x0, x1), (y0, y1))
    )
    return Line(x, y, tone=tone, width=1, dashed=False)
