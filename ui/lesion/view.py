"""One lesion's photos beside its assessment, for a quick analysis and a stored visit alike."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget, QWidget

from dermdesk.checklist.findings import Findings
from dermdesk.inference.assessment import Assessment, assess
from dermdesk.inference.prediction import Analysis
from ui.lesion.checklist import ChecklistCard
from ui.lesion.findings import FindingsCard
from ui.lesion.photo_panes import ClinicalPane, DermoscopicPane
from ui.lesion.results import ClassicScore, DiagnosisCard, Headline, WeightedScore
from ui.photos.loaded import LoadedPhoto
from ui.photos.view import ZOOM_STEP
from ui.widgets.controls import action, action_button
from ui.widgets.layout import STRETCH, Card, clear, column, panel, row, scrolling
from ui.widgets.notices import Banner, EmptyState

# The checklist, with room for a scroll bar beside it.
RESULTS_WIDTH = 530


class LesionView(QWidget):
    findings_changed = Signal(Findings)
    swap_requested = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.analysis: Analysis | None = None
        self.findings = Findings()
        self.assessment: Assessment | None = None

        self.dermoscopic, self.clinical = DermoscopicPane(), ClinicalPane()
        self.headline, self.checklist = Headline(), ChecklistCard()
        self.classic, self.weighted = ClassicScore(), WeightedScore()
        self.diagnosis, self.findings_card = DiagnosisCard(), FindingsCard()
        self.checklist.answered.connect(self._answer)
        self.findings_card.changed.connect(self._read_findings)

        self.swap = action(self, "S&wap the two photos", self.swap_requested.emit)
        self.swap_offer = Banner("info", "", action_button(self.swap, "swap"))
        self._warnings = column(spacing=4)
        self._waiting = EmptyState("lesion", "Analysing…", "")
        self._checklist_actions = [
            action(self, "Go to the chec&klist", self._focus_checklist, "Ctrl+K"),
            action(self, "Confirm &all the model's answers", self._confirm_all, "Ctrl+Shift+K"),
            action(self, "Withdraw my answers", lambda: self._edit(criteria={})),
        ]
        zoom_by = self.dermoscopic.view.zoom_by
        self.menu_actions: list[QAction | None] = [
            self.clinical.choose,
            self.clinical.remove,
            self.swap,
            None,
            *self._checklist_actions,
            None,
            self.dermoscopic.next_heat_map,
            self.dermoscopic.outline,
            action(self, "Zoom &in", lambda: zoom_by(ZOOM_STEP), "Ctrl++"),
            action(self, "Zoom ou&t", lambda: zoom_by(1 / ZOOM_STEP), "Ctrl+-"),
            self.dermoscopic.fit,
        ]
        self._lay_out()
        self.show_waiting()

    def _lay_out(self) -> None:
        scores = row(self.classic, self.weighted, spacing=6)
        scores.setStretch(0, 1)
        scores.setStretch(1, 1)
        self._details = column(
            self.checklist, scores, self.findings_card, spacing=6, grow=self.checklist
        )
        with_spare_room = column(self._details, STRETCH, spacing=0)
        with_spare_room.setStretch(0, 100)
        details = scrolling(with_spare_room)
        # The headline stays put while the rest scrolls.
        self._results = QStackedWidget()
        assessed = panel(column(self.headline, details, spacing=6, grow=details), self._results)
        self._results.addWidget(Card("", self._waiting))
        self._results.addWidget(assessed)
        self._results.setFixedWidth(RESULTS_WIDTH)

        below = row(self.clinical, self.diagnosis, spacing=6)
        below.setStretch(0, 2)
        below.setStretch(1, 3)
        # Warnings come and go above the photo, where they move no button from under the mouse.
        self._notices = column(self._warnings, self.swap_offer, spacing=6)
        photos = column(self._notices, self.dermoscopic, below, spacing=6)
        photos.setStretchFactor(self.dermoscopic, 5)
        photos.setStretchFactor(below, 2)
        self.setLayout(row(photos, self._results, grow=photos))

    def add_notice(self, notice: Banner) -> None:
        self._notices.addWidget(notice)

    def add_below_results(self, widget: QWidget) -> None:
        self._details.addWidget(widget)

    def show_photos(self, dermoscopic: LoadedPhoto | None, clinical: LoadedPhoto | None) -> None:
        """The result of the photos before leaves the screen at the same moment."""
        self.dermoscopic.show_photo(dermoscopic)
        self.clinical.show_photo(clinical)
        self.swap.setEnabled(bool(dermoscopic and clinical))
        self.show_waiting()

    def show_waiting(self, title: str = "Analysing…", advice: str = "") -> None:
        self.analysis = self.assessment = None
        self._waiting.title.setText(title)
        self._waiting.advice.setText(advice)
        self._results.setCurrentIndex(0)
        clear(self._warnings)
        self.swap_offer.set_text("")
        self.diagnosis.show_prediction(None)
        self.dermoscopic.show_evidence(None)
        for entry in self._checklist_actions:
            entry.setEnabled(False)

    def show_analysis(self, analysis: Analysis, findings: Findings) -> None:
        self.analysis = analysis
        prediction = analysis.prediction
        self.dermoscopic.show_evidence(analysis.evidence)
        self.diagnosis.show_prediction(prediction)
        self.swap_offer.set_text("The two photos look swapped." if prediction.swapped else "")
        self.show_findings(findings)
        self._results.setCurrentIndex(1)
        for entry in self._checklist_actions:
            entry.setEnabled(True)

    def show_findings(self, findings: Findings) -> None:
        assert self.analysis
        self.findings = findings
        self.findings_card.show_findings(findings)
        before, self.assessment = self.assessment, assess(self.analysis.prediction, self.findings)
        for part in self.headline, self.checklist, self.classic, self.weighted:
            part.show_assessment(self.assessment)
        if before is None or before.warnings != self.assessment.warnings:
            clear(self._warnings)
            for warning in self.assessment.warnings:
                self._warnings.addWidget(Banner("warning", warning))

    def _edit(self, **changes: Any) -> None:
        self.show_findings(replace(self.findings, **changes))
        self.findings_changed.emit(self.findings)

    def _answer(self, key: str, present: bool | None) -> None:
        answers = self.findings.criteria | {key: present}
        self._edit(criteria={k: answer for k, answer in answers.items() if answer is not None})

    def _confirm_all(self) -> None:
        assert self.assessment
        answered = [line for line in self.assessment.lines if line.present is not None]
        self._edit(criteria={line.criterion.key: line.present for line in answered})

    def _read_findings(self) -> None:
        self._edit(alarms=self.findings_card.ticked(), site=self.findings_card.site.key)

    def _focus_checklist(self) -> None:
        next(iter(self.checklist.rows.values())).setFocus()
