"""Calibration as regression: intercept, slope and the integrated calibration index."""

import math
from dataclasses import dataclass

import numpy as np

from dermdesk.stats.estimate import Estimate, normal_estimate
from dermdesk.stats.logistic import covariance, fit_ridge, logit

# Trees and naive Bayes say 0 and 1, whose log-odds would be all that a regression saw.
_SUREST = 1e-4
# Keeps a separated outcome's fit finite.
_PENALTY = 1e-4


@dataclass(frozen=True)
class Calibration:
    """Ideal: intercept 0, slope 1, ICI 0."""

    intercept: Estimate
    slope: Estimate
    ici: float


def assess_calibration(outcome: np.ndarray, probability: np.ndarray) -> Calibration:
    log_odds = logit(np.clip(probability, _SUREST, 1 - _SUREST))
    nothing = np.empty((len(outcome), 0))
    shift = fit_ridge(nothing, outcome, offset=log_odds)
    shift_error = math.sqrt(covariance(nothing, shift, 0, offset=log_odds)[0, 0])
    slope, smoothed = Estimate(math.nan), np.full(len(outcome), outcome.mean())
    if np.ptp(log_odds) > 1e-9:
        x = log_odds[:, None]
        line = fit_ridge(x, outcome, _PENALTY)
        error = math.sqrt(covariance(x, line, _PENALTY)[1, 1])
        slope = normal_estimate(line.coefficients[0], error)
        spline = _natural_spline(log_odds)
        smoothed = fit_ridge(spline, outcome, _PENALTY).probability(spline)
    return Calibration(
        normal_estimate(float(shift.intercept), shift_error),
        slope,
        float(np.abs(smoothed - probability).mean()),
    )


def _natural_spline(x: np.ndarray) -> np.ndarray:
    """A restricted cubic spline's basis, with knots at the 10th, 50th and 90th percentiles."""
    knots = np.percentile(x, [10, 50, 90])
    if np.diff(knots).min() < 1e-6:
        return x[:, None]
    first, middle, last = knots
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    mix = np.array([last - middle, first - last, middle - first]) / (last - middle)
    return np.column_stack([x, cubes @ mix / (last - first) ** 2])
