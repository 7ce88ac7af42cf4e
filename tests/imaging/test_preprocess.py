import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps

from dermdesk.imaging.preprocess import frame

SKIN = (220, 180, 160)


@given(
    st.tuples(st.integers(100, 300), st.integers(100, 300)), st.tuples(*[st.integers(0, 90)] * 4)
)
def test_a_black_border_is_trimmed(size, border):
    framing = frame(ImageOps.expand(Image.new("RGB", size, SKIN), border))
    assert framing.box == (*border[:2], border[0] + size[0], border[1] + size[1])


def test_a_round_field_is_cut_out_and_a_black_lesion_at_the_edge_is_kept():
    field, edge = Image.new("RGB", (600, 400)), Image.new("RGB", (600, 400), SKIN)
    ImageDraw.Draw(field).circle((300, 200), 150, SKIN)
    ImageDraw.Draw(edge).circle((20, 200), 150, "black")
    assert np.abs(np.subtract(frame(field).box, (150, 50, 450, 350))).max() <= 3
    assert frame(edge).box == (0, 0, 600, 400)


@given(st.booleans(), st.integers(30, 170), st.integers(30, 270))
def test_a_map_of_the_input_lands_where_the_photo_shows_it(landscape, x, y):
    photo = Image.new("RGB", (200, 300), SKIN)
    ImageDraw.Draw(photo).circle((x, y), 12, (80, 50, 40))
    photo = ImageOps.expand(photo, (40, 0, 0, 20))
    photo = photo.transpose(Image.ROTATE_90) if landscape else photo
    framing = frame(photo)
    dark = (framing.apply(photo, (120, 80))[..., 0] < 150).astype(np.float32)
    restored = np.argwhere(framing.restore(dark, max(photo.size)) > 0.5).mean(axis=0)
    assert np.abs(restored - np.argwhere(np.asarray(photo)[..., 0] == 80).mean(axis=0)).max() < 2


def test_a_pixel_more_or_less_does_not_turn_a_square_photo():
    assert not any(frame(Image.new("RGB", (400, h), SKIN)).portrait for h in (399, 400, 401))


@pytest.mark.parametrize("height", [408, 415, 420])
def test_a_photo_only_a_little_higher_than_wide_is_portrait(height):
    assert frame(Image.new("RGB", (400, height), SKIN)).portrait


def test_a_portrait_photo_gives_the_very_pixels_of_its_landscape():
    random = np.random.default_rng(0)
    for height, extra in random.integers(40, 300, (12, 2)):
        wide = Image.fromarray(random.integers(60, 256, (height, height + extra, 3), np.uint8))
        tall = wide.transpose(Image.TRANSPOSE)
        assert np.array_equal(*(frame(own).apply(own, (56, 42)) for own in (wide, tall)))
