import numpy as np
from PIL import Image
from pydicom import Dataset
from pydicom.uid import VLPhotographicImageStorage, generate_uid

from dermdesk.errors import InputError
from dermdesk.workspace.records import Patient


def test_a_photo_under_the_wrong_patient_is_moved(doctor, workspace, photos):
    right = workspace.patients.add(Patient("2", "Ion Rus"))
    doctor.add_patient("Ana Pop", "1")
    doctor.drop(photos()[0])
    doctor.menu("Patient", "Move to another patient or lesion", "Dermoscopic photo")
    doctor.choose_patient("rus")
    doctor.press("File")
    assert "Ion Rus" in doctor.sees()
    assert doctor.visit.dermoscopic.file_name.text() == photos()[0].name
    wrong = workspace.patients.with_code("1")
    assert workspace.patients.history(wrong.id).lesions[0].visits[0].dermoscopic is None
    assert workspace.patients.history(right.id).lesions[0].visits[0].analysis


def test_a_deletion_is_undone_and_an_erasure_needs_the_id(doctor, workspace, photos):
    doctor.add_patient("Ana Pop", "A-1")
    doctor.drop(photos()[0])
    doctor.menu("Patient", "Delete", "Lesion")
    assert "No lesion yet" in doctor.sees()
    doctor.press("Undo the deletion")
    assert doctor.visit.assessment is not None

    doctor.menu("Patient", "Erase the patient for good")
    doctor.press("Erase")
    assert workspace.patients.count() == 1
    doctor.fill({"Type the patient's id": "A-1"})
    doctor.press("Erase")
    assert (workspace.patients.count(), workspace.bin.contents()) == (0, [])
    assert "Ana Pop" not in doctor.sees()


def test_a_duplicate_is_noticed_before_it_is_filed(doctor, workspace, photos):
    doctor.add_patient("Ana Pop", "1")
    doctor.drop(photos()[0])
    doctor.add_patient("Ion Rus", "2")
    doctor.answer = False
    doctor.drop(photos()[0])
    assert "already stored under Ana Pop" in doctor.questions[0]
    assert workspace.patients.history(2).lesions == ()


def test_another_patients_dicom_file_is_queried(doctor, workspace, photos, tmp_path):
    picture = Image.open(photos()[0])
    file = Dataset()
    file.SOPClassUID, file.SOPInstanceUID = VLPhotographicImageStorage, generate_uid()
    file.PatientName, file.PatientID = "Rus^Ion", "2"
    file.set_pixel_data(np.asarray(picture), "RGB", 8)
    file.save_as(path := tmp_path / "lesion.dcm", enforce_file_format=True)
    doctor.add_patient("Ana Pop", "1")
    doctor.answer = False
    doctor.drop(path)
    assert "Rus" in doctor.questions[0]
    assert workspace.patients.history(1).lesions == ()


def test_a_failed_save_is_told_and_is_not_shown_as_saved(doctor, workspace, photos, monkeypatch):
    def full_disk(_):
        raise InputError("The disk is full.")

    doctor.add_patient("Ana Pop", "1")
    doctor.drop(photos()[0])
    monkeypatch.setattr(workspace.visits, "update", full_disk)
    doctor.press("Bleeding")
    assert doctor.dismiss_message() == "The disk is full."
    assert not doctor.visit.findings_card.alarms["bleeding"].isChecked()


def test_a_refused_patient_keeps_what_was_typed(doctor, workspace):
    doctor.add_patient("Ana Pop", "1")
    doctor.add_patient("Ion Rus", "1")
    assert "already belongs to Ana Pop" in doctor.sees()
    doctor.fill({"Patient id": "2", "Date of birth": "03/04/1961"})
    doctor.press("Save")
    assert "day or month first" in doctor.sees()
    doctor.fill({"Date of birth": "3.4.1961"})
    doctor.press("Save")
    patient = workspace.patients.with_code("2")
    assert (patient.name, str(patient.born)) == ("Ion Rus", "1961-04-03")


def test_photos_dropped_on_the_list_wait_to_be_filed(doctor, workspace, photos):
    workspace.patients.add(Patient("1", "Ana Pop"))
    doctor.drop(*photos())
    doctor.desk.directory.unfiled.tiles.selectAll()
    doctor.press("File the selected photos")
    doctor.choose_patient("1")
    doctor.fill({"Dermoscopic photo": photos()[0].name})
    doctor.press("File")
    visit = workspace.patients.history(1).lesions[0].visits[0]
    assert [visit.dermoscopic.name, visit.clinical.name] == [path.name for path in photos()]
    assert workspace.photos.unfiled() == []
