"""The front-and-back figure that lesions are placed on, for the window and the reports alike.

A point is (x, y), each from 0 to 1 across one view's drawing, from its top left corner.
"""

import tomllib
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

from dermdesk.locations import RESOURCES

VIEWS = {"front": "Front", "back": "Back"}

Point = tuple[float, float]
_MIDLINE = 1.0


@dataclass(frozen=True)
class Region:
    # As the patient would say it: "Left forearm" is the patient's own left.
    name: str
    # A key of `SITES`.
    site: str


def aspect() -> float:
    """One view's width over its height."""
    return float(_drawing()["width"] / 100)


@cache
def outline() -> list[Point]:
    """A closed polygon, the same in both views."""
    half = _smooth(_drawing()["outline"])
    return _placed(half, 1) + _placed(half[::-1], -1)


@cache
def landmarks(view: str) -> list[list[Point]]:
    """Open lines that tell the front from the back."""
    lines = _drawing()["landmarks"][view]
    return [_placed(_smooth(line), side) for line in lines for side in (1, -1)]


def side_letters(view: str) -> tuple[str, str]:
    """What to write at the drawing's left and right edges."""
    return ("R", "L") if view == "front" else ("L", "R")


def region_at(view: str, x: float, y: float) -> Region | None:
    across, down = (x - 0.5) * _drawing()["width"], y * 100
    for region in _drawing()["regions"]:
        near, far, top, bottom = region["box"]
        if near <= abs(across) <= far and top <= down <= bottom:
            name, site = region[view]
            if abs(across) < _MIDLINE:
                return Region(f"{name.capitalize()}, midline", site)
            side = "Left" if side_letters(view)[across > 0] == "L" else "Right"
            return Region(f"{side} {name}", site)
    return None


@cache
def _drawing() -> dict[str, Any]:
    return tomllib.loads((RESOURCES / "body-map.toml").read_text(encoding="utf-8"))


def _placed(points: list[Point], side: int) -> list[Point]:
    return [(0.5 + side * x / _drawing()["width"], y / 100) for x, y in points]


def _smooth(points: list[Point]) -> list[Point]:
    """Chaikin's corner cutting, which keeps both ends."""
    for _ in range(2):
        cut = [
            (ax + share * (bx - ax), ay + share * (by - ay))
            for (ax, ay), (bx, by) in pairwise(points)
            for share in (0.25, 0.75)
        ]
        points = [points[0], *cut, points[-1]]
    return points
