"""Draw a pigmented lesion as layers of absorbing pigment over skin."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

WIDTH, HEIGHT = 800, 600

# How strongly each pigment absorbs red, green and blue.
_MELANIN = np.array([0.62, 0.98, 1.28], np.float32)
_BLOOD = np.array([0.08, 0.62, 0.5], np.float32)
_VEIL = np.array([132, 141, 158], np.float32)
_SCAR = np.array([226, 210, 206], np.float32)


@dataclass(frozen=True)
class Look:
    """One seed always gives the same skin and structures, so a lesion can be drawn as it grows."""

    seed: int
    # In pixels of the dermoscopic picture.
    radius: float
    # From 0, a regular nevus, to 1, with every melanoma structure.
    atypia: float = 0.0
    # How far a darker lobe has grown out of one side, as a share of the radius.
    growth: float = 0.0
    globular: bool = False
    skin: tuple[int, int, int] = (224, 184, 168)
    # Nobody holds a dermoscope the same way twice. In degrees.
    turn: float = 0.0


def draw(look: Look) -> tuple[Image.Image, Image.Image]:
    """The dermoscopic and the clinical picture."""
    canvas = _Canvas(look.seed)
    depth = _depth(canvas, look)
    skin = np.array(look.skin, np.float32) * np.exp(-_redness(canvas)[..., None] * _BLOOD)
    picture = skin * np.exp(-_melanin(canvas, look, depth)[..., None] * _MELANIN)
    picture = _add_deep_structures(picture, canvas, look, depth)
    return _dermoscopic(picture, canvas, look), _clinical(picture, canvas, look, depth)


class _Canvas:
    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.y, self.x = np.mgrid[:HEIGHT, :WIDTH].astype(np.float32)
        self.dx, self.dy = self.x - WIDTH / 2, self.y - HEIGHT / 2

    def noise(self, size: float) -> np.ndarray:
        """Smooth noise of about unit spread, with features `size` pixels across."""
        shape = (int(HEIGHT / size) + 2, int(WIDTH / size) + 2)
        coarse = self.rng.standard_normal(shape, np.float32)
        return cv2.resize(coarse, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)

    def spot(self, dx: float, dy: float, radius: float) -> np.ndarray:
        """A ragged patch that is 1 inside and fades out, placed from the centre."""
        distance = np.hypot(self.dx - dx, self.dy - dy) / radius
        return _step(1 - distance + 0.16 * self.noise(45) + 0.07 * self.noise(14), 0.2)

    def mesh(self, spacing: int) -> np.ndarray:
        """Each pixel's distance from the lines of an uneven honeycomb."""
        rows, columns = np.mgrid[0:HEIGHT:spacing, 0:WIDTH:spacing]
        columns = columns + (rows // spacing % 2) * spacing // 2
        jitter = self.rng.integers(-spacing // 3, spacing // 3 + 1, (2, *rows.shape))
        seeds = np.ones((HEIGHT, WIDTH), np.uint8)
        seeds[(rows + jitter[0]) % HEIGHT, (columns + jitter[1]) % WIDTH] = 0
        _, cells = cv2.distanceTransformWithLabels(seeds, cv2.DIST_L2, 5)
        inside = (cells == np.roll(cells, 1, 0)) & (cells == np.roll(cells, 1, 1))
        distance = cv2.distanceTransform(inside.astype(np.uint8), cv2.DIST_L2, 3)
        wobble = self.x + 1.3 * self.noise(8), self.y + 1.3 * self.noise(8)
        return cv2.remap(distance, *wobble, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)

    def dots(self, count: int, smallest: int, largest: int) -> np.ndarray:
        layer = np.zeros((HEIGHT, WIDTH), np.uint8)
        low, high = (0, 0, smallest, smallest, 0, 120), (WIDTH, HEIGHT, largest, largest, 180, 255)
        for x, y, a, b, angle, shade in self.rng.integers(low, high, (count, 6)).tolist():
            cv2.ellipse(layer, (x, y), (a, (a + b) // 2), angle, 0, 360, shade, -1, cv2.LINE_AA)
        return _blur(layer.astype(np.float32) / 255, 0.6 + smallest / 4)

    def strands(self, count: int, length: int, curl: float) -> np.ndarray:
        """Wandering lines: hairs when long and straight, vessels when short and curled."""
        layer = np.zeros((HEIGHT, WIDTH), np.uint8)
        for _ in range(count):
            heading = self.rng.uniform(0, 6.3) + self.rng.normal(curl / 3, curl, length).cumsum()
            steps = 4 * np.stack([np.cos(heading), np.sin(heading)], axis=1)
            path = self.rng.uniform(0, (WIDTH, HEIGHT)) + steps.cumsum(axis=0)
            cv2.polylines(layer, [(path * 16).astype(np.int32)], False, 255, 1, cv2.LINE_AA, 4)
        return layer.astype(np.float32) / 255


def _step(values: np.ndarray, softness: np.ndarray | float) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(values / softness)


def _blur(values: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(values, (0, 0), sigma)


def _depth(canvas: _Canvas, look: Look) -> np.ndarray:
    """1 at the lesion's centre, 0 on its border and negative on the skin around it."""
    depth = 1 - np.hypot(canvas.dx / 1.18, canvas.dy / 0.94) / look.radius
    depth += (0.03 + 0.1 * look.atypia) * canvas.noise(130)
    depth += (0.02 + 0.025 * look.atypia) * canvas.noise(36) + 0.012 * canvas.noise(11)
    return depth + look.growth * _growing_side(canvas, look)


def _growing_side(canvas: _Canvas, look: Look) -> np.ndarray:
    distance = np.hypot(canvas.dx / look.radius - 1.1, canvas.dy / look.radius + 0.4)
    return np.exp(-((distance / 0.75) ** 2))


def _redness(canvas: _Canvas) -> np.ndarray:
    vessels = _blur(canvas.strands(50, 14, 0.45), 2.2)
    return 0.03 * canvas.noise(90) + 0.018 * canvas.noise(16) + 0.2 * vessels


def _melanin(canvas: _Canvas, look: Look, depth: np.ndarray) -> np.ndarray:
    radius = look.radius
    new = min(3 * look.growth, 1) * _growing_side(canvas, look)
    disorder = np.clip(
        look.atypia * _step(canvas.dx / radius + 0.4 * canvas.noise(110), 0.5) + new, 0, 1
    )
    # A nevus fades into the skin; an atypical border ends abruptly.
    inside = _step(depth, 0.13 - 0.1 * disorder)
    centre = np.clip(depth, 0, 1)
    mottle = 1 + (0.09 + 0.14 * look.atypia) * canvas.noise(48) + 0.07 * canvas.noise(13)

    fine = np.exp(-((canvas.mesh(13) / 1.7) ** 2))
    coarse = np.exp(-((canvas.mesh(19) / np.maximum(3 + 0.7 * canvas.noise(30), 1)) ** 2))
    network = 0.34 * fine * (1 - disorder) + 0.85 * coarse * disorder
    network *= np.clip(0.9 + 0.3 * canvas.noise(20), 0.1, 2) * (1 - 0.5 * centre)
    globules = canvas.dots(1500, 3, 7)
    pattern = (
        0.5 * globules + 0.15 * network if look.globular else network + 0.25 * globules * centre**2
    )

    blotches = look.atypia * (
        1.5 * canvas.spot(0.62 * radius, -0.3 * radius, 0.3 * radius)
        + 0.9 * canvas.spot(-0.1 * radius, 0.55 * radius, 0.2 * radius)
    )
    black_dots = 1.3 * canvas.dots(260, 2, 8) * disorder * _step(canvas.noise(70), 0.5)
    lesion = (0.4 + 0.62 * centre + 0.5 * disorder + pattern + blotches + black_dots) * mottle

    rays = canvas.rng.standard_normal(190, np.float32)
    bearing = np.arctan2(canvas.dy, canvas.dx) + 0.008 * canvas.noise(14)
    reach = np.interp(bearing, np.linspace(-np.pi, np.pi, rays.size), rays).astype(np.float32)
    streaks = _step(reach - 0.2, 0.3) * _step(depth + 0.07 + 0.04 * reach, 0.02) * (1 - inside)
    streaks *= 1.3 * look.atypia * _step(disorder - 0.8, 0.08) * _step(-canvas.dy, 40)

    tan = 0.025 * fine + 0.012 * canvas.noise(30) + 0.09 * _blur(canvas.dots(45, 3, 9), 2)
    return _blur(inside * lesion + streaks + tan + 0.07 * _step(depth + 0.15, 0.2), 1.0)


def _add_deep_structures(
    picture: np.ndarray, canvas: _Canvas, look: Look, depth: np.ndarray
) -> np.ndarray:
    """The blue-whitish veil, and regression with its peppering and vessels."""
    radius, strength = look.radius, look.atypia * _step(depth - 0.12, 0.08)
    veil = canvas.spot(0.18 * radius, -0.02 * radius, 0.42 * radius)
    veil *= np.clip(0.62 + 0.1 * canvas.noise(22) + 0.04 * canvas.noise(6), 0, 1) * strength
    scar = canvas.spot(-0.55 * radius, -0.12 * radius, 0.32 * radius) * strength
    picture += veil[..., None] * (_VEIL - picture)
    picture += ((0.68 + 0.08 * canvas.noise(20)) * scar)[..., None] * (_SCAR - picture)
    pepper = scar * canvas.dots(2500, 1, 2) * _step(canvas.noise(40), 0.6)
    vessels = scar * (0.2 + 1.5 * _blur(canvas.strands(300, 4, 0.8), 1.1))
    return picture * np.exp(-0.6 * pepper[..., None] - vessels[..., None] * _BLOOD)


def _dermoscopic(picture: np.ndarray, canvas: _Canvas, look: Look) -> Image.Image:
    furrows = np.exp(-((canvas.mesh(44) / 1.6) ** 2)) * _step(canvas.noise(60), 1)
    hairs = _blur(canvas.strands(5, 70, 0.025), 0.8)
    picture = (picture + 7 * furrows[..., None]) * np.exp(-0.7 * hairs[..., None] * _MELANIN)
    turned = _placed(picture, look.turn, 1.0)
    light = 1.02 - 0.16 * ((canvas.dx**2 + canvas.dy**2) / 500**2) ** 1.5
    return _exposed(turned * (light + 0.008 * canvas.noise(2))[..., None], canvas)


def _clinical(picture: np.ndarray, canvas: _Canvas, look: Look, depth: np.ndarray) -> Image.Image:
    """From further away and without gel: the dry surface scatters light and hides the pattern."""
    cover = _placed(_step(depth + 0.12, 0.06), look.turn, 0.34, cv2.BORDER_CONSTANT)[..., None]
    lesion = 0.86 * _placed(_blur(picture, 3), look.turn, 0.34) + 0.1 * np.array(
        look.skin, np.float32
    )
    freckles = 0.3 * canvas.dots(60, 1, 5) + 0.02 * canvas.noise(25)
    skin = np.array(look.skin, np.float32) * np.exp(
        -freckles[..., None] * _MELANIN - _redness(canvas)[..., None] * _BLOOD
    )
    relief = 0.25 * np.minimum(canvas.mesh(9), 2) + 0.3 * canvas.noise(4) + 5 * cover[..., 0]
    slope = cv2.Sobel(_blur(relief, 0.9), cv2.CV_32F, 0, 1)
    light = 0.97 - 0.2 * ((canvas.dx + 90) / 450) ** 2 - 0.05 * canvas.dy / 300 + 0.025 * slope
    shaded = (skin + cover * (lesion - skin)) * light[..., None]
    return _exposed(shaded * np.array([1, 0.96, 0.9], np.float32), canvas)


def _placed(
    layer: np.ndarray, turn: float, scale: float, border: int = cv2.BORDER_REFLECT
) -> np.ndarray:
    matrix = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), turn, scale)
    return cv2.warpAffine(layer, matrix, (WIDTH, HEIGHT), borderMode=border)


def _exposed(picture: np.ndarray, canvas: _Canvas) -> Image.Image:
    grain = 1.4 * canvas.rng.standard_normal(picture.shape, np.float32)
    return Image.fromarray(np.clip(picture + grain, 0, 255).astype(np.uint8))
