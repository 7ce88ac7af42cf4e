"""Draw a chart with pyqtgraph."""

import html
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QGridLayout, QWidget

# pyqtgraph takes whichever Qt binding is already imported.
import pyqtgraph as pg  # isort: skip

from dermdesk.reports.chart import DASHES, SYMBOLS, Axis, Boxes, Chart, Line, Mark, Points, Words
from ui import theme
from ui.widgets.layout import column, row
from ui.widgets.text import Label, tooltip

# Marks are sized in points for print. A screen wants them a little larger.
_ENLARGED = 1.4
_LEGEND_CHARACTERS = 78


class ChartView(QWidget):
    """A chart with its title, legend and caption. It follows the theme."""

    patient_clicked = Signal(str)

    def __init__(self, chart: Chart, height: int = 260) -> None:
        super().__init__()
        self.chart = chart
        self.plot = _Plot(background=None, enableMenu=False)
        self.plot.setAccessibleName(chart.title)
        self.plot.setAccessibleDescription(chart.caption)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.setMinimumHeight(height)
        self.plot.setMouseEnabled(False, False)
        self.plot.setAntialiasing(True)
        self.plot.hideButtons()
        # Room for the label of a tick at the very end of an axis.
        self.plot.getPlotItem().layout.setContentsMargins(1, 4, 14, 1)
        self.plot.setRange(
            xRange=(chart.x.low, chart.x.high), yRange=(chart.y.low, chart.y.high), padding=0
        )
        title, caption = Label(chart.title, "strong"), Label(chart.caption, "caption", wrap=True)
        self.setLayout(column(title, _legend(chart), self.plot, caption, spacing=4, grow=self.plot))
        self._draw()
        theme.on_change(self._draw)

    def _draw(self) -> None:
        chart, colours = self.chart, theme.colours()
        self.plot.clear()
        self.plot.setBackground(colours.card)
        self._draw_axis("bottom", chart.x)
        self._draw_axis("left", chart.y)
        for angle, axis in (90, chart.x), (0, chart.y):
            for at, _ in axis.ticks if axis.grid else ():
                self.plot.addItem(pg.InfiniteLine(at, angle, pg.mkPen(colours.sunken)))
        for mark in chart.marks:
            self.plot.addItem(self._item(mark))

    def _draw_axis(self, side: str, axis: Axis) -> None:
        item, colours = self.plot.getAxis(side), theme.colours()
        self.plot.showAxis(side, bool(axis.ticks))
        item.setTicks([list(axis.ticks)])
        item.setStyle(tickLength=0, tickTextOffset=5, hideOverlappingLabels=False)
        item.setPen(colours.field_border)
        item.setTextPen(colours.text)
        if axis.label:
            item.enableAutoSIPrefix(False)
            item.setLabel(html.escape(axis.label), color=colours.muted)
        if side == "left" and axis.ticks:
            widest = max(self.fontMetrics().horizontalAdvance(text) for _, text in axis.ticks)
            item.setWidth(widest + (34 if axis.label else 14))

    def _item(self, mark: Mark) -> pg.GraphicsObject:
        if isinstance(mark, Words):
            words = pg.TextItem(mark.text, theme.colours().text, anchor=(mark.anchor, 0.5))
            words.setPos(mark.x, mark.y)
            return words
        if isinstance(mark, Boxes):
            boxes = np.array(mark.each())
            left, bottom, right, top, strengths = boxes[np.isfinite(boxes).all(1)].T
            brushes = [_colour(mark.tone, strength) for strength in strengths]
            return pg.BarGraphItem(
                x0=left, y0=bottom, x1=right, y1=top, brushes=brushes, pen=pg.mkPen(None)
            )
        x, y = np.asarray(mark.x, float), np.asarray(mark.y, float)
        if isinstance(mark, Line):
            return pg.PlotCurveItem(x, y, pen=_pen(mark), connect="finite", antialias=True)
        shown = np.isfinite(x + y)
        points = pg.ScatterPlotItem(
            x[shown],
            y[shown],
            symbol=_symbol(mark.tone),
            size=mark.size * _ENLARGED * 1.3,
            pen=_pen(mark),
            brush=_colour(mark.tone, 0.85 * mark.filled),
            antialias=True,
        )
        if len(mark.ids):
            points.setPointData(np.array(mark.ids, object)[shown])
            points.opts.update(hoverable=True, hoverSize=13, tip=_tip)
            points.sigClicked.connect(self._open_patient)
        return points

    def _open_patient(self, _: object, spots: Sequence[pg.SpotItem]) -> None:
        self.patient_clicked.emit(spots[0].data())


class _Plot(pg.PlotWidget):
    def sizeHint(self) -> QSize:
        return QSize(300, self.minimumHeight())

    def wheelEvent(self, event: QWheelEvent) -> None:
        """The wheel scrolls the page that the chart is on."""
        event.ignore()


class _Swatch(QWidget):
    def __init__(self, mark: Line | Points | Boxes) -> None:
        super().__init__()
        self._mark = mark
        self.setFixedSize(26, 14)

    def paintEvent(self, event: QPaintEvent) -> None:
        mark = self._mark
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if isinstance(mark, Boxes):
                painter.fillRect(8, 2, 14, 10, _colour(mark.tone, mark.strongest))
                return
            painter.setPen(_pen(mark))
            if isinstance(mark, Line):
                painter.drawLine(0, 7, 26, 7)
                return
            painter.setBrush(_colour(mark.tone, 0.85 * mark.filled))
            painter.drawPolygon([QPointF(15 + 8 * x, 7 - 8 * y) for x, y in SYMBOLS[mark.tone]])


def _legend(chart: Chart) -> QGridLayout:
    grid, entries = QGridLayout(), chart.legend
    across = max(1, _LEGEND_CHARACTERS // (6 + max((len(m.label) for m in entries), default=0)))
    grid.setHorizontalSpacing(12)
    grid.setVerticalSpacing(0)
    for number, mark in enumerate(entries):
        entry = row(_Swatch(mark), Label(mark.label, "caption"), spacing=4)
        grid.addLayout(entry, *divmod(number, across))
    grid.setColumnStretch(across, 1)
    return grid


def _colour(tone: int, strength: float = 1) -> QColor:
    now = theme.colours()
    colour = QColor((now.accent, now.danger, now.synthetic, now.warning, now.text, now.muted)[tone])
    colour.setAlphaF(strength)
    return colour


def _pen(mark: Line | Points) -> QPen:
    if isinstance(mark, Points):
        return pg.mkPen(_colour(mark.tone))
    dashes = list(DASHES[mark.tone]) if mark.dashed else []
    pen = pg.mkPen(_colour(mark.tone), width=mark.width * _ENLARGED, dash=dashes or None)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    return pen


def _symbol(tone: int) -> QPainterPath:
    path = QPainterPath()
    # pyqtgraph paints a symbol inside a square one unit wide.
    path.addPolygon([QPointF(x / 1.3, -y / 1.3) for x, y in SYMBOLS[tone]])
    path.closeSubpath()
    return path


def _tip(x: float, y: float, data: str) -> str:
    return tooltip(f"Open patient {data}")
