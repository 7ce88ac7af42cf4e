import numpy as np
import pytest

from dermdesk.inference.engine import choose_mirrors


def views(pixels, count):
    return {pixels[::rows, ::columns].tobytes() for rows, columns in choose_mirrors(pixels, count)}


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("seed", range(20))
def test_every_mirror_image_gives_the_same_views(count, seed):
    random = np.random.default_rng(seed)
    pixels = random.integers(256, size=(*random.integers(8, 300, 2), 3), dtype=np.uint8)
    assert len(own := views(pixels, count)) == count
    for mirrored in pixels[::-1], pixels[:, ::-1], pixels[::-1, ::-1]:
        assert views(mirrored, count) == own


@pytest.mark.parametrize("seed", range(20))
def test_the_corners_have_no_say_in_the_views(seed):
    pixels = np.random.default_rng(seed).integers(256, size=(60, 90, 3), dtype=np.uint8)
    cornered = pixels.copy()
    cornered[:10, :15] = 0
    assert choose_mirrors(cornered, 2) == choose_mirrors(pixels, 2)
