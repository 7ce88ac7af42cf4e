"""Three ways to cluster mixed data, and how to judge and draw the result."""

from collections.abc import Callable

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

_STARTS = 4
_MOST_STEPS = 50
# What one categorical mismatch costs, beside squared distances in standard deviations.
_MISMATCH = 0.5


def pam(distances: np.ndarray, clusters: int) -> np.ndarray:
    """The medoids' rows, by Kaufman and Rousseeuw's build and swap."""
    medoids: list[int] = []

    def cost_with_each(others: list[int]) -> np.ndarray:
        cost = np.minimum(distances, distances[others].min(0, initial=np.inf)).sum(1).round(10)
        cost[medoids] = np.inf
        return cost

    for _ in range(clusters):
        # The last of equals, as in the original program.
        medoids.append(len(distances) - 1 - int(cost_with_each(medoids)[::-1].argmin()))
    while True:
        costs = np.array([cost_with_each(medoids[:k] + medoids[k + 1 :]) for k in range(clusters)])
        if costs.min() >= distances[medoids].min(0).sum() - 1e-9:
            return np.array(medoids)
        place, row = np.unravel_index(costs.argmin(), costs.shape)
        medoids[place] = int(row)


def ward(distances: np.ndarray, clusters: int) -> np.ndarray:
    """Labels. Ward's method needs Euclidean distances, which the roots of Gower's are."""
    tree = linkage(np.sqrt(squareform(distances, checks=False)), "ward")
    return fcluster(tree, clusters, "maxclust") - 1


def k_prototypes(
    numbers: np.ndarray, codes: np.ndarray, clusters: int, rng: np.random.Generator
) -> np.ndarray:
    """Labels by Huang's method, from standardised numbers and whole-number category codes."""
    one_hot = codes[:, :, None] == np.arange(codes.max(initial=0) + 1)
    flat = one_hot.reshape(len(codes), -1).astype(float)
    results = []
    for _ in range(_STARTS):
        members = np.zeros((clusters, len(numbers)))
        members[np.arange(clusters), rng.choice(len(numbers), clusters, replace=False)] = 1
        for _ in range(_MOST_STEPS):
            means = members @ numbers / np.maximum(members.sum(1, keepdims=True), 1)
            modes = (members @ flat).reshape(clusters, *one_hot.shape[1:]).argmax(-1)
            cost = ((numbers - means[:, None]) ** 2).sum(-1)
            cost += _MISMATCH * (codes != modes[:, None]).sum(-1)
            labels, before = cost.argmin(0), members
            members = (labels == np.arange(clusters)[:, None]).astype(float)
            if np.array_equal(members, before):
                break
        results.append((cost.min(0).sum(), labels))
    return min(results, key=lambda result: result[0])[1]


def bootstrap_jaccard(
    labels: np.ndarray,
    cluster: Callable[[np.ndarray], np.ndarray],
    samples: int,
    rng: np.random.Generator,
) -> dict[int, float]:
    """Hennig's stability: each cluster's mean overlap with its best match among resampled rows."""
    overlaps: dict[int, list[float]] = {int(label): [] for label in np.unique(labels)}
    for _ in range(samples):
        rows = np.unique(rng.integers(len(labels), size=len(labels)))
        again = cluster(rows)
        for label in np.unique(labels[rows]):
            own, others = labels[rows] == label, again == np.unique(again)[:, None]
            overlaps[label].append(((others & own).sum(1) / (others | own).sum(1)).max())
    return {label: float(np.mean(found)) if found else 0.0 for label, found in overlaps.items()}


def principal_coordinates(distances: np.ndarray) -> np.ndarray:
    """(rows, 2): classical scaling of the distances' roots."""
    centred = distances - distances.mean(0) - distances.mean(1, keepdims=True) + distances.mean()
    sizes, axes = np.linalg.eigh(-centred / 2)
    points = axes[:, :-3:-1] * np.sqrt(np.maximum(sizes[:-3:-1], 0))
    # An eigenvector's sign is arbitrary. Fixing it keeps the map the same on every machine.
    return points * np.where((points**3).sum(0) < 0, -1, 1)
