"""The frame of a dialog that lists records."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from ui.tasks import TaskRunner
from ui.widgets.controls import button
from ui.widgets.layout import STRETCH, column, row
from ui.widgets.table import RecordTable
from ui.widgets.text import Label


class ListDialog(QDialog):
    def __init__(
        self, owner: QWidget, title: str, advice: str, table: RecordTable, *controls: QWidget
    ) -> None:
        super().__init__(owner)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(980, 560)
        self.table, self.advice = table, Label(advice, "muted", wrap=True)
        self._runner = TaskRunner(self)
        buttons = row(*controls, STRETCH, button("Close", self.accept))
        heading = Label(title, "headline")
        self.setLayout(
            column(heading, self.advice, table, buttons, spacing=12, margin=18, grow=table)
        )
