"""Calibrate the labels, and the checklist probability that comes from them."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from dermdesk.checklist.weighted import Curve, WeightedChecklist
from dermdesk.inference.readout import Linear
from dermdesk.stats.logistic import fit_ridge, sigmoid
from training.calibration.linear import SEEN, correction, fittable, platt

_PATTERNS = 24


def calibrate_labels(
    logits: np.ndarray, summaries: np.ndarray, truth: np.ndarray, folds: np.ndarray
) -> tuple[Linear, np.ndarray]:
    """The step that corrects and calibrates `logits`, and each case's held-out probabilities."""
    known, columns = ~np.isnan(truth), range(truth.shape[1])

    def fit(x: np.ndarray, rows: np.ndarray, penalty: float) -> np.ndarray:
        terms = np.zeros((x.shape[1] + 1, len(columns)))
        for j in columns:
            if fittable(truth[own := rows & known[:, j], j]):
                terms[:, j] = fit_ridge(x[own], truth[own, j], penalty, offset=logits[own, j]).terms
        return terms

    def calibration(added: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return platt((logits + added)[rows], truth[rows])

    def loss(added: np.ndarray, rows: np.ndarray) -> float:
        slopes, intercepts = calibration(added, rows)
        z = (slopes * (logits + added) + intercepts)[rows]
        return float(np.nansum(np.logaddexp(0, z) - truth[rows] * z))

    step, added = correction(summaries, folds, len(columns), fit, loss)
    slopes, intercepts = calibration(added, folds != SEEN)
    scaling = Linear(slopes, np.zeros_like(step.weights), intercepts)
    return step.then(scaling), sigmoid(slopes * (logits + added) + intercepts)


def calibrate_checklist(
    checklist: WeightedChecklist, probabilities: np.ndarray, truth: np.ndarray, melanoma: np.ndarray
) -> WeightedChecklist:
    """Fit both curves at once, on cases with none, all and random parts of the criteria confirmed.

    A confirmed "present" never counts for less than the model's surest answer, and a confirmed
    "absent" never for more than its lowest: a click always moves the probability its own way.
    """
    weights = np.array(list(checklist.weights.values()))
    random = np.random.default_rng(0)
    shares = np.r_[[0.0, 1.0] * (_PATTERNS // 3), random.random(_PATTERNS // 3)]
    confirmed = (random.random((_PATTERNS, *truth.shape)) < shares[:, None, None]) & ~np.isnan(
        truth
    )
    answers = np.nan_to_num(truth)
    values = np.where(confirmed, answers, probabilities)
    # The predicted curve's bias and scale, and how far a confirmed no and yes reach beyond it.
    columns = (
        np.ones_like(values) / weights.sum(),
        values,
        confirmed * (answers - 1),
        confirmed * answers,
    )
    x = np.stack([column @ weights for column in columns], axis=-1).reshape(-1, 4)
    y = np.tile(melanoma, _PATTERNS)

    def objective(terms: np.ndarray) -> tuple[float, np.ndarray]:
        z = x @ terms
        return float(np.mean(np.logaddexp(0, z) - y * z)), x.T @ (sigmoid(z) - y) / len(y)

    bounds = [(-15, 15), (0.01, 3), (0, 3), (0, 3)]
    start = np.array([-3, 0.8, 0, 0])
    bias, scale, lower, higher = minimize(objective, start, jac=True, bounds=bounds).x.tolist()
    return replace(
        checklist,
        predicted=Curve(scale, bias),
        confirmed=Curve(scale + lower + higher, bias - lower * float(weights.sum())),
    )
