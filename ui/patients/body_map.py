"""The front and back of the body, with a numbered pin for each lesion."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
    QTransform,
)
from PySide6.QtWidgets import QWidget

from dermdesk import body_map
from dermdesk.workspace.records import BodyPoint
from ui import theme

Side = Literal["front", "back"]
_SIDES: tuple[Side, Side] = ("front", "back")
_PIN_RADIUS = 8
_CAPTION = 16
_STEPS = {
    Qt.Key.Key_Left: QPointF(-4, 0),
    Qt.Key.Key_Right: QPointF(4, 0),
    Qt.Key.Key_Up: QPointF(0, -4),
    Qt.Key.Key_Down: QPointF(0, 4),
}


@dataclass(frozen=True)
class Pin:
    point: BodyPoint
    # As in the list of lesions, from 1.
    number: int
    # Filled, where the others are hollow.
    current: bool = False


class BodyMap(QWidget):
    pin_clicked = Signal(int)
    body_clicked = Signal(BodyPoint)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Body map")
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.pins: Sequence[Pin] = ()

    def show_pins(self, pins: Sequence[Pin]) -> None:
        self.pins = pins
        self.update()

    def position(self, point: BodyPoint) -> QPointF:
        return _within(self._frame(point.side), point.x, point.y)

    def point_at(self, position: QPointF) -> BodyPoint | None:
        """None off the body."""
        side = _SIDES[position.x() > self.width() / 2]
        frame = self._frame(side)
        figure = _figure(frame, side)[0]
        if not figure.containsPoint(position, Qt.FillRule.OddEvenFill):
            return None
        inside = position - frame.topLeft()
        return BodyPoint(side, inside.x() / frame.width(), inside.y() / frame.height())

    def _frame(self, side: Side) -> QRectF:
        height = min(self.height() - _CAPTION, self.width() / 2 / body_map.aspect())
        frame = QRectF(0, 0, height * body_map.aspect(), height)
        across = self.width() * (0.25 if side == "front" else 0.75)
        frame.moveCenter(QPointF(across, (self.height() - _CAPTION) / 2))
        return frame

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font = painter.font()
            font.setPixelSize(10)
            painter.setFont(font)
            for side in _SIDES:
                self._paint_figure(painter, side)
            for pin in sorted(self.pins, key=lambda pin: pin.current):
                self._paint_pin(painter, pin)

    def _paint_figure(self, painter: QPainter, side: Side) -> None:
        colours, frame = theme.colours(), self._frame(side)
        painter.setPen(QColor(colours.accent if self.hasFocus() else colours.field_border))
        painter.setBrush(QColor(colours.sunken))
        outline, *landmarks = _figure(frame, side)
        painter.drawPolygon(outline)
        painter.setPen(QColor(colours.field_border))
        for line in landmarks:
            painter.drawPolyline(line)
        painter.setPen(QColor(colours.muted))
        caption = QRectF(frame.left(), frame.bottom(), frame.width(), _CAPTION)
        painter.drawText(caption, Qt.AlignmentFlag.AlignCenter, body_map.VIEWS[side])
        for letter, x in zip(body_map.side_letters(side), (0.17, 0.78), strict=True):
            painter.drawText(_within(frame, x, 0.12), letter)

    def _paint_pin(self, painter: QPainter, pin: Pin) -> None:
        colours = theme.colours()
        disc = QRectF(0, 0, 2 * _PIN_RADIUS, 2 * _PIN_RADIUS)
        disc.moveCenter(self.position(pin.point))
        painter.setPen(QPen(QColor(colours.accent), 1.5))
        painter.setBrush(QColor(colours.accent if pin.current else colours.card))
        painter.drawEllipse(disc)
        painter.setPen(QColor(colours.on_accent if pin.current else colours.text))
        painter.drawText(disc, Qt.AlignmentFlag.AlignCenter, str(pin.number))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        away = [QLineF(self.position(pin.point), event.position()).length() for pin in self.pins]
        if away and min(away) <= _PIN_RADIUS:
            self.pin_clicked.emit(self.pins[away.index(min(away))].number)
        elif point := self.point_at(event.position()):
            self.body_clicked.emit(point)


class PlacingMap(BodyMap):
    """For placing one pin, by mouse or keyboard, among others that only show."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleDescription("The arrow keys move the pin, and Space turns the body.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(440, 380)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if point := self.point_at(event.position()):
            self.body_clicked.emit(point)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        pin = next((pin.point for pin in self.pins if pin.current), BodyPoint("front", 0.5, 0.3))
        if key == Qt.Key.Key_Space:
            self.body_clicked.emit(BodyPoint(_SIDES[pin.side == "front"], 1 - pin.x, pin.y))
        elif key not in _STEPS:
            super().keyPressEvent(event)
        elif point := self.point_at(self.position(pin) + _STEPS[key]):
            self.body_clicked.emit(point)


def _within(frame: QRectF, x: float, y: float) -> QPointF:
    return QPointF(frame.left() + x * frame.width(), frame.top() + y * frame.height())


@cache
def _drawing(side: Side) -> list[QPolygonF]:
    shapes = body_map.outline(), *body_map.landmarks(side)
    return [QPolygonF([QPointF(*point) for point in points]) for points in shapes]


def _figure(frame: QRectF, side: Side) -> list[QPolygonF]:
    """The outline, and then the landmarks."""
    stretch = QTransform(frame.width(), 0, 0, frame.height(), frame.left(), frame.top())
    return [stretch.map(shape) for shape in _drawing(side)]
