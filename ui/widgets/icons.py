"""Line icons from resources/icons, drawn in the theme's colours at any scale."""

from functools import cache

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPaintEvent, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from dermdesk.locations import RESOURCES
from ui import theme

_INK_IN_FILES = "#7b8794"


@cache
def _renderer(name: str, ink: str) -> QSvgRenderer:
    drawing = (RESOURCES / "icons" / f"{name}.svg").read_text(encoding="utf-8")
    return QSvgRenderer(drawing.replace(_INK_IN_FILES, ink).encode())


def _paint(painter: QPainter, rect: QRect, name: str, colour: str) -> None:
    square = QRectF(rect.x(), rect.y(), rect.height(), rect.height())
    _renderer(name, getattr(theme.colours(), colour)).render(painter, square)


class _Engine(QIconEngine):
    def __init__(self, name: str, colour: str) -> None:
        super().__init__()
        self._name, self._colour = name, colour

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        colour = "accent" if state == QIcon.State.On else self._colour
        _paint(painter, rect, self._name, "field_border" if mode == QIcon.Mode.Disabled else colour)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap

    def clone(self) -> QIconEngine:
        return _Engine(self._name, self._colour)


@cache
def icon(name: str, colour: str = "muted") -> QIcon:
    """`colour` names a field of `theme.Colours`."""
    return QIcon(_Engine(name, colour))


class Glyph(QWidget):
    """An icon on its own, as decoration beside text that says the same."""

    def __init__(self, name: str, size: int = 18, colour: str = "muted") -> None:
        super().__init__()
        self.setFixedSize(size, size)
        self.set_icon(name, colour)

    def set_icon(self, name: str, colour: str) -> None:
        self._name, self._colour = name, colour
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            _paint(painter, self.rect(), self._name, self._colour)
