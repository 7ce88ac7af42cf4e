"""How often a patient's most similar patients share their nodal status, and who is like nobody."""

from dataclasses import dataclass

import numpy as np

from dermdesk.registry.plan import Plan
from dermdesk.registry.similar import Neighbourhood
from dermdesk.stats.estimate import Estimate, wilson
from dermdesk.stats.groups import Count
from dermdesk.stats.resampling import subsample

OUTLIER_PERCENTILE = 90


@dataclass(frozen=True)
class Retrieval:
    # Those with a nodal status who were matched, and how many could have been.
    patients: int
    eligible: int
    nearest_agrees: Estimate
    majority_of_three_agrees: Estimate
    # What always guessing the commoner status would get right.
    commoner_status: Estimate
    outliers: int
    outliers_node_positive: Count
    # For each of the registry's patients, NaN for one with too few values.
    remoteness: np.ndarray
    is_outlier: np.ndarray


def retrieval(everyone: Neighbourhood, outcome: np.ndarray, plan: Plan) -> Retrieval | None:
    """None with fewer than four patients to compare."""
    described = everyone.well_described
    if len(described) < 4:
        return None
    remoteness = np.full(len(outcome), np.nan)
    among = Neighbourhood(everyone.values[described], everyone.gower)
    remoteness[described] = among.remoteness(among.values)
    is_outlier = remoteness > np.nanpercentile(remoteness, OUTLIER_PERCENTILE)

    eligible = described[~np.isnan(outcome[described])]
    rows = eligible[subsample(outcome[eligible], plan.most_resampled, plan.rng("retrieval"))]
    nearest = Neighbourhood(everyone.values[rows], everyone.gower).nearest_others(3)
    matched = (nearest >= 0).all(1)
    own, theirs = outcome[rows][matched], outcome[rows][nearest[matched]]
    return Retrieval(
        len(own),
        len(eligible),
        wilson((theirs[:, 0] == own).sum(), len(own)),
        wilson(((theirs.sum(1) >= 2) == own).sum(), len(own)),
        wilson(max(own.sum(), len(own) - own.sum()), len(own)),
        int(is_outlier.sum()),
        Count.of(outcome[is_outlier]),
        remoteness,
        is_outlier,
    )
