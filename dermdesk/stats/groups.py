"""Compare one variable between groups."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import stats

from dermdesk.stats.estimate import Estimate, normal_estimate


@dataclass(frozen=True)
class Quartiles:
    median: float
    lower: float
    upper: float

    @classmethod
    def of(cls, values: np.ndarray) -> Quartiles | None:
        known = values[~np.isnan(values)]
        return cls(*np.percentile(known, [50, 25, 75]).tolist()) if len(known) else None


@dataclass(frozen=True)
class Count:
    count: int
    total: int

    @classmethod
    def of(cls, values: np.ndarray) -> Count:
        """How many are 1, of those known."""
        return cls(int((values == 1).sum()), int((~np.isnan(values)).sum()))


def odds_ratio(first: Count, second: Count) -> Estimate:
    """With Woolf's interval. An empty cell adds a half to all four."""
    cells = _cells([first, second]).astype(float)
    if not (cells.sum(0).all() and cells.sum(1).all()):
        return Estimate(math.nan)
    (a, b), (c, d) = cells = cells + 0.5 * (cells == 0).any()
    log = normal_estimate(math.log(a * d / (b * c)), math.sqrt((1 / cells).sum()))
    return Estimate(math.exp(log.value), math.exp(log.low), math.exp(log.high))


def proportions_p(groups: list[Count]) -> float:
    """Fisher's exact test for two groups, and chi-squared for more."""
    cells = _cells([group for group in groups if group.total])
    if len(cells) < 2 or not cells.sum(0).all():
        return math.nan
    return float((stats.fisher_exact if len(cells) == 2 else stats.chi2_contingency)(cells).pvalue)


def rank_test_p(first: np.ndarray, second: np.ndarray) -> float:
    """Mann–Whitney, two-sided."""
    if not len(first) or not len(second) or np.ptp(np.r_[first, second]) == 0:
        return math.nan
    return float(stats.mannwhitneyu(first, second).pvalue)


def _cells(groups: list[Count]) -> np.ndarray:
    return np.array([(group.count, group.total - group.count) for group in groups])
