"""The directed graph of the labels and melanoma, and the digraph convolution over it."""

from collections.abc import Sequence

import networkx as nx
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from dermdesk.datasets.case import Case
from training.labels import MELANOMA

_MOST_EDGES = 3
_TELEPORT = 0.1


def conditional_probabilities(cases: list[Case], nodes: Sequence[str]) -> NDArray[np.float64]:
    """P(column | row), among the cases in which both are known."""

    def value(case: Case, node: str) -> float:
        if node == MELANOMA:
            return float(case.diagnosis == "mel") if case.diagnosis else np.nan
        return case.labels.get(node, np.nan)

    table = np.array([[value(case, node) for node in nodes] for case in cases])
    present, known = np.nan_to_num(table), (~np.isnan(table)).astype(float)
    return present.T @ present / np.maximum(present.T @ known, 1)


def label_graph(
    conditional: NDArray[np.float64], nodes: Sequence[str], alpha: float, beta: float
) -> nx.DiGraph:
    """α × the edges among labels + β × those to and from melanoma, pruned.

    A node keeps its strongest outgoing edge, and up to two more that are at least of mean weight.
    """
    graph = nx.DiGraph()
    graph.add_nodes_from(nodes)
    for (row, column), probability in np.ndenumerate(conditional):
        source, target = nodes[row], nodes[column]
        weight = float(probability) * (beta if MELANOMA in (source, target) else alpha)
        if row != column and weight > 0:
            graph.add_edge(source, target, weight=weight)
    mean = graph.size(weight="weight") / max(1, graph.size())
    for node in nodes:
        ranked = sorted(graph.out_edges(node, data="weight"), key=lambda edge: -edge[2])
        graph.remove_edges_from(
            edge
            for place, edge in enumerate(ranked)
            if place >= _MOST_EDGES or (place > 0 and edge[2] < mean)
        )
    return graph


def proximity_operators(adjacency: NDArray[np.float64], order: int) -> NDArray[np.float64]:
    """The matrix that multiplies the node features at each order from 0 (Tong et al. 2020)."""
    identity = np.eye(len(adjacency))
    step = adjacency + identity
    step /= step.sum(axis=1, keepdims=True)
    root = np.sqrt(stationary_distribution(step))
    forward = root[:, None] * step / root
    operators = [identity, (forward + forward.T) / 2]
    for k in range(2, order + 1):
        walk = np.linalg.matrix_power(step, k - 1)
        meeting, diffusion = walk @ walk.T, walk.T @ walk
        proximity = np.where((meeting > 0) & (diffusion > 0), (meeting + diffusion) / 2, 0)
        degree = np.sqrt(proximity.sum(axis=1))
        operators.append(proximity / np.outer(degree, degree))
    return np.stack(operators[: order + 1])


def stationary_distribution(step: NDArray[np.float64]) -> NDArray[np.float64]:
    """Of the walk that also passes through one extra node, with that node's share left out."""
    # The extra node hands its share back evenly, so the real nodes' shares solve a linear system.
    shares = np.linalg.solve(np.eye(len(step)) - (1 - _TELEPORT) * step.T, np.ones(len(step)))
    return shares / shares.sum()


class DigraphConvolution(nn.Module):
    """The sum over orders of operator × features × a learned matrix."""

    operators: Tensor

    def __init__(self, adjacency: NDArray[np.float64], order: int, size: int, width: int) -> None:
        super().__init__()
        self.register_buffer(
            "operators", torch.tensor(proximity_operators(adjacency, order)).float()
        )
        self.weights = nn.Parameter(
            torch.randn(order + 1, size, width) / (size * (order + 1)) ** 0.5
        )

    def forward(self, nodes: Tensor) -> Tensor:
        return (self.operators @ nodes @ self.weights).sum(dim=0)
