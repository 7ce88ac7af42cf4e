"""Ridge logistic regression by Newton's method, for one outcome or thousands at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

_MOST_STEPS = 200
# Newton's error is about the square of its last step.
_LAST_STEP = 1e-3
# A whole Newton step lowers the logistic loss whenever no log-odds moves further than this.
_SAFE_STEP = 1.7


def sigmoid(log_odds: ArrayLike) -> np.ndarray:
    return 1 / (1 + np.exp(np.minimum(-np.asarray(log_odds), 700)))


def logit(probability: ArrayLike) -> np.ndarray:
    clipped = np.clip(np.asarray(probability, float), 1e-9, 1 - 1e-9)
    return np.log(clipped / (1 - clipped))


def with_intercept(x: np.ndarray) -> np.ndarray:
    return np.concatenate([np.ones((*x.shape[:-1], 1)), x], axis=-1)


@dataclass(frozen=True)
class LinearModel:
    """`terms` is the intercept, then the coefficients; a batch of models has a row for each."""

    terms: np.ndarray

    @property
    def intercept(self) -> np.ndarray:
        return self.terms[..., 0]

    @property
    def coefficients(self) -> np.ndarray:
        return self.terms[..., 1:]

    def log_odds(self, x: np.ndarray) -> np.ndarray:
        if x.ndim == 3:
            return self.terms[:, :1] + np.einsum("bnp,bp->bn", x, self.coefficients)
        return self.terms[..., :1] + self.coefficients @ x.T

    def probability(self, x: np.ndarray) -> np.ndarray:
        return sigmoid(self.log_odds(x))


def fit_ridge(
    x: ArrayLike,
    outcome: ArrayLike,
    penalty: float = 1.0,
    weights: ArrayLike | None = None,
    *,
    offset: ArrayLike = 0.0,
    start: np.ndarray | None = None,
) -> LinearModel:
    """Minimise the summed log loss plus `penalty` / 2 × the squared coefficients.

    That is scikit-learn's model with C = 1 / penalty: the intercept is free, and `x` is used as
    given. Outcomes may be soft. An `outcome` of shape (b, n) fits b models at once, on one `x`
    (n, p) or each on its own (b, n, p). `start` (terms) saves steps and changes no result.
    """
    design, y = with_intercept(np.asarray(x, float)), np.asarray(outcome, float)
    size = design.shape[-1]
    case_weights = None if weights is None else np.asarray(weights, float)
    ridge = _ridge(size, penalty)
    terms = np.zeros((*y.shape[:-1], size)) + (0 if start is None else start)
    products = _Products(design, batched=y.ndim > 1)

    def loss(terms: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
        each = np.log1p(np.exp(-np.abs(log_odds))) + np.maximum(log_odds, 0) - y * log_odds
        if case_weights is not None:
            each *= case_weights
        return each.sum(-1, keepdims=True) + (ridge * terms**2).sum(-1, keepdims=True) / 2

    log_odds = products.times(terms) + offset
    for _ in range(_MOST_STEPS):
        fitted = sigmoid(log_odds)
        residual, curvature = y - fitted, fitted * (1 - fitted)
        if case_weights is not None:
            residual *= case_weights
            curvature *= case_weights
        gradient = products.weighted_sum(residual) - ridge * terms
        hessian = products.weighted_gram(curvature) + np.diag(ridge)
        step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        move = products.times(step)
        furthest = np.abs(move).max(axis=-1, keepdims=True)
        if furthest.max() > _SAFE_STEP:
            share, before = np.ones_like(furthest), loss(terms, log_odds)
            while (unsafe := share * furthest > _SAFE_STEP).any():
                worse = unsafe & (loss(terms + share * step, log_odds + share * move) > before)
                if not worse.any():
                    break
                share[worse] /= 2
            step *= share
            move *= share
        terms += step
        log_odds += move
        if furthest.max() < _LAST_STEP:
            break
    return LinearModel(terms)


def covariance(
    x: np.ndarray, model: LinearModel, penalty: float, offset: ArrayLike = 0.0
) -> np.ndarray:
    """Of one model's terms, from the curvature of its penalised loss."""
    design, fitted = with_intercept(x), sigmoid(model.log_odds(x) + offset)
    information = (design.T * (fitted * (1 - fitted))) @ design
    return np.linalg.inv(information + np.diag(_ridge(design.shape[1], penalty)))


def _ridge(size: int, penalty: float) -> np.ndarray:
    # The trace on every term keeps constant columns and one-class outcomes solvable.
    return np.where(np.arange(size) > 0, penalty, 0.0) + 1e-10


class _Products:
    """Newton's three products with the design, each as a single matrix multiplication."""

    def __init__(self, design: np.ndarray, batched: bool) -> None:
        self._design = design
        self._transposed = np.ascontiguousarray(design.swapaxes(-1, -2))
        self._pairs = None
        if batched and design.ndim == 2:
            self._pairs = (design[:, :, None] * design[:, None, :]).reshape(len(design), -1)

    def times(self, terms: np.ndarray) -> np.ndarray:
        if self._design.ndim == 2:
            return terms @ self._transposed
        return (terms[:, None] @ self._transposed)[:, 0]

    def weighted_sum(self, weights: np.ndarray) -> np.ndarray:
        if self._design.ndim == 2:
            return weights @ self._design
        return (self._transposed @ weights[..., None])[..., 0]

    def weighted_gram(self, weights: np.ndarray) -> np.ndarray:
        if self._pairs is None:
            return (self._transposed * weights[..., None, :]) @ self._design
        size = self._design.shape[-1]
        return (weights @ self._pairs).reshape(-1, size, size)
