import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import silhouette_score

from dermdesk.stats.clustering import pam
from dermdesk.stats.decision_curve import net_benefit
from dermdesk.stats.firth import fit_firth, profile_term
from dermdesk.stats.gower import Gower, Scale
from dermdesk.stats.logistic import fit_ridge
from dermdesk.stats.performance import DECISION_THRESHOLDS, treat_all


@pytest.fixture
def read(reference_data):
    return lambda name: pd.read_csv(reference_data / "statistics" / f"{name}.csv")


@pytest.mark.parametrize(("name", "outcome"), [("sex2", "case"), ("endometrial", "HG")])
def test_firth_matches_logistf(read, name, outcome):
    data, expected = read(f"firth/{name}"), read(f"firth/{name}_expected")
    x, y = data[expected.term[1:]].to_numpy(float), data[outcome].to_numpy(float)
    fit = fit_firth(x, y)
    assert fit.log_likelihood == pytest.approx(
        read(f"firth/{name}_expected_loglik").loglik_full[0], abs=1e-5
    )
    np.testing.assert_allclose(fit.errors, expected.se_logistf, atol=1e-5)
    for row in expected.itertuples():
        term = profile_term(x, y, fit, row.Index)
        found = term.coefficient
        assert (found.value, found.low, found.high, term.p) == pytest.approx(
            (row.coef, row.profile_lower95, row.profile_upper95, row.p_penalised_lr), abs=1e-5
        )


def flower_distances(read, third=Scale.NOMINAL):
    values = read("gower_pam/flower").to_numpy(float)
    scales = [Scale.NOMINAL, Scale.NOMINAL, third, Scale.NOMINAL, *[Scale.INTERVAL] * 4]
    return Gower.fit(values, scales, np.ones(8)).distances(values, values)


@pytest.mark.parametrize(
    ("name", "third"), [("default", Scale.NOMINAL), ("asymm_V3", Scale.PRESENCE)]
)
def test_gower_matches_daisy(read, name, third):
    expected = read(f"gower_pam/expected_gower_{name}")
    np.testing.assert_allclose(flower_distances(read, third), expected, atol=1e-9)


def test_pam_matches_cluster(read):
    distances = flower_distances(read)
    for row in read("gower_pam/expected_pam").itertuples():
        medoids = pam(distances, row.k)
        labels = distances[medoids].argmin(0)
        assert set(medoids + 1) == set(map(int, row.medoids_1based.split()))
        assert (pd.factorize(labels)[0] + 1).tolist() == list(map(int, row.clustering.split()))
        assert distances[medoids].min(0).mean() == pytest.approx(row.objective_swap)
        width = silhouette_score(distances, labels, metric="precomputed")
        assert width == pytest.approx(row.avg_silhouette)


@pytest.mark.parametrize("name", ["r_case1_results", "r_simple_binary_dca_result_df"])
def test_decision_curves_match_dcurves(read, name):
    data, expected = read("decision_curve/df_binary"), read(f"decision_curve/{name}")
    data, expected = data.assign(all=1.0, none=0.0), expected[expected.threshold > 0]
    age = data[["age"]].to_numpy()
    data["age"] = fit_ridge(age, data.cancer, penalty=0).probability(age)
    assert expected.variable.nunique() == 3
    for variable, rows in expected.groupby("variable"):
        found = net_benefit(
            data.cancer.to_numpy(), data[variable].to_numpy(), rows.threshold.to_numpy()
        )
        np.testing.assert_allclose(found, rows.net_benefit, atol=1e-9)
    everyone = expected[expected.variable == "all"].net_benefit[: len(DECISION_THRESHOLDS)]
    np.testing.assert_allclose(treat_all(data.cancer.mean()), everyone, atol=1e-9)
