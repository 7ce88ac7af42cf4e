import json
import subprocess
import sys

import pytest
from PIL import Image

from dermdesk.checklist.criteria import CRITERION_KEYS
from dermdesk.imaging.photo import decode_photo, read_photo
from dermdesk.imaging.preprocess import ANALYSIS_SIDE
from dermdesk.inference.diagnoses import DIAGNOSES
from dermdesk.reports.wording import SYNTHETIC
from dermdesk.workspace.installed_models import InstalledModels
from installer.bootstrap import ROOT
from tests.imaging.photo_forms import FORMS
from tests.pdfs import text

pytestmark = pytest.mark.usefixtures("examples", "loaded_once")


def test_the_json_is_as_documented(dermdesk):
    status, out, _ = dermdesk(
        "analyze lesion.jpg --clinical close-up.jpg --set streaks=absent --json"
    )
    result = json.loads(out)
    assert (status, result["status"]) == (0, "ok")
    assert tuple(result["criteria"]) == CRITERION_KEYS
    streaks = result["criteria"].pop("streaks")
    assert (streaks["present"], streaks["source"]) == (False, "clinician")
    assert {line["source"] for line in result["criteria"].values()} == {"model"}
    assert set(result["diagnoses"]) == set(DIAGNOSES)
    assert sum(result["diagnoses"].values()) == pytest.approx(1)
    assert result["melanoma_probability"] == result["diagnoses"]["mel"]


def test_the_plain_output_and_the_report_agree(dermdesk, examples):
    registry = "--registry registry.csv --patient patient.csv"
    status, out, _ = dermdesk(
        f"analyze lesion.jpg --alarm bleeding --site nail --pdf a.pdf {registry}"
    )
    report = text((examples / "a.pdf").read_bytes())
    assert status == 0
    assert "Registry comparison" in report
    for expected in SYNTHETIC, "Suspicious", "Reported: bleeding.", "this site (nail)":
        assert expected in out
        assert expected in report


def test_an_unsuitable_photo_is_no_error_and_has_no_score(dermdesk):
    with Image.open("lesion.jpg") as photo:
        photo.convert("L").save("grey.png")
    status, out, _ = dermdesk("analyze grey.png --json")
    result = json.loads(out)
    assert (status, result["status"], result["melanoma_probability"]) == (0, "unsuitable", None)
    assert result["warnings"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("analyze absent.jpg", "does not exist"),
        ("analyze lesion.jpg --clinical registry.csv", "not a photo"),
        ("analyze lesion.jpg --set veil=present", "blue_whitish_veil"),
        ("analyze lesion.jpg --set streaks=maybe", "streaks=present"),
        ("analyze lesion.jpg --set streaks=present --set streaks=absent", "both"),
        ("analyze lesion.jpg --pdf lesion.jpg", "overwritten"),
        ("analyze lesion.jpg --pdf nowhere/a.pdf", "no folder"),
        ("analyze lesion.jpg --registry registry.csv", "needs --registry, --patient and --pdf"),
        ("analyze lesion.jpg --models nowhere", "nowhere"),
        ("analyze", "DERMOSCOPIC"),
        ("analyse lesion.jpg", "invalid choice"),
        ("batch registry.csv --out a.csv", "dermoscopic"),
        ("batch photos.csv --out photos.csv", "overwritten"),
        ("batch photos.csv --out lesion.jpg", "overwritten"),
        ("batch lesion.jpg --out a.csv", "one photo"),
    ],
)
def test_bad_input_gets_one_plain_line(dermdesk, line, message):
    status, out, err = dermdesk(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_doctor_names_the_device_and_tests_the_model(dermdesk, shipped_model):
    status, out, _ = dermdesk("doctor")
    lines = dict(map(str.strip, line.split(":", 1)) for line in out.splitlines())
    assert (status, lines["Device"]) == (0, shipped_model.device)
    assert lines["Self-test"].startswith("passed")
    assert lines["Device"] == "cuda" or lines["Why not the GPU"]


def test_commands_use_the_model_that_was_installed_in_the_window(dermdesk, examples, monkeypatch):
    monkeypatch.setattr(InstalledModels, "active", lambda _: examples / "retrained")
    for line in "analyze lesion.jpg", "batch photos.csv --out results.csv", "doctor":
        assert "retrained" in dermdesk(line)[2]


def test_the_form_of_a_file_moves_no_probability(examples, shipped_model):
    def probabilities(photo):
        prediction = shipped_model.analyze(photo).prediction
        return prediction.criteria | prediction.diagnoses

    original = read_photo(examples / "lesion.jpg")
    expected = probabilities(original)
    for form in (
        "Display P3 HEIC",
        "Adobe RGB JPEG",
        "CMYK JPEG",
        "16-bit PNG",
        "WebP",
        "JPEG DICOM",
    ):
        photo = decode_photo(FORMS[form](original.image), form, ANALYSIS_SIDE)
        assert probabilities(photo) == pytest.approx(expected, abs=0.05), form


def test_help_loads_no_heavy_library():
    line = [sys.executable, "-X", "importtime", ROOT / "main.py", "--help"]
    imports = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    loaded = {entry.rpartition("|")[2].strip() for entry in imports.splitlines()}
    assert "argparse" in loaded
    assert not loaded & {"numpy", "pandas", "PIL", "PySide6", "onnxruntime", "reportlab"}
