"""What a yes-or-no call gets right and wrong."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dermdesk.stats.estimate import Estimate, wilson


@dataclass(frozen=True)
class ThresholdMetrics:
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int
    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate
    npv: Estimate
    balanced_accuracy: float
    f1: float
    mcc: float


def threshold_metrics(outcome: ArrayLike, flagged: ArrayLike) -> ThresholdMetrics:
    """Proportions come with Wilson intervals. What has no denominator is NaN."""
    cells = 2 * np.asarray(outcome, bool) + np.asarray(flagged, bool)
    tn, fp, fn, tp = np.bincount(cells, minlength=4).tolist()
    sensitivity, specificity = wilson(tp, tp + fn), wilson(tn, tn + fp)
    margins = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
    return ThresholdMetrics(
        true_positives=tp,
        false_positives=fp,
        false_negatives=fn,
        true_negatives=tn,
        sensitivity=sensitivity,
        specificity=specificity,
        ppv=wilson(tp, tp + fp),
        npv=wilson(tn, tn + fn),
        balanced_accuracy=(sensitivity.value + specificity.value) / 2,
        f1=2 * tp / (2 * tp + fp + fn) if tp + fp + fn else math.nan,
        mcc=(tp * tn - fp * fn) / math.sqrt(margins) if margins else math.nan,
    )
