"""The weighted checklist: learned points for each criterion, and the probability they imply."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Curve:
    """Log-odds of melanoma as a straight line in the weighted score."""

    scale: float
    bias: float


@dataclass(frozen=True)
class WeightedChecklist:
    """Positive weights that sum to 10, like the classic points.

    A clinician's yes or no is not a model's probability, so each has a curve of its own.
    """

    weights: dict[str, float]
    predicted: Curve
    confirmed: Curve

    def probability(self, values: dict[str, float], confirmed: frozenset[str]) -> float:
        """Melanoma, from each criterion's probability or, for `confirmed` ones, its 0 or 1."""
        total = sum(self.weights.values())
        log_odds = 0.0
        for key, weight in self.weights.items():
            curve = self.confirmed if key in confirmed else self.predicted
            log_odds += weight * (curve.scale * values[key] + curve.bias / total)
        return 1 / (1 + math.exp(-log_odds))
