"""A dialog of labelled fields that stays open until its work has succeeded."""

import datetime as dt
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QDate, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QDateEdit, QDialog, QFormLayout, QLayout, QLineEdit, QWidget

from dermdesk.errors import InputError
from ui.tasks import TaskRunner
from ui.widgets.controls import button
from ui.widgets.layout import STRETCH, column, row
from ui.widgets.notices import Banner
from ui.widgets.text import Label


class Form(QFormLayout):
    def __init__(self) -> None:
        super().__init__()
        self.setHorizontalSpacing(12)
        self.setVerticalSpacing(8)
        self.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add[Field: QWidget](self, label: str, field: Field, layout: QLayout | None = None) -> Field:
        """`layout` is a row that holds the field and what stands beside it."""
        if label:
            field.setAccessibleName(label)
        self.addRow(Label(label), layout or field)
        return field


class FormDialog(QDialog):
    """Add fields to `form`, then call `ask`."""

    def __init__(self, parent: QWidget, title: str, go_ahead: str, advice: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(480)
        self.form, self.problem = Form(), Banner("danger")
        self.go_ahead = button(go_ahead, self._submit, primary=True)
        self.go_ahead.setDefault(True)
        self._runner = TaskRunner(self)
        self._runner.busy_changed.connect(self.go_ahead.setDisabled)
        buttons = row(STRETCH, button("Cancel", self.reject), self.go_ahead)
        self.body = column(Label(title, "headline"), self.form, spacing=12)
        if advice:
            self.body.insertWidget(1, Label(advice, "muted", wrap=True))
        self.setLayout(
            column(self.body, self.problem, buttons, spacing=12, margin=18, grow=self.body)
        )

    def ask(self, read: Callable[[], Callable[[], Any]], on_done: Callable[[Any], object]) -> None:
        """`read` takes the fields' values and returns the work, which runs as a task.

        An `InputError` from either shows in the dialog, with everything typed still there.
        """
        self._read, self._on_done = read, on_done
        self.open()

    def reject(self) -> None:
        # Work that has begun cannot be taken back, so its outcome must be seen.
        if not self._runner.busy:
            super().reject()

    def _submit(self) -> None:
        try:
            work = self._read()
        except InputError as error:
            self._refuse(error)
            return
        self._runner.start(lambda _: work(), self._finish, self._refuse)

    def _refuse(self, error: InputError) -> None:
        self.problem.set_text(str(error))

    def _finish(self, result: Any) -> None:
        self.accept()
        self._on_done(result)


def passphrase_field() -> QLineEdit:
    return QLineEdit(echoMode=QLineEdit.EchoMode.Password)


class NewPassphrase:
    """Two rows of a form, since a slip in a hidden passphrase would lock its owner out."""

    def __init__(self, form: Form, label: str = "Passphrase") -> None:
        self._first = form.add(label, passphrase_field())
        self._second = form.add("Once more", passphrase_field())

    def read(self) -> str:
        if self._first.text() != self._second.text():
            raise InputError("The two passphrases differ.")
        return self._first.text()


class DateField(QDateEdit):
    """Year first, as in the reports: no other order reads the same in every country."""

    def __init__(self, name: str, day: dt.date | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setDisplayFormat("yyyy-MM-dd")
        self.setCalendarPopup(True)
        self.setKeyboardTracking(False)
        self.set_day(day or dt.date.today())

    @property
    def day(self) -> dt.date:
        date = self.date()
        return dt.date(date.year(), date.month(), date.day())

    def set_day(self, day: dt.date) -> None:
        self.setDate(QDate(day.year, day.month, day.day))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
