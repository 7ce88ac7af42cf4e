"""What every view of an unlocked workspace is given."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ui.active_model import ActiveModel
from ui.active_registry import ActiveRegistry
from ui.tasks import TaskRunner

if TYPE_CHECKING:
    from dermdesk.workspace.bin import Kind
    from dermdesk.workspace.workspace import Workspace


class Session(QObject):
    """It lives as long as its `owner`, which is destroyed with all its dialogs at a lock."""

    # Records have changed, and lists should be read again.
    changed = Signal()
    # The clinic's settings have changed.
    clinic_changed = Signal()
    # A patient has been erased for good.
    patient_erased = Signal()
    # A line for the status bar.
    announced = Signal(str)
    # A list of `Deletion`.
    deleted = Signal(list)

    def __init__(
        self, owner: QWidget, workspace: Workspace, model: ActiveModel, registry: ActiveRegistry
    ) -> None:
        super().__init__(owner)
        self.workspace, self.model, self.registry = workspace, model, registry
        self._runner = TaskRunner(owner)
        self._begun = self._settled = 0

    def save[Result](
        self, change: Callable[[], Result], on_done: Callable[[Result], object] | None = None
    ) -> None:
        """Store a short change, after those before it.

        Views refresh after a failure too, so that they never show as saved what was not.
        """

        def done(result: Result) -> None:
            if on_done:
                on_done(result)
            self._settle()

        self._begun += 1
        self._runner.save(change, done, self._settle)

    def delete(self, kind: Kind, *record_ids: int) -> None:
        """Move records to the bin, and offer to undo it."""
        to_bin = self.workspace.bin.delete
        self.save(lambda: [to_bin(kind, each) for each in record_ids], self.deleted.emit)

    def _settle(self) -> None:
        self._settled += 1
        if self._settled == self._begun:
            self.changed.emit()

    def if_still_current[Result](
        self, show: Callable[[Result], object]
    ) -> Callable[[Result], object]:
        """Wrap the handler of a read that starts now. If a change overtakes the read, its result
        would undo that change on screen, so it is dropped: `changed` follows in any case."""
        settled = self._settled
        return lambda result: show(result) if self._begun == settled else None

    def after_change[Result](self, then: Callable[[Result], object]) -> Callable[[Result], None]:
        """Wrap the handler of a change that a dialog has stored by itself."""

        def done(result: Result) -> None:
            then(result)
            self.changed.emit()

        return done
