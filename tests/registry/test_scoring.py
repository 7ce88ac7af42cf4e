import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import rankdata

from dermdesk.cli.app import main
from dermdesk.errors import InputError
from dermdesk.example.registry import synthetic_registry
from dermdesk.registry.cohort import BLOOD, Cohort
from dermdesk.registry.profile import Phenotype, RegistryIndices
from dermdesk.registry.registry import one_patient
from dermdesk.registry.scoring import Scorer
from dermdesk.reports.registry_section import registry_report
from tests import pdfs
from tests.reading.sheets import one_column
from tests.registries import QUICK, altered, rows_of

PATIENT = {"breslow_mm": 2.4, "ulceration": 1, "mitoses_per_mm2": 4, "ldh_u_l": 200}


@pytest.fixture(scope="module")
def scorer():
    return Scorer(synthetic_registry(), plan=QUICK)


def score(against, **values):
    scorer = against if isinstance(against, Scorer) else Scorer(against, plan=QUICK)
    return scorer.score(one_patient(PATIENT | values, synthetic=True))[0]


def said(found, words):
    return any(words in warning for warning in found.warnings)


def test_clark_one_beside_a_thickness_lowers_nothing(scorer):
    found, unknown = score(scorer, clark_level=1), score(scorer)
    assert (found.hai, found.nodal_probability) == (unknown.hai, unknown.nodal_probability)
    assert said(found, "Marked in situ")


@pytest.mark.parametrize(("cell", "fault"), [("<1", "too high"), ("at least 1.2", "too low")])
def test_a_limit_on_thickness_is_the_first_note_and_names_its_side(scorer, cell, fault):
    patients = one_column("Breslow", ["2", cell]).registry
    measured, limited = scorer.score(replace(patients, synthetic=True))
    assert fault in limited.warnings[0] and not said(measured, "limit")


def test_a_limit_does_not_hide_that_a_patient_is_unlike_the_registry(scorer):
    (found,) = scorer.score(replace(one_column("Breslow", [">60"]).registry, synthetic=True))
    limit, unlike = found.alerts
    assert "lower limit" in limit and "unlike the registry" in unlike


def test_a_patient_opened_from_the_registry_keeps_the_note_on_their_limit():
    registry = one_column("Breslow", [">4", "4.1", *map(str, range(1, 12))]).registry
    scorer = Scorer(registry, plan=QUICK)

    def warned(name, **edits):
        return said(scorer.score(one_patient(registry.values_of(name) | edits))[0], "lower limit")

    assert [warned("P1"), warned("P2"), warned("P1", breslow_mm=6.2)] == [True, False, False]


def test_a_patient_with_no_values_is_not_called_unusual(scorer):
    assert not score(scorer, **dict.fromkeys(PATIENT)).unlike_registry


def test_a_synthetic_registry_never_scores_a_real_patient(scorer):
    with pytest.raises(InputError, match="synthetic"):
        scorer.score(one_patient(PATIENT))


@settings(max_examples=25)
@given(st.floats(0.5, 8), st.sampled_from([0, 1, None]), st.none() | st.floats(0, 30))
def test_any_patient_gets_a_coherent_result(scorer, thickness, ulceration, mitoses):
    found = score(scorer, breslow_mm=thickness, ulceration=ulceration, mitoses_per_mm2=mitoses)
    hai, risk = found.hai, found.nodal_probability
    total = hai.average + sum(part.points for part in hai.contributions)
    assert hai.value == pytest.approx(np.clip(total, 0, 100))
    assert hai.average == pytest.approx(score(scorer).hai.average)
    assert 0 < risk.low < risk.value < risk.high < 1
    assert 0 <= found.bhds <= 1
    assert found.conformal_set
    distances = [other.distance for other in found.similar]
    assert len(distances) == 5
    assert distances == sorted(distances)
    json.dumps(found.to_json(), allow_nan=False)


def test_a_patient_in_the_registry_is_scored_as_if_they_were_not(scorer):
    registry = scorer.registry
    patient, rest = rows_of(registry, [7]), rows_of(registry, np.delete(np.arange(160), 7))
    inside, outside = scorer.score(patient)[0], Scorer(rest, plan=QUICK).score(patient)[0]
    assert (inside.in_registry, outside.in_registry) == (True, False)
    assert inside.similar == outside.similar
    for key in "hai", "printed_hai", "imdi", "bhds", "nodal_probability", "conformal_set":
        assert inside.to_json()[key] == pytest.approx(outside.to_json()[key], abs=1e-4)


def test_a_made_up_id_names_nobody_unless_the_values_agree():
    registry = altered(id=[f"row-{n}" for n in range(1, 161)])
    scorer = Scorer(registry, plan=QUICK)
    assert not score(scorer).in_registry
    assert scorer.score(rows_of(registry, [0]))[0].in_registry


def test_bhds_is_the_papers_rank_formula_with_ties():
    registry = altered(rows_of(synthetic_registry(), [*range(60), *range(10)]))
    cohort = Cohort.of(registry.frame)
    profile = RegistryIndices.fit(cohort).indices.profile(cohort, members=True)
    np.testing.assert_allclose(
        profile.bhds, abs(rankdata(profile.hai) - rankdata(profile.imdi)) / 69, atol=1e-12
    )
    assert (profile.hai.min(), profile.hai.max()) == (0, 100)


