import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from dermdesk.stats.calibration import expected_calibration_error
from dermdesk.stats.discrimination import delong_test, ranking_areas, roc_auc, roc_curve
from dermdesk.stats.estimate import wilson
from dermdesk.stats.threshold import threshold_metrics


def test_delong_matches_proc(reference_data):
    folder = reference_data / "statistics" / "delong"
    data = pd.read_csv(folder / "aSAH.csv")
    poor = data.outcome == "Poor"
    for row in pd.read_csv(folder / "expected_auc.csv").itertuples():
        area = roc_auc(poor, data[row.marker])
        assert (area.value, area.low, area.high) == pytest.approx(
            (row.auc, row.lower95, row.upper95), abs=1e-9
        )
    for row in pd.read_csv(folder / "expected_paired_tests.csv").itertuples():
        difference, p = delong_test(poor, data[row.a], data[row.b])
        assert (difference.low, difference.high, p) == pytest.approx(
            (row.diff_lower95, row.diff_upper95, row.p), abs=1e-9
        )


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5), st.integers(1, 3)), max_size=30))
def test_areas_agree_with_scikit_learn_under_ties_and_weights(rows):
    y, score, weights = np.array([*rows, (1, 2, 1), (0, 3, 1)]).T
    area, precision = ranking_areas(y, score, weights)
    assert area == pytest.approx(metrics.roc_auc_score(y, score, sample_weight=weights))
    assert precision == pytest.approx(
        metrics.average_precision_score(y, score, sample_weight=weights)
    )
    curve = roc_curve(y, score)
    assert np.trapezoid(curve.sensitivity, curve.false_positive_rate) == pytest.approx(
        roc_auc(y, score).value
    )


def test_one_class_has_no_auc():
    assert math.isnan(roc_auc([1, 1], [0.2, 0.3]).value)


def test_the_papers_rule():
    rule = threshold_metrics([1] * 22 + [0] * 50, [1] * 33 + [0] * 39)
    for found, printed in (
        (rule.specificity, (0.780, 0.648, 0.872)),
        (rule.ppv, (0.667, 0.496, 0.802)),
    ):
        assert (found.value, found.low, found.high) == pytest.approx(printed, abs=5e-4)
    assert (rule.f1, rule.mcc) == pytest.approx((0.800, 0.721), abs=5e-4)


@given(st.integers(0, 50), st.integers(0, 50))
def test_wilson_holds_its_proportion(successes, failures):
    share = wilson(successes, successes + failures)
    assert 0 <= share.low <= share.value <= share.high <= 1 or successes + failures == 0


def test_calibration_error_weighs_cases():
    assert expected_calibration_error([1, 0], [0.25, 0.25]) == pytest.approx(0.25)
    assert expected_calibration_error([1, 0], [0.25, 0.25], weights=[1, 3]) == pytest.approx(0)
