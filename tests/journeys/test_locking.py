from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from tests.journeys.conftest import PASSPHRASE


def test_a_first_start_and_a_forgotten_passphrase(doctor, tmp_path):
    doctor.press("Go to patients")
    doctor.press("New workspace")
    doctor.fill({"Folder": str(tmp_path / "clinic"), "Your name": "Dr Ionescu"})
    doctor.fill({"Passphrase": PASSPHRASE, "Once more": "a slip"})
    doctor.press("Create")
    assert "differ" in doctor.sees()
    doctor.fill({"Once more": PASSPHRASE})
    doctor.press("Create")
    key = doctor.dialog.key.text()
    doctor.press("Print")
    assert key in doctor.save_report()
    doctor.press("I have printed this key or written it down")
    doctor.press("Continue")
    doctor.add_patient("Ana Pop", "1")

    doctor.menu("File", "Lock")
    doctor.press("Forgotten passphrase")
    doctor.fill({"Recovery key": key, "Passphrase": "a new one at last"})
    doctor.fill({"Once more": "a new one at last"})
    doctor.press("Unlock")
    doctor.choose_patient("pop")
    assert "Ana Pop" in doctor.sees()
    assert "Ana" not in (tmp_path / "home" / "window.ini").read_text()


def test_an_idle_window_locks_and_loses_nothing(doctor, workspace, photos):
    doctor.add_patient("Ana Pop", "1")
    doctor.drop(photos()[0])
    doctor.field("Notes").setPlainText("Half a sente")
    doctor.entry("Patient", "Patient's details").trigger()
    doctor.desk.idle.last_activity -= 60 * workspace.clinic().idle_minutes
    doctor.desk.idle.check()
    doctor.wait()
    assert doctor.dialog is None
    assert not any("Ana Pop" in label.text() for label in doctor.window.findChildren(QLabel))

    doctor.fill({"Passphrase": "not the right one"})
    doctor.press("Unlock")
    assert doctor.desk is None
    assert doctor.window.patients.content.gate.problem.isVisible()
    doctor.fill({"Passphrase": PASSPHRASE})
    doctor.press("Unlock")
    doctor.choose_patient("1")
    assert doctor.field("Notes").toPlainText() == "Half a sente"


def test_a_key_press_counts_as_activity(doctor, workspace):
    idle = doctor.desk.idle
    idle.last_activity = before = idle.last_activity - 30
    QTest.keyClick(doctor.window.windowHandle(), "a")
    assert idle.last_activity > before
