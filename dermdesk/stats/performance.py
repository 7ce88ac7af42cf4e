"""How good several models' predictions are on the same patients, and against one reference."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from dermdesk.stats.calibration import CalibrationCurve, calibration_curve
from dermdesk.stats.decision_curve import net_benefit
from dermdesk.stats.discrimination import RocCurve, delong_test, ranking_areas, roc_auc, roc_curve
from dermdesk.stats.estimate import Estimate, normal_estimate, normal_p, percentile_estimate
from dermdesk.stats.recalibration import Calibration, assess_calibration
from dermdesk.stats.resampling import batches, bootstrap_rows
from dermdesk.stats.threshold import ThresholdMetrics, threshold_metrics

DECISION_THRESHOLDS = np.arange(1, 61) / 100
QUOTED_THRESHOLDS = (10, 20, 30, 40, 50)
_WEIGHTS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Difference:
    """A model less the reference."""

    auc: Estimate
    delong_p: float
    pr_auc: Estimate
    brier: Estimate
    nri: Estimate
    nri_p: float
    idi: Estimate
    idi_p: float


@dataclass(frozen=True)
class Curves:
    roc: RocCurve
    calibration: CalibrationCurve
    # At `DECISION_THRESHOLDS`.
    net_benefit: np.ndarray


@dataclass(frozen=True)
class Performance:
    patients: int
    auc: Estimate
    pr_auc: Estimate
    brier: Estimate
    calibration: Calibration
    threshold: float
    at_threshold: ThresholdMetrics
    # By threshold in percent.
    net_benefit: dict[int, float]
    against_reference: Difference | None
    curves: Curves


def compare_models(
    outcome: np.ndarray,
    predictions: Mapping[str, np.ndarray],
    reference: str,
    threshold: float,
    samples: int,
    rng: np.random.Generator,
) -> dict[str, Performance]:
    """Needs two of each class. PR-AUC's intervals come from `samples` bootstrap samples."""
    base, precisions = predictions[reference], _precisions(outcome, predictions, samples, rng)
    base_errors = (base - outcome) ** 2
    found = {}
    for name, probability in predictions.items():
        errors, difference = (probability - outcome) ** 2, None
        if name != reference:
            gain, shift = precisions[name] - precisions[reference], probability - base
            difference = Difference(
                *delong_test(outcome, probability, base),
                percentile_estimate(gain[0], gain[1:]),
                _mean(errors - base_errors),
                *_cases_less_controls(outcome, np.sign(shift.round(9))),
                *_cases_less_controls(outcome, shift),
            )
        benefit = net_benefit(outcome, probability, DECISION_THRESHOLDS)
        bins = int(np.clip(len(outcome) // 15, 3, 10))
        found[name] = Performance(
            patients=len(outcome),
            auc=roc_auc(outcome, probability),
            pr_auc=percentile_estimate(precisions[name][0], precisions[name][1:]),
            brier=_mean(errors, floor=0),
            calibration=assess_calibration(outcome, probability),
            threshold=threshold,
            at_threshold=threshold_metrics(outcome, probability >= threshold),
            net_benefit={percent: float(benefit[percent - 1]) for percent in QUOTED_THRESHOLDS},
            against_reference=difference,
            curves=Curves(
                roc_curve(outcome, probability),
                calibration_curve(outcome, probability, bins, quantiles=True),
                benefit,
            ),
        )
    return found


def treat_all(prevalence: float) -> np.ndarray:
    """The net benefit of acting on everyone, at `DECISION_THRESHOLDS`."""
    return prevalence - (1 - prevalence) * DECISION_THRESHOLDS / (1 - DECISION_THRESHOLDS)


def _precisions(
    outcome: np.ndarray,
    predictions: Mapping[str, np.ndarray],
    samples: int,
    rng: np.random.Generator,
) -> dict[str, np.ndarray]:
    """Each model's average precision: on the patients as they are, then on each sample."""
    size = len(outcome)
    found = {
        name: [ranking_areas(outcome, p, np.ones((1, size)))[1]] for name, p in predictions.items()
    }
    for part in batches(samples, _WEIGHTS_AT_ONCE // size):
        drawn = bootstrap_rows(outcome, part.stop - part.start, rng)
        weights = np.array([np.bincount(rows, minlength=size) for rows in drawn], float)
        for name, probability in predictions.items():
            found[name].append(ranking_areas(outcome, probability, weights)[1])
    return {name: np.concatenate(parts) for name, parts in found.items()}


def _mean(values: np.ndarray, floor: float = -math.inf) -> Estimate:
    mean = normal_estimate(values.mean(), values.std(ddof=1) / math.sqrt(len(values)))
    return Estimate(mean.value, max(mean.low, floor), mean.high)


def _cases_less_controls(outcome: np.ndarray, change: np.ndarray) -> tuple[Estimate, float]:
    """Of each prediction's direction of change, the continuous NRI; of its size, the IDI."""
    cases, controls = change[outcome == 1], change[outcome == 0]
    gap = cases.mean() - controls.mean()
    error = math.sqrt(cases.var(ddof=1) / len(cases) + controls.var(ddof=1) / len(controls))
    return normal_estimate(gap, error), normal_p(gap, error)
