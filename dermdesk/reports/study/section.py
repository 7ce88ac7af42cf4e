"""The pieces that a study is shown in, and how their figures are written."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from dermdesk.reports.chart import Chart
from dermdesk.stats.estimate import Estimate
from dermdesk.stats.groups import Count, Quartiles

Cell = str | float | Estimate | Quartiles | Count | None

# A column's style is one of these, or else a format specification such as ".2f".
TEXT = "text"
WHOLE = ",.0f"
PERCENT = ".0%"
P_VALUE = "p"
# About three significant figures.
FIGURE = "figure"
NONE = "–"


@dataclass(frozen=True)
class Passage:
    title: str
    paragraphs: Sequence[str]


@dataclass(frozen=True)
class Table:
    title: str
    # Heading -> style.
    columns: Mapping[str, str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    def written(self) -> list[list[str]]:
        styles = list(self.columns.values())
        return [[write(*pair) for pair in zip(row, styles, strict=True)] for row in self.rows]


Block = Passage | Table | Chart


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


def sections(parts: Mapping[str, Iterable[Block]]) -> list[Section]:
    """Those that have anything to show."""
    made = (Section(title, list(blocks)) for title, blocks in parts.items())
    return [section for section in made if section.blocks]


def write(cell: Cell, style: str = ".2f") -> str:
    if cell is None or isinstance(cell, str):
        return NONE if cell is None else cell
    if isinstance(cell, Count):
        return (
            f"{cell.count:,}/{cell.total:,} ({cell.count / cell.total:.0%})" if cell.total else NONE
        )
    if isinstance(cell, Quartiles):
        cell = Estimate(cell.median, cell.lower, cell.upper)
    if not isinstance(cell, Estimate):
        return _number(cell, style)
    value, low, high = (_number(each, style) for each in (cell.value, cell.low, cell.high))
    if NONE in (value, low, high):
        return value
    return (
        f"{value} ({low} to {high})"
        if cell.low < 0 or "+" in style
        else f"{value} ({low.rstrip('%')}–{high})"
    )


def p_equals(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _number(value: float, style: str) -> str:
    if math.isnan(value):
        return NONE
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if style == P_VALUE:
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    if style == FIGURE:
        style = ".3g" if abs(value) < 100 or abs(value) >= 1e7 else ".0f"
    # "z" keeps a value that rounds to zero from showing a minus sign.
    signed = "+" * style.startswith("+")
    return format(value, f"{signed}z{style.removeprefix('+')}").replace("-", "−")
