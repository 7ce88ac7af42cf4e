"""Part of a registry by year of diagnosis, to fit on early years and validate on later."""

from dataclasses import replace

import pandas as pd

from dermdesk.errors import InputError
from dermdesk.registry.registry import Registry


def years_of(frame: pd.DataFrame) -> list[int]:
    return sorted({int(year) for year in frame["diagnosis_year"].dropna().unique()})


def year_span(frame: pd.DataFrame) -> tuple[int, int] | None:
    years = years_of(frame)
    return (years[0], years[-1]) if years else None


def diagnosed_between(registry: Registry, first: int | None, last: int | None) -> Registry:
    """Both years are included. With either set, patients without a year are left out."""
    if first is None and last is None:
        return registry
    span = year_span(registry.frame)
    if not span:
        raise InputError(f"{registry.name} has no year of diagnosis to select patients by.")
    first, last = span[0] if first is None else first, span[1] if last is None else last
    kept = (registry.frame["diagnosis_year"] // 1).between(first, last).to_numpy()
    if not kept.any():
        raise InputError(
            f"No patient in {registry.name} is in those years. It covers {span[0]} to {span[1]}."
        )
    notes = registry.notes
    if undated := int(registry.frame["diagnosis_year"].isna().sum()):
        notes += (f"Patients left out for an unknown year of diagnosis: {undated:,}.",)
    return replace(registry.where(kept), name=f"{registry.name}, {first} to {last}", notes=notes)
