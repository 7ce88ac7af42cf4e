"""The evaluation as a PDF."""

from dataclasses import replace
from typing import Any

import numpy as np
from reportlab.lib.units import mm
from reportlab.platypus import Flowable, KeepTogether

from dermdesk.checklist.criteria import CRITERIA
from dermdesk.inference.manifest import Manifest
from dermdesk.inference.results import ResultTable, output_name, result_tables
from dermdesk.reports.blocks import facts, table
from dermdesk.reports.chart import Chart, Points, Words
from dermdesk.reports.chart_kinds import (
    bar_chart,
    calibration_chart,
    matrix_chart,
    node_link_chart,
    roc_chart,
)
from dermdesk.reports.chart_pdf import chart_figure, chart_rows
from dermdesk.reports.document import TRIAL, Pdf, render
from dermdesk.reports.text import CAPTION, HEADING, SUBHEADING, TITLE, Text
from dermdesk.stats.calibration import calibration_curve
from dermdesk.stats.discrimination import roc_curve
from dermdesk.stats.threshold import threshold_metrics
from training.evaluation.measures import at_prevalence, confusion, scored_keys
from training.evaluation.outcomes import Outcome, by_source, paired

_TITLE = "Model evaluation"
_CURVES_TO_A_CHART = 4
_CLASSIC_THRESHOLDS = range(1, 8)


def evaluation_pdf(
    manifest: Manifest,
    results: dict[str, Any],
    outcomes: list[Outcome],
    first: ResultTable | None = None,
) -> Pdf:
    """`first` is a table to put before the others."""
    name = f"{manifest.name} {manifest.version}"
    story: list[Flowable] = [
        Text(_TITLE, TITLE),
        facts([("Model", name), ("Checksum", manifest.sha256), ("Split", results["split"])]),
        Text(manifest.identity.case_mix, CAPTION),
    ]
    for own in [first] * bool(first) + result_tables(results):
        assert own
        shares = [1.6, *[1.0] * (len(own.header) - 1)]
        body = table(own.header, own.rows, shares, range(1, len(shares)), size=7.5)
        story.append(KeepTogether([Text(own.title, SUBHEADING), body, Text(own.method, CAPTION)]))
    for source, own_outcomes in by_source(outcomes).items():
        story.append(Text(results["sets"][source]["title"], HEADING))
        story += chart_rows(
            _curves(own_outcomes, manifest) + _against_classic(own_outcomes), 72 * mm
        )
        story += [
            chart_figure(chart, height=75 * mm) for chart in _confusion(own_outcomes, manifest)
        ]
    if manifest.conditional:
        story.append(Text("What the checklist network learned", HEADING))
        story += [chart_figure(chart, height=80 * mm) for chart in _learned(manifest)]
    return render(_TITLE, story, name, [TRIAL] * manifest.trial)


def _curves(outcomes: list[Outcome], manifest: Manifest) -> list[Chart]:
    charts, keys = [], scored_keys(outcomes, manifest)
    for start in range(0, len(keys), _CURVES_TO_A_CHART):
        pairs = {
            output_name(k): paired(outcomes, k) for k in keys[start : start + _CURVES_TO_A_CHART]
        }
        calibrations = {
            name: calibration_curve(truth, at_prevalence(truth, probability), 5)
            for name, (truth, probability) in pairs.items()
        }
        charts.append(roc_chart("ROC", {name: roc_curve(*pair) for name, pair in pairs.items()}))
        charts.append(calibration_chart("Calibration at this set's prevalence", calibrations))
    return charts


def _against_classic(outcomes: list[Outcome]) -> list[Chart]:
    """The weighted checklist's ROC, with the classic score of the same predicted criteria on it."""
    scored = [o for o in outcomes if o.case.diagnosis and o.assessment.weighted_score is not None]
    nevi = [outcome for outcome in scored if outcome.case.diagnosis in ("mel", "nv")]
    charts = []
    for task, own in (("all other lesions", scored), ("nevi", nevi)):
        truth = np.array([outcome.case.diagnosis == "mel" for outcome in own])
        if len(set(truth)) < 2:
            continue
        classic = np.array([outcome.assessment.classic_score for outcome in own])
        calls = [threshold_metrics(truth, classic >= points) for points in _CLASSIC_THRESHOLDS]
        x, y = [1 - c.specificity.value for c in calls], [c.sensitivity.value for c in calls]
        weighted = roc_curve(
            truth, np.array([outcome.assessment.weighted_score for outcome in own])
        )
        chart = roc_chart(f"Melanoma against {task}", {"Weighted checklist": weighted})
        numbers = [
            Words(a + 0.04, b - 0.03, str(n))
            for n, a, b in zip(_CLASSIC_THRESHOLDS, x, y, strict=True)
        ]
        marks = [*chart.marks, Points(x, y, "Classic score, at thresholds 1 to 7", 1), *numbers]
        charts.append(replace(chart, marks=marks))
    return charts


def _confusion(outcomes: list[Outcome], manifest: Manifest) -> list[Chart]:
    keys, truth, called = confusion(outcomes, manifest)
    if "malignant" in manifest.classes:
        malignant, probability = paired(outcomes, "malignant")
        keys, truth = list(manifest.classes), malignant.astype(int)
        called = (probability >= manifest.case_mix["malignant"]).astype(int)
    if not keys or not len(truth):
        return []
    counts = np.zeros((len(keys), len(keys)))
    np.add.at(counts, (truth, called), 1)
    chart = matrix_chart(
        "Confusion matrix",
        keys,
        keys,
        counts,
        row_label="True",
        column_label="Likeliest, with all equally common",
        number_format=".0f",
        shade=counts / np.maximum(1, counts.sum(axis=1, keepdims=True)),
    )
    return [chart]


def _learned(manifest: Manifest) -> list[Chart]:
    names = [output_name(node) for node in manifest.conditional]
    matrix = [list(row.values()) for row in manifest.conditional.values()]
    numbers = [str(number) for number in range(1, len(names) + 1)]
    rows = [f"{name} ({number})" for name, number in zip(names, numbers, strict=True)]
    edges = [
        (output_name(a), output_name(b), min(1.0, 2 * weight)) for a, b, weight in manifest.graph
    ]
    charts = [
        matrix_chart(
            "Probability of the column, given the row, in training", rows, numbers, matrix
        ),
        node_link_chart("The pruned graph", names, edges, directed=True),
    ]
    if manifest.checklist and manifest.nevi_weights:
        series: dict[str, list[float]] = {
            "Classic": [criterion.points for criterion in CRITERIA],
            "Learned against all lesions": list(manifest.checklist.weights.values()),
            "Learned against nevi": list(manifest.nevi_weights.values()),
        }
        charts.append(
            bar_chart("Weights", [criterion.name for criterion in CRITERIA], series, "Points")
        )
    return charts
