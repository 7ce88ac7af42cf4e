"""Rows, columns and cards, with the window's spacing."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from ui.widgets.text import Label

PAGE_MARGIN = 14
STRETCH = None

Item = QWidget | QLayout | None


def row(*items: Item, spacing: int = 8, margin: int = 0, grow: Item = None) -> QHBoxLayout:
    """`grow` is the item that takes the spare room. A `STRETCH` item is a gap that does."""
    return _fill(QHBoxLayout(), items, spacing, margin, grow)


def column(*items: Item, spacing: int = 8, margin: int = 0, grow: Item = None) -> QVBoxLayout:
    return _fill(QVBoxLayout(), items, spacing, margin, grow)


def _fill[Box: QBoxLayout](
    box: Box, items: tuple[Item, ...], spacing: int, margin: int, grow: Item
) -> Box:
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, int(item is grow))
        else:
            box.addWidget(item, int(item is grow))
    return box


def panel(layout: QLayout, parent: QWidget | None = None) -> QWidget:
    widget = QWidget(parent)
    widget.setLayout(layout)
    return widget


def scrolling(layout: QLayout) -> QScrollArea:
    """Scrolls up and down only."""
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(panel(layout, area.viewport()))
    return area


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


class Card(QFrame):
    """A titled panel. Add to `body`, and put buttons beside the title in `header`."""

    def __init__(self, title: str = "", *items: Item, grow: Item = None) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setAccessibleName(title)
        self.body = column(*items, margin=12, grow=grow)
        if title:
            self.title = Label(title, "heading")
            self.header = row(self.title, STRETCH)
            self.body.insertLayout(0, self.header)
        self.setLayout(self.body)
