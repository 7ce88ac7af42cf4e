"""The model that the window analyses with."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from dermdesk.errors import InputError
from ui.tasks import TaskRunner

if TYPE_CHECKING:
    from dermdesk.inference.analyzer import Analyzer


class ActiveModel(QObject):
    """Loads in the background. `changed` follows when `loaded` or `problem` is known."""

    changed = Signal()

    def __init__(self, owner: QWidget, folder: Path | None = None) -> None:
        super().__init__(owner)
        # The bundle named with --models, or None.
        self.folder = folder
        self.loaded: Analyzer | None = None
        self.problem = ""
        self._analyzer: Analyzer | None = None
        self._loading = threading.Lock()
        self._runner = TaskRunner(owner)

    def analyzer(self) -> Analyzer:
        """For tasks only: it waits for the model, and raises `InputError` if there is none."""
        with self._loading:
            if self._analyzer is None:
                from dermdesk.inference.analyzer import Analyzer
                from dermdesk.workspace.installed_models import InstalledModels

                self._analyzer = Analyzer(self.folder or InstalledModels().active())
            return self._analyzer

    def load(self) -> None:
        self._runner.start(lambda _: self.analyzer(), self.use, self._fail)

    def use(self, analyzer: Analyzer) -> None:
        self._runner.cancel()
        self._analyzer = self.loaded = analyzer
        self.problem = ""
        self.changed.emit()

    def _fail(self, error: InputError) -> None:
        self.problem = str(error)
        self.changed.emit()
