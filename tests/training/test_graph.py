from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from dermdesk.datasets.case import Case
from training.networks.graph import (
    conditional_probabilities,
    label_graph,
    proximity_operators,
    stationary_distribution,
)

NODES = ["a", "b", "melanoma"]
matrices = arrays(float, (6, 6), elements=st.sampled_from([0, 0.1, 0.35, 0.6, 1.0]))


def case(diagnosis, **labels):
    return Case("set", "1", "train", Path(), diagnosis=diagnosis, labels=labels)


def test_conditional_probabilities_count_only_what_is_known():
    cases = [case("mel", a=1, b=1), case("mel", a=1, b=0), case("nv", a=1), case(None, a=0, b=1)]
    assert conditional_probabilities(cases, NODES) == pytest.approx(
        np.array([[1, 1 / 2, 2 / 3], [1 / 2, 1, 1], [1, 1 / 2, 1]])
    )


def test_alpha_weighs_edges_among_labels_and_beta_those_of_melanoma():
    conditional = np.array([[1, 0.8, 0.5], [0.1, 1, 0.9], [0.6, 0.1, 1]])
    # Weighted: a→b .2, a→mel .375, b→a .025, b→mel .675, mel→a .45, mel→b .075. Their mean is .3.
    graph = label_graph(conditional, NODES, alpha=0.25, beta=0.75)
    assert {(a, b): w for a, b, w in graph.edges(data="weight")} == pytest.approx(
        {("a", "melanoma"): 0.375, ("b", "melanoma"): 0.675, ("melanoma", "a"): 0.45}
    )


@given(matrices)
def test_each_node_keeps_its_strongest_one_to_three_edges(conditional):
    graph = label_graph(conditional, "abcdef", 0.5, 0.5)
    for row, node in enumerate("abcdef"):
        kept = sorted((w for *_, w in graph.out_edges(node, data="weight")), reverse=True)
        offered = sorted(np.delete(conditional[row], row) / 2, reverse=True)
        assert kept == offered[: len(kept)]
        assert bool(offered[0]) <= len(kept) <= 3


def test_the_operators_of_one_edge_worked_out_on_paper():
    # P = [[1/2, 1/2], [0, 1]]. With t = 0.1 the shares solve π₁ = .45 π₁ + c and
    # π₂ = .45 π₁ + .9 π₂ + c, so that π₂ = 10 π₁.
    zero, first, second = proximity_operators(np.array([[0.0, 1], [0, 0]]), 2)
    across = 0.5 * (1 / 10) ** 0.5 / 2
    assert zero == pytest.approx(np.eye(2))
    assert first == pytest.approx(np.array([[0.5, across], [across, 1]]))
    # PPᵀ = [[.5, .5], [.5, 1]] and PᵀP = [[.25, .25], [.25, 1.25]]. Their mean's rows sum to
    # .75 and 1.5.
    across = 0.375 / (0.75 * 1.5) ** 0.5
    assert second == pytest.approx(np.array([[0.5, across], [across, 0.75]]))


def test_second_order_proximity_needs_both_a_meeting_and_a_diffusion_path():
    # a and b both lead to c, but nothing leads to both of them.
    second = proximity_operators(np.array([[0.0, 0, 1], [0, 0, 1], [0, 0, 0]]), 2)[2]
    assert second[0, 1] == 0 < second[0, 2]


@given(matrices)
def test_the_shares_are_those_of_the_chain_with_an_extra_node(adjacency):
    step = (adjacency + np.eye(6)) / (adjacency + np.eye(6)).sum(axis=1, keepdims=True)
    chain = np.block([[0.9 * step, np.full((6, 1), 0.1)], [np.full((1, 6), 1 / 6), 0]])
    settled = np.linalg.matrix_power(chain, 2048)[0, :6]
    assert stationary_distribution(step) == pytest.approx(settled / settled.sum())


@given(matrices, st.integers(1, 4))
def test_every_operator_is_symmetric(adjacency, order):
    operators = proximity_operators(adjacency, order)
    assert len(operators) == order + 1
    assert operators == pytest.approx(operators.swapaxes(1, 2))
