"""The cohort table: each variable by nodal status."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dermdesk.registry.fields import FIELDS, Field, Kind
from dermdesk.registry.registry import Registry
from dermdesk.stats.discrimination import roc_auc
from dermdesk.stats.estimate import Estimate
from dermdesk.stats.groups import Count, Quartiles, odds_ratio, proportions_p, rank_test_p


@dataclass(frozen=True)
class Variable:
    """A number, or a yes-or-no: a binary field or one level of a category."""

    key: str
    label: str
    missing: int
    # Cells that gave a reporting limit in place of a value.
    at_limit: int
    everyone: Quartiles | Count | None
    node_positive: Quartiles | Count | None
    node_negative: Quartiles | Count | None
    p: float
    odds_ratio: Estimate | None
    auc: Estimate | None


def describe_cohort(registry: Registry) -> tuple[Variable, ...]:
    outcome = registry.frame["node_positive"].to_numpy()
    return tuple(
        _compare(field, key, label, values, outcome, int((registry.limits["field"] == key).sum()))
        for field in FIELDS.values()
        if field.key not in ("id", "node_positive") and registry.has(field.key)
        for key, label, values in _columns(registry, field)
    )


def _columns(registry: Registry, field: Field) -> Iterator[tuple[str, str, np.ndarray]]:
    cells = registry.frame[field.key]
    if field.numeric:
        yield field.key, ", ".join(filter(None, (field.label, field.unit))), cells.to_numpy()
        return
    codes, found = cells.factorize()
    for level, name in field.categories.items():
        if level in found:
            present = np.where(codes < 0, np.nan, codes == found.get_loc(level))
            yield f"{field.key}.{level}", f"{field.label}: {name}", present


def _compare(
    field: Field, key: str, label: str, values: np.ndarray, outcome: np.ndarray, at_limit: int
) -> Variable:
    known = ~np.isnan(values)
    groups = values, values[known & (outcome == 1)], values[known & (outcome == 0)]
    both, head = known & ~np.isnan(outcome), (key, label, int((~known).sum()), at_limit)
    auc = roc_auc(outcome[both], values[both])
    if field.kind in (Kind.NUMBER, Kind.ORDINAL):
        everyone, positive, negative = map(Quartiles.of, groups)
        return Variable(*head, everyone, positive, negative, rank_test_p(*groups[1:]), None, auc)
    total, cases, controls = map(Count.of, groups)
    if field.key == "stage":
        # Stage is made from the nodal status, so a test would only find the definition.
        return Variable(*head, total, cases, controls, math.nan, None, None)
    p, ratio = proportions_p([cases, controls]), odds_ratio(cases, controls)
    return Variable(*head, total, cases, controls, p, ratio, auc)
