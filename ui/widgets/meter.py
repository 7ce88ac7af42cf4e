"""A small bar for a probability or a score."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ui import theme


class Meter(QWidget):
    """It only repeats a number that stands beside it as text."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(12)
        self.set_value(None)

    def set_value(
        self, share: float | None, colour: str = "accent", marks: Sequence[float] = ()
    ) -> None:
        """`share` and the threshold `marks` run from 0 to 1."""
        self._share, self._colour, self._marks = share, colour, marks
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for share, colour in (1, "sunken"), (self._share or 0, self._colour):
                painter.setBrush(QColor(getattr(colours, colour)))
                painter.drawRoundedRect(QRectF(0, 3, share * self.width(), 6), 3, 3)
            for mark in self._marks:
                painter.fillRect(QRectF(mark * self.width() - 1, 0, 1.5, 12), QColor(colours.text))
