"""A table of patients in the stored units: a registry, or the patients to score against one."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dermdesk.errors import InputError
from dermdesk.registry.fields import FIELDS

# Patients who came without an id are "row-1", "row-2"... Such an id names nobody in another table.
NUMBERED_ID_PREFIX = "row-"

_FORMAT = 1
_LIMIT_COLUMNS = {"row": "int64", "field": "str", "below": "bool", "limit": "float64"}


def limit_frame(rows: Iterable[Sequence[object]] = ()) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=list(_LIMIT_COLUMNS)).astype(_LIMIT_COLUMNS)


@dataclass(frozen=True, eq=False)
class Registry:
    # One row for each patient, indexed from 0, and one column for each of `FIELDS`. Numbers, Clark
    # level and yes or no (1 or 0) are float64; the id and category keys are text. Unknown is NaN.
    frame: pd.DataFrame
    name: str
    synthetic: bool = False
    # The user's statement that these patients were selected for a sentinel-node biopsy.
    sentinel_cohort: bool = False
    # What the import assumed or left out, in plain sentences that quote no cell.
    notes: tuple[str, ...] = ()
    # The cells that gave a reporting limit, such as "<0.5", in place of a value: `row`, `field`,
    # `below` and the `limit` in the stored unit. The frame holds a stand-in for each.
    limits: pd.DataFrame = field(default_factory=limit_frame)

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def known_fields(self) -> tuple[str, ...]:
        return tuple(self.frame.columns[self.frame.notna().to_numpy().any(axis=0)])

    def has(self, key: str) -> bool:
        """Whether any patient has a value for this field."""
        return key in self.known_fields

    def where(self, kept: np.ndarray) -> Registry:
        """The patients whose entry in `kept` is true, with their reporting limits."""
        limits = self.limits[kept[self.limits["row"].to_numpy()]]
        return replace(
            self,
            frame=self.frame[kept].reset_index(drop=True),
            limits=limits.assign(row=(np.cumsum(kept) - 1)[limits["row"].to_numpy()]),
        )

    def rows_with_id(self, part: str) -> Sequence[int]:
        """The rows whose id holds this text, in any case."""
        if not part:
            return range(len(self))
        return np.flatnonzero(self.frame["id"].str.contains(part, case=False, regex=False)).tolist()

    def values_of(self, patient_id: str) -> dict[str, float | str]:
        """What is known of one patient, without a corrected calcium that follows from the rest."""
        row = self.frame[self.frame["id"] == patient_id].iloc[0]
        values = row.dropna().to_dict()
        if row["corrected_calcium_mg_dl"] == _corrected_calcium(row):
            del values["corrected_calcium_mg_dl"]
        return values

    def to_bytes(self) -> bytes:
        known = self.frame.dropna(axis=1, how="all").astype(object)
        content = {
            "format": _FORMAT,
            "name": self.name,
            "synthetic": self.synthetic,
            "sentinel_cohort": self.sentinel_cohort,
            "notes": self.notes,
            "columns": known.where(known.notna(), None).to_dict("list"),
            "limits": self.limits.to_numpy(object).tolist(),
        }
        return json.dumps(content).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> Registry:
        content = json.loads(data)
        if content["format"] > _FORMAT:
            raise InputError("This registry was saved by a newer DermDesk. Update to open it.")
        return cls(
            patient_frame(content["columns"]),
            content["name"],
            content["synthetic"],
            content["sentinel_cohort"],
            tuple(content["notes"]),
            limit_frame(content["limits"]),
        )


def patient_frame(columns: Mapping[str, Any]) -> pd.DataFrame:
    """A registry's frame from any of its columns, in which None or NaN is unknown.

    Missing ids are numbered, and missing corrected calcium comes from calcium and albumin.
    """
    unknown = np.full(len(next(iter(columns.values()))), np.nan)
    values = {
        key: np.array(columns.get(key, unknown), float if described.numeric else object)
        for key, described in FIELDS.items()
    }
    unnamed = np.flatnonzero(pd.isna(values["id"]))
    values["id"][unnamed] = [f"{NUMBERED_ID_PREFIX}{row + 1}" for row in unnamed]
    given, corrected = values["corrected_calcium_mg_dl"], _corrected_calcium(values)
    low, high = FIELDS["corrected_calcium_mg_dl"].plausible
    np.copyto(given, corrected, where=np.isnan(given) & (low <= corrected) & (corrected <= high))
    return pd.DataFrame(
        {key: v if FIELDS[key].numeric else pd.array(v, "str") for key, v in values.items()}
    )


def _corrected_calcium(values: Mapping[str, np.ndarray] | pd.Series) -> Any:
    return np.round(values["calcium_mg_dl"] + 0.8 * (4.0 - values["albumin_g_dl"]), 6)


def one_patient(values: Mapping[str, float | str | None], synthetic: bool = False) -> Registry:
    """One patient to score, from stored values by field key. A key left out is unknown."""
    columns = {key: [value] for key, value in {"id": None, **values}.items()}
    return Registry(patient_frame(columns), "Patient", synthetic)
