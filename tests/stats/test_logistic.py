import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from dermdesk.stats.logistic import fit_ridge, sigmoid


def sample(seed, rows=60, columns=4):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, columns))
    return x, rng.random(rows) < sigmoid(2 * x[:, 0] - 0.5), rng


@given(st.integers(0, 1000), st.sampled_from([0.01, 1.0, 30.0]))
def test_ridge_is_scikit_learns_model(seed, penalty):
    x, y, rng = sample(seed)
    weights = rng.random(len(y)) * 3
    theirs = LogisticRegression(alpha=penalty, solver="newton-cholesky", tol=1e-10)
    theirs.fit(x, y, sample_weight=weights)
    ours = fit_ridge(x, y, penalty, weights)
    np.testing.assert_allclose(ours.probability(x), theirs.predict_proba(x)[:, 1], atol=1e-6)


def test_a_batch_gives_each_models_own_fit():
    x, y, rng = sample(1)
    outcomes = np.array([rng.permutation(y) for _ in range(5)])
    designs = x + rng.normal(size=(5, *x.shape))
    for row, outcome in enumerate(outcomes):
        for batch, own in ((x, x), (designs, designs[row])):
            np.testing.assert_allclose(
                fit_ridge(batch, outcomes).probability(batch)[row],
                fit_ridge(own, outcome).probability(own),
                atol=1e-7,
            )


def test_separation_an_outlier_and_a_bad_start_reach_the_same_optimum():
    x = np.r_[np.linspace(-1, 1, 30), 500][:, None]
    y = x[:, 0] > 0
    cold, far = fit_ridge(x, y), fit_ridge(x, y, start=np.array([9.0, -9.0]))
    np.testing.assert_allclose(cold.terms, far.terms, atol=1e-6)
    assert abs((y - cold.probability(x)) @ x[:, 0] - cold.coefficients[0]) < 1e-6
