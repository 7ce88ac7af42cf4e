"""Whether the held-out AUCs depend on imputation, or on what stands in for a reporting limit."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dermdesk.registry.cohort import BLOOD, HISTOLOGY, Cohort, enough_events
from dermdesk.registry.crossfit import Report, held_out_probability
from dermdesk.registry.plan import Plan
from dermdesk.registry.registry import Registry
from dermdesk.stats.discrimination import roc_auc
from dermdesk.stats.estimate import Estimate

# Thickness is left out: the import sets it just past its limit, on the stated side.
_LIMITED = frozenset(HISTOLOGY + BLOOD) - {"breslow_mm"}


@dataclass(frozen=True)
class Rerun:
    """An AUC is None where too few patients are left to fit."""

    name: str
    patients: int
    events: int
    hai_auc: Estimate | None
    imdi_auc: Estimate | None


def reruns(registry: Registry, cohort: Cohort, plan: Plan, report: Report) -> tuple[Rerun, ...]:
    variants, found = list(_variants(registry, cohort)), []
    for done, (name, variant) in enumerate(variants):
        report(done / len(variants))
        outcome, areas = variant.outcome, []
        for inputs in variant.histology, variant.blood:
            area = None
            if inputs.keys and enough_events(outcome):
                area = roc_auc(outcome, held_out_probability(inputs, outcome, plan.folds(outcome)))
            areas.append(area)
        found.append(Rerun(name, len(variant), int(outcome.sum()), *areas))
    return tuple(found)


def _variants(registry: Registry, cohort: Cohort) -> Iterator[tuple[str, Cohort]]:
    yield "Main analysis", cohort
    complete = ~np.isnan(cohort.histology.values).any(1)
    yield "Complete histology only", cohort.take(np.flatnonzero(complete))
    if cohort.blood.keys:
        complete &= ~np.isnan(cohort.blood.values).any(1)
        yield "Complete histology and blood only", cohort.take(np.flatnonzero(complete))
    limits = registry.limits[registry.limits["field"].isin(_LIMITED)]
    if len(limits):
        for name, below, above in (
            ("Values past a reporting limit set to the limit", 1, 1),
            ("Set to zero if below it, to double if above", 0, 2),
        ):
            values = limits["limit"] * np.where(limits["below"], below, above)
            yield name, Cohort.of(_with(registry.frame, limits.assign(value=values))).for_fitting()


def _with(frame: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    frame = frame.copy()
    for key, own in cells.groupby("field"):
        frame.loc[own["row"].to_numpy(), str(key)] = own["value"].to_numpy()
    return frame
