"""Patients as points that can be clicked."""

from collections.abc import Mapping

import numpy as np

from dermdesk.registry.similar import spread_over
from dermdesk.registry.study.result import Study
from dermdesk.reports.chart import Points

MOST_POINTS = 1000


def patient_points(
    study: Study,
    rows: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    groups: Mapping[str, np.ndarray] | None = None,
) -> list[Points]:
    """A tone for each group or else for each status, and filled when node-positive."""
    shown = np.zeros(len(rows), bool)
    shown[spread_over(np.arange(len(rows)), MOST_POINTS)] = True
    ids, positive = (
        study.scores["id"].to_numpy()[rows],
        study.scores["node_positive"].to_numpy()[rows] == 1,
    )
    if groups is None:
        parts = [("Node-negative", 0, ~positive, False), ("Node-positive", 1, positive, True)]
    else:
        parts = [
            (name * (not filled), tone, own & (positive == filled), filled)
            for tone, (name, own) in enumerate(groups.items())
            if own.any()
            for filled in (False, True)
        ]
    size = 5 if len(rows) < 400 else 3.5
    return [
        Points(x[own & shown], y[own & shown], name, tone, size, filled, ids[own & shown].tolist())
        for name, tone, own, filled in parts
    ]


def thinning_note(patients: int) -> str:
    return f" {MOST_POINTS:,} of {patients:,} patients are drawn." if patients > MOST_POINTS else ""
