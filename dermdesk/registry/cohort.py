"""A registry as the arrays that models are fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dermdesk.registry.fields import FIELDS, Kind

HISTOLOGY = (
    "breslow_mm",
    "mitoses_per_mm2",
    "clark_level",
    "ulceration",
    "lvi",
    "vgp",
    "nodular",
    "satellitosis",
)
BLOOD = (
    "crp_mg_dl",
    "il6_pg_ml",
    "ldh_u_l",
    "glucose_mg_dl",
    "alp_u_l",
    "corrected_calcium_mg_dl",
    "vitamin_d_ng_ml",
)
CLINICAL = ("age", "palpable_adenopathy", "head_and_neck", "limbs", "comorbidity")
SKEWED = frozenset({"breslow_mm", "mitoses_per_mm2", "crp_mg_dl", "il6_pg_ml", "ldh_u_l"})

# Yes-or-no variables made from a category: label, field, and the categories that mean yes.
_INDICATORS = {
    "nodular": ("Nodular subtype", "subtype", ("nodular",)),
    "head_and_neck": ("Head or neck", "site", ("face", "scalp", "neck", "head_and_neck")),
    "limbs": ("Limbs", "site", ("limbs",)),
}
# Nothing is fitted with fewer node-positive patients than this, or fewer node-negative ones.
FEWEST_EVENTS = 10
_FEWEST_KNOWN = 10


def label(key: str) -> str:
    return _INDICATORS[key][0] if key in _INDICATORS else FIELDS[key].label


def labels(keys: Sequence[str]) -> str:
    return ", ".join(label(key) for key in keys)


def source_field(key: str) -> str:
    return _INDICATORS[key][1] if key in _INDICATORS else key


def describe(key: str, value: float) -> str:
    """A model input as the clinician entered it."""
    if key in _INDICATORS:
        return FIELDS["ulceration"].describe(value)
    return FIELDS[key].describe(float(np.expm1(value)) if key in SKEWED else value)


def column(frame: pd.DataFrame, key: str) -> np.ndarray:
    """One variable as models see it: skewed ones as log(1 + value), unknown as NaN."""
    if key in _INDICATORS:
        _, field, categories = _INDICATORS[key]
        return np.where(frame[field].isna(), np.nan, frame[field].isin(categories))
    values = frame[key].to_numpy(float)
    if key == "clark_level":
        # Level I denies the invasion that a thickness measures, and would lower the index.
        return np.where((values == 1) & (frame["breslow_mm"] > 0), np.nan, values)
    return np.log1p(values) if key in SKEWED else values


@dataclass(frozen=True)
class Inputs:
    """`values` is (patients, keys), or (samples, patients, keys) for bootstrap samples."""

    keys: tuple[str, ...]
    values: np.ndarray

    @classmethod
    def of(cls, frame: pd.DataFrame, keys: Sequence[str]) -> Inputs:
        values = np.empty((len(frame), len(keys)))
        for place, key in enumerate(keys):
            values[:, place] = column(frame, key)
        if "breslow_mm" in keys:
            # Thickness is never imputed: without it the rest of the histology gives no index.
            values[frame["breslow_mm"].isna().to_numpy()] = np.nan
        return cls(tuple(keys), values)

    @cached_property
    def known(self) -> np.ndarray:
        """Which patients have any of the values."""
        return ~np.isnan(self.values).all(-1)

    @property
    def discrete(self) -> list[int]:
        kinds = (FIELDS[source_field(key)].kind for key in self.keys)
        return [place for place, kind in enumerate(kinds) if kind is not Kind.NUMBER]

    def take(self, rows: np.ndarray) -> Inputs:
        """`rows` are row numbers, never a mask."""
        assert rows.dtype != bool
        return Inputs(self.keys, self.values.take(rows, axis=0))

    def only(self, keys: Sequence[str]) -> Inputs:
        if tuple(keys) == self.keys:
            return self
        return Inputs(tuple(keys), self.values[..., [self.keys.index(key) for key in keys]])

    def informative(self) -> tuple[str, ...]:
        """The keys that vary and that enough of these patients have."""
        enough = min(_FEWEST_KNOWN, len(self.values) / 2)
        columns = np.ascontiguousarray(self.values.T)
        known = np.count_nonzero(~np.isnan(columns), axis=1)
        low = np.fmin.reduce(columns, axis=1, initial=np.inf)
        varies = np.fmax.reduce(columns, axis=1, initial=-np.inf) > low
        return tuple(np.array(self.keys, object)[varies & (known >= enough)])


@dataclass(frozen=True)
class Cohort:
    histology: Inputs
    blood: Inputs
    clinical: Inputs
    # 1, 0 or NaN for each patient. A permutation test puts a row here for each permutation.
    outcome: np.ndarray

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Cohort:
        histology, blood, clinical = (Inputs.of(frame, k) for k in (HISTOLOGY, BLOOD, CLINICAL))
        return cls(histology, blood, clinical, column(frame, "node_positive"))

    def __len__(self) -> int:
        return self.outcome.shape[-1]

    def take(self, rows: np.ndarray) -> Cohort:
        layers = self.histology.take(rows), self.blood.take(rows), self.clinical.take(rows)
        return Cohort(*layers, self.outcome[..., rows])

    @property
    def analysable(self) -> np.ndarray:
        """The rows with both a thickness and a nodal status."""
        return np.flatnonzero(self.histology.known & ~np.isnan(self.outcome))

    def for_fitting(self) -> Cohort:
        """The analysable patients, with only the variables that can be fitted on them."""
        kept = self.take(self.analysable)
        blood = kept.blood.only(kept.blood.informative())
        return Cohort(
            kept.histology.only(kept.histology.informative()),
            blood if enough_events(kept.outcome[blood.known]) else blood.only(()),
            kept.clinical.only(kept.clinical.informative()),
            kept.outcome,
        )

    def why_not_fitted(self) -> str:
        """Of a cohort from `for_fitting`: why no index can be fitted, or ""."""
        events = int(self.outcome.sum())
        if not len(self):
            return "no patient in the registry has both a Breslow thickness and a nodal status"
        if not enough_events(self.outcome):
            return (
                f"the registry has {events} node-positive and {len(self) - events} node-negative "
                f"patients with a Breslow thickness, and a fit needs {FEWEST_EVENTS} of each"
            )
        if "breslow_mm" not in self.histology.keys:
            return "every patient in the registry has the same Breslow thickness"
        return ""


def enough_events(outcome: np.ndarray) -> bool:
    return bool(min((outcome == 1).sum(), (outcome == 0).sum()) >= FEWEST_EVENTS)
