"""Patients compared by Gower distance on their own variables, never on an index or outcome."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dermdesk.registry.cohort import BLOOD, HISTOLOGY, column, source_field
from dermdesk.registry.fields import FIELDS, Kind
from dermdesk.stats.gower import Gower, Scale
from dermdesk.stats.resampling import batches

COMPARED = (
    *map(source_field, HISTOLOGY),
    *("age", "sex", "site", "palpable_adenopathy", "comorbidity"),
    *BLOOD,
)
# With equal weights, sex alone would outweigh the gap between a T1 and a T4 tumour.
BRESLOW_WEIGHT = 4
_RARE = ("satellitosis", "palpable_adenopathy")
_SCALES = [
    Scale.PRESENCE
    if key in _RARE
    else Scale.NOMINAL
    if FIELDS[key].kind is Kind.CATEGORY
    else Scale.INTERVAL
    for key in COMPARED
]
_WEIGHTS = np.array([BRESLOW_WEIGHT if key == "breslow_mm" else 1.0 for key in COMPARED])
_BRESLOW = COMPARED.index("breslow_mm")
LANDMARKS = 300
_PAIRS_AT_ONCE = 100_000


def compared_values(frame: pd.DataFrame) -> np.ndarray:
    """(patients, `COMPARED`), with categories as whole numbers."""
    values = np.empty((len(frame), len(COMPARED)), order="F")
    for place, key in enumerate(COMPARED):
        if categories := FIELDS[key].categories:
            codes = pd.Index(list(categories)).get_indexer(frame[key])
            values[:, place] = np.where(codes < 0, np.nan, codes)
        else:
            values[:, place] = column(frame, key)
    return values


@dataclass(frozen=True)
class Neighbourhood:
    values: np.ndarray
    gower: Gower

    @classmethod
    def of(cls, values: np.ndarray) -> Neighbourhood:
        return cls(values, Gower.fit(values, _SCALES, _WEIGHTS))

    @cached_property
    def _known(self) -> np.ndarray:
        return (~np.isnan(self.values.T)).astype(np.float32)

    @property
    def well_described(self) -> np.ndarray:
        """The rows with a thickness and at least half of the variables that are often recorded."""
        known = ~np.isnan(self.values)
        usual = known[:, known.mean(0) >= 0.25]
        enough = usual.any(1) & (2 * usual.sum(1) >= usual.shape[1])
        return np.flatnonzero(enough & (known[:, _BRESLOW] | ~known[:, _BRESLOW].any()))

    def distances(self, patients: np.ndarray) -> np.ndarray:
        """To everyone here, and infinite where too little is known to compare.

        Someone of whom only the sex is known would otherwise be a perfect match.
        """
        known = self._known
        asked = ~np.isnan(patients) & known.any(1)
        shared = asked.astype(np.float32) @ known
        comparable = (shared > 0) & (2 * shared >= asked.sum(1, keepdims=True))
        comparable &= (known[_BRESLOW] > 0) | ~asked[:, _BRESLOW, None]
        return np.where(comparable, self.gower.distances(patients, self.values), np.inf)

    def nearest_others(self, count: int) -> np.ndarray:
        """For each patient here, the rows of the nearest others, with -1 where there is none."""
        found = np.full((len(self.values), count), -1)
        for part in batches(len(self.values), _PAIRS_AT_ONCE // max(len(self.values), 1)):
            for row, distances in enumerate(self.distances(self.values[part]), part.start):
                distances[row] = np.inf
                rows = nearest(distances, count)
                found[row, : len(rows)] = rows
        return found

    def remoteness(self, patients: np.ndarray) -> np.ndarray:
        """Mean distance to the patients here or, among many, to an even spread of them."""
        landmarks = spread_over(self.values, LANDMARKS)
        parts = batches(len(patients), _PAIRS_AT_ONCE // len(landmarks))
        return np.concatenate([self.gower.distances(patients[p], landmarks).mean(1) for p in parts])


def spread_over(values: np.ndarray, most: int) -> np.ndarray:
    return values[np.linspace(0, len(values) - 1, min(most, len(values))).astype(int)]


def nearest(distances: np.ndarray, count: int) -> np.ndarray:
    """The rows of the smallest finite distances, nearest first, and earlier rows first on a tie."""
    last = min(count, len(distances)) - 1
    close = np.flatnonzero(
        (distances <= np.partition(distances, last)[last]) & (distances < np.inf)
    )
    return close[np.argsort(distances[close], kind="stable")[:count]]
