"""Conformal prediction sets for a binary outcome, calibrated for each class."""

from dataclasses import dataclass

import numpy as np

COVERAGE = 0.9


@dataclass(frozen=True)
class ConformalLimits:
    """A set holds 0 up to the first probability, and 1 from the second."""

    negative_up_to: float
    positive_from: float

    @classmethod
    def fit(cls, outcome: np.ndarray, held_out: np.ndarray) -> ConformalLimits:
        controls, cases = np.sort(held_out[outcome == 0])[::-1], np.sort(held_out[outcome == 1])
        return cls(_limit(controls, 1.0), _limit(cases, 0.0))

    def sets(self, probability: np.ndarray) -> np.ndarray:
        """(rows, 2): whether each set holds 0, and 1."""
        return _never_empty(probability <= self.negative_up_to, probability >= self.positive_from)


def held_out_sets(outcome: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    """Each row's set, calibrated on the held-out probabilities of the other rows."""
    holds = []
    for label, conformity in enumerate((-held_out, held_out)):
        own = outcome == label
        as_strange = np.searchsorted(np.sort(conformity[own]), conformity, "right") - own
        holds.append(as_strange >= _misses(own.sum() - own))
    return _never_empty(*holds)


def _misses(calibration_rows: np.ndarray | int) -> np.ndarray:
    return np.floor((calibration_rows + 1) * (1 - COVERAGE) + 1e-9).astype(int)


def _limit(strangest_first: np.ndarray, everything: float) -> float:
    misses = int(_misses(len(strangest_first)))
    return float(strangest_first[misses - 1]) if misses else everything


def _never_empty(negative: np.ndarray, positive: np.ndarray) -> np.ndarray:
    # Fitting neither class is doubt, and doubt is shown as both.
    neither = ~negative & ~positive
    return np.stack([negative | neither, positive | neither], axis=-1)
