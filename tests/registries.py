"""Registries for tests of scoring and of the study, and a plan that runs in a moment."""

from dataclasses import replace

from dermdesk.example.registry import synthetic_registry
from dermdesk.registry.plan import Plan

QUICK = Plan(
    permutations=39,
    bootstraps=30,
    cluster_bootstraps=3,
    repeats=1,
    trees=3,
    most_left_out=0,
    workers=1,
)


def altered(registry=None, **columns):
    registry = synthetic_registry() if registry is None else registry
    frame = registry.frame.assign(**columns).astype(registry.frame.dtypes)
    return replace(registry, frame=frame)


def rows_of(registry, rows):
    return replace(registry, frame=registry.frame.iloc[rows].reset_index(drop=True))
