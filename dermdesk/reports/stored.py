"""Gather from a workspace what its reports show."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from PIL import Image

from dermdesk.imaging.photo import decode_photo
from dermdesk.imaging.preprocess import ANALYSIS_SIDE
from dermdesk.reports.case import Case, Filing, SimilarCase, case_report
from dermdesk.reports.document import Pdf
from dermdesk.reports.patient import RECENT_VISITS, patient_report
from dermdesk.workspace.records import Visit
from dermdesk.workspace.workspace import Workspace

if TYPE_CHECKING:
    from dermdesk.registry.score import PatientScore

# Two rows. The table beside them lists every visit.
_HISTORY_PHOTOS = 10


def visit_report(
    workspace: Workspace,
    visit_id: int,
    similar: Sequence[SimilarCase] = (),
    registry: PatientScore | None = None,
    anonymised: bool = False,
) -> Pdf:
    visit = workspace.visits.get(visit_id)
    history = workspace.lesions.history(visit.lesion_id)
    patient = workspace.patients.get(history.lesion.patient_id)
    dermoscopic, clinical = (
        workspace.photos.open(photo, ANALYSIS_SIDE) if photo else None
        for photo in (visit.dermoscopic, visit.clinical)
    )
    case = Case(
        visit.result,
        dermoscopic,
        clinical,
        workspace.visits.evidence(visit.analysis) if visit.analysis else None,
        registry,
        workspace.synthetic,
        similar,
        Filing(patient, history, visit, _thumbnails(workspace, history.visits[-_HISTORY_PHOTOS:])),
    )
    return case_report(case, workspace.clinic(), anonymised)


def patient_summary(workspace: Workspace, patient_id: int, anonymised: bool = False) -> Pdf:
    record = workspace.patients.history(patient_id)
    recent = (visit for entry in record.lesions for visit in entry.visits[-RECENT_VISITS:])
    thumbnails = _thumbnails(workspace, recent)
    return patient_report(record, thumbnails, workspace.clinic(), anonymised, workspace.synthetic)


def _thumbnails(workspace: Workspace, visits: Iterable[Visit]) -> dict[int, Image.Image]:
    return {
        visit.id: decode_photo(workspace.photos.thumbnail(photo), photo.name).image
        for visit in visits
        if (photo := visit.dermoscopic)
    }
