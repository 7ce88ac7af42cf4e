import io
import json
import multiprocessing
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from dermdesk.example.registry import synthetic_registry
from dermdesk.progress import Cancelled, Progress
from dermdesk.registry.cohort import BLOOD
from dermdesk.registry.fields import FIELDS
from dermdesk.registry.reading.reader import read_registry
from dermdesk.registry.registry import limit_frame
from dermdesk.registry.study.models import MODEL_NAMES
from dermdesk.registry.study.run import run_study
from dermdesk.reports.study.contents import study_contents
from dermdesk.reports.study.pdf import study_pdf
from dermdesk.reports.study.section import Passage, Table
from dermdesk.reports.study.workbook import study_workbook
from tests import pdfs
from tests.registries import QUICK, altered, rows_of

BASE = synthetic_registry(70)


def blocks(study, kind):
    parts = study_contents(study).sections
    return [block for section in parts for block in section.blocks if isinstance(block, kind)]


def words(study):
    return " ".join(text for passage in blocks(study, Passage) for text in passage.paragraphs)


def exported(registry, plan=QUICK):
    """The study, having shown each partial result and written the final one in every form."""
    study = run_study(registry, plan, publish=study_contents)
    json.dumps(study.to_json(), allow_nan=False)
    study_pdf(study_contents(study))
    study_workbook(study_contents(study))
    assert "nan" not in words(study).split()
    return study


def test_the_planted_signal_is_found_by_every_analysis(study):
    found = study.to_json()
    assert found["findings"] == ["hai"]
    assert list(found["models"]) == list(MODEL_NAMES)
    assert found["models"]["hai"]["auc"] > 0.75
    assert found["permutation"]["p"] == 1 / 40
    assert min(found["conformal"]["coverage"], found["conformal"]["coverage_positive"]) >= 0.9
    assert study.odds_ratios[0].cross_fitted.low > 1
    assert study.explanation.drivers[0].variable == "HAI"
    assert study.rule.cross_fitted.mcc > 0.2
    thick, *_, thin = study.phenomap.clusters
    assert thick.rate.value > thin.rate.value
    assert "SYN-" not in json.dumps(found)


def test_the_seed_alone_decides_the_report_whatever_the_workers(registry, study):
    assert run_study(registry, replace(QUICK, workers=2)).to_json() | {
        "plan": 0
    } == study.to_json() | {"plan": 0}
    assert not multiprocessing.active_children()
    other = run_study(registry, replace(QUICK, seed=-1))
    assert other.permutations.hai.null_auc != study.permutations.hai.null_auc


def test_stage_is_never_a_predictor(registry, study):
    again = run_study(altered(registry, stage=None, nodal_basin=None), QUICK).to_json()
    assert again | {"cohort": 0} == study.to_json() | {"cohort": 0}


def test_clusters_never_see_the_outcome(registry, study):
    blind = run_study(altered(registry, node_positive=np.nan), QUICK)
    assert (blind.phenomap.labels == study.phenomap.labels).all()


def test_leave_one_out_has_k_fold_beside_it_except_for_ensembles():
    study = exported(synthetic_registry(40), replace(QUICK, most_left_out=300))
    found = study.to_json()
    assert found["permutation"]["auc"] == pytest.approx(found["models"]["hai"]["auc"])
    assert found["models"]["svm"]["kfold_auc"] > 0
    assert found["models"]["random_forest"]["kfold_auc"] is None
    assert "leave-one-out" in words(study)


def test_subsampling_is_stated():
    study = exported(synthetic_registry(400), replace(QUICK, most_resampled=200, most_clustered=50))
    assert study.models.performance["hai"].patients == study.patients
    assert study.models.performance["svm"].patients == 200
    assert f"subsample of 200 of the {study.patients}" in words(study)
    assert "random 50 of 400" in words(study)


def test_reporting_limits_are_counted_and_varied():
    limits = limit_frame([(row, "crp_mg_dl", True, 5.0) for row in range(0, 70, 3)])
    study = exported(replace(BASE, limits=limits))
    assert {each.key: each.at_limit for each in study.cohort}["crp_mg_dl"] == 24
    main, *_, at_limit, at_zero = study.sensitivity
    assert at_limit.hai_auc == main.hai_auc
    assert at_limit.imdi_auc != at_zero.imdi_auc


