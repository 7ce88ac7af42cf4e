"""A photo on neutral grey, to zoom and pan by mouse or keyboard."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from ui import theme
from ui.photos.loaded import LoadedPhoto
from ui.tasks import TaskRunner

MAX_ZOOM = 24.0
ZOOM_STEP = 1.4
_MIDDLE = QPointF(0.5, 0.5)
_ARROWS = {
    Qt.Key.Key_Left: QPointF(40, 0),
    Qt.Key.Key_Right: QPointF(-40, 0),
    Qt.Key.Key_Up: QPointF(0, 40),
    Qt.Key.Key_Down: QPointF(0, -40),
}


class PhotoView(QWidget):
    """`zoom` is 1 when the photo just fits. `centre` is in shares of its width and height."""

    # The user zoomed or panned. Connect it to another view's `look_at` to link the two.
    moved = Signal(float, QPointF)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAccessibleDescription("Plus and minus zoom, the arrow keys pan, and 0 fits.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(120, 90)
        self.zoom, self.centre = 1.0, _MIDDLE
        self.layers: Sequence[tuple[QImage, float]] = ()
        self._levels: list[QImage] = []
        self._blurred: LoadedPhoto | None = None
        self._grip: QPointF | None = None
        self._runner = TaskRunner(self)

    @property
    def has_photo(self) -> bool:
        return bool(self._levels)

    def show_photo(self, loaded: LoadedPhoto | None) -> None:
        self.show_image(loaded.preview if loaded else None)
        if loaded and loaded.photo.full_size[0] > loaded.preview.width():
            self._blurred = loaded

    def show_image(self, image: QImage | None) -> None:
        self._runner.cancel()
        self._levels = [] if image is None else [image]
        self._blurred, self.layers = None, ()
        self.look_at(1.0, _MIDDLE)

    def set_layers(self, layers: Sequence[tuple[QImage, float]]) -> None:
        """Pictures to stretch over the whole photo, each with its opacity."""
        self.layers = layers
        self.update()

    def look_at(self, zoom: float, centre: QPointF) -> None:
        self.zoom, self.centre = zoom, centre
        zoomed = Qt.CursorShape.OpenHandCursor if zoom > 1 else Qt.CursorShape.ArrowCursor
        self.setCursor(zoomed)
        self.update()

    def fit(self) -> None:
        self._move(1.0, _MIDDLE)

    def zoom_by(self, factor: float, anchor: QPointF | None = None) -> None:
        """The point of the photo under `anchor` stays where it is."""
        if not self._levels:
            return
        zoom = min(max(self.zoom * factor, 1.0), MAX_ZOOM)
        middle = self.to_photo(QRectF(self.rect()).center())
        fixed = middle if anchor is None else self.to_photo(anchor)
        self._move(zoom, fixed + (middle - fixed) * (self.zoom / zoom))

    def photo_rect(self) -> QRectF:
        """Where the whole photo lies, in the view's coordinates. No edge leaves a needless gap."""
        size = self._levels[0].size().toSizeF()
        size = size.scaled(self.size().toSizeF(), Qt.AspectRatioMode.KeepAspectRatio) * self.zoom

        def start(view: int, photo: float, centre: float) -> float:
            if photo <= view:
                return (view - photo) / 2
            return min(max(view / 2 - centre * photo, view - photo), 0)

        left = start(self.width(), size.width(), self.centre.x())
        return QRectF(QPointF(left, start(self.height(), size.height(), self.centre.y())), size)

    def to_photo(self, point: QPointF) -> QPointF:
        rect = self.photo_rect()
        inside = point - rect.topLeft()
        return QPointF(inside.x() / rect.width(), inside.y() / rect.height())

    def _move(self, zoom: float, centre: QPointF) -> None:
        self.look_at(zoom, centre)
        self.moved.emit(zoom, centre)

    def _pan(self, shift: QPointF) -> None:
        if self._levels:
            self._move(self.zoom, self.to_photo(QRectF(self.rect()).center() - shift))

    def _add_levels(self, levels: list[QImage]) -> None:
        self._levels += levels
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.PHOTO_BACKGROUND))
            if not self._levels:
                return
            rect = self.photo_rect()
            needed = rect.width() * self.devicePixelRatioF()
            image = next((i for i in self._levels if i.width() >= needed), self._levels[-1])
            if image.width() < needed and (loaded := self._blurred):
                self._blurred = None
                self._runner.start(lambda _: loaded.sharper(), self._add_levels)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for layer, opacity in (image, 1.0), *self.layers:
                painter.setOpacity(opacity)
                painter.drawImage(rect, layer)
            painter.setOpacity(1)
            if self.hasFocus():
                painter.setPen(QColor(theme.DARK.accent))
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.2 ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None:
            self._pan(event.position() - self._grip)
            self._grip = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.zoom > 1:
            self.fit()
        else:
            self.zoom_by(3, event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _ARROWS:
            self._pan(_ARROWS[key])
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal):
            self.zoom_by(ZOOM_STEP)
        elif key == Qt.Key.Key_Minus:
            self.zoom_by(1 / ZOOM_STEP)
        elif key == Qt.Key.Key_0:
            self.fit()
        else:
            super().keyPressEvent(event)
