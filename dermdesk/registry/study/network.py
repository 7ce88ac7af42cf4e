"""Which variables move together, within and across the histological and the systemic layer."""

import math
from dataclasses import dataclass
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd

from dermdesk.registry.cohort import Cohort, label
from dermdesk.registry.profile import Profile
from dermdesk.registry.study.features import INDEX_NAMES
from dermdesk.stats.estimate import Z95, Estimate

WEAKEST_LINK = 0.3
_FEWEST_PAIRS = 10


@dataclass(frozen=True)
class Node:
    name: str
    layer: str
    weighted_degree: float
    betweenness: float


@dataclass(frozen=True)
class Correlation:
    first: str
    second: str
    rho: Estimate
    patients: int


@dataclass(frozen=True)
class Network:
    nodes: tuple[Node, ...]
    # The strongest first.
    links: tuple[Correlation, ...]
    between_indices: tuple[Correlation, ...]


def spearman_network(cohort: Cohort, profile: Profile) -> Network | None:
    """None when fewer than two variables vary."""
    columns = [("Index", name, getattr(profile, key)) for key, name in INDEX_NAMES.items()]
    for layer, inputs in (
        ("Histology", cohort.histology),
        ("Blood", cohort.blood),
        ("Clinical", cohort.clinical),
    ):
        columns += [(layer, label(key), inputs.values[:, i]) for i, key in enumerate(inputs.keys)]
    frame = pd.DataFrame({name: values for _, name, values in columns})
    frame = frame.loc[:, (frame.count() >= _FEWEST_PAIRS) & (frame.max() > frame.min())]
    if frame.shape[1] < 2:
        return None
    rho, known = frame.corr("spearman", _FEWEST_PAIRS).to_numpy(), frame.notna().to_numpy(float)
    pairs = (known.T @ known).astype(int)
    correlations = [
        Correlation(first, second, _with_interval(rho[i, j], pairs[i, j]), int(pairs[i, j]))
        for (i, first), (j, second) in combinations(enumerate(frame.columns), 2)
        if not np.isnan(rho[i, j])
    ]
    links = [each for each in correlations if abs(each.rho.value) > WEAKEST_LINK]
    graph = nx.Graph()
    graph.add_nodes_from(frame.columns)
    for link in links:
        strength = abs(link.rho.value)
        graph.add_edge(link.first, link.second, strength=strength, length=1 / strength)
    degree, betweenness = (
        graph.degree(weight="strength"),
        nx.betweenness_centrality(graph, weight="length"),
    )
    return Network(
        tuple(
            Node(name, layer, float(degree[name]), betweenness[name])
            for layer, name, _ in columns
            if name in graph
        ),
        tuple(sorted(links, key=lambda link: -abs(link.rho.value))),
        tuple(each for each in correlations if each.second in INDEX_NAMES.values()),
    )


def _with_interval(rho: float, pairs: int) -> Estimate:
    """Fisher's z, with Bonett and Wright's variance for Spearman's coefficient."""
    z = math.atanh(np.clip(rho, -1 + 1e-12, 1 - 1e-12))
    reach = Z95 * math.sqrt((1 + rho**2 / 2) / (pairs - 3))
    return Estimate(float(rho), math.tanh(z - reach), math.tanh(z + reach))
