"""What every view of an unlocked workspace is given."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ui.active_model import ActiveModel
from ui.active_registry import ActiveRegistry
from ui.tasks import TaskRunner

if TYPE_CHECKING:
    from dermdesk.workspace.workspace import Workspace

Result = TypeVar("Result")


class Session(QObject):
    """It lives as long as its `owner`, which is destroyed with all its dialogs at a lock."""

    # Records have changed, and lists should be read again.
    changed = Signal()
    # The clinic's settings have changed.
    clinic_changed = Signal()
    # A line for the status bar.
    announced = Signal(str)

    def __init__(
        self, owner: QWidget, workspace: "Workspace", model: ActiveModel, registry: ActiveRegistry
    ) -> None:
        super().__init__(owner)
        self.workspace, self.model, self.registry = workspace, model, registry
        self._runner = TaskRunner(owner)

    def save(
        self, change: Callable[[], Result], on_done: Callable[[Result], object] | None = None
    ) -> None:
        """Store a short change, after those before it.

        Views refresh after a failure too, so that they never show as saved what was not.
        """

        def done(result: Result) -> None:
            if on_done:
                on_done(result)
            self.changed.emit()

        self._runner.save(change, done, self.changed.emit)
