"""Calibrate the diagnoses, and choose the case mix that they assume."""

import numpy as np

from dermdesk.datasets.case import Case
from dermdesk.inference.readout import Linear
from training.calibration.linear import class_loss, correction, fit_softmax
from training.labels import class_index

# The pull of each calibration term towards no change.
_PENALTY = 10.0


def set_mixes(cases: list[Case], classes: tuple[str, ...]) -> dict[str, np.ndarray]:
    """Each set's share of each class. A class that a set lacks is rare there, not impossible."""
    counts: dict[str, np.ndarray] = {}
    for case in cases:
        if (index := class_index(case, classes)) >= 0:
            counts.setdefault(case.source, np.full(len(classes), 0.5))[index] += 1
    return {source: own / own.sum() for source, own in counts.items()}


def calibrate_classes(
    logits: np.ndarray,
    summaries: np.ndarray,
    truth: np.ndarray,
    priors: np.ndarray,
    folds: np.ndarray,
) -> tuple[Linear, np.ndarray]:
    """The step that corrects and calibrates `logits`, and each case's held-out logits.

    `priors` are the log shares of the classes in each case's own set. Both results are free of
    them, so any case mix can be added.
    """
    ones = np.ones((len(truth), 1))

    def fit(x: np.ndarray, rows: np.ndarray, penalty: float) -> np.ndarray:
        offset = (logits + priors)[rows]
        weights, _ = fit_softmax(truth[rows], offset, x[rows], penalty)
        return np.r_[np.zeros((1, logits.shape[1])), weights]

    def calibration(added: np.ndarray) -> tuple[float, np.ndarray]:
        bias, share = fit_softmax(truth, priors, ones, _PENALTY, (logits + added,), (1.0,))
        return share[0], bias[0]

    def loss(added: np.ndarray, _: np.ndarray) -> float:
        share, bias = calibration(added)
        return class_loss(share * (logits + added) + bias + priors, truth)

    step, added = correction(summaries, folds, logits.shape[1], fit, loss)
    share, bias = calibration(added)
    scaling = Linear(np.full(len(bias), share), np.zeros_like(step.weights), bias)
    return step.then(scaling), share * (logits + added) + bias


def pair_shares(
    dermoscopic: np.ndarray,
    clinical: np.ndarray,
    truth: np.ndarray,
    priors: np.ndarray,
    start: np.ndarray,
) -> np.ndarray:
    """How much each photo's logits count when there are two."""
    nothing = np.empty((len(truth), 0))
    return fit_softmax(truth, priors, nothing, _PENALTY, (dermoscopic, clinical), tuple(start))[1]
