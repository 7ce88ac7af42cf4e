"""Saves typing as soon as it pauses."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

_PAUSE_MS = 500


class Autosave(QTimer):
    def __init__(self, owner: QWidget, save: Callable[[], object]) -> None:
        super().__init__(owner, singleShot=True, interval=_PAUSE_MS)
        self._save = save
        self.timeout.connect(save)

    def touch(self) -> None:
        self.start()

    def flush(self) -> None:
        """Call it before the fields show another record, or go away."""
        if self.isActive():
            self.stop()
            self._save()
