"""Random changes to a training photo that leave its diagnosis as it is."""

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]

_QUALITIES = {".jpg": cv2.IMWRITE_JPEG_QUALITY, ".webp": cv2.IMWRITE_WEBP_QUALITY}

# The photos are small, and OpenCV's threads would only take cores from the network.
cv2.setNumThreads(0)


def flips(
    pixels: Pixels, mask: Pixels | None, random: np.random.Generator
) -> tuple[Pixels, Pixels | None]:
    """The papers' augmentation: mirror images and, for a square input, quarter turns."""
    rows, columns = random.choice([1, -1], 2)
    turn = pixels.shape[0] == pixels.shape[1] and random.random() < 0.5

    def move(array: Pixels) -> Pixels:
        mirrored = array[::rows, ::columns]
        return np.ascontiguousarray(mirrored.swapaxes(0, 1) if turn else mirrored)

    return move(pixels), None if mask is None else move(mask)


def camera(
    pixels: Pixels, mask: Pixels | None, size: tuple[int, int], random: np.random.Generator
) -> tuple[Pixels, Pixels | None]:
    """The lesion as another clinic might have photographed it, at `size`."""
    placement = _placement(pixels.shape[1::-1], size, random)
    pixels = _warp(pixels, placement, size)
    mask = None if mask is None else _warp(mask, placement, size)
    for change, chance in _CHANGES:
        if random.random() < chance:
            pixels = change(pixels, random)
    return pixels, mask


def _placement(
    source: tuple[int, ...], size: tuple[int, int], random: np.random.Generator
) -> NDArray[np.float64]:
    free = random.random() < 0.5
    angle = random.uniform(0, 2 * np.pi) if free else random.choice([0, np.pi])
    zoom = np.exp(random.uniform(-0.22, 0.32)) * size[0] / source[0]
    stretch = np.exp(random.uniform(-0.16, 0.16))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = np.diag([zoom * stretch * random.choice([1, -1]), zoom / stretch]) @ turn
    centre = np.array(size) * (0.5 + random.uniform(-0.06, 0.06, 2))
    return np.column_stack([linear, centre - linear @ (np.array(source) / 2)])


def _warp(pixels: Pixels, placement: NDArray[np.float64], size: tuple[int, int]) -> Pixels:
    warped = cv2.warpAffine(
        pixels, placement, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT_101
    )
    return np.asarray(warped, np.uint8)


def _clipped(values: NDArray[np.floating]) -> Pixels:
    return np.clip(values, 0, 255).astype(np.uint8)


def _covered(pixels: Pixels, colour: tuple[float, ...], cover: NDArray[np.floating]) -> Pixels:
    paint, share = np.full_like(pixels, colour), cover.astype(np.float32)
    return np.asarray(cv2.blendLinear(pixels, paint, 1 - share, share), np.uint8)


def tint(pixels: Pixels, random: np.random.Generator) -> Pixels:
    """White balance, exposure, tone curve and saturation."""
    gains = np.exp(random.normal(0, 0.055, 3) + random.normal(-0.02, 0.1))
    curve = 255 * np.linspace(0, 1, 256)[:, None] ** np.exp(random.normal(0, 0.16)) * gains
    saturation = np.exp(random.normal(0, 0.17))
    mix = saturation * np.eye(3) + (1 - saturation) * np.array([[0.3, 0.59, 0.11]] * 3)
    return np.asarray(cv2.transform(cv2.LUT(pixels, _clipped(curve)[None]), mix), np.uint8)


def focus(pixels: Pixels, random: np.random.Generator) -> Pixels:
    """Softer or sharper, so that sharpness never tells which set a photo is from."""
    soft = cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.6, 1.3))
    amount = random.uniform(-0.9, 1.0)
    return np.asarray(cv2.addWeighted(pixels, 1 + amount, soft, -amount, 0), np.uint8)


def vignette(pixels: Pixels, random: np.random.Generator) -> Pixels:
    """A dark rim: anything from soft shading to the hard edge of a round field."""
    y, x = (np.linspace(-1, 1, length, dtype=np.float32) for length in pixels.shape[:2])
    radius = np.hypot(x[None], y[:, None] * random.choice([1.0, 0.75]))
    softness = random.choice([0.02, 0.08, 0.5])
    light = np.clip((random.uniform(1.0, 1.2) + softness / 2 - radius) / softness, 0, 1)
    return _covered(pixels, (0, 0, 0), 1 - light)


