"""The form for one patient's pathology and blood values."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from dermdesk.registry.fields import CLARK_LEVELS, CORE_FIELDS, Domain, Field, Kind
from dermdesk.registry.reading.cells import Unreadable
from dermdesk.registry.reading.typed import typed_value
from ui.widgets.controls import Choice
from ui.widgets.text import Label, restyle

Values = Mapping[str, float | str]

_GROUPS = {Domain.HISTOPATHOLOGICAL: "Pathology", Domain.BLOOD: "Blood"}
# Both of their units give likely values, so neither may be the default.
_NO_DEFAULT_UNIT = ("crp_mg_dl", "vitamin_d_ng_ml")
_TYPING_PAUSE_MS = 400


class PatientForm(QWidget):
    """`values` are by field key, in the stored units. Only the user's edits emit `changed`."""

    changed = Signal()

    def __init__(self, leave_out: Collection[str] = ()) -> None:
        super().__init__()
        self.inputs: dict[str, _Measurement | Choice] = {}
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._announce)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(5)
        self._grid.setColumnStretch(1, 1)
        shown = [f for f in CORE_FIELDS if f.key not in ("id", "node_positive", *leave_out)]
        for group in "Pathology", "Blood", "Clinical":
            heading = Label(group, "heading")
            heading.setContentsMargins(0, 8 * bool(self.inputs), 0, 0)
            self._grid.addWidget(heading, self._grid.rowCount(), 0, 1, 3)
            for described in shown:
                if _GROUPS.get(described.domain, "Clinical") == group:
                    self._add(described)

    @property
    def valid(self) -> bool:
        """False while some field holds text that `values` has to leave out."""
        return not any(
            entry.read()[1] for entry in self.inputs.values() if isinstance(entry, _Measurement)
        )

    def values(self) -> dict[str, float | str]:
        entered = {
            key: entry.key if isinstance(entry, Choice) else entry.read()[0]
            for key, entry in self.inputs.items()
        }
        return {key: value for key, value in entered.items() if value is not None}

    def set_values(self, values: Values) -> None:
        self._pause.stop()
        for key, entry in self.inputs.items():
            if isinstance(entry, Choice):
                entry.choose(values.get(key))
            else:
                entry.set_value(float(values[key]) if key in values else None)

    def _add(self, described: Field) -> None:
        line = self._grid.rowCount()
        self._grid.addWidget(Label(described.label, wrap=True), line, 0)
        if described.kind is not Kind.NUMBER:
            choice = self.inputs[described.key] = Choice(described.label, _options(described))
            choice.setSizeAdjustPolicy(
                Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            choice.activated.connect(self._announce)
            self._grid.addWidget(choice, line, 1, 1, 2)
            return
        entry = self.inputs[described.key] = _Measurement(described)
        entry.textEdited.connect(lambda: self._pause.start())
        entry.editingFinished.connect(self._finish_typing)
        self._grid.addWidget(entry, line, 1)
        if described.domain is Domain.BLOOD:
            entry.unit.activated.connect(self._announce)
            self._grid.addWidget(entry.unit, line, 2)
        else:
            self._grid.addWidget(Label(described.unit.replace("/", "per "), "muted"), line, 2)
        self._grid.addWidget(entry.problem, line + 1, 0, 1, 3)

    def _finish_typing(self) -> None:
        if self._pause.isActive():
            self._announce()

    def _announce(self) -> None:
        self._pause.stop()
        for entry in self.inputs.values():
            if isinstance(entry, _Measurement):
                entry.show_problem()
        self.changed.emit()


class _Measurement(QLineEdit):
    def __init__(self, described: Field) -> None:
        super().__init__()
        self._field = described
        self.setAccessibleName(described.label)
        self.setMinimumWidth(84)
        derived = described.key == "corrected_calcium_mg_dl"
        self.setPlaceholderText("Computed" if derived else "Unknown")
        units = {unit: unit for unit in described.units}
        undecided = {"": "Unit?"} if described.key in _NO_DEFAULT_UNIT else {}
        self.unit = Choice(f"Unit of {described.label}", undecided | units)
        # The clinic's laboratory keeps its units from one patient to the next.
        self._usual_unit = self.unit.key
        self.unit.activated.connect(self._keep_unit)
        self.problem = Label(role="error", wrap=True)
        self.problem.hide()
        self._given: tuple[str, str, float | None] = ("", "", None)

    def read(self) -> tuple[float | None, str]:
        """The value, or what is wrong with the text."""
        text, unit, exact = self._given
        if (self.text(), self.unit.key) == (text, unit):
            return exact, ""
        try:
            return typed_value(self.text(), self._field, self.unit.key), ""
        except Unreadable as problem:
            return None, f"{self._field.label}: {problem}."

    def set_value(self, value: float | None) -> None:
        self.unit.choose(self._usual_unit if value is None else self._field.unit)
        self.setText("" if value is None else f"{round(value, 2):g}")
        self._given = self.text(), self.unit.key, value
        self.show_problem()

    def show_problem(self) -> None:
        problem = self.read()[1]
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        restyle(self, "invalid", bool(problem))

    def _keep_unit(self) -> None:
        self._usual_unit = self.unit.key


def _options(described: Field) -> dict[float | str | None, str]:
    known: Mapping = described.categories or {1.0: "Yes", 0.0: "No"}
    if described.kind is Kind.ORDINAL:
        known = {float(number): level for number, level in enumerate(CLARK_LEVELS, 1)}
    return {None: "Unknown", **known}
