import pytest
from PIL import Image
from PySide6.QtGui import QGuiApplication, QImage

from dermdesk.checklist.criteria import CRITERIA
from dermdesk.inference.assessment import BELOW_THRESHOLD, NOT_ASSESSED
from ui.preferences import Preferences
from ui.shell.window import MainWindow


def test_two_photos_and_the_tcga_registry_become_one_report(doctor, photos, reference_data):
    dermoscopic, clinical = photos()
    doctor.picks(dermoscopic)
    doctor.press("Open a photo")
    doctor.drop(clinical, on=doctor.lesion.clinical)
    for criterion in CRITERIA:
        assert criterion.name in doctor.sees()
        assert criterion.definition in doctor.sees()
    assert "CPU" in doctor.sees() or "GPU" in doctor.sees()

    for key in "pigment_network", "streaks":
        doctor.lesion.checklist.rows[key].buttons[True].click()
    assert doctor.lesion.headline.title.text() == "Suspicious"

    doctor.picks(reference_data / "registries" / "tcga_skcm.txt")
    doctor.menu("File", "Open a registry")
    page = doctor.window.registry_page.content
    page.tabs.setCurrentWidget(page.patient)
    doctor.fill({"Breslow": "2,4", "Ulceration": "Yes"})
    assert "T3b" in doctor.sees()

    doctor.menu("View", "Lesion")
    doctor.press("Case report")
    report = doctor.save_report()
    model = doctor.window.model.loaded.model
    for expected in "Suspicious", "Clinician", "T3b", model.version, "For research use only":
        assert expected in report
    assert "SYNTHETIC" not in report

    # The next lesion keeps nothing of this one, and its patient is asked about, not assumed.
    doctor.drop(photos("nevus")[0])
    assert (doctor.lesion.findings.criteria, doctor.lesion.clinical.loaded) == ({}, None)
    doctor.answer = False
    doctor.press("Case report")
    assert "T3b" not in doctor.save_report()
    assert len(doctor.questions) == 2


@pytest.mark.parametrize("content", [None, b"", "half"])
def test_a_bad_file_gets_one_message_and_changes_nothing(doctor, photos, tmp_path, content):
    doctor.drop(*photos())
    doctor.press("Bleeding")
    before = doctor.sees()
    bad = tmp_path / "<b>bad&.jpg"
    if content is not None:
        bad.write_bytes(photos()[0].read_bytes()[:9000] if content == "half" else content)
    doctor.drop(bad)
    assert bad.name in doctor.dismiss_message()
    assert doctor.sees() == before


def test_a_blank_photo_gets_no_score_but_the_checklist_works_by_hand(doctor, tmp_path):
    Image.new("RGB", (800, 600), "white").save(blank := tmp_path / "blank.png")
    doctor.drop(blank)
    view = doctor.lesion
    assert view.headline.title.text() == NOT_ASSESSED
    assert view.analysis.prediction.unsuitable in doctor.sees()
    for line in view.checklist.rows.values():
        line.buttons[False].click()
    assert view.classic.figure.text() == "0 / 10"
    assert BELOW_THRESHOLD not in doctor.sees()


def test_a_pasted_picture_is_analysed(doctor, photos):
    QGuiApplication.clipboard().setImage(QImage(str(photos()[0])))
    doctor.menu("File", "Paste a photo")
    QGuiApplication.clipboard().clear()
    assert doctor.lesion.assessment.classic_score is not None


def test_swapping_the_photos_keeps_the_clinicians_findings(doctor, photos):
    dermoscopic, clinical = photos()
    doctor.drop(clinical, dermoscopic)
    doctor.press("Rapid growth")
    doctor.menu("Lesion", "Swap the two photos")
    assert doctor.lesion.dermoscopic.file_name.text() == dermoscopic.name
    assert doctor.lesion.assessment.findings.alarms == {"rapid_growth"}


def test_without_a_model_there_is_a_reason_and_no_score(doctor, photos, tmp_path, qtbot):
    window = MainWindow(Preferences(tmp_path / "other.ini"), models=tmp_path / "missing")
    qtbot.addWidget(window)
    window.show()
    doctor.window = window
    doctor.drop(photos()[0])
    assert "No model" in doctor.sees()
    assert "Not assessed" in doctor.sees()
    assert "%" not in doctor.sees()
    assert not doctor.entry("Lesion", "Case report").isEnabled()
