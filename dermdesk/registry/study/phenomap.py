"""Clusters of patients from their raw variables. The indices and the outcome only describe them."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from sklearn.metrics import silhouette_score

from dermdesk.registry.crossfit import Report
from dermdesk.registry.fields import FIELDS, Kind
from dermdesk.registry.plan import Plan
from dermdesk.registry.profile import Profile
from dermdesk.registry.similar import COMPARED, Neighbourhood
from dermdesk.stats import clustering
from dermdesk.stats.estimate import Estimate, wilson
from dermdesk.stats.groups import Count, Quartiles, proportions_p
from dermdesk.stats.standardise import Standardiser

METHODS = ("Hierarchical (Ward)", "PAM", "k-prototypes")
SIZES = (2, 3, 4, 5)
FEWEST_PATIENTS = 20
_CATEGORICAL = np.array([FIELDS[key].kind in (Kind.BINARY, Kind.CATEGORY) for key in COMPARED])
_BRESLOW = COMPARED.index("breslow_mm")


@dataclass(frozen=True)
class Solution:
    """A method at the number of clusters with its best silhouette."""

    method: str
    clusters: int
    silhouette: float
    jaccard: float
    silhouettes: dict[int, float]


@dataclass(frozen=True)
class Cluster:
    patients: int
    jaccard: float
    node_positive: Count
    rate: Estimate
    breslow_mm: Quartiles | None
    hai: Quartiles | None
    imdi: Quartiles | None


@dataclass(frozen=True)
class Phenomap:
    patients: int
    eligible: int
    # The retained solution is first.
    solutions: tuple[Solution, ...]
    # The thickest tumours first.
    clusters: tuple[Cluster, ...]
    p: float
    # For each clustered patient: registry row, place in `clusters`, and place on the map.
    rows: np.ndarray
    labels: np.ndarray
    points: np.ndarray


def phenomap(
    everyone: Neighbourhood, outcome: np.ndarray, profile: Profile, plan: Plan, report: Report
) -> Phenomap | None:
    """None when too few patients are described, or differ, to form clusters."""
    rng, eligible = plan.rng("clusters"), everyone.well_described
    rows = np.sort(rng.permutation(eligible)[: plan.most_clustered])
    values = everyone.values[rows]
    if len(rows) < FEWEST_PATIENTS or len(np.unique(np.nan_to_num(values, nan=-1), axis=0)) <= max(
        SIZES
    ):
        return None
    distances = everyone.gower.distances(values, values)
    np.fill_diagonal(distances, 0)
    standardiser = Standardiser.fit(values, np.flatnonzero(_CATEGORICAL))
    numbers = standardiser(values)[:, ~_CATEGORICAL]
    codes = np.where(np.isnan(values), standardiser.fill, values)[:, _CATEGORICAL].astype(int)

    def cluster(method: str, size: int, some: np.ndarray) -> np.ndarray:
        if method == METHODS[2]:
            return clustering.k_prototypes(numbers[some], codes[some], size, rng)
        among = distances[np.ix_(some, some)]
        if method == METHODS[1]:
            return among[clustering.pam(among, size)].argmin(0)
        return clustering.ward(among, size)

    found = []
    for done, method in enumerate(METHODS):
        report(done / len(METHODS))
        tried = {size: cluster(method, size, np.arange(len(rows))) for size in SIZES}
        widths = {size: _silhouette(distances, labels) for size, labels in tried.items()}
        size = max(widths, key=widths.__getitem__)
        again = partial(cluster, method, size)
        stability = clustering.bootstrap_jaccard(tried[size], again, plan.cluster_bootstraps, rng)
        solution = Solution(
            method, len(stability), widths[size], float(np.mean([*stability.values()])), widths
        )
        found.append((solution, tried[size], stability))
    found.sort(key=lambda each: -each[0].silhouette)
    _, labels, stability = found[0]
    thickness = np.nan_to_num(values[:, _BRESLOW])
    order = sorted(stability, key=lambda label: -np.median(thickness[labels == label]))
    clusters = []
    for label in order:
        own = rows[labels == label]
        nodes = Count.of(outcome[own])
        columns = np.expm1(everyone.values[own, _BRESLOW]), profile.hai[own], profile.imdi[own]
        rate = wilson(nodes.count, nodes.total)
        clusters.append(
            Cluster(len(own), stability[label], nodes, rate, *map(Quartiles.of, columns))
        )
    return Phenomap(
        len(rows),
        len(eligible),
        tuple(solution for solution, _, _ in found),
        tuple(clusters),
        proportions_p([each.node_positive for each in clusters]),
        rows,
        np.array([order.index(label) for label in labels]),
        clustering.principal_coordinates(distances),
    )


def _silhouette(distances: np.ndarray, labels: np.ndarray) -> float:
    if len(np.unique(labels)) < 2:
        return 0.0
    return float(silhouette_score(distances, labels, metric="precomputed"))
