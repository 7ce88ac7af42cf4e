"""The column of page buttons."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton

from ui.widgets.layout import STRETCH, column


class Rail(QFrame):
    def __init__(self, pages: list[QAction], foot: QAction) -> None:
        super().__init__()
        self.setObjectName("rail")
        self.setFixedWidth(68)
        self.setLayout(column(*map(_button, pages), STRETCH, _button(foot), spacing=4, margin=5))


def _button(entry: QAction) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(entry)
    button.setAccessibleName(entry.iconText())
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    button.setIconSize(QSize(24, 24))
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return button
