"""The registry's patients as they were read."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from dermdesk.registry.fields import FIELDS
from dermdesk.registry.registry import Registry
from ui.widgets.layout import STRETCH, column, row
from ui.widgets.text import Label
from ui.widgets.text_table import TextTable


class PatientList(QWidget):
    patient_opened = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._registry: Registry | None = None
        self._values: dict[str, Any] = {}
        self.search = QLineEdit(placeholderText="Find an id", clearButtonEnabled=True)
        self.search.setAccessibleName("Find an id")
        self.search.textChanged.connect(self._fill)
        columns = {described.label: partial(self._cell, key) for key, described in FIELDS.items()}
        self.table = TextTable("Patients of the registry", columns)
        self.table.chosen.connect(lambda row: self.patient_opened.emit(self._cell("id", row)))
        advice = Label("Choose a patient to see their page.", "muted")
        self.setLayout(column(row(self.search, advice, STRETCH), self.table, grow=self.table))

    def show_registry(self, registry: Registry | None) -> None:
        self.table.show_records(())
        self._registry = registry
        self._values = {key: registry.frame[key].array for key in FIELDS} if registry else {}
        for index, key in enumerate(FIELDS):
            self.table.setColumnHidden(index, not (registry and registry.has(key)))
        self.search.clear()
        self._fill()

    def _cell(self, key: str, row: int) -> str:
        return FIELDS[key].describe(self._values[key][row])

    def _fill(self) -> None:
        if self._registry:
            self.table.show_records(self._registry.rows_with_id(self.search.text().strip()))
