import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from dermdesk.cli.app import main
from dermdesk.errors import InputError
from dermdesk.example.registry import synthetic_registry
from dermdesk.registry import plan
from dermdesk.registry.cohort import BLOOD
from dermdesk.registry.reading.clean import clean_csv
from dermdesk.registry.registry import one_patient
from dermdesk.registry.scoring import Scorer
from dermdesk.registry.study.external import validate
from dermdesk.registry.study.saved import read_saved_study
from dermdesk.registry.study.years import diagnosed_between
from dermdesk.reports.study.contents import validation_contents
from tests.registries import QUICK, altered, rows_of

# Saved by the first release from the synthetic example. It must open in every later one.
VERSION_1 = Path(__file__).with_name("saved_study_v1.json")


def test_a_version_1_file_gives_the_probability_that_its_numbers_say():
    saved, patients = read_saved_study(VERSION_1), synthetic_registry(50, seed=3)
    raw = json.loads(VERSION_1.read_text())["models"]["breslow"]
    (term,) = raw["terms"]
    frame = patients.frame.dropna(subset="node_positive")
    log_odds = (
        raw["intercept"]
        + term["coefficient"] * (np.log1p(frame.breslow_mm) - term["mean"]) / term["sd"]
    )
    brier = ((1 / (1 + np.exp(-log_odds)) - frame.node_positive) ** 2).mean()
    assert validate(saved, patients, QUICK).models["breslow"].brier.value == pytest.approx(brier)


def test_a_saved_study_holds_no_patient_and_predicts_as_scoring_does(registry, study, tmp_path):
    path = tmp_path / "study.json"
    path.write_bytes(study.fitted.to_bytes())
    assert read_saved_study(path) == study.fitted
    assert "SYN-" not in path.read_text()
    assert max(map(len, (each.terms for each in study.fitted.models.values()))) == 8
    others = altered(synthetic_registry(40, seed=4), id="new", palpable_adenopathy=0)
    others = rows_of(others, np.flatnonzero(others.frame.node_positive.notna()))
    scored = [each.nodal_probability.value for each in Scorer(registry, plan=QUICK).score(others)]
    assert validate(study.fitted, others, QUICK).mean_predicted == pytest.approx(np.mean(scored))


def test_validation_tells_a_like_registry_from_noise_and_from_another_case_mix(study):
    like = synthetic_registry(1000, seed=8)
    common = altered(
        like, node_positive=like.frame.node_positive.mask(like.frame.index % 2 == 0, 1)
    )
    for registry, verdict in (
        (like, "hold reasonably"),
        (common, "do not hold"),
        (synthetic_registry(1000, seed=8, signal=0), "was not shown"),
    ):
        assert verdict in validation_contents(validate(study.fitted, registry, QUICK)).headline


def test_validation_says_what_weakens_it(registry, study):
    assert "no validation" in validate(study.fitted, registry, QUICK).warnings[0]
    lacking = altered(synthetic_registry(seed=2), lvi=np.nan, **dict.fromkeys(BLOOD, np.nan))
    found = validate(study.fitted, lacking, QUICK)
    assert "imdi" not in found.models
    assert "Lymphovascular invasion" in " ".join(found.warnings)
    with pytest.raises(InputError, match="needs 5 of each"):
        validate(study.fitted, altered(node_positive=0))
    with pytest.raises(InputError, match="synthetic"):
        validate(study.fitted, replace(registry, synthetic=False))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: "", "not a saved"),
        (lambda text: text[:500], "not a saved"),
        (lambda text: '{"patients": 3}', "not a saved"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer"),
        (lambda text: text.replace('"lvi"', '"stage"'), "damaged"),
        (lambda text: text.replace('"breslow": {', '"imdi": {'), "damaged"),
        (lambda text: text.replace('"sd": ', '"sd": -'), "damaged"),
    ],
)
def test_a_bad_file_is_refused_plainly(tmp_path, change, message):
    path = tmp_path / "study.json"
    path.write_text(change(VERSION_1.read_text()))
    with pytest.raises(InputError, match=message):
        read_saved_study(path)


def test_years_that_hold_nobody_are_refused(registry):
    with pytest.raises(InputError, match="covers 2021 to 2025"):
        diagnosed_between(registry, 2030, None)
    with pytest.raises(InputError, match="no year"):
        diagnosed_between(one_patient({}), 2020, None)


def test_patients_with_no_year_are_counted_when_left_out(registry):
    years = registry.frame["diagnosis_year"].mask(registry.frame.index < 3)
    chosen = diagnosed_between(
        replace(registry, frame=registry.frame.assign(diagnosis_year=years)), 2021, None
    )
    assert len(chosen) == len(registry) - 3
    assert chosen.notes[-1].endswith("unknown year of diagnosis: 3.")


def test_fit_on_early_years_and_validate_on_later_ones(registry, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(plan, "Plan", partial(replace, QUICK))
    monkeypatch.chdir(tmp_path)
    Path("registry.csv").write_bytes(clean_csv(registry))

    def run(line):
        status = main(["registry", *line.split()])
        return status, capsys.readouterr()

    status, printed = run(
        "study registry.csv --to-year 2023 --json --save s.json --pdf s.pdf --xlsx s.xlsx"
    )
    early = json.loads(printed.out)
    assert status == 0
    status, printed = run(
        "validate registry.csv --study s.json --from-year 2024 --json --pdf v.pdf --xlsx v.xlsx"
    )
    late = json.loads(printed.out)
    assert early["patients"] + late["patients"] == registry.frame.node_positive.count()
    assert late["models"]["hai"]["auc"] > 0.7
    assert "overlap" not in " ".join(late["warnings"])
    assert all(Path(name).stat().st_size for name in ("s.pdf", "s.xlsx", "v.pdf", "v.xlsx"))
    assert "How sure it is" in run("validate registry.csv --study s.json")[1].out
    for wrong in "--pdf registry.csv", "--pdf a --xlsx a", "--from-year 2030":
        status, printed = run(f"study registry.csv {wrong}")
        assert (status, printed.out) == (2, "")
