import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import AdaBoostClassifier, ExtraTreesClassifier, RandomForestClassifier
from sklearn.metrics import adjusted_rand_score
from sklearn.tree import DecisionTreeClassifier

from dermdesk.stats import clustering
from dermdesk.stats.conformal import ConformalLimits, held_out_sets
from dermdesk.stats.firth import fit_firth
from dermdesk.stats.gower import Gower, Scale
from dermdesk.stats.groups import Count, odds_ratio, proportions_p
from dermdesk.stats.logistic import logit, sigmoid
from dermdesk.stats.performance import compare_models
from dermdesk.stats.recalibration import assess_calibration
from dermdesk.stats.resampling import bootstrap_rows, permuted, stratified_folds, subsample
from dermdesk.stats.standardise import Standardiser
from dermdesk.stats.stump import best_split
from dermdesk.stats.tree_ensembles import adaboost_probability, forest, forest_probability

seeds = st.integers(0, 10_000)


def sample(seed, rows=80):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 4))
    return x, 1.0 * (rng.random(rows) < sigmoid(1.5 * x[:, 0] - 0.5)), rng


@pytest.mark.parametrize(
    ("positive", "negative", "ratio", "p"),
    [(19, 20, 9.5, 0), (10, 3, 13.1, 0), (15, 12, 6.8, 0), (5, 2, 7.1, 0.025), (4, 3, 3.5, 0.190)],
)
def test_the_papers_counts(positive, negative, ratio, p):
    groups = [Count(positive, 22), Count(negative, 50)]
    assert round(odds_ratio(*groups).value, 1) == ratio
    assert proportions_p(groups) == pytest.approx(p, abs=0.001)


def test_unknowns_take_the_median_or_the_mode():
    values = np.array([[1, 2], [2, 2], [4, 3], [9, 4], [np.nan, 5], [np.nan, np.nan]])
    assert Standardiser.fit(values, [1]).fill.tolist() == [3, 2]
    both = Standardiser.fit(np.stack([values, values + 1]), [1])
    assert both.fill.tolist() == [[3, 2], [4, 3]]


def test_firth_is_finite_under_separation_and_batches_agree():
    x, y, _ = sample(0, 30)
    separated, constant = x.copy(), x.copy()
    separated[:, 0], constant[:, 1] = y, 0
    designs = np.stack([x, separated, constant])
    batch = fit_firth(designs, y).model.terms
    assert np.abs(batch).max() < 10
    np.testing.assert_allclose(batch, [fit_firth(d, y).model.terms for d in designs], atol=1e-6)


@given(seeds)
def test_the_split_is_a_gini_stumps(seed):
    x, y, _ = sample(seed)
    score = x[:, 0].round(1)

    def impurity(cut):
        return sum(side.sum() * y[side].var() for side in (score <= cut, score > cut))

    theirs = DecisionTreeClassifier(max_depth=1).fit(score[:, None], y).tree_.threshold[0]
    assert impurity(best_split(score, y)) == pytest.approx(impurity(theirs))


def test_the_ensembles_are_scikit_learns():
    x, y, _ = sample(3, 200)
    boosted = AdaBoostClassifier(n_estimators=20, learning_rate=0.5).fit(x, y).predict_proba(x)
    np.testing.assert_allclose(adaboost_probability(x, y, x, 20, 0), boosted[:, 1], atol=1e-9)
    for extra, kind in (False, RandomForestClassifier), (True, ExtraTreesClassifier):
        theirs = kind(150, max_depth=3, min_samples_leaf=5, random_state=0).fit(x, y)
        ours = forest_probability(forest(x, y, 150, 0, extra), x)
        assert np.abs(ours - theirs.predict_proba(x)[:, 1]).mean() < 0.03


@given(seeds, st.integers(20, 90))
def test_a_held_out_set_is_the_set_calibrated_on_everyone_else(seed, rows):
    x, y, _ = sample(seed, rows)
    probability = sigmoid(x[:, 0]).round(1)
    sets = held_out_sets(y, probability)
    for row in range(0, rows, 7):
        limits = ConformalLimits.fit(np.delete(y, row), np.delete(probability, row))
        assert (limits.sets(probability[[row]])[0] == sets[row]).all()
    assert sets[y == 1, 1].mean() >= 0.9
    assert sets[y == 0, 0].mean() >= 0.9


def test_calibration_finds_a_shift_and_overconfidence():
    x, y, _ = sample(1, 20_000)
    true = sigmoid(1.5 * x[:, 0] - 0.5)
    right, bold = assess_calibration(y, true), assess_calibration(y, sigmoid(2 * logit(true)))
    assert (right.intercept.value, right.slope.value) == pytest.approx((0, 1), abs=0.05)
    assert right.ici < 0.01
    assert bold.slope.value == pytest.approx(0.5, abs=0.03)
    assert bold.ici == pytest.approx(np.abs(sigmoid(2 * logit(true)) - true).mean(), abs=0.01)
    shifted = assess_calibration(y, sigmoid(logit(true) + 1))
    assert shifted.intercept.value == pytest.approx(-1, abs=0.05)


def test_nri_idi_and_brier_by_hand():
    y = np.array([1.0, 1, 1, 0, 0, 0])
    models = {"old": np.full(6, 0.5), "new": np.array([0.8, 0.6, 0.4, 0.2, 0.5, 0.2])}
    gap = compare_models(y, models, "old", 0.5, 20, np.random.default_rng(0))[
        "new"
    ].against_reference
    assert gap.nri.value == pytest.approx(1 / 3 + 2 / 3)
    assert gap.idi.value == pytest.approx(0.1 + 0.2)
    assert gap.brier.value == pytest.approx(0.89 / 6 - 0.25)


@given(seeds)
def test_resampling_keeps_the_classes(seed):
    _, y, rng = sample(seed, 400)
    folds = stratified_folds(y, 5, rng)
    assert np.ptp(np.bincount(folds, y)) <= 1
    assert (y[bootstrap_rows(y, 3, rng)] == y).all()
    for shuffled in permuted(y, folds, 2, rng):
        assert (np.bincount(folds, shuffled) == np.bincount(folds, y)).all()
        assert (shuffled != y).any()
    assert y[subsample(y, 200, rng)].mean() == pytest.approx(y.mean(), abs=0.01)


@settings(max_examples=10)
@given(seeds)
def test_every_method_finds_two_plain_groups(seed):
    rng = np.random.default_rng(seed)
    truth = np.arange(40) % 2
    numbers = rng.normal(size=(40, 3)) + 8 * truth[:, None]
    values = np.c_[numbers, truth]
    gower = Gower.fit(values, [Scale.INTERVAL] * 3 + [Scale.NOMINAL], np.ones(4))
    distances = gower.distances(values, values)
    for labels in (
        clustering.ward(distances, 2),
        distances[clustering.pam(distances, 2)].argmin(0),
        clustering.k_prototypes(numbers, truth[:, None], 2, rng),
        clustering.principal_coordinates(distances)[:, 0] > 0,
    ):
        assert adjusted_rand_score(truth, labels) == 1
    assert clustering.bootstrap_jaccard(truth, lambda rows: 1 - truth[rows], 5, rng) == {0: 1, 1: 1}
    assert max(clustering.bootstrap_jaccard(truth, lambda rows: rows // 20, 5, rng).values()) < 0.6