def hair(pixels: Pixels, random: np.random.Generator) -> Pixels:
    drawn, scale = pixels.copy(), np.array(pixels.shape[1::-1])
    t = np.linspace(0, 1, 24)[:, None]
    colour = (np.array([1.0, 0.8, 0.7]) * random.uniform(15, 90)).tolist()
    for _ in range(random.integers(2, 16)):
        start, bend, end = random.uniform(-0.1, 1.1, (3, 2)) * scale
        curve = (1 - t) ** 2 * start + 2 * t * (1 - t) * bend + t**2 * end
        thickness = max(1, round(scale[0] / 450))
        cv2.polylines(drawn, [curve.astype(np.int32)], False, colour, thickness, cv2.LINE_AA)
    opacity = random.uniform(0.5, 1)
    return np.asarray(cv2.addWeighted(drawn, opacity, pixels, 1 - opacity, 0), np.uint8)


def ruler(pixels: Pixels, random: np.random.Generator) -> Pixels:
    drawn = pixels.copy()
    height, width = pixels.shape[:2]
    base = int(height * random.choice([random.uniform(0.01, 0.1), random.uniform(0.82, 0.92)]))
    colour = [int(random.choice([20, 20, 235]))] * 3
    ticks = np.arange(random.uniform(0, 0.4), random.uniform(0.6, 1), random.uniform(0.015, 0.05))
    for number, x in enumerate((ticks * width).astype(int).tolist()):
        length = height // (14 if number % 5 == 0 else 26)
        cv2.line(drawn, (x, base), (x, base + length), colour, max(1, width // 300), cv2.LINE_AA)
    return drawn


def ink(pixels: Pixels, random: np.random.Generator) -> Pixels:
    """A surgeon's violet pen, around the lesion."""
    height, width = pixels.shape[:2]
    marks = np.zeros((height, width), np.uint8)
    for _ in range(random.integers(1, 6)):
        axes = (np.array([width, height]) * random.uniform(0.4, 0.52)).astype(int).tolist()
        start, length = random.uniform(0, 360), random.choice([3, 8, 40])
        thickness = int(width * random.uniform(0.025, 0.07))
        cv2.ellipse(
            marks, (width // 2, height // 2), axes, 0, start, start + length, 255, thickness
        )
    cover = cv2.GaussianBlur(marks, (0, 0), width / 150) / 255 * random.uniform(0.5, 0.9)
    return _covered(pixels, (random.uniform(40, 110), 35, random.uniform(110, 170)), cover)


def compress(
    pixels: Pixels, random: np.random.Generator, quality: int | None = None, kind: str = ".jpg"
) -> Pixels:
    settings = [_QUALITIES[kind], quality or int(random.integers(65, 96))]
    _, encoded = cv2.imencode(kind, pixels[..., ::-1], settings)
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB), np.uint8)


def saved_again(pixels: Pixels, random: np.random.Generator) -> Pixels:
    """The same picture from another file: compressed when larger, a shade and a hair off."""
    size = np.array(pixels.shape[1::-1])
    larger = (size * random.uniform(1.2, 2.4)).astype(int).tolist()
    large = np.asarray(cv2.resize(pixels, larger, interpolation=cv2.INTER_CUBIC), np.uint8)
    kind = ".webp" if random.random() < 0.15 else ".jpg"
    saved = compress(large, random, int(random.integers(75, 96)), kind)
    error = cv2.subtract(saved, large, dtype=cv2.CV_32F)
    down, across = random.normal(0, 0.05, 2)
    shift = np.array([[0, -down, 0], [-across, 1, across], [0, down, 0]])
    moved = np.asarray(cv2.filter2D(pixels, cv2.CV_32F, shift), np.float32)
    moved += np.asarray(cv2.resize(error, size.tolist(), interpolation=cv2.INTER_AREA), np.float32)
    moved += 2.4 * (random.random(pixels.shape, np.float32) - 0.5)
    moved += np.tile(random.normal(0, 0.5, 3).astype(np.float32), (size[0], 1))
    return _clipped(moved.round())


_CHANGES = (
    (hair, 0.2),
    (ink, 0.08),
    (ruler, 0.1),
    (tint, 0.85),
    (focus, 0.5),
    (vignette, 0.18),
    (compress, 0.2),
)
