"""Whether predicted probabilities match observed rates."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class CalibrationCurve:
    """One entry for each bin that holds a case. `weight` is its size, or its summed weights."""

    predicted: np.ndarray
    observed: np.ndarray
    weight: np.ndarray


def calibration_curve(
    outcome: ArrayLike,
    probability: ArrayLike,
    bins: int = 10,
    weights: ArrayLike | None = None,
    *,
    quantiles: bool = False,
) -> CalibrationCurve:
    """Bins are equally wide or, with `quantiles`, equally full."""
    predicted = np.asarray(probability, float)
    case_weights = np.ones(len(predicted)) if weights is None else np.asarray(weights, float)
    edges = np.arange(1, bins) / bins
    place = np.searchsorted(np.quantile(predicted, edges) if quantiles else edges, predicted)
    weight = np.bincount(place, case_weights)
    used = weight > 0
    return CalibrationCurve(
        np.bincount(place, case_weights * predicted)[used] / weight[used],
        np.bincount(place, case_weights * np.asarray(outcome, float))[used] / weight[used],
        weight[used],
    )


def expected_calibration_error(
    outcome: ArrayLike, probability: ArrayLike, bins: int = 10, weights: ArrayLike | None = None
) -> float:
    curve = calibration_curve(outcome, probability, bins, weights)
    return float(np.average(np.abs(curve.observed - curve.predicted), weights=curve.weight))
