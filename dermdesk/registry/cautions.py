"""What a clinician must know before trusting one patient's indices."""

from collections.abc import Iterator, Mapping

import numpy as np

from dermdesk.registry.cohort import SKEWED, Inputs, describe, label, labels
from dermdesk.registry.fields import FIELDS, Kind
from dermdesk.registry.indices import Index
from dermdesk.registry.similar import COMPARED

# In a small registry, ordinary patients fall just outside the range of some blood value.
_RANGE_MARGIN = 0.15


def index_cautions(name: str, index: Index, patient: Inputs) -> Iterator[str]:
    keys = index.equation.keys
    known = [key for key, value in zip(patient.keys, patient.values[0], strict=True) if value >= 0]
    if unknown := [key for key in keys if key not in known]:
        yield f"{name} uses the registry's typical value for what is unknown: {labels(unknown)}."
    if unused := [key for key in known if key not in keys]:
        yield (f"{name} leaves out what the registry lacks or does not vary in: {labels(unused)}.")
    if contrary := index.equation.against_biology():
        yield (
            f"In this registry's {name}, the fitted sign contradicts biology, perhaps by chance: "
            f"{labels(contrary)}."
        )
    if not 0 <= index.score(patient)[0] <= 100:
        yield f"{name} lies beyond every patient in the registry, and is shown at the scale's end."


def out_of_range(patient: np.ndarray, others: np.ndarray) -> Iterator[str]:
    """The patient's `COMPARED` values of which the registry has no experience."""
    lows, highs = np.fmin.reduce(others), np.fmax.reduce(others)
    for place, (key, value) in enumerate(zip(COMPARED, patient, strict=True)):
        low, high, field = lows[place], highs[place], FIELDS[key]
        if np.isnan(value) or np.isnan(low):
            continue
        if field.kind is Kind.NUMBER:
            margin = 0 if key == "breslow_mm" else _RANGE_MARGIN * (high - low)
            if not low - margin <= value <= high + margin:
                ends = np.expm1([low, high]) if key in SKEWED else (low, high)
                yield (
                    f"{label(key)} {describe(key, value)} is outside its range of "
                    f"{round(ends[0], 2):g} to {field.describe(ends[1])}"
                )
        elif not (others[:, place] == value).any():
            shown = list(field.categories)[int(value)] if field.categories else value
            yield f"{label(key)} “{field.describe(shown)}” occurs in none of its patients"


def limit_caution(below: bool | None) -> str:
    """`below` is None for a measured thickness."""
    if below is None:
        return ""
    side, fault = ("an upper", "high") if below else ("a lower", "low")
    return (
        f"Breslow thickness was given as {side} limit, so the T category and every figure may be "
        f"too {fault}."
    )


def clinical_cautions(values: Mapping[str, float | str]) -> Iterator[str]:
    found = [key for key in ("palpable_adenopathy", "satellitosis") if values.get(key) == 1]
    if found:
        yield (
            f"{labels(found)}: the sentinel-biopsy guideline is for clinically localised melanoma, "
            "and no figure here lessens the need to investigate this finding."
        )
