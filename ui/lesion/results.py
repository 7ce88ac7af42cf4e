"""The headline, the two scores and the diagnosis estimate."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout

from dermdesk.checklist.criteria import CLASSIC_THRESHOLD, MAX_POINTS, REVISED_THRESHOLD
from dermdesk.inference.assessment import Assessment, percent
from dermdesk.inference.diagnoses import DIAGNOSES
from dermdesk.inference.prediction import Prediction
from ui.widgets.controls import link
from ui.widgets.icons import Glyph
from ui.widgets.layout import STRETCH, Card, column, row
from ui.widgets.meter import Meter
from ui.widgets.notices import KIND_COLOURS
from ui.widgets.text import Label, restyle

# Never green: being below the threshold is no all-clear.
_KINDS = {True: "danger", False: "neutral", None: "warning"}
_ADVICE: dict[bool | None, str] = {
    False: "No estimate reaches its threshold, and nothing that you entered flags this lesion. "
    "Your own judgement comes first.",
    None: "The model could not judge this lesion. Take another photo, or fill in the checklist "
    "by hand.",
}
_LEADING_DIAGNOSES = 4


class Headline(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self._glyph = Glyph("neutral", 28)
        self.title = Label(role="headline", wrap=True)
        self.reasons = Label(wrap=True)
        self.reasons.setAlignment(Qt.AlignmentFlag.AlignTop)
        # Room for the usual reasons, so that the checklist below does not jump at a click.
        self.reasons.setMinimumHeight(48)
        words = column(self.title, self.reasons, spacing=1)
        self.setLayout(row(self._glyph, words, spacing=10, margin=9, grow=words))

    def show_assessment(self, assessment: Assessment) -> None:
        kind = _KINDS[assessment.suspicious]
        restyle(self, "kind", kind)
        self._glyph.set_icon(kind, KIND_COLOURS[kind])
        self.title.setText(assessment.headline)
        self.reasons.setText(" ".join(assessment.reasons) or _ADVICE[assessment.suspicious])


class Score(Card):
    def __init__(self, title: str) -> None:
        self.figure = Label(role="headline")
        self.note = Label(role="caption", wrap=True)
        self._meter = Meter()
        super().__init__("", row(Label(title, "strong"), STRETCH, self.figure), self._meter)
        self.body.addWidget(self.note, 1, Qt.AlignmentFlag.AlignTop)
        self.body.setContentsMargins(12, 7, 12, 7)
        self.body.setSpacing(2)

    def _show(self, score: float | None, text: str, marks: tuple[int, ...] = ()) -> None:
        self.figure.setText("–" if score is None else f"{text} / {MAX_POINTS}")
        self._meter.set_value((score or 0) / MAX_POINTS, marks=[m / MAX_POINTS for m in marks])


class ClassicScore(Score):
    def __init__(self) -> None:
        super().__init__("Classic score")

    def show_assessment(self, assessment: Assessment) -> None:
        score = assessment.classic_score
        self._show(score, str(score), (REVISED_THRESHOLD, CLASSIC_THRESHOLD))
        if score is None:
            self.note.setText("Answer all seven lines for a score.")
            return
        lines = [
            f"{name} threshold {points}: {'reached' if score >= points else 'not reached'}"
            for name, points in (("Revised", REVISED_THRESHOLD), ("Classic", CLASSIC_THRESHOLD))
        ]
        self.note.setText("\n".join(lines))


class WeightedScore(Score):
    def __init__(self) -> None:
        super().__init__("Weighted")

    def show_assessment(self, assessment: Assessment) -> None:
        score, probability = assessment.weighted_score, assessment.checklist_probability
        self._show(score, f"{score or 0:.1f}")
        if probability is not None:
            self.note.setText(f"Melanoma from these seven criteria alone: {percent(probability)}")
        elif assessment.prediction.checklist:
            self.note.setText("Answer all seven lines for a score.")
        else:
            self.note.setText("This model has no weighted checklist.")


class DiagnosisCard(Card):
    """Melanoma always leads, however low. The likeliest others follow."""

    def __init__(self) -> None:
        super().__init__("Diagnosis estimate")
        self.body.setContentsMargins(12, 9, 12, 9)
        self.body.setSpacing(4)
        self._more = link("Show all", self._refresh)
        self._more.setCheckable(True)
        self.header.addWidget(self._more)
        self.rows = [(Label(), Meter(), Label()) for _ in DIAGNOSES]
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        for number, (name, meter, value) in enumerate(self.rows):
            name.setWordWrap(True)
            meter.setMinimumWidth(36)
            value.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            for place, cell in enumerate((name, meter, value)):
                grid.addWidget(cell, number, place)
        grid.setColumnStretch(0, 3)
        grid.setColumnStretch(1, 1)
        self.summary = Label(role="strong", wrap=True)
        self.case_mix = Label(role="caption", wrap=True)
        self.body.addLayout(grid)
        self.body.addWidget(self.summary)
        self.body.addStretch()
        self.body.addWidget(self.case_mix)
        self._prediction: Prediction | None = None

    def show_prediction(self, prediction: Prediction | None) -> None:
        self._prediction = prediction
        self._refresh()

    def _refresh(self) -> None:
        prediction = self._prediction
        estimates = (prediction.diagnoses if prediction else None) or {}
        if prediction and not estimates and prediction.melanoma_probability is not None:
            estimates = {"mel": prediction.melanoma_probability}
        order = sorted(estimates, key=lambda key: (key != "mel", -estimates[key]))
        self._more.setVisible(len(order) > _LEADING_DIAGNOSES)
        self._more.setText("Show fewer" if self._more.isChecked() else "Show all")
        shown = order if self._more.isChecked() else order[:_LEADING_DIAGNOSES]
        for number, cells in enumerate(self.rows):
            for cell in cells:
                cell.setVisible(number < len(shown))
        for key, (name, meter, value) in zip(shown, self.rows, strict=False):
            name.setText(DIAGNOSES[key])
            meter.set_value(estimates[key])
            value.setText(percent(estimates[key]))

        if prediction is None:
            self.summary.clear()
            self.case_mix.clear()
            return
        malignant = prediction.malignant_probability
        if malignant is not None:
            self.summary.setText(f"Any malignancy: {percent(malignant)}")
        else:
            self.summary.setText("" if estimates else "The model gave no estimate.")
        self.case_mix.setText("" if prediction.unsuitable else prediction.model.case_mix)
