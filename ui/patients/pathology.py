"""A lesion's final diagnosis and, for a melanoma, where it stands in the registry."""

import datetime as dt
from dataclasses import replace

from PySide6.QtCore import QDate, QSignalBlocker
from PySide6.QtWidgets import QPlainTextEdit, QStackedWidget, QWidget

from dermdesk.errors import InputError
from dermdesk.inference.diagnoses import DIAGNOSES
from dermdesk.registry.score import PatientScore
from dermdesk.workspace.records import CONFIRMATIONS, Lesion, Pathology, Patient
from ui.registry.patient_form import PatientForm
from ui.registry.score_view import ScoreView
from ui.tasks import TaskRunner
from ui.widgets import dialogs
from ui.widgets.autosave import Autosave
from ui.widgets.controls import Choice
from ui.widgets.form import DateField, Form
from ui.widgets.layout import STRETCH, Card, column, row, scrolling
from ui.widgets.notices import EmptyState
from ui.workspace.session import Session

# These come from the patient's details.
_ABOUT_THE_PATIENT = ("age", "sex")


class PathologyView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: tuple[Patient, Lesion] | None = None
        self._as_filled: Pathology | None = None
        self._runner = TaskRunner(self)
        self._autosave = Autosave(self, self.commit)

        form = Form()
        self.diagnosis = form.add("Diagnosis", Choice("", {None: "None yet", **DIAGNOSES}))
        self.diagnosis.setSizeAdjustPolicy(
            Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.confirmed_by = form.add("Confirmed by", Choice("", CONFIRMATIONS))
        self.date = form.add("Date", DateField("Date"))
        self.report = form.add("Report", QPlainTextEdit(tabChangesFocus=True))
        self.report.setFixedHeight(64)
        self.values = PatientForm(leave_out=_ABOUT_THE_PATIENT)
        self._values_card = Card("", self.values)
        self.diagnosis.activated.connect(self._choose_diagnosis)
        for edited in self.confirmed_by.activated, self.date.dateChanged, self.values.changed:
            edited.connect(self.commit)
        self.report.textChanged.connect(self._autosave.touch)
        inputs = scrolling(column(Card("Final diagnosis", form), self._values_card, STRETCH))
        inputs.setFixedWidth(390)

        self.score = ScoreView()
        self.advice = EmptyState("registry", "Registry view", "")
        self._results = QStackedWidget()
        self._results.addWidget(self.advice)
        self._results.addWidget(scrolling(column(self.score)))
        self.setLayout(row(inputs, self._results, grow=self._results))
        session.registry.changed.connect(self._rescore)

    def show_lesion(self, patient: Patient, lesion: Lesion) -> None:
        before = self._shown
        same_lesion = before is not None and before[1].id == lesion.id
        if not same_lesion:
            self.commit()
            self._show_score(None)
        # What is being typed must not be overwritten by the echo of its own saving.
        if not (before and same_lesion and before[1].pathology == lesion.pathology):
            self._fill(lesion.pathology)
        self._shown = patient, lesion
        self._rescore()

    def _fill(self, pathology: Pathology | None) -> None:
        with QSignalBlocker(self.date), QSignalBlocker(self.report):
            self.diagnosis.choose(pathology and pathology.diagnosis)
            self.confirmed_by.choose(pathology and pathology.confirmed_by)
            day = pathology.date if pathology else dt.date.today()
            self.date.setMaximumDate(QDate(*max(day, dt.date.today()).timetuple()[:3]))
            self.date.set_day(day)
            self.report.setPlainText(pathology.report if pathology else "")
            self.values.set_values(pathology.values if pathology else {})
        self._as_filled = self._read()
        self._enable_fields()

    def _enable_fields(self) -> None:
        for field in self.confirmed_by, self.date, self.report:
            field.setEnabled(self.diagnosis.key is not None)
        self._values_card.setVisible(self.diagnosis.key == "mel")

    def _choose_diagnosis(self) -> None:
        stored = self._shown[1].pathology if self._shown else None
        if stored and self.diagnosis.key is None:
            question = "Remove the final diagnosis, with its report and values?"
            if not dialogs.confirm(self, question, "Remove"):
                self.diagnosis.choose(stored.diagnosis)
                return
            self.report.clear()
            self.values.set_values({})
        self._enable_fields()
        self.commit()

    def _read(self) -> Pathology | None:
        if self.diagnosis.key is None:
            return None
        report = self.report.toPlainText()
        return Pathology(
            self.diagnosis.key, self.date.day, self.confirmed_by.key, report, self.values.values()
        )

    def commit(self) -> None:
        self._autosave.stop()
        if self._shown is None or (pathology := self._read()) == self._as_filled:
            return
        self._as_filled = pathology
        patient, lesion = self._shown
        if pathology and lesion.pathology:
            unshown = {
                k: v for k, v in lesion.pathology.values.items() if k not in self.values.inputs
            }
            pathology = replace(pathology, values=unshown | pathology.values)
        self._shown = patient, replace(lesion, pathology=pathology)
        lesions = self._session.workspace.lesions
        self._session.save(
            lambda: lesions.update(replace(lesions.history(lesion.id).lesion, pathology=pathology))
        )

    def _rescore(self) -> None:
        self._runner.cancel()
        if self._shown is None:
            return
        patient, pathology = self._shown[0], self._shown[1].pathology
        obstacle = self._obstacle(patient, pathology)
        self.advice.advice.setText(obstacle or "Comparing with the registry…")
        if obstacle or pathology is None:
            self._show_score(None)
        else:
            score = self._session.registry.score
            self._runner.start(lambda _: score(patient, pathology), self._show_score, self._refuse)

    def _obstacle(self, patient: Patient, pathology: Pathology | None) -> str:
        registry = self._session.registry.registry
        if pathology is None or pathology.diagnosis != "mel":
            return (
                "For a melanoma, this shows the aggressiveness index, the phenotype and the most "
                "similar patients in your registry."
            )
        if not self.values.valid:
            return "Correct the value that the form marks."
        if not pathology.values:
            return "Type the pathology values. The results follow as you type."
        if registry is None:
            return "Open your registry on the Registry page to compare this melanoma with it."
        if registry.synthetic != patient.synthetic:
            return "A synthetic example and real data are never compared. Open another registry."
        return ""

    def _refuse(self, error: InputError) -> None:
        self._show_score(None)
        self.advice.advice.setText(str(error))

    def _show_score(self, score: PatientScore | None) -> None:
        if score != self.score.score:
            self.score.show_score(score)
        self._results.setCurrentIndex(1 if score else 0)
