"""Apply a saved study, unchanged, to other patients."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from dermdesk.errors import InputError
from dermdesk.registry.cohort import Cohort, labels
from dermdesk.registry.plan import Plan
from dermdesk.registry.registry import Registry
from dermdesk.registry.study.index_results import Conformal
from dermdesk.registry.study.plain import plain
from dermdesk.registry.study.saved import SavedStudy
from dermdesk.registry.study.years import year_span
from dermdesk.stats.conformal import ConformalLimits
from dermdesk.stats.performance import Performance, compare_models
from dermdesk.stats.threshold import ThresholdMetrics, threshold_metrics

_FEWEST_OF_EACH = 5
_EVENTS_FOR_PRECISION = 100


@dataclass(frozen=True)
class Validation:
    study: SavedStudy
    registry: str
    synthetic: bool
    patients: int
    events: int
    mean_predicted: float
    models: dict[str, Performance]
    rule: ThresholdMetrics
    conformal: Conformal
    warnings: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return plain(self)


def validate(study: SavedStudy, registry: Registry, plan: Plan | None = None) -> Validation:
    """Nothing is refitted: imputation, scaling, coefficients and thresholds are the saved ones."""
    if study.synthetic and not registry.synthetic:
        raise InputError(
            "This study was fitted on a synthetic example, and cannot score real patients."
        )
    plan, everyone = plan or Plan(), Cohort.of(registry.frame)
    cohort = everyone.take(everyone.analysable)
    outcome, events = cohort.outcome, int(cohort.outcome.sum())
    if min(events, len(cohort) - events) < _FEWEST_OF_EACH:
        raise InputError(
            f"{registry.name} has {events} node-positive and {len(cohort) - events} node-negative "
            f"patients with a Breslow thickness. A validation needs {_FEWEST_OF_EACH} of each."
        )
    predictions = {}
    for key, saved in study.models.items():
        inputs = cohort.blood if key == "imdi" else cohort.histology
        if inputs.only(saved.equation.keys).known.any():
            predictions[str(key)] = saved.equation.probability(inputs)
    hai = 100 * (study.hai.equation.log_odds(cohort.histology) - study.hai.floor) / study.hai.span
    limits = ConformalLimits(study.conformal_negative_up_to, study.conformal_positive_from)
    threshold, rng = study.events / study.patients, plan.rng("intervals")
    return Validation(
        study,
        registry.name,
        registry.synthetic,
        len(cohort),
        events,
        float(predictions["hai"].mean()),
        compare_models(outcome, predictions, "hai", threshold, plan.bootstraps, rng),
        threshold_metrics(outcome, hai > study.rule_threshold),
        Conformal.of(outcome, limits.sets(predictions["hai"])),
        tuple(_warnings(study, registry, cohort)),
    )


def _warnings(study: SavedStudy, registry: Registry, cohort: Cohort) -> Iterator[str]:
    equation, years = study.hai.equation, year_span(registry.frame)
    if len(cohort) == study.patients and np.allclose(
        equation.standardised(cohort.histology).mean(0), 0
    ):
        yield (
            "These are the patients that the study was fitted on. This is no validation: every "
            "figure is optimistic."
        )
    elif not (years and study.years and (years[0] > study.years[1] or years[1] < study.years[0])):
        yield (
            "A saved study holds no patients, so an overlap cannot be checked. If some of these "
            "patients were in it, the figures are optimistic."
        )
    for name, saved, inputs in (
        ("HAI", study.hai, cohort.histology),
        ("IMDI", study.imdi, cohort.blood),
    ):
        absent = (
            [key for key in saved.equation.keys if not inputs.only([key]).known.any()]
            if saved
            else []
        )
        if saved and len(absent) == len(saved.terms):
            yield f"{name} is not validated: this registry has none of its variables."
        elif absent:
            yield (
                f"This registry lacks part of {name}, so everyone has the study's typical value "
                f"for: {labels(absent)}."
            )
    if left_out := len(registry) - len(cohort):
        yield f"Patients left out for an unknown Breslow thickness or nodal status: {left_out:,}."
    if cohort.outcome.sum() < _EVENTS_FOR_PRECISION:
        yield (
            f"With under {_EVENTS_FOR_PRECISION} node-positive patients, calibration is judged "
            "only roughly."
        )
