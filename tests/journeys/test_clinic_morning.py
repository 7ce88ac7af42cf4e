import datetime as dt

import pytest
from PySide6.QtCore import QPoint, Qt

from dermdesk.workspace.records import BodyPoint, Patient
from ui.followup.scale import RulerView
from ui.patients.body_map import PlacingMap

NAME = "Ștefania <img src=x> Παπαδοπούλου & Co"


def test_from_a_new_patient_to_pathology_and_a_report(doctor, workspace, photos, reference_data):
    doctor.add_patient(NAME, "00417")
    assert NAME in doctor.sees()

    doctor.menu("Patient", "New lesion")
    (figure,) = doctor.visible(PlacingMap)
    forearm = figure.position(BodyPoint("front", 0.8, 0.42)).toPoint()
    doctor.qtbot.mouseClick(figure, Qt.MouseButton.LeftButton, pos=forearm)
    assert doctor.field("Place").text() == "Left forearm"
    doctor.press("Save")

    assert "Diagnosis estimate" not in doctor.sees()
    assert "Drop this lesion's dermoscopic photo here" in doctor.sees()
    doctor.drop(*photos())
    for key in "blue_whitish_veil", "streaks":
        doctor.visit.checklist.rows[key].buttons[True].click()
    doctor.fill({"Plan": "Excise", "Notes": "Itches <b>at night</b>"})

    doctor.menu("Patient", "Back to the list")
    tabs = doctor.desk.directory.tabs
    titles = [tabs.tabText(index) for index in range(tabs.count())]
    assert {"Suspicious (1)", "Waiting for pathology (1)"} <= set(titles)
    tabs.setCurrentIndex(titles.index("Waiting for pathology (1)"))
    doctor.wait()
    table = doctor.desk.directory.worklists["pathology"].table
    assert table.records[0].lesion_title == "Lesion 1, Left forearm"
    table.selectRow(0)
    doctor.qtbot.keyClick(table, Qt.Key.Key_Return)
    doctor.wait()
    assert doctor.visit.findings.criteria == {"blue_whitish_veil": True, "streaks": True}
    assert doctor.field("Notes").toPlainText() == "Itches <b>at night</b>"

    doctor.drop(reference_data / "registries" / "tcga_skcm.txt")
    doctor.menu("View", "Patients")
    doctor.menu("Lesion", "Pathology")
    doctor.fill({"Diagnosis": "Melanoma", "Breslow": "2.4", "Ulceration": "Yes"})
    assert "T3b" in doctor.sees()
    assert workspace.worklists.counts()["pathology"] == 0

    doctor.menu("Patient", "Lesion report")
    report = doctor.save_report()
    for expected in NAME, "00417", "Left forearm", "Itches <b>at night</b>", "T3b":
        assert expected in report
    doctor.menu("Patient", "Anonymised", "Patient summary")
    assert "00417" not in doctor.save_report()
    assert len(workspace.audit.entries(action="exported")) == 2


def test_a_follow_up_photo_starts_a_new_visit(doctor, workspace, photos):
    doctor.add_patient("Ana Pop", "1")
    doctor.drop(photos("growing", 0)[0])
    doctor.press("Bleeding")
    doctor.drop(photos("growing", 1)[0], on=doctor.visit.dermoscopic)
    (lesion,) = workspace.patients.history(1).lesions
    assert [visit.findings.alarms for visit in lesion.visits] == [{"bleeding"}, frozenset()]
    assert all(len(visit.analyses) == 1 for visit in lesion.visits)
    doctor.drop(photos("growing", 1)[1], on=doctor.visit.clinical)
    assert workspace.visits.get(lesion.visits[1].id).clinical
    doctor.fill({"Plan": "Review"})
    due = workspace.visits.get(lesion.visits[1].id).plan.review_on
    assert due > dt.date.today()
    doctor.menu("Lesion", "Follow-up")
    view = doctor.desk.record.tabs.follow_up.content
    assert "Classic score" in doctor.sees()
    assert view.earlier.currentText() != view.later.currentText()
    view.left.zoom_by(2)
    assert view.right.zoom == 2
    doctor.fill({"View": "Overlay"})
    assert (view.left.isVisible(), len(view.right.layers)) == (False, 1)

    doctor.drop(photos("globular_nevus")[0])
    doctor.menu("Lesion", "Follow-up")
    assert "could not be aligned" in doctor.sees()
    assert "Classic score" not in doctor.sees()


def test_millimetres_appear_only_once_a_scale_is_set(doctor, workspace, photos):
    doctor.add_patient("Ana Pop", "1")
    doctor.drop(photos("nevus")[0])
    assert " mm" not in doctor.sees()
    doctor.menu("Lesion", "Set the scale from a ruler")
    (view,) = doctor.visible(RulerView)
    rect, left = view.photo_rect(), Qt.MouseButton.LeftButton
    doctor.qtbot.mousePress(view, left, pos=rect.center().toPoint())
    doctor.qtbot.mouseMove(view, QPoint(round(rect.right()), round(rect.center().y())))
    doctor.qtbot.mouseRelease(view, left)
    doctor.fill({"Length": "8,0"})
    doctor.press("Save")
    photo = workspace.visits.get(1).dermoscopic
    assert photo.mm_per_pixel * photo.size[0] == pytest.approx(16, rel=0.01)
    assert " mm" in doctor.sees()


def test_notes_being_typed_stay_with_their_own_patient(doctor, workspace, photos):
    doctor.add_patient("Ana Pop", "1")
    doctor.drop(photos()[0])
    doctor.add_patient("Ion Rus", "2")
    doctor.drop(photos("nevus")[0])
    doctor.field("Notes").setPlainText("About Ion")
    doctor.desk.record.open_patient(1)
    doctor.wait()
    notes = [workspace.patients.history(n).lesions[0].visits[0].notes for n in (1, 2)]
    assert notes == ["", "About Ion"]
    assert doctor.field("Notes").toPlainText() == ""


def test_quick_clicks_are_all_saved(doctor, workspace, photos):
    doctor.add_patient("Ana Pop", "1")
    doctor.drop(photos()[0])
    for line in doctor.visit.checklist.rows.values():
        line.buttons[True].click()
        doctor.qtbot.wait(2)
    doctor.wait()
    assert workspace.visits.get(1).assessment.classic_score == 10
    assert doctor.visit.classic.figure.text() == "10 / 10"


def test_a_quick_analysis_is_saved_to_a_patient(doctor, workspace, photos):
    workspace.patients.add(Patient("7", "Ana Pop"))
    doctor.menu("View", "Lesion")
    doctor.drop(*photos())
    doctor.press("Bleeding")
    doctor.fill({"Site": "Face"})
    doctor.press("Save to a patient")
    doctor.press("File")
    assert "Choose a patient first." in doctor.sees()
    doctor.choose_patient("ana")
    doctor.press("File")
    (lesion,) = workspace.patients.history(1).lesions
    (visit,) = lesion.visits
    assert (lesion.lesion.site, visit.findings.alarms) == ("face", {"bleeding"})
    assert workspace.photos.original(visit.clinical) == photos()[1].read_bytes()
    assert "Ana Pop" in doctor.sees()
