import shutil

from dermdesk.workspace.records import Clinic
from tests.journeys.conftest import PASSPHRASE
from tests.workspaces import add_case


def test_new_photos_in_the_cameras_folder_arrive_once(doctor, workspace, photos, tmp_path):
    (camera := tmp_path / "camera").mkdir()
    workspace.save_clinic(Clinic(camera_folder=str(camera)))
    doctor.desk.session.clinic_changed.emit()
    doctor.wait()
    for name in "first.jpg", "copy.jpg":
        shutil.copy(photos()[0], camera / name)
    for _ in range(3):
        doctor.desk.arrivals.look_in_camera_folder()
        doctor.wait()
    assert doctor.desk.directory.tabs.tabText(5) == "Unfiled photos (1)"
    assert "1 duplicate skipped" in doctor.sees()


def test_waiting_photos_are_analysed_together(doctor, workspace):
    add_case(workspace, 1)
    add_case(workspace, 2)
    doctor.desk.session.changed.emit()
    doctor.wait()
    doctor.press("Analyse all waiting photos")
    assert doctor.desk.directory.tabs.tabText(4) == "Not analysed yet (0)"
    assert workspace.visits.get(2).analysis is not None


def test_the_registry_is_locked_away_with_the_workspace(doctor, workspace, reference_data):
    doctor.drop(reference_data / "registries" / "tcga_skcm.txt")
    page = doctor.window.registry_page.content
    patients = len(page.registry)
    doctor.menu("File", "Lock")
    assert (page.registry, doctor.window.registry.registry) == (None, None)
    doctor.menu("View", "Patients")
    doctor.fill({"Passphrase": PASSPHRASE})
    doctor.press("Unlock")
    assert len(page.registry) == patients
