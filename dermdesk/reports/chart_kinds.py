"""The usual kinds of chart, made from marks."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from dermdesk.reports.chart import (
    GUIDE,
    Axis,
    Boxes,
    Chart,
    Line,
    Mark,
    Points,
    Words,
    name_axis,
    number_axis,
    segments,
    vertical,
)
from dermdesk.stats.calibration import CalibrationCurve
from dermdesk.stats.discrimination import RocCurve
from dermdesk.stats.estimate import Estimate

_MOST_CORNERS = 400


def roc_chart(title: str, curves: Mapping[str, RocCurve], caption: str = "") -> Chart:
    marks: list[Mark] = [Line([0, 1], [0, 1], tone=GUIDE, width=1)]
    for tone, (name, curve) in enumerate(curves.items()):
        corners = len(curve.sensitivity)
        kept = np.linspace(0, corners - 1, min(corners, _MOST_CORNERS)).round().astype(int)
        marks.append(
            Line(curve.false_positive_rate[kept], curve.sensitivity[kept], name, tone % GUIDE)
        )
    x, y = (number_axis(name, 0, 1, percent=True) for name in ("1 − specificity", "Sensitivity"))
    return Chart(title, x, y, marks, caption)


def calibration_chart(
    title: str, curves: Mapping[str, CalibrationCurve], caption: str = ""
) -> Chart:
    marks: list[Mark] = [Line([0, 1], [0, 1], tone=GUIDE, width=1)]
    for tone, (name, curve) in enumerate(curves.items()):
        marks.append(Line(curve.predicted, curve.observed, tone=tone % GUIDE, width=1))
        marks.append(Points(curve.predicted, curve.observed, name, tone % GUIDE))
    x, y = (number_axis(name, 0, 1, percent=True) for name in ("Predicted risk", "Observed rate"))
    return Chart(title, x, y, marks, caption)


def bar_chart(
    title: str, names: Sequence[str], series: Mapping[str, ArrayLike], label: str, caption: str = ""
) -> Chart:
    """Horizontal bars, a group for each name. A series called "" has no legend entry."""
    y, thickness = name_axis(names), 0.7 / len(series)
    marks: list[Mark] = [vertical(0, y)]
    for tone, (name, values) in enumerate(series.items()):
        top = 0.35 - np.arange(len(names)) - tone * thickness
        # A paler second series can be told from the first in black and white too.
        marks.append(Boxes(0, top - thickness, values, top, name, tone, 0.45 if tone % 2 else 1))
    return Chart(title, number_axis(label, 0, *series.values()), y, marks, caption)


def histogram(edges: ArrayLike, counts: ArrayLike, label: str = "") -> Boxes:
    sides = np.asarray(edges, float)
    gap = 0.04 * (sides[1] - sides[0])
    return Boxes(sides[:-1] + gap, 0, sides[1:] - gap, counts, label, strength=0.5)


def interval_chart(
    title: str,
    estimates: Mapping[str, Estimate],
    label: str,
    reference: float,
    caption: str = "",
    ratios: bool = False,
) -> Chart:
    """A forest plot. Ratios go on a log scale, cut at a hundredfold either way."""
    values = np.array([(each.value, each.low, each.high) for each in estimates.values()])
    if ratios:
        values, reference = np.log10(np.clip(values, 0.01, 100)), math.log10(reference)
    x, y = number_axis(label, values, reference), name_axis(list(estimates))
    if ratios:
        steps = (
            (0.01, 0.1, 1, 10, 100)
            if x.high - x.low > 2.4
            else (0.01, 0.03, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 100)
        )
        ticks = [(math.log10(step), f"{step:g}") for step in steps]
        low, high = min(x.low, -0.33), max(x.high, 0.33)
        x = Axis(label, low, high, tuple(tick for tick in ticks if low <= tick[0] <= high))
    rows = -np.arange(len(values))
    bars = segments(values[:, 1], rows, values[:, 2], rows)
    return Chart(title, x, y, [vertical(reference, y), bars, Points(values[:, 0], rows)], caption)


def matrix_chart(
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    values: ArrayLike,
    *,
    row_label: str = "",
    column_label: str = "",
    number_format: str = ".2f",
    shade: ArrayLike | None = None,
    caption: str = "",
) -> Chart:
    """A heat map with its figures. Cells darken with `shade` (0 to 1), or else with the value."""
    cells = np.asarray(values, float)
    depth = np.nan_to_num(cells / (np.nanmax(cells) or 1) if shade is None else np.asarray(shade))
    row, column = np.indices(cells.shape).reshape(2, -1)
    tiles = Boxes(
        column - 0.48, -row - 0.48, column + 0.48, 0.48 - row, strength=0.04 + 0.5 * depth.ravel()
    )
    figures = [
        Words(c, -r, format(value, number_format))
        for r, c, value in zip(row.tolist(), column.tolist(), cells.ravel(), strict=True)
        if not math.isnan(value)
    ]
    x = name_axis(columns, column_label, downwards=False)
    return Chart(title, x, name_axis(rows, row_label), [tiles, *figures], caption)


def node_link_chart(
    title: str,
    nodes: Sequence[str],
    links: Sequence[tuple[str, str, float]],
    *,
    groups: Mapping[str, Sequence[str]] | None = None,
    directed: bool = False,
    caption: str = "",
) -> Chart:
    """Nodes on a ring. A link is (from, to, weight from -1 to 1), and dashed if negative."""
    angles = 2 * np.pi * (np.arange(len(nodes)) + 0.5) / len(nodes)
    at = dict(zip(nodes, np.sin(angles) + 1j * np.cos(angles), strict=True))
    marks: list[Mark] = []
    for source, target, weight in links:
        path = np.array([at[source], at[target]])
        if directed:
            along = (path[1] - path[0]) / abs(path[1] - path[0])
            # Keeping to one side parts a link from the one that comes back.
            tail, tip = path + along * (np.array([0.08, -0.08]) + 0.025j)
            barbs = tip - 0.09 * along * np.exp([0.35j, -0.35j])
            path = np.array([tail, tip, barbs[0], tip, barbs[1]])
        width = 0.2 + 1.8 * abs(weight) ** 1.5
        marks.append(Line(path.real, path.imag, tone=GUIDE, width=width, dashed=weight < 0))
    for tone, (group, members) in enumerate((groups or {"": nodes}).items()):
        places = np.array([at[name] for name in members])
        marks.append(Points(places.real, places.imag, group, tone, size=8))
    for name, place in at.items():
        anchor = 0.5 if abs(place.real) < 1e-6 else float(place.real < 0)
        marks.append(
            Words(1.07 * place.real, place.imag * (1.05 + 0.07 * place.imag**8), name, anchor)
        )
    return Chart(title, Axis("", -2.1, 2.1), Axis("", -1.22, 1.22), marks, caption)
