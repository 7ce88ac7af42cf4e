"""A lesion analysed without a patient. Nothing here is stored."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QWidget

from dermdesk.checklist.findings import Findings
from dermdesk.errors import InputError
from dermdesk.inference.prediction import Analysis
from dermdesk.progress import Progress
from ui.active_model import ActiveModel
from ui.active_registry import ActiveRegistry
from ui.lesion.view import LesionView
from ui.photos.incoming import Source
from ui.photos.loaded import LoadedPhoto, load, load_pair, load_source
from ui.tasks import TaskRunner
from ui.widgets.controls import action, action_button, menu
from ui.widgets.layout import STRETCH, column, row
from ui.widgets.notices import SyntheticMark
from ui.widgets.pdf_preview import preview_pdf
from ui.widgets.text import Label

if TYPE_CHECKING:
    from dermdesk.reports.document import Pdf


@dataclass(frozen=True)
class Pair:
    dermoscopic: LoadedPhoto
    clinical: LoadedPhoto | None

    @property
    def synthetic(self) -> bool:
        return self.dermoscopic.photo.synthetic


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
        view.clinical.removed.connect(lambda: self._change(clinical=None))
        view.swap_requested.connect(self._swap)
        self.synthetic_mark = SyntheticMark("Synthetic example: a drawing, not a patient.")
        self.synthetic_mark.label.setWordWrap(False)
        self.with_patient = QCheckBox("Add the registry's scored patient to the report")
        self._had_patient = registry.scored is not None
        registry.scored_changed.connect(self._offer_patient)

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
            self.with_patient,
            action_button(open_photo, "folder"),
            action_button(self.file, "patients"),
            action_button(self.report, "report", primary=True),
        )
        self.setLayout(column(header, view, margin=10, grow=view))
        self.clear()

    def open_photos(self, sources: list[Source]) -> None:
        """A new lesion. Nothing of the one before stays: not its close-up, nor any answer."""
        self._open(lambda: load_pair(sources))

    def open_example(self) -> None:
        def draw() -> tuple[LoadedPhoto, LoadedPhoto]:
            from dermdesk.example.lesions import EXAMPLE_LESIONS

            dermoscopic, clinical = EXAMPLE_LESIONS[0].visits[-1].files()
            return load("synthetic.jpg", dermoscopic), load("synthetic-close-up.jpg", clinical)

        self._open(draw)

    def _open(self, read: Callable[[], tuple[LoadedPhoto, LoadedPhoto | None]]) -> None:
        self._reading.start(lambda _: Pair(*read()), self._begin)

    def open_clinical(self, sources: list[Source]) -> None:
        if len(sources) > 1:
            self.open_photos(sources)
        else:
            self._reading.start(
                lambda _: load_source(sources[0]), lambda photo: self._change(clinical=photo)
            )

    def clear(self) -> None:
        self._reading.cancel()
        self._analysing.cancel()
        self.pair = None
        self.view.show_photos(None, None)
        self._offer_patient()
        self._enable_actions()
        self.filled.emit(False)

    def _begin(self, pair: Pair) -> None:
        self.with_patient.setChecked(False)
        self.view.findings = Findings()
        self._analyse(pair)
        self.filled.emit(True)

    def _change(self, clinical: LoadedPhoto | None) -> None:
        if self.pair:
            self._analyse(replace(self.pair, clinical=clinical))

    def _swap(self) -> None:
        if self.pair and self.pair.clinical:
            self._analyse(Pair(self.pair.clinical, self.pair.dermoscopic))

    def _analyse(self, pair: Pair) -> None:
        self.pair = pair
        self.view.show_photos(pair.dermoscopic, pair.clinical)
        self.synthetic_mark.setVisible(pair.synthetic)
        self._offer_patient()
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

    def _offer_patient(self) -> None:
        """Ticked only for a patient typed in while this lesion is open: an earlier one may be
        someone else. Synthetic and real never share a report."""
        scored, pair = self._registry.scored, self.pair
        fits = scored is not None and pair is not None and scored.synthetic == pair.synthetic
        self.with_patient.setVisible(fits)
        if not fits or not self._had_patient:
            self.with_patient.setChecked(fits)
        self._had_patient = scored is not None

    def _preview_report(self) -> None:
        pair, analysis, assessment = self.pair, self.view.analysis, self.view.assessment
        assert pair and analysis and assessment
        scored = self._registry.scored if self.with_patient.isChecked() else None

        def build(_: Progress) -> "Pdf":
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
