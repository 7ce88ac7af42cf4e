"""A search field over the list of patients."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from dermdesk.workspace.patients import PatientEntry
from dermdesk.workspace.records import Patient
from ui.tasks import TaskRunner
from ui.widgets.icons import icon
from ui.widgets.layout import column
from ui.widgets.notices import EmptyState
from ui.widgets.table import Columns, RecordTable
from ui.workspace.session import Session

_PAGE = 200
_IDENTITY: Columns = {
    "Name": lambda entry: entry.patient.name,
    "Id": lambda entry: entry.patient.code,
    "Born": lambda entry: str(entry.patient.born or ""),
}
_STANDING: Columns = {
    "Lesions": lambda entry: str(entry.lesions),
    "Last visit": lambda entry: str(entry.last_visit or ""),
    "Flag": lambda entry: "Suspicious lesion" if entry.suspicious else "",
}


class _Field(QLineEdit):
    stepped_down = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down:
            self.stepped_down.emit()
        else:
            super().keyPressEvent(event)


class PatientSearch(QWidget):
    chosen = Signal(Patient)

    def __init__(self, session: Session, brief: bool = False) -> None:
        super().__init__()
        self._patients = session.workspace.patients
        self._runner = TaskRunner(self)
        self._limit = _PAGE
        self.field = _Field(placeholderText="Search by name, id or date of birth")
        self.field.setAccessibleName("Search patients")
        self.field.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.field.textChanged.connect(self._search)
        self.field.stepped_down.connect(self._enter_list)
        self.field.returnPressed.connect(self._choose_only_match)
        if brief:
            self.table = RecordTable("Patients", _IDENTITY, (130, 110))
        else:
            widths = 170, 130, 90, 130, 170
            self.table = RecordTable("Patients", {**_IDENTITY, **_STANDING}, widths, alert="Flag")
        self.table.chosen.connect(lambda entry: self.chosen.emit(entry.patient))
        self.table.exhausted.connect(self._fetch_more)
        self._empty = EmptyState("patients", "No patients yet", "")
        self._results = QStackedWidget()
        self._results.addWidget(self.table)
        self._results.addWidget(self._empty)
        self.setLayout(column(self.field, self._results))

    def refresh(self) -> None:
        self._fetch(self._show)

    def _fetch(self, then: Callable[[list[PatientEntry]], None]) -> None:
        text, limit = self.field.text(), self._limit
        self._runner.start(lambda _: self._patients.search(text, limit), then)

    def _search(self) -> None:
        self._limit = _PAGE
        self.table.scrollToTop()
        self.refresh()

    def _fetch_more(self) -> None:
        if len(self.table.records) == self._limit:
            self._limit *= 2
            self.refresh()

    def _show(self, entries: list[PatientEntry]) -> None:
        self.table.show_records(entries)
        self._results.setCurrentIndex(0 if entries else 1)
        searching = bool(self.field.text())
        self._empty.title.setText("No patient matches" if searching else "No patients yet")
        self._empty.advice.setText(
            "Try fewer letters, or add a new patient."
            if searching
            else "Add a new patient, or import photos from the Workspace menu."
        )

    def _enter_list(self) -> None:
        self.table.setFocus()
        self.table.selectRow(0)

    def _choose_only_match(self) -> None:
        """Search afresh: the list on screen may still answer an earlier keystroke."""

        def choose(entries: list[PatientEntry]) -> None:
            self._show(entries)
            self._enter_list()
            if len(entries) == 1:
                self.table.choose_current()

        self._fetch(choose)
