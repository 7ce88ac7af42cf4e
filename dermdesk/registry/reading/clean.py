"""A registry as a clean CSV file, and its counts in words."""

from collections import defaultdict

import pandas as pd

from dermdesk.registry.fields import CORE_FIELDS, FIELDS, FURTHER_FIELDS, Field, Kind
from dermdesk.registry.reading.quantities import Bound, stand_in
from dermdesk.registry.reading.side_columns import LIMIT_SUFFIX
from dermdesk.registry.registry import Registry
from dermdesk.tables.safe_csv import csv_file

Counts = list[tuple[Field, int, str]]


def clean_csv(registry: Registry) -> bytes:
    """One row for each patient. The file is itself a registry, and reads back the same."""
    keys = [f.key for f in CORE_FIELDS] + [f.key for f in FURTHER_FIELDS if registry.has(f.key)]
    columns = {key: _cells(registry.frame[key]) for key in keys}
    columns |= _limit_columns(registry)
    if registry.synthetic:
        columns["synthetic"] = [1] * len(registry)
    return csv_file(list(columns), zip(*columns.values(), strict=True))


def counts(registry: Registry) -> Counts:
    """Each field that the registry has, how many patients have it, and their values in brief."""
    found = []
    for key, described in FIELDS.items():
        known = registry.frame[key].dropna()
        if described.kind is Kind.ID or known.empty:
            continue
        if described.kind is Kind.NUMBER:
            low, high = (f"{round(end, 2):g}" for end in (known.min(), known.max()))
            middle = f"median {described.describe(known.median())}, " * bool(described.unit)
            brief = f"{middle}from {low} to {high}"
        else:
            tally = known.value_counts()
            order = list(described.categories) or sorted(
                tally.index, reverse=described.kind is Kind.BINARY
            )
            brief = ", ".join(
                f"{described.describe(v)}: {tally[v]:,}" for v in order if v in tally.index
            )
        found.append((described, len(known), brief))
    return found


def _limit_columns(registry: Registry) -> dict[str, list[object]]:
    columns: dict[str, list[object]] = defaultdict(lambda: [None] * len(registry))
    values = {key: registry.frame[key].to_numpy() for key in registry.limits["field"].unique()}
    for row, key, below, limit in registry.limits.itertuples(index=False):
        bounds: tuple[Bound, ...] = ("<", "<=") if below else (">", ">=")
        for bound in bounds:
            if stand_in(FIELDS[key], limit, bound) == values[key][row]:
                columns[key + LIMIT_SUFFIX][row] = f"{bound}{limit:.12g}"
                break
    return dict(sorted(columns.items()))


def _cells(column: pd.Series) -> list[object]:
    positions, distinct = pd.factorize(column)
    written = [int(v) if isinstance(v, float) and v.is_integer() else v for v in distinct.tolist()]
    written.append(None)
    return [written[position] for position in positions.tolist()]
