"""The reports on the patient who is open."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from dermdesk.progress import Progress
from ui.patients.selection import Selection
from ui.widgets.pdf_preview import preview_pdf
from ui.workspace.session import Session

if TYPE_CHECKING:
    from dermdesk.reports.document import Pdf


def preview_report(
    owner: QWidget, session: Session, shown: Selection, whole_patient: bool, anonymised: bool
) -> None:
    workspace, patient = session.workspace, shown.patient

    def build(_: Progress) -> "Pdf":
        from dermdesk.reports.stored import patient_summary, visit_report

        if whole_patient:
            return patient_summary(workspace, patient.id, anonymised)
        assert shown.visit
        visit = workspace.visits.get(shown.visit.id)
        pathology = workspace.lesions.history(visit.lesion_id).lesion.pathology
        score = session.registry.score(patient, pathology) if pathology else None
        return visit_report(workspace, visit.id, (), score, anonymised)

    what = ("anonymised " if anonymised else "") + (
        "patient summary" if whole_patient else "lesion report"
    )
    # The name of a file ends up in lists of recent files, so it names nobody.
    file_name = f"{what.replace(' ', '-')}.pdf"
    note = partial(workspace.audit.record, "exported", what, patient.id)
    # A save that changes nothing: the report waits for every change before it.
    session.save(lambda: None, lambda _: preview_pdf(owner, build, file_name, note))
