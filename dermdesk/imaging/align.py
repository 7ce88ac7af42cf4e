"""Lay one dermoscopic photo over another of the same skin, or refuse."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

Map = NDArray[np.float32]
Region = NDArray[np.bool_]
Matrix = NDArray[np.float64]

_SIDE = 512
_FEWEST_MATCHES = 10
# How far a match may lie from where the fit puts it. Skin gives a little under the glass.
_SLACK = 4.0
_MOST_ZOOM = 4.0
_TILE = 32
_AGREES = 0.45
# The share of the tiles that must agree. A ruler or dust on the lens is in every photo of that
# dermoscope and matches perfectly, but only where it lies.
_AGREEING_SHARE = 0.35
_FEWEST_TILES = 12


@dataclass(frozen=True, eq=False)
class Alignment:
    """A turn, a zoom and a shift. It never bends, which could hide a change of shape."""

    # From the earlier picture's pixels to the later one's.
    matrix: Matrix
    earlier_size: tuple[int, int]
    later_size: tuple[int, int]
    # The skin around the lesion fixed the zoom. When only the lesion itself matched, even growth
    # cannot be told from a closer camera.
    anchored: bool

    def picture(self, earlier: Image.Image) -> Image.Image:
        """The earlier picture in the later one's frame, transparent where it shows nothing."""
        pixels = np.asarray(earlier.convert("RGBA"))
        return Image.fromarray(cv2.warpAffine(pixels, self.matrix, self.later_size))

    def map(self, earlier: Map, shape: tuple[int, ...]) -> Map:
        """A map over the earlier picture, as a map of this shape over the later one."""
        matrix = _between(
            self.matrix, earlier.shape[::-1], self.earlier_size, self.later_size, shape[::-1]
        )
        return np.asarray(cv2.warpAffine(earlier, matrix, shape[::-1]), np.float32)


class _View:
    """A picture's fine detail, with exposure and shading taken out."""

    def __init__(self, image: Image.Image, lesion: Map | None) -> None:
        zoom = _SIDE / max(image.size)
        self.size = max(1, round(image.width * zoom)), max(1, round(image.height * zoom))
        pixels = np.asarray(image.resize(self.size, Image.Resampling.BICUBIC, reducing_gap=2))
        self.field = field_of_view(pixels)
        grey = np.log(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32) + 24)
        detail = _blur(grey, 1) - _blur(grey, 6)
        self.detail = detail / np.sqrt(_blur(detail * detail, 12) + 0.004**2)
        self.skin = np.zeros_like(self.field)
        if lesion is not None:
            inside = (cv2.resize(lesion, self.size) >= 0.5).astype(np.uint8)
            self.skin = self.field & (cv2.dilate(inside, np.ones((17, 17), np.uint8)) == 0)

    def features(self) -> tuple[Map, Map]:
        picture = (128 + 40 * self.detail).clip(0, 255).astype(np.uint8)
        sift = cv2.SIFT.create(nfeatures=2500, contrastThreshold=0.03)
        points, descriptors = sift.detectAndCompute(picture, self.field.astype(np.uint8))
        if descriptors is None:
            return np.zeros((0, 2), np.float32), np.zeros((0, 128), np.float32)
        # Square roots make the dot product a better measure of likeness (RootSIFT).
        descriptors = np.sqrt(descriptors / descriptors.sum(axis=1, keepdims=True).clip(1))
        return np.array([point.pt for point in points], np.float32), descriptors

    def on_skin(self, points: Map) -> Region:
        columns, rows = points.astype(int).T
        return self.skin[rows, columns]


def field_of_view(pixels: NDArray[np.uint8]) -> Region:
    """All but the black around a dermoscope's field. A black lesion in the middle is kept."""
    dark = np.pad(pixels.max(axis=2) < 45, 1, constant_values=True).astype(np.uint8)
    cv2.floodFill(dark, None, (0, 0), 2)
    reach = max(pixels.shape) // 40 | 1
    outside = cv2.dilate(
        (dark[1:-1, 1:-1] == 2).astype(np.uint8), np.ones((reach, reach), np.uint8)
    )
    return np.asarray(outside == 0)


