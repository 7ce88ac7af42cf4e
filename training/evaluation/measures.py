"""The figures of one set. Each is [value, low, high], or None where the set cannot give it."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from dermdesk.checklist.criteria import CRITERION_KEYS
from dermdesk.inference.diagnoses import CARCINOMAS, estimates
from dermdesk.inference.manifest import Manifest
from dermdesk.stats.calibration import expected_calibration_error
from dermdesk.stats.discrimination import roc_auc
from dermdesk.stats.estimate import Estimate, percentile_estimate, wilson
from dermdesk.stats.logistic import fit_ridge, logit, sigmoid
from dermdesk.stats.threshold import threshold_metrics
from training.evaluation.outcomes import Outcome, class_table, paired

Figure = list[float | None] | None

_RESAMPLES = 200
_SMALLEST_SUBGROUP = 20


def figure(estimate: Estimate) -> Figure:
    parts = estimate.value, estimate.low, estimate.high
    return None if math.isnan(parts[0]) else [None if math.isnan(p) else round(p, 4) for p in parts]


def share(answers: Sequence[object]) -> Figure:
    return figure(wilson(sum(map(bool, answers)), len(answers)))


def resampled(measure: Callable[[np.ndarray], float], cases: int) -> Figure:
    """`measure` takes the rows to use."""
    draws = np.random.default_rng(0).integers(cases, size=(_RESAMPLES, cases))
    values = [value for rows in draws if not math.isnan(value := measure(rows))]
    return figure(percentile_estimate(measure(np.arange(cases)), values or [math.nan]))


def at_prevalence(truth: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """The probabilities, with their odds scaled so that their mean is the set's prevalence."""
    log_odds = logit(probability)
    return sigmoid(
        log_odds + fit_ridge(np.empty((len(truth), 0)), truth, offset=log_odds).intercept
    )


def scored_keys(outcomes: list[Outcome], manifest: Manifest) -> list[str]:
    keys = ("melanoma", "carcinoma", "malignant", "checklist", *manifest.labels)
    return [key for key in keys if len(set(paired(outcomes, key)[0])) == 2]


def confusion(
    outcomes: list[Outcome], manifest: Manifest
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The set's classes, and each case's true and likeliest one when all are equally common."""
    truth, probabilities = class_table(outcomes, manifest.classes)
    present, truth = np.unique(truth, return_inverse=True)
    keys = [manifest.classes[index] for index in present]
    if len(keys) < 2:
        return [], truth, truth
    return keys, truth, (probabilities[:, present] / [manifest.case_mix[k] for k in keys]).argmax(1)


def measure_set(outcomes: list[Outcome], manifest: Manifest) -> dict[str, Any]:
    labels = {key: _label(outcomes, key, manifest) for key in scored_keys(outcomes, manifest)}
    dice = np.array([outcome.dice for outcome in outcomes if outcome.dice is not None])
    melanomas = [outcome for outcome in outcomes if outcome.case.diagnosis == "mel"]
    overall = {
        "mean_auc": _mean_auc(outcomes) if {"melanoma", *CRITERION_KEYS} <= labels.keys() else None,
        **_class_figures(outcomes, manifest),
        "dice": resampled(lambda rows: float(dice[rows].mean()), len(dice)) if len(dice) else None,
        "refused": share([o.assessment.prediction.unsuitable for o in outcomes]),
        "melanomas_refused": share([o.assessment.prediction.unsuitable for o in melanomas]),
        **(_headline(outcomes) if manifest.thresholds.keys() - manifest.labels else {}),
    }
    return {
        "cases": len(outcomes),
        "overall": {key: value for key, value in overall.items() if value},
        "labels": labels,
        "subgroups": _subgroups(outcomes),
    }


def _label(outcomes: list[Outcome], key: str, manifest: Manifest) -> dict[str, Any]:
    truth, probability = paired(outcomes, key)
    calls = threshold_metrics(truth, probability >= _threshold(key, manifest))
    error = expected_calibration_error(truth, at_prevalence(truth, probability))
    return {
        "positives": int(truth.sum()),
        "auc": figure(roc_auc(truth, probability)),
        "sensitivity": figure(calls.sensitivity),
        "specificity": figure(calls.specificity),
        "calibration_error": round(error, 4),
    }


def _threshold(key: str, manifest: Manifest) -> float:
    """The bundle's own, or else the prevalence that the probability assumes."""
    assumed = estimates(manifest.case_mix).get(key, manifest.checklist_prevalence or 0.5)
    return manifest.thresholds.get(key, assumed)


def _mean_auc(outcomes: list[Outcome]) -> Figure:
    keys = ("melanoma", *CRITERION_KEYS)
    table = np.array(
        [[(o.truths().get(k), o.estimates().get(k)) for k in keys] for o in outcomes], float
    )

    def mean(rows: np.ndarray) -> float:
        columns = (pairs[~np.isnan(pairs).any(axis=1)] for pairs in table[rows].swapaxes(0, 1))
        return float(np.mean([roc_auc(pairs[:, 0] > 0.5, pairs[:, 1]).value for pairs in columns]))

    return resampled(mean, len(table))


def _class_figures(outcomes: list[Outcome], manifest: Manifest) -> dict[str, Figure]:
    figures = {}
    malignant, probability = paired(outcomes, "malignant")
    if len(set(malignant)) == 2:
        called = probability >= estimates(manifest.case_mix)["malignant"]
        figures["malignant_balanced_accuracy"] = _balanced_accuracy(malignant, called)
    keys, truth, likeliest = confusion(outcomes, manifest)
    if keys:
        figures["balanced_accuracy"] = _balanced_accuracy(truth, likeliest)
        scores = class_table(outcomes, manifest.classes)[1][
            :, [manifest.classes.index(k) for k in keys]
        ]

        def macro(rows: np.ndarray) -> float:
            own = truth[rows]
            return float(
                np.mean([roc_auc(own == k, scores[rows, k]).value for k in np.unique(own)])
            )

        figures["macro_auc"] = resampled(macro, len(truth))
    return figures


def _balanced_accuracy(truth: np.ndarray, called: np.ndarray) -> Figure:
    def mean_recall(rows: np.ndarray) -> float:
        own, right = truth[rows], (truth == called)[rows]
        return float(np.mean([right[own == value].mean() for value in np.unique(own)]))

    return resampled(mean_recall, len(truth))


def _headline(outcomes: list[Outcome]) -> dict[str, Figure]:
    """A refused photo counts as neither flagged nor below the threshold."""

    def said(answer: bool, diagnoses: tuple[str, ...]) -> Figure:
        own = (o for o in outcomes if o.case.diagnosis in diagnoses)
        return share([outcome.assessment.suspicious is answer for outcome in own])

    benign = [o.assessment.suspicious is False for o in outcomes if o.case.malignant is False]
    return {
        "melanomas_flagged": said(True, ("mel",)),
        "carcinomas_flagged": said(True, CARCINOMAS),
        "nevi_unflagged": said(False, ("nv",)),
        "benign_unflagged": share(benign),
    }


def _subgroups(outcomes: list[Outcome]) -> dict[str, dict[str, Any]]:
    groups: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        for trait, value in outcome.case.traits.items():
            groups.setdefault(f"{trait} {value}", []).append(outcome)
    return {
        name: {"cases": len(own), "auc": figure(roc_auc(*paired(own, "malignant")))}
        | _headline(own)
        for name, own in sorted(groups.items())
        if len(own) >= _SMALLEST_SUBGROUP and len(set(paired(own, "malignant")[0])) == 2
    }
