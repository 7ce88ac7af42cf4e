from dermdesk.workspace.workspace import Workspace
from tests.journeys.conftest import PASSPHRASE
from tests.workspaces import add_case, contents, photo_bytes


def test_the_letterhead_heads_a_report_and_the_trail_notes_its_export(doctor, workspace, photos):
    doctor.menu("Workspace", "Clinic settings")
    doctor.fill({"Clinic's name": "Riverside Skin Clinic", "Camera folder": "nowhere"})
    doctor.press("Save")
    assert "There is no folder nowhere." in doctor.sees()
    doctor.fill({"Camera folder": ""})
    doctor.press("Save")
    doctor.add_patient("Ana Pop", "1")
    doctor.drop(photos()[0])
    doctor.menu("Patient", "Lesion report")
    assert "Riverside Skin Clinic" in doctor.save_report()
    doctor.menu("Workspace", "Audit trail")
    doctor.fill({"Action": "Exported"})
    assert [entry.patient for entry in doctor.dialog.table.records] == ["Ana Pop (1)"]


def test_a_second_clinician_opens_the_latest_backup(doctor, workspace, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    doctor.picks(disk)
    doctor.menu("Workspace", "Back up")
    doctor.press("Close")

    add_case(workspace)
    doctor.menu("Workspace", "Add a clinician")
    doctor.fill({"Their name": "Dr Roy", "Your current passphrase": PASSPHRASE})
    doctor.fill(dict.fromkeys(("Their passphrase", "Once more"), "another long phrase"))
    doctor.press("Add")
    doctor.picks(None)
    doctor.menu("Workspace", "Back up")
    assert "To restore, open" in doctor.sees()
    with Workspace.open(disk / "clinic backup", "Dr Roy", "another long phrase") as restored:
        assert restored.patients.count() == 1


def test_photos_come_in_from_a_table_and_go_out_whole(doctor, workspace, tmp_path):
    (tmp_path / "a.jpg").write_bytes(photo_bytes(1))
    (tmp_path / "visits.csv").write_text("dermoscopic,patient_id\na.jpg,007\nabsent.jpg,008\n")
    doctor.picks(tmp_path / "visits.csv")
    doctor.menu("Workspace", "Import a table of visits")
    assert "absent.jpg" in doctor.field("Details").toPlainText()
    doctor.press("Close")
    assert doctor.desk.directory.tabs.tabText(0) == "All patients (1)"

    (out := tmp_path / "out").mkdir()
    doctor.picks(out)
    doctor.menu("Workspace", "Export everything")
    assert "not encrypted" in doctor.questions[0]
    assert photo_bytes(1) in contents(out).values()


def test_the_bin_restores_one_patient_and_erases_another(doctor, workspace):
    for seed in 1, 2:
        workspace.bin.delete("patient", add_case(workspace, seed)[0].id)
    doctor.menu("Workspace", "Bin")
    for choice in "Restore", "Erase for good":
        doctor.dialog.table.selectRow(0)
        doctor.press(choice)
    assert "The bin is empty" in doctor.sees()
    assert workspace.patients.count() == 1