def align(
    earlier: Image.Image,
    later: Image.Image,
    earlier_lesion: Map | None = None,
    later_lesion: Map | None = None,
) -> Alignment | None:
    """None unless the two pictures demonstrably show the same skin. The maps are lesion masks."""
    first, second = _View(earlier, earlier_lesion), _View(later, later_lesion)
    source, target = _matches(first, second)
    on_skin = first.on_skin(source) & second.on_skin(target)
    for anchored, chosen in (True, on_skin), (False, np.ones_like(on_skin)):
        matrix = _fit(source[chosen], target[chosen])
        if matrix is not None and _agree(first, second, matrix, anchored):
            matrix = _between(matrix, earlier.size, first.size, second.size, later.size)
            return Alignment(matrix, earlier.size, later.size, anchored)
    return None


def _matches(first: _View, second: _View) -> tuple[Map, Map]:
    """Pairs of points that are each other's best match, by a clear margin."""
    (source, ours), (target, theirs) = first.features(), second.features()
    if min(len(source), len(target)) < _FEWEST_MATCHES:
        return source[:0], target[:0]
    likeness, rows = ours @ theirs.T, np.arange(len(source))
    best = likeness.argmax(axis=1)
    nearest = likeness[rows, best]
    mutual = nearest >= likeness.max(axis=0)[best]
    likeness[rows, best] = -1
    clear = 1 - nearest < 0.88**2 * (1 - likeness.max(axis=1))
    # SIFT reports one point several times over, once for each direction that it has.
    pairs = np.unique(np.hstack([source, target[best]])[mutual & clear], axis=0)
    return pairs[:, :2], pairs[:, 2:]


def _fit(source: Map, target: Map) -> Matrix | None:
    if len(source) < _FEWEST_MATCHES:
        return None
    matrix, inliers = cv2.estimateAffinePartial2D(
        np.ascontiguousarray(source),
        np.ascontiguousarray(target),
        ransacReprojThreshold=_SLACK,
        maxIters=5000,
        confidence=0.999,
    )
    if matrix is None or inliers.sum() < _FEWEST_MATCHES:
        return None
    # Matches that are bunched together leave the zoom and the turn open.
    spread = min(np.linalg.norm(p[inliers.ravel() == 1].std(axis=0)) for p in (source, target))
    if spread < _SIDE / 12 or not 1 / _MOST_ZOOM < _zoom(matrix) < _MOST_ZOOM:
        return None
    return np.asarray(matrix, np.float64)


def _agree(first: _View, second: _View, matrix: Matrix, on_skin: bool) -> bool:
    """Whether the detail itself, and not only the matched points, is the same tile by tile."""
    if _zoom(matrix) > 1:
        # Compare in the frame that shows the skin smaller: both pictures have that much detail.
        first, second, matrix = second, first, np.asarray(cv2.invertAffineTransform(matrix))
    softened = _blur(first.detail, max(0.3, math.sqrt(1 / _zoom(matrix) ** 2 - 1 + 1e-9)))
    moved = cv2.warpAffine(softened, matrix, second.size)
    ours, theirs = (first.skin, second.skin) if on_skin else (first.field, second.field)
    shared = theirs & (cv2.warpAffine(ours.astype(np.float32), matrix, second.size) > 0.99)
    reach, agreeing = round(_SLACK), []
    for top in range(reach, shared.shape[0] - _TILE - reach, _TILE):
        for left in range(reach, shared.shape[1] - _TILE - reach, _TILE):
            tile = np.s_[top : top + _TILE, left : left + _TILE]
            if shared[tile].all():
                around = moved[
                    top - reach : top + _TILE + reach, left - reach : left + _TILE + reach
                ]
                likeness = cv2.matchTemplate(around, second.detail[tile], cv2.TM_CCOEFF_NORMED)
                agreeing.append(second.detail[tile].std() > 0.1 and likeness.max() > _AGREES)
    return len(agreeing) >= _FEWEST_TILES and bool(np.mean(agreeing) >= _AGREEING_SHARE)


def _zoom(matrix: NDArray) -> float:
    return math.hypot(matrix[0, 0], matrix[0, 1])


def _between(matrix: Matrix, *sizes: tuple[int, ...]) -> Matrix:
    """Resize from the first size to the second, apply `matrix`, and resize from third to fourth."""

    def resizing(old: tuple[int, ...], new: tuple[int, ...]) -> Matrix:
        x, y = new[0] / old[0], new[1] / old[1]
        return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])

    return (resizing(*sizes[2:]) @ np.vstack([matrix, (0, 0, 1)]) @ resizing(*sizes[:2]))[:2]


def _blur(values: NDArray, sigma: float) -> Map:
    return np.asarray(cv2.GaussianBlur(values, (0, 0), sigma), np.float32)
