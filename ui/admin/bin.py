"""What has been deleted, to restore or to erase for good."""

from PySide6.QtWidgets import QWidget

from dermdesk.workspace.bin import Deletion
from ui.admin.listing import ListDialog
from ui.widgets import dialogs
from ui.widgets.controls import button
from ui.widgets.table import Columns, RecordTable
from ui.workspace.session import Session

_COLUMNS: Columns = {
    "Deleted record": lambda deletion: f"{deletion.kind.capitalize()}: {deletion.description}",
    "When": lambda deletion: f"{deletion.at:%Y-%m-%d %H:%M}",
    "By": lambda deletion: deletion.clinician,
}


class BinDialog(ListDialog):
    def __init__(self, owner: QWidget, session: Session) -> None:
        self.restore = button("Restore", self._restore, primary=True)
        self.erase = button("Erase for good…", self._erase)
        table = RecordTable("Deleted records", _COLUMNS, (150, 180))
        super().__init__(owner, "Bin", "", table, self.restore, self.erase)
        self._session = session
        table.selectionModel().selectionChanged.connect(self._enable)
        session.changed.connect(self._read)
        self._enable()
        self._read()

    def _read(self) -> None:
        self._runner.start(lambda _: self._session.workspace.bin.contents(), self._show)

    def _show(self, deletions: list[Deletion]) -> None:
        self.table.show_records(deletions)
        self.advice.setText(
            "Deleted records stay here, encrypted, until you erase them. Choose one."
            if deletions
            else "The bin is empty. Whatever you delete can be restored from here."
        )
        self._enable()

    def _enable(self) -> None:
        for control in self.restore, self.erase:
            control.setEnabled(self.table.current is not None)

    def _restore(self) -> None:
        deletion, restore = self.table.current, self._session.workspace.bin.restore
        self._session.save(lambda: restore(deletion.id))

    def _erase(self) -> None:
        deletion, erase = self.table.current, self._session.workspace.bin.erase
        question = (
            f"Erase the {deletion.kind} {deletion.description} for good, with all that belongs to "
            "it? This cannot be undone. A backup keeps its copy until you next back up to it."
        )
        if dialogs.confirm(self, question, "Erase for good"):
            self._session.save(lambda: erase(deletion.id))
