"""A throw-away workspace of made-up patients with drawn lesions."""

import datetime as dt
import secrets
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from dermdesk.ahead import ahead
from dermdesk.body_map import region_at
from dermdesk.checklist.findings import Findings
from dermdesk.example.lesions import EXAMPLE_LESIONS, ExampleLesion, ExampleVisit
from dermdesk.imaging.photo import decode_photo
from dermdesk.inference.prediction import Analysis
from dermdesk.progress import Progress
from dermdesk.workspace.incoming import IncomingPhoto, receive_bytes
from dermdesk.workspace.keys import RANDOM_SECRET_COST
from dermdesk.workspace.records import BodyPoint, Clinic, Lesion, Pathology, Patient, Plan, Visit
from dermdesk.workspace.workspace import Workspace

if TYPE_CHECKING:
    from dermdesk.inference.analyzer import Analyzer

_ALEX = Patient("SYN-1", "Alex Example", dt.date(1961, 4, 12), "male", synthetic=True)
_MARIA = Patient("SYN-2", "Maria Sample", dt.date(1984, 9, 30), "female", synthetic=True)
_PLACES = {
    "melanoma": (_ALEX, BodyPoint("back", 0.42, 0.25)),
    "nevus": (_ALEX, BodyPoint("front", 0.58, 0.38)),
    "globular_nevus": (_MARIA, BodyPoint("front", 0.41, 0.6)),
    "growing": (_MARIA, BodyPoint("back", 0.58, 0.36)),
}
_MM_PER_PIXEL = 0.02

_Drawn = tuple[IncomingPhoto, IncomingPhoto, Analysis]


def example_workspace(folder: Path, analyzer: Analyzer, progress: Progress) -> Workspace:
    """Nobody knows its passphrase, so it cannot be opened a second time."""

    def draw(visit: ExampleVisit) -> _Drawn:
        files = [(data, f"synthetic-{n}.jpg") for n, data in enumerate(visit.files(), 1)]
        analysis = analyzer.analyze(*(decode_photo(*file) for file in files))
        return receive_bytes(*files[0]), receive_bytes(*files[1]), analysis

    visits = [visit for lesion in EXAMPLE_LESIONS for visit in lesion.visits]
    drawn = {
        visit: done.result() for visit, done in ahead(draw, visits, progress, "Drawing lesion")
    }
    with ExitStack() as opened:
        passphrase = secrets.token_hex()
        workspace, _ = Workspace.create(folder, "Dr Example", passphrase, True, RANDOM_SECRET_COST)
        opened.enter_context(workspace)
        workspace.save_clinic(Clinic("Example Skin Clinic", "Synthetic example", idle_minutes=0))
        for example in EXAMPLE_LESIONS:
            _add(workspace, example, drawn)
        opened.pop_all()
    return workspace


def _add(workspace: Workspace, example: ExampleLesion, drawn: dict[ExampleVisit, _Drawn]) -> None:
    patient, point = _PLACES[example.key]
    patient = workspace.patients.with_code(patient.code) or workspace.patients.add(patient)
    region = region_at(point.side, point.x, point.y)
    assert region
    lesion = Lesion(patient.id, example.title, region.site, region.name, point)
    lesion = workspace.lesions.add(lesion)
    for step in example.visits:
        date = dt.date.today() - dt.timedelta(step.days_ago)
        visit = workspace.visits.add(lesion.id, date, *drawn[step])
        assert visit.dermoscopic
        workspace.photos.set_scale(visit.dermoscopic.id, _MM_PER_PIXEL)
        workspace.visits.update(_decided(visit, example, step))
    if example.diagnosis:
        excised = example.key != "globular_nevus"
        pathology = Pathology(
            example.diagnosis,
            date + dt.timedelta(9),
            "histology" if excised else "consensus",
            "A made-up result for a drawn lesion.",
            dict(example.pathology),
        )
        workspace.lesions.update(replace(lesion, pathology=pathology))


def _decided(visit: Visit, example: ExampleLesion, step: ExampleVisit) -> Visit:
    """Plans that give each worklist an entry."""
    if example.key == "globular_nevus":
        return replace(visit, plan=Plan("review", visit.date + dt.timedelta(step.days_ago - 3)))
    if step != example.visits[-1]:
        return replace(visit, plan=Plan("review", visit.date + dt.timedelta(182)))
    if example.key == "growing":
        findings = Findings(alarms=frozenset({"change"}))
        visit = replace(visit, findings=findings, notes="A darker lobe has grown on one side.")
    return replace(visit, plan=Plan("excise"))
