"""Labels and tooltips in which a user's text stays text."""

import html
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

Role = Literal["body", "title", "heading", "strong", "figure", "muted", "caption", "error"]


class Label(QLabel):
    """Use this and never QLabel, which reads markup in a name and loads the images it names."""

    def __init__(self, text: str = "", role: Role = "body", wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(wrap)
        self.setText(text)


def tooltip(text: str) -> str:
    """Qt has no plain-text tooltip, so the text is escaped into a rich one."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def without_mnemonic(text: str) -> str:
    """For a user's text on a button, tab or menu entry, where a lone & would vanish."""
    return text.replace("&", "&&")


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Change a property that the style sheet selects on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
