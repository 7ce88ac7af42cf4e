"""The registry page: open a registry, and work with it in tabs."""

from dataclasses import replace
from pathlib import Path

from platformdirs import user_config_path
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from dermdesk.errors import InputError
from dermdesk.example.registry import synthetic_registry
from dermdesk.outputs import check_output, write_output
from dermdesk.registry.reading.clean import Counts, clean_csv, counts
from dermdesk.registry.reading.column_map import ColumnMap, read_map
from dermdesk.registry.reading.opened import OpenedFile, open_file
from dermdesk.registry.registry import Registry
from dermdesk.registry.score import PatientScore
from ui.registry.import_screen import ImportScreen
from ui.registry.overview import Overview
from ui.registry.patient_list import PatientList
from ui.registry.patient_tab import PatientTab
from ui.study.page import StudyPage
from ui.tasks import TaskRunner
from ui.widgets import dialogs
from ui.widgets.controls import action, action_button, button
from ui.widgets.layout import PAGE_MARGIN, column, panel, row
from ui.widgets.notices import Banner, EmptyState, ProgressStrip, SyntheticMark
from ui.widgets.text import ElidedLabel, Label

_MAPS = "Column maps (*.json)"


class RegistryPage(QWidget):
    registry_changed = Signal()
    scored_changed = Signal()

    def __init__(self, parent: QWidget | None = None, maps: Path | None = None) -> None:
        """`maps` is the folder in which the user's choices about columns are remembered."""
        super().__init__(parent)
        self.registry: Registry | None = None
        self._file: OpenedFile | None = None
        self._maps = maps or user_config_path("DermDesk", appauthor=False) / "column-maps"
        self._runner = TaskRunner(self)

        opening = action(self, "&Open a registry…", self._choose_file, "Ctrl+R")
        example = action(self, "Open the synthetic e&xample", self.open_example)
        self.save_table = action(self, "Save the &clean table…", self._save_table)
        self.save_map = action(self, "Save &map…", self._save_map)
        self.load_map = action(self, "&Load map…", self._load_map)
        self.reset_map = action(self, "Reset c&hoices", lambda: self._correct(ColumnMap()))
        self.close_registry = action(self, "Clos&e the registry", self.clear)

        self.overview, self.patients = Overview(), PatientList()
        self.patient, self.study = PatientTab(), StudyPage()
        self.import_screen = ImportScreen(self.save_map, self.load_map, self.reset_map)
        self.menu_actions = [
            *(opening, example, self.save_table, self.save_map, self.load_map, self.reset_map),
            *(self.patient.new_patient, self.patient.report, *self.study.menu_actions),
            self.close_registry,
        ]
        self.overview.sentinel_cohort.clicked.connect(self._mark_cohort)
        self.import_screen.corrected.connect(self._correct)
        self.patients.patient_opened.connect(self.open_patient)
        self.study.patient_clicked.connect(self.open_patient)
        self.patient.scored_changed.connect(self.scored_changed)
        self.patient.new_patient.triggered.connect(lambda: self._go_to(self.patient))

        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Views of the registry")
        for title, tab in {
            "Overview": self.overview,
            "Import": self.import_screen,
            "Patients": self.patients,
            "Score a patient": self.patient,
            "Study": self.study,
        }.items():
            tab.setContentsMargins(0, 10, 0, 0)
            self.tabs.addTab(tab, title)
        self.title, self.size_label = ElidedLabel(role="title"), Label(role="muted")
        self.synthetic_mark = SyntheticMark("Synthetic registry: none of these patients is real.")
        review = button("Review", lambda: self._go_to(self.import_screen))
        self.to_review = Banner("warning", "", review)
        self.tabs.currentChanged.connect(self._show_open_points)
        buttons = action_button(self.save_table, "save"), action_button(opening, "folder")
        heading = row(self.title, self.size_label, *buttons, spacing=10, grow=self.title)
        empty = EmptyState(
            "registry",
            "Drop your melanoma registry here",
            "A spreadsheet with a row for each patient: xlsx, xls, ods, CSV or TSV, as you keep "
            "it. It stays on this computer, and names never enter an analysis.",
            action_button(opening, "folder", primary=True),
            action_button(example),
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(empty)
        opened = column(heading, self.synthetic_mark, self.tabs, self.to_review, grow=self.tabs)
        self._stack.addWidget(panel(opened))
        reading = ProgressStrip(self._runner, "Reading the registry…")
        self.setLayout(column(self._stack, reading, margin=PAGE_MARGIN, grow=self._stack))
        self.clear()

    @property
    def scored(self) -> PatientScore | None:
        return self.patient.scored

    def open_file(self, path: Path) -> None:
        maps = self._maps
        self._runner.start(lambda _: _counted(open_file(path, maps)), self._show_new_file)

    def open_example(self) -> None:
        self.show_registry(synthetic_registry())

    def show_registry(self, registry: Registry) -> None:
        self._runner.start(
            lambda _: counts(registry), lambda tally: self._show_new(registry, tally)
        )

    def open_patient(self, patient_id: str) -> None:
        self._go_to(self.patient)
        self.patient.open_patient(patient_id)

    def clear_patient(self) -> None:
        self.patient.clear_patient()

    def clear(self) -> None:
        self._runner.cancel()
        self._show(None, [], None)

    def _show_new(self, registry: Registry, tally: Counts) -> None:
        self._show(registry, tally, None)
        self._go_to(self.overview)

    def _show_new_file(self, read: tuple[OpenedFile, Counts]) -> None:
        file, tally = read
        self.import_screen.show_import(None, [])
        self._show(file.imported.registry, tally, file)
        self._go_to(self.import_screen if file.imported.questions else self.overview)

    def _show(self, registry: Registry | None, tally: Counts, file: OpenedFile | None) -> None:
        self._file = file
        self._stack.setCurrentIndex(int(registry is not None))
        self.title.setText(registry.name if registry else "")
        size = len(registry) if registry else 0
        self.size_label.setText(f"{size:,} patient{'s' * (size != 1)}")
        self.synthetic_mark.setVisible(bool(registry and registry.synthetic))
        self.overview.show_registry(registry, tally)
        self.patients.show_registry(registry)
        self._show_import()
        self.tabs.setTabVisible(self.tabs.indexOf(self.import_screen), file is not None)
        for entry in self.save_map, self.load_map, self.reset_map:
            entry.setEnabled(file is not None)
        for entry in self.save_table, self.close_registry:
            entry.setEnabled(registry is not None)
        self._show_open_points()
        self._use(registry)

    def _show_import(self) -> None:
        file = self._file
        self.import_screen.show_import(
            file.imported if file else None, file.accounts if file else []
        )

    def _show_open_points(self) -> None:
        elsewhere = self.tabs.currentWidget() is not self.import_screen
        imported = self._file.imported if self._file and elsewhere else None
        wanted = imported and (imported.questions or self.tabs.currentWidget() is self.overview)
        self.to_review.set_text(imported.open_points() if imported and wanted else "")

    def _use(self, registry: Registry | None) -> None:
        self.registry = registry
        self.patient.set_registry(registry)
        self.study.set_registry(registry)
        self.registry_changed.emit()

    def _go_to(self, tab: QWidget) -> None:
        self.tabs.setCurrentWidget(tab)

    def _mark_cohort(self, marked: bool) -> None:
        if self.registry:
            self._use(replace(self.registry, sentinel_cohort=marked))

    def _correct(self, column_map: ColumnMap) -> None:
        if file := self._file:
            self._runner.start(
                lambda _: _counted(file.with_map(column_map)), self._show_corrected, self._refuse
            )

    def _show_corrected(self, read: tuple[OpenedFile, Counts]) -> None:
        file, tally = read
        marked = self.overview.sentinel_cohort.isChecked()
        self._show(replace(file.imported.registry, sentinel_cohort=marked), tally, file)
        self._runner.save(file.remember)

    def _refuse(self, error: InputError) -> None:
        self._show_import()
        dialogs.show_error(self, str(error))

    def _choose_file(self) -> None:
        if path := dialogs.choose_file(self, "Open a registry", dialogs.TABLES):
            self.open_file(path)

    def _load_map(self) -> None:
        if path := dialogs.choose_file(self, "Load a column map", _MAPS):
            self._runner.start(lambda _: read_map(path), self._correct)

    def _save_map(self) -> None:
        file = self._file
        if file and (path := dialogs.choose_save_path(self, "Save the column map", "map.json")):
            self._runner.save(
                lambda: write_output(path, file.imported.full_map().to_json().encode())
            )

    def _save_table(self) -> None:
        registry, source = self.registry, self._file.path if self._file else None
        if not (
            registry
            and (path := dialogs.choose_save_path(self, "Save the clean table", "clean.csv"))
        ):
            return

        def write() -> None:
            check_output(path, source)
            write_output(path, clean_csv(registry))

        self._runner.save(write)


def _counted(file: OpenedFile) -> tuple[OpenedFile, Counts]:
    return file, counts(file.imported.registry)
