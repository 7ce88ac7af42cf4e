"""Refit the indices, the rule and the integrated model on each bootstrap sample."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from dermdesk.registry.cohort import Cohort
from dermdesk.registry.crossfit import Report, areas
from dermdesk.registry.plan import Plan
from dermdesk.registry.profile import Indices
from dermdesk.registry.study.explanation import shap_values
from dermdesk.registry.study.features import Features
from dermdesk.stats.resampling import batches, bootstrap_rows, subsample
from dermdesk.stats.stump import best_split

_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Bootstrap:
    """A row for each sample."""

    patients: int
    # The sample's HAI on the sample, less the same HAI on the real patients.
    auc_optimism: np.ndarray
    splits: np.ndarray
    # HAI's, then IMDI's, for one unit of each (log-transformed) component.
    coefficients: np.ndarray
    mean_abs_shap: np.ndarray


def bootstrap(cohort: Cohort, plan: Plan, report: Report) -> Bootstrap:
    rng = plan.rng("bootstrap")
    cohort = cohort.take(subsample(cohort.outcome, plan.most_resampled, rng))
    start, found = Indices.fit(cohort), defaultdict(list)
    with threadpool_limits(1, "blas"):
        for part in batches(plan.bootstraps, _ROWS_AT_ONCE // len(cohort)):
            report(part.start / plan.bootstraps)
            samples = cohort.take(bootstrap_rows(cohort.outcome, part.stop - part.start, rng))
            indices, outcomes = Indices.fit(samples, start=start), samples.outcome
            profile = indices.profile(samples, members=True)
            # A sample keeps each class in its places, so its outcomes are the real ones too.
            on_real = areas(outcomes, indices.hai.score(cohort.histology))
            found["auc_optimism"].append(areas(outcomes, profile.hai) - on_real)
            found["splits"].append(best_split(profile.hai, outcomes))
            found["coefficients"].append(_slopes(indices))
            features = Features.of(profile, samples)
            found["mean_abs_shap"].append(np.abs(shap_values(features, outcomes)).mean(-2))
    return Bootstrap(len(cohort), **{key: np.concatenate(parts) for key, parts in found.items()})


def _slopes(indices: Indices) -> np.ndarray:
    equations = [index.equation for index in (indices.hai, indices.imdi) if index]
    return np.hstack([each.model.coefficients / each.standardiser.spread for each in equations])
