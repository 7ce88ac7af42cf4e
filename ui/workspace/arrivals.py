"""Photos that arrive with no patient open: dropped on the list, or new in the camera's folder."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from ui.tasks import TaskRunner
from ui.widgets.notices import Banner, ProgressStrip
from ui.workspace.session import Session


class Arrivals(QObject):
    def __init__(self, owner: QWidget, session: Session) -> None:
        super().__init__(owner)
        self._runner = TaskRunner(owner)
        self.problem = Banner("warning")
        self.strip = ProgressStrip(self._runner, "Importing…")

    def watch(self, folder: str) -> None:
        pass
