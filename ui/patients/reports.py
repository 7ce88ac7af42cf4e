"""The reports on the patient who is open."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from dermdesk.imaging.photo import decode_photo
from dermdesk.progress import Progress
from ui.patients.selection import Selection
from ui.similar.index import similar_lesions
from ui.widgets.pdf_preview import preview_pdf
from ui.workspace.session import Session

if TYPE_CHECKING:
    from dermdesk.reports.document import Pdf


def preview_report(
    owner: QWidget, session: Session, shown: Selection, whole_patient: bool, anonymised: bool
) -> None:
    workspace, patient = session.workspace, shown.patient

    def build(progress: Progress) -> Pdf:
        from dermdesk.reports.case import SimilarCase
        from dermdesk.reports.stored import patient_summary, visit_report

        if whole_patient:
            return patient_summary(workspace, patient.id, anonymised)
        assert shown.visit
        visit = workspace.visits.get(shown.visit.id)
        pathology = workspace.lesions.history(visit.lesion_id).lesion.pathology
        score = session.registry.score(patient, pathology) if pathology else None
        # A stored result can be printed even while no model loads.
        found = similar_lesions(session, visit, progress) if session.model.loaded else []
        similar = [
            SimilarCase(decode_photo(s.thumbnail, "").image, s.diagnosis, s.source == "atlas")
            for s in found
            if patient.synthetic or not s.synthetic
        ]
        return visit_report(workspace, visit.id, similar, score, anonymised)

    what = ("anonymised " if anonymised else "") + (
        "patient summary" if whole_patient else "lesion report"
    )
    # The name of a file ends up in lists of recent files, so it names nobody.
    file_name = f"{what.replace(' ', '-')}.pdf"
    note = partial(workspace.audit.record, "exported", what, patient.id)
    # A save that changes nothing: the report waits for every change before it.
    session.save(lambda: None, lambda _: preview_pdf(owner, build, file_name, note))
