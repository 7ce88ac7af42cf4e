"""The seven criteria, each with the model's answer and the clinician's."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QToolButton

from dermdesk.checklist.criteria import CRITERIA, Criterion
from dermdesk.inference.assessment import Assessment, ChecklistLine, percent
from ui.widgets.layout import Card, column, row
from ui.widgets.meter import Meter
from ui.widgets.text import Label, restyle

KEYS = "Y present, N absent, Space confirms the model, Backspace withdraws your answer."
_WORDS = {True: "Present", False: "Absent"}


class CriterionRow(QFrame):
    # True, False, or None to hand the line back to the model.
    answered = Signal(str, object)

    def __init__(self, criterion: Criterion) -> None:
        super().__init__()
        self.setObjectName("criterion")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleDescription(f"{criterion.definition} {KEYS}")
        self._key = criterion.key
        self._line: ChecklistLine | None = None
        self._meter = Meter()
        self._meter.setFixedWidth(40)
        self.model_answer = Label(role="muted")
        self.model_answer.setFixedWidth(80)
        self.contribution = Label(role="caption")
        self.contribution.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.contribution.setToolTip("This line's part of the weighted score, out of its weight")
        self.buttons = {answer: self._button(criterion, answer) for answer in _WORDS}

        grid = QGridLayout(self)
        grid.setContentsMargins(5, 2, 5, 2)
        grid.setHorizontalSpacing(5)
        grid.setVerticalSpacing(0)
        cells = (
            Label(f"{criterion.name} ({criterion.points})"),
            self._meter,
            self.model_answer,
            *self.buttons.values(),
        )
        for place, cell in enumerate(cells):
            grid.addWidget(cell, 0, place)
        grid.setColumnStretch(0, 1)
        grid.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        definition = Label(criterion.definition, "caption")
        grid.addLayout(row(definition, self.contribution, grow=definition), 1, 0, 1, len(cells))

    def _button(self, criterion: Criterion, answer: bool) -> QToolButton:
        button = QToolButton()
        button.setFixedWidth(76)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setAccessibleName(f"{criterion.name}: {_WORDS[answer].lower()}")
        button.clicked.connect(lambda: self._toggle(answer))
        return button

    def _toggle(self, answer: bool) -> None:
        line = self._line
        already = line is not None and line.source == "clinician" and line.present == answer
        self.setFocus()
        self.answered.emit(self._key, None if already else answer)

    def show_line(self, line: ChecklistLine, threshold: float | None) -> None:
        self._line = line
        self._meter.set_value(
            line.probability,
            "accent" if line.model_present else "field_border",
            () if threshold is None else (threshold,),
        )
        said = "–"
        if line.probability is not None:
            said = f"{percent(line.probability)} → {'yes' if line.model_present else 'no'}"
        self.model_answer.setText(said)
        self.contribution.setText(
            ""
            if line.contribution is None
            else f"adds {line.contribution:.1f} of {line.weight:.1f}"
        )
        for answer, button in self.buttons.items():
            source = line.source if line.present == answer else "none"
            restyle(button, "answer", source)
            button.setText(("✓ " if source == "clinician" else "") + _WORDS[answer])
        state = "not answered"
        if line.present is not None:
            state = f"{_WORDS[line.present].lower()}, by the {line.source}"
        self.setAccessibleName(f"{line.criterion.name}: {state}. Model: {said}")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.focusNextPrevChild(key == Qt.Key.Key_Down)
        elif key in (Qt.Key.Key_Backspace, Qt.Key.Key_Delete):
            self.answered.emit(self._key, None)
        elif key in (Qt.Key.Key_Y, Qt.Key.Key_N):
            self._answer_and_go_on(key == Qt.Key.Key_Y)
        elif key == Qt.Key.Key_Space and self._line and self._line.present is not None:
            self._answer_and_go_on(self._line.present)
        else:
            super().keyPressEvent(event)

    def _answer_and_go_on(self, present: bool) -> None:
        self.answered.emit(self._key, present)
        if self._key != CRITERIA[-1].key:
            self.focusNextChild()


class ChecklistCard(Card):
    answered = Signal(str, object)

    def __init__(self) -> None:
        super().__init__("7-point checklist")
        legend = Label("Dashed: the model's answer.  ✓: yours.", "caption")
        legend.setToolTip(f"Click to confirm or overrule, and again to withdraw. Keys: {KEYS}")
        self.header.addWidget(legend)
        self.header.setContentsMargins(6, 0, 6, 0)
        self.body.setContentsMargins(6, 9, 6, 6)
        self.body.setSpacing(3)
        self.rows = {criterion.key: CriterionRow(criterion) for criterion in CRITERIA}
        self.body.addLayout(column(*self.rows.values(), spacing=0), 1)
        self.setMaximumHeight(450)
        for each in self.rows.values():
            each.answered.connect(self.answered)

    def show_assessment(self, assessment: Assessment) -> None:
        thresholds = assessment.prediction.thresholds or {}
        for line in assessment.lines:
            self.rows[line.criterion.key].show_line(line, thresholds.get(line.criterion.key))
