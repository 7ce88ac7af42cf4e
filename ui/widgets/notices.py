"""Banners, empty screens and the progress of a task."""

from typing import Literal

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from ui.tasks import TaskRunner
from ui.widgets.controls import button
from ui.widgets.icons import Glyph
from ui.widgets.layout import STRETCH, column, row
from ui.widgets.text import Label

Kind = Literal["info", "neutral", "warning", "danger", "synthetic"]
KIND_COLOURS = {
    "info": "accent",
    "neutral": "muted",
    "warning": "warning",
    "danger": "danger",
    "synthetic": "synthetic",
}
# A bar that shows for less than this would only make the page jump.
_NOTICED_AFTER_MS = 250


class Banner(QFrame):
    """A message with an icon for its kind, and any buttons. It is hidden while it has no text."""

    def __init__(self, kind: Kind, text: str = "", *buttons: QWidget) -> None:
        super().__init__()
        self.setProperty("kind", kind)
        self.label = Label(text, wrap=True)
        glyph = Glyph(kind, colour=KIND_COLOURS[kind])
        layout = row(glyph, self.label, *buttons, grow=self.label)
        layout.setContentsMargins(10, 6, 10, 6)
        self.setLayout(layout)
        if not text:
            self.hide()

    def set_text(self, text: str) -> None:
        self.label.setText(text)
        self.setVisible(bool(text))


class SyntheticMark(Banner):
    """Stands on every screen that shows example data. Hidden until `setVisible(True)`."""

    def __init__(self, text: str = "Synthetic example: no real patient is shown here.") -> None:
        super().__init__("synthetic", text)
        self.hide()


class EmptyState(QWidget):
    """What a screen shows before it has content: it says what to do next."""

    def __init__(self, icon_name: str, title: str, advice: str, *buttons: QWidget) -> None:
        super().__init__()
        self.title = Label(title, "heading", wrap=True)
        self.advice = Label(advice, "muted", wrap=True)
        for label in self.title, self.advice:
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        if not title:
            self.title.hide()
        self.advice.setMaximumWidth(460)
        advice_row = row(STRETCH, self.advice, STRETCH)
        advice_row.setStretch(1, 100)
        glyph = row(STRETCH, Glyph(icon_name, 44, "accent"), STRETCH)
        actions = row(STRETCH, *buttons, STRETCH)
        self.setLayout(
            column(STRETCH, glyph, self.title, advice_row, actions, STRETCH, spacing=10, margin=12)
        )


class ProgressStrip(QWidget):
    """Shows itself while a runner is busy, with its messages and a Cancel button."""

    def __init__(self, runner: TaskRunner, text: str = "Working…") -> None:
        super().__init__()
        self._text = text
        self._message = Label(text, "muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self.cancel_button = button("Cancel", runner.cancel)
        self.setLayout(row(self._message, self._bar, self.cancel_button, grow=self._bar))
        self.hide()
        self._delay = QTimer(self, singleShot=True, interval=_NOTICED_AFTER_MS)
        self._delay.timeout.connect(self.show)
        runner.busy_changed.connect(self._show_busy)
        runner.progressed.connect(self._show_progress)

    def _show_busy(self, busy: bool) -> None:
        self._message.setText(self._text)
        self._bar.setRange(0, 0)
        if busy:
            self._delay.start()
        else:
            self._delay.stop()
            self.hide()

    def _show_progress(self, fraction: float, message: str) -> None:
        self._message.setText(message or self._text)
        self._bar.setRange(0, 1000)
        self._bar.setValue(round(fraction * 1000))
