"""One patient's record, under their name and id."""

import datetime as dt
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from dermdesk.errors import InputError
from dermdesk.workspace.records import SEXES, Patient, PatientHistory, PhotoKind, Visit
from ui.patients.filing import Destination
from ui.patients.lesion_card import LesionCard
from ui.patients.lesion_tabs import TABS, LesionTabs
from ui.patients.photo_intake import take_photos
from ui.patients.record_actions import RecordActions
from ui.patients.selection import Selection
from ui.patients.visit_card import VisitCard
from ui.photos.incoming import Source
from ui.similar.index import SimilarIndex
from ui.tasks import TaskRunner
from ui.widgets import dialogs
from ui.widgets.controls import action, action_button, fill_menu, icon_button, menu, menu_button
from ui.widgets.layout import column, panel, row
from ui.widgets.notices import EmptyState
from ui.widgets.text import ElidedLabel
from ui.workspace.session import Session

_SIDEBAR_WIDTH = 250


class RecordView(QWidget):
    # A patient is on screen, or no longer.
    filled = Signal(bool)

    def __init__(self, parent: QWidget, session: Session, index: SimilarIndex) -> None:
        super().__init__(parent)
        self.session = session
        self.selection: Selection | None = None
        self._wanted: tuple[int, int | None, int | None] | None = None
        self._runner = TaskRunner(self)
        self.commands = commands = RecordActions(self)
        self.back = action(self, "&Back to the list", self.close_patient, "Ctrl+W", "back")

        self.name, self.about = ElidedLabel(role="headline"), ElidedLabel(role="muted")
        self.lesions = LesionCard(commands.new_lesion)
        self.lesions.chosen.connect(lambda lesion_id: self._select(lesion_id, None))
        self.lesions.figure.body_clicked.connect(commands.place_lesion)
        self.visits = VisitCard(session, commands.new_visit)
        self.visits.chosen.connect(self._select_visit)
        self._content = QStackedWidget(self)
        self.tabs = LesionTabs(self._content, session, index, commands.new_visit)
        self.tabs.lesion_chosen.connect(self.open_patient)
        self.tabs.dropped.connect(self.receive)
        self._lay_out()
        self._make_menus()
        session.changed.connect(self._refresh)
        self._show(None)

    def _lay_out(self) -> None:
        commands = self.commands
        self._no_lesion = EmptyState(
            "lesion",
            "No lesion yet",
            "Click the body map where a lesion lies, or drop its dermoscopic photo here.",
            action_button(commands.new_lesion, "add"),
        )
        self._content.addWidget(self._no_lesion)
        self._content.addWidget(self.tabs)
        sidebar = panel(column(self.lesions, self.visits, spacing=6, grow=self.lesions))
        sidebar.setFixedWidth(_SIDEBAR_WIDTH)
        identity = column(self.name, self.about, spacing=0)
        header = row(
            icon_button(self.back),
            identity,
            action_button(commands.new_visit, "photo"),
            action_button(commands.report, "report", primary=True),
            menu_button("More", menu(self, "More", *commands.editing)),
            grow=identity,
        )
        body = row(sidebar, self._content, grow=self._content)
        self.setLayout(column(header, body, spacing=6, grow=body))

    def _make_menus(self) -> None:
        commands = self.commands
        self.patient_actions = [
            *(self.back, None, commands.new_lesion, commands.new_visit, commands.report),
            *(None, *commands.editing),
        ]
        tabs = [
            action(self, title, partial(self.tabs.setCurrentIndex, number), f"Alt+{number + 1}")
            for number, title in enumerate(TABS)
        ]
        self.lesion_menu = menu(self, "&Lesion")
        self._always = [*tabs, None, commands.set_scale, None]
        self.tabs.currentChanged.connect(self._fill_lesion_menu)
        self.tabs.follow_up.built.connect(self._fill_lesion_menu)

    def _fill_lesion_menu(self) -> None:
        """Only what is in view answers to shortcuts."""
        entries = []
        if self.selection and self.selection.lesion:
            entries = [*self._always, *self.tabs.menu_actions]
        fill_menu(self.lesion_menu, entries)
        self.lesion_menu.menuAction().setVisible(bool(entries))

    def open_patient(
        self, patient_id: int, lesion_id: int | None = None, visit_id: int | None = None
    ) -> None:
        self.commit()
        self._wanted = patient_id, lesion_id, visit_id
        if self.selection and self.selection.patient.id != patient_id:
            self._show(None)
        self.tabs.setCurrentIndex(0)
        self._refresh()

    def close_patient(self) -> None:
        self.commit()
        self._runner.cancel()
        self._wanted = None
        self._show(None)

    def commit(self) -> None:
        """Save what is still being typed."""
        self.visits.autosave.flush()
        self.tabs.commit()

    def _refresh(self) -> None:
        if self._wanted is None:
            return
        patient_id, patients = self._wanted[0], self.session.workspace.patients
        read = patients.history if self.selection else patients.open
        self._runner.start(
            lambda _: read(patient_id), self.session.if_still_current(self._show), self._lose
        )

    def _lose(self, error: InputError) -> None:
        self.close_patient()
        dialogs.show_error(self.parentWidget(), str(error))

    def _select(self, lesion_id: int | None, visit_id: int | None) -> None:
        if self.selection:
            self.commit()
            self._wanted = self.selection.patient.id, lesion_id, visit_id
            # Read afresh: the record in hand may not hold the last few changes yet.
            self._refresh()

    def _select_visit(self, visit_id: int) -> None:
        if self.selection and self.selection.lesion:
            self._select(self.selection.lesion.id, visit_id)

    def _show(self, record: PatientHistory | None) -> None:
        was_open = self.selection is not None
        self.selection = shown = None
        if record and self._wanted:
            self.selection = shown = Selection.of(record, *self._wanted[1:])
            lesion_id = shown.lesion.id if shown.lesion else None
            self._wanted = record.patient.id, lesion_id, shown.visit.id if shown.visit else None
            self.name.setText(record.patient.name or record.patient.code)
            self.about.setText(_about(record.patient))
            self.lesions.show_record(record, lesion_id)
            self._content.setCurrentWidget(self.tabs if shown.lesion else self._no_lesion)
        history = shown.history if shown else None
        self.visits.show_visits(
            history.visit_names if history else {}, shown.visit if shown else None
        )
        self.tabs.show_selection(shown)
        self.commands.enable(shown)
        self.back.setEnabled(shown is not None)
        self._fill_lesion_menu()
        if was_open != (shown is not None):
            self.filled.emit(shown is not None)

    def receive(self, sources: Sequence[Source], kind: PhotoKind = "dermoscopic") -> None:
        """A dermoscopic photo starts a new visit, unless the visit on screen still lacks one."""
        shown = self.selection
        assert shown
        close_up = kind == "clinical" and len(sources) == 1
        visit_id = shown.visit.id if shown.visit and (close_up or not shown.dermoscopic) else None
        place = Destination(shown.patient, shown.lesion.id if shown.lesion else None, visit_id)

        def show(visit: Visit) -> None:
            if self.selection and self.selection.patient.id == shown.patient.id:
                self.open_patient(shown.patient.id, visit.lesion_id, visit.id)

        take_photos(self, self.session, place, sources, kind, show)


def _about(patient: Patient) -> str:
    parts = [f"Id {patient.code}"]
    if patient.born:
        parts.append(f"Born {patient.born} ({patient.age_on(dt.date.today())})")
    if patient.sex:
        parts.append(SEXES[patient.sex])
    return "  ·  ".join(filter(None, (*parts, patient.notes)))
