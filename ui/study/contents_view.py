"""A study's sections: a list to choose from, and the chosen one."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QListWidget, QWidget

from dermdesk.reports.chart import Chart
from dermdesk.reports.study.contents import Contents
from dermdesk.reports.study.section import Section
from ui.study.section_view import SectionView
from ui.widgets.layout import clear, column, row
from ui.widgets.text import Label


class ContentsView(QWidget):
    patient_clicked = Signal(str)

    def __init__(self, contents: Contents) -> None:
        super().__init__()
        self.page: SectionView | None = None
        self.headline = Label(role="headline", wrap=True)
        self.titles = QListWidget()
        self.titles.setAccessibleName("Sections")
        self.titles.setFixedWidth(130)
        self.titles.setSpacing(2)
        self.titles.ensurePolished()
        self.titles.currentRowChanged.connect(self._show_section)
        self._holder = column()
        right = column(self.headline, self._holder, grow=self._holder)
        self.setLayout(row(self.titles, right, spacing=12, grow=right))
        self.show_contents(contents)

    def show_contents(self, contents: Contents) -> None:
        """The reader stays in their section as more results arrive."""
        self.contents, titles = contents, [section.title for section in contents.sections]
        reading = self.page.section.title if self.page else ""
        self.headline.setText(contents.headline)
        with QSignalBlocker(self.titles):
            self.titles.clear()
            self.titles.addItems(titles)
            self.titles.setCurrentRow(titles.index(reading) if reading in titles else 0)
        self._show_section(self.titles.currentRow())

    def _show_section(self, place: int) -> None:
        section = self.contents.sections[place]
        self.headline.setVisible(place == 0)
        if self.page and _outline(self.page.section) == _outline(section):
            return
        clear(self._holder)
        self.page = SectionView(section)
        self.page.patient_clicked.connect(self.patient_clicked)
        self._holder.addWidget(self.page)


def _outline(section: Section) -> list[object]:
    """Enough to tell whether a later step of the same study has changed a section."""
    return [(b.title, len(b.marks)) if isinstance(b, Chart) else repr(b) for b in section.blocks]
