"""Correct how one column is read: its meaning, its unit and the key to its codes."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from dermdesk.registry.reading import column_map
from dermdesk.registry.reading.account import NOT_READ, ColumnAccount
from dermdesk.registry.reading.meanings import MEANINGS
from ui.widgets.controls import Choice
from ui.widgets.form import Form
from ui.widgets.layout import STRETCH, Card, clear, column, panel
from ui.widgets.notices import Banner
from ui.widgets.text import ElidedLabel, Label

_MEANINGS = {None: NOT_READ} | {
    meaning.key: meaning.label
    for meaning in sorted(MEANINGS.values(), key=lambda m: (bool(m.coding), m.label.casefold()))
    if meaning.key != "synthetic"
}


class ColumnEditor(QWidget):
    # The column's name and its new `column_map.Choice`.
    corrected = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self._body = column()
        self.setLayout(column(self._body, STRETCH))

    def show_column(self, account: ColumnAccount | None) -> None:
        clear(self._body)
        if not account:
            return
        name, choice, form = account.column.name, account.choice, Form()
        # Beside its label, a choice would be too narrow to read.
        form.setRowWrapPolicy(Form.RowWrapPolicy.WrapAllRows)

        def offer(label: str, options: dict, current: object) -> Choice:
            entry = Choice(label, options)
            entry.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            entry.choose(current)
            return form.add(label, entry)

        meaning = offer("Read as", _MEANINGS, choice.meaning)
        meaning.view().setMinimumWidth(meaning.view().sizeHintForColumn(0) + 30)
        meaning.activated.connect(lambda: self.corrected.emit(name, column_map.Choice(meaning.key)))
        if account.units:
            automatic = (
                f"As found: {account.unit}" if account.unit and not choice.unit else "Not chosen"
            )
            unit = offer("Unit", {"": automatic} | {u: u for u in account.units}, choice.unit)
            unit.activated.connect(
                lambda: self.corrected.emit(name, replace(choice, unit=unit.key))
            )

        answers = dict([(None, "Not chosen"), *account.answers.items(), ("", "Unknown")])
        keys = {
            cell: offer(
                f"“{cell}” means" if cell else "Empty means", answers, choice.values.get(cell)
            )
            for cell in account.open_cells
        }

        def set_key(cell: str) -> None:
            nonlocal choice
            values = {**choice.values, cell: keys[cell].key}
            choice = replace(choice, values={c: to for c, to in values.items() if to is not None})
            self.corrected.emit(name, choice)

        for cell, entry in keys.items():
            entry.activated.connect(lambda _, cell=cell: set_key(cell))
        samples = Label(" · ".join(account.samples) or "No values", "muted", wrap=True)
        title = ElidedLabel(name, "heading")
        self._body.addWidget(
            Card("", title, samples, Banner("warning", account.question), panel(form))
        )
