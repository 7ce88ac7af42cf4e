from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from PIL import Image

from dermdesk.checklist.criteria import CRITERIA, CRITERION_KEYS
from dermdesk.checklist.findings import Findings
from dermdesk.example.registry import synthetic_registry
from dermdesk.imaging.photo import Photo
from dermdesk.inference.assessment import BELOW_THRESHOLD, NOT_ASSESSED, assess
from dermdesk.inference.prediction import Analysis, Evidence
from dermdesk.progress import Progress
from dermdesk.registry.scoring import Scorer
from dermdesk.reports.case import Case, SimilarCase, case_report
from dermdesk.reports.stored import patient_summary, visit_report
from dermdesk.reports.wording import SYNTHETIC, TRIAL
from dermdesk.workspace.incoming import receive_bytes
from dermdesk.workspace.records import BodyPoint, Clinic, Lesion, Pathology, Patient, Plan
from tests.imaging.photo_forms import picture, saved
from tests.pdfs import pages, picture_count, text
from tests.predictions import MODEL, prediction, unsuitable
from tests.workspaces import CLINICIAN, new_workspace

DERMOSCOPIC = Photo(picture(), "near.jpg", (96, 64))
CLINICAL = Photo(picture(64, 96), "far.jpg", (64, 96))
MAPS = np.random.default_rng(0).random((8, 8, 12), np.float32)
EVIDENCE = Evidence(dict(zip(("diagnosis", *CRITERION_KEYS), MAPS, strict=True)), None, None)
IDENTIFYING = (
    "Ștefănescu", "P-0042", "1961-03-09", CLINICIAN, "Riverside", "by the tattoo", "Ana's mole",
    "phoned her son", "Lab no. 77", "2024-01-10", "2024-04-10", "2024-05-02", "scan_ana",
)  # fmt: skip


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    """A workspace, a patient with two lesions, and the latest visit of the first."""
    folder = tmp_path_factory.mktemp("clinic") / "workspace"
    with new_workspace(folder) as workspace:
        workspace.save_clinic(Clinic("Riverside Skin Clinic", "1 Quay Road\nLeeds"))
        workspace.patients.add(Patient("P-0001", "Someone Else"))
        patient = workspace.patients.add(Patient("P-0042", "Ana Ștefănescu", date(1961, 3, 9)))
        pathology = Pathology("mel", date(2024, 5, 2), report="Lab no. 77")
        point = BodyPoint("back", 0.45, 0.3)
        lesion = Lesion(patient.id, "Ana's mole", "trunk", "by the tattoo", point, pathology)
        lesion = workspace.lesions.add(lesion)
        for month, result in (1, prediction(0.01, 0.1)), (4, prediction()):
            near, far = (
                receive_bytes(saved(picture(96 + month, height), "JPEG"), "scan_ana.jpg")
                for height in (64, 70)
            )
            day = date(2024, month, 10)
            visit = workspace.visits.add(lesion.id, day, near, far, Analysis(result, EVIDENCE))
        workspace.visits.update(replace(visit, notes="We phoned her son.", plan=Plan("excise")))
        workspace.lesions.add(Lesion(patient.id, "Left heel"))
        yield workspace, patient, visit


def test_the_report_shows_both_photos_and_who_decided_each_line():
    assessment = assess(prediction(), Findings({"streaks": False}, site="face"))
    data = case_report(Case(assessment, DERMOSCOPIC, CLINICAL)).data
    (page,) = pages(data)
    assert picture_count(data) == 2
    assert all(criterion.name in page for criterion in CRITERIA)
    for expected in (
        "Suspicious",
        "Irregular streaks Absent Clinician Present (70%) 0 of 1",
        "Blue-whitish veil Present Model Present (70%) 2 of 2 1.4 of 2.0",
        "Classic score 9 of 10",
        "Melanoma 60%",
        "not made for this site",
        MODEL.case_mix,
        "test, version 1",
        "For research use only",
    ):
        assert expected in page


def test_an_unsuitable_photo_gets_its_reason_and_no_score():
    page = text(case_report(Case(assess(unsuitable()), DERMOSCOPIC)).data)
    assert NOT_ASSESSED in page
    assert "too dark" in page
    assert "%" not in page


def test_examples_and_trial_models_are_marked_on_every_page():
    trial = replace(prediction(), model=replace(MODEL, trial=True))
    case = Case(assess(trial), replace(DERMOSCOPIC, synthetic=True), None, EVIDENCE)
    printed = pages(case_report(case).data)
    assert len(printed) == 2
    assert all(SYNTHETIC in page and TRIAL in page for page in printed)


def test_the_largest_photos_make_a_small_file():
    noise = np.random.default_rng(0).integers(0, 256, (750, 1000, 3), np.uint8)
    photo = Photo(Image.fromarray(noise).resize((4000, 3000), 0), "noise.png", (4000, 3000))
    assert len(case_report(Case(assess(prediction()), photo, photo, EVIDENCE)).data) < 2_000_000


def test_a_stored_visits_report(clinic):
    workspace, _, visit = clinic
    similar = [SimilarCase(picture(40, 30), "bcc", from_atlas=False)]
    printed = pages(visit_report(workspace, visit.id, similar).data)
    whole = " ".join(printed)
    assert all("P-0042 · Ana Ștefănescu" in page for page in printed)
    for expected in *IDENTIFYING, "Heat maps", "Front", "carcinoma This clinic", "Signature":
        assert expected in whole
    assert f"2024-01-10 {BELOW_THRESHOLD}" in whole
    assert "Someone Else" not in whole


def test_the_patient_summary_lists_every_lesion(clinic):
    workspace, patient, _ = clinic
    whole = text(patient_summary(workspace, patient.id).data)
    for expected in "Ana's mole", "Left heel", "No visit yet", "Melanoma, by histology", "Excise":
        assert expected in whole


def test_anonymised_reports_identify_nobody(clinic):
    workspace, patient, visit = clinic
    case = visit_report(workspace, visit.id, anonymised=True).data
    for data in case, patient_summary(workspace, patient.id, anonymised=True).data:
        whole = text(data)
        assert [word for word in IDENTIFYING if word in whole or word.encode() in data] == []
        assert "Day 91" in whole
    assert "60–69" in text(case)
    assert picture_count(case) == picture_count(visit_report(workspace, visit.id).data) - 1


def test_a_visit_with_no_photo_still_reports_the_clinicians_concern(clinic):
    workspace, *_ = clinic
    lesion = workspace.lesions.add(Lesion(workspace.patients.add(Patient("P-2", "B")).id))
    visit = workspace.visits.add(lesion.id, findings=Findings(alarms=frozenset({"bleeding"})))
    assert "Suspicious Reported: bleeding." in text(visit_report(workspace, visit.id).data)


def test_the_registry_part_names_no_other_patient_and_carries_its_mark():
    registry = synthetic_registry(60)
    score = Scorer(registry, Progress()).score(synthetic_registry(1, seed=2), Progress())[0]
    score = replace(score, registry_name="Riverside.xlsx")
    case = Case(assess(prediction()), DERMOSCOPIC, registry=score)
    printed = pages(case_report(case).data)
    assert "Riverside.xlsx" in printed[-1]
    assert "Signature" in printed[-1]
    assert all(SYNTHETIC in page for page in printed)
    assert score.similar
    assert not any(other.id in page for other in score.similar for page in printed)
    assert "Riverside" not in text(case_report(case, anonymised=True).data)
