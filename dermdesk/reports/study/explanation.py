"""What drives the integrated model."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dermdesk.registry.study.explanation import Explanation
from dermdesk.registry.study.result import Study
from dermdesk.reports.chart import Chart, name_axis, number_axis, vertical
from dermdesk.reports.chart_kinds import bar_chart
from dermdesk.reports.study.patient_points import patient_points, thinning_note
from dermdesk.reports.study.section import FIGURE, PERCENT, TEXT, Block, Table


def explanation(study: Study) -> Iterator[Block]:
    if not (found := study.explanation):
        return
    drivers = found.drivers
    yield _shap_chart(study, found)
    yield bar_chart(
        "Mean SHAP size",
        [each.variable for each in drivers],
        {
            "Cross-fitted": [each.cross_fitted_mean_abs_shap for each in drivers],
            "Apparent": [each.mean_abs_shap for each in drivers],
        },
        "Mean |SHAP|, log-odds",
        "An index that has seen the outcome looks important even in pure noise. "
        "Cross-fitted, it has not.",
    )
    yield Table(
        "SHAP values",
        {
            "Variable": TEXT,
            "Mean size, cross-fitted": ".3f",
            "Mean size, apparent": ".3f",
            "Share": PERCENT,
            "Node-positive": ".2f",
            "Node-negative": ".2f",
        },
        [
            [
                d.variable,
                d.cross_fitted_mean_abs_shap,
                d.mean_abs_shap,
                d.share,
                d.shap_if_positive,
                d.shap_if_negative,
            ]
            for d in drivers
        ],
        "Exact, in log-odds, for the integrated Firth model. The last three columns are apparent: "
        "the share of all sizes, and the median (quartiles) by nodal status. They are no evidence "
        "of cause.",
    )
    esi = (
        "needs more than three variables"
        if math.isnan(found.esi)
        else f"is {found.esi:.2f}, where 1 means the same top three every time"
    )
    yield Table(
        "Rank stability",
        {
            "Variable": TEXT,
            "First": PERCENT,
            "In the top three": PERCENT,
            "In the top five": PERCENT,
            "Median rank": FIGURE,
        },
        [[d.variable, d.first, d.top_three, d.top_five, d.rank] for d in drivers],
        "Of the apparent SHAP sizes over the bootstrap samples. The explanation stability "
        f"index (ESI) {esi}.",
    )
    yield Table(
        "Forest importance",
        {"Variable": TEXT, "Importance": ".3f"},
        list(found.forest_importance.items()),
        "A random forest on the cross-fitted indices and every raw variable. Impurity "
        "importance favours continuous variables.",
    )


def _shap_chart(study: Study, found: Explanation) -> Chart:
    rows = study.scores.dropna(subset=["held_out_hai"]).index.to_numpy()
    y, rng = name_axis([each.variable for each in found.drivers]), np.random.default_rng(0)
    marks = [
        replace(points, label="" if place else points.label, size=0.7 * points.size)
        for place, values in enumerate(found.shap.T)
        for points in patient_points(study, rows, values, rng.uniform(-0.3, 0.3, len(rows)) - place)
    ]
    return Chart(
        "SHAP values",
        number_axis("Effect on the log-odds of metastasis", found.shap),
        y,
        [vertical(0, y), *marks],
        "A point for each patient and variable. Apparent." + thinning_note(len(rows)),
    )
