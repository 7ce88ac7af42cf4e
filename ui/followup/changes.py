"""What changed between two visits, in words and figures."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QScrollArea

from dermdesk.workspace.follow_up import FollowUp
from ui.widgets.layout import STRETCH, Card, clear, column
from ui.widgets.notices import Banner
from ui.widgets.text import Label


class Changes(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName("Changes")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._lines = column()
        self.setWidget(Card("", self._lines, STRETCH))

    def show_message(self, text: str) -> None:
        clear(self._lines)
        self._lines.addWidget(Label(text, "muted", wrap=True))

    def show_result(self, result: FollowUp) -> None:
        clear(self._lines)
        if result.overlay is None:
            self._lines.addWidget(Banner("warning", " ".join(result.notes)))
            return
        if result.doubt:
            self._lines.addWidget(Banner("warning", result.doubt))
        grid = QGridLayout()
        grid.setHorizontalSpacing(22)
        grid.setVerticalSpacing(3)
        for place, title in enumerate(("", "Earlier", "Later", "Change (marked ones in bold)")):
            grid.addWidget(Label(title, "muted"), 0, place)
        for number, change in enumerate(result.changes, 1):
            for place, text in enumerate(
                (change.label, change.before, change.after, change.difference)
            ):
                grid.addWidget(Label(text, "strong" if change.notable else "body"), number, place)
        grid.setColumnStretch(3, 1)
        self._lines.addLayout(grid)
        self._lines.addWidget(Label(" ".join(result.notes), "caption", wrap=True))
