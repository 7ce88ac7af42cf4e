"""What the indices are made of, and how they, the phenotypes and the rule sort the patients."""

import math
from dataclasses import dataclass

import numpy as np

from dermdesk.registry.cohort import SKEWED, label
from dermdesk.registry.profile import PHENOTYPES, Profile, RegistryIndices
from dermdesk.registry.study.bootstrap import Bootstrap
from dermdesk.registry.study.features import INDEX_NAMES
from dermdesk.registry.study.permutations import Permutations
from dermdesk.stats.discrimination import roc_auc
from dermdesk.stats.estimate import Estimate, percentile_estimate, wilson
from dermdesk.stats.groups import Count, Quartiles, rank_test_p
from dermdesk.stats.stump import best_split
from dermdesk.stats.threshold import ThresholdMetrics, threshold_metrics


@dataclass(frozen=True)
class Component:
    index: str
    key: str
    label: str
    # Log-odds for one standard deviation.
    coefficient: Estimate
    imputed: int
    against_biology: bool


@dataclass(frozen=True)
class Separation:
    """One score by nodal status."""

    name: str
    node_positive: Quartiles | None
    node_negative: Quartiles | None
    auc: Estimate
    p: float


@dataclass(frozen=True)
class PhenotypeRate:
    phenotype: str
    # Node-positive patients of those with a known status.
    cross_fitted: Count | None
    rate: Estimate
    apparent: Count


@dataclass(frozen=True)
class Rule:
    """HAI above `threshold` calls a patient node-positive."""

    threshold: Estimate
    bootstrap_threshold: Quartiles | None
    within_five_points: float
    cross_fitted: ThresholdMetrics
    apparent: ThresholdMetrics


@dataclass(frozen=True)
class Conformal:
    coverage: Estimate
    coverage_positive: Estimate
    coverage_negative: Estimate
    mean_size: float
    # The shares whose set has one label.
    single: float
    single_positive: float
    single_negative: float

    @classmethod
    def of(cls, outcome: np.ndarray, sets: np.ndarray) -> Conformal:
        covered, single = np.where(outcome == 1, sets[:, 1], sets[:, 0]), sets.sum(1) == 1
        groups = np.ones(len(outcome), bool), outcome == 1, outcome == 0
        everyone, positive, negative = (wilson(covered[g].sum(), int(g.sum())) for g in groups)
        singles = (float(single[group].mean()) for group in groups)
        return cls(everyone, positive, negative, float(sets.sum(1).mean()), *singles)


def components(fitted: RegistryIndices, resampled: Bootstrap) -> tuple[Component, ...]:
    assert fitted.indices
    found: list[Component] = []
    for name, index, inputs in (
        ("HAI", fitted.indices.hai, fitted.training.histology),
        ("IMDI", fitted.indices.imdi, fitted.training.blood),
    ):
        if not index:
            continue
        equation = index.equation
        for place, key in enumerate(equation.keys):
            slopes = resampled.coefficients[:, len(found)] * equation.standardiser.spread[place]
            found.append(
                Component(
                    name,
                    key,
                    label(key) + (", log(1 + value)" if key in SKEWED else ""),
                    percentile_estimate(equation.model.coefficients[place], slopes),
                    int(np.isnan(inputs.values[:, place]).sum()),
                    key in equation.against_biology(),
                )
            )
    return tuple(found)


def separation(
    name: str, scores: np.ndarray, outcome: np.ndarray, p: float | None = None
) -> Separation:
    """Without a `p`, the rank test's: right only for a score that never saw the outcome."""
    cases, controls = (scores[~np.isnan(scores) & (outcome == status)] for status in (1, 0))
    auc = roc_auc(np.arange(len(cases) + len(controls)) < len(cases), np.r_[cases, controls])
    p = rank_test_p(cases, controls) if p is None else p
    return Separation(name, Quartiles.of(cases), Quartiles.of(controls), auc, p)


def index_separations(
    cross_fitted: Profile, apparent: Profile, outcome: np.ndarray, tests: Permutations
) -> tuple[Separation, ...]:
    p = {"hai": tests.hai.p, "imdi": tests.imdi.p if tests.imdi else None, "bhds": tests.bhds_p}
    return tuple(
        separation(
            f"{name}, {kind}", getattr(profile, key), outcome, p[key] if tested else math.nan
        )
        for kind, profile, tested in (
            ("cross-fitted", cross_fitted, True),
            ("apparent", apparent, False),
        )
        for key, name in INDEX_NAMES.items()
        if p[key] is not None
    )


def phenotype_rates(
    cross_fitted: Profile | None, apparent: Profile, outcome: np.ndarray
) -> tuple[PhenotypeRate, ...]:
    """The printed HAI never saw the outcome, and so has no `cross_fitted` form."""
    rates = []
    for place, phenotype in enumerate(PHENOTYPES):
        plain = Count.of(outcome[apparent.phenotype == place])
        honest = Count.of(outcome[cross_fitted.phenotype == place]) if cross_fitted else None
        first = honest or plain
        if plain.total or first.total:
            rates.append(
                PhenotypeRate(phenotype.label, honest, wilson(first.count, first.total), plain)
            )
    return tuple(rates)


def one_split_rule(
    hai: np.ndarray, outcome: np.ndarray, held_out_above: np.ndarray, splits: np.ndarray
) -> Rule:
    threshold = float(best_split(hai, outcome))
    return Rule(
        percentile_estimate(threshold, splits),
        Quartiles.of(splits),
        float((np.abs(splits - threshold) <= 5).mean()),
        threshold_metrics(outcome, held_out_above),
        threshold_metrics(outcome, hai > threshold),
    )
