"""The Patients page: a locked gate, or the desk of an unlocked workspace."""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QStackedWidget

from dermdesk.errors import InputError
from dermdesk.progress import Progress
from dermdesk.workspace.workspace import Workspace
from ui.active_model import ActiveModel
from ui.active_registry import ActiveRegistry
from ui.preferences import Preferences
from ui.tasks import TaskRunner
from ui.widgets import dialogs
from ui.widgets.controls import action, menu
from ui.widgets.notices import EmptyState
from ui.workspace.desk import Desk
from ui.workspace.gate import Gate

if TYPE_CHECKING:
    from ui.lesion.quick import QuickAnalysis


class WorkspacePage(QStackedWidget):
    session_changed = Signal()

    def __init__(
        self, preferences: Preferences, model: ActiveModel, registry: ActiveRegistry
    ) -> None:
        super().__init__()
        self._preferences, self._model, self._registry = preferences, model, registry
        self.desk: Desk | None = None
        self._to_close = ExitStack()
        self._to_file: QuickAnalysis | None = None
        self._offered = False
        self._runner = TaskRunner(self)
        self.gate = Gate()
        self.gate.unlocked.connect(self.open_workspace)
        self._preparing = EmptyState("synthetic", "Drawing the example patients…", "")
        self.addWidget(self.gate)
        self.addWidget(self._preparing)
        self._gate_menu = menu(
            self, "&Workspace", self.gate.create_workspace, self.gate.open_workspace
        )
        self._close = action(self, "Close this workspace", self.lock)

    @property
    def menus(self) -> list[QMenu]:
        return self.desk.menus if self.desk else [self._gate_menu]

    @property
    def signed_in(self) -> str:
        if self.desk is None:
            return ""
        workspace = self.desk.session.workspace
        if workspace.synthetic:
            return "Synthetic example workspace"
        return f"{workspace.clinician}  ·  {workspace.folder.name}"

    def showEvent(self, event: QShowEvent) -> None:
        if not self._offered and self.currentWidget() is self.gate:
            self._offer(keyring=True)

    def _offer(self, clinician: str = "", keyring: bool = False) -> None:
        self._offered = True
        if folder := self._preferences.workspace:
            self.gate.offer(folder, clinician, keyring)

    def open_workspace(self, workspace: Workspace) -> None:
        self._runner.cancel()
        self._leave()
        self._to_close.enter_context(workspace)
        if not workspace.synthetic:
            self._preferences.workspace = workspace.folder
        self.desk = Desk(self, workspace, self._model, self._registry, self._close)
        self.desk.idle.expired.connect(self.lock)
        self.setCurrentIndex(self.addWidget(self.desk))
        self.session_changed.emit()
        quick, self._to_file = self._to_file, None
        if quick and quick.view.analysis:
            self.desk.file_lesion(quick)

    def open_example(self) -> None:
        if self.desk or self._runner.busy:
            return

        def prepare(progress: Progress) -> tuple[Workspace, ExitStack]:
            from dermdesk.workspace.example import example_workspace

            with ExitStack() as made:
                folder = Path(made.enter_context(TemporaryDirectory(prefix="dermdesk-example-")))
                analyzer = self._model.analyzer()
                workspace = made.enter_context(example_workspace(folder, analyzer, progress))
                return workspace, made.pop_all()

        def show(prepared: tuple[Workspace, ExitStack]) -> None:
            self.open_workspace(prepared[0])
            self._to_close = prepared[1]

        def give_up(error: InputError) -> None:
            self.setCurrentWidget(self.gate)
            dialogs.show_error(self, str(error))

        self.setCurrentWidget(self._preparing)
        self._runner.start(prepare, show, give_up)

    def file_lesion(self, quick: QuickAnalysis) -> None:
        """Now, or as soon as a workspace has been unlocked."""
        if self.desk:
            self.desk.file_lesion(quick)
        else:
            self._to_file = quick

    def lock(self) -> None:
        if self.desk:
            clinician = self.desk.session.workspace.clinician
            self._leave()
            self.session_changed.emit()
            self._offer(clinician)

    def _leave(self) -> None:
        """Every view of the workspace is destroyed, and it closes once the last change is saved."""
        desk, self.desk = self.desk, None
        if desk is None:
            return
        desk.prepare_to_close()
        if popup := QApplication.activePopupWidget():
            popup.close()
        for dialog in desk.findChildren(QDialog):
            dialog.done(QDialog.DialogCode.Rejected)
        self.setCurrentWidget(self.gate)
        self.removeWidget(desk)
        desk.deleteLater()
        self._runner.save(self._to_close.pop_all().close)