@pytest.mark.parametrize(
    ("registry", "reason"),
    [
        (rows_of(BASE, range(22)), "needs 10 of each"),
        (altered(BASE, node_positive=0), "0 node-positive"),
        (altered(BASE, node_positive=1), "0 node-negative"),
        (altered(BASE, node_positive=np.nan), "nodal status"),
        (altered(BASE, breslow_mm=np.nan), "No HAI at all"),
        (altered(BASE, breslow_mm=2), "same Breslow"),
        (rows_of(BASE, [0]), "No clusters"),
        (rows_of(BASE, [0] * 30), "No network"),
        (
            altered(BASE, **{k: np.nan for k in FIELDS if k not in ("id", "node_positive")}),
            "No HAI",
        ),
    ],
)
def test_a_registry_that_cannot_be_fitted_gives_the_rest_and_a_reason(registry, reason):
    study = exported(registry)
    found = study.to_json()
    assert found["models"]["hai"]["auc"] is found["permutation"]["p"] is None
    assert found["conformal"]["coverage"] is found["conformal"]["coverage_positive"] is None
    assert reason in words(study)
    assert len(study.scores) == len(registry)


def test_a_constant_column_is_left_out_and_named():
    study = exported(altered(BASE, lvi=0, age=60, palpable_adenopathy=0, site="trunk"))
    assert "lvi" not in study.hai_components
    assert "constant: Lymphovascular invasion" in words(study)


def test_perfect_separation_gives_finite_odds():
    positive = BASE.frame.node_positive
    study = exported(
        altered(
            BASE, breslow_mm=1 + 9 * positive, ulceration=positive, palpable_adenopathy=positive
        )
    )
    assert study.models.performance["hai"].auc.value == 1
    assert all(np.isfinite(each.cross_fitted.value) for each in study.odds_ratios)


def test_thickness_and_nodal_status_alone_are_enough():
    others = {key: np.nan for key in FIELDS if key not in ("id", "node_positive", "breslow_mm")}
    study = exported(altered(BASE, **others))
    assert study.hai_components == ("breslow_mm",)
    assert "the registry has no blood values" in words(study)
    assert "imdi" not in study.models.performance


def test_blood_from_only_some_patients_gives_only_them_an_imdi():
    example = synthetic_registry()
    sampled = example.frame.index % 2 == 0
    study = exported(altered(example, **{key: example.frame[key].where(sampled) for key in BLOOD}))
    assert (study.scores["imdi"].notna() == sampled).all()
    assert set(study.scores["phenotype"][~sampled]) == {"HAI high", "HAI low"}


def test_the_real_registries(reference_data):
    tcga = exported(read_registry(reference_data / "registries/tcga_skcm.txt"))
    assert tcga.registry_patients == 471
    assert tcga.models.performance["breslow"].auc.value == pytest.approx(0.64, abs=0.03)
    odense = exported(read_registry(reference_data / "registries/odense.csv"))
    assert not odense.hai_fitted
    assert odense.scores["hai"].notna().all()


@pytest.mark.parametrize("step", ["Permuting", "Bootstrap", "Forests"])
def test_cancel_stops_the_study_and_leaves_the_partial_results(step):
    seen = []
    progress = Progress(lambda _, message: message.startswith(step) and progress.cancel())
    with pytest.raises(Cancelled):
        run_study(BASE, QUICK, progress, seen.append)
    assert "hai" in seen[-1].models.performance
    assert "svm" not in seen[-1].models.performance


def test_the_pdf_has_every_table_and_no_patient(study):
    pages = pdfs.pages(study_pdf(study_contents(study)).data)
    text = " ".join(pages)
    assert all(table.title in text for table in blocks(study, Table))
    assert all("SYNTHETIC" in page for page in pages)
    assert "SYN-" not in text
    assert "low-risk" not in text.lower()


def test_the_workbook_has_every_table_and_every_patient_as_text(registry, study):
    data = study_workbook(study_contents(study))
    book, sheets = CalamineWorkbook.from_filelike(io.BytesIO(data)), {}
    for name in book.sheet_names:
        header, *rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        sheets[name] = pd.DataFrame(rows, columns=header)
    assert {table.title for table in blocks(study, Table)} < set(sheets)
    assert sheets["Patients"]["Patient id"].tolist() == registry.frame["id"].tolist()
    np.testing.assert_allclose(sheets["Patients"]["MCRS"], study.scores["mcrs"])
    auc = study.models.performance["hai"].auc
    assert sheets["Discrimination"]["ROC AUC, 95% low"][0] == pytest.approx(auc.low)
    with zipfile.ZipFile(io.BytesIO(data)) as parts:
        assert not any(b"<f>" in parts.read(name) for name in parts.namelist())
