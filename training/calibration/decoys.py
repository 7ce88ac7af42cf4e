"""Synthetic pictures of things that are not skin: what lands in the photo slot by mistake."""

import cv2
import numpy as np
from numpy.typing import NDArray

from training.augment import Pixels

_LETTERS = list("abcdefghijklmnopqrstuvwxyz    0123456789ABCDEFG.,")


def _colour(random: np.random.Generator, low: int = 0, high: int = 256) -> list[int]:
    return random.integers(low, high, 3).tolist()


def _clouds(size: tuple[int, int], random: np.random.Generator) -> NDArray[np.float32]:
    """Noise with about as much structure at every scale as a photograph has."""
    roughness, stretch = random.uniform(0.5, 1), random.choice([1, 1, 8])
    layers = (
        cv2.resize(random.normal(size=(2**k, max(2, 2**k // stretch), 3)), size) * roughness**k
        for k in range(1, 9)
    )
    mixed = np.sum(list(layers), axis=0) @ random.normal(0.4, 0.4, (3, 3))
    return (mixed / mixed.std()).astype(np.float32)


def document(size: tuple[int, int], random: np.random.Generator) -> Pixels:
    """A letter, a label or a screen."""
    width, height = 2 * size[0], 2 * size[1]
    dark = random.random() < 0.2
    page = np.full(
        (height, width, 3), _colour(random, *((20, 80) if dark else (190, 256))), np.uint8
    )
    for _ in range(random.integers(0, 6)):
        first, second = random.integers(0, (width, height), (2, 2)).tolist()
        cv2.rectangle(page, first, second, _colour(random), int(random.choice([-1, 1, 2])))
    scale, ink = (
        np.exp(random.uniform(-1.3, 0.5)),
        _colour(random, *((170, 256) if dark else (0, 90))),
    )
    for y in np.arange(random.uniform(20, 80), height * random.uniform(0.4, 1), 40 * scale):
        line = "".join(random.choice(_LETTERS, int(random.uniform(12, 34) / scale)))
        cv2.putText(page, line, (30, int(y)), cv2.FONT_HERSHEY_SIMPLEX, scale, ink, 1, cv2.LINE_AA)
    turn = cv2.getRotationMatrix2D(size, random.choice([0, 90]) + random.normal(0, 3), 1)
    turned = cv2.warpAffine(page, turn, (width, height), borderMode=cv2.BORDER_REFLECT)
    return np.asarray(cv2.resize(turned, size, interpolation=cv2.INTER_AREA), np.uint8)


def scene(size: tuple[int, int], random: np.random.Generator) -> Pixels:
    """A textured surface, with or without overlapping objects on it."""
    picture = _colour(random, 40, 220) + _clouds(size, random) * random.uniform(8, 50)
    texture = _clouds(size, random) * random.uniform(0, 25)
    for _ in range(random.choice([0, 3, 10, 40])):
        shape = np.zeros(size[::-1], np.uint8)
        centre, reach = random.integers(0, size), size[0] * np.exp(random.uniform(-3.5, -0.8))
        if random.random() < 0.3:
            cv2.circle(shape, centre.tolist(), int(reach), 1, -1)
        else:
            cv2.fillPoly(shape, [(centre + random.normal(0, reach, (4, 2))).astype(np.int32)], 1)
        picture = np.where(shape[..., None] > 0, _colour(random) + texture, picture)
    return np.clip(picture, 0, 255).astype(np.uint8)
