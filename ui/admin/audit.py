"""The audit trail, newest first."""

from typing import get_args

from PySide6.QtWidgets import QLineEdit, QWidget

from dermdesk.workspace.audit import AuditEntry
from dermdesk.workspace.store import Action
from ui.admin.listing import ListDialog
from ui.widgets.controls import Choice
from ui.widgets.table import Columns, RecordTable
from ui.workspace.session import Session

_COLUMNS: Columns = {
    "Patient": lambda entry: entry.patient,
    "When": lambda entry: f"{entry.at:%Y-%m-%d %H:%M:%S}",
    "Clinician": lambda entry: entry.clinician,
    "Action": lambda entry: entry.action.capitalize(),
    "What": lambda entry: entry.what,
}
_ADVICE = "Who viewed, changed, exported or erased what. An entry cannot be changed or removed."


class AuditDialog(ListDialog):
    def __init__(self, owner: QWidget, session: Session) -> None:
        actions = {None: "Every action"} | {name: name.capitalize() for name in get_args(Action)}
        self.action = Choice("Action", actions)
        self.patient = QLineEdit(placeholderText="Patient's name or id", clearButtonEnabled=True)
        self.patient.setAccessibleName("Patient")
        self.patient.setMinimumWidth(240)
        table = RecordTable("Audit trail", _COLUMNS, (160, 140, 90, 290))
        super().__init__(owner, "Audit trail", _ADVICE, table, self.patient, self.action)
        self._audit = session.workspace.audit
        self.action.currentIndexChanged.connect(lambda: self._read([]))
        self.patient.textChanged.connect(lambda: self._read([]))
        table.exhausted.connect(self._read_on)
        self._read([])

    def _read_on(self) -> None:
        if self.table.records and not self._runner.busy:
            self._read(list(self.table.records))

    def _read(self, shown: list[AuditEntry]) -> None:
        patient, action = self.patient.text(), self.action.key
        before = shown[-1].id if shown else None
        self._runner.start(
            lambda _: shown + self._audit.entries(patient, action, before), self.table.show_records
        )
