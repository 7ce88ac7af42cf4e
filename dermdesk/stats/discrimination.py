"""How well a score separates cases (outcome 1) from controls. A higher score points to a case."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dermdesk.stats.estimate import Estimate, normal_estimate, normal_p


@dataclass(frozen=True)
class RocCurve:
    """From (0, 0) to (1, 1). A point calls `score >= threshold` positive."""

    false_positive_rate: np.ndarray
    sensitivity: np.ndarray
    thresholds: np.ndarray


def roc_auc(outcome: ArrayLike, score: ArrayLike) -> Estimate:
    """The area under the ROC curve with DeLong's interval. NaN when a class is absent."""
    cases, controls = _placements(outcome, score)
    if not len(cases) or not len(controls):
        return Estimate(math.nan)
    area = normal_estimate(cases.mean(), _error(cases, controls))
    return Estimate(area.value, float(np.clip(area.low, 0, 1)), float(np.clip(area.high, 0, 1)))


def delong_test(outcome: ArrayLike, first: ArrayLike, second: ArrayLike) -> tuple[Estimate, float]:
    """The first score's AUC less the second's on the same patients, and its two-sided p."""
    cases, controls = (
        a - b
        for a, b in zip(_placements(outcome, first), _placements(outcome, second), strict=True)
    )
    difference, error = cases.mean(), _error(cases, controls)
    return normal_estimate(difference, error), normal_p(difference, error)


def roc_curve(outcome: ArrayLike, score: ArrayLike) -> RocCurve:
    """Needs both classes."""
    thresholds, cases, controls = _tally(outcome, score, np.ones(np.shape(score)))
    return RocCurve(
        np.r_[0, controls / controls[-1]], np.r_[0, cases / cases[-1]], np.r_[np.inf, thresholds]
    )


def ranking_areas(
    outcome: ArrayLike, score: ArrayLike, weights: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """ROC AUC and average precision for each row of case weights, from a single sort."""
    _, cases, controls = _tally(outcome, score, np.asarray(weights, float))
    new_cases = np.diff(cases, prepend=0) / cases[..., -1:]
    beaten = 1 - (controls - np.diff(controls, prepend=0) / 2) / controls[..., -1:]
    precision = cases / np.maximum(cases + controls, 1e-300)
    return (new_cases * beaten).sum(-1), (new_cases * precision).sum(-1)


def _tally(
    outcome: ArrayLike, score: ArrayLike, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct scores, highest first, and the cases and controls at or above each."""
    scores = np.asarray(score, float)
    order = np.argsort(-scores)
    scores, is_case, weights = scores[order], np.asarray(outcome, bool)[order], weights[..., order]
    last_of_tie = np.r_[scores[1:] != scores[:-1], True]
    return (
        scores[last_of_tie],
        np.cumsum(weights * is_case, axis=-1)[..., last_of_tie],
        np.cumsum(weights * ~is_case, axis=-1)[..., last_of_tie],
    )


def share_below(reference: np.ndarray, values: ArrayLike) -> np.ndarray:
    """The share of the sorted `reference` under each value, a tie counting half."""
    under = np.searchsorted(reference, values, "left") + np.searchsorted(reference, values, "right")
    return under / (2 * max(len(reference), 1))


def _placements(outcome: ArrayLike, score: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    is_case, scores = np.asarray(outcome, bool), np.asarray(score, float)
    cases, controls = scores[is_case], scores[~is_case]
    return share_below(np.sort(controls), cases), 1 - share_below(np.sort(cases), controls)


def _error(cases: np.ndarray, controls: np.ndarray) -> float:
    if min(len(cases), len(controls)) < 2:
        return math.nan
    return math.sqrt(cases.var(ddof=1) / len(cases) + controls.var(ddof=1) / len(controls))
