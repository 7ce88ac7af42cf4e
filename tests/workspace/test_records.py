import datetime as dt
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dermdesk.checklist.findings import Findings
from dermdesk.errors import InputError
from dermdesk.inference.prediction import ModelIdentity
from dermdesk.workspace.records import BodyPoint, Lesion, Pathology, Patient, Plan
from dermdesk.workspace.stored_analysis import prediction_from_json, prediction_to_json
from tests.predictions import prediction, unsuitable
from tests.workspaces import DAY, add_case, analysis, incoming, photo_bytes, reopen


def test_everything_comes_back_after_locking(workspace):
    patient = workspace.patients.add(Patient("007", "Ștefan <b>", dt.date(1960, 2, 29), "male"))
    pathology = Pathology("mel", DAY, report="pT2a", values={"breslow_mm": 1.2, "site": "trunk"})
    lesion = workspace.lesions.add(
        Lesion(patient.id, "", "trunk", "left scapula", BodyPoint("back", 0.4, 0.3), pathology)
    )
    visit = workspace.visits.add(lesion.id, DAY, incoming(1), incoming(2), analysis())
    findings = Findings({"streaks": False}, frozenset({"change"}), "trunk")
    visit = replace(visit, findings=findings, notes="=SUM(1)", plan=Plan("excise"))
    assert workspace.visits.update(visit) == visit
    workspace.close()

    with reopen(workspace.folder) as again:
        history = again.patients.open(patient.id)
        assert history.patient == patient
        assert [(h.lesion, h.visits) for h in history.lesions] == [(lesion, (visit,))]
        assert (lesion.label, lesion.pathology) == ("Lesion 1", pathology)
        assert visit.analysis.prediction == prediction()
        assert again.photos.original(visit.clinical) == photo_bytes(2)
        evidence = again.visits.evidence(visit.analysis)
        assert np.array_equal(evidence.lesion_mask, analysis().evidence.lesion_mask)
        assert evidence.heat_maps.keys() == analysis().evidence.heat_maps.keys()


def test_any_text_is_stored_as_typed_and_found(workspace):
    patient = workspace.patients.add(Patient("X", "x"))

    @given(st.text(st.characters(exclude_categories=["Cs", "Cc"]), max_size=30))
    def check(text):
        saved = workspace.patients.update(replace(patient, name=text, notes=text))
        assert (saved.name, saved.notes) == (text.strip(), text)
        assert [entry.patient for entry in workspace.patients.search(text)] == [saved]

    check()


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("MULLER", ["Ana Müller"]),
        ("mueller an", ["Ana Müller"]),
        ("lukasz obrien", ["Łukasz O’Brien"]),
        ("ΠΑΠΑΣ", ["Νίκος Παπάς"]),
        ("03.02.1970", ["Ana Müller"]),
        ("%", []),
        ("1", ["Νίκος Παπάς", "Ana Müller", "Łukasz O’Brien"]),
    ],
)
def test_search(workspace, typed, found):
    workspace.patients.add(Patient("11", "Łukasz O’Brien"))
    workspace.patients.add(Patient("12", "Ana Müller", dt.date(1970, 2, 3)))
    workspace.patients.add(Patient("1", "Νίκος Παπάς"))
    assert [entry.patient.name for entry in workspace.patients.search(typed)] == found
    assert workspace.patients.count(typed) == len(found)


def test_an_id_belongs_to_one_patient(workspace):
    first = workspace.patients.add(Patient("", "Ana"))
    with pytest.raises(InputError, match="already belongs to Ana"):
        workspace.patients.add(Patient(first.code.lower(), "Bo"))
    workspace.bin.erase_patient(first.id)
    assert workspace.patients.add(Patient("", "Bo")).code != first.code


def test_a_new_model_never_rewrites_an_old_result(workspace):
    *_, visit = add_case(workspace, result=analysis(0.6))
    newer = analysis(0.1)
    newer = replace(newer, prediction=replace(newer.prediction, model=ModelIdentity("t", "2", "f")))
    after = workspace.visits.add_analysis(visit, newer)
    assert after.analyses[0] == visit.analysis
    assert [a.prediction.model.version for a in after.analyses] == ["1", "2"]


def test_a_late_result_never_lands_on_other_photos(workspace):
    *_, visit = add_case(workspace)
    workspace.photos.add(incoming(5), visit.id, "clinical")
    assert workspace.visits.add_analysis(visit, analysis()).analysis is None


def test_a_misfiled_photo_moves_with_its_analysis(workspace):
    *_, wrong = add_case(workspace, 1, result=analysis())
    _, lesion, _ = add_case(workspace, 2)
    right = workspace.visits.add(lesion.id, DAY, wrong.dermoscopic)
    assert right.analysis == wrong.analysis
    emptied = workspace.visits.get(wrong.id)
    assert (emptied.dermoscopic, emptied.analysis) == (None, None)
    assert [e.lesion_id for e in workspace.worklists.entries("suspicious")] == [lesion.id]


def test_swapping_photos(workspace):
    _, lesion, _ = add_case(workspace)
    visit = workspace.visits.add(lesion.id, DAY, incoming(2), incoming(3), analysis())
    swapped = workspace.visits.swap_photos(visit.id)
    assert (swapped.dermoscopic.id, swapped.analysis) == (visit.clinical.id, None)
    assert workspace.visits.swap_photos(visit.id) == visit


@pytest.mark.parametrize("original", [prediction(), unsuitable()])
def test_a_stored_prediction_outlives_changes_to_its_class(original):
    stored = json.loads(prediction_to_json(original))
    stored["dropped_later"] = stored["model"]["dropped_later"] = 1
    del stored["swapped"]
    assert prediction_from_json(json.dumps(stored)) == original
