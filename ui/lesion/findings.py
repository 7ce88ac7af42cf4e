"""The lesion's site, and what the clinician knows that no photo shows."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout

from dermdesk.checklist.findings import ALARMS, SITES, Findings
from ui.widgets.controls import Choice
from ui.widgets.layout import Card
from ui.widgets.text import Label


class FindingsCard(Card):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__("Clinical findings")
        self.body.setContentsMargins(12, 7, 12, 9)
        self.body.setSpacing(4)
        self.site = Choice("Site", {None: "Not given", **SITES})
        self.site.activated.connect(self.changed)
        self.header.addWidget(Label("Site", "muted"))
        self.header.addWidget(self.site)
        self.alarms = {key: QCheckBox(name) for key, name in ALARMS.items()}
        grid = QGridLayout()
        grid.setVerticalSpacing(3)
        for number, box in enumerate(self.alarms.values()):
            box.clicked.connect(self.changed)
            grid.addWidget(box, *divmod(number, 2))
        self.body.addLayout(grid)

    def ticked(self) -> frozenset[str]:
        return frozenset(key for key, box in self.alarms.items() if box.isChecked())

    def show_findings(self, findings: Findings) -> None:
        self.site.choose(findings.site)
        for key, box in self.alarms.items():
            box.setChecked(key in findings.alarms)
