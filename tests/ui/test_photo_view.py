import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, QRectF, Qt, QUrl

from tests.ui.pictures import loaded_photo
from ui.photos.incoming import sources_in
from ui.photos.view import PhotoView
from ui.widgets.pictures import to_qimage

points = st.builds(QPointF, st.integers(0, 400), st.integers(0, 300))


def photo_view():
    view = PhotoView("Photo")
    view.resize(400, 300)
    view.show_photo(loaded_photo())
    return view


@given(st.lists(st.tuples(st.floats(1, 3), points), max_size=5))
def test_zooming_in_keeps_the_point_under_the_mouse(qapp, steps):
    view = photo_view()
    for factor, anchor in steps:
        before = view.to_photo(anchor)
        view.zoom_by(factor, anchor)
        assert view.to_photo(anchor).toTuple() == pytest.approx(before.toTuple(), abs=1e-9)


@given(st.lists(st.tuples(st.floats(0.1, 9), points), max_size=6))
def test_the_photo_is_never_lost_from_view(qapp, steps):
    view = photo_view()
    for factor, anchor in steps:
        view.zoom_by(factor, anchor)
    assert view.photo_rect().contains(QRectF(view.rect()).adjusted(1, 1, -1, -1))


def test_the_keyboard_zooms_pans_and_fits(qtbot):
    view = photo_view()
    qtbot.keyClick(view, Qt.Key.Key_Plus)
    qtbot.keyClick(view, Qt.Key.Key_Right)
    assert (view.zoom > 1, view.centre.x() > 0.5) == (True, True)
    qtbot.keyClick(view, Qt.Key.Key_0)
    assert view.photo_rect() == QRectF(view.rect())


def test_a_large_photo_has_every_pixel_for_zooming():
    loaded = loaded_photo((4000, 3000))
    widths = [loaded.preview.width(), *(level.width() for level in loaded.sharper())]
    assert widths == sorted(widths)
    assert widths[0] < widths[-1] == 4000


@given(st.integers(1, 9), st.tuples(*[st.integers(0, 255)] * 3))
def test_a_picture_keeps_its_colours_at_any_width(width, colour):
    image = to_qimage(Image.new("RGB", (width, 3), colour))
    assert image.pixelColor(width - 1, 2).getRgb() == (*colour, 255)


def test_a_dropped_address_is_ignored(qapp):
    mime = QMimeData()
    mime.setUrls([QUrl("https://example.invalid/lesion.jpg")])
    assert sources_in(mime) == []
