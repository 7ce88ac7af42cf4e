"""A stored visit in the lesion view. Every click is saved at once."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from dermdesk.checklist.findings import Findings
from dermdesk.errors import InputError
from dermdesk.inference.assessment import assess
from dermdesk.inference.prediction import Analysis
from dermdesk.progress import Progress
from dermdesk.workspace.records import StoredPhoto, Visit
from ui.lesion.view import LesionView
from ui.patients.visit_card import change_visit
from ui.photos.loaded import LoadedPhoto, load
from ui.tasks import TaskRunner
from ui.widgets.controls import action, action_button
from ui.widgets.notices import Banner
from ui.widgets.text import Label
from ui.workspace.session import Session

Photos = tuple[LoadedPhoto | None, LoadedPhoto | None]


class VisitView(LesionView):
    def __init__(self, parent: QWidget | None, session: Session) -> None:
        super().__init__(parent)
        self._session, self._workspace = session, session.workspace
        self.visit: Visit | None = None
        self._runner, self._analysing = TaskRunner(self), TaskRunner(self)
        self._measuring = TaskRunner(self)
        self.analyse_again = action(self, "Analyse with the current &model", self._analyse)
        self.older_model = Banner("info", "", action_button(self.analyse_again))
        self.provenance = Label(role="caption", wrap=True)
        self.menu_actions.append(self.analyse_again)
        self.add_notice(self.older_model)
        self.add_below_results(self.provenance)
        self.findings_changed.connect(self._save_findings)
        self.swap_requested.connect(self._swap)
        self.clinical.removed.connect(self._remove_clinical)
        session.model.changed.connect(self._show_provenance)

    def show_visit(self, visit: Visit | None) -> None:
        before, self.visit = self.visit, visit
        if visit is None:
            self._runner.cancel()
            self._analysing.cancel()
            self.show_photos(None, None)
        elif _photo_ids(visit) != _photo_ids(before):
            self._analysing.cancel()
            self.show_photos(None, None)
            self.show_waiting("Opening…")
            self._fetch(with_photos=True)
        elif before and visit.analysis != before.analysis:
            self._fetch(with_photos=self._runner.busy)
        elif self.analysis:
            self.show_findings(visit.findings)
        self._show_provenance()
        self._measure(forget=_photo_ids(visit) != _photo_ids(before))

    def _measure(self, forget: bool) -> None:
        visit, show = self.visit, self.dermoscopic.lesion_size.setText
        scaled = visit and visit.dermoscopic and visit.dermoscopic.mm_per_pixel
        if forget or not scaled:
            self._measuring.cancel()
            show("")
        if visit is None or not scaled:
            return

        def measure(_: Progress) -> str:
            from dermdesk.workspace.follow_up import size_at

            size = size_at(self._workspace, visit)
            return size.describe() if size else ""

        # A damaged file is reported by the fetch that reads it too.
        self._measuring.start(measure, show, lambda _: show(""))

    def _fetch(self, with_photos: bool) -> None:
        visit, workspace = self.visit, self._workspace
        assert visit

        def read(photo: StoredPhoto | None) -> LoadedPhoto | None:
            return load(photo.name, workspace.photos.original(photo)) if photo else None

        def fetch(_: Progress, publish: Callable[[Photos], None]) -> Analysis | None:
            if with_photos:
                publish((read(visit.dermoscopic), read(visit.clinical)))
            if visit.analysis is None:
                return None
            return Analysis(visit.analysis.prediction, workspace.visits.evidence(visit.analysis))

        self._runner.stream(fetch, lambda both: self.show_photos(*both), self._show, self._fail)

    def _show(self, analysis: Analysis | None) -> None:
        assert self.visit
        if analysis:
            self.show_analysis(analysis, self.visit.findings)
        elif self.visit.dermoscopic:
            self._analyse()
        else:
            self.show_waiting("No dermoscopic photo", "Drop one here to have it analysed.")

    def _fail(self, error: InputError) -> None:
        self.show_waiting("Not assessed", str(error))

    def _analyse(self) -> None:
        visit, dermoscopic, clinical = self.visit, self.dermoscopic.loaded, self.clinical.loaded
        if visit is None or dermoscopic is None or self._analysing.busy:
            return

        def analyse(_: Progress) -> Visit:
            analyzer = self._session.model.analyzer()
            analysis = analyzer.analyze(dermoscopic.photo, clinical.photo if clinical else None)
            # Stored here, and so even if the clinician has moved on to the next patient.
            return self._workspace.visits.add_analysis(visit, analysis)

        self._analysing.start(
            analyse, lambda _: self._session.changed.emit(), None if visit.analysis else self._fail
        )

    def _show_provenance(self) -> None:
        visit, analyzer = self.visit, self._session.model.loaded
        lines: list[str] = []
        outdated = False
        if visit and visit.analysis:
            outdated = analyzer is not None and analyzer.model != visit.analysis.prediction.model
            for stored in reversed(visit.analyses):
                model = stored.prediction.model
                line = f"{stored.made:%Y-%m-%d} by {model.name} {model.version}"
                headline = assess(stored.prediction, visit.findings).headline
                lines.append(f"Earlier, {line}: {headline}." if lines else f"Analysed {line}.")
        self.provenance.setText("\n".join(lines))
        self.older_model.set_text("Another model made this result." if outdated else "")
        self.analyse_again.setEnabled(outdated)

    def _save_findings(self, findings: Findings) -> None:
        assert self.visit
        visit, lesions = self.visit, self._workspace.lesions
        self.visit = replace(visit, findings=findings)
        if findings.site != visit.findings.site:
            self._session.save(
                lambda: lesions.update(
                    replace(lesions.history(visit.lesion_id).lesion, site=findings.site)
                )
            )
        else:
            change_visit(self._session, visit.id, findings=findings)

    def _swap(self) -> None:
        assert self.visit
        self._session.save(partial(self._workspace.visits.swap_photos, self.visit.id))

    def _remove_clinical(self) -> None:
        if self.visit and self.visit.clinical:
            self._session.delete("photo", self.visit.clinical.id)


def _photo_ids(visit: Visit | None) -> list[int | None]:
    records = (visit, visit.dermoscopic, visit.clinical) if visit else ()
    return [record.id if record else None for record in records]
