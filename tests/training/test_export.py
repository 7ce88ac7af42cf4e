"""From a run to a bundle that the app uses, its report, and a clinic's refit of it."""

import json
import shutil

import pytest

from dermdesk.datasets.catalog import read_cases
from dermdesk.imaging.photo import read_photo
from dermdesk.inference.analyzer import Analyzer
from dermdesk.inference.assessment import TRIAL_NOTICE, assess
from dermdesk.inference.bundle import open_bundle
from dermdesk.inference.card import model_card
from tests import pdfs
from training import export
from training.bundles import copy_bundle
from training.cli import main
from training.recipe import read_recipe
from training.run import Run
from training.start import fit_recipe


def exported(name, settings, data, folder):
    fit_recipe(read_recipe(name, settings), data, Run(folder / "run"))
    assert main(["export", str(folder / "run"), "--out", str(folder / "bundle")]) == 0
    return folder / "bundle"


def analysed(bundle, data, case=1, clinical=True):
    photos = (
        read_photo(data / f"{case}.jpg"),
        read_photo(data / f"{case}c.jpg") if clinical else None,
    )
    return assess(Analyzer(bundle).analyze(*photos).prediction).to_json()


@pytest.fixture(scope="module")
def bundle(clinic, tiny, tmp_path_factory):
    settings = tiny("transformers", "augmentation=flips", "epochs=6", "average_steps=1")
    return exported("shipped", settings, clinic, tmp_path_factory.mktemp("both"))


def test_an_exported_run_tells_its_lesions_apart_in_the_app(bundle, clinic):
    melanoma, nevus = analysed(bundle, clinic, 1), analysed(bundle, clinic, 2)
    assert melanoma["melanoma_probability"] > 0.5 > nevus["melanoma_probability"]
    assert melanoma["suspicious"] and not melanoma["model"]["trial"]
    assert melanoma["diagnoses"]["bcc"] is None


def test_a_bundle_names_no_folder_of_this_computer(bundle):
    for path in bundle.iterdir():
        assert b"/training/" not in path.read_bytes()
        assert str(bundle.parent.parent).encode() not in path.read_bytes()


def test_evaluation_reports_on_the_test_patients(bundle, clinic, tmp_path):
    shutil.copytree(bundle, own := tmp_path / "bundle")
    before = open_bundle(own).manifest.sha256
    line = [
        "evaluate",
        str(own),
        "--data",
        str(clinic),
        "--out",
        str(tmp_path),
        "--record",
        "--stress",
    ]
    assert main(line) == 0
    manifest = open_bundle(own).manifest
    results = manifest.results["sets"]["clinic"]
    assert manifest.sha256 == before
    assert results["cases"] == sum(case.split == "test" for case in read_cases(clinic))
    assert results["labels"]["melanoma"]["auc"][0] > 0.95
    assert manifest.results["stress"]["neighbours"]["clinic"]["shared"][0] > 0.8
    assert (tmp_path / "model-card.md").read_text(encoding="utf-8") == model_card(manifest)
    text = pdfs.text((tmp_path / "report.pdf").read_bytes())
    for part in "ROC", "Calibration at", "Confusion matrix", "pruned graph", "thresholds 1 to 7":
        assert part in text


def test_a_clinic_refits_the_heads_to_its_own_labels(bundle, clinic, tmp_path, capsys):
    # This clinic calls streaks exactly where the first one does not.
    shutil.copytree(clinic, data := tmp_path / "data")
    header, *rows = (line.split(",") for line in (data / "cases.csv").read_text().splitlines())
    for row in rows:
        row[header.index("streaks")] = {"0": "1", "1": "0", "": ""}[row[header.index("streaks")]]
    (data / "cases.csv").write_text("\n".join(map(",".join, [header, *rows])))

    fit = [
        "fit",
        "clinic",
        "--data",
        str(data),
        "--out",
        str(tmp_path / "run"),
        "--set",
        f"bundle={bundle}",
    ]
    assert main(fit) == 0
    line = next(row for row in capsys.readouterr().out.splitlines() if "streaks" in row).split()
    assert float(line[3]) < 30 and float(line[7]) > 70
    assert main(["export", str(tmp_path / "run"), "--out", str(tmp_path / "new")]) == 0
    old, new = (open_bundle(folder).manifest for folder in (bundle, tmp_path / "new"))
    assert {name for name in new.files if new.files[name] != old.files[name]} == {"readout.npz"}


def test_a_trial_of_the_checklist_network_is_marked_and_gives_no_diagnoses(clinic, tiny, tmp_path):
    bundle = exported("checklist-paper", tiny("timm", "max_steps=1"), clinic, tmp_path)
    for clinical in True, False:
        result = analysed(bundle, clinic, clinical=clinical)
        assert TRIAL_NOTICE in result["warnings"]
        assert result["melanoma_probability"] == pytest.approx(result["checklist_probability"])
        assert result["diagnoses"] is result["malignant_probability"] is None
    assert TRIAL_NOTICE in model_card(open_bundle(bundle).manifest)


def test_the_two_class_network_gives_only_a_malignant_probability(clinic, tiny, tmp_path):
    settings = tiny("timm", "max_steps=1", "classes=malignant")
    result = analysed(exported("dual-track-paper", settings, clinic, tmp_path), clinic)
    assert 0 < result["malignant_probability"] < 1
    assert result["criteria"] is result["melanoma_probability"] is result["diagnoses"] is None
    assert main(["evaluate", str(tmp_path / "run"), "--data", str(clinic)]) == 0
    results = json.loads((tmp_path / "run" / "report" / "results.json").read_text())
    assert list(results["sets"]["clinic"]["labels"]) == ["malignant"]


def test_the_label_set_is_data(clinic, tiny, tmp_path):
    settings = tiny("timm", "max_steps=1", 'labels=["streaks", "pigmentation"]')
    result = analysed(exported("attributes-paper", settings, clinic, tmp_path), clinic)
    assert list(result["attributes"]) == ["streaks", "pigmentation"]
    assert result["criteria"] is result["suspicious"] is None


def test_export_fails_when_the_graphs_differ_from_torch(bundle, tmp_path, monkeypatch, capsys):
    shutil.copytree(
        bundle.parent / "run", tmp_path / "run", ignore=shutil.ignore_patterns("bundle")
    )

    def other_graphs(network, sample, folder):
        copy_bundle(bundle, folder)
        network.heads["checklist"].bias.data += 1

    monkeypatch.setattr(export, "write_graphs", other_graphs)
    assert main(["export", str(tmp_path / "run"), "--out", str(tmp_path / "out")]) == 2
    assert "ONNX Runtime and torch differ" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
