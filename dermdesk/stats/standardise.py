"""Imputation and scaling, learned from training rows alone."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Standardiser:
    """Values are (rows, columns), or (batch, rows, columns) with a standardiser for each."""

    fill: np.ndarray
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, discrete: ArrayLike = ()) -> Standardiser:
        """Unknowns take the median or, in the columns that `discrete` lists, the mode."""
        columns = np.ascontiguousarray(values.swapaxes(-1, -2))
        ordered = np.sort(columns)
        fill = sorted_median(ordered)
        for column in np.asarray(discrete, int):
            fill[..., column] = _sorted_mode(ordered[..., column, :])
        fill = np.nan_to_num(fill)
        filled = np.where(np.isnan(columns), fill[..., None], columns)
        spread = filled.std(-1)
        return cls(fill, filled.mean(-1), np.where(spread > 1e-9, spread, 1.0))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        filled = np.where(np.isnan(values), self.fill[..., None, :], values)
        return (filled - self.centre[..., None, :]) / self.spread[..., None, :]


def sorted_median(ordered: np.ndarray) -> np.ndarray:
    """The median of the known values along a sorted last axis, where NaN comes last."""
    known = (~np.isnan(ordered)).sum(-1, keepdims=True)
    middle = np.concatenate([(known - 1) // 2, known // 2], axis=-1)
    return np.take_along_axis(ordered, middle, -1).mean(-1)


def _sorted_mode(ordered: np.ndarray) -> np.ndarray:
    # Whole-number levels. A tie goes to the lower one.
    levels = np.arange(np.fmax.reduce(ordered, axis=None, initial=0) + 1)
    return levels[(ordered[..., None, :] == levels[:, None]).sum(-1).argmax(-1)]
