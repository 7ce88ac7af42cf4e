"""Linear fits on a network's outputs. Each shrinks towards leaving them as they are."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from sklearn.utils.extmath import randomized_svd

from dermdesk.inference.readout import Linear, softmax
from dermdesk.stats.logistic import fit_ridge

# A label needs this many cases with it and without it before anything is fitted to it.
FEWEST = 5
# Of the cases that the network was trained on. They help a fit, and are never predicted.
SEEN = -1

_COMPONENTS = 192
# For components scaled to a total variance of 1. Infinity leaves the network's logits alone.
_PENALTIES = (np.inf, 3.0, 1.0, 0.3, 0.1, 0.03)
# The pull on a label's slope. The second expects labels' slopes to differ by about 0.15.
_TO_ONE, _TO_COMMON = 2.0, 45.0


@dataclass(frozen=True, eq=False)
class Components:
    """The main directions of a set of summaries."""

    centre: np.ndarray
    spread: np.ndarray
    basis: np.ndarray
    deviations: np.ndarray

    @staticmethod
    def of(summaries: np.ndarray, count: int = _COMPONENTS) -> Components:
        centre, spread = summaries.mean(axis=0), summaries.std(axis=0)
        # A feature that hardly varies here must not count for much when it does elsewhere.
        spread = spread + 0.1 * spread.mean() + 1e-6
        standard = ((summaries - centre) / spread).astype(np.float32)
        _, sizes, directions = randomized_svd(standard, min(count, *standard.shape), random_state=0)
        return Components(centre, spread, directions.T, sizes / len(summaries) ** 0.5)

    @property
    def _projection(self) -> np.ndarray:
        return self.basis / self.spread[:, None] / len(self.centre) ** 0.5

    def __call__(self, summaries: np.ndarray) -> np.ndarray:
        return (summaries - self.centre) @ self._projection

    def step(self, terms: np.ndarray) -> Linear:
        """`terms` are an intercept, then a row for each component."""
        weights = self._projection @ terms[1:]
        return Linear(np.ones(terms.shape[1]), weights, terms[0] - self.centre @ weights)


def correction(
    summaries: np.ndarray,
    folds: np.ndarray,
    outputs: int,
    fit: Callable[[np.ndarray, np.ndarray, float], np.ndarray],
    loss: Callable[[np.ndarray, np.ndarray], float],
) -> tuple[Linear, np.ndarray]:
    """A linear head to add to the logits, and what it adds to each case that it was not fitted on.

    `fit(x, rows, penalty)` gives terms; `loss(added, rows)` judges them. Cross-validation
    chooses the penalty, and may choose to add nothing.
    """
    components = Components.of(summaries)
    x, fresh = components(summaries), folds != SEEN

    def terms(rows: np.ndarray, penalty: float) -> np.ndarray:
        return np.zeros((x.shape[1] + 1, outputs)) if np.isinf(penalty) else fit(x, rows, penalty)

    best, least = (np.inf, np.zeros((len(x), outputs))), np.inf
    for penalty in _PENALTIES:
        added = np.zeros((len(x), outputs))
        for fold in np.unique(folds[fresh]):
            fitted = terms(folds != fold, penalty)
            added[folds == fold] = fitted[0] + x[folds == fold] @ fitted[1:]
        if (found := loss(added, fresh)) >= least:
            break
        best, least = (penalty, added), found
    return components.step(terms(np.ones(len(x), bool), best[0])), best[1]


def fittable(truth: np.ndarray) -> bool:
    return min((truth == 1).sum(), (truth == 0).sum()) >= FEWEST


def platt(logits: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The slopes and intercepts that calibrate each column's label. Slopes stay positive.

    A few hundred cases say little about one label's slope, so each shrinks towards their mean.
    """
    known = {j: ~np.isnan(own) for j, own in enumerate(truth.T) if fittable(own)}
    columns = {j: (logits[rows, j], truth[rows, j]) for j, rows in known.items()}

    def slope(z: np.ndarray, y: np.ndarray, start: float, penalty: float) -> float:
        fitted = fit_ridge(z[:, None], y, penalty, offset=start * z)
        return max(0.05, start + float(fitted.coefficients[0]))

    common = float(np.mean([slope(z, y, 1.0, _TO_ONE) for z, y in columns.values()] or [1.0]))
    terms = np.tile([[1.0], [0.0]], truth.shape[1])
    for j, (z, y) in columns.items():
        own = slope(z, y, common, _TO_COMMON)
        terms[:, j] = own, fit_ridge(np.empty((len(y), 0)), y, offset=own * z).intercept
    return terms


def fit_softmax(
    classes: np.ndarray,
    offset: np.ndarray,
    x: np.ndarray,
    penalty: float,
    logits: tuple[np.ndarray, ...] = (),
    start: tuple[float, ...] = (),
) -> tuple[np.ndarray, np.ndarray]:
    """For offset + x · weights + Σ share × logits: the weights, and the shares.

    The weights shrink towards 0, and the shares, which are never negative, towards `start`.
    """
    one_hot, shape = np.eye(offset.shape[1])[classes], (x.shape[1], offset.shape[1])
    stack = np.reshape(logits, (len(logits), *offset.shape))
    origin = np.r_[np.zeros(np.prod(shape)), start]
    split = len(origin) - len(start)

    def objective(terms: np.ndarray) -> tuple[float, np.ndarray]:
        joined = offset + x @ terms[:split].reshape(shape) + np.tensordot(terms[split:], stack, 1)
        residual, away = softmax(joined) - one_hot, terms - origin
        gradient = np.r_[(x.T @ residual).ravel(), (stack * residual).sum(axis=(1, 2))]
        return class_loss(joined, classes) + penalty * away @ away / 2, gradient + penalty * away

    bounds = [(None, None)] * split + [(0.0, None)] * len(start) if start else None
    terms = minimize(objective, origin, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-7).x
    return terms[:split].reshape(shape), terms[split:]


def class_loss(logits: np.ndarray, classes: np.ndarray) -> float:
    return float(-np.log(softmax(logits)[np.arange(len(classes)), classes] + 1e-12).sum())
