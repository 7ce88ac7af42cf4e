"""The report on one lesion at one visit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from PIL import Image
from reportlab.lib.units import mm
from reportlab.platypus import Flowable, Spacer

from dermdesk.checklist.findings import SITES
from dermdesk.imaging.photo import Photo
from dermdesk.inference.assessment import Assessment
from dermdesk.inference.diagnoses import DIAGNOSES
from dermdesk.inference.prediction import Evidence
from dermdesk.reports import findings
from dermdesk.reports.blocks import facts, gallery, paired_facts
from dermdesk.reports.document import Pdf, render
from dermdesk.reports.figures import BodyMap
from dermdesk.reports.record import Disclosure, closing, filled, history, opening
from dermdesk.reports.text import CAPTION, HEADING, Text
from dermdesk.reports.wording import SYNTHETIC, TRIAL
from dermdesk.workspace.records import Clinic, LesionHistory, Patient, Visit

if TYPE_CHECKING:
    from dermdesk.registry.score import PatientScore

TITLE = "Lesion report"


@dataclass(frozen=True, eq=False)
class SimilarCase:
    """It has no field that could hold another patient's identity."""

    thumbnail: Image.Image
    # A key of DIAGNOSES.
    diagnosis: str
    from_atlas: bool


@dataclass(frozen=True, eq=False)
class Filing:
    """Where a case stands in a workspace."""

    patient: Patient
    history: LesionHistory
    visit: Visit
    # The dermoscopic thumbnails of the lesion's visits, by visit id.
    thumbnails: dict[int, Image.Image]


@dataclass(frozen=True, eq=False)
class Case:
    assessment: Assessment
    dermoscopic: Photo | None
    clinical: Photo | None = None
    evidence: Evidence | None = None
    registry: PatientScore | None = None
    synthetic: bool = False
    similar: Sequence[SimilarCase] = ()
    filing: Filing | None = None


def case_report(case: Case, letterhead: Clinic | None = None, anonymised: bool = False) -> Pdf:
    filing, assessment = case.filing, case.assessment
    visits = filing.history.visits if filing else ()
    shown = Disclosure(anonymised, visits[0].date) if visits else Disclosure(anonymised)
    story = [
        *opening(TITLE, letterhead, anonymised),
        *_identity(case, shown),
        findings.headline(assessment),
        *_photos(case, shown),
    ]
    sections = [findings.checklist(assessment), [Spacer(0, 4), *findings.scores(assessment)]]
    if filing:
        sections += [*_notes(filing, shown), _history(filing, shown)]
    if case.dermoscopic and case.evidence:
        sections.append(findings.heat_maps(assessment, case.dermoscopic.image, case.evidence))
    sections.append(_similar(case.similar))
    if case.registry:
        sections.append(_registry(case.registry, anonymised))
    story += closing(sections, signed=not anonymised)

    if filing:
        subject = shown.subject(filing.patient)
    else:
        subject = shown.text(case.dermoscopic.name) if case.dermoscopic else ""
    return render(TITLE, story, subject, _marks(case))


def _marks(case: Case) -> list[str]:
    sources = (
        case,
        case.dermoscopic,
        case.clinical,
        case.registry,
        case.filing and case.filing.patient,
    )
    visits = case.filing.history.visits if case.filing else ()
    predictions = case.assessment.prediction, *(v.analysis.prediction for v in visits if v.analysis)
    marks = {
        SYNTHETIC: any(source.synthetic for source in sources if source),
        TRIAL: any(prediction.model.trial for prediction in predictions),
    }
    return [mark for mark, applies in marks.items() if applies]


def _identity(case: Case, shown: Disclosure) -> list[Flowable]:
    if not case.filing:
        site = case.assessment.findings.site
        return [facts([("Site", SITES[site])], label=0.1)] if site else []
    lesion, visit = case.filing.history.lesion, case.filing.visit
    pairs = [
        ("Lesion", shown.lesion(lesion)),
        ("Visit", ", ".join(filter(None, (shown.day(visit.date), shown.text(visit.clinician))))),
        ("Plan", shown.plan(visit)),
        ("Final diagnosis", shown.diagnosis(lesion)),
    ]
    return [paired_facts(filled(shown.patient(case.filing.patient, visit.date)), filled(pairs))]


def _photos(case: Case, shown: Disclosure) -> list[Flowable]:
    photos = {"Dermoscopic": case.dermoscopic}
    if not shown.anonymised:
        # A close-up can show a face or a tattoo.
        photos["Clinical"] = case.clinical
    cells = [
        (photo.image, ": ".join(filter(None, (f"{kind} photo", shown.text(photo.name)[:255]))))
        for kind, photo in photos.items()
        if photo
    ]
    point = case.filing and case.filing.history.lesion.point
    if not point:
        return gallery(cells, 2, 54 * mm)
    body = BodyMap([(point, "")], 46 * mm)
    return gallery(cells, 2, 48 * mm, beside=body) or [body]


def _notes(filing: Filing, shown: Disclosure) -> list[list[Flowable]]:
    pathology = filing.history.lesion.pathology
    typed = {"Notes": filing.visit.notes, "Pathology report": pathology.report if pathology else ""}
    return [
        [Text(heading, HEADING), Text(shown.text(words))]
        for heading, words in typed.items()
        if shown.text(words)
    ]


def _history(filing: Filing, shown: Disclosure) -> list[Flowable]:
    visits = filing.history.visits
    if len(visits) < 2:
        return []
    pictures = [
        (filing.thumbnails[v.id], shown.day(v.date)) for v in visits if v.id in filing.thumbnails
    ]
    return [
        Text("History of this lesion", HEADING),
        history(visits, shown, filing.visit),
        *gallery(pictures, 5),
    ]


def _similar(cases: Sequence[SimilarCase]) -> list[Flowable]:
    if not cases:
        return []
    source = {True: "Reference atlas", False: "This clinic"}
    pictures = [(c.thumbnail, f"{DIAGNOSES[c.diagnosis]}\n{source[c.from_atlas]}") for c in cases]
    explanation = (
        "Other lesions with a confirmed diagnosis, nearest first. Lesions that look alike can have "
        "different diagnoses."
    )
    return [Text("Similar lesions", HEADING), Text(explanation, CAPTION), *gallery(pictures, 5)]


def _registry(score: PatientScore, anonymised: bool) -> list[Flowable]:
    # Most reports have no such part, and its statistics are slow to import.
    from dermdesk.reports.registry_section import registry_section

    if anonymised:
        values = {key: value for key, value in score.values.items() if key != "age"}
        score = replace(score, registry_name="a registry", values=values)
    return registry_section(score)
