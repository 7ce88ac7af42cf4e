"""Net benefit: true positives a patient, less false positives at the threshold's odds."""

import numpy as np


def net_benefit(outcome: np.ndarray, probability: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Of acting wherever the probability is at or above each threshold, all under 1."""
    cases, controls = (
        len(group) - np.searchsorted(group, thresholds)
        for group in (np.sort(probability[outcome == label]) for label in (1, 0))
    )
    return (cases - controls * thresholds / (1 - thresholds)) / len(outcome)
