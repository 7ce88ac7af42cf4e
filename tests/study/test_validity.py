"""The study on registries whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import kstest

from benchmarks.study import scikit_learn_auc
from dermdesk.example.registry import synthetic_registry
from dermdesk.progress import Progress
from dermdesk.registry.cohort import Cohort
from dermdesk.registry.crossfit import areas, hai_permutation_test, permuted_fits
from dermdesk.registry.nodal_risk import NodalModel
from dermdesk.registry.profile import Indices
from dermdesk.registry.study.explanation import shap_values, stability_index
from dermdesk.registry.study.features import Features
from dermdesk.registry.study.models import hold_out
from dermdesk.registry.study.run import StudyRun
from dermdesk.reports.study.summary import headline
from dermdesk.stats.firth import fit_firth
from tests.registries import QUICK, altered


def quietly(_):
    pass


def cohort(patients, seed=1, signal=1.0):
    return Cohort.of(synthetic_registry(patients, seed, signal).frame).for_fitting()


def validated(registry, plan=QUICK):
    run = StudyRun(registry, plan, Progress(), quietly)
    run.validate_indices()
    return run.study


def test_permuted_aucs_are_those_of_a_scikit_learn_loop():
    patients, plan = cohort(40), replace(QUICK, permutations=2, most_left_out=300)
    (fit,) = permuted_fits(patients, plan, quietly)
    theirs = [scikit_learn_auc(patients.histology.values, y, 1e-10) for y in fit.cohort.outcome]
    np.testing.assert_allclose(areas(fit.cohort.outcome, fit.hai_probability), theirs, atol=1e-9)


@pytest.mark.parametrize(("most_left_out", "patients", "registries"), [(300, 40, 40), (0, 80, 160)])
def test_p_values_are_uniform_on_noise(most_left_out, patients, registries):
    plan = replace(QUICK, most_left_out=most_left_out)
    found = np.array(
        [
            hai_permutation_test(cohort(patients, seed, 0), replace(plan, seed=seed), quietly).p
            for seed in range(registries)
        ]
    )
    assert kstest(found - 1 / 80, "uniform").pvalue > 0.01
    assert (found <= 0.05).mean() <= 0.05 + 2.5 * np.sqrt(0.05 * 0.95 / registries)


def test_the_summary_claims_nothing_on_noise_that_looks_good_on_its_own_patients():
    study = validated(synthetic_registry(80, seed=2, signal=0))
    assert study.optimism.apparent_auc > 0.65 > study.optimism.corrected_auc
    assert study.findings == ()
    assert headline(study).startswith("No link")


def test_a_signal_planted_in_the_blood_alone_is_found_there():
    noise = synthetic_registry(200, seed=2, signal=0)
    planted = altered(
        noise, glucose_mg_dl=noise.frame.glucose_mg_dl + 30 * noise.frame.node_positive
    )
    study = validated(planted, replace(QUICK, permutations=199))
    assert study.findings == ("imdi",)
    assert study.explanation.drivers[0].variable == "IMDI"
    assert {each.key: each.p for each in study.odds_ratios}["imdi"] <= 0.01


@pytest.mark.parametrize("signal", [0, 1])
def test_conformal_sets_cover_new_patients_of_both_classes(signal):
    new, covered = cohort(2000, 999, signal), []
    for seed in range(25):
        training = cohort(120, seed, signal)
        model = NodalModel.fit(Indices.fit(training).hai.equation, training, QUICK)
        sets = model.limits.sets(model.equation.probability(new.histology))
        covered.append([sets[new.outcome == label, label].mean() for label in (0, 1)])
    assert np.mean(covered, 0) == pytest.approx([0.915, 0.915], abs=0.035)


def test_a_patients_own_outcome_and_values_never_reach_their_fold():
    patients = cohort(50)
    folds = QUICK.k_fold(patients.outcome)
    first, *others = np.flatnonzero(folds[0] == 0)
    outcome, blood = patients.outcome.copy(), patients.blood.values.copy()
    outcome[[first, *others]], blood[first] = 1 - outcome[[first, *others]], 500
    changed = replace(patients, outcome=outcome, blood=replace(patients.blood, values=blood))
    before, after = (hold_out(each, folds, quietly) for each in (patients, changed))
    for key, probabilities in before.probabilities.items():
        np.testing.assert_allclose(
            probabilities[:, others], after.probabilities[key][:, others], atol=1e-5
        )
    np.testing.assert_allclose(before.profile.bhds[others], after.profile.bhds[others])


def test_a_batch_of_bootstrap_samples_equals_each_sample_alone():
    patients = cohort(60)
    rows = np.random.default_rng(0).integers(len(patients), size=(3, len(patients)))
    batch = Indices.fit(patients.take(rows)).profile(patients.take(rows), members=True)
    for place, own in enumerate(rows):
        alone = Indices.fit(patients.take(own)).profile(patients.take(own), members=True)
        for key in "hai", "imdi", "bhds", "phenotype":
            np.testing.assert_allclose(getattr(batch, key)[place], getattr(alone, key), atol=1e-4)


def test_shap_values_add_up_to_each_patients_log_odds():
    patients = cohort(80)
    features = Features.of(Indices.fit(patients).profile(patients, members=True), patients)
    x = features.standardised()
    log_odds = fit_firth(x, patients.outcome).model.log_odds(x)
    total = shap_values(features, patients.outcome).sum(1)
    np.testing.assert_allclose(total, log_odds - log_odds.mean(), atol=0.005)


def test_esi_is_the_mean_overlap_of_top_threes():
    tops = np.array([[1, 1, 1, 0, 0], [1, 1, 0, 1, 0], [1, 0, 0, 1, 1]])
    assert stability_index(tops) == pytest.approx((2 / 4 + 1 / 5 + 2 / 4) / 3)
