import shutil
from dataclasses import replace

from dermdesk.inference.bundle import MANIFEST


def diagnosed(doctor, name, photo, diagnosis):
    doctor.add_patient(name, "")
    doctor.drop(photo)
    doctor.menu("Lesion", "Pathology")
    doctor.fill({"Diagnosis": diagnosis})


def test_similar_lesions_come_from_others_and_never_name_them(doctor, workspace, photos, tmp_path):
    diagnosed(doctor, "Ion Rus", photos("nevus")[0], "Nevus")
    diagnosed(doctor, "Ana Pop", photos()[0], "Melanoma")
    (atlas := tmp_path / "Teaching set").mkdir()
    shutil.copy(photos("growing")[0], atlas / "1.jpg")
    (atlas / "cases.csv").write_text("dermoscopic,diagnosis\n1.jpg,df\n")
    doctor.menu("Lesion", "Similar lesions")
    doctor.picks(atlas)
    doctor.press("Import an atlas")
    shown = doctor.sees().splitlines()
    assert {"Nevus", "Dermatofibroma", "Teaching set"} <= set(shown)
    assert "Melanoma" not in shown

    doctor.menu("Patient", "Lesion report")
    report = doctor.save_report()
    assert "Similar lesions" in report
    assert "Ion Rus" not in report
    doctor.press("Open the case")
    assert "Ion Rus" in doctor.sees()


def test_a_retrained_model_rewrites_no_result(doctor, workspace, photos, tmp_path, shipped_model):
    diagnosed(doctor, "Ana Pop", photos()[0], "Melanoma")
    first = workspace.visits.get(1).analysis
    bundle = shutil.copytree(shipped_model.bundle.folder, tmp_path / "retrained")
    manifest = replace(shipped_model.bundle.manifest, version="our-own")
    (bundle / MANIFEST).write_text(manifest.to_json())

    doctor.menu("View", "Models")
    page = doctor.window.models.content
    assert shipped_model.model.sha256 in page.card.toPlainText()
    page.tabs.setCurrentIndex(1)
    doctor.wait()
    assert "Learned against classic weights" in doctor.sees()
    page.tabs.setCurrentIndex(2)
    doctor.wait()
    assert "Lesions with histology: 1." in doctor.sees()
    doctor.picks(bundle)
    doctor.press("Install a model")
    assert "our-own" in doctor.window.status.device.text()

    doctor.menu("View", "Patients")
    doctor.menu("Lesion", "Visit")
    assert workspace.visits.get(1).analyses == (first,)
    doctor.press("Analyse with the current model")
    kept, new = workspace.visits.get(1).analyses
    assert (kept, new.prediction.model.version) == (first, "our-own")

    doctor.menu("View", "Models")
    doctor.press("Roll back")
    assert doctor.window.model.loaded.model == shipped_model.model
