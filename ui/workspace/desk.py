"""An unlocked workspace: the lists, and the patient who is open."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget, QWidget

from dermdesk.workspace.backlog import analyse_waiting
from dermdesk.workspace.bin import Deletion
from dermdesk.workspace.records import Clinic, Visit
from dermdesk.workspace.workspace import Workspace
from ui.active_model import ActiveModel
from ui.active_registry import ActiveRegistry
from ui.admin.menu import workspace_actions
from ui.patients.details import edit_patient
from ui.patients.directory import Directory
from ui.patients.photo_intake import file_analysed
from ui.patients.record import RecordView
from ui.photos.incoming import Source
from ui.similar.index import SimilarIndex
from ui.tasks import TaskRunner
from ui.widgets.controls import action, action_button, icon_button, menu
from ui.widgets.layout import column
from ui.widgets.notices import Banner, ProgressStrip, SyntheticMark
from ui.workspace.arrivals import Arrivals
from ui.workspace.idle import IdleWatch
from ui.workspace.kept_registries import KeptRegistries
from ui.workspace.session import Session

if TYPE_CHECKING:
    from ui.lesion.quick import QuickAnalysis


class Desk(QWidget):
    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        model: ActiveModel,
        registry: ActiveRegistry,
        leave: QAction,
    ) -> None:
        super().__init__(parent)
        self.session = session = Session(self, workspace, model, registry)
        self.idle = IdleWatch(self)
        self._runner = TaskRunner(self)
        self.arrivals = Arrivals(session)
        self.registries, self.index = KeptRegistries(self, session), SimilarIndex(self, session)
        self._backlog = TaskRunner(self)
        self._backlog.busy_changed.connect(session.changed)
        analyse_all = action(self, "A&nalyse all waiting photos", self._analyse_backlog)

        self.new_patient = action(self, "&New patient…", self._add_patient, "Ctrl+N")
        self.find_patient = action(self, "&Find a patient", self._find, "Ctrl+F")
        # Large views are made inside their parent: Qt restyles every widget in one that moves.
        self._screens = QStackedWidget(self)
        self.directory, self.record = (
            Directory(self._screens, session, self.new_patient, analyse_all),
            RecordView(self._screens, session, self.index),
        )
        self.directory.opened.connect(self.record.open_patient)
        self.record.filled.connect(self._show_record)
        self._screens.addWidget(self.directory)
        self._screens.addWidget(self.record)

        self._deletions: list[Deletion] = []
        self.undo = action(self, "&Undo the deletion", self._undo, "Ctrl+Z")
        dismiss = action(self, "Dismiss", lambda: self._offer_undo([]), icon_name="close")
        self.undo_offer = Banner("info", "", action_button(self.undo), icon_button(dismiss))
        self._offer_undo([])
        session.deleted.connect(self._offer_undo)

        self.synthetic_mark = SyntheticMark(
            "Synthetic example: these patients are made up, and nothing here is kept."
        )
        self.synthetic_mark.setVisible(workspace.synthetic)
        notices = self.synthetic_mark, self.arrivals, self.undo_offer
        work = ProgressStrip(self._backlog), ProgressStrip(self.index.runner, "Indexing…")
        self.setLayout(
            column(*notices, self._screens, *work, spacing=6, margin=10, grow=self._screens)
        )

        unfiled = self.directory.unfiled
        self.menus = [
            menu(
                self,
                "&Patient",
                *(self.new_patient, self.find_patient, None, *self.record.patient_actions),
                *(None, self.undo, None, unfiled.file, unfiled.delete),
            ),
            self.record.lesion_menu,
            menu(
                self,
                "&Workspace",
                *workspace_actions(self, session),
                *(None, analyse_all, self.index.import_atlas, self.index.remove_atlas),
                *(self.registries.menu, None, leave),
            ),
        ]
        session.clinic_changed.connect(self._read_settings)
        self._read_settings()

    def prepare_to_close(self) -> None:
        self.record.commit()
        self.registries.withdraw()

    def receive(self, sources: list[Source]) -> None:
        """With no patient open, photos wait among the unfiled ones."""
        if self.record.selection:
            self.record.receive(sources)
        else:
            self.arrivals.take(sources)
            self.directory.show_unfiled()

    def file_lesion(self, quick: QuickAnalysis) -> None:
        pair, analysis = quick.pair, quick.view.analysis
        assert pair and analysis

        def show(patient_id: int, visit: Visit) -> None:
            if quick.pair is pair:
                quick.clear()
            self.record.open_patient(patient_id, visit.lesion_id, visit.id)

        file_analysed(self, self.session, pair, analysis, quick.view.findings, show)

    def _analyse_backlog(self) -> None:
        session = self.session
        if not self._backlog.busy:
            self._backlog.start(
                lambda progress: analyse_waiting(
                    session.workspace, session.model.analyzer(), progress
                ),
                lambda count: session.announced.emit(f"Visits analysed: {count:,}"),
            )

    def _read_settings(self) -> None:
        self._runner.start(lambda _: self.session.workspace.clinic(), self._use_settings)

    def _use_settings(self, clinic: Clinic) -> None:
        # The example has no passphrase that anyone knows, and so it never locks.
        if not self.session.workspace.synthetic:
            self.idle.minutes = clinic.idle_minutes
            self.arrivals.watch(clinic.camera_folder)

    def _show_record(self, filled: bool) -> None:
        self._screens.setCurrentWidget(self.record if filled else self.directory)
        if filled:
            # It may name another patient.
            self._offer_undo([])
            self.record.lesions.list.setFocus()

    def _find(self) -> None:
        self.record.close_patient()
        self.directory.show_search()

    def _add_patient(self) -> None:
        edit_patient(self, self.session, None, lambda patient: self.record.open_patient(patient.id))

    def _offer_undo(self, deletions: list[Deletion]) -> None:
        self._deletions = deletions
        self.undo.setEnabled(bool(deletions))
        what = ""
        if deletions:
            first, more = deletions[0], len(deletions) - 1
            what = f"The {first.kind} {first.description} is in the bin"
            what += f", with {more} more." if more else "."
        self.undo_offer.set_text(what)

    def _undo(self) -> None:
        deletions, restore = self._deletions, self.session.workspace.bin.restore
        self._offer_undo([])
        self.session.save(lambda: [restore(deletion.id) for deletion in deletions])
