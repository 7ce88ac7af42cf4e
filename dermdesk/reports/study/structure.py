"""Clusters, similar patients and the network."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from dermdesk.registry.study.network import Correlation
from dermdesk.registry.study.phenomap import SIZES
from dermdesk.registry.study.result import Study
from dermdesk.reports.chart import Chart, number_axis
from dermdesk.reports.chart_kinds import node_link_chart
from dermdesk.reports.study.patient_points import patient_points
from dermdesk.reports.study.section import (
    FIGURE,
    P_VALUE,
    PERCENT,
    TEXT,
    WHOLE,
    Block,
    Table,
    write,
)


def clusters(study: Study) -> Iterator[Block]:
    if found := study.phenomap:
        names, (x, y) = [f"Cluster {n + 1}" for n in range(len(found.clusters))], found.points.T
        yield Chart(
            "Map of the patients",
            number_axis("First principal coordinate", x),
            number_axis("Second principal coordinate", y),
            patient_points(
                study, found.rows, x, y, {name: found.labels == n for n, name in enumerate(names)}
            ),
            f"{found.patients:,} patients, placed by Gower distance. Filled points are "
            "node-positive; the clustering never saw that.",
        )
        yield Table(
            "Clusters",
            {
                "Cluster": TEXT,
                "Patients": WHOLE,
                "Stability": ".2f",
                "Node-positive": WHOLE,
                "Rate": PERCENT,
                "Breslow, mm": FIGURE,
                "HAI": ".0f",
                "IMDI": ".0f",
            },
            [
                [name, c.patients, c.jaccard, c.node_positive, c.rate, c.breslow_mm, c.hai, c.imdi]
                for name, c in zip(names, found.clusters, strict=True)
            ],
            f"By {found.solutions[0].method}. Medians (quartiles). Stability is the bootstrap "
            "Jaccard overlap, doubtful under 0.75. p for a difference in nodal rates: "
            f"{write(found.p, P_VALUE)}.",
        )
        yield Table(
            "Clustering methods",
            {"Method": TEXT}
            | {f"Silhouette, {size}": ".3f" for size in SIZES}
            | {"Clusters kept": WHOLE, "Stability": ".2f"},
            [[s.method, *s.silhouettes.values(), s.clusters, s.jaccard] for s in found.solutions],
            "Silhouette by number of clusters. Under 0.25, the clusters are cuts through a "
            "continuum more than separate groups.",
        )
    if similar := study.retrieval:
        note = (
            f"Among {similar.patients:,} patients with a nodal status. {similar.outliers:,} "
            "patients are outliers"
        )
        if similar.outliers_node_positive.total:
            note += f", of whom {write(similar.outliers_node_positive)} are node-positive"
        yield Table(
            "Similar patients",
            {"Guess at a patient's nodal status": TEXT, "Right": PERCENT},
            [
                ["The nearest patient's", similar.nearest_agrees],
                ["The majority of the nearest three", similar.majority_of_three_agrees],
                ["Always the commoner status, for comparison", similar.commoner_status],
            ],
            f"{note}. The workbook marks them.",
        )


def network(study: Study) -> Iterator[Block]:
    if not (found := study.network):
        return
    layers = defaultdict(list)
    for node in found.nodes:
        layers[node.layer].append(node.name)
    yield node_link_chart(
        "Spearman network",
        [node.name for node in found.nodes],
        [(link.first, link.second, link.rho.value) for link in found.links],
        groups=layers,
        caption="Links have |ρ| above 0.30: wider when stronger, dashed when negative. An index is "
        "linked to its own components by construction.",
    )
    yield Table(
        "Network centrality",
        {"Variable": TEXT, "Layer": TEXT, "Weighted degree": ".2f", "Betweenness": ".3f"},
        [
            [n.name, n.layer, n.weighted_degree, n.betweenness]
            for n in sorted(found.nodes, key=lambda n: -n.weighted_degree)
        ],
        "Associations in this registry, not biological pathways.",
    )
    if found.between_indices:
        yield _correlations(
            "Correlations between indices",
            found.between_indices,
            "Apparent: both indices were fitted to the same outcome.",
        )
    if found.links:
        yield _correlations(
            "Network links", found.links, "Each among the patients who have both values."
        )


def _correlations(title: str, pairs: Sequence[Correlation], note: str) -> Table:
    columns = {"Variable": TEXT, "Other variable": TEXT, "Spearman ρ": ".2f", "Patients": WHOLE}
    return Table(title, columns, [[c.first, c.second, c.rho, c.patients] for c in pairs], note)
