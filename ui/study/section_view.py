"""One section of a study: its words, charts and tables on a page that scrolls."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from dermdesk.reports.chart import Chart
from dermdesk.reports.study.section import Passage, Section, Table
from ui.widgets.chart_view import ChartView
from ui.widgets.layout import STRETCH, Card, column, scrolling
from ui.widgets.text import Label
from ui.widgets.text_table import TextTable

_CHART_HEIGHT = 290
_LONE_CHART_HEIGHT = 370


class SectionView(QWidget):
    patient_clicked = Signal(str)

    def __init__(self, section: Section) -> None:
        super().__init__()
        self.section = section
        self._cards = QGridLayout()
        self._cards.setSpacing(10)
        for side in 0, 1:
            self._cards.setColumnStretch(side, 1)
        area = scrolling(column(self._cards, STRETCH))
        area.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        area.setAccessibleName(section.title)
        self.setLayout(column(area))
        # A card to each turn of the event loop, so that a long section never stalls the window.
        self._steps, self._timer = self._build(), QTimer(self)
        self._timer.timeout.connect(self._add_card)
        self._timer.start()
        self._add_card()

    @property
    def complete(self) -> bool:
        return not self._timer.isActive()

    def _add_card(self) -> None:
        if step := next(self._steps, None):
            card, line, side, span = step
            self._cards.addWidget(card, line, side, 1, span)
        else:
            self._timer.stop()

    def _build(self) -> Iterator[tuple[Card, int, int, int]]:
        place = 0
        for _, run in groupby(self.section.blocks, type):
            blocks = list(run)
            place += place % 2
            for block in blocks:
                span = 1 if isinstance(block, Chart) and len(blocks) > 1 else 2
                yield self._card(block, span), *divmod(place, 2), span
                place += span

    def _card(self, block: Passage | Table | Chart, span: int) -> Card:
        if isinstance(block, Passage):
            return Card(block.title, *map(_selectable, block.paragraphs))
        if isinstance(block, Table):
            table = TextTable(
                block.title, {name: itemgetter(i) for i, name in enumerate(block.columns)}
            )
            table.show_records(block.written())
            table.fit_height()
            return Card(block.title, Label(block.note, "caption", wrap=True), table)
        view = ChartView(block, _CHART_HEIGHT if span == 1 else _LONE_CHART_HEIGHT)
        view.patient_clicked.connect(self.patient_clicked)
        return Card("", view)


def _selectable(text: str) -> Label:
    label = Label(text, wrap=True)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label
