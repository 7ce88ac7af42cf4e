"""A figure with its 95% interval."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

Z95 = 1.959963984540054


@dataclass(frozen=True)
class Estimate:
    """Each part is NaN where the data cannot give it."""

    value: float
    low: float = math.nan
    high: float = math.nan


def normal_estimate(value: float, error: float) -> Estimate:
    return Estimate(float(value), float(value - Z95 * error), float(value + Z95 * error))


def normal_p(value: float, error: float) -> float:
    """Two-sided p for a true value of zero."""
    if error == 0:
        return 1.0 if value == 0 else 0.0
    return math.erfc(abs(value / error) / math.sqrt(2))


def percentile_estimate(value: float, resampled: ArrayLike) -> Estimate:
    low, high = np.percentile(np.asarray(resampled, float), [2.5, 97.5])
    return Estimate(float(value), float(low), float(high))


def wilson(successes: float, total: float) -> Estimate:
    """A proportion with Wilson's score interval."""
    if total == 0:
        return Estimate(math.nan)
    share = float(successes / total)
    pull = Z95**2 / total
    centre = (share + pull / 2) / (1 + pull)
    half = Z95 * math.sqrt((share * (1 - share) + pull / 4) / total) / (1 + pull)
    low, high = float(centre - half), float(centre + half)
    return Estimate(share, min(max(low, 0.0), share), max(min(high, 1.0), share))
