"""Notices that nobody has touched the keyboard or the mouse for a while."""

import time

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

_ACTIVITY = frozenset(
    {QEvent.Type.KeyPress, QEvent.Type.MouseButtonPress, QEvent.Type.MouseMove, QEvent.Type.Wheel}
)


class IdleWatch(QObject):
    expired = Signal()

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        # 0 never expires.
        self.minutes = 0
        # The wall clock, because it runs on while the computer sleeps.
        self.last_activity = time.time()
        timer = QTimer(self, interval=1000)
        timer.timeout.connect(self.check)
        timer.start()
        self._watch_windows()

    def check(self) -> None:
        self._watch_windows()
        if self.minutes and time.time() - self.last_activity >= 60 * self.minutes:
            self.expired.emit()

    def _watch_windows(self) -> None:
        # A filter on the application would send every event of every widget through Python.
        for window in QGuiApplication.topLevelWindows():
            window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # The first touch after a long sleep must not count as having been there all along.
        overdue = self.minutes and time.time() - self.last_activity >= 60 * self.minutes
        if event.type() in _ACTIVITY and not overdue:
            self.last_activity = time.time()
        return False
