"""Gower's distance over mixed variables with unknown values."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np


class Scale(Enum):
    INTERVAL = auto()
    # Whole-number codes.
    NOMINAL = auto()
    # 0 or 1, where sharing a 0 says nothing.
    PRESENCE = auto()


@dataclass(frozen=True)
class Gower:
    scales: tuple[Scale, ...]
    weights: np.ndarray
    ranges: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, scales: Sequence[Scale], weights: np.ndarray) -> Gower:
        ranges = np.fmax.reduce(values, initial=-np.inf) - np.fmin.reduce(values, initial=np.inf)
        interval = np.array([scale is Scale.INTERVAL for scale in scales], bool)
        return cls(tuple(scales), weights, np.where(interval & (ranges > 0), ranges, 1.0))

    def distances(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """From 0 to 1 for each pair of rows, over what both have. With nothing in common, 1."""
        total, counted = np.zeros((2, len(first), len(second)))
        for column, scale in enumerate(self.scales):
            a, b = first[:, column, None], np.ascontiguousarray(second[:, column])
            gap = np.abs(a - b)
            counts = (a + b > 0) if scale is Scale.PRESENCE else ~np.isnan(gap)
            weight = counts * self.weights[column]
            gap /= self.ranges[column]
            total += np.fmin(gap, 1, out=gap) * weight
            counted += weight
        return np.divide(total, counted, out=np.ones_like(total), where=counted > 0)