def test_unknown_is_the_registrys_typical_value_and_not_zero(scorer):
    unknown = score(scorer, vgp=None)
    assert unknown.hai.value == score(scorer, vgp=1).hai.value != score(scorer, vgp=0).hai.value
    assert said(unknown, "Vertical growth phase")


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"breslow_mm": None}, "TX"),
        ({"breslow_mm": 0, "subtype": "in_situ"}, "Tis"),
        ({"palpable_adenopathy": 1}, "palpable nodes"),
    ],
)
def test_patients_who_get_no_probability(scorer, values, reason):
    found = score(scorer, **values)
    assert (found.nodal_probability, found.conformal_set) == (None, None)
    assert said(found, reason)


def test_no_thickness_no_hai(scorer):
    found = score(scorer, breslow_mm=None)
    assert (found.hai, found.printed_hai, found.bhds, found.phenotype) == (None,) * 4
    assert found.imdi


def test_registries_that_give_no_probability():
    example = synthetic_registry()
    for registry, reason in (
        (replace(example, sentinel_cohort=False), "sentinel-biopsy cohort"),
        (synthetic_registry(signal=0), "no better than chance"),
        (rows_of(example, range(20)), "needs 10 of each"),
        (altered(node_positive=example.frame.breslow_mm > 3), "calibration slope"),
    ):
        found = score(registry)
        assert (found.nodal_probability, found.conformal_set) == (None, None)
        assert said(found, reason)


def test_without_nodal_status_the_printed_equation_ranks():
    registry = altered(node_positive=np.nan)
    frame, scorer = registry.frame, Scorer(registry)
    printed = (
        1.84 * np.log1p(frame.breslow_mm)
        + 1.21 * np.log1p(frame.mitoses_per_mm2)
        + 0.67 * frame.clark_level
        + 1.53 * frame.ulceration
        + 1.92 * frame.lvi
        + 0.21 * frame.vgp
        + 1.09 * (frame.subtype == "nodular")
        + 0.43 * frame.satellitosis
    )
    found = scorer.score(altered(rows_of(registry, [3]), id="new"))[0]
    assert found.hai.value == pytest.approx(100 * (printed[3] - printed.min()) / np.ptp(printed))
    assert found.to_json()["hai_source"] == "printed"
    assert found.imdi is None


def test_without_blood_the_phenotype_is_hai_high_or_low(scorer):
    for found in score(altered(**dict.fromkeys(BLOOD, np.nan))), score(scorer, ldh_u_l=None):
        assert (found.imdi, found.bhds) == (None, None)
        assert found.phenotype in (Phenotype.HAI_HIGH, Phenotype.HAI_LOW)
        assert said(found, "blood values")


def test_a_sign_against_biology_is_flagged():
    example = synthetic_registry()
    assert said(score(altered(lvi=1 - example.frame.node_positive)), "Lymphovascular invasion")
    flagged = [
        c.key
        for c in score(altered(lvi=1 - example.frame.node_positive)).hai.contributions
        if c.against_biology
    ]
    assert "lvi" in flagged
    assert "breslow_mm" not in flagged


def test_only_an_unusual_patient_is_unlike_the_registry(scorer):
    assert "outside its range" in score(scorer, breslow_mm=60).warnings[0]
    assert score(scorer, breslow_mm=60).unlike_registry
    ordinary = scorer.score(altered(synthetic_registry(60, seed=5), id="new"))
    assert sum(each.unlike_registry for each in ordinary) < 15


def test_a_patient_of_whom_little_is_known_is_nobodys_match(scorer):
    frame = scorer.registry.frame.copy()
    frame.loc[0, frame.columns.drop(["id", "ulceration"])] = np.nan
    frame.loc[0, "ulceration"] = 1
    assert "SYN-001" not in [p.id for p in score(replace(scorer.registry, frame=frame)).similar]


@pytest.mark.parametrize("rows", [1, 2, 5])
def test_a_tiny_registry_scores_its_own_and_new_patients(rows):
    registry = rows_of(synthetic_registry(), range(rows))
    for found in *Scorer(registry).score(registry), score(registry):
        assert found.nodal_probability is None
        json.dumps(found.to_json(), allow_nan=False)


def test_the_pdf_names_no_other_patient(scorer):
    found = score(scorer, id="Ştefănescu <img src=x>")
    text = pdfs.text(registry_report([found]).data)
    assert "Ştefănescu <img src=x>" in text
    assert "T3b" in text
    assert "SYNTHETIC" in text
    assert "SYN-" not in text


def test_the_command_on_tcga(reference_data, tmp_path, capsys):
    patients = tmp_path / "patients.csv"
    patients.write_text("id,breslow_mm,ulceration\nthin,0.7,0\nthick,6,1\nunknown,,1\n")
    line = [
        "registry",
        "score",
        str(reference_data / "registries/tcga_skcm.txt"),
        "--patients",
        str(patients),
    ]
    assert main([*line, "--json", "--pdf", str(tmp_path / "report.pdf")]) == 0
    thin, thick, unknown = json.loads(capsys.readouterr().out)
    assert [each["t_category"] for each in (thin, thick, unknown)] == ["T1a", "T4b", "TX"]
    assert thin["hai"] < thick["hai"]
    assert (thin["phenotype"], thick["phenotype"]) == ("HAI low", "HAI high")
    assert [thin[key] for key in ("imdi", "bhds", "nodal_probability", "conformal_set")] == [
        None
    ] * 4
    assert unknown["hai"] is None
    assert thick["similar"][0]["id"].startswith("TCGA")
    assert len(pdfs.pages((tmp_path / "report.pdf").read_bytes())) == 3
    assert main(line) == 0
    assert "not routine for T1a" in capsys.readouterr().out
