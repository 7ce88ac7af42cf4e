"""A dialog that runs one long job, and then says how it went."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLayout, QPlainTextEdit, QWidget

from dermdesk.errors import InputError
from dermdesk.progress import Progress
from ui.tasks import TaskRunner
from ui.widgets.controls import button
from ui.widgets.layout import STRETCH, column, row
from ui.widgets.notices import Banner, ProgressStrip
from ui.widgets.text import Label


@dataclass(frozen=True)
class Outcome:
    summary: str
    # What was left out or found wrong, one sentence each.
    details: Sequence[str] = ()


class JobDialog(QDialog):
    """Closing it cancels the job."""

    def __init__(self, owner: QWidget, title: str, work: Callable[[Progress], Outcome]) -> None:
        super().__init__(owner)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._runner = TaskRunner(self)
        strip = ProgressStrip(self._runner)
        strip.cancel_button.clicked.connect(self.reject)
        self.success, self.warning = Banner("info"), Banner("warning")
        self.failure = Banner("danger")
        self.details = QPlainTextEdit(readOnly=True)
        self.details.setAccessibleName("Details")
        self.details.hide()
        self.close_button = button("Close", self.accept, primary=True)
        self.close_button.hide()
        heading = Label(title, "headline")
        heading.setMinimumWidth(600)
        notices = strip, self.success, self.warning, self.failure, self.details
        layout = column(heading, *notices, row(STRETCH, self.close_button), spacing=12, margin=18)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self.finished.connect(self._runner.cancel)
        self._runner.start(work, self._show_outcome, self._show_failure)
        self.open()

    def _show_outcome(self, outcome: Outcome) -> None:
        (self.warning if outcome.details else self.success).set_text(outcome.summary)
        self.details.setPlainText("\n".join(outcome.details))
        self.details.setVisible(bool(outcome.details))
        self._offer_close()

    def _show_failure(self, error: InputError) -> None:
        self.failure.set_text(str(error))
        self._offer_close()

    def _offer_close(self) -> None:
        self.close_button.show()
        self.close_button.setDefault(True)
        self.close_button.setFocus()
