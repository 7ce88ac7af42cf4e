"""The summary of all of one patient's lesions."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date

from PIL import Image
from reportlab.lib.units import mm
from reportlab.platypus import Flowable, Spacer

from dermdesk.reports import wording
from dermdesk.reports.blocks import Cell, facts, gallery, table
from dermdesk.reports.document import Pdf, render
from dermdesk.reports.figures import BodyMap
from dermdesk.reports.record import Disclosure, closing, filled, history, opening
from dermdesk.reports.text import CAPTION, CELL, HEADING, STRONG, SUBHEADING, Text
from dermdesk.workspace.records import Clinic, LesionHistory, PatientHistory

TITLE = "Patient summary"
# One row of photos for each lesion.
RECENT_VISITS = 5


def patient_report(
    record: PatientHistory,
    thumbnails: Mapping[int, Image.Image],
    letterhead: Clinic | None = None,
    anonymised: bool = False,
    synthetic: bool = False,
) -> Pdf:
    """`thumbnails` holds dermoscopic photos by visit id."""
    patient, lesions = record.patient, dict(enumerate(record.lesions, 1))
    visits = [visit for entry in record.lesions for visit in entry.visits]
    shown = Disclosure(anonymised, min((visit.date for visit in visits), default=date.today()))
    story = opening(TITLE, letterhead, anonymised)
    if about := filled(
        [*shown.patient(patient, date.today()), ("Notes", shown.text(patient.notes))]
    ):
        story.append(facts(about, label=0.16))
    if marks := [(e.lesion.point, str(n)) for n, e in lesions.items() if e.lesion.point]:
        story += [Spacer(0, 2 * mm), BodyMap(marks, 85 * mm)]

    story.append(Text("Lesions", HEADING))
    header = "No.", "Lesion", "Last visit", "Result at that visit", "Plan", "Final diagnosis"
    rows = [_overview(number, entry, shown) for number, entry in lesions.items()]
    story.append(table(header, rows, (6, 26, 12, 23, 14, 21)) if rows else Text("None recorded."))
    sections = [
        _details(n, entry, thumbnails, shown) for n, entry in lesions.items() if entry.visits
    ]

    predictions = [visit.analysis.prediction for visit in visits if visit.analysis]
    models = dict.fromkeys(" ".join(wording.about_model(p)) for p in predictions)
    last = sections.pop() if sections else [story.pop()]
    sections.append([*last, *(Text(sentence, CAPTION) for sentence in models)])
    story += closing(sections, signed=not anonymised)
    warnings = [wording.SYNTHETIC] if synthetic or patient.synthetic else []
    warnings += [wording.TRIAL] if any(p.model.trial for p in predictions) else []
    return render(TITLE, story, shown.subject(patient), warnings)


def _overview(number: int, entry: LesionHistory, shown: Disclosure) -> list[Cell]:
    latest: list[Cell] = ["", "No visit yet", ""]
    if entry.visits:
        visit = entry.visits[-1]
        result = visit.result
        headline = Text(result.headline, replace(STRONG if result.suspicious else CELL, size=8.5))
        latest = [shown.day(visit.date), headline, shown.plan(visit)]
    cells = str(number), shown.lesion(entry.lesion), *latest, shown.diagnosis(entry.lesion)
    return [cell or wording.NOTHING for cell in cells]


def _details(
    number: int, entry: LesionHistory, thumbnails: Mapping[int, Image.Image], shown: Disclosure
) -> list[Flowable]:
    visit = entry.visits[-1]
    result = visit.result
    present = [f"{line.criterion.name} ({line.source})" for line in result.lines if line.present]
    latest = [
        ("Why suspicious", " ".join(result.reasons)),
        ("Criteria present", ", ".join(present)),
        ("Note", " ".join(result.warnings)),
        ("Clinician's notes", shown.text(visit.notes)),
    ]
    recent = entry.visits[-RECENT_VISITS:]
    pictures = [(thumbnails[v.id], shown.day(v.date)) for v in recent if v.id in thumbnails]
    parts = [
        Text(f"{number}. {shown.lesion(entry.lesion) or 'Lesion'}", HEADING),
        *gallery(pictures, RECENT_VISITS),
        history(entry.visits, shown),
    ]
    if filled(latest):
        parts += [Text("At the last visit", SUBHEADING), facts(filled(latest), label=0.16)]
    return parts
