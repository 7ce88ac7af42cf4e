"""Draw a chart into a PDF, as vectors."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from reportlab.lib.colors import Color, HexColor, white
from reportlab.lib.units import mm
from reportlab.platypus import Flowable

from dermdesk.reports.blocks import WIDTH, columns
from dermdesk.reports.chart import DASHES, SYMBOLS, Boxes, Chart, Line, Mark, Points, Words
from dermdesk.reports.fonts import REGULAR
from dermdesk.reports.shaping import draw_line, line_width, printable
from dermdesk.reports.text import ACCENT, CAPTION, GREY, INK, RULE, STRONG, TINT, Text

_TONES = (ACCENT, *map(HexColor, ("#b0261c", "#5b3aa6", "#9a6a00")), INK, HexColor("#7c858d"))
_SIZE = 7
_LINE = 9.5
_SWATCH = 16


def chart_figure(chart: Chart, width: float = WIDTH, height: float = 62 * mm) -> Flowable:
    """The chart with its title and caption, never split across pages."""
    return columns([_parts(chart, width, height)], [1])


def chart_rows(charts: Sequence[Chart], height: float = 66 * mm) -> list[Flowable]:
    """Two charts to a row. An odd one out has a row to itself."""
    half = WIDTH / 2 - 3 * mm
    rows: list[Flowable] = [
        columns([_parts(left, half, height), "", _parts(right, half, height)], [half, 6 * mm, half])
        for left, right in zip(charts[::2], charts[1::2], strict=False)
    ]
    return rows + [chart_figure(chart, 0.75 * WIDTH, height) for chart in charts[2 * len(rows) :]]


def _parts(chart: Chart, width: float, height: float) -> list[Flowable]:
    return [Text(chart.title, STRONG), _Plot(chart, width, height), Text(chart.caption, CAPTION)]


def _measure(text: str) -> float:
    return line_width(printable(text)[0], REGULAR, _SIZE)


class _Plot(Flowable):
    def __init__(self, chart: Chart, width: float, height: float) -> None:
        super().__init__()
        self._chart, self.width, self.height = chart, width, height
        x, y = chart.x, chart.y
        self._left = max((_measure(text) + 5 for _, text in y.ticks), default=0)
        self._left += (_LINE + 2) * bool(y.label)
        self._right = width - 6
        self._legend = self._lay_out_legend()
        self._top = height - 4 - max((row + 1 for _, _, row in self._legend), default=0) * _LINE
        self._slanted = any(
            self._x(b) - self._x(a) < (_measure(first) + _measure(second)) / 2 + 2
            for (a, first), (b, second) in pairwise(x.ticks)
        )
        longest = max((_measure(text) for _, text in x.ticks), default=0)
        self._bottom = 3 + _LINE * (bool(x.ticks) + bool(x.label)) + self._slanted * 0.6 * longest

    def wrap(self, availWidth: float, availHeight: float) -> tuple[float, float]:
        return self.width, self.height

    def draw(self) -> None:
        canvas = self.canv
        self._draw_axes()
        for mark, x, row in self._legend:
            y = self.height - 7 - row * _LINE
            self._style(mark)
            if isinstance(mark, Line):
                canvas.line(x, y, x + _SWATCH - 3, y)
            elif isinstance(mark, Points):
                self._symbol(mark, x + _SWATCH - 7, y, 5)
            else:
                self._box(mark.tone, x + 4, y - 3, x + _SWATCH - 3, y + 3, mark.strongest)
            self._write(mark.label, x + _SWATCH, y, 0)
        window = canvas.beginPath()
        window.rect(self._left, self._bottom, self._right - self._left, self._top - self._bottom)
        canvas.saveState()
        canvas.clipPath(window, stroke=0)
        for each in self._chart.marks:
            if not isinstance(each, Words):
                self._draw_mark(each)
        canvas.restoreState()
        for each in self._chart.marks:
            if isinstance(each, Words):
                self._write(each.text, float(self._x(each.x)), float(self._y(each.y)), each.anchor)

    def _lay_out_legend(self) -> list[tuple[Line | Points | Boxes, float, int]]:
        placed, x, row = [], 0.0, 0
        for mark in self._chart.legend:
            needed = _SWATCH + _measure(mark.label)
            if x and x + needed > self.width:
                x, row = 0.0, row + 1
            placed.append((mark, x, row))
            x += needed + 8
        return placed

    def _x(self, values: ArrayLike) -> np.ndarray:
        axis = self._chart.x
        share = (np.asarray(values, float) - axis.low) / (axis.high - axis.low)
        return self._left + share * (self._right - self._left)

    def _y(self, values: ArrayLike) -> np.ndarray:
        axis = self._chart.y
        share = (np.asarray(values, float) - axis.low) / (axis.high - axis.low)
        return self._bottom + share * (self._top - self._bottom)

    def _draw_axes(self) -> None:
        canvas, x, y = self.canv, self._chart.x, self._chart.y
        canvas.setLineWidth(0.5)
        canvas.setStrokeColor(TINT)
        for value, text in x.ticks:
            at = float(self._x(value))
            if x.grid:
                canvas.line(at, self._bottom, at, self._top)
            anchor, turn = (1, 35) if self._slanted else (0.5, 0)
            self._write(text, at, self._bottom - 6, anchor, turn)
        for value, text in y.ticks:
            at = float(self._y(value))
            if y.grid:
                canvas.line(self._left, at, self._right, at)
            self._write(text, self._left - 3, at, 1)
        canvas.setStrokeColor(RULE)
        if x.ticks:
            canvas.line(self._left, self._bottom, self._right, self._bottom)
        if y.ticks:
            canvas.line(self._left, self._bottom, self._left, self._top)
        centre = min((self._left + self._right) / 2, self.width - _measure(x.label) / 2)
        self._write(x.label, centre, 5, 0.5, colour=GREY)
        self._write(y.label, 4, (self._bottom + self._top) / 2, 0.5, 90, GREY)

    def _draw_mark(self, mark: Line | Points | Boxes) -> None:
        self._style(mark)
        if isinstance(mark, Boxes):
            for left, bottom, right, top, strength in mark.each():
                (x0, x1), (y0, y1) = self._x([left, right]), self._y([bottom, top])
                self._box(mark.tone, x0, y0, x1, y1, strength)
            return
        path, joined = self.canv.beginPath(), False
        for x, y in zip(self._x(mark.x).tolist(), self._y(mark.y).tolist(), strict=True):
            finite = math.isfinite(x + y)
            if finite and isinstance(mark, Points):
                self._symbol(mark, x, y, 0.8 * mark.size)
            elif finite:
                (path.lineTo if joined else path.moveTo)(x, y)
            joined = finite
        if path.getCode():
            self.canv.drawPath(path)

    def _style(self, mark: Mark) -> None:
        assert not isinstance(mark, Words)
        line = mark if isinstance(mark, Line) else None
        self.canv.setStrokeColor(_TONES[mark.tone])
        self.canv.setFillColor(_TONES[mark.tone])
        self.canv.setLineWidth(0.8 * line.width if line else 0.5)
        self.canv.setDash(list(DASHES[line.tone]) if line and line.dashed else [])

    def _symbol(self, mark: Points, x: float, y: float, size: float) -> None:
        if len(corners := SYMBOLS[mark.tone]) > 4:
            self.canv.circle(x, y, size / 2, fill=mark.filled)
            return
        path = self.canv.beginPath()
        for number, (across, up) in enumerate(corners):
            (path.lineTo if number else path.moveTo)(x + size * across, y + size * up)
        path.close()
        self.canv.drawPath(path, fill=mark.filled)

    def _box(self, tone: int, x0: float, y0: float, x1: float, y1: float, strength: float) -> None:
        if math.isfinite(x0 + y0 + x1 + y1):
            mixed = strength * np.array(_TONES[tone].rgb()) + (1 - strength) * np.array(white.rgb())
            self.canv.setFillColor(Color(*mixed))
            self.canv.rect(x0, y0, x1 - x0, y1 - y0, stroke=0, fill=1)

    def _write(
        self, text: str, x: float, y: float, anchor: float, turn: float = 0, colour: Color = INK
    ) -> None:
        canvas, (words, missing) = self.canv, printable(text)
        canvas.missing |= set(missing)
        canvas.saveState()
        canvas.translate(x, y)
        canvas.rotate(turn)
        canvas.setFillColor(colour)
        draw_line(canvas, -anchor * _measure(text), -0.35 * _SIZE, words, REGULAR, _SIZE, False)
        canvas.restoreState()
