"""What a registry holds, and whether it is a sentinel-biopsy cohort."""

from PySide6.QtWidgets import QCheckBox, QWidget

from dermdesk.registry.reading.clean import Counts
from dermdesk.registry.registry import Registry
from ui.widgets.layout import STRETCH, Card, clear, column, row, scrolling
from ui.widgets.text import Label
from ui.widgets.text_table import TextTable

_SIDE_WIDTH = 380


class Overview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.counts = TextTable(
            "Counts",
            {
                "Variable": lambda count: count[0].label,
                "Known in": lambda count: f"{count[1]:,}",
                "Values": lambda count: count[2],
            },
        )
        self.sentinel_cohort = QCheckBox("This is a sentinel-biopsy cohort")
        cohort = Card(
            "Who is in this registry?",
            self.sentinel_cohort,
            Label(
                "Tick this only if these are consecutive patients who had a sentinel biopsy. Any "
                "other selection distorts the share with positive nodes, so a patient then gets "
                "indices and similar cases, but no nodal probability.",
                "muted",
                wrap=True,
            ),
        )
        self._note_list = column(spacing=6)
        self._notes = Card("How the file was read", self._note_list)
        side = scrolling(column(cohort, self._notes, STRETCH, spacing=10))
        side.setFixedWidth(_SIDE_WIDTH)
        self.setLayout(row(self.counts, side, spacing=10, grow=self.counts))

    def show_registry(self, registry: Registry | None, counts: Counts) -> None:
        self.counts.show_records(counts)
        self.sentinel_cohort.setChecked(bool(registry and registry.sentinel_cohort))
        clear(self._note_list)
        notes = registry.notes if registry else ()
        for note in notes:
            self._note_list.addWidget(Label(f"• {note}", wrap=True))
        self._notes.setVisible(bool(notes))
