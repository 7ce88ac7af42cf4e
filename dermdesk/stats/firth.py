"""Firth's bias-reduced logistic regression, with profile-likelihood intervals."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from dermdesk.stats.estimate import Z95, Estimate, normal_p
from dermdesk.stats.logistic import LinearModel, sigmoid, with_intercept

_MOST_STEPS = 200
_LONGEST_MOVE = 5.0
# Leaves a constant or repeated column with a coefficient of about zero, not with an error.
_TRACE = 1e-8


@dataclass(frozen=True)
class FirthFit:
    model: LinearModel
    errors: np.ndarray
    # Penalised.
    log_likelihood: np.ndarray


@dataclass(frozen=True)
class FirthTerm:
    coefficient: Estimate
    # From the penalised likelihood ratio.
    p: float


def fit_firth(
    x: np.ndarray,
    outcome: np.ndarray,
    *,
    start: np.ndarray | None = None,
    held: int | None = None,
    tolerance: float = 1e-7,
) -> FirthFit:
    """`x` is (n, p), or (b, n, p) for b fits. Term number `held` stays at its `start`."""
    rows, size = x.shape[-2], x.shape[-1] + 1
    design = np.ascontiguousarray(with_intercept(x).reshape(-1, rows, size).swapaxes(1, 2))
    y = np.broadcast_to(outcome, (len(design), rows))
    terms = np.zeros((len(design), size)) + (0 if start is None else start)
    free = [term for term in range(size) if term != held]
    step, errors = np.zeros((2, *terms.shape))
    best, active = np.full(len(design), -np.inf), np.arange(len(design))
    for _ in range(_MOST_STEPS):
        tried = terms[active] + step[active]
        likelihood, score, curvature = _evaluate(design, y, tried)
        better = likelihood >= best[active] - 1e-11 * rows
        kept = active[better]
        terms[kept], best[kept] = tried[better], likelihood[better]
        curvature, score = curvature[better], score[better]
        errors[kept] = np.sqrt(np.abs(np.linalg.inv(curvature).diagonal(axis1=1, axis2=2)))
        step[active[~better]] /= 2
        newton = np.linalg.solve(curvature[:, free][:, :, free], score[:, free, None])
        step[np.ix_(kept, free)] = newton[..., 0]
        move = np.abs(step[active, None] @ design).max(axis=(1, 2))
        step[active] *= (_LONGEST_MOVE / np.maximum(move, _LONGEST_MOVE))[:, None]
        if not (going := move > tolerance).any():
            break
        if not going.all():
            active, design, y = active[going], design[going], y[going]
    shape = x.shape[:-2]
    return FirthFit(
        LinearModel(terms.reshape(*shape, size)), errors.reshape(*shape, size), best.reshape(shape)
    )


def profile_term(x: np.ndarray, outcome: np.ndarray, fit: FirthFit, term: int) -> FirthTerm:
    """Term 0 is the intercept."""
    estimate, error = fit.model.terms[term], fit.errors[term]
    means = np.r_[0, x.mean(0)]

    def signed_root(value: float) -> float:
        start = fit.model.terms.copy()
        start[0] -= (value - estimate) * means[term]
        start[term] = value
        held = fit_firth(x, outcome, start=start, held=term, tolerance=1e-5)
        return math.sqrt(max(2 * float(fit.log_likelihood - held.log_likelihood), 0))

    def limit(side: int) -> float:
        near, far = 0.0, 1.1 * Z95 * error
        while signed_root(estimate + side * far) < Z95:
            near, far = far, 2 * far
            if far > 200 * error:
                return side * math.inf
        reach = brentq(
            lambda d: signed_root(estimate + side * d) - Z95, near, far, xtol=1e-6 * error
        )
        return float(estimate + side * reach)

    return FirthTerm(Estimate(float(estimate), limit(-1), limit(1)), normal_p(signed_root(0), 1))


def _evaluate(
    design: np.ndarray, y: np.ndarray, terms: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The penalised log-likelihood, its gradient, and a curvature to step by."""
    log_odds = (terms[:, None] @ design)[:, 0]
    fitted = sigmoid(log_odds)
    weighted = design * (fitted * (1 - fitted))[:, None]
    trace = _TRACE * np.eye(design.shape[1])
    information = weighted @ design.swapaxes(1, 2) + trace
    leverage = np.einsum("bpn,bpn->bn", np.linalg.inv(information) @ design, weighted)
    softplus = np.log1p(np.exp(-np.abs(log_odds))) + np.maximum(log_odds, 0)
    likelihood = (y * log_odds - softplus).sum(1) + np.linalg.slogdet(information)[1] / 2
    score = (design @ (y - fitted + leverage * (0.5 - fitted))[..., None])[..., 0]
    weighted *= (1 + leverage)[:, None]
    return likelihood, score, weighted @ design.swapaxes(1, 2) + trace
