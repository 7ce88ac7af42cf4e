"""A lesion analysed without a patient. Nothing here is stored."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from dermdesk.checklist.findings import Findings
from dermdesk.errors import InputError
from dermdesk.inference.prediction import Analysis
from dermdesk.progress import Progress
from ui.active_model import ActiveModel
from ui.active_registry import ActiveRegistry
from ui.lesion.view import LesionView
from ui.photos.incoming import Source
from ui.photos.loaded import Pair, load, load_source, one_lesions
from ui.tasks import TaskRunner
from ui.widgets import dialogs
from ui.widgets.controls import action, action_button, menu
from ui.widgets.layout import STRETCH, column, row
from ui.widgets.notices import SyntheticMark
from ui.widgets.pdf_preview import preview_pdf
from ui.widgets.text import Label

if TYPE_CHECKING:
    from dermdesk.registry.score import PatientScore
    from dermdesk.reports.document import Pdf


class QuickAnalysis(QWidget):
    # A lesion is on screen, or no longer.
    filled = Signal(bool)
    filing_requested = Signal()

    def __init__(self, model: ActiveModel, registry: ActiveRegistry, open_photo: QAction) -> None:
        super().__init__()
        self._model, self._registry = model, registry
        self.pair: Pair | None = None
        # Apart, so that a bad file does not cancel the analysis of the lesion on screen.
        self._reading, self._analysing = TaskRunner(self), TaskRunner(self)

        self.view = view = LesionView()
        view.dermoscopic.dropped.connect(self.open_photos)
        view.clinical.dropped.connect(self.open_clinical)
        view.clinical.removed.connect(self._remove_clinical)
        view.swap_requested.connect(self._swap)
        self.synthetic_mark = SyntheticMark("Synthetic example: a drawing, not a patient.")
        self.synthetic_mark.label.setWordWrap(False)

        self.report = action(self, "Case &report…", self._preview_report, "Ctrl+P")
        self.file = action(self, "&Save to a patient…", self.filing_requested.emit, "Ctrl+S")
        self.close_lesion = action(self, "C&lose the lesion", self.clear, "Ctrl+W")
        self.menu = menu(
            self, "&Lesion", self.report, self.file, self.close_lesion, None, *view.menu_actions
        )
        header = row(
            Label("Lesion", "title"),
            self.synthetic_mark,
            STRETCH,
            action_button(open_photo, "folder"),
            action_button(self.file, "patients"),
            action_button(self.report, "report", primary=True),
        )
        self.setLayout(column(header, view, margin=10, grow=view))
        self.clear()

    def open_photos(self, sources: list[Source]) -> None:
        """A new lesion. Nothing of the one before stays: not its close-up, nor any answer."""
        self._reading.start(lambda _: Pair(*map(load_source, one_lesions(sources))), self._begin)

    def open_example(self) -> None:
        def draw(_: Progress) -> Pair:
            from dermdesk.example.lesions import EXAMPLE_LESIONS

            dermoscopic, clinical = EXAMPLE_LESIONS[0].visits[-1].files()
            return Pair(
                load("synthetic.jpg", dermoscopic), load("synthetic-close-up.jpg", clinical)
            )

        self._reading.start(draw, self._begin)

    def open_clinical(self, sources: list[Source]) -> None:
        if len(sources) > 1:
            self.open_photos(sources)
        elif pair := self.pair:
            self._reading.start(
                lambda _: Pair(pair.dermoscopic, load_source(sources[0])), self._analyse
            )

    def clear(self) -> None:
        self._reading.cancel()
        self._analysing.cancel()
        self.pair = None
        self.view.show_photos(None, None)
        self._enable_actions()
        self.filled.emit(False)

    def _begin(self, pair: Pair) -> None:
        self.view.findings = Findings()
        self._analyse(pair)
        self.filled.emit(True)

    def _remove_clinical(self) -> None:
        if self.pair:
            self._analyse(Pair(self.pair.dermoscopic))

    def _swap(self) -> None:
        if self.pair and self.pair.clinical:
            self._analyse(Pair(self.pair.clinical, self.pair.dermoscopic))

    def _analyse(self, pair: Pair) -> None:
        self.pair = pair
        self.view.show_photos(pair.dermoscopic, pair.clinical)
        self.synthetic_mark.setVisible(pair.synthetic)
        self._enable_actions()

        def analyse(progress: Progress) -> Analysis:
            analyzer = self._model.analyzer()
            progress.report(0)
            clinical = pair.clinical.photo if pair.clinical else None
            return analyzer.analyze(pair.dermoscopic.photo, clinical)

        self._analysing.start(analyse, self._show, self._show_failure)

    def _show(self, analysis: Analysis) -> None:
        self.view.show_analysis(analysis, self.view.findings)
        self._enable_actions()

    def _show_failure(self, error: InputError) -> None:
        self.view.show_waiting("Not assessed: the model could not run", str(error))

    def _enable_actions(self) -> None:
        for entry in self.report, self.file:
            entry.setEnabled(self.view.analysis is not None)
        self.menu.menuAction().setVisible(self.pair is not None)

    def _registry_patient(self, pair: Pair) -> PatientScore | None:
        """Asked each time: the patient on the registry page may be left from an earlier lesion."""
        scored = self._registry.scored
        if scored is None or scored.synthetic != pair.synthetic:
            return None
        from dermdesk.registry.fields import FIELDS

        known = [key for key in ("age", "sex", "breslow_mm") if key in scored.values]
        facts = (
            f"{FIELDS[key].label}: {FIELDS[key].describe(scored.values[key])}" for key in known
        )
        question = "\n".join(
            ["Is the patient on the Registry page this lesion's patient?\n", scored.id, *facts]
        )
        same = dialogs.confirm(self, question, "Yes, add to the report", "No, leave out")
        return scored if same else None

    def _preview_report(self) -> None:
        pair, analysis, assessment = self.pair, self.view.analysis, self.view.assessment
        assert pair and analysis and assessment
        scored = self._registry_patient(pair)

        def build(_: Progress) -> Pdf:
            from dermdesk.reports.case import Case, case_report

            clinical = pair.clinical.photo if pair.clinical else None
            return case_report(
                Case(
                    assessment,
                    pair.dermoscopic.photo,
                    clinical,
                    evidence=analysis.evidence,
                    registry=scored,
                    synthetic=pair.synthetic,
                )
            )

        preview_pdf(self, build, "case-report.pdf")
