"""The model's weights and its graph of the criteria."""

from textwrap import fill

from PySide6.QtWidgets import QWidget

from dermdesk.checklist.criteria import CRITERIA, label_name
from dermdesk.inference.manifest import Manifest
from dermdesk.reports.chart import Chart
from dermdesk.reports.chart_kinds import bar_chart, node_link_chart
from ui.widgets.chart_view import ChartView
from ui.widgets.layout import Card, panel, row
from ui.widgets.notices import EmptyState


def criteria_charts(manifest: Manifest) -> QWidget:
    charts = [chart for chart in (_weights(manifest), _graph(manifest)) if chart]
    if not charts:
        return EmptyState("model", "This model has no checklist", "It gives a diagnosis only.")
    layout = row()
    for chart in charts:
        layout.addWidget(Card("", ChartView(chart)), 1)
    return panel(layout)


def _weights(manifest: Manifest) -> Chart | None:
    if manifest.checklist is None:
        return None
    weights = manifest.checklist.weights
    return bar_chart(
        "Learned against classic weights",
        [criterion.name for criterion in CRITERIA],
        {
            "Learned": [weights[criterion.key] for criterion in CRITERIA],
            "Classic": [criterion.points for criterion in CRITERIA],
        },
        "Points",
        "Both sets add up to 10. The weighted score uses the learned ones.",
    )


def _graph(manifest: Manifest) -> Chart | None:
    if not manifest.graph:
        return None
    names = {key: fill(label_name(key).capitalize(), 16) for key in (*manifest.labels, "melanoma")}
    heaviest = max(weight for *_, weight in manifest.graph)
    return node_link_chart(
        "The graph of the criteria",
        list(names.values()),
        [(names[a], names[b], weight / heaviest) for a, b, weight in manifest.graph if a != b],
        directed=True,
        caption="An arrow runs from a finding to one that came with it in the training cases. "
        "A thicker arrow weighs more.",
    )
