"""Calibrate a whole bundle on held-out cases: a new network's, or an old one's for a clinic."""

from dataclasses import replace

import numpy as np

from dermdesk.datasets.case import Case
from dermdesk.inference.diagnoses import estimates
from dermdesk.inference.manifest import Manifest
from dermdesk.inference.readout import Readout, softmax
from dermdesk.stats.logistic import logit, sigmoid
from training.calibration.classes import calibrate_classes, pair_shares, set_mixes
from training.calibration.criteria import calibrate_checklist, calibrate_labels
from training.calibration.linear import SEEN, fittable
from training.calibration.observations import Observations
from training.calibration.thresholds import headline_thresholds
from training.labels import class_index, label_table

_FOLDS = 5
# A criterion is shown as present when it is more likely than not.
_PRESENT = 0.5


def assign_folds(cases: list[Case], seen: list[bool]) -> np.ndarray:
    """Cross-validation folds that never separate a patient or lesion."""
    _, groups = np.unique([f"{c.source}/{c.group or c.id}" for c in cases], return_inverse=True)
    return np.where(seen, SEEN, np.random.default_rng(0).permutation(len(cases))[groups] % _FOLDS)


def calibrate(
    manifest: Manifest, readout: Readout, observed: Observations, folds: np.ndarray, mix: np.ndarray
) -> tuple[Manifest, Readout]:
    """`mix` is the share of each class that the new probabilities will assume."""
    if manifest.labels:
        rows = ~np.isnan(label_table(observed.cases, manifest.labels)).all(axis=1)
        if (folds[rows] != SEEN).any():
            manifest, readout = _labels(manifest, readout, observed.where(rows), folds[rows])
    if manifest.classes:
        known = np.array([class_index(case, manifest.classes) >= 0 for case in observed.cases])
        if (rows := known & (folds != SEEN)).any():
            manifest, readout = _classes(manifest, readout, observed.where(rows), folds[rows], mix)
    present = dict.fromkeys(manifest.labels, _PRESENT)
    return replace(manifest, thresholds=present | manifest.thresholds), readout


def _labels(
    manifest: Manifest, readout: Readout, observed: Observations, folds: np.ndarray
) -> tuple[Manifest, Readout]:
    truth, summaries = label_table(observed.cases, manifest.labels), observed.summaries
    logits = readout.labels(observed.labels, summaries)
    step, probabilities = calibrate_labels(logits, summaries, truth, folds)
    readout = replace(readout, labels=readout.labels.then(step))
    if manifest.checklist is None:
        return manifest, readout

    rows = (folds != SEEN) & [case.diagnosis is not None for case in observed.cases]
    cases, checklist = observed.where(rows).cases, manifest.checklist
    melanoma = np.array([case.diagnosis == "mel" for case in cases])
    if fittable(melanoma):
        checklist = calibrate_checklist(checklist, probabilities[rows], truth[rows], melanoma)
        manifest = replace(
            manifest, checklist=checklist, checklist_prevalence=float(melanoma.mean())
        )
    if "mel" not in manifest.classes:
        values = (dict(zip(manifest.labels, row, strict=True)) for row in probabilities[rows])
        estimate = np.array([checklist.probability(own, frozenset()) for own in values])
        found = headline_thresholds(cases, [{"melanoma": estimate}], manifest.thresholds)
        manifest = replace(manifest, thresholds=manifest.thresholds | found)
    return manifest, readout


def _classes(
    manifest: Manifest, readout: Readout, observed: Observations, folds: np.ndarray, mix: np.ndarray
) -> tuple[Manifest, Readout]:
    cases, keys, summaries = observed.cases, manifest.classes, observed.summaries
    truth, mixes = np.array([class_index(case, keys) for case in cases]), set_mixes(cases, keys)
    priors = np.log([mixes[case.source] for case in cases])
    logits = readout.classes(observed.classes, summaries)
    step, alone = calibrate_classes(logits, summaries, truth, priors, folds)

    shares, joined = readout.pair_shares, alone.copy()
    if (pairs := ~np.isnan(observed.clinical_classes).any(axis=1)).any():
        clinical = observed.clinical_classes[pairs]
        shares = pair_shares(alone[pairs], clinical, truth[pairs], priors[pairs], shares)
        joined[pairs] = shares[0] * alone[pairs] + shares[1] * clinical
    variants = [
        estimates(dict(zip(keys, softmax(own + np.log(mix)).T, strict=True)))
        for own in (alone, joined)
    ]
    case_mix = dict(zip(keys, mix.tolist(), strict=True))
    found = headline_thresholds(cases, variants, _carried_over(manifest, case_mix))
    return (
        replace(manifest, case_mix=case_mix, thresholds=manifest.thresholds | found),
        replace(readout, classes=readout.classes.then(step), pair_shares=shares),
    )


def _carried_over(manifest: Manifest, case_mix: dict[str, float]) -> dict[str, float]:
    """The old thresholds, moved with the case mix so that they flag the same lesions."""
    old, new = estimates(manifest.case_mix), estimates(case_mix)
    return {
        name: float(sigmoid(logit(threshold) + logit(new[name]) - logit(old[name])))
        for name, threshold in manifest.thresholds.items()
        if name in old
    }
