"""Type in one patient, or open one of the registry's, and see their page."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from dermdesk.example.pathology import EXAMPLE_PATHOLOGY
from dermdesk.progress import Progress
from dermdesk.registry.fields import FIELDS
from dermdesk.registry.registry import Registry, one_patient
from dermdesk.registry.score import PatientScore
from dermdesk.registry.scoring import Scorer
from ui.registry.patient_form import PatientForm, Values
from ui.registry.score_view import ScoreView
from ui.tasks import TaskRunner
from ui.widgets.controls import action, action_button
from ui.widgets.layout import STRETCH, Card, column, row, scrolling
from ui.widgets.notices import EmptyState, ProgressStrip
from ui.widgets.pdf_preview import preview_pdf
from ui.widgets.text import Label

if TYPE_CHECKING:
    from dermdesk.reports.document import Pdf

_FORM_WIDTH = 400
_NO_FORM = (
    "A synthetic registry cannot score a real patient, so there is no form. Choose another "
    "made-up patient under Patients, or open your own registry."
)
_ADVICE = "Type the pathology and any blood values. The results follow as you type."


class PatientTab(QWidget):
    scored_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._registry: Registry | None = None
        self._scorer: Scorer | None = None
        # The form shows a row of the registry, not something that the user typed.
        self._from_registry = False
        self._fitting, self._scoring = TaskRunner(self), TaskRunner(self)
        self.new_patient = action(self, "&New patient", self.clear_patient)
        self.report = action(self, "Patient &report…", self._preview)

        self.patient_id = QLineEdit(placeholderText="Optional")
        self.patient_id.setAccessibleName("Patient id")
        self.patient_id.textEdited.connect(self._score)
        self.form = PatientForm()
        self.form.changed.connect(self._score)
        self._entry = Card("", row(Label("Patient id"), self.patient_id), self.form)
        self._made_up_values = Label(wrap=True)
        self._made_up = Card(
            "Made-up patient", self._made_up_values, Label(_NO_FORM, "muted", wrap=True)
        )
        inputs = scrolling(column(self._entry, self._made_up, STRETCH))
        inputs.setFixedWidth(_FORM_WIDTH)

        self.view = ScoreView()
        self.view.patient_opened.connect(self.open_patient)
        self._empty = EmptyState("patients", "No patient yet", _ADVICE)
        self._results = QStackedWidget()
        self._results.addWidget(self._empty)
        self._results.addWidget(scrolling(column(self.view)))
        fitting = ProgressStrip(self._fitting, "Fitting the indices…")
        fitting.cancel_button.hide()
        buttons = row(action_button(self.new_patient, "add"), action_button(self.report, "report"))
        left = column(inputs, buttons, grow=inputs)
        right = column(fitting, self._results, grow=self._results)
        self.setLayout(row(left, right, spacing=10, grow=right))
        self.set_registry(None)

    @property
    def scored(self) -> PatientScore | None:
        return self.view.score

    def set_registry(self, registry: Registry | None) -> None:
        """A typed patient stays, and is scored again. One from another registry does not."""
        earlier, self._registry, self._scorer = self._registry, registry, None
        synthetic = bool(registry and registry.synthetic)
        self._made_up.setVisible(synthetic)
        self._entry.setVisible(not synthetic)
        self._entry.setEnabled(not synthetic)
        self.new_patient.setEnabled(bool(registry) and not synthetic)
        if not (registry and earlier and registry.frame is earlier.frame):
            if synthetic:
                self._fill("SYN-EXAMPLE", EXAMPLE_PATHOLOGY, from_registry=True)
            elif self._from_registry or not registry:
                self.clear_patient()
        self._score()
        if registry:
            self._fitting.start(lambda progress: Scorer(registry, progress), self._use)
        else:
            self._fitting.cancel()

    def open_patient(self, patient_id: str) -> None:
        if self._registry:
            self._fill(patient_id, self._registry.values_of(patient_id), from_registry=True)

    def clear_patient(self) -> None:
        self._fill("", {}, from_registry=False)

    def _fill(self, patient_id: str, values: Values, from_registry: bool) -> None:
        self._from_registry = from_registry
        self.patient_id.setText(patient_id)
        self.form.set_values(values)
        shown = {"id": patient_id, **self.form.values()}.items()
        lines = (f"{FIELDS[key].label}: {FIELDS[key].describe(value)}" for key, value in shown)
        self._made_up_values.setText("\n".join(lines))
        self._show(None)
        self._score()

    def _use(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._score()

    def _score(self) -> None:
        scorer, values = self._scorer, self.form.values()
        if not (scorer and values and self.form.valid):
            self._scoring.cancel()
            self._show(None)
            return
        entered = {**values, "id": self.patient_id.text().strip() or None}

        def score(progress: Progress) -> PatientScore:
            # With a synthetic registry there is no form, so its patient is made up too.
            return scorer.score(one_patient(entered, scorer.registry.synthetic))[0]

        self._scoring.start(score, self._show)

    def _show(self, score: PatientScore | None) -> None:
        was = self.scored
        valid = self.form.valid
        self._empty.title.setText("No result yet" if valid else "A value cannot be read")
        self._empty.advice.setText(_ADVICE if valid else "Correct the field that the form marks.")
        self._results.setCurrentIndex(int(score is not None))
        self.view.show_score(score)
        self.report.setEnabled(score is not None)
        if score is not was:
            self.scored_changed.emit()

    def _preview(self) -> None:
        if not (score := self.scored):
            return

        def build(progress: Progress) -> Pdf:
            from dermdesk.reports.registry_section import registry_report

            return registry_report([score])

        preview_pdf(self, build, "registry-patient.pdf")
