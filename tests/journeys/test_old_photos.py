"""Photos that were taken before today."""

import datetime as dt

import pytest
from PIL import ExifTags, Image

from dermdesk.workspace.incoming import receive
from dermdesk.workspace.records import Patient
from tests.workspaces import DAY, add_case


@pytest.fixture
def dated(photos, tmp_path):
    def save(day, visit=0):
        exif = Image.Exif()
        exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: f"{day:%Y:%m:%d} 10:00:00"}
        path = tmp_path / f"{day}.jpg"
        Image.open(photos("growing", visit)[0]).save(path, quality=95, exif=exif)
        return path

    return save


def dates(workspace, patient_id=1):
    return [visit.date for visit in workspace.patients.history(patient_id).lesions[0].visits]


@pytest.mark.parametrize("clock_is_right", [True, False])
def test_a_baseline_photo_that_is_dropped_last(doctor, workspace, dated, clock_is_right):
    recent = dt.date.today() - dt.timedelta(days=2)
    doctor.add_patient("Ana Pop", "1")
    doctor.drop(dated(recent, visit=1))
    assert not doctor.questions
    doctor.answer = not clock_is_right
    doctor.drop(dated(DAY))
    assert f"taken on {DAY}" in doctor.questions[0]
    later = recent if clock_is_right else dt.date.today()
    assert dates(workspace) == [DAY if clock_is_right else recent, later]

    doctor.desk.record.tabs.setCurrentIndex(1)
    doctor.wait()
    assert ("every change is reversed" in doctor.sees()) != clock_is_right


def test_a_quick_analysis_and_an_unfiled_photo_keep_their_dates(doctor, workspace, dated):
    # As Enter does.
    doctor.answer = False
    workspace.patients.add(Patient("1", "Ana Pop"))
    workspace.patients.add(Patient("2", "Ion Rus"))
    workspace.photos.add(receive(dated(DAY)))
    doctor.desk.session.changed.emit()
    doctor.desk.directory.tabs.setCurrentIndex(5)
    doctor.wait()
    doctor.desk.directory.unfiled.tiles.selectAll()
    doctor.press("File the selected photos")
    doctor.choose_patient("pop")
    doctor.press("File")
    assert dates(workspace) == [DAY]

    doctor.menu("View", "Lesion")
    doctor.drop(dated(DAY + dt.timedelta(days=90), visit=1))
    doctor.press("Save to a patient")
    doctor.choose_patient("rus")
    doctor.press("File")
    assert dates(workspace, 2) == [DAY + dt.timedelta(days=90)]


def test_a_photo_that_moves_keeps_its_visits_date(doctor, workspace):
    patient, _, _ = add_case(workspace)
    right = workspace.patients.add(Patient("2", "Ion Rus"))
    doctor.desk.record.open_patient(patient.id)
    doctor.wait()
    doctor.menu("Patient", "Move to another patient or lesion", "Dermoscopic photo")
    doctor.choose_patient("rus")
    doctor.press("File")
    assert dates(workspace, right.id) == [DAY]
