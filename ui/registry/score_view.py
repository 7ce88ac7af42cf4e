"""One patient's page: their results against a registry."""

from operator import itemgetter

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from dermdesk.registry.score import IndexScore, PatientScore
from dermdesk.reports import registry_patient as words
from ui.widgets.chart_view import ChartView
from ui.widgets.layout import STRETCH, Card, clear, column, row
from ui.widgets.notices import Banner
from ui.widgets.text import Label
from ui.widgets.text_table import TextTable

_SIDE_BY_SIDE_FROM = 720
_CHART_HEIGHT = 240


class ScoreView(QWidget):
    """It does not scroll by itself. `patient_opened` gives the id of a similar patient."""

    patient_opened = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.score: PatientScore | None = None
        self._body = column(spacing=10)
        self.setLayout(column(self._body, STRETCH))

    def show_score(self, score: PatientScore | None) -> None:
        self.score = score
        clear(self._body)
        if not score:
            return
        for alert in score.alerts:
            self._body.addWidget(Banner("warning", alert))
        self._body.addWidget(_results(score))
        if score.similar:
            self._body.addWidget(self._similar(score))
        for index, name in (
            (score.hai, "HAI" if score.hai_fitted else "printed HAI"),
            (score.imdi, "IMDI"),
        ):
            if index:
                self._body.addWidget(self._charts(index, name))

    def _similar(self, score: PatientScore) -> Card:
        header, rows = words.similar_table(score)
        columns = {title: itemgetter(place) for place, title in enumerate(["Patient", *header])}
        table = TextTable("Similar patients", columns)
        table.show_records([[p.id, *cells] for p, cells in zip(score.similar, rows, strict=True)])
        table.fit_height()
        table.chosen.connect(lambda cells: self.patient_opened.emit(cells[0]))
        return Card(
            "Similar patients", table, Label(words.similar_summary(score), "muted", wrap=True)
        )

    def _charts(self, index: IndexScore, name: str) -> Card:
        parts = ChartView(words.contribution_chart(index, name), _CHART_HEIGHT)
        place = ChartView(words.place_chart(index, name), _CHART_HEIGHT)
        for chart in parts, place:
            chart.plot.setMaximumHeight(_CHART_HEIGHT)
        if self.width() < _SIDE_BY_SIDE_FROM:
            return Card("", parts, place)
        both = row(column(parts, STRETCH), column(place, STRETCH), spacing=16)
        both.setStretch(0, 3)
        both.setStretch(1, 2)
        return Card("", both)


def _results(score: PatientScore) -> Card:
    facts = QGridLayout()
    facts.setHorizontalSpacing(16)
    facts.setColumnStretch(2, 1)
    for line, (name, value, meaning) in enumerate(words.score_facts(score)):
        cells = Label(name), Label(value, "strong", wrap=True), Label(meaning, "muted", wrap=True)
        for place, cell in enumerate(cells):
            cell.setAlignment(Qt.AlignmentFlag.AlignTop)
            facts.addWidget(cell, line, place)
    return Card(
        "Synthetic results" if score.synthetic else "Results",
        Label(words.compared_with(score), "muted", wrap=True),
        facts,
        Banner("neutral", words.DECISION),
        *(Label(f"• {note}", wrap=True) for note in score.notes),
    )
