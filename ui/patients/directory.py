"""Where a morning starts: all patients, the worklists and the photos still to be filed."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from dermdesk.progress import Progress
from dermdesk.workspace.worklists import WORKLISTS, WorklistEntry
from ui.patients.search import PatientSearch
from ui.patients.unfiled import UnfiledPhotos
from ui.tasks import TaskRunner
from ui.widgets.controls import action_button
from ui.widgets.layout import STRETCH, column, row
from ui.widgets.notices import EmptyState
from ui.widgets.table import RecordTable
from ui.widgets.text import Label
from ui.workspace.session import Session

# Each worklist's date column, and what puts a lesion on it.
_ABOUT = {
    "suspicious": ("Last visit", "flagged at its last visit, until it is diagnosed or discharged"),
    "review": ("Due", "whose review date has come"),
    "pathology": ("Excision planned", "planned for excision, until its diagnosis is entered"),
    "unanalysed": ("Last visit", "with a photo that the model has not seen"),
}


class Worklist(QStackedWidget):
    def __init__(self, session: Session, key: str) -> None:
        super().__init__()
        self._entries: Callable[[], list[WorklistEntry]] = partial(
            session.workspace.worklists.entries, key
        )
        self._runner = TaskRunner(self)
        date, about = _ABOUT[key]
        columns = {
            "Name": lambda entry: entry.patient_name,
            "Id": lambda entry: entry.patient_code,
            "Lesion": lambda entry: entry.lesion_title,
            date: lambda entry: str(entry.date or ""),
        }
        self.table = RecordTable(WORKLISTS[key], columns, (170, 320, 170))
        self.addWidget(self.table)
        self.addWidget(
            EmptyState("report", "Nothing is waiting", f"This lists each lesion {about}.")
        )

    def refresh(self) -> None:
        self._runner.start(lambda _: self._entries(), self._show)

    def _show(self, entries: list[WorklistEntry]) -> None:
        self.table.show_records(entries)
        self.setCurrentIndex(0 if entries else 1)


class Directory(QWidget):
    # A patient's id, and a lesion's or None.
    opened = Signal(int, object)

    def __init__(
        self, parent: QWidget, session: Session, new_patient: QAction, analyse_all: QAction
    ) -> None:
        super().__init__(parent)
        self._workspace = session.workspace
        self._runner = TaskRunner(self)
        self.search = PatientSearch(session)
        self.search.chosen.connect(lambda patient: self.opened.emit(patient.id, None))
        self.worklists = {key: Worklist(session, key) for key in WORKLISTS}
        for worklist in self.worklists.values():
            worklist.table.chosen.connect(lambda e: self.opened.emit(e.patient_id, e.lesion_id))
        self.unfiled = UnfiledPhotos(session)
        self.unfiled.filed.connect(self.opened)

        self._lists: list[tuple[str, PatientSearch | Worklist | UnfiledPhotos]] = [
            ("All patients", self.search),
            *((WORKLISTS[key], worklist) for key, worklist in self.worklists.items()),
            ("Unfiled photos", self.unfiled),
        ]
        self.tabs = QTabWidget(self)
        self.tabs.setAccessibleName("Patient lists")
        for title, content in self._lists:
            inset = column(content)
            inset.setContentsMargins(0, 10, 0, 0)
            self.tabs.addTab(page := QWidget(), title)
            page.setLayout(inset)
        self.tabs.currentChanged.connect(self.refresh)
        self._analyse_all = action_button(analyse_all, "model")
        self._analyse_all.hide()
        header = row(
            Label("Patients", "title"),
            STRETCH,
            self._analyse_all,
            action_button(new_patient, "add", True),
        )
        self.setLayout(column(header, self.tabs))
        session.changed.connect(self.refresh)

    def show_search(self) -> None:
        self.tabs.setCurrentIndex(0)
        self.search.field.setFocus()
        self.search.field.selectAll()

    def show_unfiled(self) -> None:
        self.tabs.setCurrentIndex(self.tabs.count() - 1)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        self._lists[self.tabs.currentIndex()][1].refresh()
        workspace = self._workspace

        def count(_: Progress) -> list[int]:
            waiting = workspace.worklists.counts().values()
            return [workspace.patients.count(), *waiting, len(workspace.photos.unfiled())]

        self._runner.start(count, self._show_counts)

    def _show_counts(self, counts: list[int]) -> None:
        for number, ((title, content), count) in enumerate(zip(self._lists, counts, strict=True)):
            if content is self.worklists["unanalysed"]:
                self._analyse_all.setVisible(count > 0)
            self.tabs.setTabText(number, f"{title} ({count:,})")
